"""Downloads the files of a customer's message, and then stores the message.

A failure loses no message: staff get a note with the cause, and the customer is told.
"""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

import sqlalchemy as sa

from deskhand.actions import contact_sharing
from deskhand.base import retry
from deskhand.base.errors import NotFound, RateLimited, UpstreamError
from deskhand.base.file_types import identify_file, safe_name
from deskhand.base.files import File
from deskhand.base.jobs.queue import jobs
from deskhand.base.logs import log_bug
from deskhand.base.write_probe import write_when_possible
from deskhand.channels.interface import ChannelAdapter
from deskhand.channels.messaging import threads
from deskhand.channels.messaging.events import Media
from deskhand.channels.messaging.intake import IntakeDue, store_customer_message
from deskhand.channels.messaging.placeholders import placeholder
from deskhand.channels.messaging.tables import arrivals
from deskhand.channels.platform_http import ResponseTooLarge
from deskhand.channels.registry import adapter_for
from deskhand.conversations import attachments, log, store
from deskhand.conversations.attachments import MAX_FILE_BYTES, MAX_FILES, MAX_TOTAL_BYTES
from deskhand.conversations.entries import Message, Note
from deskhand.conversations.sentences import SentenceKey
from deskhand.llm.transcriber import transcribe
from deskhand.services import Services

_ALBUM_GAP = 1.5  # the seconds for which an album's next file is awaited


@dataclass
class _Fetched:
    """What has come so far of one message, or of the several that make an album."""

    jobs: list[IntakeDue] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)  # for staff
    missing: list[str] = field(default_factory=list)  # a line for each file, for the model
    apology: SentenceKey | None = None
    unreadable_voice: bool = False

    @property
    def size(self) -> int:
        return sum(len(file.content) for file in self.files)

    @property
    def has_room(self) -> bool:
        return len(self.jobs) < MAX_FILES and self.size + MAX_FILE_BYTES <= MAX_TOTAL_BYTES

    def leave_out(self, name: str | None, apology: SentenceKey) -> None:
        reason = "too large" if apology == "file_too_large" else None
        self.missing.append(placeholder("file_not_received", safe_name(name or ""), reason))
        self.apology = self.apology or apology


async def fetch_and_store(app: Services, job: IntakeDue) -> None:
    """Store the job's message with its files. The rest of an album joins it, for one answer."""
    with suppress(NotFound):
        if not await app.db.read(_is_waiting, job):
            return  # it was stored with its album, or by an earlier run of this job
        channel = await app.db.read(threads.load_channel, app.vault, job.conversation_id)
        adapter, fetched = adapter_for(app, channel), _Fetched()
        current: IntakeDue | None = job
        while current:
            deadline = time.monotonic() + _ALBUM_GAP
            fetched.jobs.append(current)
            fetched.texts.append(current.text)
            for media in current.media:
                await _fetch(adapter, Media(**media), fetched)
            goes_on = current.in_album and fetched.has_room
            current = await _await_next_in_album(app, current, deadline) if goes_on else None
        await write_when_possible(app.db, _store, fetched)  # a transcript was paid for


def _is_waiting(conn: sa.Connection, job: IntakeDue) -> bool:
    query = sa.select(arrivals.c.key).filter_by(waiting_in=job.conversation_id, key=job.arrival)
    return conn.scalar(query) is not None


async def _await_next_in_album(app: Services, job: IntakeDue, deadline: float) -> IntakeDue | None:
    following = await app.db.read(_find_next, job)
    if following is None:
        await asyncio.sleep(deadline - time.monotonic())
        following = await app.db.read(_find_next, job)
    return following if following and following.in_album else None


def _find_next(conn: sa.Connection, job: IntakeDue) -> IntakeDue | None:
    """Return the job that is queued right behind this one."""
    query = sa.select(jobs.c.payload).filter_by(key=job.key).order_by(jobs.c.id)
    payloads = conn.scalars(query.limit(2 * MAX_FILES)).all()
    pairs = pairwise(IntakeDue(**payload) for payload in payloads)
    return next((after for before, after in pairs if before.arrival == job.arrival), None)


async def _fetch(adapter: ChannelAdapter, media: Media, fetched: _Fetched) -> None:
    """Add a file to what is fetched, with its transcript if it is a voice note."""
    try:
        file = await _download(adapter, media, room=MAX_TOTAL_BYTES - fetched.size)
    except Exception as error:
        fetched.causes.append(_explain(error))
        is_too_large = isinstance(error, ResponseTooLarge)
        fetched.leave_out(media.name, "file_too_large" if is_too_large else "file_not_received")
        return
    fetched.files.append(file)
    if media.is_voice:
        transcript = ""
        try:
            transcript = await transcribe(adapter.app.settings, file)
        except Exception as error:
            fetched.causes.append(_explain(error))
        fetched.texts.append(transcript)
        fetched.unreadable_voice |= not transcript


async def _download(adapter: ChannelAdapter, media: Media, room: int) -> File:
    content = await retry.MEDIA_DOWNLOAD.run(lambda: adapter.download(media))
    if not content:
        raise UpstreamError("A file is empty.")
    if len(content) > room:
        raise ResponseTooLarge("The message's files are too large together.")
    file = identify_file(content, media.name)
    if media.is_voice:  # MP4 and WebM look the same with a picture and without
        return replace(file, content_type=file.content_type.replace("video/", "audio/"))
    return file


def _explain(error: Exception) -> str:
    if isinstance(error, UpstreamError):
        return error.message
    return f"The server's log has it as {log_bug(error)}."


def _store(conn: sa.Connection, fetched: _Fetched) -> None:
    first = fetched.jobs[0]
    conversation = store.lock(conn, first.conversation_id)
    ours = arrivals.c.key.in_([job.arrival for job in fetched.jobs])
    waiting = arrivals.update().where(arrivals.c.waiting_in == conversation.id, ours)
    if not conn.execute(waiting.values(waiting_in=None)).rowcount:
        return  # another run of this job got this far
    try:
        if fetched.files:
            attachments.spend_allowance(conn, conversation, fetched.files)
    except RateLimited as error:
        fetched = _without_files(fetched, error.message)
    for cause in fetched.causes:
        note = f"A file from the customer could not be read. {cause}"
        log.append(conn, conversation.id, Note("system", note, alarming=True))
    saved = attachments.save_attachments(conn, conversation, fetched.files)
    text = "\n".join(filter(None, fetched.texts + fetched.missing))
    has_words = any(each.strip() for each in fetched.texts)
    store_customer_message(
        conn,
        conversation.id,
        Message("customer", text, saved, first.arrival, had_seen=first.had_seen),
        understood=has_words or (bool(saved) and not fetched.unreadable_voice),
        apology=fetched.apology,
    )
    if first.proves_phone:
        contact_sharing.accept(conn, conversation.id)


def _without_files(fetched: _Fetched, cause: str) -> _Fetched:
    """Return a copy without the files. The transaction may run again with the original."""
    rest = replace(fetched, files=[], causes=[*fetched.causes, cause], missing=[*fetched.missing])
    for file in fetched.files:
        rest.leave_out(file.name, "file_not_received")
    return rest
