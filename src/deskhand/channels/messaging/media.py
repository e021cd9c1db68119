"""Downloads a message's files and transcribes its voice notes."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from deskhand.base import retry
from deskhand.base.errors import NotFound, UpstreamError
from deskhand.base.files import File, file_url_path, save_file
from deskhand.base.logs import log_bug
from deskhand.channels.interface import ChannelAdapter
from deskhand.channels.messaging import threads
from deskhand.channels.messaging.events import Media
from deskhand.channels.messaging.intake import store_customer_message
from deskhand.channels.messaging.jobs import IntakeDue
from deskhand.channels.messaging.tables import arrivals
from deskhand.channels.registry import adapter_for
from deskhand.conversations import log, store
from deskhand.conversations.entries import Attachment, Message, Note
from deskhand.llm.transcriber import transcribe
from deskhand.services import Services


@dataclass
class _Fetched:
    texts: list[str]
    files: list[File] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unreadable_voice: bool = False


async def fetch_and_store(app: Services, job: IntakeDue) -> None:
    """Fetch the files, and store the message. A failure becomes a note, and loses no message."""
    with suppress(NotFound):
        channel = await app.db.read(threads.load_channel, app.vault, job.conversation_id)
        fetched = _Fetched([job.text])
        for media in (Media(**each) for each in job.media):
            try:
                await _fetch(app, adapter_for(app, channel), media, fetched)
                continue
            except UpstreamError as error:
                cause = error.message
            except Exception as error:
                cause = f"The server's log has it as {log_bug(error)}."
            fetched.problems.append(f"A file from the customer could not be read. {cause}")
            fetched.unreadable_voice |= media.is_voice
        await app.db.write(_store, job, fetched)


async def _fetch(app: Services, adapter: ChannelAdapter, media: Media, fetched: _Fetched) -> None:
    file = await retry.MEDIA_DOWNLOAD.run(lambda: adapter.download(media))
    fetched.files.append(replace(file, name=media.name or file.name))
    if media.is_voice:
        fetched.texts.append(transcript := await transcribe(app.settings, file))
        fetched.unreadable_voice |= not transcript


def _store(conn: sa.Connection, job: IntakeDue, fetched: _Fetched) -> None:
    conversation = store.lock(conn, job.conversation_id)
    waiting = arrivals.update().filter_by(waiting_in=conversation.id, key=job.arrival)
    if not conn.execute(waiting.values(waiting_in=None)).rowcount:
        return  # an earlier run of this job got this far
    attachments = tuple(
        Attachment(
            file_url_path(save_file(conn, conversation.account_id, file, conversation.id)),
            file.content_type,
            file.name,
        )
        for file in fetched.files
    )
    text = "\n".join(filter(None, fetched.texts))
    for problem in fetched.problems:
        log.append(conn, conversation.id, Note("system", problem, alarming=True))
    message = Message("customer", text, attachments, job.arrival, had_seen=job.had_seen)
    understood = bool(text.strip()) or (bool(attachments) and not fetched.unreadable_voice)
    store_customer_message(conn, conversation.id, message, understood=understood)
