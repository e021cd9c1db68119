"""The model and its dialogue policy, which answers a message or goes on after a result."""

from dataclasses import replace

from deskhand.keyless import builtin, intents, tool_choice
from deskhand.keyless.builtin import BUILT_IN, HANDOFF, IMAGE, KNOWLEDGE, PAST
from deskhand.keyless.handoff import wants_handoff
from deskhand.keyless.identifiers import link_aliases
from deskhand.keyless.intents import Intent, find_intents, tool_intent
from deskhand.keyless.phrases import get_phrases
from deskhand.keyless.planner import CallPlanner, call_reply, with_draft
from deskhand.keyless.prompts import Prompter
from deskhand.keyless.quotes import Quote, best_quote
from deskhand.keyless.responses import report_result
from deskhand.keyless.similarity import Similarity
from deskhand.keyless.slot_filling import SlotFiller
from deskhand.keyless.slots import SlotType, can_fill, tool_slots
from deskhand.keyless.small_talk import (
    asks_about_assistant,
    gives_up,
    is_greeting,
    is_pleasantry,
    is_thanks,
    mentions_thanks,
    nearest_small_talk,
)
from deskhand.keyless.state import DialogueState, DraftCall, FinishedCall
from deskhand.keyless.tool_choice import LIKELY, ToolChoice, choose_tool
from deskhand.keyless.words import parse_yes_no, stems
from deskhand.llm.embedding import Embedder
from deskhand.llm.interface import ModelReply, ModelRequest, NewsArrived, OnText, ServerSaid
from deskhand.llm.local.engine import LlamaEngine

_SMALL_TALK = 0.65


class GuidedModel:
    """A model that decides by rules. It is stateless: each reply follows from the history."""

    def __init__(self, engine: LlamaEngine, name: str, embedder: Embedder | None = None) -> None:
        self._engine = engine
        self._name = name
        self._similarity = Similarity(embedder)

    @property
    def name(self) -> str:
        return self._name

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        match request.history[-2:]:
            case [ServerSaid(fact=NewsArrived()), _]:
                return ModelReply()  # the server then passes it on word for word
        prompter = Prompter(self._engine)
        request = replace(request, tools=await link_aliases(request.tools, self._similarity))
        reply = await _DialoguePolicy(request, prompter, self._similarity).next_reply()
        if reply.text:
            on_text(reply.text)
        return replace(reply, usage=prompter.usage, confirm_writes=True)


