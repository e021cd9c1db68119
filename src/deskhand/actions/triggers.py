"""Start and end tools: calls that the server makes when a conversation starts and ends."""

from collections.abc import Sequence
from datetime import timedelta

import sqlalchemy as sa

from deskhand.actions import checks, ledger, restore_points, waiting
from deskhand.actions.calls import OpenCall, ValidCall
from deskhand.actions.facts import GatheredFacts, build_trigger_arguments
from deskhand.actions.ledger import Action
from deskhand.actions.restore_points import MAY_HAVE_LEFT
from deskhand.actions.verdicts import Allow
from deskhand.base import clock, retry
from deskhand.base.db import Database
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Entry, ModelStep, ToolCall, ToolResult
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.fields.safety import binding_sources, bound_sources
from deskhand.tools.interface import Result, Tool


def call_start_tools(
    conn: sa.Connection, conversation_id: int, tools: Sequence[Tool | ReadyTool]
) -> None:
    """Append a call of each start tool that is due."""
    conversation = store.lock(conn, conversation_id)
    entries = log.read_recent(conn, conversation) if conversation.started else []
    _append_calls(conn, conversation, list_due(tools, conversation, entries), {})
    store.update(conn, conversation_id, started=True)


def list_due(
    tools: Sequence[Tool | ReadyTool], conversation: Conversation, entries: Sequence[Entry]
) -> Sequence[Tool | ReadyTool]:
    """Return the start tools to call: all after an opening, and then those that proof has freed.

    A call that was refused has changed nothing, so a write is still sent at most once.
    """
    if not (tools and conversation.started):
        return tools
    refused = _latest_refused(entries)
    return [
        tool
        for tool in tools
        if (call := refused.get(tool.spec.name)) and _has_new_proof(tool, call, conversation)
    ]


def _latest_refused(entries: Sequence[Entry]) -> dict[str, ToolCall]:
    """Return each start tool's latest call by the tool's name, if that call was refused."""
    latest: dict[str, tuple[int, ToolCall]] = {}
    refusals = set[int]()
    for entry in entries:
        if isinstance(body := entry.body, ToolCall) and body.trigger == "conversation_start":
            latest[body.tool] = entry.seq, body
        elif isinstance(body, ToolResult) and body.outcome == "refused":
            refusals.add(body.call_seq)
    return {
        name: call for name, (seq, call) in latest.items() if seq in refusals and not call.action_id
    }


def _has_new_proof(tool: Tool | ReadyTool, refused: ToolCall, conversation: Conversation) -> bool:
    """Return whether more is known than when a call was refused, and all that its tool binds."""
    safety, known = tool.policy.safety, _known_sources(tool, conversation)
    needed = {each for each in bound_sources(safety.bound).values() if each.startswith("contact.")}
    if safety.requires_verified:
        needed.add("contact.verified")
    return needed <= known and not known <= set(refused.known)


def _known_sources(tool: Tool | ReadyTool, conversation: Conversation) -> set[str]:
    """Return the names of all that is proven, and of the tool's bound variables that are set."""
    contact = binding_sources(conversation)["contact"]
    proven = {f"contact.{name}" for name, value in contact.items() if value}
    attributes = {f"contact.attributes.{name}" for name in conversation.contact.attributes}
    variables = {f"vars.{name}" for name in conversation.variables}
    bound = bound_sources(tool.policy.safety.bound).values()
    return proven | attributes | variables.intersection(bound)


def call_end_tools(
    conn: sa.Connection, conversation_id: int, last_seq: int, tools: list[Tool]
) -> None:
    """Append a call of each end tool, for the messages that they have not been given yet."""
    conversation = store.lock(conn, conversation_id)
    after = conversation.ended_seq
    if last_seq <= after:
        return
    store.update(conn, conversation_id, ended_seq=last_seq)
    writes = [tool for tool in tools if tool.spec.writes]
    held_until = _hold_restored_part(conn, conversation, last_seq, writes) if writes else after
    for tool in tools:
        if (start := held_until if tool.spec.writes else after) < last_seq:
            _append_calls(conn, conversation, [tool], {"after": start, "until": last_seq})


def _hold_restored_part(
    conn: sa.Connection, conversation: Conversation, last_seq: int, tools: list[Tool]
) -> int:
    """Hold back the messages that come from a backup, and return where the others begin.

    The conversation may have ended on the earlier server too. The runner takes a call that is
    recorded and has no result for one that was interrupted, and leaves it to staff.
    """
    after, point = conversation.ended_seq, restore_points.find_seq(conn, conversation.id)
    written = log.customer_texts_after(conn, conversation, after) if point > after else {}
    if not any(seq <= point for seq in written):
        return after
    until = point if point < min(conversation.due_seq, last_seq) else last_seq
    calls = _append_calls(conn, conversation, tools, {"after": after, "until": until})
    for tool, call in zip(tools, calls, strict=True):
        valid = ValidCall(conversation.id, call.seq, call.entry, tool.spec, tool.policy, {})
        gathered = GatheredFacts(supplied=build_trigger_arguments(conn, valid))
        facts = checks.Facts(conn, conversation, valid, gathered)
        if isinstance(checks.identity_proven(valid, facts), Allow):  # or else it is refused anyway
            ledger.record_held(conn, conversation, valid, facts.arguments, None, MAY_HAVE_LEFT)
    return until


def _append_calls(
    conn: sa.Connection,
    conversation: Conversation,
    tools: Sequence[Tool | ReadyTool],
    arguments: JsonObject,
) -> list[OpenCall]:
    step, calls = ModelStep(conversation.last_seq), []
    for tool in tools:
        id, trigger = ToolCall.new_id(), tool.policy.safety.trigger
        known = _known_sources(tool, conversation) if trigger == "conversation_start" else ()
        call = ToolCall(
            id, tool.spec.name, arguments, step, trigger=trigger, known=(*sorted(known),)
        )
        calls.append(OpenCall(conversation.id, log.append(conn, conversation.id, call), call))
    return calls


def changes_after_failure(action: Action, result: Result) -> dict[str, object]:
    if action.resolution or action.attempts > retry.END_TOOL.retries or not result.is_retryable:
        return {"needs_review": True, "resolution": None, "settled_by": None}
    seconds = retry.END_TOOL.pause(action.attempts - 1, result.retry_after)
    return {"retry_at": clock.now() + timedelta(seconds=seconds)}


async def retry_failed_end_tools(db: Database) -> None:
    for id in await db.read(ledger.list_due_retries):
        await db.write(_retry, id)


def _retry(conn: sa.Connection, id: int) -> None:
    action = ledger.lock(conn, id)
    if action and ledger.is_retry_due(conn, id):
        ledger.update(conn, id, retry_at=None)
        waiting.resume(conn, action.conversation_id, action.call_seq, action.tool_id, action_id=id)
