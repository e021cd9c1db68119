"""Sends a conversation's log to its platform, in order, and from where it last stopped.

No platform takes an idempotency key. A part whose fate is unknown is sent again, because a
message that comes twice does less harm than one that never comes.
"""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import sqlalchemy as sa

from deskhand.base import clock, retry
from deskhand.base.errors import NotFound, UpstreamError
from deskhand.base.jobs.queue import RetryLater
from deskhand.base.logs import log_bug
from deskhand.base.write_probe import wait_until_writable, write_when_possible
from deskhand.channels.interface import Button, ChannelAdapter, Outgoing, OutgoingPart, Thread
from deskhand.channels.messaging import deliveries, rating_buttons, tables, threads
from deskhand.channels.messaging.deliveries import PartKey
from deskhand.channels.registry import adapter_for
from deskhand.channels.store import record_health
from deskhand.conversations import log, store
from deskhand.conversations.entries import Entry, Message, Note, OwnerChange
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.services import Services

NOTICE_MARK = "🧾"
_GIVE_UP_AFTER = timedelta(hours=24)
_TYPING_SECONDS = 2  # the reply waits behind it


class _FileLeftOut(Exception):
    """A file cannot be sent, but the rest of its message may be."""


async def deliver(app: Services, conversation_id: int) -> None:
    """Send every entry past the thread's cursor. Raise RetryLater if the platform is down."""
    with suppress(NotFound):
        while entries := await app.db.read(_entries_past_cursor, conversation_id):
            try:  # each time anew, as it may have been changed while the last ones were sent
                channel = await app.db.read(threads.load_channel, app.vault, conversation_id)
            except NotFound:
                await app.db.write(_fail_pending, conversation_id)
                return
            adapter = adapter_for(app, channel)
            thread, due = await app.db.read(_render, adapter, conversation_id, entries)
            for entry, parts in due:
                for number, part in enumerate(parts):
                    key = PartKey(conversation_id, entry.seq, number)
                    if not await _send_part(adapter, thread, entry, key, part):
                        break
            await app.db.write(threads.update, conversation_id, delivered_seq=entries[-1].seq)


def _entries_past_cursor(conn: sa.Connection, conversation_id: int) -> list[Entry]:
    cursor = sa.select(tables.threads.c.delivered_seq).filter_by(conversation_id=conversation_id)
    return log.read(conn, conversation_id, conn.scalar(cursor) or 0)


def _fail_pending(conn: sa.Connection, conversation_id: int) -> None:
    """Fail what is still to go out on a channel that was deleted."""
    store.lock(conn, conversation_id)
    while entries := _entries_past_cursor(conn, conversation_id):
        for entry in entries:
            if isinstance(entry.body, Message) and log.is_outbound(entry.body):
                deliveries.fail_entry(conn, conversation_id, entry.seq, deliveries.DELETED)
        threads.update(conn, conversation_id, delivered_seq=entries[-1].seq)


def _render(
    conn: sa.Connection, adapter: ChannelAdapter, id: int, entries: list[Entry]
) -> tuple[Thread, list[tuple[Entry, list[OutgoingPart]]]]:
    """Return where the entries go, and the parts of each."""

    def render(entry: Entry) -> list[OutgoingPart]:
        match entry.body:
            case Message() if log.is_outbound(entry.body):
                return adapter.render(_to_outgoing(conn, id, entry.seq, entry.body))
            case Note() | OwnerChange() if log.is_outbound(entry.body):
                return adapter.render_for_staff(entry.body)
        return []

    return threads.load(conn, id), [(entry, render(entry)) for entry in entries]


def _to_outgoing(conn: sa.Connection, id: int, seq: int, message: Message) -> Outgoing:
    """Add a message's buttons or, to a notice, a mark that the model may not use.

    The mark is needed because a platform shows one sender for all of our messages.
    """
    author, text = message.author, message.text
    buttons: tuple[Button, ...] = ()
    if message.approval_id:
        approval_id = message.approval_id
        say = load_phrasebook(conn, id).in_language(message.language).say
        buttons = (
            Button(say("yes"), f"approve:{approval_id}"),
            Button(say("no"), f"decline:{approval_id}"),
        )
    elif message.rating == "question":
        book = load_phrasebook(conn, id).in_language(message.language)
        buttons = rating_buttons.make_buttons(book, seq)
    elif message.notice:
        label = load_phrasebook(conn, id).in_language(message.language).say("notice_label")
        text = f"{NOTICE_MARK} {label}\n{text}"
    elif author == "assistant":
        text = text.replace(NOTICE_MARK, "•")
    outgoing = Outgoing(text, author == "assistant", message.attachments, buttons)
    if message.contact_button == "show":
        book = load_phrasebook(conn, id).in_language(message.language)
        return replace(outgoing, contact_label=book.say("share_contact"))
    return replace(outgoing, removes_contact_button=message.contact_button == "remove")


async def _send_part(
    adapter: ChannelAdapter, thread: Thread, entry: Entry, key: PartKey, part: OutgoingPart
) -> bool:
    """Send a part, and return whether the entry's other parts should follow. Raises RetryLater."""
    db, channel = adapter.app.db, adapter.channel
    await wait_until_writable(db)
    attempt = await db.write(deliveries.begin_attempt, key, part.text)
    if attempt is None:
        return True
    try:
        if not channel.enabled:
            raise UpstreamError(deliveries.SWITCHED_OFF, permanent=True)
        message_id = await _send(adapter, thread, part)
    except _FileLeftOut as error:
        await write_when_possible(db, deliveries.fail_part, key, str(error), of_file=True)
        return True
    except UpstreamError as error:
        if error.permanent or clock.now() - entry.at > _GIVE_UP_AFTER:
            await db.write(deliveries.fail_part, key, error.message)
            return False
        await db.write(deliveries.end_attempt, key, "retrying", cause=error.message)
        await db.write(record_health, channel.id, error.message)
        raise RetryLater(retry.CHANNEL_DELIVERY.pause(attempt - 1, error.retry_after)) from None
    except Exception as error:
        await db.write(deliveries.fail_part, key, f"The server's log has it as {log_bug(error)}.")
        return False
    # Giving up would have it sent again.
    await write_when_possible(
        db, deliveries.end_attempt, key, "sent", message_id=message_id, cause=None
    )
    if channel.problem:
        await db.write(record_health, channel.id, None)
    return True


async def _send(adapter: ChannelAdapter, thread: Thread, part: OutgoingPart) -> str | None:
    """Make one attempt to send a part. If its file is refused, its caption goes alone."""
    try:
        return await adapter.send(thread, part)
    except UpstreamError as error:
        if not (part.file and error.permanent):
            raise
        if part.caption:
            await adapter.send(thread, part.caption)
        name = part.file.name or part.file.content_type
        raise _FileLeftOut(f"The file “{name}” was left out. {error.message}") from None


async def show_typing(app: Services, conversation_id: int) -> None:
    with suppress(NotFound, UpstreamError, TimeoutError):
        channel = await app.db.read(threads.load_channel, app.vault, conversation_id)
        thread = await app.db.read(threads.load, conversation_id)
        async with asyncio.timeout(_TYPING_SECONDS):
            await adapter_for(app, channel).show_typing(thread)
