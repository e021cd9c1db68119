"""Checks a tool's JSON Schema once, then applies it within a time limit and without any I/O."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any

import regex
from jsonschema import (
    Draft7Validator,
    Draft202012Validator,
    FormatChecker,
    SchemaError,
    ValidationError,
    validators,
)
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT7, DRAFT202012

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json

MAX_SCHEMA = 64_000
_CHECK_SECONDS = 1.0
_MAX_ERRORS = 20
_MAX_FRAMES = 600
BRANCHES = ("allOf", "anyOf", "oneOf", "then", "else")
# These apply a schema to the same value again, so a cycle through them never ends.
_IN_PLACE = (*BRANCHES, "not", "if", "dependentSchemas", "dependencies")
_DATE_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")
_UNSUPPORTED = {
    # The library matches these itself, without a time limit.
    "patternProperties": "Use propertyNames with additionalProperties.",
    "$dynamicRef": "Use $ref.",
    "$recursiveRef": "Use $ref.",
}
MAX_PATTERN = 2_000
MAX_UNROLLED = 20_000
_MATCH_SECONDS = 0.25
_PATTERN_TOKEN = regex.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d+)(?:,\d*)?\}|.", regex.DOTALL)
# Comments, verbose mode and POSIX classes are not JavaScript's, and would hide repeats from us.
_FOREIGN_GROUP = regex.compile(r"\(\?(?![:=!<>]|P[<=]|[ims]+[:)])")
_POSIX_CLASS = regex.compile(r"\[:\^?[\w =:-]+:\]")
_FORMATS = FormatChecker(["date", "email", "uuid"])
_deadline: ContextVar[float] = ContextVar("deadline")


@_FORMATS.checks("date-time", raises=ValueError)
def _is_date_time(value: object) -> bool:
    if not isinstance(value, str):
        return True
    return bool(_DATE_TIME.fullmatch(value) and datetime.fromisoformat(value))


@contextmanager
def time_limit() -> Iterator[None]:
    """Limit the time of validation, since a few `$ref`s can describe years of work."""
    token = _deadline.set(time.thread_time() + _CHECK_SECONDS)
    try:
        yield
    finally:
        _deadline.reset(token)


def _check_limits() -> None:
    if time.thread_time() > _deadline.get():
        raise TimeoutError
    # If Python's own limit strikes inside the library's Rust code, that ends in a panic.
    with suppress(ValueError):
        sys._getframe(_MAX_FRAMES)
        raise RecursionError


class Schema:
    """A valid JSON Schema. Use its methods inside `time_limit`."""

    def __init__(self, source: str) -> None:
        if len(source) > MAX_SCHEMA:
            raise Invalid(f"The parameters may have at most {MAX_SCHEMA:,} characters as JSON.")
        self.root: JsonObject = json.loads(source)
        is_older = "/draft-0" in str(self.root.get("$schema"))
        self._draft = Draft7Validator if is_older else Draft202012Validator
        self._specification = DRAFT7 if is_older else DRAFT202012
        # An empty registry has no way to retrieve anything.
        registry: Registry[Any] = Registry()
        self._check_against_metaschema(self.root)
        self._resolver = registry.resolver_with_root(self._specification.create_resource(self.root))
        self._check_cycles(list(self._checked_parts()))
        self._validator = _time_limited_validator(self._draft)(
            self.root, registry=registry, format_checker=_FORMATS
        )

    def errors(self, value: Any) -> list[ValidationError]:
        return list(islice(self._validator.iter_errors(value), _MAX_ERRORS))

    def fits(self, value: Any, part: Any) -> bool:
        return bool(self._validator.evolve(schema=part).is_valid(value))

    def parts(self, part: Any, keywords: tuple[str, ...] = ("allOf",)) -> Iterator[JsonObject]:
        """Yield `part`, and the subschemas that it draws in by `$ref` and these keywords."""
        _check_limits()
        if isinstance(part, dict):
            yield part
            if "$ref" in part:
                yield from self.parts(self._resolve(part["$ref"]), keywords)
            for keyword in keywords:
                found = part.get(keyword, [])
                if keyword.startswith("depend") and isinstance(found, dict):
                    found = list(found.values())
                for child in found if isinstance(found, list) else [found]:
                    yield from self.parts(child, keywords)

    def _resolve(self, reference: str) -> Any:
        if not reference.startswith("#"):
            raise Invalid("A $ref must point into this schema, such as '#/$defs/address'.")
        try:
            return self._resolver.lookup(reference).contents
        except (Unresolvable, TypeError, ValueError):
            raise Invalid(f"The $ref '{reference[:100]}' points to nothing.") from None

    def _check_against_metaschema(self, part: Any) -> None:
        try:
            self._draft.check_schema(part, format_checker=FormatChecker([]))
        except SchemaError as error:
            place = ".".join(map(str, error.absolute_path)) or "its top"
            raise Invalid(f"This is no JSON Schema at {place}: {error.message[:300]}.") from None

    def _checked_parts(self) -> Iterator[JsonObject]:
        inline: list[Any] = [self.root]
        referenced: list[Any] = []
        seen = set()
        while inline or referenced:
            is_checked = bool(inline)
            part = (inline or referenced).pop()
            if id(part) in seen:
                continue
            seen.add(id(part))
            if not is_checked:
                self._check_against_metaschema(part)
            if not isinstance(part, dict):
                continue
            # These would switch to a validator without our limits, or to another base address.
            for keyword in ("$schema", "$id"):
                part.pop(keyword, None)
            for keyword in _UNSUPPORTED.keys() & part.keys():
                raise Invalid(f"{keyword} is not supported. {_UNSUPPORTED[keyword]}")
            if "pattern" in part:
                compile_pattern(part["pattern"])
            if "$ref" in part:
                referenced.append(self._resolve(str(part["$ref"])))
            inline.extend(self._specification.subresources_of(part))
            inline.extend(part.get("dependencies", {}).values())
            yield part

    def _check_cycles(self, parts: list[JsonObject]) -> None:
        try:
            with time_limit():
                for part in parts:
                    list(self.parts(part, _IN_PLACE))
        except (RecursionError, TimeoutError):
            raise Invalid("The schema's $refs go in a circle, or branch too often.") from None


_cached = lru_cache(maxsize=512)(Schema)


def compile_schema(parameters: JsonObject) -> Schema:
    return _cached(compact_json(parameters))


def _pattern(validator: Any, pattern: str, value: Any, part: Any) -> Iterator[ValidationError]:
    """Check `pattern`, and raise TimeoutError if it backtracks without end."""
    search = compile_pattern(pattern).search
    if isinstance(value, str) and not search(value, timeout=_MATCH_SECONDS, concurrent=True):
        yield ValidationError(f"it must match the pattern {pattern}")


def _multiple_of(validator: Any, step: float, value: Any, part: Any) -> Iterator[ValidationError]:
    """Check `multipleOf` exactly. In the library's floats, 19.99 is no multiple of 0.01."""
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"it must be a multiple of {step}")


