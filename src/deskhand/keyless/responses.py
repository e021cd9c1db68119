"""Response generation: code writes questions and reports, since a small LLM misreads results."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

from babel.dates import format_date

from deskhand.keyless.english_or_german import guess_language
from deskhand.keyless.glossary import concepts, translate
from deskhand.keyless.phrases import Phrases
from deskhand.keyless.slots import Slot, SlotType
from deskhand.keyless.state import DraftCall, json_or_text
from deskhand.keyless.words import NUMBER_WORDS, find_ids, humanize, word_re
from deskhand.llm.interface import CallResult, Rejection

_AUTH_ERRORS = (401, 403, 407)  # about the business's credentials, not about the customer
_MAX_PLAIN_ERROR = 300
_MESSAGE_KEYS = ("message", "error", "detail", "result")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<clock>[T ]\d\d:\d\d[\d:.]*(?P<zone>Z|[+-][\d:]+)?)?")
_IDENTIFIER = re.compile(r"[a-z]+(?:_[a-z]+)+")
_EMPTY: tuple[Any, ...] = (None, "", {})
_MAX_ITEMS = 10
_UNITS = """minute=Minute; minutes=Minuten; hour=Stunde; hours=Stunden; day=Tag; days=Tage;
days=Tagen; working days=Werktage; working days=Werktagen; business days=Werktage; week=Woche;
weeks=Wochen; month=Monat; months=Monate; months=Monaten; year=Jahr; years=Jahre; years=Jahren;
percent=Prozent; per cent=Prozent"""
_PAIRS = [entry.strip().split("=") for entry in _UNITS.split(";")]
_INTO = {
    "de": {pair[0]: pair[1] for pair in reversed(_PAIRS)},
    "en": {german.lower(): english for english, german in reversed(_PAIRS)},
}
_COUNT = rf"\d+|{'|'.join(NUMBER_WORDS)}"
_QUANTITY = {into: word_re(rf"({_COUNT}) ({'|'.join(units)})") for into, units in _INTO.items()}
_STATE = re.compile(r"\b(?:status|state)(?::| is| ist) (\w+(?: \w+)?)(?=[.,;)\n]|$)", re.I)
_MAX_GLOSSES = 4


def ask_for_slot(wanted: Slot, among: list[Slot], draft: DraftCall, phrases: Phrases) -> str:
    """Return the question that asks the customer for a slot's value."""
    kind, label = wanted.kind, _slot_label(wanted, phrases.language)
    if kind is SlotType.DATETIME and wanted.name in draft.days:
        return phrases.ask_clock
    if kind is SlotType.DATETIME and wanted.name in draft.clocks:
        return phrases.ask_day
    usual = {
        SlotType.DATETIME: phrases.ask_moment,
        SlotType.TIME: phrases.ask_clock,
        SlotType.PHONE: phrases.ask_phone,
        SlotType.EMAIL: phrases.ask_email,
    }
    if humanize(wanted.name) in ("date", "day", "datum") and kind is SlotType.DATE:
        return phrases.ask_day
    if kind is SlotType.NAME and humanize(wanted.name) in ("name", "full name", "customer name"):
        return phrases.ask_name
    if kind in usual and sum(slot.kind is kind for slot in among) == 1:
        return usual[kind]
    if kind is SlotType.DATE:
        return phrases.ask_date.format(label=label)
    options = (phrases.yes, phrases.no) if kind is SlotType.YES_NO else wanted.options
    if options:
        label += f" ({', '.join(str(option).replace('_', ' ') for option in options)})"
    return phrases.ask.format(label=label)


def _slot_label(wanted: Slot, language: str) -> str:
    """Return the slot's description, or its name if the description is in the other language."""
    name = translate(wanted.name, language)
    written_in = guess_language([wanted.label], _language_of_name(wanted.name) or language)
    if written_in == language:
        # "Printed on the back" does not say what is wanted.
        clear = concepts(wanted.name) & concepts(wanted.label) or wanted.kind is not SlotType.CODE
        return wanted.label if clear else f"{name or humanize(wanted.name)} ({wanted.label})"
    if language == "en" and translate(wanted.name, "de"):
        name = humanize(wanted.name)
    examples = ", ".join(find_ids(wanted.label))
    return (name or humanize(wanted.name)) + (f" ({examples})" if examples else "")


def _language_of_name(name: str) -> str | None:
    return "en" if translate(name, "de") else "de" if translate(name, "en") else None


def report_result(result: CallResult, phrases: Phrases, *, writes: bool) -> str:
    """Tell the customer how a call ended."""
    if result.outcome != "ok":
        fixed = {"invalid": phrases.invalid, "unknown": phrases.unknown}
        if not result.rejection:  # a rule of the business gives its reason, as a backend does
            fixed["refused"] = phrases.refused
        return fixed.get(result.outcome) or _report_failure(result.rejection, phrases)
    if result.prose and result.text.strip():
        return annotate_language(result.text, phrases)
    details = _render_data(json_or_text(result.text), phrases)
    if writes:
        return f"{phrases.done}\n{details}".strip()
    return f"{phrases.found}\n{details}" if details else phrases.found_nothing


