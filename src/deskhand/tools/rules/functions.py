"""The operators and functions of CEL, made safe for JSON from a business's API.

They replace the library's own in three ways. Every number is a decimal, so 100 equals 100.0 and
0.1 + 0.2 equals 0.3. Comparing two types is an error, where `1 != "1"` would be true. And a date
without an offset is in the assistant's zone.
"""

import decimal
import operator
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from functools import cache, partial, reduce
from typing import Any
from zoneinfo import ZoneInfo

import re2
from celpy.celtypes import BoolType, DurationType, ListType, MapType
from celpy.evaluation import CELEvalError

MAX_STEPS = 500_000
_CHARACTERS_IN_A_STEP = 20  # so that an expression can build at most 10 MB of text
_NUMBERS = decimal.Context(
    prec=60,
    rounding=decimal.ROUND_HALF_UP,
    Emin=-400,
    Emax=400,
    traps=[decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow],
)
# Checked first, as the library's own pattern takes exponential time on a long word.
_DURATION = re.compile(r"[-+]?(?>\d{1,12}(?:\.\d{1,9})?(?:ns|us|ms|s|m|h|d)){1,8}")
_AMOUNT = re.compile(r"\s*[-+]?\d[\d.,]*\s*")
_DATE = re.compile(r"\s*\d{4}-\d\d-\d\d")  # Python would also read 1701011200000 as a date
_QUIET = re2.Options()
_QUIET.log_errors = False
TRUE, FALSE = BoolType(True), BoolType(False)
_TYPES = (
    (BoolType, "bool"),
    (Decimal, "number"),
    (str, "string"),
    (list, "list"),
    (dict, "map"),
    (datetime, "timestamp"),
    (timedelta, "duration"),
)
# What a type's name stands for, as in `type(response) == string`.
TYPE_NAMES = {name: name for name in ("bool", "string", "list", "map")} | {"null_type": "null"}
TYPE_NAMES |= dict.fromkeys(("int", "uint", "double"), "number")
_DATE_PARTS: dict[str, Callable[[datetime], int]] = {
    "getFullYear": lambda moment: moment.year,
    "getMonth": lambda moment: moment.month - 1,
    "getDate": lambda moment: moment.day,
    "getDayOfMonth": lambda moment: moment.day - 1,
    "getDayOfWeek": lambda moment: moment.isoweekday() % 7,
    "getDayOfYear": lambda moment: moment.timetuple().tm_yday - 1,
    "getHours": lambda moment: moment.hour,
    "getMinutes": lambda moment: moment.minute,
    "getSeconds": lambda moment: moment.second,
}
_DURATION_UNITS = {"getHours": 3600, "getMinutes": 60, "getSeconds": 1}
# How many arguments each function takes. In `a.f(b)`, `a` is the first.
ARITY = {
    **dict.fromkeys(("size", "sum", "int", "double", "string", "timestamp", "duration"), (1,)),
    **dict.fromkeys(("lowerAscii", "upperAscii", "trim", "type"), (1,)),
    **dict.fromkeys(("abs", "range", "distinct", "flatten"), (1,)),
    **dict.fromkeys(("contains", "startsWith", "endsWith", "matches"), (2,)),
    **dict.fromkeys(("round", "min", "max", *_DATE_PARTS), (1, 2)),
}


class WrongType(Exception):
    def __init__(self, *values: Any) -> None:
        self.types = ", ".join(map(type_name, values))


class BadValue(Exception):
    """A value of the right type that cannot be used, such as a divisor of zero."""


class NumbersAsText(Exception):
    """By the alphabet, "1000.00" would be less than "59.90"."""


class NoSuchField(Exception):
    pass


class TooManySteps(Exception):
    pass


def type_name(value: Any) -> str:
    kind: type = type(value)
    return _name_of(kind)


@cache
def _name_of(kind: type) -> str:
    return next((name for base, name in _TYPES if issubclass(kind, base)), "null")


def to_number(text: str) -> Decimal:
    number = _NUMBERS.create_decimal(text)
    if not number.is_finite():
        raise BadValue
    return number


def from_json(value: Any) -> Any:
    """Convert JSON to the values that expressions work on."""
    if isinstance(value, dict):
        mapping = MapType()
        mapping.update((key, from_json(child)) for key, child in value.items())
        return mapping
    if isinstance(value, list):
        return ListType(map(from_json, value))
    if isinstance(value, bool):
        return TRUE if value else FALSE
    # A float's shortest text is the one that the API wrote.
    return Decimal(repr(value)) if isinstance(value, int | float) else value


def expect(kind: Any, *values: Any) -> None:
    if not all(isinstance(value, kind) for value in values):
        raise WrongType(*values)


def logical(decisive: BoolType, left: Any, right: Any) -> Any:
    """Compute `&&` or `||`. As in all CEL, one decisive side outweighs an error on the other."""
    if any(isinstance(side, BoolType) and bool(side) == bool(decisive) for side in (left, right)):
        return decisive
    for side in (left, right):
        if isinstance(side, CELEvalError):
            return side
    expect(BoolType, left, right)
    return left


