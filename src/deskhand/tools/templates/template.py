"""The base class of all templates, and the text template, which escapes nothing."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from liquid.exceptions import LiquidError, LiquidInterrupt

from deskhand.tools.templates.engine import Buffer, Context, Tracker
from deskhand.tools.templates.errors import RenderError, position
from deskhand.tools.templates.missing import MissingField, WatchingContext
from deskhand.tools.templates.parsing import OPENER, parse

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


class Template:
    """A parsed template. It is checked when made and never changes, so threads can share it."""

    def __init__(self, source: str, names: Collection[str], tracker: Tracker | None) -> None:
        self.source = source
        self.is_static = not OPENER.search(source)
        self._tracker = tracker
        self._parsed, self.variables = parse(source, names, marks_literals=tracker is not None)

    def _run(self, values: Mapping[str, Any]) -> Buffer:
        return self._run_in(Context(self._parsed, values, self._tracker))

    def _run_in(self, context: Context) -> Buffer:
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
    """Renders text for the model or the customer."""

    def __init__(self, source: str, names: Collection[str]) -> None:
        super().__init__(source, names, None)

    def render(self, values: Mapping[str, Any]) -> str:
        return self._run(values).getvalue()

    def missing_fields(self, values: Mapping[str, Any]) -> list[MissingField]:
        """Return the fields that rendering would read from `values` and not find."""
        context = WatchingContext(self._parsed, self.source, values)
        with suppress(RenderError):  # `render` reports it
            self._run_in(context)
        return context.missing()
