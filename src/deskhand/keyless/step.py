"""What to do next: answer a message, go on after a result, or tell it."""

from dataclasses import replace

from deskhand.keyless import builtin, weighing, wishes
from deskhand.keyless.acts import Act, act_of, acts_in
from deskhand.keyless.builtin import BUILT_IN, HANDOFF, IMAGE, KNOWLEDGE, PAST
from deskhand.keyless.calling import Caller, calling, keeping
from deskhand.keyless.choosing import LIKELY, Choice, choose
from deskhand.keyless.courtesy import (
    asks_what_we_do,
    gives_up,
    likest_remark,
    mentions_thanks,
    only_greets,
    only_remarks,
    only_thanks,
)
from deskhand.keyless.draft import Draft
from deskhand.keyless.filling import Filler
from deskhand.keyless.history import Finished, Situation
from deskhand.keyless.meaning import Meaning
from deskhand.keyless.parameters import Kind, can_fill, parameters_of
from deskhand.keyless.person import wishes_for_a_person
from deskhand.keyless.phrases import phrases_for
from deskhand.keyless.prompts import Prompts
from deskhand.keyless.quoting import Quote, quote
from deskhand.keyless.replies import report
from deskhand.keyless.words import stems, yes_or_no
from deskhand.llm.interface import ModelReply, ModelRequest, ToolSpec

_SMALL_TALK = 0.65


