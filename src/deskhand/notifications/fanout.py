"""Turns an event into one notification for each subscription that wants it."""

from dataclasses import asdict
from datetime import datetime

import sqlalchemy as sa

from deskhand.actions import restore_points
from deskhand.base import clock
from deskhand.base.errors import NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.schema import upsert
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import ApprovalChange, Message, OwnerChange, Rating
from deskhand.conversations.events import EventRaised
from deskhand.notifications.outbox import hold_waiting, schedule_sending
from deskhand.notifications.tables import notifications, subscriptions

_LOOK_BACK = 50  # entries, for the customer's last message


def fan_out(conn: sa.Connection, job: EventRaised, public_url: str) -> None:
    try:
        conversation = store.lock(conn, job.conversation_id)
    except NotFound:
        return  # erased meanwhile
    data: JsonObject = {"conversation": _conversation_data(conversation, public_url)}
    data |= job.details | _entry_data(conn, job, public_url)
    payload = {"type": job.event, "timestamp": job.at, "data": data}
    # Staff know when they took over themselves, and cannot confirm in the customer's place.
    concerns_staff = data.get("reason") != "manual" and data.get("by") != "customer"
    at, is_held = datetime.fromisoformat(job.at), job.held
    if job.event == "conversation_closed":
        is_held |= restore_points.may_have_closed_before(conn, conversation.id, at)
    active = subscriptions.select().filter_by(account_id=conversation.account_id, enabled=True)
    created = subscriptions.c.created_at
    earlier = active.where((created <= at) | (created > clock.horizon()))
    for each in conn.execute(earlier.order_by(subscriptions.c.id).with_for_update()).all():
        if job.event in each.events and (each.kind == "webhook" or concerns_staff):
            insert = upsert(conn, notifications).values(
                subscription_id=each.id,
                conversation_id=conversation.id,
                event_id=job.id,
                event=job.event,
                payload=payload,
                due_at=clock.now(),
            )
            conn.execute(insert.on_conflict_do_nothing())
            if is_held:
                own = notifications.c.subscription_id == each.id
                hold_waiting(conn, own, notifications.c.event_id == job.id)
            else:
                schedule_sending(conn, subscriptions.c.id == each.id)


def _conversation_data(conversation: Conversation, public_url: str) -> JsonObject:
    contact = conversation.contact
    return {
        "id": str(conversation.uuid),
        "display_id": conversation.display_id,
        "account_id": conversation.account_id,
        "assistant_id": conversation.assistant_id,
        "channel_id": conversation.channel_id,
        "url": f"{public_url}/console/inbox/{conversation.uuid}",
        "contact": {"id": contact.id, "name": contact.name, "verified": contact.verified}
        | asdict(contact.details),
    }


def _entry_data(conn: sa.Connection, job: EventRaised, public_url: str) -> JsonObject:
    """Describe the event's entry. Fields are picked by name, so nothing internal slips out."""
    for entry in log.read(conn, job.conversation_id, job.seq - 1, limit=1) if job.seq else ():
        match entry.body:
            case Message() as message:
                files = [asdict(each.served_from(public_url)) for each in message.attachments]
                names = (
                    "author",
                    "text",
                    "sender",
                    "client_id",
                    "approval_id",
                    "notice",
                    "interim",
                )
                return {"seq": entry.seq, "attachments": files} | _pick(message, names)
            case OwnerChange(reason=reason):
                said = _last_message(conn, job.conversation_id, entry.seq)
                return {"seq": entry.seq, "reason": reason, "last_message": said}
            case ApprovalChange() as asked:
                return {"seq": entry.seq} | _pick(asked, ("approval_id", "by", "tool", "summary"))
            case Rating() as rating:
                return {"seq": entry.seq} | _pick(rating, ("score", "comment"))
    return {}


def _pick(body: object, names: tuple[str, ...]) -> JsonObject:
    return {name: getattr(body, name) for name in names}


def _last_message(conn: sa.Connection, conversation_id: int, before: int) -> str | None:
    after = max(before - _LOOK_BACK, 0)
    for entry in reversed(log.read(conn, conversation_id, after, before - after)):
        if isinstance(entry.body, Message) and entry.body.author == "customer":
            return entry.body.preview
    return None
