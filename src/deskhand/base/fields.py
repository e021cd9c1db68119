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
    """An unknown field is refused, because a misspelt setting would otherwise do nothing."""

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


def validated(shape: type[M], values: Any) -> M:
    try:
        return shape.model_validate(values)
    except ValidationError as error:
        raise as_invalid(error.errors()[0]) from None


def as_invalid(error: ErrorDetails) -> Invalid:
    field = ".".join(str(part) for part in error["loc"]) or None
    if error["type"] == "extra_forbidden":
        return Invalid("There is no such field. Check its spelling.", field=field)
    if error["type"] == "missing":
        return Invalid("This is required.", field=field)
    message = error["msg"].removeprefix("Value error, ")
    return Invalid(message if message.endswith(".") else f"{message}.", field=field)
