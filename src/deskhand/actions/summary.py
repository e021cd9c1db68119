"""Words a request for the people who approve it, and for the notices that name it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from typing import Any

from deskhand.actions.facts import GatheredFacts
from deskhand.actions.id_names import IdNames
from deskhand.base.jsontext import JsonObject
from deskhand.conversations.phrasebook import Phrasebook
from deskhand.llm.interface import ToolSpec
from deskhand.tools.interface import ToolPolicy
from deskhand.tools.templates.confirmation import on_one_line

_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
_WORD_BREAK = re.compile(r"[_\-\s]+|(?<=[a-z])(?=[A-Z])")
_MAX_DETAILS = 20
_MAX_DETAIL_LENGTH = 120
_CUSTOMERS_OWN = ("contact.email", "contact.phone", "contact.name")


def render_summary(
    spec: ToolSpec,
    policy: ToolPolicy,
    arguments: JsonObject,
    gathered: GatheredFacts,
    phrasebook: Phrasebook,
    *,
    for_customer: bool,
) -> str:
    """Return the title, and the tool's own confirmation or else every value.

    A customer is not shown internal values that are bound.
    """
    if confirmation := gathered.ruling.confirmation:
        return f"{spec.title}\n{confirmation}"
    bound = policy.safety.bound
    shown = {
        name: value
        for name, value in arguments.items()
        if not (for_customer and name in bound and bound[name] not in _CUSTOMERS_OWN)
    }
    lines = _Wording(phrasebook, gathered.id_names).lines(shown, policy)
    return "\n".join([spec.title, *lines])


def render_list(summaries: Sequence[str]) -> str:
    """Number several requests. Markdown would run "1." and the lines below it together."""
    return "\n\n".join(f"({number}) {text}" for number, text in enumerate(summaries, 1))


def render_details(
    arguments: JsonObject, policy: ToolPolicy, phrasebook: Phrasebook, id_names: IdNames
) -> str:
    """Return the lines that tell this request from others. No bound value is among them."""
    known = policy.properties.keys() - policy.safety.bound.keys()
    shown = {name: value for name, value in arguments.items() if name in known}
    lines = islice(_Wording(phrasebook, id_names).lines(shown, policy), _MAX_DETAILS)
    return "\n".join(
        f"{e[:_MAX_DETAIL_LENGTH]}…" if len(e) > _MAX_DETAIL_LENGTH else e for e in lines
    )


@dataclass(frozen=True)
class _Wording:
    phrasebook: Phrasebook
    id_names: IdNames

    def lines(self, arguments: JsonObject, policy: ToolPolicy) -> Iterator[str]:
        for line in self._lines(arguments, {"properties": policy.properties}, (), ""):
            yield on_one_line(line).strip()

    def _lines(self, value: Any, schema: Any, path: tuple[str, ...], field: str) -> Iterator[str]:
        schema = schema if isinstance(schema, dict) else {}
        if isinstance(value, dict) and (value or not path):
            for name, child in value.items():
                part = schema.get("properties", {}).get(name)
                yield from self._lines(child, part, (*path, _label(name, part)), name)
        elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            for number, item in enumerate(value, 1):
                numbered = (*path[:-1], f"{path[-1]} {number}")
                yield from self._lines(item, schema.get("items"), numbered, field)
        else:
            items = value if isinstance(value, list) else [value]
            shown = ", ".join(self._with_name(field, item) for item in items)
            yield f"{', '.join(path)}: {shown or '–'}"

    def _with_name(self, field: str, value: Any) -> str:
        name = self.id_names.get((field, str(value)))
        return f"{value} ({name})" if name else _readable(value, self.phrasebook)


def _label(name: str, schema: Any) -> str:
    if isinstance(schema, dict) and schema.get("title"):
        return str(schema["title"])
    return _WORD_BREAK.sub(" ", name).strip().capitalize()


def _readable(value: Any, phrasebook: Phrasebook) -> str:
    if isinstance(value, bool):
        return phrasebook.say("yes" if value else "no")
    if isinstance(value, str) and (match := _DATE.fullmatch(value)):
        with suppress(ValueError, OverflowError):
            if match[1]:
                return phrasebook.format_moment(datetime.fromisoformat(value))
            return phrasebook.format_day(date.fromisoformat(value))
    if isinstance(value, float) and phrasebook.standard_language == "de":
        return str(value).replace(".", ",")
    return "" if value is None else str(value)
