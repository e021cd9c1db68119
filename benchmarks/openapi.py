"""How much of an OpenAPI description becomes tools, and how fast.

    python benchmarks/openapi.py FILE.json [BASE_URL]

A JSON operation is one that takes no body, or a JSON one. The time includes validating every tool.
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

from deskhand.base.jsontext import parse_json
from deskhand.import_export.openapi.parser import parse_openapi

METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")


def json_operations(document):
    for path, item in document["paths"].items():
        for method in item.keys() & METHODS:
            content = item[method].get("requestBody", {}).get("content")
            if not content or any("json" in media_type for media_type in content):
                yield item[method].get("operationId") or f"{method.upper()} {path}"


def main(path, base_url=None):
    source = Path(path).read_bytes()
    started = time.perf_counter()
    document = parse_json(source)
    parsed = time.perf_counter()
    found = parse_openapi(document, base_url)
    reading, parsing = time.perf_counter() - parsed, parsed - started
    wanted = set(json_operations(document))
    imported = wanted & {each.name for each in found.candidates}
    sizes = sorted(len(json.dumps(each.values.get("parameters", {}))) for each in found.candidates)
    print(
        f"{len(source) / 1e6:.1f} MB: {len(found.candidates)} tools, {len(found.skipped)} skipped"
    )
    if wanted:
        share = len(imported) / len(wanted)
        print(f"JSON operations: {len(imported)} of {len(wanted)} ({share:.1%})")
    print(f"Parsing {parsing:.1f} s; importing {reading:.1f} s, {reading / parsing:.0f} times that")
    print(f"Parameters: median {sizes[len(sizes) // 2]:,} characters, at most {sizes[-1]:,}")
    for reason, count in Counter(each.reason for each in found.skipped).most_common():
        print(f"{count:5} {reason}")


if __name__ == "__main__":
    main(*sys.argv[1:])
