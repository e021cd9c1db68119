"""The model seam for a model without tool calling."""

from dataclasses import replace
from uuid import uuid4

from deskhand.llm.guided.draft import Draft
from deskhand.llm.guided.filling import fill
from deskhand.llm.guided.history import Finished, Situation
from deskhand.llm.guided.parameters import Kind, can_fill, parameters_of
from deskhand.llm.guided.phrases import phrases_for
from deskhand.llm.guided.prompts import GREETING, OTHER, THANKS, Prompts
from deskhand.llm.guided.replies import question, report
from deskhand.llm.guided.words import find_codes, find_quote, shape_of, whole, yes_or_no
from deskhand.llm.local.engine_seam import Engine
from deskhand.llm.seam import Call, ModelReply, ModelRequest, OnText, ToolSpec

_GIVES_UP = whole(
    r"never ?mind|forget (?:it|that)|cancel (?:it|that)|no,? thanks?|^(?:cancel|stop|no|nein)\W*$|"
    r"abbrechen|vergiss (?:es|das)|vergessen sie (?:es|das)|doch nicht|nein,? danke"
)
_LONGEST_PLAIN_ANSWER = 8  # words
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
        return replace(reply, usage=prompts.usage)


class _Step:
    def __init__(self, request: ModelRequest, prompts: Prompts) -> None:
        self._now = request.now
        self._prompts = prompts
        self._tools = {tool.name: tool for tool in request.tools if can_fill(tool)}
        self._say = phrases_for(request.language)
        self._situation = Situation.of(request.history)

    async def take(self) -> ModelReply:
        untold = self._situation.untold
        if self._situation.message:
            reply = await self._answer()
        elif untold:
            reply = self._ask_again(untold[-1])
        else:
            reply = self._small_talk(GREETING)
        if reply.calls:
            return reply
        parts = [*map(self._report, untold), reply.text]
        return replace(reply, text="\n\n".join(dict.fromkeys(filter(None, parts))))

    async def _answer(self) -> ModelReply:
        message, draft = self._situation.message, self._situation.draft
        if draft and draft.tool in self._tools:
            return await self._continue(draft, message)
        again = self._same_lookup_again(message)
        if again and len(message.split()) <= _LONGEST_FOLLOW_UP:
            return self._call_or_ask(again)
        choice = await self._choose(message)
        return self._call_or_ask(again) if again and choice == OTHER else await self._start(choice)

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
        if _GIVES_UP.search(message) and not says_no:
            return ModelReply(self._say.dropped)
        choice = None
        if "?" in message or len(message.split()) > _LONGEST_PLAIN_ANSWER:
            choice = await self._choose(message)
            if "?" in message and self._is_other_tool(choice, draft):
                return await self._start(choice)
        filled = await self._fill(draft)
        if filled != draft:
            return self._call_or_ask(filled)
        choice = choice or await self._choose(message)
        if self._is_other_tool(choice, draft):
            return await self._start(choice)
        if isinstance(choice, str) and (choice == THANKS or "?" in message):
            # The question stays open, but is not pressed.
            return replace(self._small_talk(choice), opaque=draft.to_opaque())
        return self._call_or_ask(draft)

    @staticmethod
    def _is_other_tool(choice: ToolSpec | str, draft: Draft) -> bool:
        return isinstance(choice, ToolSpec) and choice.name != draft.tool

    async def _start(self, choice: ToolSpec | str) -> ModelReply:
        if isinstance(choice, str):
            return self._small_talk(choice)
        empty = Draft(tool=choice.name)
        draft = await self._fill(empty)
        reply = self._call_or_ask(draft)
        sent = self._situation.sent(choice.name)
        if choice.writes and sent and draft == empty and reply.opaque:
            # With no new value, "is that sorted?" and "one more, please" look alike.
            text = f"{self._already(sent[-1])}\n\n{self._say.for_another} {reply.text}"
            return replace(reply, text=text)
        return reply

    async def _choose(self, message: str) -> ToolSpec | str:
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
        return ModelReply(calls=(Call(f"call_{uuid4().hex}", tool.name, arguments),))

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
        tool = self._tools.get(call.tool)
        return report(result, self._say, writes=bool(tool and tool.writes))

    def _already(self, finished: Finished) -> str:
        return f"{self._say.already_done} {self._report(finished)}"

    def _small_talk(self, label: str) -> ModelReply:
        if label == THANKS:
            return ModelReply(self._say.welcome)
        opening = self._say.hello if label == GREETING else self._say.cannot_help
        titles = ", ".join(tool.title for tool in self._tools.values())
        return ModelReply(
            f"{opening} {self._say.offer.format(titles=titles)}" if titles else opening
        )