class _DialoguePolicy:
    """Decides one reply: a tool call, a question for a missing slot, or an answer."""

    def __init__(self, request: ModelRequest, prompter: Prompter, similarity: Similarity) -> None:
        self._built_in = {tool.name for tool in request.tools if tool.name in BUILT_IN}
        self._tools = {t.name: t for t in request.tools if t.name not in BUILT_IN and can_fill(t)}
        self._phrases = get_phrases(request.language)
        self._state = DialogueState.from_history(request.history)
        self._message = self._state.message
        if self._state.for_staff:
            self._built_in -= {HANDOFF, IMAGE}
        self._today = request.now.date()
        self._prompter, self._similarity = prompter, similarity
        self._filler = SlotFiller(request.now, similarity, prompter, list(self._tools.values()))
        self._planner = CallPlanner(self._tools, self._state, self._filler, self._phrases)

    async def next_reply(self) -> ModelReply:
        unreported, draft = self._state.unreported, self._state.draft
        if self._message:
            reply = await self._answer()
        elif unreported and unreported[-1][0].tool in BUILT_IN:
            reply, mention = await self._after_built_in(unreported[-1])
            unreported = unreported if mention else unreported[:-1]
        elif unreported and draft and draft.waits_for and draft.tool in self._tools:
            reply = await self._planner.call_or_ask(draft)
        elif unreported:
            reply = self._planner.ask_again(unreported[-1])
        elif self._state.has_files:
            reply = with_draft(draft, ModelReply(self._phrases.in_words))
        elif self._state.receipt_sent:
            reply = ModelReply(self._phrases.anything_else)
        else:
            reply = self._offer_tools(self._phrases.hello)
        if reply.calls:
            return reply
        # A search that gave way to a tool is not told afterwards.
        due = [each for each in unreported if each[0].tool != KNOWLEDGE or each is unreported[-1]]
        parts = [*[await self._report(each) for each in due], reply.text]
        if self._state.has_files:
            parts.insert(0, self._phrases.no_files)
        return replace(reply, text="\n\n".join(dict.fromkeys(filter(None, parts))))

    async def _answer(self) -> ModelReply:
        message, draft = self._message, self._state.draft
        if HANDOFF in self._built_in and await wants_handoff(message, self._similarity):
            return self._hand_off("The customer asked for a person.")
        if draft and draft.tool == HANDOFF:  # a person was offered
            if HANDOFF in self._built_in and intents.is_bare_yes(message):
                return self._hand_off("The assistant had no answer, and offered a person.")
            if gives_up(message):
                return self._offer_tools(self._phrases.all_right)
            draft = None
        declines = gives_up(message) and bool(draft or self._state.unconfirmed)
        if is_thanks(message) and not declines:
            return with_draft(draft, ModelReply(self._phrases.welcome))
        if is_greeting(message):
            return with_draft(draft, self._offer_tools(self._phrases.hello))
        if asks_about_assistant(message):
            return with_draft(draft, self._offer_tools(self._phrases.introduction))
        if requested := self._requested_built_in():
            return with_draft(draft, call_reply(requested, {"query": message}))
        if draft and draft.tool in self._tools:
            return await self._continue(draft)
        unconfirmed = self._state.unconfirmed
        if unconfirmed and unconfirmed.tool in self._tools and intents.is_bare_yes(message):
            return await self._planner.call_or_ask(unconfirmed)  # a yes that came too late
        if amended := await self._amended_call():
            return await self._planner.call_or_ask(amended)
        if unconfirmed and (gives_up(message) or parse_yes_no(message) is False):
            return ModelReply(self._phrases.dropped)
        if unconfirmed and unconfirmed.tool in self._tools and intents.begins_with_yes(message):
            return await self._planner.call_or_ask(unconfirmed)  # too wordy to count as consent
        return await self._new_subject()

    async def _new_subject(self) -> ModelReply:
        message, unconfirmed = self._message, self._state.unconfirmed
        choice = await self._choose()
        if not (intents.is_question(message) or (choice and choice.fit >= LIKELY)):
            if unconfirmed and intents.has_negation(message):
                return ModelReply(self._phrases.dropped)
            if mentions_thanks(message) and not find_intents(message):
                return ModelReply(self._phrases.welcome)
            if gives_up(message) or intents.is_bare_yes(message):
                return self._offer_tools(self._phrases.all_right)
        kind, score = await nearest_small_talk(message, self._similarity)
        if score > max(_SMALL_TALK, choice.fit if choice else 0):
            if kind == "thanks":
                return ModelReply(self._phrases.welcome)
            return self._offer_tools(self._phrases.hello)
        if choice:
            return await self._start(choice)
        apology = self._offer_tools(self._phrases.cannot_help).text
        return self._search(None) or self._offer_person(apology)

    async def _amended_call(self) -> DraftCall | None:
        """Return the last lookup or unmade write, if the message changes one of its values."""
        calls = [each for each in self._state.own if each[0].tool in self._tools]
        if not calls or intents.asks_about_the_business(self._message):
            return None
        call, result = calls[-1]
        tool, draft = self._tools[call.tool], DraftCall.from_call(call.tool, call.arguments)
        if tool.writes and result.outcome in ("ok", "unknown"):
            return None
        if not tool.writes and find_intents(self._message) - {Intent.LOOKUP}:
            return None
        if tool_choice.replaces_code(self._message, draft, self._today):
            filled = await self._fill(draft)
            if filled.corrects(draft):
                return filled
        follows = intents.is_correction(self._message) or intents.is_follow_up(self._message)
        follows = follows or tool_choice.has_only_values(self._message, self._today)
        if not (follows or tool.writes):
            return None
        filled = await self._fill(draft)
        return None if filled == draft or await self._other_tool(draft, amending=True) else filled

    async def _continue(self, draft: DraftCall) -> ModelReply:
        """Handle a message that may answer our question, give up, or change the subject."""
        message = self._message
        kinds = {s.name: s.kind for s in tool_slots(self._tools[draft.tool])}
        says_no = kinds.get(draft.asked or "") is SlotType.YES_NO and parse_yes_no(message) is False
        if gives_up(message) and not says_no:
            return ModelReply(self._phrases.dropped)
        # A question's values may belong to another tool, so its subject is settled first.
        is_question = "?" in message
        if is_question and (other := await self._other_tool(draft, amending=True)):
            return await self._start(other)
        filled = await self._fill(draft)
        # "Are you open on Sunday?" must not move a booking to Sunday.
        aside = filled.corrects(draft) and intents.asks_about_the_business(message)
        if filled != draft and not (aside and KNOWLEDGE in self._built_in):
            return await self._planner.call_or_ask(filled)
        if draft.asked in self._planner.with_known_values(draft).arguments:
            return await self._planner.call_or_ask(draft)  # as after "the second one"
        if lookup := await self._planner.look_up(draft):
            return lookup
        if not is_question and (other := await self._other_tool(draft)):
            return await self._start(other)
        if intents.is_question(message) and (search := self._search(draft)):
            return search
        reply = await self._planner.call_or_ask(draft)
        return replace(reply, text=reply.text and f"{self._phrases.not_understood} {reply.text}")

    async def _other_tool(self, draft: DraftCall, *, amending: bool = False) -> ToolChoice | None:
        if tool_choice.has_only_values(self._message, self._today):
            return None
        if amending and "?" not in self._message and not find_intents(self._message):
            return None
        choice = await self._choose()
        if not choice or choice.tool.name == draft.tool or choice.fit < LIKELY:
            return None
        # "Change that to Friday" is about the call in hand, which does not exist yet.
        changes_draft = self._tools[draft.tool].writes and tool_intent(choice.tool) is Intent.CHANGE
        return None if amending and changes_draft else choice

    async def _start(self, choice: ToolChoice) -> ModelReply:
        tool, empty = choice.tool, DraftCall(tool=choice.tool.name)
        if self._may_be_general(choice):
            interrupted = self._state.draft
            considered = DraftCall(tool=tool.name, waits_for=KNOWLEDGE, fit=choice.fit)
            waiting = interrupted if interrupted and interrupted.asked else considered
            if search := self._search(waiting):
                return search
        draft = await self._fill(empty)
        reply = await self._planner.call_or_ask(draft)
        sent = self._state.sent(tool.name)
        if tool.writes and sent and draft == empty and reply.text and reply.opaque:
            # With no new value, "is that sorted?" and "one more, please" look alike.
            done = self._planner.already_sent(sent[-1])
            return replace(reply, text=f"{done}\n\n{self._phrases.for_another} {reply.text}")
        return reply

    def _may_be_general(self, choice: ToolChoice) -> bool:
        if tool_choice.has_values_for(self._message, choice.tool, self._today):
            return choice.fit < LIKELY and intents.asks_about_the_business(self._message)
        return choice.fit < LIKELY or intents.is_question(self._message)

    async def _after_built_in(self, finished: FinishedCall) -> tuple[ModelReply, bool]:
        """Return the reply and whether to report the result. A tool that fits better takes over."""
        call, result = finished
        draft, found = self._state.draft, await self._quote(finished)
        if draft and draft.tool in self._tools:
            if draft.asked:
                return await self._planner.call_or_ask(draft), True
            question, tool = self._state.said[-1], self._tools[draft.tool]
            # "And who handles it?" goes on from the last result.
            goes_on = intents.refers_back(question) and not tool.writes
            ready = goes_on and (not found or intents.is_pronoun_follow_up(question))
            ready = ready and tool in self._planner.ready_tools()
            if ready or tool_choice.prefers_tool(
                question, tool, draft.fit, found.fit if found else None, self._today
            ):
                filled = await self._filler.fill(DraftCall(tool=tool.name), tool, question)
                return await self._planner.call_or_ask(filled), False
        described = result.outcome == "ok" and builtin.describe_result(finished, self._phrases)
        if found or described or call.tool == HANDOFF:
            return ModelReply(), True
        if call.tool == KNOWLEDGE and is_pleasantry(self._state.said[-1]):
            return self._offer_tools(self._phrases.hello), False
        return self._offer_person(""), True

    async def _quote(self, finished: FinishedCall) -> Quote | None:
        call, result = finished
        if call.tool != KNOWLEDGE or result.outcome != "ok" or isinstance(call.arguments, str):
            return None
        passages = builtin.passages(finished)
        return await best_quote(passages, call.arguments["query"], self._similarity, self._phrases)

    async def _report(self, finished: FinishedCall) -> str:
        (call, result), phrases = finished, self._phrases
        if call.tool in BUILT_IN and result.outcome == "ok":
            found = await self._quote(finished)
            nothing = {KNOWLEDGE: phrases.no_answer, IMAGE: phrases.no_image, PAST: phrases.no_past}
            text = found.text if found else builtin.describe_result(finished, phrases)
            return text or nothing.get(call.tool, phrases.done)
        tool = self._tools.get(call.tool)
        writes = bool(tool and tool.writes)
        if writes and self._state.for_staff:  # it was not sent, and is theirs to do
            return phrases.will_see_to_it
        return report_result(result, phrases, writes=writes)

    def _requested_built_in(self) -> str | None:
        if PAST in self._built_in and intents.asks_about_the_past(self._message):
            return PAST
        word = intents.requested_image(self._message) if IMAGE in self._built_in else None
        # Where photos are the business, its own tools have the first claim.
        own = " ".join(f"{tool.title} {tool.description}" for tool in self._tools.values())
        return IMAGE if word and not stems(word) & stems(own) else None

    async def _choose(self) -> ToolChoice | None:
        picks = tool_choice.picks_option(self._message, self._today)
        return await choose_tool(
            list(self._tools.values()),
            self._message,
            self._today,
            self._similarity,
            self._prompter,
            next_tools=self._planner.next_tools() if picks else [],
            ready_tools=self._planner.ready_tools(),
        )

    async def _fill(self, draft: DraftCall) -> DraftCall:
        return await self._filler.fill(draft, self._tools[draft.tool], self._message)

    def _hand_off(self, reason: str) -> ModelReply:
        summary = builtin.handoff_summary(self._state)
        return call_reply(HANDOFF, {"reason": reason, "summary": summary})

    def _search(self, waiting: DraftCall | None) -> ModelReply | None:
        if KNOWLEDGE not in self._built_in:
            return None
        return with_draft(waiting, call_reply(KNOWLEDGE, {"query": self._message}))

    def _offer_person(self, opening: str) -> ModelReply:
        if HANDOFF not in self._built_in:
            return ModelReply(opening)
        text = f"{opening} {self._phrases.offer_person}".strip()
        return ModelReply(text, opaque=DraftCall(tool=HANDOFF).to_opaque())

    def _offer_tools(self, opening: str) -> ModelReply:
        titles = ", ".join(tool.title for tool in self._tools.values())
        offer = self._phrases.offer.format(titles=titles) if titles else ""
        return ModelReply(f"{opening} {offer}".strip())
