"""Sends a conversation's log to its platform, in order, and from where it last stopped.

No platform takes an idempotency key. A part whose fate is unknown is sent again, because a
message that comes twice does less harm than one that never comes.
"""

import asyncio
from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from deskhand.base import clock, retry
from deskhand.base.errors import NotFound, UpstreamError
from deskhand.base.jobs.queue import RetryLater
from deskhand.base.logs import log_bug
from deskhand.channels.messaging import deliveries, tables, threads
from deskhand.channels.messaging.adapters import messenger_for
from deskhand.channels.messaging.deliveries import Place
from deskhand.channels.messaging.intake import buttons_for, store_echo
from deskhand.channels.messaging.jobs import EchoCame, FailureCame
from deskhand.channels.messaging.messenger import Button, Messenger, Outgoing, Part, Thread
from deskhand.channels.store import note_health
from deskhand.conversations import log, store
from deskhand.conversations.entries import Entry, Message, Note, OwnerChange
from deskhand.conversations.sentences import load_phrasebook
from deskhand.services import Services

NOTICE_MARK = "🧾"
_GIVE_UP_AFTER = timedelta(hours=24)
_TYPING_SECONDS = 2  # the reply waits behind it


async def deliver(app: Services, conversation_id: int) -> None:
    with suppress(NotFound):
        try:
            channel = await app.db.read(threads.channel_of, app.vault, conversation_id)
        except NotFound:
            await app.db.write(_abandon, conversation_id)
            return
        messenger = messenger_for(app, channel)
        while due := await app.db.read(_undelivered, messenger, conversation_id):
            thread = await app.db.read(threads.load, conversation_id)
            for entry, parts in due:
                for number, part in enumerate(parts):
                    place = Place(conversation_id, entry.seq, number)
                    if not await _send(messenger, thread, entry, place, part):
                        break
            await app.db.write(_advance, conversation_id, entry.seq)


def _past_cursor(conn: sa.Connection, conversation_id: int) -> list[Entry]:
    cursor = sa.select(tables.threads.c.delivered_seq).filter_by(conversation_id=conversation_id)
    return log.read(conn, conversation_id, conn.scalar(cursor) or 0)


def _abandon(conn: sa.Connection, conversation_id: int) -> None:
    """Fail what is still to go out on a channel that was deleted."""
    store.lock(conn, conversation_id)
    while entries := _past_cursor(conn, conversation_id):
        for entry in entries:
            if isinstance(entry.body, Message) and log.goes_out(entry.body):
                deliveries.abandon(conn, conversation_id, entry.seq, deliveries.DELETED)
        _advance(conn, conversation_id, entries[-1].seq)


def _undelivered(
    conn: sa.Connection, messenger: Messenger, conversation_id: int
) -> list[tuple[Entry, list[Part]]]:
    entries = _past_cursor(conn, conversation_id)
    return [(entry, _parts(conn, messenger, conversation_id, entry)) for entry in entries]


def _parts(conn: sa.Connection, messenger: Messenger, id: int, entry: Entry) -> list[Part]:
    match entry.body:
        case _ if not log.goes_out(entry.body):
            pass
        case Message() as message:
            return messenger.parts(_outgoing(conn, id, message))
        case Note() | OwnerChange():
            return messenger.parts_for_staff(entry.body)
    return []


def _outgoing(conn: sa.Connection, id: int, message: Message) -> Outgoing:
    """All of ours have one sender in a messenger, so a notice gets a mark that no model may use."""
    author, text = message.author, message.text
    buttons: tuple[Button, ...] = ()
    if message.approval_id:
        buttons = buttons_for(message.approval_id, load_phrasebook(conn, id))
    elif message.notice:
        label = load_phrasebook(conn, id).say("notice_label")
        text = f"{NOTICE_MARK} {label}\n{text}"
    elif author == "assistant":
        text = text.replace(NOTICE_MARK, "•")
    return Outgoing(text, author == "assistant", author == "staff", message.attachments, buttons)


async def _send(
    messenger: Messenger, thread: Thread, entry: Entry, place: Place, part: Part
) -> bool:
    """Whether the entry's other parts should follow. Raises RetryLater."""
    db, channel = messenger.app.db, messenger.channel
    attempt = await db.write(deliveries.begin, place, part.text)
    if attempt is None:
        return True
    try:
        if not channel.enabled:
            raise UpstreamError(deliveries.SWITCHED_OFF, permanent=True)
        message_id = await messenger.send(thread, part)
    except UpstreamError as error:
        if error.permanent or clock.now() - entry.at > _GIVE_UP_AFTER:
            await db.write(deliveries.fail, place, error.message)
            return False
        await db.write(deliveries.end, place, "retrying", cause=error.message)
        await db.write(note_health, channel.id, error.message)
        raise RetryLater(retry.CHANNEL_DELIVERY.pause(attempt - 1, error.retry_after)) from None
    except Exception as error:
        await db.write(deliveries.fail, place, f"The server's log has it as {log_bug(error)}.")
        return False
    await db.write(deliveries.end, place, "sent", message_id=message_id, cause=None)
    if channel.problem:
        await db.write(note_health, channel.id, None)
    return True


def _advance(conn: sa.Connection, conversation_id: int, seq: int) -> None:
    thread = tables.threads.update().filter_by(conversation_id=conversation_id)
    conn.execute(thread.values(delivered_seq=seq))


async def show_typing(app: Services, conversation_id: int) -> None:
    with suppress(NotFound, UpstreamError, TimeoutError):
        channel = await app.db.read(threads.channel_of, app.vault, conversation_id)
        thread = await app.db.read(threads.load, conversation_id)
        async with asyncio.timeout(_TYPING_SECONDS):
            await messenger_for(app, channel).show_typing(thread)


def judge_echo(conn: sa.Connection, echo: EchoCame) -> None:
    if not deliveries.is_ours(conn, echo.conversation_id, echo.message_id, echo.text):
        with suppress(NotFound):
            store_echo(conn, echo.conversation_id, echo.arrival, echo.text, echo.sender)


def note_failure(conn: sa.Connection, failure: FailureCame) -> None:
    if place := deliveries.sent_as(conn, failure.conversation_id, failure.message_id):
        deliveries.fail(conn, place, failure.cause)
