"""Takes a draft call to its next step: the call, a lookup that it needs first, or a question."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from uuid import uuid4

from deskhand.base.jsontext import JsonObject
from deskhand.keyless.carryover import carry_over
from deskhand.keyless.dates import write_date_arguments
from deskhand.keyless.identifiers import find_lookups, required_identifiers
from deskhand.keyless.intents import Intent, tool_intent
from deskhand.keyless.phrases import Phrases
from deskhand.keyless.responses import ask_for_slot, report_result
from deskhand.keyless.slot_filling import SlotFiller
from deskhand.keyless.slots import DATE_TYPES, Slot, SlotType, tool_slots
from deskhand.keyless.state import DialogueState, DraftCall, FinishedCall
from deskhand.keyless.words import MASK, word_re
from deskhand.llm.interface import ModelCall, ModelReply, ToolSpec

_LONGEST_TERM = 4  # words


def call_reply(tool: str, arguments: JsonObject) -> ModelReply:
    return ModelReply(calls=(ModelCall(f"call_{uuid4().hex}", tool, arguments),))


def with_draft(draft: DraftCall | None, reply: ModelReply) -> ModelReply:
    """Attach the draft to the reply, so that an open question stays open."""
    return replace(reply, opaque=draft.to_opaque()) if draft else reply


def _arguments(call: ModelCall) -> JsonObject:
    return {} if isinstance(call.arguments, str) else call.arguments


def _without_amounts(message: str, draft: DraftCall) -> str:
    """Mask the numbers that the draft took as amounts, since they identify nothing."""
    for value in draft.arguments.values():
        if type(value) in (int, float):
            message = word_re(re.escape(str(value))).sub(MASK, message)
    return message


@dataclass(frozen=True)
class CallPlanner:
    tools: Mapping[str, ToolSpec]
    state: DialogueState
    filler: SlotFiller
    phrases: Phrases

    async def call_or_ask(self, draft: DraftCall) -> ModelReply:
        """Make the call if the draft is complete and new, or else get the next missing value."""
        tool, draft = self.tools[draft.tool], self.with_known_values(draft)
        if missing := self.missing(draft):
            return await self.look_up(draft) or self._ask(draft, missing[0].name)
        if tool.writes:
            for call, result in self.state.sent(tool.name):
                if call.arguments == draft.arguments:
                    return ModelReply(self.already_sent((call, result)))
        return call_reply(tool.name, draft.arguments)

    def missing(self, draft: DraftCall) -> list[Slot]:
        slots = tool_slots(self.tools[draft.tool])
        return [s for s in slots if s.required and s.name not in draft.arguments]

    def with_known_values(self, draft: DraftCall) -> DraftCall:
        draft, now = draft.model_copy(deep=True, update={"waits_for": None}), self.filler.now
        for slot in self.missing(draft):
            value = carry_over(slot, self.tools[draft.tool], self.state, now.date())
            if value is not None and slot.kind is not SlotType.DATETIME:
                draft.arguments[slot.name] = value
            elif slot.kind in DATE_TYPES and (day := self._last_lookup_date(draft)):
                draft.days.setdefault(slot.name, day.days.popitem()[1])
                if day.clocks and slot.kind is SlotType.DATETIME:
                    draft.clocks.setdefault(slot.name, day.clocks.popitem()[1])
        write_date_arguments(draft, tool_slots(self.tools[draft.tool]), now)
        return draft

    def next_tools(self) -> list[ToolSpec]:
        """Return the tools that create something from what the last lookup took or gave."""
        last = [self.tools.get(call.tool) for call, _ in self.state.own[-1:]]
        if not last or not last[0] or last[0].writes:
            return []
        creating = (tool for tool in self.tools.values() if tool_intent(tool) is Intent.CREATE)
        drafts = [(tool, self.with_known_values(DraftCall(tool=tool.name))) for tool in creating]
        known = [(tool, len({*draft.arguments, *draft.days})) for tool, draft in drafts]
        most = max((count for _, count in known), default=0)
        return [tool for tool, count in known if count == most > 0]

    def ready_tools(self) -> list[ToolSpec]:
        """Return the tools for which a result of this conversation has given an identifier."""
        given = {str(v) for call, _ in self.state.own for v in _arguments(call).values()}
        today = self.filler.now.date()
        return [
            tool
            for tool in self.tools.values()
            if any(
                (value := carry_over(s, tool, self.state, today)) and str(value) not in given
                for s in required_identifiers(tool)
            )
        ]

    def _last_lookup_date(self, draft: DraftCall) -> DraftCall | None:
        """Return the last lookup's date: after a day's free times, "book 10:30" means that day."""
        for call, result in self.state.own[-1:]:
            tool = self.tools.get(call.tool)
            if tool and not tool.writes and call.tool != draft.tool and result.outcome == "ok":
                looked = DraftCall.from_call(call.tool, call.arguments)
                coming = [day >= str(self.filler.now.date()) for day in looked.days.values()]
                return looked if coming == [True] and not draft.days else None
        return None

    async def look_up(self, draft: DraftCall) -> ModelReply | None:
        """Call a read that may give a missing identifier, if the customer gave all it needs."""
        target = self.tools[draft.tool]
        for wanted in (s for s in required_identifiers(target) if s.name not in draft.arguments):
            for tool in find_lookups(wanted, target, self.tools.values()):
                lookup = DraftCall(tool=tool.name)
                for message in self.state.said[-2:]:
                    lookup = await self.filler.fill(lookup, tool, _without_amounts(message, draft))
                lookup = self.with_known_values(lookup)
                tried = any(
                    (call.tool, call.arguments) == (tool.name, lookup.arguments)
                    for call, _ in self.state.finished
                )
                # All that the customer wrote is no search term.
                guessed = any(
                    value in self.state.said and len(value.split()) > _LONGEST_TERM
                    for value in lookup.arguments.values()
                )
                if not (tried or guessed or self.missing(lookup)):
                    waiting = draft.model_copy(update={"waits_for": tool.name})
                    return with_draft(waiting, call_reply(tool.name, lookup.arguments))
        return None

    def ask_again(self, finished: FinishedCall) -> ModelReply:
        """Ask for the values that made a call invalid, or for all if the result names none."""
        call, result = finished
        tool = self.tools.get(call.tool)
        if result.outcome != "invalid" or not tool or isinstance(call.arguments, str):
            return ModelReply()
        names = [slot.name for slot in tool_slots(tool)]
        wrong = [name for name in names if name in result.faulty] or names
        if not wrong:
            return ModelReply()
        kept = {name: value for name, value in call.arguments.items() if name not in wrong}
        return self._ask(DraftCall.from_call(tool.name, kept), wrong[0])

    def already_sent(self, finished: FinishedCall) -> str:
        report = report_result(finished[1], self.phrases, writes=True)
        return f"{self.phrases.already_done} {report}"

    def _ask(self, draft: DraftCall, name: str) -> ModelReply:
        slots = tool_slots(self.tools[draft.tool])
        wanted = next(slot for slot in slots if slot.name == name)
        asking = ModelReply(ask_for_slot(wanted, slots, draft, self.phrases))
        return with_draft(draft.model_copy(update={"asked": name}), asking)
