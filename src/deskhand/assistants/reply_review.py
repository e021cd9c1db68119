"""Reviews what a model proposes before a customer sees it, and says why it cannot stand."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from deskhand.assistants.prompt import LAST_STEP, Correction
from deskhand.assistants.references import KnownReferences, is_web_address
from deskhand.base.jsontext import compact_json, named_leaves
from deskhand.llm.interface import (
    AssistantCalled,
    CustomerFile,
    CustomerSaid,
    ModelCall,
    ModelReply,
    ModelRequest,
)
from deskhand.llm.local.native import REPLY_TOOL
from deskhand.llm.markup import has_call_markup
from deskhand.tools.arguments.local_times import parse_moment
from deskhand.tools.fields.slugs import BUILT_IN

_FRAMING = re.compile(
    r"server_context|</?tool(?:s|_response)>|\bOutcome: (?:ok|invalid|refused|failed|unknown)\b"
    r"|\bNot sent(?: yet)?: the|DDT(?:hh|HH)|<[|｜]\w+[|｜]>"
)
_IDENTIFIER = re.compile(r"\b[a-z][a-z\d]*(?:_[a-z\d]+|[A-Z][a-z\d]+)+\b", re.ASCII)
_CALL_AS_DATA = re.compile(r"""["'](?:name|tool)["']\s*:\s*["']([\w-]+)|\b([\w-]+)\((?:\w+=|\{)""")
_NOTE = re.compile(r'"note":"([^"]*)"')  # in a built-in tool's result
_SENTENCE = re.compile(r"[A-Z][^.]{35,200}")  # a shorter one could be said by chance
_WITH_OFFSET = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]{5,}(?:Z|[+-]\d\d:?\d\d)")
_MAX_NAMED = 5
_UNLESS_IN_AN_IMAGE = " If you have read it in an image, give the same answer again."


def _sentences(notes: Iterable[str]) -> set[str]:
    return {sentence for note in notes for sentence in _SENTENCE.findall(note)}


_FIXED_NOTES = _sentences([LAST_STEP, *Correction])


@dataclass(frozen=True)
class Objection:
    """Why a reply cannot be used."""

    for_model: str
    for_staff: str
    may_call: bool = True  # False where only the customer can help


NO_ANSWER = Objection(Correction.NO_ANSWER, "The model wrote no answer, or only its reasoning.")
_CALL_IN_TEXT = Objection(
    Correction.CALL_IN_TEXT,
    "The model wrote a tool call as text. Its server may need tool calling switched on.",
)
_INTERNAL = Objection(
    Correction.INTERNAL,
    "The model put names or notes into its reply that are not meant for customers.",
)


class ReplyReview:
    """Judges replies by the request that they answer."""

    def __init__(self, request: ModelRequest) -> None:
        self._request = request
        self._references = KnownReferences(request.instructions, self._all_texts())
        self._judged: tuple[str, Objection | None] = "", None  # the stream may have asked already
        self._saw_images = False  # the model of the latest reply did
        self._questioned: set[str] = set()

    def object_to_text(self, text: str) -> Objection | None:
        """Return why a customer must not read a text, or the start of one."""
        if self._judged[0] != (text := text.rstrip()):
            self._judged = text, self._judge(text)
        return self._judged[1]

    def _judge(self, text: str) -> Objection | None:
        may_be_data = ":" in text or "(" in text
        called = {"".join(names) for names in _CALL_AS_DATA.findall(text)} if may_be_data else ()
        if has_call_markup(text) or any(tool.name in called for tool in self._request.tools):
            return _CALL_IN_TEXT
        names = (name for name in _IDENTIFIER.findall(text) if name in self._internal_names)
        if any(each not in self._public_text for each in (*_FRAMING.findall(text), *names)):
            return _INTERNAL
        if any(sentence in text for sentence in self._notes):
            return _INTERNAL
        if not (references := self._find_invented(text)):
            return None
        invented = ", ".join(references[:_MAX_NAMED])
        return Objection(
            Correction.INVENTED.format(invented) + _UNLESS_IN_AN_IMAGE * self._saw_images,
            f"The model made up a link, an address or a reference.\n({invented[:300]})",
        )

    def _find_invented(self, text: str) -> list[str]:
        """Return the references that nothing gave. An image may hold any, but seldom a link."""
        unknown = self._references.find_invented(text)
        if not self._saw_images:
            return unknown
        return [each for each in unknown if is_web_address(each) and each not in self._questioned]

    def object_to(self, reply: ModelReply, is_first: bool) -> Objection | None:
        """Return why a reply cannot stand. Text beside calls is optional, and not judged here."""
        if reply.images_seen or self._saw_images:
            self._saw_images, self._judged = bool(reply.images_seen), ("", None)
        if not reply.calls:
            objection = self.object_to_text(reply.text)
            if objection and self._saw_images:
                self._questioned.update(self._find_invented(reply.text))
            return objection
        if reply.guesses_values and (guessed := self._find_guessed(reply)):
            # Another tool needs something to go by, such as an e-mail address.
            has_lead = bool(KnownReferences("", []).find_invented(self._public_text))
            return Objection(
                Correction.GUESSED.format(guessed),
                "The model made up a value for a tool.",
                may_call=has_lead and is_first and not reply.unsure_of,
            )
        captions = (_argument(call, "caption") for call in reply.calls if call.tool == "sendImage")
        return next(filter(None, map(self.object_to_text, captions)), None)

    def question_offsets(self, reply: ModelReply) -> str | None:
        """Return a question for the model if it seems to have given a local time a wrong offset."""
        zone = self._request.now.tzinfo
        for call in reply.calls:
            for name, value in named_leaves(call.arguments):
                moment = parse_moment(value) if isinstance(value, str) else None
                if moment and moment.tzinfo and self._has_doubtful_offset(moment, reply):
                    meant, local = moment.replace(tzinfo=zone), moment.astimezone(zone)
                    return Correction.OFFSET.format(name, value, local, meant, meant.isoformat())
        return None

    def _find_guessed(self, reply: ModelReply) -> str:
        """Name the arguments that hold a reference which neither a person nor a result gave."""
        known = KnownReferences(self._request.instructions, [self._public_text])
        leaves = (leaf for call in reply.calls for leaf in named_leaves(call.arguments))
        texts = ((k, v) for k, v in leaves if isinstance(v, str) and not parse_moment(v))
        invented = [name for name, text in texts if known.find_invented(text)]
        return ", ".join(dict.fromkeys([*invented, *reply.unsure_of]))

    def _has_doubtful_offset(self, moment: datetime, reply: ModelReply) -> bool:
        zone = self._request.now.tzinfo
        local = moment.replace(tzinfo=zone)
        # UTC is also the zone of an assistant that was never told its own.
        if local.utcoffset() == moment.utcoffset() or str(zone) == str(UTC):
            return False
        if not 1900 < moment.year < 9000:  # a placeholder, which would overflow
            return False
        if moment in map(parse_moment, _WITH_OFFSET.findall(self._public_text)):
            return False  # it was copied
        seasons = (local.replace(month=month, day=1).utcoffset() for month in (1, 7))
        is_other_season = moment.utcoffset() in seasons
        is_unconverted = self._was_said(moment) and not self._was_said(moment.astimezone(zone))
        return reply.guesses_values or is_other_season or is_unconverted

    def _was_said(self, moment: datetime) -> bool:
        hours = f"{moment.hour}|{moment.hour % 12 or 12}"
        return bool(re.search(rf"(?<![\d:-])0?(?:{hours})(?![\d-])", self._public_text))

    @cached_property
    def _notes(self) -> set[str]:
        """The sentences that the server addresses to the model. A small one copies them out."""
        notes = []
        for item in self._request.history:
            for result in item.results if isinstance(item, AssistantCalled) else ():
                if result.outcome == "invalid" or result.awaits_consent:
                    notes.append(result.text.rpartition("\n")[2])
                elif result.tool in BUILT_IN:
                    notes += _NOTE.findall(result.text)
        return _FIXED_NOTES | _sentences(notes)

    @cached_property
    def _internal_names(self) -> set[str]:
        tools = self._request.tools
        parameters = (name for tool in tools for name in tool.parameters.get("properties", ()))
        # The business's instructions may use a parameter's name as a word of its own.
        own = (name for name in parameters if name not in self._request.instructions)
        files = (file.id for file in self._request.files)
        return {REPLY_TOOL, *(tool.name for tool in tools), *own, *files}

    @cached_property
    def _public_text(self) -> str:
        """What the customer wrote or sent, and what the business's systems and documents say."""
        texts = []
        for item in self._request.history:
            if isinstance(item, CustomerSaid):
                texts += [item.text, *map(_file_text, item.files)]
            elif isinstance(item, AssistantCalled):
                texts += [e.text for e in item.results if e.outcome == "ok" or e.rejection]
        return "\n".join(texts)

    def _all_texts(self) -> Iterator[str]:
        for item in reversed(self._request.history):
            if not isinstance(item, AssistantCalled):
                yield item.text
                yield from map(_file_text, item.files) if isinstance(item, CustomerSaid) else ()
                continue
            for call, result in zip(item.calls, item.results, strict=True):
                if result.outcome == "invalid":  # that quotes the model
                    continue
                yield f"{result.text}\n{result.told or ''}"
                # The model wrote these, so they count once a backend or the customer has them.
                if call.tool not in BUILT_IN:
                    yield compact_json(call.arguments)
        for tool in self._request.tools:
            yield f"{tool.description}\n{compact_json(tool.parameters)}"


def _file_text(file: CustomerFile) -> str:
    return f"{file.name or ''}\n{file.text}"


def _argument(call: ModelCall, name: str) -> str:
    return str(call.arguments.get(name, "")) if isinstance(call.arguments, dict) else ""
