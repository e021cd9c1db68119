"""Sends words to be spoken, each once, and remembers what may still be playing."""

from itertools import takewhile
from operator import eq

from fastapi import WebSocket

from deskhand.channels.twilio_voice.hearing import Utterance
from deskhand.channels.twilio_voice.speech import speakable_markdown, speakable_so_far


class Speaker:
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
        if news := self._advance(words, saw):
            await self._send(news, last=False)

    async def finish_reply(self, markdown: str, seq: int) -> None:
        news = self._advance(speakable_markdown(markdown), None)
        self.queued[-1].seq = seq
        self.draft, self._written = None, ""
        await self._send(news, last=True)

    async def abandon_draft(self) -> None:
        draft, self.draft, self._written = self.draft, None, ""
        if draft:
            draft.saw, self._abandoned = None, draft.text
            await self._send("", last=True)

    def forget(self) -> None:
        self.queued, self.draft, self._written, self._abandoned = [], None, "", ""

    def _advance(self, words: str, saw: int | None) -> str:
        """Gives the part of `words` that has not been sent."""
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
