"""Defines a tool's lookups and rules as an admin writes them. `tools/rules` runs them."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from deskhand.base.jsontext import compact_json
from deskhand.base.validation import Input, Line
from deskhand.tools.arguments.parameters import lower_case

MAX_RULES = 50
MAX_LOOKUPS = 10
MAX_REMEMBERED = 20
MAX_EXPRESSION = 4_000
_MAX_MESSAGE = 1_000
_RESERVED = {"arguments", "vars", "contact", "conversation", "channel", "now", "item"}
_RESERVED |= {"response", "r", "status", "true", "false", "null", "in", "nil", "empty", "blank"}


def _as_source(value: Any) -> Any:
    """Turn a number or `true` into its CEL, since YAML reads them so without quotes."""
    return compact_json(value) if isinstance(value, bool | int | float) else value


def _check_lookup_name(name: str) -> str:
    if name in _RESERVED or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name):
        raise ValueError(
            f"A lookup cannot be named “{name[:70]}”. Choose another name of letters, digits and "
            "underscores, such as order."
        )
    return name


Cel = Annotated[
    str,
    BeforeValidator(_as_source),
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_EXPRESSION),
]
LookupName = Annotated[str, AfterValidator(_check_lookup_name)]
Consequence = Literal["refuse", "staff", "handoff"]


class Lookup(Input):
    """A read that the server makes before a call. Its name then holds the parsed response."""

    tool: Line = Field(description="The slug of one of the account's tools that only reads.")
    each: Cel | None = Field(
        default=None, description="A list. The tool is called for each `item`, which gives a list."
    )
    arguments: dict[Line, Cel] = Field(default_factory=dict, max_length=50)


class Rule(Input):
    """A condition that the server requires of every call."""

    require: Cel
    message: Annotated[str, StringConstraints(strip_whitespace=True, max_length=_MAX_MESSAGE)] = (
        Field(default="", description="Why the call is not made: for the model, or for staff.")
    )
    otherwise: Annotated[Consequence, BeforeValidator(lower_case)] = "refuse"
