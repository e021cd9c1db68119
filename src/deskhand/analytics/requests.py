"""Splits a log into the customer's requests, and follows what the assistant made of each."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Literal

from deskhand.conversations.entries import Entry, Message
from deskhand.conversations.unanswered import asks_for_person, without_command
from deskhand.language.dialogue_acts import (
    CustomerAct,
    CustomerWords,
    Reply,
    read_customer,
    read_reply,
    topic_words,
)

Progress = Literal[
    "waiting",  # for the assistant's reply
    "asked_back",  # the assistant waits for the customer
    "passed_on",  # to staff
    "answered",
    "done",  # an action succeeded
    "dropped",  # the customer took it back, or left it
    "refused",  # the assistant would not do it, or only apologized
]
Lack = Literal["nothing_found", "no_answer"]

_LOOK_BACK = 8  # requests that a handoff may be about
_MAX_WORDINGS = 8  # kept for one request
_MAX_CLOSING = 4  # words with a meaning, as in "great, thanks for the quick answer"


@dataclass(frozen=True)
class Wording:
    """A message in which the customer says what they want."""

    entry: Entry
    text: str
    is_question: bool

    @cached_property
    def topic(self) -> frozenset[str]:
        return topic_words(self.text)


@dataclass(eq=False)
class Request:
    """One thing that the customer wants, with the details that they give when asked back."""

    wordings: list[Wording] = field(default_factory=list)  # none for a photo or a bare number
    progress: Progress = "waiting"
    empty_search: str | None = None  # the query, while nothing else has been found
    admission: str = ""  # in which the assistant said that it has no answer
    call_failed: bool = False  # so the admission is no sign of missing knowledge
    has_call: bool = False  # of the business's own tools
    complained: bool = False
    thanked: bool = False
    rephrases: bool = False  # the request before it
    may_greet: bool = False  # the reply will show whether it is only a greeting
    is_reaction: bool = False  # it accepts an offer or complains, and seldom asks for more

    @property
    def succeeded(self) -> bool:
        return self.progress in ("answered", "done") and not self.fell_short

    @property
    def is_settled(self) -> bool:
        return self.succeeded and (self.thanked or self.progress == "done")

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
        return max(self.wordings, key=lambda each: (each.is_question, len(missed & each.topic)))

    @property
    def topic(self) -> frozenset[str]:
        return question.topic if (question := self.question) else frozenset()

    def make_good(self) -> None:
        """Forget what the assistant said about a failed call, since that has now succeeded."""
        if self.call_failed:
            self.admission, self.call_failed = "", False
            self.progress = "dropped" if self.progress == "refused" else self.progress

    def repeats(self, earlier: "Request") -> bool:
        """Return whether it asks the same again, perhaps with more words or with fewer."""
        new, old = self.topic, earlier.topic
        return bool(old) and (old <= new or (len(new) > 1 and new <= old))


class Requests:
    """The requests of one conversation. It is told of each message and call, in their order."""

    def __init__(self) -> None:
        self.all: list[Request] = []
        self.wants_person = False  # the customer has said so, and has had no answer since
        self._closing: Wording | None = None  # it is a request only if the assistant takes it up
        self._is_due = False  # the next reply is about the last request
        self._response: CustomerAct | None = None  # the customer's, when they were asked back
        self._has_found = False  # a search or a tool has given something since then
        self._wants_details = False  # the last reply asked back
        self._has_proposed = False  # the last reply ended with a question

    @property
    def last(self) -> Request | None:
        return self.all[-1] if self.all else None

    @property
    def has_refusal(self) -> bool:
        """Whether the assistant refused something, and no action has succeeded since."""
        since = takewhile(lambda each: each.progress != "done", reversed(self.all))
        return any(each.progress == "refused" for each in since)

    def find_unsettled(self, about: str = "") -> Request | None:
        """Return the last request that is still of concern, or an earlier one that `about` names.

        "Can't you make an exception?" is the last thing said, but not what the customer came for.
        """
        recent = list(takewhile(lambda each: not each.is_settled, self.all[: -_LOOK_BACK - 1 : -1]))
        named = topic_words(about)
        return max(recent, key=lambda e: (len(named & e.topic), not e.is_reaction), default=None)

    def customer_wrote(self, entry: Entry, message: Message) -> None:
        text = without_command(message.text).strip()
        words = read_customer(text)
        self.wants_person |= words.wants_person or asks_for_person(message.text)
        self._closing, self._response = None, words.act if self._wants_details else None
        self._react(words)
        if words.act in ("question", "statement", "closing"):
            self._add(Wording(entry, text, words.act == "question"), words)
        elif message.files or (message.attachments and not text):
            self._take_up(is_new=not self._goes_on)
        elif words.act == "detail" or (words.act in ("yes", "no") and self._goes_on):
            self._take_up(is_new=not self.all)
        self._has_proposed = False

    @property
    def _goes_on(self) -> bool:
        """Whether the last request is still under way, so that a message adds to it."""
        last = self.last
        is_waiting = last is not None and last.progress == "waiting" and not last.call_failed
        return is_waiting or (last is not None and self._wants_details)

    def _add(self, wording: Wording, words: CustomerWords) -> None:
        """Add a message with words of its own to the last request, or begin a new one."""
        is_statement = not wording.is_question
        # "Yes, please pass it on, I am in a hurry."
        accepts = words.agrees and (words.wants_person or (self._has_proposed and is_statement))
        is_reaction = bool(self.all) and (accepts or (words.complains and is_statement))
        # Whoever opens with thanks and many other words wants something.
        may_close = bool(self.all) or len(wording.topic) <= _MAX_CLOSING
        if words.act == "closing" and may_close and not (is_reaction or self._goes_on):
            self._closing = wording
            return
        is_new = not self._goes_on or (self._wants_details and not (is_statement or is_reaction))
        request = self._take_up(is_new)
        request.rephrases |= words.rephrases
        request.may_greet = is_new and words.may_greet
        request.is_reaction |= is_reaction and is_new
        adds_words = not is_reaction or (is_new and not (words.complains or words.wants_person))
        if adds_words and len(request.wordings) < _MAX_WORDINGS:
            request.wordings.append(wording)

    def _react(self, words: CustomerWords) -> None:
        """Note what a message says about the answer before it."""
        is_for_offer = words.agrees and self._has_proposed  # "Yes, please do. Thank you."
        if words.complains and not self.all and words.act == "complaint":
            self.all.append(Request(progress="dropped"))  # it is about no answer of ours
        elif (last := self.last) and words.complains:
            last.complained, last.thanked = True, False
        elif last and words.thanks and not is_for_offer and last.progress in ("answered", "done"):
            last.thanked = True

    def _take_up(self, is_new: bool) -> Request:
        if is_new:
            self.all.append(Request())
        request = self.all[-1]
        request.progress, request.call_failed = "waiting", False
        self._is_due, self._has_found, self._wants_details = True, False, False
        return request

    def _take_up_closing(self) -> None:
        """Count "thanks, and cancel my order" as a request, since more than a reply follows it."""
        if wording := self._closing:
            if last := self.last:
                last.thanked = False
            self._take_up(is_new=True).wordings.append(wording)
            self._closing = None

    def assistant_wrote(self, message: Message) -> None:
        if not (self._is_due or self._closing):
            return  # it returns a greeting or thanks
        after_call = self._is_due and self.all[-1].has_call
        reply = read_reply(message.text, after_call)
        if reply.admission or (reply.asks_back and not reply.informs):
            self._take_up_closing()
        if not (self._is_due and (request := self.last)):
            return
        self._is_due = False
        if request.may_greet and reply.welcomes and not reply.admission:
            self.all.pop()
            return
        self._wants_details, self._has_proposed = reply.asks_back, reply.proposes
        if reply.admission:
            request.admission = reply.admission
        elif self._has_found:
            request.admission = ""  # it only lacked the details that the customer has now given
        if request.progress != "done":
            request.progress = self._progress_after(reply, request, message.text)
            self.wants_person &= request.progress != "answered"

    def _progress_after(self, reply: Reply, request: Request, text: str) -> Progress:
        is_question = any(each.is_question for each in request.wordings)
        # A passage that is quoted may begin with a question of its own.
        quotes = self._has_found and "?" in text and not text.rstrip().endswith("?")
        informs = reply.informs or quotes
        if reply.asks_back:
            return "answered" if is_question and informs else "asked_back"
        if reply.apologizes and len(self.all) > 1 and not self._has_found:
            return "refused"  # the assistant has understood a complaint that we have not
        if reply.stalls and not self._has_found:
            return "asked_back" if is_question else "dropped"
        # They were asked for a detail and said "no" or "thanks, later", and nothing came of it.
        has_left_it = self._response == "closing" or (self._response == "no" and not is_question)
        if has_left_it and not self._has_found:
            return "dropped"
        # "Can you refund it?" is a request too, unless a document or a tool gives the reason.
        is_refused = reply.refuses_outright and not self._has_found
        return "refused" if is_refused or (reply.refuses and not is_question) else "answered"

    def assistant_called(self) -> None:
        """Note a call, which shows that even a "thanks" or a "morning" has asked for something."""
        self._take_up_closing()
        if request := self.last:
            request.may_greet = False
            if request.progress == "asked_back":
                self._take_up(is_new=False)

    def server_asked(self) -> None:
        """Note that the server asks for a confirmation or for proof."""
        if (request := self.last) and request.progress != "done":
            request.progress = "asked_back"
        self._is_due, self._wants_details, self._has_proposed = False, True, True

    def found_nothing(self, query: str) -> None:
        if (request := self.last) and self._is_due and not self._has_found:
            request.empty_search = query

    def found(self) -> None:
        """Note that a search or a read gave the assistant something to go by."""
        if (request := self.last) and self._is_due:
            request.empty_search, self._has_found = None, True

    def own_call_ended(self) -> None:
        if request := self.last:
            request.has_call = True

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
        self._take_up_closing()
        if (request := self.last) and request.is_hanging:
            request.progress = "passed_on"
        self._wants_details = False

    def dropped(self) -> None:
        """Note that the customer declined or withdrew an action."""
        if (request := self.last) and request.progress != "done":
            request.progress = "dropped"
        self._is_due = self._wants_details = False
