"""Edits values in a scenario's YAML, and keeps its comments and layout."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from textwrap import indent
from typing import Any

import yaml

from deskhand.base.errors import Invalid
from deskhand.base.yamltext import Path, parse_yaml
from deskhand.import_export.configuration.yaml_writer import to_yaml

_Splice = tuple[int, int, str]  # from, to, and the new text


def with_names(source: str, tools: Mapping[str, str], assistants: Mapping[str, str]) -> str:
    """Rename tools and assistants in the YAML. Old names of assistants are in lower case."""

    def calls(value: Any) -> Any:
        if isinstance(value, list):
            return [calls(each) for each in value]
        if isinstance(value, dict):
            return value | {"tool": calls(value["tool"])}
        return tools.get(value.strip(), value) if isinstance(value, str) else value

    def renamed(value: Any, key: str = "") -> Any:
        if key in ("at_start", "at_end", "calls", "not_called", "refused", "confirmation"):
            return calls(value)
        if key == "assistant" and value:
            return assistants.get(value.strip().casefold(), value)
        if key in ("backend", "lookups"):
            return {tools.get(slug, slug): answers for slug, answers in value.items()}
        if key in ("scenarios", "conversation"):
            return [renamed(each) for each in value]
        if key in ("", "expect") and value:
            return {name: renamed(child, name) for name, child in value.items()}
        return value

    return _rewrite(source, renamed(parse_yaml(source.encode())))


def with_updates(source: str, updates: Mapping[Path, Any], deleted: set[str]) -> str:
    """Set values at their paths in the scenario, and drop the answers of deleted tools."""
    values = json.loads(json.dumps(parse_yaml(source.encode())))  # aliases become copies
    scenario = values["scenarios"][0] if "scenarios" in values else values
    for (*parents, last), value in updates.items():
        holder = scenario
        for step, following in zip(parents, [*parents[1:], last], strict=False):
            if isinstance(following, int) and not isinstance(holder[step], list):
                holder[step] = [holder[step]]  # a list of one needs no brackets
            holder = holder[step]
        holder[last] = value
    for slug in deleted:
        scenario.get("backend", {}).pop(slug, None)
    return _rewrite(source, values)


def _rewrite(source: str, new: Any) -> str:
    """Replace only what differs. Where aliases stand in the way, the YAML is written afresh."""
    with suppress(Invalid, yaml.YAMLError):
        root, text = yaml.compose(source, yaml.BaseLoader), source
        splices = _splices(root, parse_yaml(source.encode()), new)
        for start, end, replacement in sorted(set(splices or ()), reverse=True):
            text = text[:start] + replacement + text[end:]
        if _same(parse_yaml(text.encode()), new):
            return text
    return to_yaml(new)


def _splices(node: Any, old: Any, new: Any) -> list[_Splice] | None:
    """Return the changes within a node, or None if it has to be replaced as a whole."""
    if _same(old, new):
        return []
    if isinstance(node, yaml.ScalarNode):
        in_one_line = isinstance(new, str) and to_yaml([new]).count("\n") == 1
        if not in_one_line or node.style in ("|", ">"):
            return None
        plain = to_yaml([new])[2:-1] == new and not set(new) & set(",[]{}")
        return [_replacement(node, new if plain else _flow(new))]
    if type(old) is not type(new) or not len(node.value) == len(old) == len(new):
        return None
    if isinstance(new, dict):
        return list(_mapping_splices(node, old, new))
    splices = []
    for child, before, after in zip(node.value, old, new, strict=True):
        if (inner := _splices(child, before, after)) is None:
            inner = [_replacement(child, _flow(after) if node.flow_style else _block(child, after))]
        splices += inner
    return splices


def _mapping_splices(node: Any, old: dict[str, Any], new: dict[str, Any]) -> Iterator[_Splice]:
    names = old if old.keys() == new.keys() else new
    for (key, child), before, name in zip(node.value, old.values(), names, strict=True):
        renaming, inner = _splices(key, key.value, name), _splices(child, before, new[name])
        if renaming is not None and inner is not None:
            yield from (*renaming, *inner)
        else:
            entry = {name: new[name]}
            text = _flow(entry)[1:-1] if node.flow_style else _block(key, entry)
            yield key.start_mark.index, *_replacement(child, text)[1:]


def _replacement(node: Any, text: str) -> _Splice:
    """Return the splice that replaces a node. It ends at the last value, to spare comments."""
    last = node
    while not isinstance(last, yaml.ScalarNode) and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    takes_its_line = isinstance(last, yaml.ScalarNode) and last.style in ("|", ">")
    return node.start_mark.index, last.end_mark.index, text + "\n" * takes_its_line


def _block(at: Any, value: Any) -> str:
    return indent(to_yaml(value), " " * at.start_mark.column).strip()


def _flow(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _same(one: Any, other: Any) -> bool:
    """Compare two values as JSON, where true is not 1."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)
