"""The template of a confirmation, which refuses to leave a gap or to count one as zero.

Elsewhere Liquid prints nothing for a missing value. Here that would ask a customer to agree to
"Pay  €", or to a difference that is wrong.
"""

import re
from collections.abc import Iterator, Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from liquid import BoundTemplate, Token
from liquid.filter import flatten, math_filter, num_arg
from liquid.undefined import is_undefined

from deskhand.tools.templates.engine import BudgetedContext
from deskhand.tools.templates.filters import Filter
from deskhand.tools.templates.template import TextTemplate, is_guarded

_MAY_LACK_FIELDS = ("arguments", "contact")  # an optional parameter, or an anonymous customer
_ARITHMETIC = {"plus", "minus", "times", "divided_by", "modulo", "round", "abs", "money"}
_ARITHMETIC |= {"ceil", "floor", "at_least", "at_most"}
_NUMBER = re.compile(r"\s*-?\d+(\.\d+)?\s*")
_PATH = re.compile(r"[\w-]+(?:\.[\w-]+|\[[^\]]{1,60}\])*")
# With these, a value could pose as another line, or be read backwards.
_LAYOUT_CHARACTERS = re.compile(r"[\s\x00-\x1f\u202a-\u202e\u2066-\u2069]+")


def on_one_line(text: str) -> str:
    return _LAYOUT_CHARACTERS.sub(" ", text)


class Gap(Exception):
    """A value is missing, or has the wrong type. `where` quotes the template, and never a value."""

    def __init__(self, where: str, *, is_missing: bool = True) -> None:
        self.where, self.is_missing = where, is_missing


class ConfirmationTemplate(TextTemplate):
    def render(self, values: Mapping[str, Any]) -> str:
        """Render the text, or raise Gap or RenderError."""
        return self._run_in(_StrictContext(self._parsed, self.source, values)).getvalue()


class _StrictContext(BudgetedContext):
    def __init__(self, template: BoundTemplate, source: str, values: Mapping[str, Any]) -> None:
        super().__init__(template, values, None)
        self._source = source
        self._may_lack = {id(e) for name in _MAY_LACK_FIELDS for e in _objects(values.get(name))}

    def get(self, path: list[object], **options: Any) -> object:
        value, index = super().get(path, **options), options["token"].start_index
        if (value is None or is_undefined(value)) and not is_guarded(self._source, index):
            parents = (self._find(path[:end], options) for end in range(len(path) - 1, 0, -1))
            if id(next((p for p in parents if not is_undefined(p)), None)) not in self._may_lack:
                written = _PATH.match(self._source, index)
                raise Gap(written[0] if written else str(path[0]))
        return value

    def _find(self, path: list[object], options: dict[str, Any]) -> object:
        return super().get(path, **options)

    def filter(self, name: str, token: Token | None) -> Filter:
        function = _EXACT.get(name) or super().filter(name, token)

        def apply(value: Any, /, *arguments: Any, **options: Any) -> object:
            numbers = [value, *arguments[: name != "money"]] if name in _ARITHMETIC else []
            if name in ("map", "sum") and isinstance(value, list):
                items = [self._field(item, *arguments[:1]) for item in flatten(value)]
                numbers = items if name == "sum" else []
            mismatch = name == "where" and _mixes_types(value, *arguments)
            if mismatch or not all(map(_is_number, numbers)):
                raise Gap(name, is_missing=False)
            return _whole_as_int(function(value, *arguments, **options))

        return apply

    def _field(self, item: Any, key: Any = None) -> Any:
        if key is None:
            return item
        if isinstance(item, dict) and (item.get(key) is not None or id(item) in self._may_lack):
            return item.get(key, 0)
        raise Gap(f"“{key}”")


def _objects(value: Any) -> Iterator[object]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _objects(child)


def _is_number(value: Any) -> bool:
    is_text = isinstance(value, str) and _NUMBER.fullmatch(value)
    return bool(is_text or is_undefined(value) or type(value) in (int, float))


def _mixes_types(items: Any, key: Any = None, wanted: Any = None, *_: Any) -> bool:
    """Return whether `where` would look for "1" among numbers, or for 1 among texts."""
    records = (e for e in items if isinstance(e, dict)) if isinstance(items, list) else ()
    kinds = {type(wanted), *(type(each.get(key)) for each in records)}
    return str in kinds and not kinds.isdisjoint((int, float))


def _whole_as_int(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


@math_filter
def _divide(number: Any, divisor: Any) -> float:
    """Divide as a person would. Liquid's own filter makes 2 of 10 / 4, and 2.5 of 10.0 / 4."""
    return float(Decimal(str(number)) / Decimal(str(num_arg(divisor, default=0))))


@math_filter
def _round(number: Any, places: Any = 0) -> float:
    step = Decimal(1).scaleb(-int(num_arg(places, default=0)))
    return float(Decimal(str(number)).quantize(step, ROUND_HALF_UP))


_EXACT: dict[str, Filter] = {"divided_by": _divide, "round": _round}