class Step:
    def __init__(self, request: ModelRequest, prompts: Prompts, meaning: Meaning) -> None:
        self._built_in = {tool.name for tool in request.tools if tool.name in BUILT_IN}
        self._tools = {t.name: t for t in request.tools if t.name not in BUILT_IN and can_fill(t)}
        self._say = phrases_for(request.language)
        self._situation = Situation.of(request.history)
        self._message = self._situation.message
        self._filler = Filler(request.now, meaning, prompts, list(self._tools.values()))
        self._caller = Caller(self._tools, self._situation, self._filler, self._say)

    async def take(self) -> ModelReply:
        untold, draft = self._situation.untold, self._situation.draft
        if self._message:
            reply = await self._answer()
        elif untold and untold[-1][0].tool in BUILT_IN:
            reply, told = await self._after_built_in(untold[-1])
            untold = untold if told else untold[:-1]
        elif untold and draft and draft.waits_for and draft.tool in self._tools:
            reply = await self._caller.call_or_ask(draft)
        elif untold:
            reply = self._caller.ask_again(untold[-1])
        elif self._situation.receipted:
            reply = ModelReply(self._say.anything_else)
        else:
            reply = self._offer(self._say.hello)
        if reply.calls:
            return reply
        # A search that gave way to a tool is not told afterwards.
        told_now = [each for each in untold if each[0].tool != KNOWLEDGE or each is untold[-1]]
        parts = [*[await self._report(each) for each in told_now], reply.text]
        return replace(reply, text="\n\n".join(dict.fromkeys(filter(None, parts))))

    async def _answer(self) -> ModelReply:
        message, draft = self._message, self._situation.draft
        if HANDOFF in self._built_in and await wishes_for_a_person(message, self._filler.meaning):
            return self._hand_over("The customer asked for a person.")
        if draft and draft.tool == HANDOFF:  # a person was offered
            if HANDOFF in self._built_in and wishes.only_agrees(message):
                return self._hand_over("The assistant had no answer, and offered a person.")
            if gives_up(message):
                return self._offer(self._say.all_right)
            draft = None
        declines = gives_up(message) and bool(draft or self._situation.unconfirmed)
        if only_thanks(message) and not declines:
            return keeping(draft, ModelReply(self._say.welcome))
        if only_greets(message):
            return keeping(draft, self._offer(self._say.hello))
        if asks_what_we_do(message):
            return keeping(draft, self._offer(self._say.introduction))
        if wished := self._wished_built_in():
            return keeping(draft, calling(wished, {"query": message}))
        if draft and draft.tool in self._tools:
            return await self._continue(draft)
        unconfirmed = self._situation.unconfirmed
        if unconfirmed and unconfirmed.tool in self._tools and wishes.only_agrees(message):
            return await self._caller.call_or_ask(unconfirmed)  # a yes that came too late
        if amended := await self._amended():
            return await self._caller.call_or_ask(amended)
        if unconfirmed and (gives_up(message) or yes_or_no(message) is False):
            return ModelReply(self._say.dropped)
        if unconfirmed and unconfirmed.tool in self._tools and wishes.begins_with_yes(message):
            return await self._caller.call_or_ask(unconfirmed)  # too wordy to count as consent
        return await self._new_subject()

    async def _new_subject(self) -> ModelReply:
        message, unconfirmed = self._message, self._situation.unconfirmed
        choice = await self._choose()
        if not (wishes.is_question(message) or (choice and choice.fit >= LIKELY)):
            if unconfirmed and wishes.negates(message):
                return ModelReply(self._say.dropped)
            if mentions_thanks(message) and not acts_in(message):
                return ModelReply(self._say.welcome)
            if gives_up(message) or wishes.only_agrees(message):
                return self._offer(self._say.all_right)
        remark, likeness = await likest_remark(message, self._filler.meaning)
        if likeness > max(_SMALL_TALK, choice.fit if choice else 0):
            if remark == "thanks":
                return ModelReply(self._say.welcome)
            return self._offer(self._say.hello)
        if choice:
            return await self._start(choice)
        return self._search(None) or self._offer_person(self._offer(self._say.cannot_help).text)

    async def _amended(self) -> Draft | None:
        """The last lookup, or a write that was not made, with a value that the message changes."""
        calls = [each for each in self._situation.own if each[0].tool in self._tools]
        if not calls or wishes.asks_about_the_business(self._message):
            return None
        call, result = calls[-1]
        tool, draft = self._tools[call.tool], Draft.of_call(call.tool, call.arguments)
        if tool.writes and result.outcome in ("ok", "unknown"):
            return None
        if not tool.writes and acts_in(self._message) - {Act.LOOK}:
            return None
        if weighing.swaps_a_code(self._message, draft, self._filler.now.date()):
            filled = await self._fill(draft)
            if filled.corrects(draft):
                return filled
        follows = wishes.corrects(self._message) or wishes.follows_up(self._message)
        follows = follows or weighing.names_no_subject(self._message, self._filler.now.date())
        if not (follows or tool.writes):
            return None
        filled = await self._fill(draft)
        return None if filled == draft or await self._other_tool(draft, amending=True) else filled

    async def _continue(self, draft: Draft) -> ModelReply:
        """The message may answer our question, give up, or change the subject."""
        message = self._message
        kinds = {p.name: p.kind for p in parameters_of(self._tools[draft.tool])}
        says_no = kinds.get(draft.asked or "") is Kind.YES_NO and yes_or_no(message) is False
        if gives_up(message) and not says_no:
            return ModelReply(self._say.dropped)
        # A question's values may belong to another tool, so its subject is settled first.
        is_question = "?" in message
        if is_question and (other := await self._other_tool(draft, amending=True)):
            return await self._start(other)
        filled = await self._fill(draft)
        # "Are you open on Sunday?" must not move a booking to Sunday.
        aside = filled.corrects(draft) and wishes.asks_about_the_business(message)
        if filled != draft and not (aside and KNOWLEDGE in self._built_in):
            return await self._caller.call_or_ask(filled)
        if draft.asked in self._caller.recalled(draft).arguments:  # as with "the second one"
            return await self._caller.call_or_ask(draft)
        if lookup := await self._caller.look_up(draft):
            return lookup
        if not is_question and (other := await self._other_tool(draft)):
            return await self._start(other)
        if wishes.is_question(message) and (search := self._search(draft)):
            return search
        reply = await self._caller.call_or_ask(draft)
        return replace(reply, text=reply.text and f"{self._say.not_understood} {reply.text}")

    async def _other_tool(self, draft: Draft, *, amending: bool = False) -> Choice | None:
        if weighing.names_no_subject(self._message, self._filler.now.date()):
            return None
        if amending and "?" not in self._message and not acts_in(self._message):
            return None
        choice = await self._choose()
        if not choice or choice.tool.name == draft.tool or choice.fit < LIKELY:
            return None
        # "Change that to Friday" is about the call in hand, which does not exist yet.
        own = self._tools[draft.tool]
        return None if amending and own.writes and act_of(choice.tool) is Act.CHANGE else choice

    async def _start(self, choice: Choice) -> ModelReply:
        tool, empty = choice.tool, Draft(tool=choice.tool.name)
        if self._may_be_general(choice):
            interrupted = self._situation.draft
            considered = Draft(tool=tool.name, waits_for=KNOWLEDGE, fit=choice.fit)
            waiting = interrupted if interrupted and interrupted.asked else considered
            if search := self._search(waiting):
                return search
        draft = await self._fill(empty)
        reply = await self._caller.call_or_ask(draft)
        sent = self._situation.sent(tool.name)
        if tool.writes and sent and draft == empty and reply.text and reply.opaque:
            # With no new value, "is that sorted?" and "one more, please" look alike.
            text = f"{self._caller.already(sent[-1])}\n\n{self._say.for_another} {reply.text}"
            return replace(reply, text=text)
        return reply

    def _may_be_general(self, choice: Choice) -> bool:
        if weighing.brings_values(self._message, choice.tool, self._filler.now.date()):
            return choice.fit < LIKELY and wishes.asks_about_the_business(self._message)
        return choice.fit < LIKELY or wishes.is_question(self._message)

    async def _after_built_in(self, finished: Finished) -> tuple[ModelReply, bool]:
        """Also whether to tell the result. A considered tool begins if it fits better."""
        call, result = finished
        draft, found = self._situation.draft, await self._quote(finished)
        if draft and draft.tool in self._tools:
            if draft.asked:
                return await self._caller.call_or_ask(draft), True
            question, tool = self._situation.said[-1], self._tools[draft.tool]
            # "And who handles it?" goes on from the last result.
            goes_on = wishes.refers_back(question) and not tool.writes
            ready = goes_on and (not found or wishes.points_at_it(question))
            ready = ready and tool in self._caller.prepared()
            if ready or weighing.prefers_tool(
                question, tool, draft.fit, found.fit if found else None, self._filler.now.date()
            ):
                filled = await self._filler.fill(Draft(tool=tool.name), tool, question)
                return await self._caller.call_or_ask(filled), False
        if (
            found
            or call.tool == HANDOFF
            or (result.outcome == "ok" and builtin.finding(finished, self._say))
        ):
            return ModelReply(), True
        if call.tool == KNOWLEDGE and only_remarks(self._situation.said[-1]):
            return self._offer(self._say.hello), False
        return self._offer_person(""), True

    async def _quote(self, finished: Finished) -> Quote | None:
        call, result = finished
        if call.tool != KNOWLEDGE or result.outcome != "ok" or isinstance(call.arguments, str):
            return None
        passages = builtin.passages(finished)
        return await quote(passages, call.arguments["query"], self._filler.meaning, self._say)

    async def _report(self, finished: Finished) -> str:
        (call, result), say = finished, self._say
        if call.tool in BUILT_IN and result.outcome == "ok":
            found = await self._quote(finished)
            nothing = {KNOWLEDGE: say.no_answer, IMAGE: say.no_image, PAST: say.no_past}
            text = found.text if found else builtin.finding(finished, say)
            return text or nothing.get(call.tool, say.done)
        tool = self._tools.get(call.tool)
        return report(result, say, writes=bool(tool and tool.writes))

    def _wished_built_in(self) -> str | None:
        if PAST in self._built_in and wishes.asks_about_the_past(self._message):
            return PAST
        word = wishes.wanted_image(self._message) if IMAGE in self._built_in else None
        # Where photos are the business, its own tools have the first claim.
        if word and not any(stems(word) & stems(_subject(t)) for t in self._tools.values()):
            return IMAGE
        return None

    async def _choose(self) -> Choice | None:
        filler, tools = self._filler, list(self._tools.values())
        today = filler.now.date()
        sequels = self._caller.sequels() if weighing.picks(self._message, today) else []
        prepared = self._caller.prepared()
        return await choose(
            tools,
            self._message,
            today,
            filler.meaning,
            filler.prompts,
            sequels=sequels,
            prepared=prepared,
        )

    async def _fill(self, draft: Draft) -> Draft:
        return await self._filler.fill(draft, self._tools[draft.tool], self._message)

    def _hand_over(self, reason: str) -> ModelReply:
        summary = builtin.summary_for_staff(self._situation)
        return calling(HANDOFF, {"reason": reason, "summary": summary})

    def _search(self, waiting: Draft | None) -> ModelReply | None:
        if KNOWLEDGE not in self._built_in:
            return None
        return keeping(waiting, calling(KNOWLEDGE, {"query": self._message}))

    def _offer_person(self, opening: str) -> ModelReply:
        if HANDOFF not in self._built_in:
            return ModelReply(opening)
        text = f"{opening} {self._say.offer_person}".strip()
        return ModelReply(text, opaque=Draft(tool=HANDOFF).to_opaque())

    def _offer(self, opening: str) -> ModelReply:
        titles = ", ".join(tool.title for tool in self._tools.values())
        offer = self._say.offer.format(titles=titles) if titles else ""
        return ModelReply(f"{opening} {offer}".strip())


def _subject(tool: ToolSpec) -> str:
    return f"{tool.title} {tool.description}"
