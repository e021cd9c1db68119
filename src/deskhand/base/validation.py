"""Building blocks for the pydantic models that validate what callers send."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)
from pydantic_core import ErrorDetails

from deskhand.base.errors import Invalid

MAX_ID = 2**63 - 1


class Input(BaseModel):
    """The base of input models. It refuses unknown fields, since a typo would else do nothing."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


def _one_line(text: str) -> str:
    if any(character < " " or character == "\x7f" for character in text):
        raise ValueError("Use one line, without control characters.")
    return text


Line = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=255),
    AfterValidator(_one_line),
]


def _email(text: str) -> str:
    name, _, domain = text.rpartition("@")
    if not name or not domain or " " in text:
        raise ValueError("Give an e-mail address, such as anna@example.com.")
    return text


Email = Annotated[Line, AfterValidator(_email)]
Id = Annotated[int, Field(ge=1, le=MAX_ID)]

M = TypeVar("M", bound=BaseModel)


def validated(shape: type[M], values: Any, field: str | None = None) -> M:
    """Return the values as a model, or raise Invalid for the first error, at `field` if given."""
    try:
        return shape.model_validate(values)
    except ValidationError as error:
        first = as_invalid(error.errors()[0])
        raise Invalid(first.message, field=field or first.field) from None


# By pydantic's type of error. The places are filled from the error's context.
_MESSAGES = {
    "missing": "This is required.",
    "extra_forbidden": "There is no such field. Check its spelling.",
    "string_too_short": "Use at least {min_length} characters.",
    "string_too_long": "Use at most {max_length} characters.",
    "string_pattern_mismatch": "This does not have the right form.",
    "string_unicode": "This holds a character that is not valid Unicode.",
    "too_short": "Give at least {min_length} entries.",
    "too_long": "Give at most {max_length} entries.",
    "greater_than": "Give a number above {gt}.",
    "greater_than_equal": "Give a number that is at least {ge}.",
    "less_than": "Give a number below {lt}.",
    "less_than_equal": "Give a number that is at most {le}.",
    "int_parsing_size": "This number is too large.",
    "finite_number": "Give a number.",
    "literal_error": "Use one of: {expected}.",
    "enum": "Use one of: {expected}.",
    "union_tag_invalid": "Use one of: {expected_tags}.",
}
# Where the least is one, all that is wrong is that nothing was given.
_IF_EMPTY = {"string_too_short": "This is required.", "too_short": "Give at least one entry."}
# By the first word of the type, as in "int_type", "int_parsing" and "int_from_float".
_KINDS = {
    ("string", "bytes"): "Give a text.",
    ("int",): "Give a whole number.",
    ("float", "decimal"): "Give a number.",
    ("bool",): "Give true or false.",
    ("list", "tuple", "set"): "Give a list.",
    ("dict", "mapping", "model", "dataclass"): "Give an object, with names and their values.",
    ("date",): "Give a date, such as 2026-12-24.",
    ("datetime", "timezone"): "Give a date and time, such as 2026-12-24T18:00:00+01:00.",
    ("url",): "Give a full address that starts with http:// or https://.",
    ("uuid",): "This is not a valid id.",
}


def as_invalid(error: ErrorDetails) -> Invalid:
    """Put one of pydantic's errors into a plain sentence."""
    field = ".".join(str(part) for part in error["loc"]) or None
    return Invalid(_message(error), field=field)


def _message(error: ErrorDetails) -> str:
    kind, context = error["type"], error.get("ctx", {})
    if kind == "value_error":
        return str(context["error"]).removesuffix(".") + "."
    if kind in _IF_EMPTY and context["min_length"] == 1:
        return _IF_EMPTY[kind]
    if kind in _MESSAGES:
        values = {name: _format_value(value) for name, value in context.items()}
        return _MESSAGES[kind].format_map(values)
    for kinds, sentence in _KINDS.items():
        if kind.partition("_")[0] in kinds:
            return sentence
    return "This value cannot be used here."


def _format_value(value: object) -> object:
    """Format a value for a message. Choices come as "'a' or 'b'", and a bound as 1.0."""
    if isinstance(value, str):
        return value.replace(" or ", ", ")
    return f"{value:,}".removesuffix(".0") if isinstance(value, int | float) else value
