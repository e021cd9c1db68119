"""Works out how much the caller heard before interrupting, and writes that down."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import sqlalchemy as sa

from deskhand.conversations import log, store
from deskhand.conversations.entries import Interruption, Message, ToolCall


@dataclass
class Utterance:
    """Without `seq` and `saw` it is an aside, such as the filler, which the log does not hold."""

    text: str
    seq: int | None = None  # the message that it reads out
    saw: int | None = None  # for a reply that is still being written


Cut = tuple[Utterance, str]  # with the part that was heard


def cuts(queued: Sequence[Utterance], heard: str) -> list[Cut]:
    """Twilio reports words, and not which of the queued utterances they belong to."""
    letters, wanted = [_letters(each.text) for each in queued], _letters(heard)
    whole, starts = "".join(letters), list(accumulate(map(len, letters), initial=0))
    found = next((at for at in starts if whole.startswith(wanted, at)), whole.find(wanted))
    # Words that we cannot place prove nothing, least of all that a question was heard.
    end = found + len(wanted) if found >= 0 else 0
    return [
        (each, _beginning(each.text, end - start))
        for each, start, own in zip(queued, starts, letters, strict=False)
        if end < start + len(own) or each.saw is not None
    ]


def _letters(text: str) -> str:
    return "".join(character.lower()[0] for character in text if character.isalnum())


def _beginning(text: str, letters: int) -> str:
    ends = [at + 1 for at, character in enumerate(text) if character.isalnum()]
    if letters >= len(ends):
        return text
    return text[: ends[letters - 1]] if letters > 0 else ""


def record(conn: sa.Connection, id: int, made: Sequence[Cut]) -> dict[int, int | None]:
    """Gives each new entry's position, with that of the message that it cuts."""
    store.lock(conn, id)
    written = {}
    for utterance, heard in made:
        seq = utterance.seq if utterance.saw is None else _stop_reply(conn, id, utterance.saw)
        if seq or utterance.saw is not None:
            written[log.append(conn, id, Interruption(heard, seq))] = seq
    return written


def _stop_reply(conn: sa.Connection, id: int, saw: int) -> int | None:
    """Gives the reply's position, if it was finished meanwhile."""
    for entry in log.read(conn, id, saw):
        if isinstance(entry.body, ToolCall):
            return None  # the words were a preamble, and the turn has a result to tell of
        if isinstance(entry.body, Message) and entry.body.step and entry.body.step.saw == saw:
            return entry.seq
    if store.load(conn, id).answered_seq < saw:
        store.change(conn, id, answered_seq=saw)
    return None
