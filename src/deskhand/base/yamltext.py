"""Parses untrusted YAML, within limits, into the values that JSON has.

PyYAML's own loader follows YAML 1.1, where `no` is false and `2026-01-01` a date, and it builds an
alias blow-up or any depth without complaint. So only its parser is used here.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import MAX_NESTING

MAX_REPEATED = 20_000_000  # roughly the characters that aliases may add

Path = tuple[str | int, ...]

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_KEYWORDS = {"": None, "~": None} | {
    spelling: value
    for word, value in (("null", None), ("true", True), ("false", False))
    for spelling in (word, word.title(), word.upper())
}
# A leading zero is a postcode's or a PIN's, and a plus a phone number's, so such digits stay text.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]*)?([eE][-+]?[0-9]{1,2})?")
_COST_OF_A_VALUE = 10
# By words of the parser's own message.
_CAUSES = {
    "escape": "a backslash in double quotes must be doubled",
    "quoted scalar": "a quote before this is never closed",
    "flow": "a comma or a closing bracket is missing",
    "values are not allowed": "check its indentation, and put a value with a colon in quotes",
    "expected ':'": "a key before this lacks its colon",
    "cannot start any token": "put a value that starts with a sign such as @ or % in quotes",
}
_NEEDS_QUOTES = "a value that starts with ! needs quotes"
_OTHER_CAUSE = "check its indentation and its quotes"


@dataclass(frozen=True)
class YamlDocument:
    value: Any
    lines: dict[Path, int]

    def line_of(self, *path: str | int) -> int:
        """Return the line of a path, or of its nearest parent that is in the file."""
        while path and path not in self.lines:
            path = path[:-1]
        return self.lines.get(path, 1)


def parse_yaml(data: bytes) -> Any:
    return _YamlReader(None).read(data)


def parse_yaml_with_lines(data: bytes) -> YamlDocument:
    lines: dict[Path, int] = {}
    return YamlDocument(_YamlReader(lines).read(data), lines)


@dataclass
class _YamlReader:
    lines: dict[Path, int] | None
    anchors: dict[str, tuple[Any, int, int]] = field(default_factory=dict)  # value, size, depth
    size: int = 0
    repeated: int = 0
    deepest: int = 0

    def read(self, data: bytes) -> Any:
        self.events = yaml.parse(data, _LOADER)
        documents: list[Any] = []
        try:
            for event in self.events:
                if isinstance(event, yaml.NodeEvent):
                    if (value := self._value(event, ())) is not None and documents:
                        raise _error(event, "a file may hold only one document")
                    documents += [] if value is None else [value]
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            cause = _cause(error, data, line)
            raise Invalid(f"This is not valid YAML: line {line}: {cause}.") from None
        except yaml.YAMLError:
            raise Invalid("This is not valid YAML: save it as UTF-8 text.") from None
        return documents[0] if documents else None

    def _value(self, event: Any, path: Path) -> Any:
        if self.lines is not None:
            self.lines.setdefault(path, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            return self._resolve_alias(event, len(path))
        size_before, deepest_before, self.deepest = self.size, self.deepest, 0
        self.size += _COST_OF_A_VALUE
        if isinstance(event, yaml.ScalarEvent):
            # In our own files, it is a negation that YAML would silently drop as a tag.
            if self.lines is not None and (event.tag or "").startswith("!"):
                raise _error(event, _NEEDS_QUOTES)
            self.size += len(event.value)
            value = _scalar(event)
        else:
            self._check_depth(event, len(path) + 1)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            value = self._list(path) if is_list else self._mapping(path)
        if event.anchor:
            depth = max(self.deepest - len(path), 0)
            self.anchors[event.anchor] = value, self.size - size_before, depth
        self.deepest = max(self.deepest, deepest_before)
        return value

    def _check_depth(self, event: Any, depth: int) -> None:
        if depth > MAX_NESTING:
            raise _error(event, f"it is nested deeper than {MAX_NESTING} levels")
        self.deepest = max(self.deepest, depth)

    def _resolve_alias(self, event: Any, level: int) -> Any:
        if event.anchor not in self.anchors:
            raise _error(event, f"the alias *{event.anchor} needs a finished anchor before it")
        value, size, depth = self.anchors[event.anchor]
        self._check_depth(event, level + depth)
        self.size += size
        self.repeated += size
        if self.repeated > MAX_REPEATED:
            raise _error(event, f"its aliases repeat more than {MAX_REPEATED // 10**6} MB")
        return value

    def _list(self, path: Path) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            items.append(self._value(event, (*path, len(items))))
        return items

    def _mapping(self, path: Path) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise _error(event, "a key must be text. Put a value that starts with { in quotes")
            key = event.value
            if key in own:
                raise _error(event, f'the key "{key}" occurs twice')
            if self.lines is not None:
                self.lines[*path, key] = event.start_mark.line + 1 if event.start_mark else 1
            value = self._value(next(self.events), (*path, key))
            if key != "<<" or event.style:
                own[key] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise _error(event, "<< merges only mappings")
                merged = source | merged
        return merged | own if merged else own


def _cause(error: yaml.MarkedYAMLError, data: bytes, line: int) -> str:
    if any(re.match(rb"[ -]*\t", each) for each in data.splitlines()[line - 1 : line]):
        return "it is indented with a tab. Use spaces"
    if any(re.search(rb": +!", each) for each in data.splitlines()[line - 1 : line]):
        return _NEEDS_QUOTES
    said = f"{error.context} {error.problem}"
    return next((cause for words, cause in _CAUSES.items() if words in said), _OTHER_CAUSE)


def _scalar(event: yaml.ScalarEvent) -> Any:
    text = event.value
    if event.style or event.tag in ("!", "tag:yaml.org,2002:str"):
        return text
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[1] or number[2] else int(text)
    return _KEYWORDS.get(text, text)


def _error(event: Any, cause: str) -> Invalid:
    return Invalid(f"This YAML cannot be read: line {event.start_mark.line + 1}: {cause}.")
