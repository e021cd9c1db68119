"""Words a request for the people who approve it, and for the notices that name it.

A `Wording` is stored with the request and holds no language of its own, so that a later message
can be in the language that the customer writes by then.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import islice
from typing import Any, Self

from deskhand.actions.id_names import IdNames
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.conversations.phrasebook import Phrasebook
from deskhand.conversations.sentences import SentenceKey
from deskhand.language import formats
from deskhand.language.localized import OTHERWISE, Localized, with_stand_in
from deskhand.llm.interface import ToolSpec
from deskhand.tools.arguments.files import with_file_names
from deskhand.tools.fields.labels import LabelFields
from deskhand.tools.interface import ToolPolicy
from deskhand.tools.templates.confirmation import on_one_line

QUESTION_SENTENCES: tuple[SentenceKey, ...] = ("confirm", "confirm_how", "yes", "no")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
_WORD_BREAK = re.compile(r"[_\-\s]+|(?<=[a-z])(?=[A-Z])")
_MAX_DETAILS = 20
_MAX_DETAIL_LENGTH = 120
_CUSTOMERS_OWN = ("contact.email", "contact.phone", "contact.name")

Path = list[Localized | int]  # labels, each perhaps followed by the number of an item
Line = tuple[Path, list[Any]]  # a value is JSON without parts, or a label by language


@dataclass(frozen=True)
class Wording:
    """A request's name, with its tool's own confirmation or else with its values."""

    label: Localized
    lines: Sequence[Line] = field(default_factory=list)
    confirmation: Localized | None = None

    @classmethod
    def load(cls, stored: JsonObject | None, title: str, details: str) -> Self:
        """Return a stored wording. A request that was stored without one has only its texts."""
        return cls(**stored) if stored else cls(title, [([], [e]) for e in details.splitlines()])

    def dump(self) -> JsonObject:
        return dict(vars(self))

    @property
    def parts(self) -> list[Any]:
        return [self.label, *(part for path, values in self.lines for part in (*path, *values))]

    def render(self, phrasebook: Phrasebook) -> str:
        """Return the summary that a person approves."""
        own = [phrasebook.choose(self.confirmation)] if self.confirmation else []
        lines = (_render_line(line, phrasebook) for line in self.lines)
        return "\n".join([phrasebook.name(self.label), *own, *lines])

    def render_details(self, phrasebook: Phrasebook) -> str:
        """Return the values in short, as they stand below a notice."""
        lines = (_render_line(line, phrasebook) for line in self.lines)
        return "\n".join(
            f"{e[:_MAX_DETAIL_LENGTH]}…" if len(e) > _MAX_DETAIL_LENGTH else e for e in lines
        )


def for_wordings(
    phrasebook: Phrasebook, wordings: Sequence[Wording], *keys: SentenceKey
) -> Phrasebook:
    """Return the phrasebook for one message of these requests and sentences."""
    parts = [part for each in wordings for part in each.parts]
    answers: list[SentenceKey] = ["yes" if e else "no" for e in parts if isinstance(e, bool)]
    return phrasebook.for_message(
        *dict.fromkeys([*keys, *answers]),
        texts=[each.confirmation for each in wordings if each.confirmation],
        labels=[part for part in parts if isinstance(part, dict)],
    )


def build_summary(
    spec: ToolSpec,
    policy: ToolPolicy,
    arguments: JsonObject,
    confirmation: Localized | None,
    id_names: IdNames,
    *,
    for_customer: bool,
) -> Wording:
    """Return what is put to a person. Staff get no labels, and a customer no internal values."""
    labels = policy.labels if for_customer else LabelFields()
    label = with_stand_in(labels.label, spec.title)
    if confirmation:
        return Wording(label, confirmation=confirmation)
    bound, arguments = policy.safety.bound, with_file_names(arguments, policy.files)
    shown = {
        name: value
        for name, value in arguments.items()
        if not (for_customer and name in bound and bound[name] not in _CUSTOMERS_OWN)
    }
    lines = _LineBuilder(labels, id_names).lines(shown, {"properties": policy.properties})
    return Wording(label, list(lines))


def build_details(
    spec: ToolSpec, policy: ToolPolicy, arguments: JsonObject, id_names: IdNames
) -> Wording:
    """Return what tells this request from others in a notice. No bound value is among it."""
    arguments = with_file_names(arguments, policy.files)
    known = policy.properties.keys() - policy.safety.bound.keys()
    shown = {name: value for name, value in arguments.items() if name in known}
    lines = _LineBuilder(policy.labels, id_names).lines(shown, {"properties": policy.properties})
    short = [
        (path, [_shorten(each) for each in values[:_MAX_DETAIL_LENGTH]])
        for path, values in islice(lines, _MAX_DETAILS)
    ]
    return Wording(with_stand_in(policy.labels.label, spec.title), short)


def _shorten(value: Any) -> Any:
    return on_one_line(value)[: 2 * _MAX_DETAIL_LENGTH] if isinstance(value, str) else value


def render_list(summaries: Sequence[str]) -> str:
    """Number several requests. Markdown would run "1." and the lines below it together."""
    return "\n\n".join(f"({number}) {text}" for number, text in enumerate(summaries, 1))


@dataclass(frozen=True)
class _LineBuilder:
    labels: LabelFields
    id_names: IdNames

    def lines(
        self, value: Any, schema: Any, names: tuple[str, ...] = (), path: Sequence[Any] = ()
    ) -> Iterator[Line]:
        schema = schema if isinstance(schema, dict) else {}
        if isinstance(value, dict) and (value or not path):
            for name, child in value.items():
                part, below = schema.get("properties", {}).get(name), (*names, name)
                given = self.labels.parameter_labels.get(".".join(below))
                label = with_stand_in(given, readable_name(name, part))
                yield from self.lines(child, part, below, (*path, label))
        elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            for number, item in enumerate(value, 1):
                yield from self.lines(item, schema.get("items"), names, (*path, number))
        else:
            items = value if isinstance(value, list) else [value]
            yield list(path), [self._shown(names, item) for item in items]

    def _shown(self, names: tuple[str, ...], value: Any) -> Any:
        key = value if isinstance(value, str) else compact_json(value)
        label = self.labels.value_labels.get(".".join(names), {}).get(key)
        if name := self.id_names.get((names[-1], str(value))):
            value = f"{value} ({name})"
        return with_stand_in(label, str(value) if isinstance(value, dict) else value)


def readable_name(name: str, schema: Any) -> str:
    """Return what a parameter without a label is called."""
    if isinstance(schema, dict) and schema.get("title"):
        return str(schema["title"])
    return _WORD_BREAK.sub(" ", name).strip().capitalize()


def _render_line(line: Line, phrasebook: Phrasebook) -> str:
    path, values = line
    steps = (f" {e}" if isinstance(e, int) else f", {phrasebook.name(e)}" for e in path)
    name = "".join(steps).removeprefix(", ")
    shown = ", ".join(_readable(value, phrasebook) for value in values)
    return on_one_line(f"{name}: {shown or '–'}" if path else shown).strip()


def _readable(value: Any, phrasebook: Phrasebook) -> str:
    if isinstance(value, dict):
        return value.get(phrasebook.language) or _readable(value[OTHERWISE], phrasebook)
    if isinstance(value, bool):
        return phrasebook.say("yes" if value else "no")
    if isinstance(value, str) and (match := _DATE.fullmatch(value)):
        with suppress(ValueError, OverflowError):
            if match[1]:
                return phrasebook.format_moment(datetime.fromisoformat(value))
            return formats.format_day(date.fromisoformat(value), phrasebook.language)
    if isinstance(value, float):
        return formats.format_plain_number(value, phrasebook.language)
    return "" if value is None else str(value)
