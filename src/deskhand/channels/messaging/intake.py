"""Stores what a platform tells us, once and in one transaction. Only then is it acknowledged."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import timedelta

import sqlalchemy as sa

from deskhand.actions.decisions import decide_as_customer, tell_if_too_late
from deskhand.actions.yes_no import plain_answer
from deskhand.base import clock
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.jobs.queue import enqueue
from deskhand.base.schema import upsert
from deskhand.channels.messaging import deliveries, lateness, standing, threads
from deskhand.channels.messaging.events import (
    Echoed,
    Event,
    Moved,
    Pressed,
    Said,
    Standing,
    Undelivered,
)
from deskhand.channels.messaging.jobs import EchoCame, FailureCame, IntakeDue, TypingDue
from deskhand.channels.messaging.messenger import Button
from deskhand.channels.messaging.tables import arrivals
from deskhand.channels.store import Channel
from deskhand.channels.tables import channels
from deskhand.conversations import log, store
from deskhand.conversations.entries import Message
from deskhand.conversations.messages import MAX_MESSAGE_BYTES, store_message
from deskhand.conversations.ownership import end_turn
from deskhand.conversations.sentences import Phrasebook, load_phrasebook

_REMEMBERED = timedelta(days=14)  # WhatsApp delivers again for up to 7
_BUTTON = re.compile(r"(approve|decline):(\d{1,18})", re.ASCII)


def buttons_for(approval_id: int, phrasebook: Phrasebook) -> tuple[Button, ...]:
    return (
        Button(phrasebook.say("yes"), f"approve:{approval_id}"),
        Button(phrasebook.say("no"), f"decline:{approval_id}"),
    )


def take_in(conn: sa.Connection, channel: Channel, events: Sequence[Event]) -> None:
    # Its row lock also keeps two first messages from beginning two conversations.
    conn.execute(channels.update().filter_by(id=channel.id).values(heard_at=clock.now()))
    for event in events:
        first = upsert(conn, arrivals).values(channel_id=channel.id, key=event.key)
        if not conn.scalar(first.on_conflict_do_nothing().returning(arrivals.c.key)):
            continue
        if not isinstance(event, Undelivered) and event.party.standing:
            _take_with_standing(conn, channel, event, event.party.standing)
        else:
            _take(conn, channel, event)


def _take(conn: sa.Connection, channel: Channel, event: Event) -> None:
    match event:
        case Said():
            _said(conn, channel, event)
        case Pressed():
            _pressed(conn, channel, event)
        case Echoed(key=key, text=text, sender=sender, message_id=message_id):
            id = threads.enter(conn, channel, event.party, heard=False)
            if message_id:
                enqueue(conn, EchoCame(id, key, message_id, text, sender))
            else:
                store_echo(conn, id, key, text, sender)
        case Undelivered() if known := threads.conversation_id_of(conn, channel, event.thread):
            enqueue(conn, FailureCame(known, event.message_id, event.cause))


def _take_with_standing(
    conn: sa.Connection, channel: Channel, event: Said | Pressed | Echoed | Moved, told: Standing
) -> None:
    known = threads.conversation_id_of(conn, channel, event.party.thread)
    if isinstance(event, Moved) and not known and told.answerer != "staff":
        return  # only a takeover matters to a first message that is still on its way
    id = threads.enter(conn, channel, event.party, heard=False)
    if isinstance(event, Moved):
        standing.follow_change(conn, id, told)
    elif not isinstance(event, Echoed):
        with standing.around_customer(conn, id, told):
            _take(conn, channel, event)
    # Judged at once, since a job could run after the next change of standing.
    elif not deliveries.is_ours(conn, id, event.message_id or "", event.text):
        with standing.around_staff(conn, id, told):
            store_echo(conn, id, event.key, event.text, event.sender)


def _said(conn: sa.Connection, channel: Channel, event: Said) -> None:
    id = threads.enter(conn, channel, event.party, heard=True)
    had_seen = lateness.had_seen(conn, id, event.written_at)
    if event.media or conn.scalar(sa.select(sa.exists().where(arrivals.c.waiting_in == id))):
        this = arrivals.update().filter_by(channel_id=channel.id, key=event.key)
        conn.execute(this.values(waiting_in=id))
        media = [asdict(each) for each in event.media]
        enqueue(conn, IntakeDue(id, event.key, event.text, media, had_seen))
        return
    message = Message("customer", event.text, client_id=event.key, had_seen=had_seen)
    missed = lateness.missed_question(conn, id, had_seen)
    if missed and event.written_at and plain_answer(event.text) is not None:
        lateness.ask_again(conn, id, missed, message, event.written_at)
    else:
        store_said(conn, id, message, understood=bool(event.text.strip()))


def store_said(conn: sa.Connection, id: int, message: Message, *, understood: bool) -> None:
    earlier_question = store.lock(conn, id).awaits_assistant
    seq = store_message(conn, id, replace(message, text=_within_limit(message.text)))
    conversation = store.load(conn, id)
    if not conversation.awaits_assistant:
        return
    if understood:
        enqueue(conn, TypingDue(id))
        return
    plea = Message("system", load_phrasebook(conn, conversation.id).say("please_type"))
    if earlier_question:
        log.append(conn, id, plea)
    else:
        end_turn(conn, conversation, plea, seq)


def _pressed(conn: sa.Connection, channel: Channel, event: Pressed) -> None:
    ours = _BUTTON.fullmatch(event.value)
    if not ours:
        _said(conn, channel, Said(event.key, event.party, event.label or event.value))
        return
    id = threads.enter(conn, channel, event.party, heard=True)
    try:
        decide_as_customer(conn, id, int(ours[2]), yes := ours[1] == "approve")
    except NotFound:
        return
    except Conflict:
        tell_if_too_late(conn, id, int(ours[2]))
        return
    if yes:
        enqueue(conn, TypingDue(id))


def store_echo(conn: sa.Connection, id: int, key: str, text: str, sender: str | None) -> None:
    message = Message("staff", _within_limit(text), client_id=key, sender=sender, echo=True)
    store_message(conn, id, message)


def _within_limit(text: str) -> str:
    """A platform cannot be told to send less, so the start is kept."""
    data = text.encode()
    if len(data) <= MAX_MESSAGE_BYTES:
        return text
    return data[:MAX_MESSAGE_BYTES].decode(errors="ignore") + " […]"


def forget_old_arrivals(conn: sa.Connection) -> None:
    conn.execute(arrivals.delete().where(arrivals.c.at < clock.now() - _REMEMBERED))
