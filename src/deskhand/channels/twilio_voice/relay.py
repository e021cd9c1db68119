"""Runs a call in progress: the caller's words go into the log, and the log is read out."""

import asyncio
import time
from contextlib import aclosing
from dataclasses import replace
from typing import Literal

from fastapi import WebSocket, WebSocketDisconnect

from deskhand.base.db import Database
from deskhand.base.logs import logger, strip_quoted_input
from deskhand.channels.twilio_voice.incoming import (
    ErrorFrame,
    Frame,
    InterruptFrame,
    KeyFrame,
    PromptFrame,
    parse_frame,
)
from deskhand.channels.twilio_voice.playback import Cut, Speaker, find_cuts, record_cuts
from deskhand.channels.twilio_voice.speech import speakable, speakable_markdown, verbatim
from deskhand.conversations import feed, log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Entry, Message, Note, OwnerChange, ToolCall
from deskhand.conversations.messages import store_message
from deskhand.conversations.phrasebook import Phrasebook
from deskhand.conversations.sentences import standard_sentences
from deskhand.conversations.unanswered import HANDOFF_COMMANDS

KEYPAD_PAUSE_SECONDS = 2.5
MAX_KEYS = 64
FILLER_AFTER_SECONDS = 0.4  # a quick answer needs none
_NO_FILES = "The attachment was not delivered: a phone call cannot show files."

_Timer = Literal["keys", "filler"]


async def next_frame(socket: WebSocket) -> Frame | None:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(message["code"])
    return parse_frame(message.get("text") or "")


class CallRelay:
    """One call's socket. It handles frames, the feed and timers one at a time, in order."""

    def __init__(
        self, db: Database, socket: WebSocket, conversation: Conversation, phrasebook: Phrasebook
    ) -> None:
        self._db, self._socket, self._id, self._phrasebook = db, socket, conversation.id, phrasebook
        self._speaker = Speaker(socket)
        self._timers: dict[_Timer, float] = {}
        self._read_seq = conversation.last_seq  # how far the log has been read out
        self._last_written = 0  # our newest entry; a draft that has not seen it is stale
        self._cut: set[int] = set()
        self._question: int | None = None  # the last message, if it asks for a confirmation
        self._said_filler = False
        self._keys = ""
        self._had_read: int | None = None  # `_read_seq` when the caller began to speak or type
        self.handed_over = False

    async def run(self) -> None:
        """Relay until a handoff, or until the server stops. Raise when Twilio disconnects."""
        async with aclosing(feed.follow(self._db, self._id, self._read_seq)) as followed:
            frame = asyncio.ensure_future(next_frame(self._socket))
            event = asyncio.ensure_future(anext(followed, None))
            try:
                while not self.handed_over:
                    due = min(self._timers.values(), default=None)
                    timeout = None if due is None else max(0, due - time.monotonic())
                    await asyncio.wait(
                        (frame, event), timeout=timeout, return_when="FIRST_COMPLETED"
                    )
                    if frame.done():
                        await self._on_frame(frame.result())
                        frame = asyncio.ensure_future(next_frame(self._socket))
                    elif not event.done():
                        await self._on_timer()
                    elif (update := event.result()) is None:
                        return
                    else:
                        await self._on_event(update)
                        event = asyncio.ensure_future(anext(followed, None))
            finally:
                frame.cancel()
                event.cancel()
                await asyncio.gather(frame, event, return_exceptions=True)

    async def _on_frame(self, frame: Frame | None) -> None:
        if isinstance(frame, PromptFrame | InterruptFrame | KeyFrame) and self._had_read is None:
            self._had_read = self._read_seq
        match frame:
            case PromptFrame(text=text, last=True) if text.strip():
                await self._submit_keys()
                await self._store(text.strip())
            case InterruptFrame(heard=heard):
                await self._record(find_cuts(self._speaker.queued, heard))
            case KeyFrame(digit="#"):
                await self._submit_keys()
            case KeyFrame(digit=digit):
                self._keys += digit
                self._timers["keys"] = time.monotonic() + KEYPAD_PAUSE_SECONDS
                if len(self._keys) == MAX_KEYS:
                    await self._submit_keys()
            case ErrorFrame(description=description):
                logger.warning(
                    "Twilio reports", conversation=self._id, cause=strip_quoted_input(description)
                )

    async def _on_timer(self) -> None:
        timer = min(self._timers, key=self._timers.__getitem__)
        del self._timers[timer]
        if timer == "keys":
            await self._submit_keys()
        elif not self._speaker.queued:
            self._said_filler = True
            await self._speaker.say(speakable(self._phrasebook.say("call_filler")))

    async def _on_event(self, event: feed.FeedEvent) -> None:
        match event:
            case feed.Delta(text=text, saw=saw) if saw >= self._last_written:
                await self._speaker.add_to_draft(text, saw)
            case feed.Discard():
                await self._speaker.abandon_draft()
            case Entry(seq=seq, body=body):
                self._read_seq = seq
                match body:
                    case Message() if body.author != "customer" and seq not in self._cut:
                        await self._read_out(body, seq)
                    case ToolCall() if not self._said_filler:
                        self._timers.setdefault("filler", time.monotonic() + FILLER_AFTER_SECONDS)
                    case OwnerChange(owner="staff", reason="auto"):
                        # Ending cuts speech off, so the notice is said by the next TwiML.
                        self.handed_over = True
                        await self._socket.send_json({"type": "end", "handoffData": "handoff"})

    async def _read_out(self, message: Message, seq: int) -> None:
        self._timers.pop("filler", None)
        if message.interim:  # an aside: to speak over it cuts no message short
            await self._speaker.say(speakable(message.text))
            return
        self._question = seq if message.approval_id else None
        if message.step:
            await self._speaker.finish_reply(message.text, seq)
        elif message.approval_id:
            await self._speaker.say(verbatim(message.text), seq)
            await self._speaker.say(speakable(self._phrasebook.say("call_keys")))
        elif message.notice:
            await self._speaker.say(speakable(f"{self._phrasebook.say('notice_label')}:"))
            await self._speaker.say(speakable(message.text), seq)
        else:
            spoken = speakable_markdown if message.author == "assistant" else speakable
            await self._speaker.say(spoken(message.text), seq)
        if message.attachments:
            await self._db.write(log.append, self._id, Note("system", _NO_FILES, alarming=True))

    async def _submit_keys(self) -> None:
        keys, self._keys = self._keys, ""
        self._timers.pop("keys", None)
        if keys == "0":
            keys = HANDOFF_COMMANDS[0]
        elif keys in ("1", "2") and self._question:
            standard = standard_sentences(self._phrasebook.standard_language)
            keys = standard["yes" if keys == "1" else "no"]
        if keys:
            await self._store(keys)

    async def _store(self, text: str) -> None:
        read, self._had_read = self._had_read or self._read_seq, None
        if draft := self._speaker.draft:
            stopped = [(replace(draft), draft.text)]
            await self._speaker.abandon_draft()
            await self._record(stopped)
        if self._question in self._cut:
            read = min(read, (self._question or 0) - 1)
        message = Message("customer", text, had_seen=read)
        self._last_written = await self._db.write(store_message, self._id, message)
        self._said_filler = False
        self._speaker.forget()

    async def _record(self, cuts: list[Cut]) -> None:
        written = await self._db.write(record_cuts, self._id, cuts)
        self._last_written = max([self._last_written, *written])
        self._cut.update(seq for seq in written.values() if seq)
        self._timers.pop("filler", None)
        self._speaker.forget()
