"""The template of a confirmation, which refuses to leave a gap or to count one as zero.

Elsewhere Liquid prints nothing for a missing value. Here that would ask a customer to agree to
"Pay  €", or to a difference that is wrong. So a missing value is marked, and so is all that filters
make of it. A template may assign it, test it or give it a default, but cannot use it.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from liquid import BoundTemplate, Expression, Node, RenderContext, Token
from liquid.builtin.expressions import LoopExpression, logical
from liquid.builtin.expressions.primitive import FloatLiteral, IntegerLiteral, RangeLiteral
from liquid.builtin.output import OutputNode
from liquid.builtin.tags.cycle_tag import CycleNode
from liquid.filter import flatten, math_filter, num_arg
from liquid.undefined import Undefined, is_undefined

from deskhand.tools.templates.engine import BudgetedContext
from deskhand.tools.templates.filters import Filter
from deskhand.tools.templates.parser import walk_expressions
from deskhand.tools.templates.template import TextTemplate

_MAY_LACK_FIELDS = ("arguments", "contact")  # an optional parameter, or an anonymous customer
_ARITHMETIC = {"plus", "minus", "times", "divided_by", "modulo", "round", "abs", "money"}
_ARITHMETIC |= {"ceil", "floor", "at_least", "at_most", "number"}
_SEARCHES = ("where", "reject", "find", "find_index", "has")
_ORDERING = (
    logical.LtExpression | logical.LeExpression | logical.GtExpression | logical.GeExpression
)
_NUMBER = re.compile(r"\s*-?\d+(\.\d+)?\s*")
_PATH = re.compile(r"[\w-]+(?:\.[\w-]+|\[[^\]]{1,60}\]+)*")
# With these, a value could pose as another line, or be read backwards.
_LAYOUT_CHARACTERS = re.compile(r"[\s\x00-\x1f\u202a-\u202e\u2066-\u2069]+")


def on_one_line(text: str) -> str:
    return _LAYOUT_CHARACTERS.sub(" ", text)


class Gap(Exception):
    """A value is missing, or has the wrong type. `where` quotes the template, and never a value."""

    def __init__(self, where: str, *, is_missing: bool = True) -> None:
        self.where, self.is_missing = where, is_missing


class ConfirmationTemplate(TextTemplate):
    """Its rendering raises Gap, as well as RenderError."""

    def __init__(self, source: str, names: Collection[str]) -> None:
        super().__init__(source, names)
        _require_values(self._parsed.nodes, RenderContext(self._parsed))

    def _context(self, values: Mapping[str, Any], language: str | None) -> BudgetedContext:
        return _StrictContext(self._parsed, self.source, values, language)


class _Missing(Undefined):
    """A value that should be there and is not. Its name is where the template lost it."""


class _NoMatch(list[object]):
    """What is left of a list in which `where` found nothing. Its sum is 0, but it has no text."""


class _Required(Expression):
    """Raises Gap if the expression that it wraps has no value."""

    def __init__(self, inner: Expression) -> None:
        super().__init__(inner.token)
        self._inner = inner

    def evaluate(self, context: RenderContext) -> object:
        value = self._inner.evaluate(context)
        if (missing := _find_missing(value)) is not None:
            raise Gap(missing.name)
        return value

    def children(self) -> list[Expression]:
        return [self._inner]


def _require_values(nodes: Iterable[Node], context: RenderContext) -> None:
    """Wrap each expression that is printed, looped over or compared as a number."""
    for node in nodes:
        for each in [e for root in node.expressions() for e in walk_expressions(root)]:
            if isinstance(each, LoopExpression):
                each.iterable = _Required(each.iterable)
            elif isinstance(each, RangeLiteral):
                each.start, each.stop = _Required(each.start), _Required(each.stop)
            elif isinstance(each, _ORDERING | logical.EqExpression | logical.NeExpression):
                literals = (isinstance(e, IntegerLiteral | FloatLiteral) for e in each.children())
                if isinstance(each, _ORDERING) or any(literals):
                    each.left, each.right = _Required(each.left), _Required(each.right)
        if isinstance(node, OutputNode):
            node.expression = _Required(node.expression)
        elif isinstance(node, CycleNode):
            node.args = list(map(_Required, node.args))
        _require_values(node.children(context), context)


class _StrictContext(BudgetedContext):
    def __init__(
        self, template: BoundTemplate, source: str, values: Mapping[str, Any], language: str | None
    ) -> None:
        super().__init__(template, values, None, language)
        self._source = source
        self._may_lack = {id(e) for name in _MAY_LACK_FIELDS for e in _objects(values.get(name))}

    def get(self, path: list[object], **options: Any) -> object:
        value = self._find(path, options)
        if not _is_absent(value) or (len(path) == 1 and str(path[0]) in self.locals):
            return value
        parents = (self._find(path[:end], options) for end in range(len(path) - 1, 0, -1))
        if id(next((p for p in parents if not is_undefined(p)), None)) in self._may_lack:
            return value
        written = _PATH.match(self._source, options["token"].start_index)
        return _Missing(written[0] if written else str(path[0]))

    def _find(self, path: list[object], options: dict[str, Any]) -> object:
        return super().get(path, **options)

    def filter(self, name: str, token: Token | None) -> Filter:
        function = _EXACT.get(name) or super().filter(name, token)

        def apply(value: Any, /, *arguments: Any, **options: Any) -> object:
            if name == "default":
                value = value if _find_missing(value) is None else None
                return function(value, *arguments, **options)
            if name == "compact" and isinstance(value, list):
                value = [item for item in value if not isinstance(item, _Missing)]
            if name in ("map", "sum") and arguments and not _is_absent(value) and value != []:
                value, arguments = [self._field(e, arguments[0]) for e in flatten([value])], ()
                if name == "map":
                    return value
            if (missing := _find_missing([value, *arguments])) is not None:
                return missing
            if _has_wrong_type(name, value, arguments):
                raise Gap(name, is_missing=False)
            return _mark_nothing(name, value, function(value, *arguments, **options))

        return apply

    def _field(self, item: Any, key: Any) -> Any:
        if isinstance(item, dict) and (item.get(key) is not None or id(item) in self._may_lack):
            return item.get(key)
        return item if isinstance(item, _Missing) else _Missing(f"“{key}”")


def _is_absent(value: object) -> bool:
    return value is None or is_undefined(value)


def _find_missing(value: object) -> _Missing | None:
    items = flatten(value) if isinstance(value, list) else [value]
    return next((item for item in items if isinstance(item, _Missing)), None)


def _mark_nothing(name: str, value: object, result: object) -> object:
    """Return a filter's result, with a mark if it looked for something and found nothing."""
    if _is_absent(value):  # it is optional
        return result
    if result is None or (name == "join" and isinstance(value, _NoMatch)):
        return _Missing(f"… | {name}")
    if result == [] and (name == "where" or isinstance(value, _NoMatch)):
        return _NoMatch()
    return int(result) if isinstance(result, float) and result.is_integer() else result


