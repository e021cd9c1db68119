"""Stores a platform's events, each once. They are acknowledged only after the commit.

Slow work is left to the jobs defined here. Those derived from `DeliveryDue` share the outbox's key,
and so wait for a send that is under way.
"""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.actions import contact_sharing, restore_points
from deskhand.actions.decisions import decide_as_customer, tell_if_too_late
from deskhand.base import clock
from deskhand.base.batch_delete import delete_batch
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.jobs.queue import Job, enqueue
from deskhand.base.jsontext import JsonObject
from deskhand.base.schema import Moment, upsert
from deskhand.channels.messaging import (
    deliveries,
    late_replies,
    owner_sync,
    rating_buttons,
    threads,
)
from deskhand.channels.messaging.events import (
    AutomaticMessage,
    ButtonPress,
    CustomerMessage,
    DeliveryFailure,
    Echo,
    OwnerReport,
    OwnerUpdate,
    PlatformEvent,
    StaffNote,
)
from deskhand.channels.messaging.placeholders import greeting, quoted
from deskhand.channels.messaging.tables import arrivals
from deskhand.channels.store import Channel
from deskhand.channels.tables import channels
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Note
from deskhand.conversations.messages import MAX_MESSAGE_BYTES, store_message
from deskhand.conversations.ownership import end_turn, note_staff_activity
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.conversations.sentences import SentenceKey
from deskhand.language.detection import follow_language
from deskhand.language.tags import base_language
from deskhand.language.yes_no import plain_answer

_ARRIVALS_KEPT = timedelta(days=14)  # WhatsApp delivers again for up to 7
_BUTTON = re.compile(r"(approve|decline):(\d{1,18})", re.ASCII)  # as outbox.py writes it
_OPENING_ENTRIES = 10  # a chat's first message stands among these
_REPLY_PREFIXES = re.compile(
    r"(?:(?:re|aw|antw|sv|r|rif|odp|res|resp|r[eé]p|r[eé]f|ynt|yan|yanıt|cvp|відп|відповідь|отв|ответ)"
    r"\.?(?: ?\[\d+\]| ?\(\d+\))? ?: ?)*"
)


@dataclass(frozen=True)
class IntakeDue(Job):
    """Store a message that has files to fetch, or that came behind such a message."""

    kind = "intake_due"
    conversation_id: int
    arrival: str
    text: str
    media: list[JsonObject]
    had_seen: int
    proves_phone: bool = False
    in_album: bool = False

    @property
    def key(self) -> str:
        return intake_key(self.conversation_id)


def intake_key(conversation_id: int) -> str:
    return f"intake:{conversation_id}"


@dataclass(frozen=True)
class TypingDue(log.DeliveryDue):
    kind = "typing_due"


@dataclass(frozen=True)
class HandleEcho(log.DeliveryDue):
    """Store an echo as staff's message, unless it turns out to be one of ours."""

    kind = "echo_came"
    arrival: str
    message_id: str
    text: str
    sender: str | None
    file_names: Sequence[str] = ()


@dataclass(frozen=True)
class RecordDeliveryFailure(log.DeliveryDue):
    kind = "failure_came"
    message_id: str
    cause: str


def store_events(conn: sa.Connection, channel: Channel, events: Sequence[PlatformEvent]) -> None:
    """Store a batch of events in one transaction, skipping those that have arrived before."""
    now, restored = sa.literal(clock.now(), Moment), channels.c.restored_at
    # If the clock was set back since a restore, new messages would seem to predate it.
    no_later = sa.case((restored > clock.horizon(), now), else_=restored)
    # Its row lock also keeps two first messages from beginning two conversations.
    heard = channels.update().filter_by(id=channel.id).values(heard_at=now, restored_at=no_later)
    restored_at = conn.scalar(heard.returning(channels.c.restored_at))
    for event in events:
        if not _record_arrival(conn, channel, event.key):
            continue
        if (
            isinstance(event, DeliveryFailure | AutomaticMessage | StaffNote)
            or not event.customer.owner_report
        ):
            _store_event(conn, channel, event)
        else:
            _store_with_owner_report(conn, channel, event, event.customer.owner_report)
        if isinstance(event, CustomerMessage) and _predates(event, restored_at):
            id = threads.upsert_thread(conn, channel, event.customer, heard=False)
            restore_points.leave_to_staff(conn, id)


def _predates(message: CustomerMessage, restored_at: datetime | None) -> bool:
    """Return whether the server before a restore could have got this message, and answered it."""
    if restored_at is None or message.written_at is None:
        return False
    return clock.now() - late_replies.LONGEST_DELAY < message.written_at < restored_at


