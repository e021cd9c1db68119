"""Finds the names that earlier results give to the ids in a call, for the person who approves it.

A wrong name would be worse than none. So an id is only matched where the result says what kind of
thing it stands for, and it gets no name if that result gives it two.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from deskhand.base.jsontext import JsonObject, named_leaves
from deskhand.conversations.entries import Entry, ToolCall, ToolResult
from deskhand.tools.http.response_text import parse_body

IdNames = dict[tuple[str, str], str]  # by parameter and value

_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+")
_ID_WORDS = {"id", "uuid", "sku", "code", "number", "no", "nr", "ref", "reference", "key"}
_NAME_FIELDS = ("name", "title", "label", "displayname", "fullname", "bezeichnung", "titel")
_DISTINCTIVE = 6  # characters. An id this long is unlikely to be that of two things.
_MAX_NAME = 80


@dataclass(frozen=True)
class _Record:
    """An object in a result, with the words that say what it is."""

    fields: JsonObject
    kinds: frozenset[str]  # of the field that holds it, or of the tool that returned it
    key: str | None  # under which it stands in its parent
    owner: JsonObject | None  # the nearest object above it that has a name


def _words(name: str) -> list[str]:
    """Split a name into its words, each in the singular."""
    return [re.sub(r"s$", "", re.sub(r"ies$", "y", word.lower())) for word in _WORD.findall(name)]


def _is_id(words: Sequence[str]) -> bool:
    return not _ID_WORDS.isdisjoint(words[-1:])


def find_ids(arguments: JsonObject) -> set[tuple[str, str]]:
    """Return the parameter and the value of each id in a call."""
    plain = ((name, leaf) for name, leaf in named_leaves(arguments) if type(leaf) in (str, int))
    return {(name, str(leaf)) for name, leaf in plain if _is_id(_words(name))}


def find_id_names(arguments: JsonObject, log: Sequence[Entry]) -> IdNames:
    """Return the name of each id that a result explains. The latest such result counts."""
    wanted = find_ids(arguments)
    tools = {e.seq: e.body.tool for e in log if isinstance(e.body, ToolCall)}
    found: IdNames = {}
    for entry in reversed(log):
        result = entry.body
        if not isinstance(result, ToolResult) or result.outcome != "ok":
            continue
        if not (open_ids := [each for each in wanted - found.keys() if each[1] in result.text]):
            continue
        kinds = frozenset(_words(tools.get(result.call_seq, "")))
        records = _by_value(_records(parse_body(result.text), kinds, None, None))
        for parameter, value in open_ids:
            names = {_name_in(each, _words(parameter), value) for each in records[value]} - {""}
            if len(names) == 1:
                found[parameter, value] = names.pop()[:_MAX_NAME]
    return found


def _by_value(records: Iterable[_Record]) -> defaultdict[str | None, list[_Record]]:
    """Index records by their key and by each plain value, any of which may be an id."""
    found = defaultdict(list)
    for record in records:
        plain = (str(each) for each in record.fields.values() if type(each) in (str, int))
        for value in {record.key, *plain}:
            found[value].append(record)
    return found


def _records(
    value: Any, kinds: frozenset[str], key: str | None, owner: JsonObject | None
) -> Iterator[_Record]:
    if isinstance(value, list):
        for item in value:
            yield from _records(item, kinds, None, owner)
    elif isinstance(value, dict):
        yield _Record(value, kinds, key, owner)
        above = value if _own_name(value) else owner
        for name, child in value.items():
            words = frozenset(_words(name)) - {"data", "result", "record", "node", "edge", "value"}
            if words == {"item"} or any(map(str.isdigit, name)):  # a list of any kind, or an id
                words |= kinds
            yield from _records(child, words or kinds, name, above)


def _name_in(record: _Record, parameter: list[str], value: str) -> str:
    """Return the name that a record gives to an id, or an empty text."""
    fields = {tuple(_words(name)): child for name, child in record.fields.items()}
    ids = [words for words in fields if _is_id(words)]
    is_clear = len(value) >= _DISTINCTIVE or not record.kinds.isdisjoint(parameter[-2:-1])
    for words in ids:
        if type(fields[words]) not in (str, int) or str(fields[words]) != value:
            continue
        noun = words[:-1]
        is_same_field = parameter[-len(words) :] == list(words) and words != ("id",)
        if not (is_same_field or is_clear):
            continue
        for beside in ((*noun, "name"), (*noun, "title"), noun) if noun else ():
            if isinstance(name := fields.get(beside), str) and name != value:
                return name
        # In {"id": 7, "customer_id": 3, "name": "Tent"}, the name is not the customer's.
        is_own = not noun or not record.kinds.isdisjoint(noun) or ids == [words]
        if is_own or (record.key == value and is_clear):
            return _describe(record)
    return _describe(record) if record.key == value and is_clear else ""


def _describe(record: _Record) -> str:
    """Return a record's name with its options. A variant has its product's name."""
    options = record.fields.get("options")
    leaves = named_leaves(options) if isinstance(options, dict) else ()
    values = [str(leaf) for _, leaf in leaves if type(leaf) in (str, int)]
    name = _own_name(record.fields) or (_own_name(record.owner or {}) if values else "")
    return ", ".join([name, *values]) if name else ""


def _own_name(fields: JsonObject) -> str:
    texts = {"".join(_words(k)): v for k, v in fields.items() if isinstance(v, str) and v.strip()}
    person = " ".join(texts[part] for part in ("firstname", "lastname") if part in texts)
    return next((texts[name] for name in _NAME_FIELDS if name in texts), person)
