"""Turns a real conversation into a scenario that expects what happened."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC
from textwrap import wrap
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.assistants.store import get_assistant, list_assistants
from deskhand.base.errors import Invalid
from deskhand.base.fields import validated
from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.base.paging import Window
from deskhand.base.secrets import Vault
from deskhand.conversations import log
from deskhand.conversations.conversation import Contact
from deskhand.conversations.entries import Message, ToolCall
from deskhand.conversations.store import find
from deskhand.scenarios.definition import Scenario
from deskhand.scenarios.matching import fits
from deskhand.scenarios.recording_masks import Masks
from deskhand.scenarios.recording_turns import Turn, codes_in, turns_of
from deskhand.tools.arguments import check_arguments
from deskhand.tools.slugs import BUILT_IN, HANDOFF
from deskhand.tools.store import all_tools
from deskhand.tools.stored import StoredTool
from deskhand.tools.traces import Trace, TraceFilter, list_calls


def record(conn: sa.Connection, vault: Vault, actor: Actor, uuid: UUID) -> Scenario:
    conversation, account_id = find(conn, actor, uuid), actor.account_id
    assistant = get_assistant(conn, vault, account_id, conversation.assistant_id).definition
    entries = log.read(conn, conversation.id, 0, log.MAX_ENTRIES_READ)
    if not (turns := turns_of(entries)):
        raise Invalid("The customer wrote nothing to the assistant in this conversation.")
    everything = Window(limit=log.MAX_ENTRIES_READ)
    traces = list_calls(conn, account_id, TraceFilter(conversation_id=uuid), everything).items
    recorder = _Recorder(
        {tool.spec.name: tool for tool in all_tools(conn, vault, account_id)},
        {trace.call_seq: trace for trace in traces},
        _masks_for(conversation.contact, codes_in(entries)),
    )
    recorder.learn(turns)
    exchanges = [recorder.exchange(turn) for turn in turns]
    contact = conversation.contact
    details = recorder.masks.applied(asdict(contact.details) | {"name": contact.name})
    began = next(entry.at for entry in entries if isinstance(entry.body, Message))
    opening, *rest = wrap(" ".join(exchanges[0]["customer"].split()), 68)
    [first] = list_assistants(conn, vault, account_id, Window(limit=1)).items
    values = {
        "name": f"{opening} …" if rest else opening,
        # Left out where it can be, so that the scenario outlasts a new name.
        "assistant": None if first.id == conversation.assistant_id else assistant.name,
        "now": began.astimezone(assistant.zone).replace(microsecond=0),
        "contact": details | {"verified": contact.verified},
        "backend": recorder.backend,
        "conversation": exchanges,
    }
    return validated(Scenario, values)


def _masks_for(contact: Contact, codes: list[str]) -> Masks:
    masks = Masks()
    masks.name(contact.name or "")
    for details in (contact.proven, contact.claimed):
        masks.learn(asdict(details))
        if details.identifier:
            masks.opaque(details.identifier, "customer")
    for code in codes:
        masks.opaque(code, "code")
    return masks


@dataclass
class _Recorder:
    tools: dict[str, StoredTool]
    traces: dict[int | None, Trace]
    masks: Masks
    backend: dict[str, list[JsonObject]] = field(default_factory=dict)

    def learn(self, turns: list[Turn]) -> None:
        for turn in turns:
            self.masks.learn([turn.texts, [call.arguments for call in turn.calls.values()]])
        self.masks.learn([_answer(trace) for trace in self.traces.values() if trace.attempts])

    def exchange(self, turn: Turn) -> JsonObject:
        calls = []
        for seq, call in turn.calls.items():
            trace = self.traces.get(seq)
            if call.tool in BUILT_IN - {HANDOFF}:
                calls.append({"tool": call.tool})  # the wording of a search is free
            elif trace and trace.attempts and call.tool in self.tools:
                self._can(call, trace)
                calls += [self._expected(call)] if call.trigger == "model" else []
        calls += [self._expected(call) for call in turn.for_staff if call.tool in self.tools]
        asked = turn.confirmation
        asks = any(reply.author == "assistant" and "?" in reply.text for reply in turn.replies)
        expect = {
            "calls": calls,
            "confirmation": self._expected(asked) if asked and asked.tool in self.tools else None,
            "question": (asks and not calls) or None,
            "handoff": turn.handoff,
            "image": any(reply.attachments for reply in turn.replies) or None,
        }
        text = self.masks.applied("\n".join(turn.texts))
        return {"customer": text} | ({"expect": expect} if turn.answered or turn.handoff else {})

    def _expected(self, call: ToolCall) -> JsonObject:
        """As they were sent, without those that the server fills in."""
        tool = self.tools[call.tool]
        own = tool.policy.without_bound(call.arguments)
        with suppress(Invalid):  # the tool was edited since
            own = check_arguments(tool.spec, own)
        return {"tool": call.tool, "arguments": self.masks.applied(own)}

    def _can(self, call: ToolCall, trace: Trace) -> None:
        arguments = self._expected(call)["arguments"] if call.trigger == "model" else {}
        answers = self.backend.setdefault(call.tool, [])
        for earlier in answers:
            if fits(earlier["when"], arguments, UTC):
                earlier["times"] = 1
        answer = _answer(trace)
        answers.append(answer | {"when": arguments, "body": self.masks.applied(answer.get("body"))})


def _answer(trace: Trace) -> JsonObject:
    """The last attempt's. A trace holds none of the tool's credentials."""
    last = trace.attempts[-1]
    if last.response and last.response.get("body") is not None:
        body: Any = last.response["body"]
        with suppress(Invalid):
            body = parse_json(body)
        return {"status": last.response.get("status", 200), "body": body}
    if (last.error or "").startswith("Timeout"):
        return {"fault": "timeout"}
    return {"fault": "drop" if trace.outcome == "unknown" else "unreachable"}
