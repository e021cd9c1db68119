"""A visitor's one conversation: stores what they send, and streams what they may see of it."""

import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import replace

import sqlalchemy as sa

from deskhand.actions import approvals
from deskhand.actions.decisions import decide_as_customer
from deskhand.base import sse
from deskhand.base.errors import NotFound, Unauthenticated
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.markdown import find_links, plain_to_html, to_html
from deskhand.base.validation import Input, Line
from deskhand.channels.store import Channel, get_by_token
from deskhand.channels.widget import visitors
from deskhand.channels.widget.limits import MESSAGES_OF_NETWORK, MESSAGES_OF_VISITOR
from deskhand.channels.widget.visitors import Visitor
from deskhand.conversations import feed, log, store
from deskhand.conversations.contacts import Sender, find_or_create_identity, latest_conversation_id
from deskhand.conversations.conversation import Origin
from deskhand.conversations.entries import ApprovalChange, Entry, Message
from deskhand.conversations.messages import MessageText, NewMessage, SeenSeq, post_message
from deskhand.language.yes_no import plain_answer
from deskhand.services import Services

_DELTA_RECHECK_SECONDS = 1
_LOOK_BACK = 10  # only notes can come between a typed answer and its decision


class VisitorMessage(Input):
    text: MessageText
    client_id: Line | None = None
    seen_seq: SeenSeq = None
    preview: bool = False


def find_conversation_id(conn: sa.Connection, visitor: Visitor) -> int | None:
    return latest_conversation_id(conn, Sender(visitor.channel.id, visitor.address))


def receive(
    conn: sa.Connection, channel: Channel, token: str, message: VisitorMessage, network: str
) -> int:
    """Store a visitor's message within the rate limits, and return its seq."""
    visitor = visitors.authenticate(conn, channel, token)
    # Its row lock also keeps two first messages from beginning two conversations.
    MESSAGES_OF_VISITOR.spend(conn, visitor.key)
    MESSAGES_OF_NETWORK.spend(conn, network)
    visitors.extend_expiry(conn, visitor)
    contact = visitor.person.contact
    claims = replace(visitor.person.claims, trusted=channel.config["trust_claimed_details"])
    sender = Sender(channel.id, visitor.address, claims)
    if id := find_conversation_id(conn, visitor):
        find_or_create_identity(conn, channel.account_id, contact, sender)
        store.update(conn, id, assistant_id=channel.assistant_id)  # the one that the frame names
    else:
        origin: Origin = "preview" if message.preview else "channel"
        id = store.create_conversation(
            conn, channel.account_id, channel.assistant_id, contact, origin, sender
        ).id
    return post_message(conn, id, NewMessage(**message.model_dump(exclude={"preview"})))


def decide(conn: sa.Connection, channel: Channel, token: str, approval_id: int, yes: bool) -> None:
    """Apply the Yes or No that a visitor pressed."""
    visitor = visitors.authenticate(conn, channel, token)
    id = find_conversation_id(conn, visitor)
    if id is None:
        raise NotFound("There is no such approval.")
    visitors.extend_expiry(conn, visitor)
    decide_as_customer(conn, id, approval_id, yes)


async def stream_events(
    app: Services, channel_token: str, token: str, conversation_id: int, after: int
) -> AsyncIterator[str]:
    """Yield a conversation's server-sent events until the visit ends."""

    def load_state(conn: sa.Connection) -> JsonObject:
        visitors.authenticate(conn, get_by_token(conn, app.vault, "widget", channel_token), token)
        conversation = store.load(conn, conversation_id)
        owner = conversation.owner if conversation.status == "open" else "assistant"
        state: JsonObject = {"owner": owner, "typing": conversation.awaits_assistant}
        for each in approvals.list_pending(conn, conversation_id):
            if each.by == "customer":
                state["approval_id"] = each.id
        return state

    try:
        sent_state = state = await app.db.read(load_state)
        checked = time.monotonic()
        if after:  # after a restore, a widget can be ahead of the log, and would miss what follows
            after = min(after, (await app.db.read(store.load, conversation_id)).last_seq)
        yield sse.event("state", compact_json(state))
        async with aclosing(feed.follow(app.db, conversation_id, after)) as followed:
            async for event in followed:
                # Deltas come too fast to ask the database about each one.
                recent = time.monotonic() - checked < _DELTA_RECHECK_SECONDS
                if not (recent and isinstance(event, feed.Delta)):
                    state, checked = await app.db.read(load_state), time.monotonic()
                if message_event := await _to_sse(app, conversation_id, event):
                    yield message_event
                if state != sent_state:
                    sent_state = state
                    yield sse.event("state", compact_json(state))
    except (Unauthenticated, NotFound):
        return


async def _to_sse(app: Services, conversation_id: int, event: feed.FeedEvent) -> str | None:
    if isinstance(event, feed.Heartbeat):
        return sse.HEARTBEAT
    if isinstance(event, feed.Delta):
        return sse.event("delta", compact_json({"text": event.text}))
    if isinstance(event, feed.Discard):
        return sse.event("discard", "{}")
    if isinstance(event.body, Message):
        message = _message(event, event.body)
        if id := event.body.approval_id:
            summary = (await app.db.read(approvals.load, id)).summary
            message["approval"] = {"id": id, "summary": summary}
        return sse.event("message", compact_json(message), event.seq)
    match event.body:
        case ApprovalChange(by="customer", status="approved" | "declined") as change:
            if not await app.db.read(_was_typed, conversation_id, event.seq, change):
                decision = "approve" if change.status == "approved" else "decline"
                answer = {"seq": event.seq, "at": event.at.isoformat(), "decision": decision}
                return sse.event("answer", compact_json(answer), event.seq)
    return None


def _was_typed(conn: sa.Connection, conversation_id: int, seq: int, change: ApprovalChange) -> bool:
    """Return whether the message before a decision says it already. A button leaves no message."""
    before = log.read(conn, conversation_id, max(seq - 1 - _LOOK_BACK, 0), min(seq - 1, _LOOK_BACK))
    last = next((each.body for each in reversed(before) if isinstance(each.body, Message)), None)
    if last is None or last.author != "customer":
        return False
    typed = plain_answer(last.text, *change.names, repeat=change.repeat, several=bool(change.also))
    return typed == (change.status == "approved")


def _message(entry: Entry, message: Message) -> JsonObject:
    return {
        "seq": entry.seq,
        "at": entry.at.isoformat(),
        "author": message.author,
        "text": message.text,
        "html": _html(message),
        "links": _links(message.text) if message.approval_id else None,
        "client_id": message.client_id if message.author == "customer" else None,
        "notice": message.notice,
        "ends_draft": message.step is not None,
        "attachments": [
            {"url": each.url, "content_type": each.content_type, "name": each.name}
            for each in message.attachments
        ],
    }


def _html(message: Message) -> str | None:
    """Render a message, unless the frame lays it out: a visitor's words, or a question's card."""
    if message.author == "customer" or message.approval_id:
        return None
    return to_html(message.text) if message.author == "assistant" else plain_to_html(message.text)


def _links(text: str) -> dict[str, str]:
    return {label: url for label, url in find_links(text) if url}
