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
    twin = ledger.latest_twin(conn, conversation, tool, arguments)
    in_this_turn = twin is not None and twin.call_seq > conversation.answered_seq
    if twin and (twin.outcome == "unknown" or (in_this_turn and _stands(conn, conversation, twin))):
        return stored_result(conn, conversation.id, twin.call_seq) or INTERRUPTED
    if conversation.due_seq > open_call.seq:
        return _OVERTAKEN
    # A second try at one action keeps its key, in case the failed try took effect after all.
    key = twin.idempotency_key if twin and in_this_turn and twin.outcome == "failed" else None
    action = ledger.enter(conn, conversation, open_call.seq, tool, arguments, key)
    return CallContext(conversation.account_id, conversation, action.idempotency_key)


def _stands(conn: sa.Connection, conversation: Conversation, action: ledger.Action) -> bool:
    """Not if another write followed and the customer then wrote again, as in 2, 3, "no, 2"."""
    later = ledger.between(conn, conversation.id, action.call_seq, conversation.due_seq)
    return action.outcome == "ok" and not any(each.outcome == "ok" for each in later)
