"""Sends words to be spoken, and works out how much the caller heard before interrupting."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from operator import eq

import sqlalchemy as sa
from fastapi import WebSocket

from deskhand.channels.twilio_voice.speech import speakable_markdown, speakable_so_far
from deskhand.conversations import log, store
from deskhand.conversations.entries import Interruption, Message, ToolCall


@dataclass
class Utterance:
    """Words sent to be spoken. Without `seq` and `saw` it is an aside that the log lacks."""

    text: str
    seq: int | None = None  # the message that it reads out
    saw: int | None = None  # for a reply that is still being written


Cut = tuple[Utterance, str]  # with the part that was heard


def find_cuts(queued: Sequence[Utterance], heard: str) -> list[Cut]:
    """Return the utterances that were cut off. Twilio reports only the words that were heard."""
    letters, wanted = [_letters(each.text) for each in queued], _letters(heard)
    whole, starts = "".join(letters), list(accumulate(map(len, letters), initial=0))
    found = next((at for at in starts if whole.startswith(wanted, at)), whole.find(wanted))
    # Words that we cannot place prove nothing, least of all that a question was heard.
    end = found + len(wanted) if found >= 0 else 0
    return [
        (each, _prefix(each.text, end - start))
        for each, start, own in zip(queued, starts, letters, strict=False)
        if end < start + len(own) or each.saw is not None
    ]


def _letters(text: str) -> str:
    return "".join(character.lower()[0] for character in text if character.isalnum())


def _prefix(text: str, letters: int) -> str:
    ends = [at + 1 for at, character in enumerate(text) if character.isalnum()]
    if letters >= len(ends):
        return text
    return text[: ends[letters - 1]] if letters > 0 else ""


def record_cuts(conn: sa.Connection, id: int, made: Sequence[Cut]) -> dict[int, int | None]:
    """Log the interruptions. Return each new entry's seq, with that of the message that it cuts."""
    store.lock(conn, id)
    written = {}
    for utterance, heard in made:
        seq = utterance.seq if utterance.saw is None else _stop_reply(conn, id, utterance.saw)
        if seq or utterance.saw is not None:
            written[log.append(conn, id, Interruption(heard, seq))] = seq
    return written


def _stop_reply(conn: sa.Connection, id: int, saw: int) -> int | None:
    """Stop a reply that is being written. Return its seq if it was finished meanwhile."""
    for entry in log.read(conn, id, saw):
        if isinstance(entry.body, ToolCall):
            return None  # the words were a preamble, and the turn has a result to tell of
        if isinstance(entry.body, Message) and entry.body.step and entry.body.step.saw == saw:
            return entry.seq
    if store.load(conn, id).answered_seq < saw:
        store.update(conn, id, answered_seq=saw)
    return None


class Speaker:
    """Sends words to the socket, each once, and remembers what may still be playing."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self.queued: list[Utterance] = []  # since the caller last spoke
        self.draft: Utterance | None = None
        self._written = ""  # the draft as the model wrote it
        self._abandoned = ""  # what was spoken of a discarded draft, which a retry may repeat

    async def say(self, text: str, seq: int | None = None) -> None:
        await self.abandon_draft()
        if text:
            self.queued.append(Utterance(text, seq))
            await self._send(text, last=True)

    async def add_to_draft(self, delta: str, saw: int) -> None:
        if self.draft and self.draft.saw != saw:
            await self.abandon_draft()
        self._written += delta
        words = speakable_so_far(self._written)
        if self.draft is None and self._abandoned.startswith(words):
            return
        if unsent := self._advance(words, saw):
            await self._send(unsent, last=False)

    async def finish_reply(self, markdown: str, seq: int) -> None:
        unsent = self._advance(speakable_markdown(markdown), None)
        self.queued[-1].seq = seq
        self.draft, self._written = None, ""
        await self._send(unsent, last=True)

    async def abandon_draft(self) -> None:
        draft, self.draft, self._written = self.draft, None, ""
        if draft:
            draft.saw, self._abandoned = None, draft.text
            await self._send("", last=True)

    def forget(self) -> None:
        self.queued, self.draft, self._written, self._abandoned = [], None, "", ""

    def _advance(self, words: str, saw: int | None) -> str:
        """Bring the draft up to `words`, and return the part that has not been sent."""
        if self.draft is None:
            repeated = self._abandoned if words.startswith(self._abandoned) else ""
            if repeated and self.queued and self.queued[-1].text == repeated:
                self.queued.pop()
            self.draft, self._abandoned = Utterance(repeated), ""
            self.queued.append(self.draft)
        sent = len(list(takewhile(bool, map(eq, self.draft.text, words))))
        self.draft.text, self.draft.saw = words, saw
        return words[sent:]

    async def _send(self, token: str, *, last: bool) -> None:
        await self._socket.send_json({"type": "text", "token": token, "last": last})
