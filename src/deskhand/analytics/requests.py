"""Splits a log into the customer's requests, and follows what the assistant made of each."""

from dataclasses import dataclass, field
from typing import Literal

from deskhand.conversations.entries import Entry, Message
from deskhand.conversations.unanswered import asks_for_person, without_command
from deskhand.language.dialogue_acts import CustomerWords, read_customer, read_reply, topic_words

Progress = Literal[
    "waiting",  # for the assistant's reply
    "asked_back",  # the assistant waits for the customer
    "passed_on",  # to staff
    "answered",
    "done",  # an action succeeded
    "dropped",  # the customer took it back
]
Lack = Literal["nothing_found", "no_answer"]

_MAX_WORDINGS = 8  # kept for one request


@dataclass(frozen=True)
class Wording:
    """A message in which the customer says what they want."""

    entry: Entry
    text: str
    is_question: bool


@dataclass(eq=False)
class Request:
    """One thing that the customer wants, with the details that they give when asked back."""

    wordings: list[Wording] = field(default_factory=list)  # none for a photo or a bare number
    progress: Progress = "waiting"
    empty_search: str | None = None  # the query, while nothing else has been found
    admission: str = ""  # in which the assistant said that it has no answer
    call_failed: bool = False  # so the admission is no sign of missing knowledge
    complained: bool = False
    thanked: bool = False
    rephrases: bool = False

    @property
    def succeeded(self) -> bool:
        return self.progress in ("answered", "done") and not self.fell_short

    @property
    def is_hanging(self) -> bool:
        return self.progress in ("waiting", "asked_back", "passed_on")

    @property
    def fell_short(self) -> bool:
        return self.empty_search is not None or bool(self.admission) or self.complained

    @property
    def lack(self) -> Lack | None:
        """What the assistant's knowledge lacked for it, if anything."""
        if self.empty_search is not None:
            return "nothing_found"
        return "no_answer" if self.fell_short and not self.call_failed else None

    @property
    def question(self) -> Wording | None:
        """The message that stands for it. Of several, that is the one that went unanswered."""
        if len(self.wordings) < 2:
            return next(iter(self.wordings), None)
        missed = topic_words(f"{self.empty_search or ''} {self.admission}")
        return max(self.wordings, key=lambda w: (w.is_question, len(missed & topic_words(w.text))))

    def repeats(self, earlier: "Request") -> bool:
        """Return whether it asks the same again, perhaps with more words or with fewer."""
        if not (self.question and earlier.question):
            return False
        new, old = topic_words(self.question.text), topic_words(earlier.question.text)
        return bool(old) and (old <= new or (len(new) > 1 and new <= old))


class Requests:
    """The requests of one conversation. It is told of each message and call, in their order."""

    def __init__(self) -> None:
        self.all: list[Request] = []
        self.wants_person = False  # the customer has said so, and has had no answer since
        self._closing: Wording | None = None  # it is a request only if the assistant takes it up
        self._is_due = False  # the next reply is about the last request
        self._declines = False  # the customer's last word was a no
        self._has_found = False  # a search or a tool has given something since then
        self._wants_details = False

    @property
    def last(self) -> Request | None:
        return self.all[-1] if self.all else None

    def customer_wrote(self, entry: Entry, message: Message) -> None:
        text = without_command(message.text).strip()
        words = read_customer(text)
        wording = Wording(entry, text, words.act == "question")
        self.wants_person |= words.wants_person or asks_for_person(message.text)
        self._closing, self._declines = None, words.act == "no"
        self._react(words)
        last = self.last
        goes_on = last is not None and (last.progress == "waiting" or self._wants_details)
        if words.act in ("question", "statement") or (words.act == "closing" and goes_on):
            is_new = not goes_on or (wording.is_question and self._wants_details)
            request = self._take_up(is_new)
            request.rephrases |= words.rephrases
            if len(request.wordings) < _MAX_WORDINGS:
                request.wordings.append(wording)
        elif words.act == "detail" or (message.attachments and (message.files or not text)):
            self._take_up(is_new=last is None or (bool(message.attachments) and not goes_on))
        elif words.act in ("yes", "no") and goes_on:
            self._take_up(is_new=False)
        elif words.act == "closing":
            self._closing = wording

    def _react(self, words: CustomerWords) -> None:
        """Note what a message says about the answer before it."""
        if words.complains and not self.all and words.act == "complaint":
            self.all.append(Request())
        if (last := self.last) and words.complains:
            last.complained, last.thanked = True, False
        elif last and words.thanks and last.progress in ("answered", "done"):
            last.thanked = True

    def _take_up(self, is_new: bool) -> Request:
        if is_new:
            self.all.append(Request())
        request = self.all[-1]
        request.progress = "waiting"
        self._is_due, self._has_found, self._wants_details = True, False, False
        return request

    def take_up_closing(self) -> None:
        """Count "thanks, and cancel my order" as a request, since more than a reply follows it."""
        if wording := self._closing:
            if last := self.last:
                last.thanked = False
            self._take_up(is_new=True).wordings.append(wording)
            self._closing = None

    def assistant_wrote(self, message: Message) -> None:
        if not (self._is_due or self._closing):
            return  # it returns a greeting or thanks
        reply = read_reply(message.text)
        if reply.admission or (reply.asks_back and not reply.informs):
            self.take_up_closing()
        if not (self._is_due and (request := self.last)):
            return
        self._is_due, self._wants_details = False, reply.asks_back
        if reply.admission:
            request.admission = reply.admission
        elif self._has_found:
            request.admission = ""  # it only lacked the details that the customer has now given
        if request.progress == "done":
            return
        has_answer = reply.informs or (self._has_found and not message.text.rstrip().endswith("?"))
        is_question = any(each.is_question for each in request.wordings)
        if reply.asks_back and not (has_answer and is_question):
            request.progress = "asked_back"
        elif self._declines and not self._has_found:
            request.progress = "dropped"
        else:
            request.progress = "answered"
            self.wants_person = False

    def server_asked(self) -> None:
        """Note that the server asks for a confirmation or for proof."""
        if (request := self.last) and request.progress != "done":
            request.progress = "asked_back"
        self._is_due, self._wants_details = False, True

    def found_nothing(self, query: str) -> None:
        if (request := self.last) and self._is_due and not self._has_found:
            request.empty_search = query

    def found(self) -> None:
        """Note that a search or a read gave the assistant something to go by."""
        if (request := self.last) and self._is_due:
            request.empty_search, self._has_found = None, True

    def call_failed(self) -> None:
        if request := self.last:
            request.call_failed = True

    def action_succeeded(self) -> None:
        request = self.last or self._take_up(is_new=True)
        request.progress, request.empty_search, request.complained = "done", None, False
        self._is_due, self._has_found, self._wants_details = True, True, False
        self.wants_person = False

    def passed_on(self) -> None:
        """Note that staff have the conversation, so that the next message is a new request."""
        self.take_up_closing()
        if (request := self.last) and request.is_hanging:
            request.progress = "passed_on"
        self._wants_details = False

    def dropped(self) -> None:
        """Note that the customer declined or withdrew an action."""
        if (request := self.last) and request.progress != "done":
            request.progress = "dropped"
        self._is_due = self._wants_details = False