def _conditional(condition: Any, if_true: Any, if_false: Any) -> Any:
    if isinstance(condition, CELEvalError):
        return condition
    expect(BoolType, condition)
    return if_true if condition else if_false


def _strict(function: Callable[..., Any]) -> Callable[..., Any]:
    """Pass an operand's error on, and turn Python's results and errors into CEL's."""

    def call(*operands: Any) -> Any:
        for operand in operands:
            if isinstance(operand, CELEvalError):
                return operand
        try:
            result = function(*operands)
        except (ArithmeticError, ValueError, LookupError, OSError, re2.error):
            raise BadValue from None
        return (TRUE if result else FALSE) if type(result) is bool else result

    return call


class Functions:
    """The functions for one call's expressions, which share a budget of steps."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone, self._steps_left = zone, MAX_STEPS
        strict: dict[str, Callable[..., Any]] = {
            "!_": self._not,
            "-_": self._negate,
            "_+_": self._add,
            "_-_": self._subtract,
            "_*_": partial(self._calculate, _NUMBERS.multiply),
            "_/_": partial(self._calculate, _NUMBERS.divide),
            "_%_": partial(self._calculate, _NUMBERS.remainder),
            "_==_": self._equal,
            "_!=_": lambda left, right: not self._equal(left, right),
            "_<_": partial(self._order, operator.lt),
            "_<=_": partial(self._order, operator.le),
            "_>_": partial(self._order, operator.gt),
            "_>=_": partial(self._order, operator.ge),
            "_in_": self._is_in,
            "_[_]": self._index,
            "size": self._size,
            "sum": self._sum,
            "round": self._round,
            "abs": lambda value: max(self._negate(value), value),
            "min": partial(self._extreme, operator.lt),
            "max": partial(self._extreme, operator.gt),
            "range": self._range,
            "distinct": self._distinct,
            "flatten": self._flatten,
            "type": type_name,
            "int": self._int,
            "double": self._double,
            "string": self._string,
            "timestamp": self._timestamp,
            "duration": self._duration,
            "contains": partial(self._on_text, str.__contains__),
            "startsWith": partial(self._on_text, str.startswith),
            "endsWith": partial(self._on_text, str.endswith),
            "matches": partial(self._on_text, lambda text, by: bool(re2.search(by, text, _QUIET))),
            "lowerAscii": partial(self._on_text, lambda text: text.encode().lower().decode()),
            "upperAscii": partial(self._on_text, lambda text: text.encode().upper().decode()),
            "trim": partial(self._on_text, str.strip),
            **{name: partial(self._date_part, name) for name in _DATE_PARTS},
        }
        self.by_name: dict[str, Callable[..., Any]] = {
            **{name: _strict(function) for name, function in strict.items()},
            "_&&_": partial(logical, FALSE),
            "_||_": partial(logical, TRUE),
            "_?_:_": _conditional,
        }

    def spend(self, steps: int = 1) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise TooManySteps

    def to_json(self, value: Any) -> Any:
        """Convert an expression's result to JSON. A whole number becomes an integer."""
        self._spend_on(value)
        match value:
            case BoolType():
                return bool(value)
            case Decimal() if value == value.to_integral_value():
                return int(value)
            case Decimal():
                return float(value)
            case list():
                return [self.to_json(item) for item in value]
            case dict():
                return {self._string(key): self.to_json(item) for key, item in value.items()}
        return None if value is None else self._string(value)

    def _spend_on(self, *values: Any) -> None:
        characters = sum(len(value) for value in values if isinstance(value, str))
        self.spend(1 + characters // _CHARACTERS_IN_A_STEP)

    def _not(self, value: Any) -> bool:
        expect(BoolType, value)
        return not value

    def _negate(self, value: Any) -> Decimal:
        expect(Decimal, value)
        return _NUMBERS.minus(value)

    def _calculate(self, how: Callable[[Decimal, Decimal], Decimal], left: Any, right: Any) -> Any:
        expect(Decimal, left, right)
        return how(left, right)

    def _add(self, left: Any, right: Any) -> Any:
        match left, right:
            case str(), str():
                self._spend_on(left, right)
                return left + right
            case list(), list():
                self.spend(len(left) + len(right))
                return ListType([*left, *right])
            case (datetime() | timedelta(), timedelta()) | (timedelta(), datetime()):
                return left + right
        return self._calculate(_NUMBERS.add, left, right)

    def _subtract(self, left: Any, right: Any) -> Any:
        match left, right:
            case (datetime(), datetime()) | (datetime() | timedelta(), timedelta()):
                return left - right
        return self._calculate(_NUMBERS.subtract, left, right)

    def _equal(self, left: Any, right: Any) -> bool:
        self.spend(1 + len(left) // _CHARACTERS_IN_A_STEP if isinstance(left, str) else 1)
        if left is None or right is None:
            return left is right
        if type_name(left) != type_name(right):
            raise WrongType(left, right)
        if isinstance(left, list):
            return len(left) == len(right) and all(map(self._equal, left, right))
        if isinstance(left, dict):
            same_keys = len(left) == len(right) and all(self._is_in(key, right) for key in left)
            return same_keys and all(self._equal(v, self._index(right, k)) for k, v in left.items())
        return bool(left == right)

    def _order(self, compare: Callable[[Any, Any], bool], left: Any, right: Any) -> bool:
        is_ordered = isinstance(left, Decimal | str | datetime | timedelta)
        if not is_ordered or type_name(left) != type_name(right):
            raise WrongType(left, right)
        if isinstance(left, str) and _AMOUNT.fullmatch(left) and _AMOUNT.fullmatch(right):
            raise NumbersAsText
        self._spend_on(left)
        return compare(left, right)

    def _is_in(self, item: Any, container: Any) -> bool:
        if not isinstance(container, list | dict):
            raise WrongType(item, container)
        if isinstance(item, str) and isinstance(container, dict) and item in container:
            return True
        mismatch = None
        for each in container:
            try:
                if self._equal(item, each):
                    return True
            except WrongType as error:
                mismatch = error
        if mismatch:
            raise mismatch
        return False

    def _index(self, container: Any, key: Any) -> Any:
        if isinstance(container, dict) and isinstance(key, str | Decimal):
            if key not in container:
                raise NoSuchField
            return dict.__getitem__(container, key)
        if not (isinstance(container, list) and isinstance(key, Decimal)):
            raise WrongType(container, key)
        if not 0 <= key < len(container) or key != int(key):
            raise NoSuchField
        return container[int(key)]

    def _size(self, value: Any) -> Decimal:
        expect(str | list | dict, value)
        return Decimal(len(value))

    def _sum(self, numbers: Any) -> Any:
        expect(list, numbers)
        self.spend(len(numbers))
        return reduce(partial(self._calculate, _NUMBERS.add), numbers, Decimal(0))

    def _extreme(self, beats: Callable[[Any, Any], bool], *values: Any) -> Any:
        """Return the least or greatest of two values, or of one list."""
        if len(values) == 1:
            expect(list, *values)
        best, *others = values[0] if len(values) == 1 else values
        for other in others:
            best = other if self._order(beats, other, best) else best
        return best

    def _range(self, count: Any) -> Any:
        expect(Decimal, count)
        self.spend(max(int(count), 0))
        return from_json(list(range(int(count))))

    def _distinct(self, items: Any) -> Any:
        expect(list, items)
        found = ListType()
        for item in items:
            if not self._is_in(item, found):
                found.append(item)
        return found

    def _flatten(self, lists: Any) -> Any:
        expect(list, lists)
        for each in lists:
            expect(list, each)
            self.spend(1 + len(each))
        return ListType(item for each in lists for item in each)

    def _round(self, number: Any, places: Any = Decimal(0)) -> Decimal:
        expect(Decimal, number, places)
        return _NUMBERS.quantize(number, _NUMBERS.scaleb(Decimal(1), -int(places)))

    def _int(self, value: Any) -> Decimal:
        if isinstance(value, datetime):
            return Decimal(int(value.timestamp()))
        return self._double(value).to_integral_value(decimal.ROUND_DOWN)

    def _double(self, value: Any) -> Decimal:
        expect(Decimal | str, value)
        self._spend_on(value)
        return to_number(value.strip()) if isinstance(value, str) else value

    def _string(self, value: Any) -> str:
        match value:
            case BoolType():
                return "true" if value else "false"
            case Decimal():
                return f"{_NUMBERS.plus(value).normalize(_NUMBERS):f}"
            case datetime():
                return value.astimezone(self._zone).isoformat()
            case timedelta():
                return f"{self._string(Decimal(repr(value.total_seconds())))}s"
        expect(str, value)
        return str.__str__(value)

    def _timestamp(self, value: Any) -> datetime:
        """Return a moment in UTC, since Python subtracts two of one zone by their wall clocks."""
        expect(str | Decimal | datetime, value)
        if isinstance(value, Decimal):
            return datetime.fromtimestamp(float(value), UTC)
        if isinstance(value, str) and not _DATE.match(value):
            raise BadValue
        moment = datetime.fromisoformat(value.strip()) if isinstance(value, str) else value
        return moment.replace(tzinfo=moment.tzinfo or self._zone).astimezone(UTC)

    def _duration(self, text: Any) -> timedelta:
        expect(str, text)
        if not _DURATION.fullmatch(text):
            raise BadValue
        return timedelta(seconds=DurationType(text).total_seconds())

    def _on_text(self, function: Callable[..., Any], *texts: Any) -> Any:
        expect(str, *texts)
        self._spend_on(*texts)
        return function(*texts)

    def _date_part(self, name: str, value: Any, zone: Any = "") -> Decimal:
        if isinstance(value, timedelta) and name in _DURATION_UNITS:
            return Decimal(int(value.total_seconds() / _DURATION_UNITS[name]))
        expect(datetime, value)
        expect(str, zone)
        return Decimal(_DATE_PARTS[name](value.astimezone(ZoneInfo(zone) if zone else self._zone)))