def _report_failure(rejection: Rejection | None, phrases: Phrases) -> str:
    if rejection is None or rejection.status in _AUTH_ERRORS:
        return phrases.failed
    opening = phrases.not_found if rejection.status == 404 else phrases.failed
    body = json_or_text(rejection.reason.strip())
    if isinstance(body, str) and (len(body) > _MAX_PLAIN_ERROR or body.startswith("<")):
        return opening  # a web server's error page
    details = _render_data(body, phrases)
    separator = "\n" if details.startswith("- ") else " "
    return f"{opening}{separator}{details}".strip()


def _render_data(data: Any, phrases: Phrases) -> str:
    """Render JSON as lines, changing a value's form but never its meaning. Empty for no data."""
    if isinstance(data, list):
        return "\n".join(_lines(data, phrases))
    if not isinstance(data, dict):
        return _inline(data, phrases)
    if [] in data.values() and not any(data.values()):
        return ""
    # A sentence from the backend needs no label in front of it.
    key = next((key for key in _MESSAGE_KEYS if _is_sentence(data.get(key))), None)
    rest = {name: value for name, value in data.items() if name != key}
    return "\n".join(([data[key]] if key else []) + _lines(rest, phrases))


def _is_sentence(value: Any) -> bool:
    return isinstance(value, str) and " " in value.strip()


def _lines(data: dict[str, Any] | list[Any], phrases: Phrases, indent: str = "") -> list[str]:
    if isinstance(data, list):
        return [f"{indent}- {item}" for item in _items(data, phrases)]
    lines = []
    for key, value in data.items():
        if value in _EMPTY:
            continue
        name = _label(key, phrases)
        label = f"{indent}- {name[:1].upper()}{name[1:]}:"
        if isinstance(value, dict | list) and value:
            lines += [label, *_lines(value, phrases, f"{indent}  ")]
        else:
            lines.append(f"{label} {_inline(value, phrases)}")
    return lines


def _label(key: str, phrases: Phrases) -> str:
    if phrases.language == "en" and translate(key, "de"):
        return humanize(key)
    return translate(key, phrases.language) or humanize(key)


def _items(data: list[Any], phrases: Phrases) -> list[str]:
    items = [_inline(item, phrases) for item in data[:_MAX_ITEMS]]
    left_out = len(data) - _MAX_ITEMS
    return [*items, phrases.more.format(count=left_out)] if left_out > 0 else items


def _inline(value: Any, phrases: Phrases) -> str:
    if isinstance(value, dict):
        pairs = ((key, each) for key, each in value.items() if each not in _EMPTY)
        return ", ".join(f"{_label(key, phrases)}: {_inline(each, phrases)}" for key, each in pairs)
    if isinstance(value, list):
        return "; ".join(_items(value, phrases)) or phrases.none
    if isinstance(value, bool):
        return phrases.yes if value else phrases.no
    if isinstance(value, float):
        # Amounts have two places, and nothing is rounded away.
        number = f"{value:.2f}" if round(value, 2) == value else str(value)
        return number.replace(".", ",") if phrases.language == "de" else number
    text = "" if value is None else str(value).strip()
    if phrases.language == "de" and text.islower() and (german := translate(text, "de")):
        return text if german.lower() == text else f"{german} ({humanize(text)})"
    return humanize(text) if _IDENTIFIER.fullmatch(text) else _format_date(text, phrases)


def _format_date(text: str, phrases: Phrases) -> str:
    if not (iso := _ISO.fullmatch(text)):
        return text
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        day = format_date(moment, "long", "de" if phrases.language == "de" else "en_GB")
        zone = " UTC" if iso["zone"] in ("Z", "+00:00") else ""
        return f"{day}, {moment:%H:%M}{zone}" if iso["clock"] else day
    return text


def annotate_language(text: str, phrases: Phrases) -> str:
    """Introduce a text in the other language as such, and translate its states and quantities."""
    if guess_language([text], phrases.language) == phrases.language:
        return text
    translations = {state: translate(state, phrases.language) for state in _STATE.findall(text)}
    for match in _QUANTITY[phrases.language].finditer(text):
        count = NUMBER_WORDS.get(match[1].lower(), match[1])
        unit = _INTO[phrases.language].get(match[2].lower(), match[2])
        translations[match[0]] = f"{count} {unit}"
    pairs = [f"{written} = {each}" for written, each in translations.items() if each][:_MAX_GLOSSES]
    glosses = phrases.glosses.format(pairs=", ".join(pairs)) if pairs else ""
    return "\n".join(filter(None, (phrases.foreign, text, glosses)))
