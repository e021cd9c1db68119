"""Derives each new action's idempotency key from what a backup holds.

A random key would be lost with everything else that came after the backup. A derived one comes out
the same when the restored server meets the same request, so the backend can recognise it.
"""

import hmac
from uuid import UUID

import sqlalchemy as sa

from deskhand.actions.calls import ValidCall
from deskhand.actions.similarity import likeness
from deskhand.actions.tables import key_counts
from deskhand.base.jsontext import JsonObject
from deskhand.base.schema import upsert
from deskhand.conversations.conversation import Conversation
from deskhand.tools.compiled import TRANSCRIPT


def next_key(
    conn: sa.Connection, conversation: Conversation, call: ValidCall, arguments: JsonObject
) -> str:
    """Return a UUID for the conversation, the request, and how often it has made that request.

    The count has a table of its own, because an action can move to another conversation.
    """
    request = f"{call.policy.tool_id} {likeness(_identifying(call, arguments))}"
    first = upsert(conn, key_counts).values(
        conversation_id=conversation.id, request=request, given=1
    )
    counted = first.on_conflict_do_update(
        index_elements=["conversation_id", "request"], set_={"given": key_counts.c.given + 1}
    )
    number = conn.execute(counted.returning(key_counts.c.given)).scalar_one()
    digest = hmac.digest(conversation.uuid.bytes, f"{request} {number}".encode(), "sha256")
    return str(UUID(bytes=digest[:16], version=4))


def _identifying(call: ValidCall, arguments: JsonObject) -> JsonObject:
    """Return what tells a request apart. A transcript goes by its start, as its end may be lost."""
    if call.entry.trigger != "conversation_end":
        return arguments
    asked = [each for each in arguments.get(TRANSCRIPT, []) if each["author"] == "customer"]
    return {"after": call.entry.arguments["after"], "first": asked[:1]}
