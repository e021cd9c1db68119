"""Derives from a conversation's log how it turned out, and which questions stayed open."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from deskhand.conversations.entries import Entry, Message, OwnerChange, Rating, Score

VERSION = 1  # raise it when `assess` changes, and stored conversations are counted again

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
    ratings = [entry.body.score for entry in entries if isinstance(entry.body, Rating)]
    rating = ratings[-1] if ratings else None
    if any(isinstance(entry.body, OwnerChange) for entry in entries):
        return Assessment("handed_over", "assistant_decided", rating)
    messages = [(entry, entry.body) for entry in entries if isinstance(entry.body, Message)]
    asked = [(entry, message) for entry, message in messages if message.author == "customer"]
    if not asked:
        return Assessment("no_request", rating=rating)
    if any("do not know" in message.text for _, message in messages):
        entry, message = asked[0]
        question = OpenQuestion(entry.seq, entry.at, message.text, "no_answer")
        return Assessment("unanswered", rating=rating, open_questions=(question,))
    return Assessment("resolved", rating=rating)
