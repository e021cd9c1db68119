"""Mails staff's replies to a visitor who has left the chat.

The offer is made while a handoff waits outside opening hours. `actions/email_verification.py` then
takes the address and its code, and stores the conversation's `reply_email`.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.accounts.store import get_account_name
from deskhand.actions import approvals, challenges
from deskhand.base import clock
from deskhand.base.errors import NotFound, UpstreamError
from deskhand.base.jobs.queue import RetryLater
from deskhand.base.mail import send_mail
from deskhand.base.write_probe import wait_until_writable, write_when_possible
from deskhand.channels.store import get_channel
from deskhand.channels.widget.links import chat_link
from deskhand.channels.widget.seen import seen_seq
from deskhand.conversations import log, store
from deskhand.conversations.entries import Entry, Message, Note
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.services import Services

_GIVE_UP_AFTER = timedelta(hours=24)
_SHORTEST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=1), timedelta(minutes=15)
_LONGEST_BURST = 10  # times the delay, so that staff who keep writing do not hold the mail back


async def offer_mail(app: Services, conversation_id: int) -> None:
    """Ask for an address, or name the one that is proven. The next message enqueues this again."""
    if app.settings.smtp_url:
        with suppress(NotFound):  # erased meanwhile
            await app.db.write(_offer, conversation_id)


def _offer(conn: sa.Connection, conversation_id: int) -> None:
    conversation = store.lock(conn, conversation_id)
    pending = approvals.list_pending(conn, conversation_id)
    # A message after our question would keep a typed yes from counting.
    is_busy = conversation.unanswered or any(each.by == "customer" for each in pending)
    if conversation.cover != "active" or conversation.reply_email or is_busy:
        return
    say = load_phrasebook(conn, conversation_id).say
    if address := conversation.contact.proven.email:
        # No model sees an interim message, and the address may be a bound value.
        notice = Message("system", say("mail_confirmed", email=address), interim=True)
        log.append(conn, conversation_id, notice, reply_email=address)
    elif challenges.offer_for_replies(conn, conversation):
        log.append(conn, conversation_id, Message("system", say("mail_offer")))


@dataclass(frozen=True)
class _Mail:
    to: str
    subject: str
    text: str
    last_seq: int
    first_at: datetime
    last_at: datetime


async def mail_unseen_replies(app: Services, conversation_id: int) -> None:
    """Send one mail with the replies that the visitor has neither seen nor got by mail."""
    with suppress(NotFound):  # erased, or its widget deleted
        if (mail := await app.db.read(_compose, app, conversation_id)) is None:
            return
        now, delay = clock.now(), timedelta(seconds=app.settings.reply_mail_delay_seconds)
        due = min(mail.last_at + delay, mail.first_at + _LONGEST_BURST * delay)
        if now < due < clock.horizon() + delay:
            raise RetryLater((due - now).total_seconds())
        await wait_until_writable(app.db)
        note = Note("system", f"The visitor had left, so the reply was mailed to {mail.to}.")
        try:
            await send_mail(app.settings, mail.to, mail.subject, mail.text)
        except UpstreamError as error:
            if not error.permanent and (waited := now - due) < _GIVE_UP_AFTER:
                pause = min(max(waited, _SHORTEST_PAUSE), _LONGEST_PAUSE)  # so it doubles
                raise RetryLater(pause.total_seconds()) from None
            cause = f"The reply could not be mailed to the visitor. {error.message}"
            note = Note("system", cause, alarming=True)
        await write_when_possible(app.db, _record, conversation_id, note, mail.last_seq)


def _compose(conn: sa.Connection, app: Services, conversation_id: int) -> _Mail | None:
    conversation = store.load(conn, conversation_id)
    channel = get_channel(conn, app.vault, conversation.account_id, conversation.channel_id or 0)
    replies = _list_unseen(conn, conversation_id)
    if not (replies and conversation.reply_email and channel.enabled):
        return None
    values = {
        "business": get_account_name(conn, conversation.account_id),
        "reply": "\n\n".join(_quote(e.body) for e in replies if isinstance(e.body, Message)),
        "link": chat_link(conn, app.vault, app.public_url, conversation_id),
    }
    say = load_phrasebook(conn, conversation_id).for_message("reply_subject", "reply_mail").say
    subject, text = say("reply_subject", **values), say("reply_mail", **values)
    first, last = replies[0], replies[-1]
    return _Mail(conversation.reply_email, subject, text, last.seq, first.at, last.at)


def _list_unseen(conn: sa.Connection, conversation_id: int) -> list[Entry]:
    unseen: list[Entry] = []
    for entry in reversed(log.read_all(conn, conversation_id, seen_seq(conn, conversation_id))):
        if isinstance(entry.body, Message) and entry.body.author == "staff":
            if log.find_seq(conn, conversation_id, _mailed(entry.seq)):
                break
            unseen.append(entry)
    return unseen[::-1]


def _quote(reply: Message) -> str:
    """Return a reply's text and the names of its files, which stay in the chat."""
    files = (f"📎 {each.name or each.content_type}" for each in reply.attachments)
    return "\n".join(filter(None, [reply.text, *files]))


def _mailed(seq: int) -> str:
    return f"mailed:{seq}"


def _record(conn: sa.Connection, conversation_id: int, note: Note, seq: int) -> None:
    store.lock(conn, conversation_id)
    if not log.find_seq(conn, conversation_id, _mailed(seq)):
        log.append(conn, conversation_id, note, _mailed(seq))
