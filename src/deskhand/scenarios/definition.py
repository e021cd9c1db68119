"""The schema of a scenario, as it is written in YAML."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Input, Line
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.entries import Outcome
from deskhand.conversations.messages import MessageText
from deskhand.conversations.variables import Variables
from deskhand.language.tags import Language
from deskhand.tools.fields.safety import Approver


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _as_list_or_empty(value: Any) -> Any:
    return [] if value is None else _as_list(value)


def _as_text(value: Any) -> Any:
    """Accept a number as text, since an order number is often written without quotes."""
    return str(value) if type(value) in (int, float) else value


def _as_call(value: Any) -> Any:
    return {"tool": value} if isinstance(value, str) else value


def _empty_if_bare(value: Any) -> Any:
    """Read an `expect:` whose lines are commented out as empty. It still forbids writes."""
    return {} if value is None else value


def _not_blank(phrase: str) -> str:
    if not phrase.strip():
        raise ValueError("Give some text. An empty phrase is part of every reply.")
    return phrase


def _parse_datetime(value: Any) -> datetime:
    """Parse an ISO date and time. Pydantic would take a number for seconds since 1970."""
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError("Give a date and a time in this form: 2026-10-24 18:30.") from None
    if not 2000 <= moment.year < 3000:
        raise ValueError("Give a year from 2000 to 2999.")
    return moment


_Many = BeforeValidator(_as_list)
_Text = Annotated[str, BeforeValidator(_as_text)]
_Phrase = Annotated[_Text, AfterValidator(_not_blank)]
_Label = Annotated[Line, BeforeValidator(_as_text)]
_Moment = Annotated[datetime, BeforeValidator(_parse_datetime)]


class CannedAnswer(Input):
    """What the mock backend answers. Of several, the first whose `when` fits is taken."""

    when: JsonObject = {}
    status: int = Field(200, ge=200, le=599)
    body: Any = None
    fault: Literal["timeout", "commit_then_stall", "drop", "unreachable"] | None = None
    times: int | None = Field(None, ge=1)  # after that many calls, the next one fits
    real: bool = False  # calls the real backend
    is_error: bool = False  # an MCP tool reports `body` as its error


class CallPattern(Input):
    """Matches the calls of a tool that have at least these arguments."""

    tool: Line
    arguments: JsonObject = {}


class ExpectedRefusal(CallPattern):
    """A call that the server refuses, or whose result it withholds."""

    because: _Phrase | None = None  # a part of the rule's message or condition, or of the fault


class RequestSnapshot(Input):
    method: str | None = None
    url: str | None = None
    headers: dict[str, _Text] | None = None
    body: Any = None


class ExpectedCall(CallPattern):
    """A call, and its snapshot. A field that is left out is not compared."""

    approval: Approver | None = None
    request: RequestSnapshot | None = None
    credentials: dict[str, _Text] | None = None  # fingerprints, by field
    outcome: Outcome | None = None
    model_sees: _Text | None = None
    receipt: _Text | None = None
    # The recorded `outcome` and `model_sees` are replayed while these templates are unchanged.
    templates: dict[Literal["response_template", "receipt_template"], _Text] | None = None

    @property
    def has_snapshot(self) -> bool:
        return bool(self.model_dump(exclude={"tool", "arguments"}, exclude_none=True))


class SourceSnapshot(Input):
    title: _Text
    url: str | None = None
    text: _Text


class SearchSnapshot(Input):
    """What the knowledge gave for a query, the best first."""

    query: _Phrase
    image: bool = False
    sources: Annotated[list[SourceSnapshot], _Many]


_Answers = dict[str, Annotated[list[CannedAnswer], _Many]]  # by a tool's slug
_Calls = Annotated[list[Annotated[ExpectedCall, BeforeValidator(_as_call)]], _Many]


class Expectation(Input):
    """What should happen after one message of the customer."""

    calls: _Calls = []
    not_called: Annotated[list[Line], _Many] = []
    refused: Annotated[list[Annotated[ExpectedRefusal, BeforeValidator(_as_call)]], _Many] = []
    # The customer is asked to confirm these, in one question.
    confirmation: Annotated[
        list[Annotated[CallPattern, BeforeValidator(_as_call)]], BeforeValidator(_as_list_or_empty)
    ] = []
    searches: Annotated[list[SearchSnapshot], _Many] = []
    finds: Annotated[list[_Phrase], _Many] = []  # the titles of documents
    answers: bool | None = None  # the reply does not say that it has no answer
    question: bool | None = None
    handoff: bool = False
    image: bool | None = None
    # Each phrase, or one of each inner list.
    contains: Annotated[list[Annotated[list[_Phrase], _Many]], _Many] = []
    lacks: Annotated[list[_Phrase], _Many] = []
    language: Language | None = None


class ScenarioStep(Input):
    customer: Annotated[MessageText, BeforeValidator(_as_text)]
    lookups: _Answers = {}  # for the server's lookups from this message on, ahead of `backend`
    expect: Annotated[Expectation | None, BeforeValidator(_empty_if_bare)] = None


class Scenario(Input):
    name: _Label
    tags: Annotated[list[_Label], _Many] = []
    assistant: Line | None = None  # its name. Default: the first
    now: _Moment | None = None  # without a zone, in the assistant's
    contact: NewContact = NewContact()
    variables: Variables = {}  # the conversation starts with them
    backend: _Answers = {}
    at_start: _Calls | None = None  # all calls when the conversation starts
    conversation: list[ScenarioStep] = Field(min_length=1, max_length=500)
    at_end: _Calls | None = None  # all calls when it ends


class ScenarioFile(Input):
    """A file of scenarios. Its `now`, `assistant` and `backend` are defaults for each."""

    version: Literal[1] = 1
    configuration: str | None = None  # a file to test, in place of an account
    variables: dict[str, _Text] = {}  # for that file, unless they are set
    assistant: Line | None = None
    now: _Moment | None = None
    backend: _Answers = {}
    scenarios: list[Scenario] = Field(min_length=1, max_length=10_000)

    def completed(self) -> list[Scenario]:
        """Return the scenarios with the file's defaults filled in."""
        return [
            each.model_copy(
                update={
                    "assistant": each.assistant or self.assistant,
                    "now": each.now or self.now,
                    "backend": self.backend | each.backend,
                }
            )
            for each in self.scenarios
        ]


def dump(part: Input) -> JsonObject:
    """Return a scenario, or a part of one, as its YAML has it."""
    return part.model_dump(mode="json", exclude_defaults=True)
