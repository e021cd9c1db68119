"""Records a real conversation as a scenario that expects what happened."""

import asyncio
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC
from textwrap import wrap
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from pydantic_core import from_json

from deskhand.accounts.roles import Actor
from deskhand.assistants.store import Assistant, get_assistant
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.base.pagination import PageRequest
from deskhand.base.validation import validated
from deskhand.conversations import log
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.conversation import Contact, Conversation
from deskhand.conversations.entries import ApprovalChange, Entry, Message, ToolCall
from deskhand.conversations.store import find
from deskhand.scenarios.assertions import matches
from deskhand.scenarios.definition import CannedAnswer, ExpectedCall, Scenario, SearchSnapshot
from deskhand.scenarios.mock_backend import TOOL_ERROR
from deskhand.scenarios.recorder.masks import Masker
from deskhand.scenarios.recorder.turns import RecordedTurn, find_codes, split_turns
from deskhand.scenarios.sandbox import load_setup
from deskhand.scenarios.snapshots import (
    CallSnapshots,
    SearchSnapshots,
    as_request,
    result_templates,
    sample_conversation,
    without_secrets,
)
from deskhand.services import Services
from deskhand.tools.arguments.validation import validate_arguments
from deskhand.tools.changes import tool_snapshot
from deskhand.tools.compiled import StoredTool
from deskhand.tools.fields.safety import bound_value
from deskhand.tools.fields.slugs import BUILT_IN, HANDOFF
from deskhand.tools.traces import Trace, TraceFilter, list_calls
from deskhand.versions.store import StoredVersion, list_versions

_CUT = re.compile(r"\n\[[\d,]+ more characters left out\]\Z")
_Traces = dict[int | None, Trace]  # by the position of their call in the log


async def record(app: Services, actor: Actor, uuid: UUID) -> Scenario:
    """Return a scenario that replays a conversation, with personal details masked."""
    conversation, entries, traces = await app.db.read(_load, actor, uuid)
    account_id, assistant_id = actor.account_id, conversation.assistant_id
    assistant = await app.db.read(get_assistant, app.vault, account_id, assistant_id)
    setup = await load_setup(app, account_id)
    if not (turns := split_turns(_with_current_slugs(entries, traces, setup.tools))):
        raise Invalid("The customer wrote nothing to the assistant in this conversation.")
    contact = conversation.contact
    masks = await asyncio.to_thread(_masker, contact, find_codes(entries), turns, traces)
    details = masks.apply(asdict(contact.details) | {"name": contact.name})
    played = validated(NewContact, details | {"verified": contact.verified})
    began = next(entry.at for entry in entries if isinstance(entry.body, Message))
    now = began.astimezone(assistant.definition.zone).replace(microsecond=0)
    snapshots = CallSnapshots(setup.fingerprints, sample_conversation(played), now)
    called = {trace.tool_id for trace in traces.values()}
    versions = {
        tool.slug: await app.db.read(list_versions, None, tool_snapshot(tool))
        for tool in setup.tools
        if tool.id in called
    }
    tools = {tool.slug: tool for tool in setup.tools}
    recorder = _Recorder(tools, versions, traces, masks, snapshots, conversation)
    at_start = await asyncio.to_thread(recorder.at_start, turns[0])
    steps = []
    for turn in turns:
        searches = await _record_searches(SearchSnapshots(app, assistant), turn, traces, masks)
        steps.append(await asyncio.to_thread(recorder.step, turn, searches))
    opening, *rest = wrap(" ".join(steps[0]["customer"].split()), 68)
    values = {
        "name": f"{opening} …" if rest else opening,
        # Left out where it can be, so that a downloaded file outlasts a new name.
        "assistant": setup.labels[assistant.id] if len(setup.assistants) > 1 else None,
        "now": now,
        "contact": played,
        "backend": recorder.backend,
        "at_start": at_start if "expect" in steps[0] else None,
        "conversation": steps,
        "at_end": await asyncio.to_thread(recorder.at_end, assistant),
    }
    return validated(Scenario, values)


