"""Decides whether a call may go ahead. A call that may not gets its result here."""

import sqlalchemy as sa

from deskhand.actions import ledger
from deskhand.actions.results import OpenCall, stored_result
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation
from deskhand.tools.seam import CallContext, Result

INTERRUPTED = Result(
    "unknown",
    "The server stopped while this was being sent, so it is not known whether it took effect. "
    "Do not send it again. Tell the customer that a colleague has to check.",
)
_NOT_OURS = Result("refused", "Not sent: staff took over or closed the conversation.")
_OVERTAKEN = Result(
    "refused", "Not sent: the customer has written again. Call again if it is still wanted."
)


def admit_read(conversation: Conversation) -> CallContext | Result:
    if not conversation.awaits_assistant:
        return _NOT_OURS
    return CallContext(conversation.account_id, conversation)


def admit_write(
    conn: sa.Connection, open_call: OpenCall, arguments: JsonObject
) -> CallContext | Result:
    """Enters the write in the ledger, in the transaction that found it allowed."""
    conversation = store.lock(conn, open_call.conversation_id)
    tool = open_call.call.tool
    if not conversation.awaits_assistant:
        return _NOT_OURS
    if earlier := ledger.same_in_this_turn(conn, conversation, tool, arguments):
        return stored_result(conn, conversation.id, earlier.call_seq) or INTERRUPTED
    if conversation.due_seq > open_call.seq:
        return _OVERTAKEN
    action = ledger.enter(conn, conversation, open_call.seq, tool, arguments)
    return CallContext(conversation.account_id, conversation, action.idempotency_key)
