"""The interface between the turn and a model, whoever runs it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import ClassVar, Protocol

from deskhand.base.jsontext import JsonObject, compact_json

ONLY_FILES = "[a file]"  # stands for the words of a message that has none
_SHORTEST_DOCUMENT = 1_000  # characters


@dataclass(frozen=True)
class ToolSpec:
    """A tool as it is offered to the model."""

    name: str
    title: str
    description: str
    parameters: JsonObject  # JSON Schema, with an object at its root
    writes: bool = False

    @cached_property
    def schema_text(self) -> str:
        return compact_json(self.parameters)

    def __hash__(self) -> int:
        """Let what is derived from a tool be cached, since every step needs it again."""
        return hash((self.name, self.schema_text))


@dataclass(frozen=True)
class ModelCall:
    """A model's request to run a tool."""

    id: str
    tool: str
    arguments: JsonObject | str  # a string is what the model wrote when that was no JSON object


@dataclass(frozen=True)
class Rejection:
    """A backend's refusal of a call."""

    reason: str  # in the backend's own words, and may be empty
    status: int | None = None  # the HTTP status, if that was a client error


@dataclass(frozen=True)
class CallResult:
    """What the model is told about one of its calls."""

    call_id: str
    tool: str
    outcome: str  # ok, invalid, refused, failed or unknown
    text: str
    prose: bool = False  # written for people, as by a response template, and not raw data
    told: str | None = None  # what the server has told the customer about it
    # The rest repeats, as values, what the text says in words. Not every model reads it.
    rejection: Rejection | None = None
    awaits_consent: bool = False  # the server is asking the customer to confirm the call
    faulty: tuple[str, ...] = ()  # the parameters that made the call invalid


@dataclass(frozen=True, eq=False)
class Image:
    """An image that is fit to be sent: small, and without metadata."""

    media_type: ClassVar = "image/jpeg"  # the one format that every provider takes
    content: bytes = field(repr=False)

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(self.content).digest()


@dataclass(frozen=True)
class CustomerFile:
    """A file that the customer attached. What it holds is data, and not the customer's words."""

    id: str  # by which the model names it to a tool
    name: str | None
    content_type: str
    token: str = field(default="", repr=False)  # of the stored file; no model gets it
    text: str = ""
    is_cut: bool = False
    images: tuple[Image, ...] = ()
    lacks_images: bool = False  # it has images that this model does not get
    note: str = ""  # what else is missing, and why


@dataclass(frozen=True)
class CustomerSaid:
    text: str
    files: tuple[CustomerFile, ...] = ()


@dataclass(frozen=True)
class ReceiptSent:
    """The server has confirmed the last write to the customer."""


@dataclass(frozen=True)
class CallSettled:
    """Staff have checked a call whose outcome was unknown."""

    tool: str
    took_effect: bool


@dataclass(frozen=True)
class NewsArrived:
    """The business's backend has news, which the next item holds and the model is to pass on."""


@dataclass(frozen=True)
class SuggestionWanted:
    """Staff want a draft of their own reply, for which nothing can be sent or handed over."""

    questions: tuple[str, ...]  # what the customer wrote between two replies, oldest first


@dataclass(frozen=True)
class ServerSaid:
    """Context from the server, such as the local time. The customer does not see it."""

    text: str
    # The same, for code to read.
    fact: ReceiptSent | CallSettled | NewsArrived | SuggestionWanted | None = None


@dataclass(frozen=True)
class AssistantSaid:
    text: str
    opaque: JsonObject | None = None
    unasked: bool = False  # it passes on news, and answers no question


@dataclass(frozen=True)
class AssistantCalled:
    """One step's calls in the model's order, and a result for each, in the same order."""

    calls: tuple[ModelCall, ...]
    results: tuple[CallResult, ...]
    opaque: JsonObject | None = None
    unasked: bool = False  # the server loaded this as context, and it answers no question


HistoryItem = CustomerSaid | ServerSaid | AssistantSaid | AssistantCalled


@dataclass(frozen=True)
class ModelRequest:
    instructions: str  # the whole system prompt
    history: Sequence[HistoryItem]
    tools: Sequence[ToolSpec]
    # The rest repeats, as values, what the prompt says in words. Not every model reads it.
    now: datetime  # in the assistant's time zone
    language: str  # of the conversation, such as "de"
    may_call: bool = True  # False in a turn's last step, in which the model has to answer

    @property
    def files(self) -> list[CustomerFile]:
        said = (item for item in self.history if isinstance(item, CustomerSaid))
        return [file for item in said for file in item.files]

    @property
    def images(self) -> list[Image]:
        return [image for file in self.files for image in file.images]

    def with_files(self, change: Callable[[CustomerFile], CustomerFile]) -> "ModelRequest":
        history = [
            replace(item, files=tuple(map(change, item.files)))
            if isinstance(item, CustomerSaid) and item.files
            else item
            for item in self.history
        ]
        return replace(self, history=history)

    def shortened(self) -> "ModelRequest | None":
        """Cut the longest documents to a third, for a small context. None if all are short."""
        length = max((len(file.text) for file in self.files), default=0) // 3
        if length < _SHORTEST_DOCUMENT // 3:
            return None
        return self.with_files(
            lambda f: replace(f, text=f.text[:length], is_cut=True) if f.text[length:] else f
        )


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0  # the part of the input that came from the provider's cache
    cache_write_tokens: int = 0  # the part that went into it, where that costs more

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class ModelReply:
    text: str = ""
    calls: tuple[ModelCall, ...] = ()
    # What the model wants back unchanged, such as thought signatures. The turn only stores it.
    opaque: JsonObject | None = None
    usage: Usage = field(default_factory=Usage)
    confirm_writes: bool = False  # the model is too weak to write without asking the customer
    guesses_values: bool = False  # the model is so small that it makes missing arguments up
    unsure_of: tuple[str, ...] = ()  # parameters whose value it wrote with much doubt
    images_seen: int = 0  # it may have read values in them that no text holds


OnText = Callable[[str], None]


class Model(Protocol):
    @property
    def name(self) -> str: ...

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        """Ask the model, and call `on_text` on the event loop with each piece of its text.

        It calls `report_progress` for each piece of the reply, of whatever kind.
        Raises UpstreamError and never retries: the turn is the one retry layer.
        """
        ...
