"""Records a real conversation as a scenario that expects what happened."""

import asyncio
import re
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC
from textwrap import wrap
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.assistants.store import Assistant, get_assistant
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import PageRequest
from deskhand.base.validation import validated
from deskhand.conversations import log
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.conversation import Contact, Conversation
from deskhand.conversations.entries import ApprovalChange, Entry, Message, ToolCall
from deskhand.conversations.store import channel_kind, find
from deskhand.scenarios.assertions import matches
from deskhand.scenarios.definition import CannedAnswer, ExpectedCall, Scenario, SearchSnapshot
from deskhand.scenarios.observation import find_refusal
from deskhand.scenarios.recorder.answers import (
    is_cut,
    lookup_answer,
    model_arguments,
    parse_traced_body,
    traced_answer,
)
from deskhand.scenarios.recorder.masks import Masker
from deskhand.scenarios.recorder.rules import (
    LookupRecorder,
    RuleReplay,
    list_gaps,
    starting_variables,
)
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
from deskhand.tools.changes import tool_snapshot
from deskhand.tools.compiled import StoredTool
from deskhand.tools.fields.safety import binding_sources, resolve_binding
from deskhand.tools.fields.slugs import BUILT_IN, HANDOFF
from deskhand.tools.rules.expression import Scope
from deskhand.tools.traces import Trace, TraceFilter, list_calls
from deskhand.versions.store import StoredVersion, list_versions

_Traces = dict[int, Trace]  # by the position of their call in the log


@dataclass(frozen=True)
class Recording:
    scenario: Scenario
    gaps: list[str]  # what could not be recorded, in sentences for the admin


async def record(app: Services, actor: Actor, uuid: UUID) -> Recording:
    """Return a scenario that replays a conversation, with personal details masked."""
    conversation, channel, entries, traces = await app.db.read(_load, actor, uuid)
    account_id, assistant_id = actor.account_id, conversation.assistant_id
    assistant = await app.db.read(get_assistant, app.vault, account_id, assistant_id)
    setup = await load_setup(app, account_id)
    if not (turns := split_turns(_with_current_slugs(entries, traces, setup.tools))):
        if any(each.files for each in log.customer_messages(entries).values()):
            raise Invalid("A scenario ends before the customer's first file, so nothing is left.")
        raise Invalid("The customer wrote nothing to the assistant in this conversation.")
    tools = {tool.slug: tool for tool in setup.tools}
    given = starting_variables(conversation.variables, traces.values(), setup.tools)
    start = replace(conversation, variables=given)
    masks = await asyncio.to_thread(_masker, start, find_codes(entries), turns, traces)
    played = _played_contact(conversation.contact, masks)
    sample = replace(sample_conversation(played), variables=masks.apply(given))
    zone = assistant.definition.zone
    real = RuleReplay(tools, app.egress, zone, channel, start)
    masked = RuleReplay(tools, app.egress, zone, "terminal", sample, masks.apply)
    made = [(c, traces[seq]) for turn in turns for seq, c in turn.calls.items() if seq in traces]
    for call, trace in made:
        await real.judge(call, trace)
        await masked.judge(call, trace)
    began = next(entry.at for entry in entries if isinstance(entry.body, Message))
    now = began.astimezone(zone).replace(microsecond=0)
    snapshots = CallSnapshots(setup.fingerprints, sample, now)
    called = {trace.tool_id for trace in traces.values()}
    versions = {
        tool.slug: await app.db.read(list_versions, None, tool_snapshot(tool))
        for tool in setup.tools
        if tool.id in called
    }
    lookups = LookupRecorder(tools, masks.apply)
    recorder = _Recorder(tools, versions, traces, masks, snapshots, real, masked, lookups)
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
        "variables": sample.variables,
        "backend": recorder.backend,
        "at_start": at_start if "expect" in steps[0] else None,
        "conversation": steps,
        "at_end": await asyncio.to_thread(recorder.at_end, assistant),
    }
    gaps = list_gaps((trace for _, trace in made), masked.diverged)
    return Recording(validated(Scenario, values), gaps)


def _played_contact(contact: Contact, masks: Masker) -> NewContact:
    attributes = (contact.verified and contact.attributes) or None
    details = asdict(contact.details) | {"name": contact.name, "attributes": attributes}
    return validated(NewContact, masks.apply(details) | {"verified": contact.verified})


