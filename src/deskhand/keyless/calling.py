"""From a draft to its next step: the call, a lookup that it needs first, or a question."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from uuid import uuid4

from deskhand.base.jsontext import JsonObject
from deskhand.keyless.acts import Act, act_of
from deskhand.keyless.draft import Draft
from deskhand.keyless.filling import Filler
from deskhand.keyless.history import Finished, Situation
from deskhand.keyless.parameters import Kind, Parameter, parameters_of
from deskhand.keyless.phrases import Phrases
from deskhand.keyless.recall import recall
from deskhand.keyless.replies import question, report
from deskhand.keyless.scheduling import write_moments
from deskhand.keyless.suppliers import identifiers_of, suppliers
from deskhand.keyless.words import BLANK, whole
from deskhand.llm.interface import Call, ModelReply, ToolSpec

_LONGEST_TERM = 4  # words


def calling(tool: str, arguments: JsonObject) -> ModelReply:
    return ModelReply(calls=(Call(f"call_{uuid4().hex}", tool, arguments),))


def keeping(draft: Draft | None, reply: ModelReply) -> ModelReply:
    """An open question stays open."""
    return replace(reply, opaque=draft.to_opaque()) if draft else reply


def _arguments(call: Call) -> JsonObject:
    return {} if isinstance(call.arguments, str) else call.arguments


def _without_amounts(message: str, draft: Draft) -> str:
    """A number that the draft took as an amount identifies nothing."""
    for value in draft.arguments.values():
        if type(value) in (int, float):
            message = whole(re.escape(str(value))).sub(BLANK, message)
    return message


@dataclass(frozen=True)
class Caller:
    tools: Mapping[str, ToolSpec]
    situation: Situation
    filler: Filler
    say: Phrases

    async def call_or_ask(self, draft: Draft) -> ModelReply:
        tool, draft = self.tools[draft.tool], self.recalled(draft)
        if missing := self.missing(draft):
            return await self.look_up(draft) or self._ask(draft, missing[0].name)
        if tool.writes:
            for call, result in self.situation.sent(tool.name):
                if call.arguments == draft.arguments:
                    return ModelReply(self.already((call, result)))
        return calling(tool.name, draft.arguments)

    def missing(self, draft: Draft) -> list[Parameter]:
        parameters = parameters_of(self.tools[draft.tool])
        return [p for p in parameters if p.required and p.name not in draft.arguments]

    def recalled(self, draft: Draft) -> Draft:
        draft, now = draft.model_copy(deep=True, update={"waits_for": None}), self.filler.now
        for parameter in self.missing(draft):
            value = recall(parameter, self.tools[draft.tool], self.situation, now.date())
            if value is not None and parameter.kind is not Kind.MOMENT:
                draft.arguments[parameter.name] = value
            elif parameter.kind in (Kind.MOMENT, Kind.DAY) and (day := self._day_looked_at(draft)):
                draft.days.setdefault(parameter.name, day.days.popitem()[1])
                if day.clocks and parameter.kind is Kind.MOMENT:
                    draft.clocks.setdefault(parameter.name, day.clocks.popitem()[1])
        write_moments(draft, parameters_of(self.tools[draft.tool]), now)
        return draft

    def sequels(self) -> list[ToolSpec]:
        """The tools that create something, and can use what the last lookup took or gave."""
        last = [self.tools.get(call.tool) for call, _ in self.situation.own[-1:]]
        if not last or not last[0] or last[0].writes:
            return []
        creating = (tool for tool in self.tools.values() if act_of(tool) is Act.CREATE)
        drafts = [(tool, self.recalled(Draft(tool=tool.name))) for tool in creating]
        known = [(tool, len({*draft.arguments, *draft.days})) for tool, draft in drafts]
        most = max((count for _, count in known), default=0)
        return [tool for tool, count in known if count == most > 0]

    def prepared(self) -> list[ToolSpec]:
        """The tools for which a result of this conversation has given an identifier."""
        given = {str(v) for call, _ in self.situation.own for v in _arguments(call).values()}
        today = self.filler.now.date()
        return [
            tool
            for tool in self.tools.values()
            if any(
                (value := recall(p, tool, self.situation, today)) and str(value) not in given
                for p in identifiers_of(tool)
            )
        ]

    def _day_looked_at(self, draft: Draft) -> Draft | None:
        """After the free times of one day, "book 10:30" means that day."""
        for call, result in self.situation.own[-1:]:
            tool = self.tools.get(call.tool)
            if tool and not tool.writes and call.tool != draft.tool and result.outcome == "ok":
                looked = Draft.of_call(call.tool, call.arguments)
                coming = [day >= str(self.filler.now.date()) for day in looked.days.values()]
                return looked if coming == [True] and not draft.days else None
        return None

    async def look_up(self, draft: Draft) -> ModelReply | None:
        """A read that may give a missing identifier, if the customer has given all it needs."""
        taker = self.tools[draft.tool]
        for wanted in (p for p in identifiers_of(taker) if p.name not in draft.arguments):
            for tool in suppliers(wanted, taker, self.tools.values()):
                lookup = Draft(tool=tool.name)
                for message in self.situation.said[-2:]:
                    lookup = await self.filler.fill(lookup, tool, _without_amounts(message, draft))
                lookup = self.recalled(lookup)
                tried = any(
                    (call.tool, call.arguments) == (tool.name, lookup.arguments)
                    for call, _ in self.situation.finished
                )
                # All that the customer wrote is no search term.
                guessed = any(
                    value in self.situation.said and len(value.split()) > _LONGEST_TERM
                    for value in lookup.arguments.values()
                )
                if not (tried or guessed or self.missing(lookup)):
                    waiting = draft.model_copy(update={"waits_for": tool.name})
                    return keeping(waiting, calling(tool.name, lookup.arguments))
        return None

    def ask_again(self, finished: Finished) -> ModelReply:
        """After an invalid call, asks for the values that the result names, or else for all."""
        call, result = finished
        tool = self.tools.get(call.tool)
        if result.outcome != "invalid" or not tool or isinstance(call.arguments, str):
            return ModelReply()
        names = [parameter.name for parameter in parameters_of(tool)]
        wrong = [name for name in names if name in result.faulty] or names
        if not wrong:
            return ModelReply()
        kept = {name: value for name, value in call.arguments.items() if name not in wrong}
        return self._ask(Draft.of_call(tool.name, kept), wrong[0])

    def already(self, finished: Finished) -> str:
        return f"{self.say.already_done} {report(finished[1], self.say, writes=True)}"

    def _ask(self, draft: Draft, name: str) -> ModelReply:
        parameters = parameters_of(self.tools[draft.tool])
        wanted = next(parameter for parameter in parameters if parameter.name == name)
        asking = ModelReply(question(wanted, parameters, draft, self.say))
        return keeping(draft.model_copy(update={"asked": name}), asking)
