"""Lets the assistant cover for staff while a handoff waits outside opening hours.

The conversation stays staff's. Its `cover` is "ready" from the handoff until staff step in, and
"active" for as much of that time as the team is away.
"""

from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.jobs.queue import Job, enqueue
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation, Cover, turn_key
from deskhand.conversations.opening_hours import is_closed
from deskhand.conversations.phrasebook import DEFAULT_TIMEZONE
from deskhand.conversations.tables import assistants, model_outages


@dataclass(frozen=True)
class OfferMail(Job):
    """The job that offers a visitor to mail them staff's reply. It waits for a running turn."""

    kind = "offer_mail"
    conversation_id: int

    @property
    def key(self) -> str:
        return turn_key(self.conversation_id)


@dataclass(frozen=True)
class MailReplies(Job):
    """The job that mails a visitor the replies of staff that they have not seen."""

    kind = "mail_replies"
    conversation_id: int

    @property
    def key(self) -> str:
        return f"mail:{self.conversation_id}"


def prepare_cover(conn: sa.Connection, conversation: Conversation) -> Conversation:
    """Let the assistant cover for the handoff that has just been made."""
    store.update(conn, conversation.id, cover="ready")
    return update_cover(conn, replace(conversation, cover="ready"))


def update_cover(conn: sa.Connection, conversation: Conversation) -> Conversation:
    """Start or pause the cover of a locked conversation, by whether the team is away now."""
    if conversation.cover is None:
        return conversation
    # After an outage a probe answers, so that the customer is not told of each new failure.
    in_outage = sa.exists().where(model_outages.c.conversation_id == conversation.id)
    query = sa.select(assistants.c.definition, in_outage)
    assistant, is_probed = conn.execute(
        query.where(assistants.c.id == conversation.assistant_id)
    ).one()
    now = clock.now().astimezone(ZoneInfo(assistant.get("timezone", DEFAULT_TIMEZONE)))
    is_away = is_closed(assistant.get("opening_hours", {}), now)
    cover: Cover = "active" if is_away and not is_probed else "ready"
    if cover != conversation.cover:
        store.update(conn, conversation.id, cover=cover)
    return replace(conversation, cover=cover)


def enqueue_mail_offer(conn: sa.Connection, conversation: Conversation) -> None:
    if conversation.cover == "active" and store.channel_kind(conn, conversation) == "widget":
        enqueue(conn, OfferMail(conversation.id))
