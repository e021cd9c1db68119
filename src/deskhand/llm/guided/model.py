"""The model seam for a model without tool calling."""

from dataclasses import replace
from uuid import uuid4

from deskhand.base.jsontext import JsonObject
from deskhand.llm.guided import builtin, wishes
from deskhand.llm.guided.builtin import BUILT_IN, HANDOFF, IMAGE, KNOWLEDGE, PAST
from deskhand.llm.guided.courtesy import gives_up, only_greets, only_thanks
from deskhand.llm.guided.draft import Draft
from deskhand.llm.guided.filling import fill
from deskhand.llm.guided.history import Finished, Situation
from deskhand.llm.guided.parameters import Kind, can_fill, parameters_of
from deskhand.llm.guided.phrases import phrases_for
from deskhand.llm.guided.prompts import Prompts
from deskhand.llm.guided.replies import question, report
from deskhand.llm.guided.words import find_codes, find_quote, shape_of, stems, yes_or_no
from deskhand.llm.local.engine_seam import Engine
from deskhand.llm.seam import Call, ModelReply, ModelRequest, OnText, ToolSpec

_LONGEST_FOLLOW_UP = 3  # words
_IDENTIFYING = (Kind.CODE, Kind.PHONE, Kind.EMAIL)


class GuidedModel:
    """Keeps no state: each reply follows from the request's history."""

    def __init__(self, engine: Engine, name: str) -> None:
        self._engine = engine
        self._name = name

    @property
    def name(self) -> str:
        return self._name

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        prompts = Prompts(self._engine)
        reply = await _Step(request, prompts).take()
        if reply.text:
            on_text(reply.text)
        return replace(reply, usage=prompts.usage, guided=True)


