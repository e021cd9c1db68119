"""A call on its way through the checks, and the calls that the server makes by itself."""

from dataclasses import dataclass
from uuid import uuid4

import sqlalchemy as sa

from deskhand.base.jobs.queue import enqueue
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log, store
from deskhand.conversations.entries import Step, ToolCall
from deskhand.conversations.ownership import TurnDue
from deskhand.llm.seam import ToolSpec
from deskhand.tools.seam import Rules


@dataclass(frozen=True)
class OpenCall:
    conversation_id: int
    seq: int
    call: ToolCall


@dataclass(frozen=True)
class Request:
    """A call whose arguments fit its tool."""

    open_call: OpenCall
    spec: ToolSpec
    rules: Rules
    arguments: JsonObject


def call_again(
    conn: sa.Connection,
    conversation_id: int,
    call_seq: int,
    *,
    approval_id: int | None = None,
    action_id: int | None = None,
) -> None:
    """An ordinary call in the log, so that its real result reaches the model and the trace."""
    conversation = store.lock(conn, conversation_id)
    (earlier,) = (entry.body for entry in log.read(conn, conversation_id, call_seq - 1, 1))
    assert isinstance(earlier, ToolCall)
    step = Step(conversation.last_seq, guided=earlier.step.guided)
    call_id = f"call_{uuid4().hex[:24]}"
    call = ToolCall(
        call_id,
        earlier.tool,
        earlier.arguments,
        step,
        None,
        approval_id,
        action_id,
        earlier.trigger,
    )
    log.append(conn, conversation_id, call)
    if earlier.trigger != "model":
        enqueue(conn, TurnDue(conversation_id))  # the customer has no part in it
        return
    due = step.saw if conversation.owner == "assistant" else conversation.due_seq
    store.change(conn, conversation_id, due_seq=due, status="open")
    if conversation.origin != "terminal":
        enqueue(conn, TurnDue(conversation_id))
