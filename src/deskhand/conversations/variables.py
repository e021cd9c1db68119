"""A conversation's variables: values that tools remember, or that a backend gives at its start."""

import re
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import AfterValidator, Field

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation

MAX_GIVEN = 100
MAX_VALUE = 16_000  # characters of JSON
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")


def is_too_large(value: Any) -> bool:
    return len(compact_json(value)) > MAX_VALUE


def _check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ValueError(
            f"A variable cannot be named “{name[:70]}”. Use letters, digits and underscores, "
            "as in customer_id."
        )
    return name


def _check_values(variables: JsonObject) -> JsonObject:
    if any(map(is_too_large, variables.values())):
        raise ValueError(f"A variable can hold at most {MAX_VALUE} characters.")
    return without_unset(variables)


def without_unset(variables: JsonObject) -> JsonObject:
    """Drop null and empty text. They would equal a field that an API left empty."""
    return {name: value for name, value in variables.items() if value not in (None, "")}


VariableName = Annotated[str, AfterValidator(_check_name)]
Variables = Annotated[
    dict[VariableName, Any], Field(max_length=MAX_GIVEN), AfterValidator(_check_values)
]


def set_variables(conn: sa.Connection, conversation: Conversation, changes: JsonObject) -> None:
    """Store new values in a conversation that is locked. None unsets a variable."""
    store.update(conn, conversation.id, variables=without_unset(conversation.variables | changes))