class _Step:
    def __init__(self, request: ModelRequest, prompts: Prompts) -> None:
        self._now = request.now
        self._prompts = prompts
        self._built_in = {tool.name for tool in request.tools if tool.name in BUILT_IN}
        # The model chooses among the business's tools alone: each further label costs accuracy.
        self._tools = {t.name: t for t in request.tools if t.name not in BUILT_IN and can_fill(t)}
        self._say = phrases_for(request.language)
        self._situation = Situation.of(request.history)

    async def take(self) -> ModelReply:
        untold = self._situation.untold
        if self._situation.message:
            reply = await self._answer()
        elif untold and untold[-1][0].tool in BUILT_IN:
            reply = self._after_built_in(untold[-1])
        elif untold:
            reply = self._ask_again(untold[-1])
        elif self._situation.receipted:
            reply = ModelReply(self._say.anything_else)
        else:
            reply = self._offer(self._say.hello)
        if reply.calls:
            return reply
        parts = [*map(self._report, untold), reply.text]
        return replace(reply, text="\n\n".join(dict.fromkeys(filter(None, parts))))

    async def _answer(self) -> ModelReply:
        message, draft = self._situation.message, self._situation.draft
        if HANDOFF in self._built_in and wishes.wants_person(message):
            return self._hand_over("The customer asked for a person.")
        if draft and draft.tool == HANDOFF:  # a person was offered
            if HANDOFF in self._built_in and wishes.only_agrees(message):
                return self._hand_over("The assistant had no answer, and offered a person.")
            if gives_up(message):
                return self._offer(self._say.all_right)
            draft = None
        if only_thanks(message):
            return _keeping(draft, ModelReply(self._say.welcome))
        if only_greets(message):
            return _keeping(draft, self._offer(self._say.hello))
        if wished := self._wished_built_in(message):
            return _keeping(draft, _calling(wished, {"query": message}))
        if draft and draft.tool in self._tools:
            return await self._continue(draft, message)
        if amended := await self._amended(message):
            return self._call_or_ask(amended)
        again = self._same_lookup_again(message)
        if again and len(message.split()) <= _LONGEST_FOLLOW_UP:
            return self._call_or_ask(again)
        if tool := await self._choose(message):
            return await self._start(tool)
        if again:
            return self._call_or_ask(again)
        return self._search(None) or self._offer_person(self._offer(self._say.cannot_help).text)

    async def _amended(self, message: str) -> Draft | None:
        """A correction of what was to be confirmed, or a yes that came too late, asks anew."""
        draft = self._situation.unconfirmed
        if not draft or draft.tool not in self._tools or wishes.asks_about_the_business(message):
            return None
        if wishes.only_agrees(message):
            return draft
        filled = await self._fill(draft)
        return None if filled == draft or await self._other_tool(draft, message) else filled

    def _wished_built_in(self, message: str) -> str | None:
        if PAST in self._built_in and wishes.asks_about_the_past(message):
            return PAST
        word = wishes.wanted_image(message) if IMAGE in self._built_in else None
        # Where photos are the business, its own tools have the first claim.
        if word and not any(stems(word) & stems(_subject(t)) for t in self._tools.values()):
            return IMAGE
        return None

    def _hand_over(self, reason: str) -> ModelReply:
        summary = builtin.summary_for_staff(self._situation)
        return _calling(HANDOFF, {"reason": reason, "summary": summary})

    def _search(self, waiting: Draft | None) -> ModelReply | None:
        if KNOWLEDGE not in self._built_in:
            return None
        return _keeping(waiting, _calling(KNOWLEDGE, {"query": self._situation.message}))

    def _after_built_in(self, finished: Finished) -> ModelReply:
        """An interrupted call goes on. One that was only considered begins if nothing was found."""
        call, result = finished
        found = result.outcome == "ok" and builtin.finding(finished, self._say)
        draft = self._situation.draft
        if draft and draft.tool in self._tools and (draft.asked or not found):
            return self._call_or_ask(draft)
        if found or call.tool == HANDOFF:
            return ModelReply()
        return self._offer_person(self._offer("").text.strip() if call.tool == KNOWLEDGE else "")

    def _offer_person(self, opening: str) -> ModelReply:
        if HANDOFF not in self._built_in:
            return ModelReply(opening)
        text = f"{opening} {self._say.offer_person}".strip()
        return ModelReply(text, opaque=Draft(tool=HANDOFF).to_opaque())

    def _same_lookup_again(self, message: str) -> Draft | None:
        """After a read, "And AB-17?" names no subject, only a value that looks like the last."""
        if not self._situation.finished:
            return None
        call, _ = self._situation.finished[-1]
        tool = self._tools.get(call.tool)
        if not tool or tool.writes or isinstance(call.arguments, str):
            return None
        changes = [
            {name: code}
            for name, value in call.arguments.items()
            for code in find_codes(message)
            if isinstance(value, str) and shape_of(code) == shape_of(value)
        ]
        if len(changes) != 1:
            return None
        return Draft(tool=tool.name, arguments=call.arguments | changes[0])

    async def _continue(self, draft: Draft, message: str) -> ModelReply:
        """The message may answer our question, give up, or change the subject."""
        kinds = {p.name: p.kind for p in parameters_of(self._tools[draft.tool])}
        says_no = kinds.get(draft.asked or "") is Kind.YES_NO and yes_or_no(message) is False
        if gives_up(message) and not says_no:
            return ModelReply(self._say.dropped)
        # A question's values may belong to another tool, so its subject is settled first.
        is_question = "?" in message
        if is_question and (other := await self._other_tool(draft, message)):
            return await self._start(other)
        filled = await self._fill(draft)
        # "Are you open on Sunday?" must not move a booking to Sunday.
        aside = filled.corrects(draft) and wishes.asks_about_the_business(message)
        if filled != draft and not (aside and KNOWLEDGE in self._built_in):
            return self._call_or_ask(filled)
        if not is_question and (other := await self._other_tool(draft, message)):
            return await self._start(other)
        if wishes.is_question(message) and (search := self._search(draft)):
            return search
        reply = self._call_or_ask(draft)
        return (
            replace(reply, text=f"{self._say.not_understood} {reply.text}") if reply.text else reply
        )

    async def _other_tool(self, draft: Draft, message: str) -> ToolSpec | None:
        tool = await self._choose(message)
        return tool if tool and tool.name != draft.tool else None

    async def _start(self, tool: ToolSpec) -> ModelReply:
        empty = Draft(tool=tool.name)
        draft = await self._fill(empty)
        reply = self._call_or_ask(draft)
        general = wishes.asks_in_general(self._situation.message, _subject(tool))
        if general and reply.opaque and not draft.arguments:
            interrupted = self._situation.draft
            waiting = interrupted if interrupted and interrupted.asked else draft
            if search := self._search(waiting):
                return search
        sent = self._situation.sent(tool.name)
        if tool.writes and sent and draft == empty and reply.opaque:
            # With no new value, "is that sorted?" and "one more, please" look alike.
            text = f"{self._already(sent[-1])}\n\n{self._say.for_another} {reply.text}"
            return replace(reply, text=text)
        return reply

    async def _choose(self, message: str) -> ToolSpec | None:
        return await self._prompts.choose(list(self._tools.values()), message)

    async def _fill(self, draft: Draft) -> Draft:
        parameters = parameters_of(self._tools[draft.tool])
        return await fill(draft, parameters, self._situation.message, self._now, self._prompts)

    def _call_or_ask(self, draft: Draft) -> ModelReply:
        tool = self._tools[draft.tool]
        arguments = dict(draft.arguments)
        for parameter in parameters_of(tool):
            if parameter.name in arguments or not parameter.required:
                continue
            # A bare "id" means something else to every tool.
            shared = parameter.kind in _IDENTIFYING and parameter.name not in ("id", draft.asked)
            if not (shared and (known := self._situation.known_value(parameter.name, tool.name))):
                return self._ask(draft, parameter.name)
            arguments[parameter.name] = known
        if tool.writes:
            for call, result in self._situation.sent(tool.name):
                if call.arguments == arguments:
                    return ModelReply(self._already((call, result)))
        return _calling(tool.name, arguments)

    def _ask(self, draft: Draft, name: str) -> ModelReply:
        parameters = parameters_of(self._tools[draft.tool])
        wanted = next(parameter for parameter in parameters if parameter.name == name)
        return ModelReply(
            question(wanted, parameters, draft, self._say),
            opaque=draft.model_copy(update={"asked": name}).to_opaque(),
        )

    def _ask_again(self, finished: Finished) -> ModelReply:
        """After an invalid call, asks for the values that the result names, or else for all."""
        call, result = finished
        tool = self._tools.get(call.tool)
        if result.outcome != "invalid" or not tool or isinstance(call.arguments, str):
            return ModelReply()
        names = [parameter.name for parameter in parameters_of(tool)]
        wrong = [name for name in names if find_quote(name, result.text)] or names
        if not wrong:
            return ModelReply()
        kept = {name: value for name, value in call.arguments.items() if name not in wrong}
        return self._ask(Draft(tool=tool.name, arguments=kept), wrong[0])

    def _report(self, finished: Finished) -> str:
        call, result = finished
        if call.tool in BUILT_IN and result.outcome == "ok":
            return builtin.finding(finished, self._say) or self._nothing_from(call.tool)
        tool = self._tools.get(call.tool)
        return report(result, self._say, writes=bool(tool and tool.writes))

    def _nothing_from(self, tool: str) -> str:
        draft, say = self._situation.draft, self._say
        if tool == KNOWLEDGE:
            return "" if draft and not draft.asked else say.no_answer
        return {IMAGE: say.no_image, PAST: say.no_past}.get(tool, say.done)

    def _already(self, finished: Finished) -> str:
        return f"{self._say.already_done} {self._report(finished)}"

    def _offer(self, opening: str) -> ModelReply:
        titles = ", ".join(tool.title for tool in self._tools.values())
        return ModelReply(
            f"{opening} {self._say.offer.format(titles=titles)}" if titles else opening
        )


def _calling(tool: str, arguments: JsonObject) -> ModelReply:
    return ModelReply(calls=(Call(f"call_{uuid4().hex}", tool, arguments),))


def _subject(tool: ToolSpec) -> str:
    return f"{tool.title} {tool.description}"


def _keeping(draft: Draft | None, reply: ModelReply) -> ModelReply:
    """An open question stays open."""
    return replace(reply, opaque=draft.to_opaque()) if draft else reply
