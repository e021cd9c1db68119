"""Derives from a conversation's log how it turned out, and which questions stayed open.

It needs no model. Calls, approvals and handoffs are facts of the log. Whether a message asks,
complains or admits ignorance is told from its wording, by `language/dialogue_acts.py`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from deskhand.actions.similarity import have_same_subject
from deskhand.actions.verdicts import found_nothing, waits_for
from deskhand.analytics.requests import Request, Requests
from deskhand.channels.messaging.deliveries import NOT_DELIVERED
from deskhand.conversations.entries import (
    ApprovalChange,
    Entry,
    Message,
    Note,
    OwnerChange,
    Rating,
    Score,
    Settlement,
    ToolCall,
    ToolResult,
)
from deskhand.conversations.unanswered import asks_for_person
from deskhand.language.dialogue_acts import read_customer, topic_words
from deskhand.tools.fields.slugs import HANDOFF, WITHDRAW

VERSION = 2  # raise it when `assess` changes, and stored conversations are counted again
MAX_OPEN_QUESTIONS = 5  # of one conversation, so that one visitor cannot fill the list of gaps
_MAX_STAFF_REPLIES = 5  # for one question
_LOOK_BACK = 20  # earlier failures or handoffs that anything is compared with, to stay linear
_NOT_JUDGED = (HANDOFF, WITHDRAW, "searchPreviousConversations")
# How the stored results of the built-in searches begin when they are empty.
_EMPTY = {"searchKnowledge": '{"passages":[]', "sendImage": '{"sent":false'}

ConversationOutcome = Literal["resolved", "unanswered", "handed_over", "no_request"]
HandoffReason = Literal[
    "customer_asked", "assistant_decided", "rule", "fault", "staff_decision", "staff_stepped_in"
]
GapReason = Literal["nothing_found", "no_answer", "handoff", "bad_rating"]


@dataclass(frozen=True)
class OpenQuestion:
    """A question of the customer's that the assistant did not settle."""

    seq: int  # of the customer's message
    at: datetime
    text: str  # the customer's own words
    reason: GapReason
    staff_reply_seqs: tuple[int, ...] = ()  # the messages with which staff answered it


@dataclass(frozen=True)
class Assessment:
    outcome: ConversationOutcome
    handoff_reason: HandoffReason | None = None  # exactly if it was handed over
    rating: Score | None = None
    to_first_answer: timedelta | None = None  # from the customer's first message
    to_person: timedelta | None = None  # from the handoff to staff's first message
    open_questions: tuple[OpenQuestion, ...] = ()


def assess(entries: Sequence[Entry]) -> Assessment:
    """Judge consecutive entries of one conversation, as they stand now."""
    reader = _Reader()
    for entry in entries:
        reader.read(entry)
    reason = reader.handoff_reason()
    shortfalls = _not_made_good(reader.requests.all)
    return Assessment(
        outcome="handed_over" if reason else _outcome(reader, shortfalls),
        handoff_reason=reason,
        rating=reader.rating,
        to_first_answer=reader.to_first_answer,
        to_person=reader.to_person(),
        open_questions=_open_questions(reader, shortfalls),
    )


@dataclass
class _Handoff:
    """A time for which staff had the conversation."""

    reason: HandoffReason
    at: datetime
    request: Request | None  # that it is about
    replies: list[tuple[Entry, Message]] = field(default_factory=list)  # staff's, to that request
    has_moved_on: bool = False  # the customer has asked staff something else

    @property
    def has_open_question(self) -> bool:
        return bool(self.request and self.request.wordings and not self.request.succeeded)


@dataclass(frozen=True)
class _Call:
    """A call that has ended, with where in the conversation it was made."""

    entry: ToolCall
    result: ToolResult
    request: Request | None
    last_message: int  # the position of the customer's

    def is_made_good_by(self, success: "_Call") -> bool:
        """Return whether a later success takes the place of this failure."""
        result, is_read = self.result, not self.result.action
        has_wrong_values = result.outcome == "invalid" or result.rejected or found_nothing(result)
        if success.entry.tool != self.entry.tool:  # the assistant found another way to the facts
            if success.entry.tool in _EMPTY:
                return False  # a document does not stand in for a record that was not found
            is_enough = has_wrong_values or bool(success.result.action)
            return is_read and is_enough and success.request is self.request
        if have_same_subject(self.entry.arguments, success.entry.arguments):
            return True
        # Unless the customer has corrected it, a success for order 2 does nothing for order 1.
        is_corrected = result.outcome == "invalid" or success.last_message > self.last_message
        return has_wrong_values and is_corrected


