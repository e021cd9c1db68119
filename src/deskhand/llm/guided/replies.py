"""Questions and answers, put together by code: a small model misreads results."""

import re
from collections.abc import Sequence
from typing import Any

from deskhand.llm.guided.draft import Draft
from deskhand.llm.guided.history import as_data
from deskhand.llm.guided.parameters import Kind, Parameter
from deskhand.llm.guided.phrases import Phrases
from deskhand.llm.guided.words import spoken
from deskhand.llm.seam import CallResult

_CLIENT_ERROR = re.compile(r"HTTP (?P<status>4\d\d)\b[^\n]*\n?(?P<body>.*)", re.S)
_OUR_FAULT = ("401", "403", "407")  # about the business's credentials, not about the customer
_MESSAGE_KEYS = ("message", "error", "detail", "result")
_EMPTY: tuple[Any, ...] = (None, "", [], {})
_MAX_ITEMS = 10
_MAX_PLAIN_ERROR = 300


def question(wanted: Parameter, among: Sequence[Parameter], draft: Draft, say: Phrases) -> str:
    kind, label = wanted.kind, wanted.label
    if kind is Kind.MOMENT and wanted.name in draft.days:
        return say.ask_clock
    if kind is Kind.MOMENT and wanted.name in draft.clocks:
        return say.ask_day
    usual = {
        Kind.MOMENT: say.ask_moment,
        Kind.CLOCK: say.ask_clock,
        Kind.PHONE: say.ask_phone,
        Kind.EMAIL: say.ask_email,
    }
    if kind in usual and sum(parameter.kind is kind for parameter in among) == 1:
        return usual[kind]
    options = (say.yes, say.no) if kind is Kind.YES_NO else wanted.options
    if options:
        label += f" ({', '.join(spoken(str(option)) for option in options)})"
    return say.ask.format(label=label)


def report(result: CallResult, say: Phrases, *, writes: bool) -> str:
    match result.outcome:
        case "ok":
            return _success(result, say, writes)
        case "invalid":
            return say.invalid
        case "refused":
            return say.refused
        case "unknown":
            return say.unknown
    return _failure(result.text, say)


def _success(result: CallResult, say: Phrases, writes: bool) -> str:
    if result.prose and result.text.strip():
        return result.text
    details = _readable(as_data(result.text), say)
    if writes:
        return f"{say.done}\n{details}".strip()
    return f"{say.found}\n{details}" if details else say.found_nothing


def _failure(text: str, say: Phrases) -> str:
    error = _CLIENT_ERROR.match(text)
    if not error or error["status"] in _OUR_FAULT:
        return say.failed
    opening = say.not_found if error["status"] == "404" else say.failed
    body = as_data(error["body"].strip())
    if isinstance(body, str) and (len(body) > _MAX_PLAIN_ERROR or body.startswith("<")):
        return opening  # a web server's error page
    details = _readable(body, say)
    separator = "\n" if details.startswith("- ") else " "
    return f"{opening}{separator}{details}".strip()


def _readable(data: Any, say: Phrases) -> str:
    if not isinstance(data, dict):
        return "\n".join(_lines(data, say)) if isinstance(data, list) else _inline(data, say)
    # A sentence from the backend needs no label in front of it.
    key = next((key for key in _MESSAGE_KEYS if _is_sentence(data.get(key))), None)
    rest = {name: value for name, value in data.items() if name != key}
    return "\n".join(([data[key]] if key else []) + _lines(rest, say))


def _is_sentence(value: Any) -> bool:
    return isinstance(value, str) and " " in value.strip()


def _lines(data: dict[str, Any] | list[Any], say: Phrases, indent: str = "") -> list[str]:
    if isinstance(data, list):
        return [f"{indent}- {item}" for item in _items(data, say)]
    lines = []
    for key, value in data.items():
        if value in _EMPTY:
            continue
        label = f"{indent}- {spoken(key).capitalize()}:"
        if isinstance(value, dict | list):
            lines += [label, *_lines(value, say, f"{indent}  ")]
        else:
            lines.append(f"{label} {_inline(value, say)}")
    return lines


def _items(data: list[Any], say: Phrases) -> list[str]:
    items = [_inline(item, say) for item in data[:_MAX_ITEMS]]
    left_out = len(data) - _MAX_ITEMS
    return [*items, say.more.format(count=left_out)] if left_out > 0 else items


def _inline(value: Any, say: Phrases) -> str:
    if isinstance(value, dict):
        pairs = ((key, each) for key, each in value.items() if each not in _EMPTY)
        return ", ".join(f"{spoken(key)}: {_inline(each, say)}" for key, each in pairs)
    if isinstance(value, list):
        return "; ".join(_items(value, say))
    if isinstance(value, bool):
        return say.yes if value else say.no
    return "" if value is None else str(value).strip()