def _timed(keyword: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*arguments: Any) -> Any:
        _check_limits()
        return keyword(*arguments)

    return apply


@lru_cache
def _time_limited_validator(draft: Any) -> Any:
    keywords = {**draft.VALIDATORS, "pattern": _pattern, "multipleOf": _multiple_of}
    timed = {name: _timed(keyword) for name, keyword in keywords.items()}
    return validators.extend(draft, timed)  # type: ignore[no-untyped-call]


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Compile a schema's regular expression, or raise Invalid if it is wrong or too large."""
    if len(pattern) > MAX_PATTERN or _unrolled_size(pattern) > MAX_UNROLLED:
        raise Invalid(
            f"A pattern may have {MAX_PATTERN:,} characters, and {MAX_UNROLLED:,} with its "
            "repeats written out."
        )
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, ValueError) as error:
        raise Invalid(f"The pattern '{pattern[:100]}' is not valid: {error}.") from None


def _unrolled_size(pattern: str) -> int:
    """Measure a pattern with its repeats written out: `(a{999}){999}` would fill the memory."""
    groups, last = [0], 0
    for token in _PATTERN_TOKEN.finditer(pattern):
        if _FOREIGN_GROUP.match(pattern, token.start()) or _POSIX_CLASS.search(token[0], 1):
            raise Invalid(f"Write the pattern '{pattern[:100]}' in JavaScript's syntax.")
        if token[1] or token[0] == "+":
            repeated = last * (int(token[1] or 1) + 1)
            groups[-1] += repeated - last
            last = repeated
        elif token[0] == "(":
            groups.append(0)
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)