def _load(
    conn: sa.Connection, actor: Actor, uuid: UUID
) -> tuple[Conversation, str, list[Entry], _Traces]:
    conversation = find(conn, actor, uuid)
    entries = log.read(conn, conversation.id, 0, log.MAX_ENTRIES_READ)
    everything = PageRequest(limit=log.MAX_ENTRIES_READ)
    traces = list_calls(conn, actor.account_id, TraceFilter(conversation_id=uuid), everything).items
    in_order = {trace.call_seq: trace for trace in reversed(traces) if trace.call_seq}
    return conversation, channel_kind(conn, conversation), entries, in_order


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
    conversation: Conversation, codes: list[str], turns: list[RecordedTurn], traces: _Traces
) -> Masker:
    """Return a masker that knows every personal detail and secret of the conversation."""
    masks, contact = Masker(), conversation.contact
    masks.add_name(contact.name or "")
    for details in (contact.proven, contact.claimed):
        masks.learn(asdict(details))
        if details.identifier:
            masks.add_opaque(details.identifier, "customer")
    masks.learn([contact.attributes, conversation.variables])
    for code in codes:
        masks.add_opaque(code, "code")
    for turn in turns:
        masks.learn([turn.texts, [call.arguments for call in turn.calls.values()]])
    masks.learn([traced_answer(trace) for trace in traces.values() if trace.attempts])
    looked_up = (each for trace in traces.values() for each in trace.lookups)
    masks.learn([[each.arguments, lookup_answer(each)] for each in looked_up])
    # What the model saw of a cut answer can have details that the trace lacks.
    cut = [
        trace.model_sees.partition("\n")[0] for trace in traces.values() if is_cut(trace.attempts)
    ]
    masks.learn(list(map(parse_traced_body, cut)))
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
    real: RuleReplay
    masked: RuleReplay
    lookups: LookupRecorder
    backend: dict[str, list[JsonObject]] = field(default_factory=dict)

    def at_start(self, first: RecordedTurn) -> list[ExpectedCall]:
        """Return the calls at the start, also those that a later verification lets through."""
        calls = {}
        for seq, call in first.calls.items():
            tool, trace = self.tools.get(call.tool), self.traces.get(seq)
            if tool and call.trigger == "conversation_start" and call.tool not in calls:
                if trace and trace.attempts:
                    calls[call.tool] = self._record_call(call, trace)
                elif self._is_proven_for(tool, seq) and not _is_ruled(tool):
                    self.backend[call.tool] = [{}]
                    calls[call.tool] = self.snapshots.take(tool, {}, None)
        return list(calls.values())

    def at_end(self, assistant: Assistant) -> list[ExpectedCall] | None:
        """Return the calls due at the end, ended or not, or None if rules would decide that."""
        own = assistant.definition.tool_ids
        due = [
            tool
            for tool in self.tools.values()
            if tool.definition.trigger == "conversation_end" and tool.definition.enabled
            if (own is None or tool.id in own) and self._is_proven_for(tool, None)
        ]
        if any(map(_is_ruled, due)):
            return None
        return [self.snapshots.take(tool, {}, None, self._scope_at(None)) for tool in due]

    def step(self, turn: RecordedTurn, searches: list[SearchSnapshot]) -> JsonObject:
        """Return one step of the scenario: the customer's message and what to expect."""
        calls: list[ExpectedCall] = []
        unproven = set()
        for seq, call in turn.calls.items():
            trace = self.traces.get(seq)
            if call.tool in BUILT_IN - {HANDOFF}:
                if ExpectedCall(tool=call.tool) not in calls:  # how and how often is free
                    calls.append(ExpectedCall(tool=call.tool))
            elif trace and (tool := self.tools.get(call.tool)) and call.trigger == "model":
                if trace.attempts:
                    calls.append(self._record_call(call, trace))
                elif trace.outcome == "refused" and not self._is_proven_for(tool, seq):
                    unproven.add(call.tool)
        calls += [
            self._record_request(seq, call)
            for seq, call in turn.for_staff.items()
            if call.tool in self.tools
        ]
        asked = [call for call in turn.for_customer.values() if call.tool in self.tools]
        refused = self._record_refusals(turn)
        asks = any(reply.author == "assistant" and "?" in reply.text for reply in turn.replies)
        expect = {
            "calls": calls,
            "not_called": sorted(unproven - {c.tool for c in calls} - {c.tool for c in asked}),
            "refused": refused,
            "confirmation": [
                {"tool": c.tool, "arguments": self._masked_arguments(c)} for c in asked
            ],
            "searches": searches,
            "question": (asks and not (calls or refused or asked)) or None,
            "handoff": turn.handoff,
            "image": any(reply.attachments for reply in turn.replies) or None,
        }
        step = {
            "customer": self.masks.apply("\n".join(turn.texts)),
            "lookups": self.lookups.record(self.traces[s] for s in turn.calls if s in self.traces),
        }
        return step | ({"expect": expect} if turn.answered or turn.handoff else {})

    def _record_request(self, seq: int, call: ToolCall) -> ExpectedCall:
        """Return a call that waits for staff, be it by its tool's approval or by a rule."""
        tool, arguments = self.tools[call.tool], self._masked_arguments(call)
        expected = self.snapshots.take(tool, arguments, None, self._scope_at(seq))
        by_rule = tool.policy.may_wait_for_staff
        return expected.model_copy(update={"approval": "staff"}) if by_rule else expected

    def _record_refusals(self, turn: RecordedTurn) -> list[JsonObject]:
        """Return the calls that a rule stopped, or that the rules could not judge."""
        found = []
        for seq, result in turn.results.items():
            call, trace = turn.calls.get(seq), self.traces.get(seq)
            if not (call and trace and (tool := self.tools.get(call.tool))):
                continue
            refusal = find_refusal(result, trace)
            if refusal and (refusal.is_fault or result.rule is not None):
                arguments = tool.policy.without_bound(call.arguments)
                because = result.rule or refusal.condition or refusal.reason
                named = self.masks.apply({"arguments": arguments, "because": because})
                found.append({"tool": call.tool, **named})
        return found

    def _record_call(self, call: ToolCall, trace: Trace) -> ExpectedCall:
        """Add a call's answer to the mock backend, and return the call with its snapshot."""
        tool, traced = self.tools[call.tool], traced_answer(trace)
        arguments = self._masked_arguments(call)
        answers = self.backend.setdefault(call.tool, [])
        for earlier in answers:
            if matches(earlier["when"], arguments, UTC):
                earlier["times"] = 1
        body = self.masks.apply(without_secrets(tool, traced.get("body")))
        answers.append(traced | {"when": arguments, "body": body})
        canned, seq = validated(CannedAnswer, answers[-1]), trace.call_seq
        expected = self.snapshots.take(tool, arguments, canned, self._scope_at(seq))
        # The same, with the real conversation and without masks.
        real = replace(
            self.snapshots, conversation=self.real.conversation, now=trace.at.astimezone()
        )
        answer, scope = validated(CannedAnswer, traced), self.real.scopes.get(seq)
        now = real.take(tool, model_arguments(tool, call, self.real.zone), answer, scope)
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
        answer, templates = traced_answer(trace), self._templates_at(tool, trace)
        if not 200 <= answer.get("status", 0) < 300:
            return {}  # no template reads it
        seen = without_secrets(tool, trace.model_sees)
        has_template, is_edited = any(templates.values()), templates != result_templates(tool)
        masks_matter = has_template and any(
            self.masks.apply(getattr(now, name)) != getattr(expected, name)
            for name in ("model_sees", "receipt")
        )
        differs = has_template and not is_edited and seen != now.model_sees
        if not (is_cut(trace.attempts) or masks_matter or differs):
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
        return self.masks.apply(model_arguments(self.tools[call.tool], call, self.real.zone))

    def _scope_at(self, seq: int | None) -> Scope:
        """Return what the rules of a call will see in a run. None stands for the end."""
        return self.masked.scopes.get(seq) or Scope(binding_sources(self.masked.conversation))

    def _is_proven_for(self, tool: StoredTool, seq: int | None) -> bool:
        """Return whether the scenario has the proofs and variables that a tool asks for."""
        values = self._scope_at(seq).values
        needed = (".".join(map(str, path)) for path in tool.policy.rules.needed)
        lacking = any(resolve_binding(source, values) is None for source in needed)
        is_verified = self.snapshots.conversation.contact.verified
        return not lacking and (is_verified or not tool.policy.safety.requires_verified)


def _is_ruled(tool: StoredTool) -> bool:
    return bool(tool.definition.rules or tool.definition.lookups)


def _words(text: str | None) -> set[str]:
    return set(re.findall(r"\w+", text or ""))
