"""Lists the longest write transactions of each workload, at usual sizes and at ten times those.

    python -m benchmarks.transactions [WORKLOAD ...]
    python -m tests.support.cluster python -m benchmarks.transactions --postgres

Each workload gets a real server of its own. The times are those of `deskhand_transaction_seconds`,
so they leave out the commit.
"""

import argparse
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from prometheus_client import Histogram

from benchmarks.transactions.workloads import WORKLOADS, Testbed
from tests.support.loopback import Loopback
from tests.support.postgres import new_database
from tests.support.scripted import ScriptedModel
from tests.support.server import Server

SCALES = (1, 10)


@contextmanager
def longest_writes():
    """Yield the longest time of each write transaction, which a histogram only has by bucket."""
    longest, observe = defaultdict(float), Histogram.observe

    def record(histogram, seconds, *more):
        match histogram._labelvalues:
            case ("write", name) if not name.startswith(("benchmarks.", "tests.")):
                longest[name] = max(longest[name], seconds)
        observe(histogram, seconds, *more)

    with patch.object(Histogram, "observe", record):
        yield longest


def measure(workload, scale, postgres):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        model, backend = stack.enter_context(ScriptedModel()), stack.enter_context(Loopback())
        settings = {"data_dir": folder / "data", "embedder": "none", "max_tools": 128}
        settings |= {"model": "scripted", "model_url": model.url, "allow_hosts": backend.host}
        settings |= stack.enter_context(new_database()) if postgres else {}
        server = stack.enter_context(Server(**settings))
        with longest_writes() as longest:
            workload(Testbed(server, model, backend, folder), scale)
        model.assert_done()
        return longest


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workloads", nargs="*", help=", ".join(WORKLOADS))
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--top", type=int, default=3, help="transactions to list for a workload")
    options = parser.parse_args()
    if unknown := set(options.workloads) - WORKLOADS.keys():
        parser.error(f"There is no workload {min(unknown)}.")
    print(f"{'':62} {'usual':>10} {'ten times':>10}")
    for name in options.workloads or WORKLOADS:
        usual, large = (measure(WORKLOADS[name], scale, options.postgres) for scale in SCALES)
        print(f"{name}: {WORKLOADS[name].__doc__}")
        for each in sorted(large, key=large.get, reverse=True)[: options.top]:
            times = (f"{1000 * longest[each]:7.0f} ms" for longest in (usual, large))
            print(f"  {each:60}", *times, flush=True)


if __name__ == "__main__":
    main()