def _has_wrong_type(name: str, value: Any, arguments: tuple[Any, ...]) -> bool:
    if name in _SEARCHES:
        return len(arguments) == 2 and _can_never_match(value, *arguments)
    numbers = [value, *arguments[: name != "money"]] if name in _ARITHMETIC else []
    if name == "sum" and isinstance(value, list):
        numbers = flatten(value)
    return not all(map(_is_number, numbers))


def _objects(value: Any) -> Iterator[object]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _objects(child)


def _is_number(value: Any) -> bool:
    is_text = isinstance(value, str) and _NUMBER.fullmatch(value)
    return bool(is_text or _is_absent(value) or type(value) in (int, float))


def _can_never_match(items: Any, key: Any, wanted: Any) -> bool:
    """Return whether a search is for "1" among numbers, for a list among ids, or for nothing."""
    records = (e for e in items if isinstance(e, dict)) if isinstance(items, list) else ()
    values = [wanted, *(each.get(key) for each in records)]
    kinds = {kind for e in values for kind in (str, int | float, list, dict) if isinstance(e, kind)}
    return len(kinds) > 1 or _is_absent(wanted)  # Liquid would take nil to match every item


@math_filter
def _divide(number: Any, divisor: Any) -> float:
    """Divide as a person would. Liquid's own filter makes 2 of 10 / 4, and 2.5 of 10.0 / 4."""
    return float(Decimal(str(number)) / Decimal(str(num_arg(divisor, default=0))))


@math_filter
def _round(number: Any, places: Any = 0) -> float:
    step = Decimal(1).scaleb(-int(num_arg(places, default=0)))
    return float(Decimal(str(number)).quantize(step, ROUND_HALF_UP))


_EXACT: dict[str, Filter] = {"divided_by": _divide, "round": _round}
