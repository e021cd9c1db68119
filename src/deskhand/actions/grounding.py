"""Whether a value was really said: by the customer, or by an earlier result."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.conversations.entries import Entry, Message, ToolCall, ToolResult

# An e-mail address, or a word with all that is joined to it, as in SN-48213, 20:00 and 12.50.
_TOKEN = re.compile(
    r"[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)++"
    r"|[\u3040-\u30ff\u4e00-\u9fff]"  # these scripts put no space around a number
    r"|(?:[^\W\u3040-\u30ff\u4e00-\u9fff]|(?<=\w)[-/](?=\w)|(?<=\d)[:.,](?=\d))++"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d{1,2})?", re.ASCII)
_LONG_ENOUGH_TO_JOIN = 7  # like a phone number. "2, 4 pm" must not ground 24.


def ungrounded(names: Sequence[str], arguments: JsonObject, log: Sequence[Entry]) -> list[str]:
    return [
        name
        for name in names
        if not all(_was_said(value, log) for value in _leaves(arguments.get(name)))
    ]


def _was_said(value: Any, log: Sequence[Entry]) -> bool:
    given: dict[int, JsonObject] = {}
    for entry in log:
        match entry.body:
            case Message(author="customer", text=text) if appears_in(value, text):
                return True
            case ToolCall(arguments=arguments):
                given[entry.seq] = arguments
            case ToolResult(outcome="ok", text=text, call_seq=seq) if _holds(_data(text), value):
                # A result that only echoes what the model put in is no witness.
                if not _holds(given.get(seq), value):
                    return True
    return False


def appears_in(value: Any, text: str) -> bool:
    """As whole tokens, in any letter case. Spaces and dashes inside a long value do not count."""
    wanted, tokens = _tokens(str(value)), _tokens(text)
    if not isinstance(value, str):
        numbers = (Decimal(each.replace(",", ".")) for each in tokens if _NUMBER.fullmatch(each))
        if Decimal(str(value)) in numbers:
            return True
    if not wanted or (str(value).startswith("-") and str(value) not in text):
        return not str(value).strip()
    if f" {' '.join(wanted)} " in f" {' '.join(tokens)} ":
        return True
    joined = "".join(map(_bare, wanted))
    return len(joined) >= _LONG_ENOUGH_TO_JOIN and _is_run_of(joined, [*map(_bare, tokens)])


def _is_run_of(joined: str, tokens: list[str]) -> bool:
    edges, text = {0}, ""
    for token in tokens:
        edges.add(len(text := text + token))
    return any(text.startswith(joined, edge) and edge + len(joined) in edges for edge in edges)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())


def _bare(token: str) -> str:
    return token if "@" in token else token.replace("-", "").replace("/", "")


def _holds(data: Any, value: Any) -> bool:
    return any(appears_in(value, str(leaf)) for leaf in _leaves(data))


def _data(text: str) -> Any:
    with suppress(Invalid):
        return parse_json(text)
    return text


def _leaves(data: Any) -> Iterator[Any]:
    if isinstance(data, dict | list):
        for child in data.values() if isinstance(data, dict) else data:
            yield from _leaves(child)
    elif data is not None and not isinstance(data, bool):
        yield data
