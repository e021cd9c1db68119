"""Values that the conversation already holds, so that nobody is asked twice."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from deskhand.base.jsontext import JsonObject
from deskhand.keyless import words
from deskhand.keyless.builtin import BUILT_IN
from deskhand.keyless.glossary import concepts
from deskhand.keyless.history import Finished, Situation, as_data
from deskhand.keyless.moments import find_moments
from deskhand.keyless.parameters import GENERIC, Kind, Parameter, identifies, thing_named
from deskhand.keyless.tokens import looks_like
from deskhand.llm.interface import ToolSpec

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d\d\.\d\d\.\d{4}")
_FINDERS = {Kind.PHONE: words.find_phones, Kind.EMAIL: words.find_emails}
_ANOTHER = words.whole(r"(?:an)?other|second|different|else|andere\w?|weitere\w?|zweite\w?")
_ORDINALS = words.numbered("first,erste,ersten second,zweite,zweiten third,dritte,dritten")
_ORDINALS |= {"last": -1, "letzte": -1, "letzten": -1}


def recall(parameter: Parameter, tool: ToolSpec, situation: Situation, today: date) -> Any:
    """From the newest call that has it, or an earlier message. None if there are several."""
    if words.spoken(parameter.name).startswith(("new ", "neu")):
        return None
    message = situation.message or situation.said[-1]
    for place, (call, result) in enumerate(reversed(situation.finished)):
        # A code in a help article is an example, and nobody's own.
        if result.outcome != "ok" or isinstance(call.arguments, str) or call.tool in BUILT_IN:
            continue
        given = _given(parameter, call.arguments, own=call.tool == tool.name)
        if call.tool == tool.name:
            # One more question about the same thing, unless it is "and my other order?"
            same = parameter.kind is Kind.CODE and not (tool.writes or _ANOTHER.search(message))
            if same and given is not None and not re.search(r"\d", message):
                return given
            continue
        if given is not None and (identifies(parameter) or place == 0):
            if parameter.kind is not Kind.MESSAGE and given in (parameter.options or [given]):
                return given
            continue
        if parameter.kind is Kind.CHOICE and place == 0:
            return _picked(parameter, (call, result), message, today)
        is_context = (call, result) not in situation.own
        if identifies(parameter) and (found := _offered(parameter, (call, result), is_context)):
            value = _meant(found, message, today)
            whole = parameter.kind is Kind.INTEGER
            return value and (int(value) if whole and value.isdecimal() else value)
    finder = _FINDERS.get(parameter.kind)
    if finder and not any(call.tool == tool.name for call, _ in situation.finished):
        rests = (find_moments(text, today).rest for text in situation.said)
        said = {v for text in rests for v in finder(text) if "@" in v or v[0] in "+0("}
        return said.pop() if len(said) == 1 else None
    return None


def _picked(parameter: Parameter, finished: Finished, message: str, today: date) -> Any:
    """The option in the record that "the one at 11:00" or "the second" points to."""
    call, result = finished
    found = {
        value: " ".join(map(str, record.values()))
        for _, record in _records(as_data(result.text), call.tool)
        for value in record.values()
        if isinstance(value, str) and value in parameter.options
    }
    points = find_moments(message, today).clocks or _ORDINALS.keys() & words.content_words(message)
    return _meant(found, message, today) if found and points else None


def _given(parameter: Parameter, arguments: JsonObject, *, own: bool) -> Any:
    """`orderNumber` of one tool is `order_id` of another."""
    if parameter.name in arguments and (own or parameter.name != "id"):
        return arguments[parameter.name]
    named = (twin.name for twin in parameter.twins if twin.name in arguments)
    return next((arguments[name] for name in named), None)


def _offered(parameter: Parameter, finished: Finished, is_context: bool) -> dict[str, str]:
    """Each value that a result holds for the parameter, with the text of its record."""
    call, result = finished
    data = as_data(result.text)
    if isinstance(data, dict | list):
        records, wanted = list(_records(data, call.tool)), parameter.name
        for exact in (True, False):
            found = {
                str(value): " ".join(map(str, record.values()))
                for owner, record in records
                for key, value in record.items()
                if type(value) in (str, int) and value != ""
                if (key == wanted != "id" if exact else _holds(parameter, owner, key, value))
            }
            if found:
                return found
        return {}
    if finder := _FINDERS.get(parameter.kind):
        # Only the context is about the customer: any other text may give the business's own.
        return dict.fromkeys(finder(_ISO_DAY.sub("", result.text)), "") if is_context else {}
    if parameter.kind not in (Kind.CODE, Kind.INTEGER):
        return {}
    return {
        code: line
        for line in re.split(r"[\n;]|(?<=\w{3})\. ", result.text)
        for code in words.find_codes(line)
        if not code.isalpha() and _introduced(parameter, code, line)
    }


def _introduced(parameter: Parameter, code: str, line: str) -> bool:
    shaped = looks_like(parameter, code)
    before = " ".join(line.partition(code)[0].split()[-3:])
    return bool(concepts(before) & thing_named(parameter)) if shaped is None else shaped


def _holds(parameter: Parameter, owner: str, key: str, value: str | int) -> bool:
    named = concepts(key)
    if parameter.kind is Kind.NAME:
        person = concepts(f"{owner} {key}") & {"customer", "guest", "member", "account", "patient"}
        return bool(person) and words.spoken(key) in ("name", "full name", "customer name")
    if parameter.kind in (Kind.PHONE, Kind.EMAIL):
        return named - GENERIC == {parameter.kind.name.lower()}
    thing, written = thing_named(parameter), str(value)
    if _ISO_DAY.match(written):
        return False
    shaped = looks_like(parameter, written)
    if shaped is False or (shaped and not written.isdecimal()):
        return shaped  # whatever the field is called
    if not named & GENERIC:  # as in "invoice" or "last_invoice"
        is_code = isinstance(value, str) and words.find_codes(written)[:1] == [written]
        is_code = is_code and not written.isalpha()
        return (
            bool(thing) and thing <= named and (is_code or (named == thing and written.isdecimal()))
        )
    return bool(thing & (named - GENERIC or concepts(owner)))


def _records(data: Any, owner: str) -> Iterator[tuple[str, JsonObject]]:
    """Each object, with the key or the tool that says what it is."""
    if isinstance(data, dict):
        yield owner, data
        for key, child in data.items():
            wrapper = key in ("data", "result", "results", "items", "found")
            yield from _records(child, owner if wrapper else key)
    elif isinstance(data, list):
        for child in data:
            yield from _records(child, owner)


def _meant(found: dict[str, str], message: str, today: date) -> str | None:
    """The only one, or the one that "the second" or "the one at 10:30" points to."""
    values = list(found)
    if len(values) == 1:
        return values[0]
    moments = find_moments(message, today)
    marks = [*map(str, moments.days), *(f"{clock:%H:%M}" for clock in moments.clocks)]
    scores = [
        sum(mark in record for mark in marks) + len(concepts(moments.rest) & concepts(record))
        for record in found.values()
    ]
    places = {_ORDINALS[word] for word in words.content_words(message) if word in _ORDINALS}
    if len(places) == 1 and (place := places.pop()) < len(values):
        return values[place]
    return values[scores.index(max(scores))] if scores.count(max(scores)) == 1 else None
