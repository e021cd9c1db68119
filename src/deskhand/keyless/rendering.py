"""JSON as lines for a customer. It changes the form of a value, and never its meaning."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

from babel.dates import format_date

from deskhand.keyless.glossary import translated
from deskhand.keyless.phrases import Phrases
from deskhand.keyless.words import spoken

_MESSAGE_KEYS = ("message", "error", "detail", "result")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<clock>[T ]\d\d:\d\d[\d:.]*(?P<zone>Z|[+-][\d:]+)?)?")
_IDENTIFIER = re.compile(r"[a-z]+(?:_[a-z]+)+")
_BLANK: tuple[Any, ...] = (None, "", {})
_MAX_ITEMS = 10


def readable(data: Any, say: Phrases) -> str:
    """Empty if the data holds nothing."""
    if not isinstance(data, dict):
        return "\n".join(_lines(data, say)) if isinstance(data, list) else _inline(data, say)
    if [] in data.values() and not any(data.values()):
        return ""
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
        if value in _BLANK:
            continue
        name = _label(key, say)
        label = f"{indent}- {name[:1].upper()}{name[1:]}:"
        if isinstance(value, dict | list) and value:
            lines += [label, *_lines(value, say, f"{indent}  ")]
        else:
            lines.append(f"{label} {_inline(value, say)}")
    return lines


def _label(key: str, say: Phrases) -> str:
    if say.language == "en" and translated(key, "de"):
        return spoken(key)
    return translated(key, say.language) or spoken(key)


def _items(data: list[Any], say: Phrases) -> list[str]:
    items = [_inline(item, say) for item in data[:_MAX_ITEMS]]
    left_out = len(data) - _MAX_ITEMS
    return [*items, say.more.format(count=left_out)] if left_out > 0 else items


def _inline(value: Any, say: Phrases) -> str:
    if isinstance(value, dict):
        pairs = ((key, each) for key, each in value.items() if each not in _BLANK)
        return ", ".join(f"{_label(key, say)}: {_inline(each, say)}" for key, each in pairs)
    if isinstance(value, list):
        return "; ".join(_items(value, say)) or say.none
    if isinstance(value, bool):
        return say.yes if value else say.no
    if isinstance(value, float):
        # Amounts have two places, and nothing is rounded away.
        number = f"{value:.2f}" if round(value, 2) == value else str(value)
        return number.replace(".", ",") if say.language == "de" else number
    text = "" if value is None else str(value).strip()
    if say.language == "de" and text.islower() and (german := translated(text, "de")):
        return text if german.lower() == text else f"{german} ({spoken(text)})"
    return spoken(text) if _IDENTIFIER.fullmatch(text) else _dated(text, say)


def _dated(text: str, say: Phrases) -> str:
    if not (iso := _ISO.fullmatch(text)):
        return text
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        day = format_date(moment, "long", "de" if say.language == "de" else "en_GB")
        zone = " UTC" if iso["zone"] in ("Z", "+00:00") else ""
        return f"{day}, {moment:%H:%M}{zone}" if iso["clock"] else day
    return text
