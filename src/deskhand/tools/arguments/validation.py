"""Validates a model's arguments against a tool's schema, before anything is sent."""

import re
from collections.abc import Iterable, Iterator
from datetime import tzinfo

from jsonschema import ValidationError
from jsonschema.exceptions import best_match

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.llm.interface import ToolSpec
from deskhand.tools.arguments.coercion import Coercion
from deskhand.tools.arguments.local_times import explain_clock_change
from deskhand.tools.arguments.schema import compile_schema, time_limit

_QUICK_SIZE = 500_000  # the schema's characters times those of the arguments
_MAY_TAKE_LONG = re.compile(r'"(?:pattern|\$|unevaluated|(?:all|any|one)Of")')
_MAX_PROBLEMS = 8
_MAX_QUOTED = 300
_MESSAGES = {
    "enum": "must be one of {}",
    "const": "must be {}",
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "minLength": "must have at least {} characters",
    "maxLength": "must have at most {} characters",
    "minItems": "must have at least {} items",
    "maxItems": "must have at most {} items",
    "pattern": "must match the pattern {}",
    "type": "must have the type {}",
    "format": "must have the format {}",
}
_FORMAT_EXAMPLES = {"date": "YYYY-MM-DD", "date-time": "YYYY-MM-DDThh:mm:ss+hh:mm"}
_ADVICE = (
    "Correct this yourself if you can, and call again. If only the customer knows, ask them in "
    "everyday words. Never mention an error or a format to them."
)


class InvalidArguments(Invalid):
    def __init__(self, message: str, parameters: Iterable[str]) -> None:
        super().__init__(message, field="arguments")
        self.parameters = tuple(dict.fromkeys(parameters))  # those whose value is at fault


def is_quick_to_validate(spec: ToolSpec, arguments: JsonObject) -> bool:
    """Return whether the work is surely too little to be worth a thread."""
    size = len(spec.schema_text) * len(compact_json(arguments))
    return size <= _QUICK_SIZE and not _MAY_TAKE_LONG.search(spec.schema_text)


def validate_arguments(
    spec: ToolSpec, arguments: JsonObject, zone: tzinfo | None = None
) -> JsonObject:
    """Return the arguments, coerced to fit the schema, or raise with a message for the model.

    A date and time without an offset is read in `zone`, and is invalid if there is none.
    """
    schema = compile_schema(spec.parameters)
    try:
        with time_limit():
            result: JsonObject = Coercion(schema, zone).coerce(arguments, schema.root)
            errors = schema.errors(result)
    except (TimeoutError, RecursionError, OverflowError):
        message = "These arguments take too long to check. Try shorter or simpler values."
        raise InvalidArguments(message, arguments) from None
    if not errors:
        return result
    problems = list(dict.fromkeys(each for error in errors for each in _describe(error, zone)))
    faulty = (str(error.absolute_path[0]) for error in errors if error.absolute_path)
    raise InvalidArguments("\n".join([*problems[:_MAX_PROBLEMS], _ADVICE]), faulty)


def _describe(error: ValidationError, zone: tzinfo | None) -> Iterator[str]:
    error = best_match([error])
    path = [str(step) for step in error.absolute_path]
    keyword, rule, part = str(error.validator), error.validator_value, error.schema
    if isinstance(rule, list) and isinstance(part, dict) and keyword == "required":
        for name in rule:
            if isinstance(error.instance, dict) and name not in error.instance:
                yield _missing(".".join([*path, name]), part.get("properties", {}).get(name))
        return
    subject = f"'{'.'.join(path)}'" if path else "The input"
    if keyword not in _MESSAGES:
        yield f"{subject} does not fit: {error.message[:_MAX_QUOTED]}."
        return
    if keyword == "format" and rule == "date-time" and zone:
        if unclear := explain_clock_change(str(error.instance), zone):
            yield f"{subject} {unclear}"
            return
        rule = "YYYY-MM-DDThh:mm, in local time"
    elif keyword == "format":
        rule = _FORMAT_EXAMPLES.get(str(rule), rule)
    wanted = rule if isinstance(rule, str) else compact_json(rule)
    given = compact_json(error.instance)[:_MAX_QUOTED]
    yield (f"{subject} {_MESSAGES[keyword].format(wanted[:_MAX_QUOTED])}, but is {given}.")


def _missing(name: str, part: object) -> str:
    description = part.get("description", "") if isinstance(part, dict) else ""
    return f"'{name}' is missing. {description[:_MAX_QUOTED]}".rstrip()
