"""Slot carryover: finds values that the conversation already holds, so nobody is asked twice."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from deskhand.base.jsontext import JsonObject
from deskhand.keyless import words
from deskhand.keyless.builtin import BUILT_IN
from deskhand.keyless.dates import parse_dates
from deskhand.keyless.glossary import concepts
from deskhand.keyless.identifiers import matches_format
from deskhand.keyless.slots import ID_WORDS, Slot, SlotType
from deskhand.keyless.state import DialogueState, FinishedCall, json_or_text
from deskhand.llm.interface import ToolSpec

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d\d\.\d\d\.\d{4}")
_FINDERS = {SlotType.PHONE: words.find_phones, SlotType.EMAIL: words.find_emails}
_ANOTHER = words.word_re(r"(?:an)?other|second|different|else|andere\w?|weitere\w?|zweite\w?")
_ORDINALS = words.index_words("first,erste,ersten second,zweite,zweiten third,dritte,dritten")
_ORDINALS |= {"last": -1, "letzte": -1, "letzten": -1}


def carry_over(slot: Slot, tool: ToolSpec, state: DialogueState, today: date) -> Any:
    """Return the value from the newest call that has it, or from a message. None if ambiguous."""
    if words.humanize(slot.name).startswith(("new ", "neu")):
        return None
    message = state.message or state.said[-1]
    for place, (call, result) in enumerate(reversed(state.finished)):
        # A code in a help article is an example, and nobody's own.
        if result.outcome != "ok" or isinstance(call.arguments, str) or call.tool in BUILT_IN:
            continue
        given = _from_arguments(slot, call.arguments, own=call.tool == tool.name)
        if call.tool == tool.name:
            # One more question about the same thing, unless it is "and my other order?"
            same = slot.kind is SlotType.CODE and not (tool.writes or _ANOTHER.search(message))
            if same and given is not None and not re.search(r"\d", message):
                return given
            continue
        if given is not None and (slot.is_identifier or place == 0):
            if slot.kind is not SlotType.FREE_TEXT and given in (slot.options or [given]):
                return given
            continue
        if slot.kind is SlotType.CHOICE and place == 0:
            return _picked_option(slot, (call, result), message, today)
        is_context = (call, result) not in state.own
        if slot.is_identifier and (found := _from_result(slot, (call, result), is_context)):
            value = _resolve_reference(found, message, today)
            whole = slot.kind is SlotType.INTEGER
            return value and (int(value) if whole and value.isdecimal() else value)
    finder = _FINDERS.get(slot.kind)
    if finder and not any(call.tool == tool.name for call, _ in state.finished):
        rests = (parse_dates(text, today).rest for text in state.said)
        said = {v for text in rests for v in finder(text) if "@" in v or v[0] in "+0("}
        return said.pop() if len(said) == 1 else None
    return None


def _picked_option(slot: Slot, finished: FinishedCall, message: str, today: date) -> Any:
    """Return the option in the record that "the one at 11:00" or "the second" points to."""
    call, result = finished
    found = {
        value: " ".join(map(str, record.values()))
        for _, record in _records(json_or_text(result.text), call.tool)
        for value in record.values()
        if isinstance(value, str) and value in slot.options
    }
    points = parse_dates(message, today).clocks or _ORDINALS.keys() & words.content_words(message)
    return _resolve_reference(found, message, today) if found and points else None


def _from_arguments(slot: Slot, arguments: JsonObject, *, own: bool) -> Any:
    """Return the slot's argument, also under an alias, such as `orderNumber` for `order_id`."""
    if slot.name in arguments and (own or slot.name != "id"):
        return arguments[slot.name]
    named = (alias.name for alias in slot.aliases if alias.name in arguments)
    return next((arguments[name] for name in named), None)


def _from_result(slot: Slot, finished: FinishedCall, is_context: bool) -> dict[str, str]:
    """Return each value that a result holds for the slot, with the text of its record."""
    call, result = finished
    data = json_or_text(result.text)
    if isinstance(data, dict | list):
        records, wanted = list(_records(data, call.tool)), slot.name
        for exact in (True, False):
            found = {
                str(value): " ".join(map(str, record.values()))
                for owner, record in records
                for key, value in record.items()
                if type(value) in (str, int) and value != ""
                if (key == wanted != "id" if exact else _field_matches(slot, owner, key, value))
            }
            if found:
                return found
        return {}
    if finder := _FINDERS.get(slot.kind):
        # Only the context is about the customer: any other text may give the business's own.
        return dict.fromkeys(finder(_ISO_DAY.sub("", result.text)), "") if is_context else {}
    if slot.kind not in (SlotType.CODE, SlotType.INTEGER):
        return {}
    return {
        code: line
        for line in re.split(r"[\n;]|(?<=\w{3})\. ", result.text)
        for code in words.find_ids(line)
        if _is_labelled(slot, code, line)
    }


def _is_labelled(slot: Slot, code: str, line: str) -> bool:
    shaped = matches_format(slot, code)
    before = " ".join(line.partition(code)[0].split()[-3:])
    return bool(concepts(before) & slot.subject) if shaped is None else shaped


def _field_matches(slot: Slot, owner: str, key: str, value: str | int) -> bool:
    named = concepts(key)
    if slot.kind is SlotType.NAME:
        person = concepts(f"{owner} {key}") & {"customer", "guest", "member", "account", "patient"}
        return bool(person) and words.humanize(key) in ("name", "full name", "customer name")
    if slot.kind in (SlotType.PHONE, SlotType.EMAIL):
        return named - ID_WORDS == {slot.kind.name.lower()}
    thing, written = slot.subject, str(value)
    if _ISO_DAY.match(written):
        return False
    shaped = matches_format(slot, written)
    if shaped is False or (shaped and not written.isdecimal()):
        return shaped  # whatever the field is called
    if not named & ID_WORDS:  # as in "invoice" or "last_invoice"
        is_code = isinstance(value, str) and words.find_codes(written)[:1] == [written]
        is_code = is_code and not written.isalpha()
        is_number = named == thing and written.isdecimal()
        return bool(thing) and thing <= named and (is_code or is_number)
    return bool(thing & (named - ID_WORDS or concepts(owner)))


def _records(data: Any, owner: str) -> Iterator[tuple[str, JsonObject]]:
    """Yield each object in the data, with the key or the tool that says what it is."""
    if isinstance(data, dict):
        yield owner, data
        for key, child in data.items():
            wrapper = key in ("data", "result", "results", "items", "found")
            yield from _records(child, owner if wrapper else key)
    elif isinstance(data, list):
        for child in data:
            yield from _records(child, owner)


def _resolve_reference(found: dict[str, str], message: str, today: date) -> str | None:
    """Return the only value, or the one that "the second" or "the one at 10:30" points to."""
    values = list(found)
    if len(values) == 1:
        return values[0]
    dates = parse_dates(message, today)
    marks = [*map(str, dates.days), *(f"{clock:%H:%M}" for clock in dates.clocks)]
    scores = [
        sum(mark in record for mark in marks) + len(concepts(dates.rest) & concepts(record))
        for record in found.values()
    ]
    places = {_ORDINALS[word] for word in words.content_words(message) if word in _ORDINALS}
    if len(places) == 1 and (place := places.pop()) < len(values):
        return values[place]
    return values[scores.index(max(scores))] if scores.count(max(scores)) == 1 else None