def _load(
    conn: sa.Connection, actor: Actor, uuid: UUID
) -> tuple[Conversation, list[Entry], _Traces]:
    conversation = find(conn, actor, uuid)
    entries = log.read(conn, conversation.id, 0, log.MAX_ENTRIES_READ)
    everything = PageRequest(limit=log.MAX_ENTRIES_READ)
    traces = list_calls(conn, actor.account_id, TraceFilter(conversation_id=uuid), everything).items
    return conversation, entries, {trace.call_seq: trace for trace in traces}


def _with_current_slugs(
    entries: list[Entry], traces: _Traces, tools: list[StoredTool]
) -> list[Entry]:
    """Return the log as if each tool had always had its present slug."""
    slugs, renamed, current = {tool.id: tool.slug for tool in tools}, [], {}
    for entry in entries:
        if (trace := traces.get(entry.seq)) and trace.tool_id in slugs:
            current[trace.tool] = slugs[trace.tool_id]
        body = entry.body
        if isinstance(body, ToolCall | ApprovalChange):
            body = replace(body, tool=current.get(body.tool, body.tool))
        renamed.append(replace(entry, body=body))
    return renamed


def _masker(
    contact: Contact, codes: list[str], turns: list[RecordedTurn], traces: _Traces
) -> Masker:
    """Return a masker that knows every personal detail and secret of the conversation."""
    masks = Masker()
    masks.add_name(contact.name or "")
    for details in (contact.proven, contact.claimed):
        masks.learn(asdict(details))
        if details.identifier:
            masks.add_opaque(details.identifier, "customer")
    for code in codes:
        masks.add_opaque(code, "code")
    for turn in turns:
        masks.learn([turn.texts, [call.arguments for call in turn.calls.values()]])
    masks.learn([_traced_answer(trace) for trace in traces.values() if trace.attempts])
    # What the model saw of a cut answer can have details that the trace lacks.
    cut = [trace.model_sees.partition("\n")[0] for trace in traces.values() if _is_cut(trace)]
    masks.learn(list(map(_parse_body, cut)))
    return masks


async def _record_searches(
    knowledge: SearchSnapshots, turn: RecordedTurn, traces: _Traces, masks: Masker
) -> list[SearchSnapshot]:
    """Return a turn's searches from the log. One that was cut or masked is run again."""
    searches = {}
    sent = [each for reply in turn.replies for each in reply.attachments]
    for seq, call in turn.calls.items():
        trace, image = traces.get(seq), call.tool == "sendImage"
        if trace and trace.outcome == "ok" and (image or call.tool == "searchKnowledge"):
            query = str(masks.apply(call.arguments.get("query", "")))
            if not query.strip():
                continue
            sources = await knowledge.sources_in(trace.model_sees, sent)
            if sources is None or query != call.arguments["query"]:
                searches[query, image] = await knowledge.search(query, image=image)
            else:
                searches[query, image] = SearchSnapshot(query=query, image=image, sources=sources)
    return list(searches.values())


