"""The base class of all templates, and the text template, which escapes nothing."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from liquid import BoundTemplate
from liquid.exceptions import LiquidError, LiquidInterrupt
from liquid.undefined import is_undefined

from deskhand.tools.templates.engine import BudgetedContext, OutputBuffer, Tracker
from deskhand.tools.templates.errors import RenderError, position
from deskhand.tools.templates.local_forms import local_form
from deskhand.tools.templates.parser import OPENER, parse

_MAX_SEARCHED = 5_000  # values of a response
_MIN_SIMILARITY = 0.75
_CONDITION = re.compile(r"\{%-?\s*(?:if|elsif|unless|case|when)\b[^%]*$")
_HAS_DEFAULT = re.compile(r"[^}%]*\|\s*default\b")
_MAX_REASON = 200
# What the library lets through when a filter meets a value that it was not made for.
_FAILURES = (
    LiquidError,
    LiquidInterrupt,
    ArithmeticError,
    LookupError,
    OSError,
    RecursionError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True)
class MissingField:
    path: str  # as the template writes it, as far as the first step that leads nowhere
    suggestion: str | None  # a path that exists and is nearly the same
    is_optional: bool  # the template tests it, or has a default for it


class Template:
    """A parsed template. It is checked when made and never changes, so threads can share it."""

    def __init__(self, source: str, names: Collection[str], tracker: Tracker | None) -> None:
        self.source = source
        self.is_static = not OPENER.search(source)
        self._tracker = tracker
        self._parsed, self.variables = parse(source, names, marks_literals=tracker is not None)

    def _run(self, values: Mapping[str, Any]) -> OutputBuffer:
        return self._run_in(BudgetedContext(self._parsed, values, self._tracker))

    def _run_in(self, context: BudgetedContext) -> OutputBuffer:
        buffer = context.get_buffer()
        for node in self._parsed.nodes:
            with self._as_render_error(node.token.start_index):
                node.render(context, buffer)
        return buffer

    @contextmanager
    def _as_render_error(self, index: int | None = None) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            reason = str(error)
            if isinstance(error, LiquidError):
                reason = str(error.message)
                if error.token and error.token.start_index >= 0:
                    index = error.token.start_index
            elif isinstance(error, LiquidInterrupt):
                reason = f"'{error}' stands outside a loop"
            elif isinstance(error, ArithmeticError):
                reason = "a number is too large, or divided by zero"
            place = "" if index is None else f" at {position(self.source, index)}"
            raise RenderError(f"The template failed{place}: {reason[:_MAX_REASON]}.") from None


class TextTemplate(Template):
    def __init__(self, source: str, names: Collection[str]) -> None:
        super().__init__(source, names, None)

    def render(self, values: Mapping[str, Any], language: str | None = None) -> str:
        """Render the text. With a language, dates and amounts are written in its way."""
        return str(local_form(self._run_in(self._context(values, language)).getvalue()))

    def _context(self, values: Mapping[str, Any], language: str | None) -> BudgetedContext:
        return BudgetedContext(self._parsed, values, None, language)

    def missing_fields(self, values: Mapping[str, Any]) -> list[MissingField]:
        """Return the fields that rendering would read from `values` and not find."""
        context = _RecordingContext(self._parsed, self.source, values)
        with suppress(RenderError):  # `render` reports it
            self._run_in(context)
        return context.missing()


class _RecordingContext(BudgetedContext):
    """Records the fields that a template reads and no round of any loop finds."""

    def __init__(self, template: BoundTemplate, source: str, values: Mapping[str, Any]) -> None:
        super().__init__(template, values, None)
        self._source = source
        self._found: set[int] = set()
        self._missing: dict[int, tuple[list[object], object]] = {}

    def get(self, path: list[object], **options: Any) -> object:
        value, index = super().get(path, **options), options["token"].start_index
        if not is_undefined(value):
            self._found.add(index)
        elif index not in self._missing:
            self._record_missing(index, path)
        return value

    def _record_missing(self, index: int, path: list[object]) -> None:
        with suppress(LookupError, TypeError, LiquidError):
            parent = self.scope[str(path[0])]
            for depth, step in enumerate(path[1:], 2):
                try:
                    parent = self.get_item(parent, step)
                except (LookupError, TypeError):
                    # Null and an empty list say nothing about the fields that could be there.
                    is_position = isinstance(parent, list) and isinstance(step, int)
                    if not (parent is None or parent == [] or is_position or is_undefined(parent)):
                        self._missing[index] = path[:depth], parent
                    return

    def missing(self) -> list[MissingField]:
        fields: dict[str, MissingField] = {}
        for index, (path, parent) in sorted(self._missing.items()):
            if index in self._found:
                continue
            is_optional = _is_guarded(self._source, index)
            suggestion = _suggest_path(str(path[-1]), parent, below=not is_optional)
            field = MissingField(
                _format_path(path), suggestion and _format_path(path[:-1]) + suggestion, is_optional
            )
            fields.setdefault(field.path, field)
        return list(fields.values())


def _is_guarded(source: str, index: int) -> bool:
    """Return whether the template only tests the value at this position, or has a default."""
    before = source[max(index - 300, 0) : index]
    return bool(_CONDITION.search(before) or _HAS_DEFAULT.match(source, index))


def _suggest_path(name: str, parent: object, *, below: bool) -> str | None:
    """Return the steps from `parent` to a field that is spelt alike, or has this name deeper."""
    keys = {_normalize(key): key for key in islice(parent, 500)} if isinstance(parent, dict) else {}
    if near := difflib.get_close_matches(_normalize(name), keys, n=1, cutoff=_MIN_SIMILARITY):
        return _format_step(keys[near[0]])
    descendants = islice(_descendants(parent, ""), _MAX_SEARCHED if below else 0)
    return min((path for key, path in descendants if key == name), key=len, default=None)


def _descendants(value: object, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and value:
        yield from _descendants(value[0], f"{path}[0]")
    elif isinstance(value, dict):
        for key, child in value.items():
            yield key, path + _format_step(key)
            yield from _descendants(child, path + _format_step(key))


def _normalize(name: str) -> str:
    return re.sub(r"[\W_]", "", name[:100].lower())


def _format_path(path: list[object]) -> str:
    return str(path[0]) + "".join(map(_format_step, path[1:]))


def _format_step(step: object) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    text = str(step)[:100]
    return f".{text}" if re.fullmatch(r"[^\W\d][\w-]*", text) else f'["{text}"]'