class _Reader:
    """Goes through a log once, and keeps what decides its outcome."""

    def __init__(self) -> None:
        self.requests = Requests()
        self.handoffs: list[_Handoff] = []
        self.failures: list[_Call] = []  # that nothing has made good
        self.approvals: dict[int, ApprovalChange] = {}  # that the customer has not taken back
        self.rating: Score | None = None
        self.rated: Request | None = None
        self.to_first_answer: timedelta | None = None
        self.undelivered = False  # the last answer did not reach the customer
        self._began: datetime | None = None
        self._last_message = 0  # the position of the customer's
        self._calls: dict[int, ToolCall] = {}
        self._with_staff: _Handoff | None = None
        self._note: Note | None = None  # the one just read, which explains a handoff
        self._sent_command = False
        self._has_settlement = False
        self._was_interim = False

    def read(self, entry: Entry) -> None:
        match body := entry.body:
            case Message(author="customer"):
                self._customer_wrote(entry, body)
            case Message(author="staff"):
                self._staff_wrote(entry, body)
            case Message():
                self._we_wrote(entry, body)
            case ToolCall(trigger="model"):  # start and end tools are not the customer's request
                self._calls[entry.seq] = body
                self.requests.assistant_called()
            case ToolResult() if call := self._calls.get(body.call_seq):
                self._call_ended(call, body)
            case ApprovalChange():
                self._approval_changed(body)
            case OwnerChange():
                self._owner_changed(entry, body)
            case Settlement():
                recent = self.failures[-_LOOK_BACK:]  # an end tool's are not among them
                self._has_settlement |= any(each.entry.tool == body.tool for each in recent)
            case Note(author="system") if body.text.startswith(NOT_DELIVERED):
                self.undelivered |= not self._was_interim
            case Rating():
                self.rating, self.rated = body.score, self.requests.last
        self._note = body if isinstance(body, Note) else None

    def _customer_wrote(self, entry: Entry, message: Message) -> None:
        self._began, self._last_message = self._began or entry.at, entry.seq
        self._sent_command |= asks_for_person(message.text)
        handoff = self._with_staff
        if handoff and handoff.replies and handoff.request:
            handoff.has_moved_on |= read_customer(message.text).act == "question"
            return
        self.requests.customer_wrote(entry, message)
        if handoff and not handoff.has_open_question:  # they may say only now what it is about
            handoff.request = self.requests.find_unsettled()

    def _staff_wrote(self, entry: Entry, message: Message) -> None:
        self._note_answer(entry)
        # These entries may begin after the change of owner.
        handoff = self._with_staff or self._begin_handoff(entry, "staff_stepped_in")
        if not handoff.has_moved_on and len(handoff.replies) < _MAX_STAFF_REPLIES:
            handoff.replies.append((entry, message))

    def _we_wrote(self, entry: Entry, message: Message) -> None:
        self._was_interim = message.interim
        if message.interim or message.update_seq:
            return
        is_about_request = message.notice or message.approval_id or message.call_seq
        if message.author == "assistant" or is_about_request or not self._with_staff:
            self._note_answer(entry)  # the notice of a handoff is none
        if message.author == "assistant" and not message.call_seq:
            self.undelivered = False
            self.requests.assistant_wrote(message)

    def _note_answer(self, entry: Entry) -> None:
        if self._began and self.to_first_answer is None:
            self.to_first_answer = _between(self._began, entry.at)

    def _call_ended(self, entry: ToolCall, result: ToolResult) -> None:
        call = _Call(entry, result, self.requests.last, self._last_message)
        if entry.tool in _NOT_JUDGED:
            return
        if entry.tool not in _EMPTY:
            self.requests.own_call_ended()
        if entry.tool in _EMPTY and result.text.startswith(_EMPTY[entry.tool]):
            self.requests.found_nothing(str(entry.arguments.get("query", "")))
        elif result.outcome == "ok":
            self._call_succeeded(call)
        elif awaited := waits_for(result):
            self.requests.server_asked()
            if awaited not in ("customer", "staff"):  # for those, the approval tells the rest
                self.failures.append(call)  # until the proof is given, and the call made again
        else:
            self.failures.append(call)
            self.requests.call_failed()

    def _call_succeeded(self, call: _Call) -> None:
        recent, self.failures[-_LOOK_BACK:] = self.failures[-_LOOK_BACK:], []
        for each in recent:
            if not each.is_made_good_by(call):
                self.failures.append(each)
            elif each.request:
                each.request.make_good()
        if call.result.action:
            self.requests.action_succeeded()
        else:
            self.requests.found()

    def _approval_changed(self, change: ApprovalChange) -> None:
        is_declined = change.by == "customer" and change.status == "declined"
        if is_declined or change.reason == "withdrawn":
            self.requests.dropped()
        if is_declined or change.reason in ("withdrawn", "replaced"):
            self.approvals.pop(change.approval_id, None)
        else:
            self.approvals[change.approval_id] = change

    def _owner_changed(self, entry: Entry, change: OwnerChange) -> None:
        if change.owner == "staff" and change.reason == "manual":
            self._begin_handoff(entry, "staff_stepped_in")
        elif change.owner == "staff":
            self._begin_handoff(entry, *self._explain_handoff())
        elif handoff := self._with_staff:
            self._with_staff = None
            # The model is back, or staff only had a look, and the assistant goes on by itself.
            if handoff.reason in ("fault", "staff_stepped_in") and not handoff.replies:
                self.handoffs.pop()

    def _begin_handoff(self, entry: Entry, reason: HandoffReason, about: str = "") -> _Handoff:
        self.requests.passed_on()
        self._with_staff = _Handoff(reason, entry.at, self.requests.find_unsettled(about))
        self._sent_command = False
        self.handoffs.append(self._with_staff)
        return self._with_staff

    def _explain_handoff(self) -> tuple[HandoffReason, str]:
        """Return a handoff's reason and the model's words for it, from the note before it."""
        note = self._note
        if note is None or note.alarming:
            return "fault", ""
        if note.author == "system":
            return "customer_asked" if self._sent_command else "rule", ""
        words = note.text.partition("\n")[0].removeprefix("Reason:")  # a summary follows
        was_asked = self.requests.wants_person or read_customer(words).wants_person
        return "customer_asked" if was_asked else "assistant_decided", words

    def handoff_reason(self) -> HandoffReason | None:
        """Return why staff were first needed, if they were. Writing to a customer is no need."""
        for handoff in self.handoffs:
            if self._began or handoff.reason != "staff_stepped_in":
                return handoff.reason
        in_doubt = self._has_settlement or any(e.result.outcome == "unknown" for e in self.failures)
        is_theirs = in_doubt or any(each.by == "staff" for each in self.approvals.values())
        return "staff_decision" if is_theirs and self._began else None

    def to_person(self) -> timedelta | None:
        """Return how long the customer waited for staff. Nobody waits for those who step in."""
        first = next((each for each in self.handoffs if each.reason != "staff_stepped_in"), None)
        if first is None:
            return None
        later = self.handoffs[self.handoffs.index(first) :]
        replies = (entry for each in later for entry, _ in each.replies)
        return next((_between(first.at, entry.at) for entry in replies), None)