@dataclass
class _Recorder:
    """Builds a scenario's expected calls from traces, and collects their canned answers."""

    tools: dict[str, StoredTool]
    versions: dict[str, list[StoredVersion]]  # of those that were called, the newest first
    traces: _Traces
    masks: Masker
    snapshots: CallSnapshots
    conversation: Conversation
    backend: dict[str, list[JsonObject]] = field(default_factory=dict)

    def at_start(self, first: RecordedTurn) -> list[ExpectedCall]:
        """Return the calls at the start, also those that a later verification lets through."""
        calls = {}
        for seq, call in first.calls.items():
            tool, trace = self.tools.get(call.tool), self.traces.get(seq)
            if tool and call.trigger == "conversation_start" and call.tool not in calls:
                if trace and trace.attempts:
                    calls[call.tool] = self._record_call(call, trace)
                elif self._is_proven_for(tool):
                    self.backend[call.tool] = [{}]
                    calls[call.tool] = self.snapshots.take(tool, {}, None)
        return list(calls.values())

    def at_end(self, assistant: Assistant) -> list[ExpectedCall]:
        """Return the calls due at the end, ended or not. Nobody reads their answers."""
        own = assistant.definition.tool_ids
        return [
            self.snapshots.take(tool, {}, None)
            for tool in self.tools.values()
            if tool.definition.trigger == "conversation_end" and tool.definition.enabled
            if (own is None or tool.id in own) and self._is_proven_for(tool)
        ]

    def step(self, turn: RecordedTurn, searches: list[SearchSnapshot]) -> JsonObject:
        """Return one step of the scenario: the customer's message and what to expect."""
        calls: list[ExpectedCall] = []
        refused = set()
        for seq, call in turn.calls.items():
            trace = self.traces.get(seq)
            if call.tool in BUILT_IN - {HANDOFF}:
                if ExpectedCall(tool=call.tool) not in calls:  # how and how often is free
                    calls.append(ExpectedCall(tool=call.tool))
            elif trace and call.tool in self.tools and call.trigger == "model":
                if trace.attempts:
                    calls.append(self._record_call(call, trace))
                elif trace.outcome == "refused" and not self._is_proven_for(self.tools[call.tool]):
                    refused.add(call.tool)
        calls += [
            self.snapshots.take(self.tools[call.tool], self._masked_arguments(call), None)
            for call in turn.for_staff
            if call.tool in self.tools
        ]
        asked = turn.confirmation
        asks = any(reply.author == "assistant" and "?" in reply.text for reply in turn.replies)
        expect = {
            "calls": calls,
            "not_called": sorted(refused - {call.tool for call in (*calls, asked) if call}),
            "searches": searches,
            "question": (asks and not calls) or None,
            "handoff": turn.handoff,
            "image": any(reply.attachments for reply in turn.replies) or None,
        }
        if asked and asked.tool in self.tools:
            arguments = self._masked_arguments(asked)
            expect["confirmation"] = {"tool": asked.tool, "arguments": arguments}
        text = self.masks.apply("\n".join(turn.texts))
        return {"customer": text} | ({"expect": expect} if turn.answered or turn.handoff else {})

    def _record_call(self, call: ToolCall, trace: Trace) -> ExpectedCall:
        """Add a call's answer to the mock backend, and return the call with its snapshot."""
        tool, traced = self.tools[call.tool], _traced_answer(trace)
        arguments = self._masked_arguments(call)
        answers = self.backend.setdefault(call.tool, [])
        for earlier in answers:
            if matches(earlier["when"], arguments, UTC):
                earlier["times"] = 1
        body = self.masks.apply(without_secrets(tool, traced.get("body")))
        answers.append(traced | {"when": arguments, "body": body})
        expected = self.snapshots.take(tool, arguments, validated(CannedAnswer, answers[-1]))
        # The same, with the real conversation and without masks.
        real = replace(self.snapshots, conversation=self.conversation, now=trace.at.astimezone())
        now = real.take(tool, self._model_arguments(call), validated(CannedAnswer, traced))
        changes = self._playback_fields(tool, trace, now, expected)
        if tool.updated_at > trace.at:
            changes = self._before_edit(tool, trace, now, expected) | changes
        return validated(ExpectedCall, dict(expected) | changes)

    def _before_edit(
        self, tool: StoredTool, trace: Trace, now: ExpectedCall, expected: ExpectedCall
    ) -> JsonObject:
        """Return the traced values that a tool, edited since the call, no longer gives."""
        last = trace.attempts[-1]
        compared = {"url"} if tool.definition.mcp else None
        then = as_request(tool, last.request).model_dump(include=compared)
        request = expected.request.model_dump() if expected.request else {}
        for name, value in then.items():
            if not now.request or value != getattr(now.request, name):
                request[name] = self.masks.apply(value)
        changes = {"request": request, "outcome": trace.outcome}
        seen = without_secrets(tool, trace.model_sees)
        if seen != now.model_sees and (last.response or {}).get("body") is not None:
            changes["model_sees"] = self.masks.apply(seen)
        return changes

    def _playback_fields(
        self, tool: StoredTool, trace: Trace, now: ExpectedCall, expected: ExpectedCall
    ) -> JsonObject:
        """Return the real result and its templates, if the canned answer cannot give it."""
        answer, templates = _traced_answer(trace), self._templates_at(tool, trace)
        if not 200 <= answer.get("status", 0) < 300:
            return {}  # no template reads it
        seen = without_secrets(tool, trace.model_sees)
        has_template, is_edited = any(templates.values()), templates != result_templates(tool)
        masks_matter = has_template and any(
            self.masks.apply(getattr(now, name)) != getattr(expected, name)
            for name in ("model_sees", "receipt")
        )
        differs = has_template and not is_edited and seen != now.model_sees
        if not (_is_cut(trace) or masks_matter or differs):
            return {}
        masked = self.masks.apply(seen)
        # A template can rework a detail, as `slice` does, so that no mask knows it any more.
        reworked = _words(self.masks.apply(now.model_sees or "")) - _words(expected.model_sees)
        if reworked - _words(" ".join(templates.values())):
            masked = expected.model_sees
        return {"templates": templates, "outcome": trace.outcome, "model_sees": masked}

    def _templates_at(self, tool: StoredTool, trace: Trace) -> dict[str, str]:
        """Return the templates that the tool had at a call, as far as its history goes back."""
        versions = self.versions.get(tool.slug, [])
        then = next((each for each in versions if each.at <= trace.at), None)
        if tool.updated_at <= trace.at or not then:
            return result_templates(tool)
        old = {name: then.snapshot.fields.get(name) for name in result_templates(tool)}
        return result_templates(replace(tool, definition=tool.definition.model_copy(update=old)))

    def _masked_arguments(self, call: ToolCall) -> Any:
        return self.masks.apply(self._model_arguments(call))

    def _model_arguments(self, call: ToolCall) -> JsonObject:
        """Return the arguments as they were sent, without those that the server fills in."""
        tool = self.tools[call.tool]
        own = tool.policy.without_bound(call.arguments)
        with suppress(Invalid):  # the tool was edited since
            own = validate_arguments(tool.spec, own)
        return own if call.trigger == "model" else {}

    def _is_proven_for(self, tool: StoredTool) -> bool:
        """Return whether the scenario's contact has proven all that a tool asks for."""
        safety, played = tool.policy.safety, self.snapshots.conversation
        sources = [source for source in safety.bound.values() if isinstance(source, str)]
        lacking = any(bound_value(source, played) is None for source in sources)
        return not lacking and (played.contact.verified or not safety.requires_verified)