def _record_arrival(conn: sa.Connection, channel: Channel, key: str) -> bool:
    """Record a key, and return whether it is new."""
    first = upsert(conn, arrivals).values(channel_id=channel.id, key=key)
    return bool(conn.scalar(first.on_conflict_do_nothing().returning(arrivals.c.key)))


def _store_event(conn: sa.Connection, channel: Channel, event: PlatformEvent) -> None:
    match event:
        case CustomerMessage():
            _on_customer_message(conn, channel, event)
        case AutomaticMessage():
            id = threads.upsert_thread(conn, channel, event.customer, heard=False)
            quote = _truncate(" ".join(event.text.split()))
            note = f"This automatic message got no answer: {quote}"
            log.append(conn, id, Note("system", note, echo=True))
        case ButtonPress():
            _on_button_press(conn, channel, event)
        case Echo(key=key, text=text, sender=sender, message_id=message_id):
            id = threads.upsert_thread(conn, channel, event.customer, heard=False)
            if message_id:
                enqueue(conn, HandleEcho(id, key, message_id, text, sender, event.file_names))
            else:
                _store_echo(conn, id, key, text, sender, event.file_names)
        case DeliveryFailure():
            if known := threads.find_conversation_id(conn, channel, event.thread):
                enqueue(conn, RecordDeliveryFailure(known, event.message_id, event.cause))
        case StaffNote():
            if known := threads.find_conversation_id(conn, channel, event.thread):
                note_staff_activity(conn, store.lock(conn, known))


def _store_with_owner_report(
    conn: sa.Connection,
    channel: Channel,
    event: CustomerMessage | ButtonPress | Echo | OwnerUpdate,
    report: OwnerReport,
) -> None:
    known = threads.find_conversation_id(conn, channel, event.customer.thread)
    if isinstance(event, OwnerUpdate) and not known and report.owner != "staff":
        return  # only a takeover matters to a first message that is still on its way
    id = threads.upsert_thread(conn, channel, event.customer, heard=False)
    if isinstance(event, OwnerUpdate):
        owner_sync.apply_change(conn, id, report)
    elif not isinstance(event, Echo):
        with owner_sync.around_customer_message(conn, id, report):
            _store_event(conn, channel, event)
    # Judged at once, since a job could run after the next change of owner.
    elif not deliveries.is_own_message(conn, id, event.message_id or "", event.text):
        with owner_sync.around_staff_message(conn, id, report):
            _store_echo(conn, id, event.key, event.text, event.sender, event.file_names)


def _on_customer_message(conn: sa.Connection, channel: Channel, event: CustomerMessage) -> None:
    id = threads.upsert_thread(conn, channel, event.customer, heard=True)
    if event.opens_chat:
        event = replace(event, text=_greeting(conn, id, event.customer.language))
    if event.subject and _is_new_subject(conn, channel, id, event):
        # The subject of a reply was most likely written by the business.
        is_reply = event.text.strip() and _topic(event.subject) != _words(event.subject)
        subject = quoted(event.subject) if is_reply else event.subject
        event = replace(event, text=f"{subject}\n\n{event.text}".rstrip())
    had_seen = late_replies.had_seen(conn, id, event.written_at)
    if event.media or conn.scalar(sa.select(sa.exists().where(arrivals.c.waiting_in == id))):
        this = arrivals.update().filter_by(channel_id=channel.id, key=event.key)
        conn.execute(this.values(waiting_in=id))
        media = [asdict(each) for each in event.media]
        job = IntakeDue(id, event.key, event.text, media, had_seen)
        enqueue(conn, replace(job, proves_phone=event.proves_phone, in_album=event.in_album))
        return
    message = Message("customer", event.text, client_id=event.key, had_seen=had_seen)
    missed = late_replies.missed_question(conn, id, had_seen)
    if missed and event.written_at and plain_answer(event.text) is not None:
        late_replies.ask_again(conn, id, missed, message, event.written_at)
    else:
        understood, hint = bool(event.text.strip()), event.customer.language
        store_customer_message(conn, id, message, understood=understood, language_hint=hint)
    if event.opens_chat:  # they have written nothing yet, so there is nothing to rate
        store.update(conn, id, rating_check_at=None)
    if event.proves_phone:
        contact_sharing.accept(conn, id)


def _greeting(conn: sa.Connection, id: int, hint: str | None) -> str:
    language = store.load(conn, id).language or hint or load_phrasebook(conn, id).language
    return greeting(base_language(language))


