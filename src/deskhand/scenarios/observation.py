"""Reads from a run's log, approvals and traces what happened after one message of the customer."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import sqlalchemy as sa

from deskhand.actions import approvals
from deskhand.actions.approvals import Approval
from deskhand.actions.verdicts import EARLIER_CALL_WAITS, waits_for
from deskhand.assistants.turn import FALLBACK_NOTE
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.base.pagination import PageRequest
from deskhand.conversations import log, store
from deskhand.conversations.entries import (
    EntryBody,
    Message,
    Note,
    OwnerChange,
    ToolCall,
    ToolResult,
)
from deskhand.scenarios.assertions import Observation, ObservedCall, Refusal, describe_call
from deskhand.scenarios.mock_backend import MockBackend
from deskhand.tools.fields.slugs import BUILT_IN, WITHDRAW
from deskhand.tools.rules.expression import Scope
from deskhand.tools.traces import Trace, TraceFilter, list_calls

_Line = tuple[str, str]  # who, and what
_TITLE = re.compile(r'\{"title":("(?:[^"\\]|\\.)*")')


@dataclass(frozen=True)
class PlayedStep:
    """What is stored of one message and of the turns that followed it."""

    bodies: list[EntryBody]  # the customer's message first
    traces: dict[int | None, Trace]  # by the position of their call
    for_customer: list[Approval]
    for_staff: list[Approval]
    variables: JsonObject

    @property
    def calls(self) -> list[ToolCall]:
        return [body for body in self.bodies if isinstance(body, ToolCall)]

    @property
    def results(self) -> list[tuple[ToolResult, Trace]]:
        found = (body for body in self.bodies if isinstance(body, ToolResult))
        return [(each, self.traces[each.call_seq]) for each in found]


def load_step(conn: sa.Connection, id: int, seq: int) -> PlayedStep:
    """Load the step that began with the customer's message at `seq`."""
    conversation = store.load(conn, id)
    bodies = [entry.body for entry in log.read(conn, id, seq - 1, log.MAX_ENTRIES_READ)]
    own, latest = TraceFilter(conversation_id=conversation.uuid), PageRequest(limit=len(bodies))
    traces = list_calls(conn, conversation.account_id, own, latest).items
    pending = approvals.list_pending(conn, id)
    return PlayedStep(
        bodies,
        {trace.call_seq: trace for trace in traces},
        find_question(conn, id, seq),
        [each for each in pending if each.by == "staff" and each.call_seq > seq],
        conversation.variables,
    )


def find_question(conn: sa.Connection, id: int, after: int) -> list[Approval]:
    """Return the requests that the customer was asked to confirm after an entry, if still open."""
    entries = log.read(conn, id, after, log.MAX_ENTRIES_READ)
    questions = {entry.body.approval_id for entry in entries if isinstance(entry.body, Message)}
    for approval in approvals.list_pending(conn, id):
        if approval.by == "customer" and approval.id in questions:
            return approvals.list_requests(conn, approval)
    return []


def as_call(request: Approval) -> ObservedCall:
    for_staff = request.by == "staff"
    return ObservedCall(request.tool, request.arguments, writes=True, waits_for_staff=for_staff)


def observe(step: PlayedStep, backend: MockBackend) -> Observation:
    bodies, calls = step.bodies, step.calls
    said = [body for body in bodies if isinstance(body, Message) and body.author != "customer"]
    built_in = [ObservedCall(c.tool, c.arguments) for c in calls if c.tool in (*BUILT_IN, WITHDRAW)]
    unasked = {call.tool for call in calls if call.trigger != "model"}
    sent = [replace(c, writes=c.writes and c.tool not in unasked) for c in backend.sent]
    scope = Scope({"vars": step.variables})
    queued = [replace(as_call(each), scope=scope) for each in step.for_staff]
    alarms = [body.text for body in bodies if isinstance(body, Note) and body.alarming]
    # A call is judged again after its yes, and only the later verdicts count.
    judged = {(t.tool, compact_json(t.arguments)): t.rules for _, t in step.results}
    uncanned = {describe_call(each): each for each in backend.looked_up if not each.canned}
    return Observation(
        calls=[*sent, *queued, *built_in],
        confirmation=list(map(as_call, step.for_customer)),
        attempts=[ObservedCall(c.tool, c.arguments) for c in calls if c.trigger == "model"],
        refusals=[refusal for each in step.results if (refusal := find_refusal(*each))],
        uncanned_lookups=list(uncanned.values()),
        verdicts=[vars(verdict) for verdicts in judged.values() for verdict in verdicts],
        found=list(dict.fromkeys(_found_titles(step))),
        reply="\n".join(message.text for message in said),
        image=any(message.attachments for message in said),
        handed_off=any(isinstance(body, OwnerChange) for body in bodies),
        breakdown=next((text for text in alarms if text.startswith(FALLBACK_NOTE)), None),
    )


def _found_titles(step: PlayedStep) -> Iterator[str]:
    for result, trace in step.results:
        if trace.tool == "searchKnowledge" and result.outcome == "ok":
            # A result that was shortened is no longer JSON.
            yield from map(parse_json, _TITLE.findall(result.text))


def find_refusal(result: ToolResult, trace: Trace) -> Refusal | None:
    """Return why a call was refused or its result withheld. A call that only waits has none."""
    if result.outcome != "refused" or waits_for(result) or result.text == EARLIER_CALL_WAITS.text:
        return None
    broken = (v.require for v in trace.rules if v.verdict == "broken" and v.message == result.rule)
    return Refusal(
        trace.tool,
        trace.arguments,
        reason=trace.rule_fault or result.text,
        condition=next(broken, ""),
        is_fault=bool(trace.rule_fault),
    )


def transcript_lines(step: PlayedStep, backend: MockBackend) -> Iterator[_Line]:
    for body in step.bodies:
        match body:
            case Message(author=author, text=text, attachments=attachments):
                yield author, " ".join([text, *(f"[{each.name}]" for each in attachments)]).strip()
            case ToolCall(tool=tool, arguments=arguments):
                yield "call", f"{tool} {compact_json(arguments)}"
            case ToolResult(outcome=outcome, text=text):
                for each in step.traces[body.call_seq].lookups:
                    yield "lookup", f"{each.tool} {compact_json(each.arguments)}: {each.outcome}"
                yield "result", f"{outcome}: {text}"
            case Note(text=text):
                yield "note", text
    yield from list_unanswered([*backend.sent, *backend.looked_up])


def list_unanswered(calls: Iterable[ObservedCall]) -> list[_Line]:
    """Return a note for each tool that was called without a canned answer that fits."""
    slugs = dict.fromkeys(call.tool for call in calls if not call.canned)
    return [("note", f"No answer under backend.{slug} fits.") for slug in slugs]