def _between(start: datetime, end: datetime) -> timedelta:
    return max(end - start, timedelta())  # a clock may have been set back


def _not_made_good(requests: Sequence[Request]) -> list[Request]:
    """Return the requests that fell short, without those that were asked again and answered."""
    short: list[Request] = []
    for previous, request in zip([None, *requests], requests, strict=False):
        if request.fell_short:
            short.append(request)
        elif request.succeeded:
            short[-_LOOK_BACK:] = [
                each
                for each in short[-_LOOK_BACK:]
                if not ((request.rephrases and each is previous) or request.repeats(each))
            ]
    return short


def _outcome(reader: _Reader, shortfalls: Sequence[Request]) -> ConversationOutcome:
    """Return the outcome of a conversation that needed no staff."""
    requests = reader.requests
    if not (requests.all or requests.wants_person):
        return "no_request"
    speaks_against = (
        shortfalls
        or reader.failures
        or any(each.status != "approved" for each in reader.approvals.values())
        or (requests.last and requests.last.is_hanging)
        or requests.wants_person
        or requests.has_refusal
        or reader.undelivered
        or reader.rating == "bad"
    )
    has_success = any(each.succeeded for each in requests.all)
    return "resolved" if has_success and not speaks_against else "unanswered"


def _open_questions(reader: _Reader, shortfalls: Sequence[Request]) -> tuple[OpenQuestion, ...]:
    found: dict[frozenset[str] | str, OpenQuestion] = {}
    for request, reason in _open_requests(reader, shortfalls):
        if len(found) == MAX_OPEN_QUESTIONS:
            break
        if not (question := request.question):
            continue
        if (key := question.topic or question.text) not in found:
            entry, replies = question.entry, _staff_replies(reader.handoffs, request)
            found[key] = OpenQuestion(entry.seq, entry.at, question.text, reason, replies)
    return tuple(sorted(found.values(), key=lambda each: each.seq))


def _open_requests(
    reader: _Reader, shortfalls: Sequence[Request]
) -> Iterator[tuple[Request, GapReason]]:
    """Yield the requests that stayed open, with the most telling reasons first."""
    yield from ((each, each.lack) for each in shortfalls if each.lack)
    for handoff in reader.handoffs:
        if handoff.request and (handoff.replies or handoff.reason != "staff_stepped_in"):
            yield handoff.request, "handoff"
    is_explained = reader.handoffs or any(each.lack for each in shortfalls)
    if reader.rating == "bad" and reader.rated and not is_explained:
        yield reader.rated, "bad_rating"


def _staff_replies(handoffs: Sequence[_Handoff], request: Request) -> tuple[int, ...]:
    """Return the replies to the handoff that a request ended in, and others that name its topic."""
    asked, topic = request.wordings[0].entry.seq, request.topic
    seqs = [
        entry.seq
        for handoff in handoffs[-_LOOK_BACK:]
        for entry, reply in handoff.replies
        if entry.seq > asked and (handoff.request is request or topic & topic_words(reply.text))
    ]
    return tuple(seqs[:_MAX_STAFF_REPLIES])