def _language_of_first_words(conn: sa.Connection, before: Conversation, text: str) -> str | None:
    """Return the language that overrides the hint, if they only pressed Start before."""
    if not (before.language and 0 < before.due_seq <= _OPENING_ENTRIES):
        return None
    language = follow_language(before.language, text, is_first=True)
    if language == before.language:
        return None
    earlier = set(log.customer_texts_after(conn, before, 0).values())
    return language if earlier == {greeting(before.language)} else None


def _is_new_subject(conn: sa.Connection, channel: Channel, id: int, event: CustomerMessage) -> bool:
    """Return whether to store a mail's subject. Repeated, it would spoil a plain yes or a code."""
    key = f"subject:{id}:{hashlib.sha256(_topic(event.subject).encode()).hexdigest()}"
    is_first, is_new = not store.load(conn, id).due_seq, _record_arrival(conn, channel, key)
    return is_first or not event.text.strip() or (is_new and plain_answer(event.text) is None)


def _words(subject: str) -> str:
    return " ".join(subject.casefold().split())


def _topic(subject: str) -> str:
    return _REPLY_PREFIXES.sub("", _words(subject), count=1)


def store_customer_message(
    conn: sa.Connection,
    id: int,
    message: Message,
    *,
    understood: bool,
    apology: SentenceKey | None = None,
    language_hint: str | None = None,
) -> None:
    """Append a customer's message. Show typing, or ask for text if it was not `understood`.

    An `apology` for a lost file is said in any case, and in place of the request for text.
    """
    before = store.lock(conn, id)
    if language_hint and not before.language:  # it began without one
        store.update(conn, id, language=language_hint)
    elif language := _language_of_first_words(conn, before, message.text):
        store.update(conn, id, language=language)
    seq = store_message(conn, id, replace(message, text=_truncate(message.text)))
    conversation = store.load(conn, id)
    is_ours = conversation.awaits_assistant
    if key := apology or ("please_type" if is_ours and not understood else None):
        sentence = Message("system", load_phrasebook(conn, id).say(key))
        if is_ours and not (understood or before.awaits_assistant):
            end_turn(conn, conversation, sentence, seq)
        else:
            log.append(conn, id, replace(sentence, interim=True))  # the answer is still to come
    if is_ours and understood:
        enqueue(conn, TypingDue(id))


def _on_button_press(conn: sa.Connection, channel: Channel, event: ButtonPress) -> None:
    if rating := rating_buttons.VALUE.fullmatch(event.value):
        rating_buttons.take_press(conn, channel, event.customer, rating)
        return
    ours = _BUTTON.fullmatch(event.value)
    if not ours:
        as_text = CustomerMessage(event.key, event.customer, event.label or event.value)
        _on_customer_message(conn, channel, as_text)
        return
    id = threads.upsert_thread(conn, channel, event.customer, heard=True)
    try:
        decide_as_customer(conn, id, int(ours[2]), yes := ours[1] == "approve")
    except NotFound:
        lately = channels.c.restored_at > clock.now() - late_replies.LONGEST_DELAY
        if conn.scalar(sa.select(lately).where(channels.c.id == channel.id)):
            restore_points.leave_to_staff(conn, id)  # its question came after the backup
        return
    except Conflict:
        tell_if_too_late(conn, id, int(ours[2]))
        return
    if yes:
        enqueue(conn, TypingDue(id))


def _store_echo(
    conn: sa.Connection, id: int, key: str, text: str, sender: str | None, file_names: Sequence[str]
) -> None:
    """Append what staff wrote on the platform, marked so that it is not sent back there."""
    text = f"{text} {'; '.join(file_names)}" if file_names else text
    message = Message("staff", _truncate(text), client_id=key, sender=sender, echo=True)
    store_message(conn, id, message)


def _truncate(text: str) -> str:
    """Keep the start of an overlong text, since a platform cannot be told to send less."""
    data = text.encode()
    if len(data) <= MAX_MESSAGE_BYTES:
        return text
    return data[:MAX_MESSAGE_BYTES].decode(errors="ignore") + " […]"


def delete_old_arrivals(conn: sa.Connection) -> bool:
    return delete_batch(conn, arrivals, arrivals.c.at < clock.now() - _ARRIVALS_KEPT)


def handle_echo(conn: sa.Connection, echo: HandleEcho) -> None:
    if not deliveries.is_own_message(conn, echo.conversation_id, echo.message_id, echo.text):
        with suppress(NotFound):
            _store_echo(
                conn, echo.conversation_id, echo.arrival, echo.text, echo.sender, echo.file_names
            )


def record_delivery_failure(conn: sa.Connection, failure: RecordDeliveryFailure) -> None:
    if key := deliveries.find_sent_part(conn, failure.conversation_id, failure.message_id):
        deliveries.fail_part(conn, key, failure.cause)