def _traced_answer(trace: Trace) -> JsonObject:
    """Return the last attempt's answer. A trace holds none of the tool's credentials."""
    last = trace.attempts[-1]
    body, status = (last.response or {}).get("body"), (last.response or {}).get("status", 200)
    if not trace.sent:
        return {"fault": "unreachable"}  # also an MCP session that did not get as far as the call
    if last.error == TOOL_ERROR:
        return {"is_error": True, "body": _parse_body(body or "")}
    if body is not None or trace.outcome == "ok":  # a success can be too large to read
        return {"status": status, "body": _parse_body(body or "")}
    return {"fault": "timeout" if (last.error or "").startswith("Timeout") else "drop"}


def _is_cut(trace: Trace) -> bool:
    body = (trace.attempts[-1].response or {}).get("body") if trace.attempts else None
    return bool(body and _CUT.search(body))


def _words(text: str | None) -> set[str]:
    return set(re.findall(r"\w+", text or ""))


def _parse_body(body: str) -> Any:
    """Parse a traced body. Cut JSON keeps its complete values, so that templates find them."""
    with suppress(Invalid, ValueError):
        if _CUT.search(body) and body.lstrip().startswith(("{", "[")):
            return parse_json(compact_json(from_json(_CUT.sub("", body), allow_partial=True)))
        return parse_json(body)
    return body
