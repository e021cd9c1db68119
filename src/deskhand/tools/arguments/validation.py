"""Validates a model's arguments against a tool's schema, before anything is sent."""

from collections.abc import Iterable, Iterator

from jsonschema import ValidationError
from jsonschema.exceptions import best_match

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.llm.interface import ToolSpec
from deskhand.tools.arguments.coercion import coerce
from deskhand.tools.arguments.schema import compile_schema, time_limit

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


class InvalidArguments(Invalid):
    def __init__(self, message: str, parameters: Iterable[str]) -> None:
        super().__init__(message, field="arguments")
        self.parameters = tuple(dict.fromkeys(parameters))  # those whose value is at fault


def validate_arguments(spec: ToolSpec, arguments: JsonObject) -> JsonObject:
    """Return the arguments, coerced to fit the schema, or raise with a message for the model."""
    schema = compile_schema(spec.parameters)
    try:
        with time_limit():
            result: JsonObject = coerce(schema, arguments, schema.root)
            errors = schema.errors(result)
    except (TimeoutError, RecursionError, OverflowError):
        message = "These arguments take too long to check. Try shorter or simpler values."
        raise InvalidArguments(message, arguments) from None
    if not errors:
        return result
    problems = list(dict.fromkeys(problem for error in errors for problem in _describe(error)))
    advice = "Call the tool again with correct arguments. Ask the customer for what you don't know."
    faulty = (str(error.absolute_path[0]) for error in errors if error.absolute_path)
    raise InvalidArguments("\n".join([*problems[:_MAX_PROBLEMS], advice]), faulty)


def _describe(error: ValidationError) -> Iterator[str]:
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
    if keyword == "format":
        rule = _FORMAT_EXAMPLES.get(str(rule), rule)
    wanted = rule if isinstance(rule, str) else compact_json(rule)
    given = compact_json(error.instance)[:_MAX_QUOTED]
    yield (f"{subject} {_MESSAGES[keyword].format(wanted[:_MAX_QUOTED])}, but is {given}.")


def _missing(name: str, part: object) -> str:
    description = part.get("description", "") if isinstance(part, dict) else ""
    return f"'{name}' is missing. {description[:_MAX_QUOTED]}".rstrip()
