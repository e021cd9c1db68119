"""Streams what a visitor may see of their conversation, as server-sent events."""

import time
from collections.abc import AsyncIterator
from contextlib import aclosing

import sqlalchemy as sa

from deskhand.actions import approvals
from deskhand.base import sse
from deskhand.base.errors import NotFound, Unauthenticated
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.markdown import find_links, plain_to_html, to_html
from deskhand.channels.store import get_by_token
from deskhand.channels.widget.chat import authenticate
from deskhand.channels.widget.texts import load_texts
from deskhand.conversations import feed, log, store
from deskhand.conversations.entries import ApprovalChange, Attachment, Entry, Message, Rating
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.conversations.ratings import MAX_COMMENT
from deskhand.language.tags import LANGUAGES
from deskhand.language.yes_no import plain_answer
from deskhand.services import Services

_DELTA_RECHECK_SECONDS = 1
_LOOK_BACK = 10  # only notes can come between a typed answer and its decision


async def stream_events(
    app: Services, channel_token: str, token: str, conversation_id: int, after: int
) -> AsyncIterator[str]:
    """Yield a conversation's server-sent events until the visit ends."""

    def load_state(conn: sa.Connection) -> JsonObject:
        authenticate(conn, app.vault, get_by_token(conn, app.vault, "widget", channel_token), token)
        conversation = store.load(conn, conversation_id)
        owner = conversation.owner if conversation.status == "open" else "assistant"
        state: JsonObject = {"owner": owner, "typing": conversation.awaits_assistant}
        if owner == "staff" and conversation.is_with_assistant:
            state["assistant_helps"] = True
        if conversation.language:
            state["language"] = conversation.language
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
                if message_event := await _to_sse(app, channel_token, conversation_id, event):
                    yield message_event
                if state != sent_state:
                    sent_state = state
                    yield sse.event("state", compact_json(state))
    except (Unauthenticated, NotFound):
        return


async def _to_sse(
    app: Services, channel_token: str, conversation_id: int, event: feed.FeedEvent
) -> str | None:
    if isinstance(event, feed.Heartbeat):
        return sse.HEARTBEAT
    if isinstance(event, feed.Delta):
        return sse.event("delta", compact_json({"text": event.text}))
    if isinstance(event, feed.Discard):
        return sse.event("discard", "{}")
    if isinstance(event.body, Message):
        message = _message(event, event.body, channel_token)
        if id := event.body.approval_id:
            message["approval"] = await app.db.read(_question, id, event.body.language)
        if event.body.rating == "question":
            message["rating"] = await app.db.read(_rating_texts, conversation_id, event.body)
        return sse.event("message", compact_json(message), event.seq)
    match event.body:
        case Rating(score=score, comment=comment):
            rating = {"seq": event.seq, "score": score, "has_comment": bool(comment)}
            return sse.event("rating", compact_json(rating), event.seq)
        case ApprovalChange(by="customer", status="approved" | "declined") as change:
            if not await app.db.read(_was_typed, conversation_id, event.seq, change):
                decision = "approve" if change.status == "approved" else "decline"
                answer = {"seq": event.seq, "at": event.at.isoformat(), "decision": decision}
                answer["approval_id"] = change.approval_id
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


def _message(entry: Entry, message: Message, channel_token: str) -> JsonObject:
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
        "attachments": [_attachment(each, channel_token) for each in message.attachments],
    }


def _attachment(attachment: Attachment, channel_token: str) -> JsonObject:
    """Describe a file. One of ours gets the widget's own address, which needs the token."""
    url = attachment.served_from(f"/widget/{channel_token}").url
    return {
        "url": url,
        "content_type": attachment.content_type,
        "name": attachment.name,
        "size": attachment.size,
    }


def _question(conn: sa.Connection, approval_id: int, language: str | None) -> JsonObject:
    """Return a question's summary, and its buttons in its language if that is known."""
    approval = approvals.load(conn, approval_id)
    question: JsonObject = {"id": approval_id, "summary": approval.summary}
    if language is None:
        return question
    if language in LANGUAGES:
        answers = {key: load_texts(language)[key] for key in ("approve", "decline")}
    else:  # the admin has worded it
        say = load_phrasebook(conn, approval.conversation_id).in_language(language).say
        answers = {"approve": say("yes"), "decline": say("no")}
    return question | {"language": language, "answers": answers}


def _rating_texts(conn: sa.Connection, conversation_id: int, question: Message) -> JsonObject:
    """Return what the frame needs for the controls under the question for a rating."""
    say = load_phrasebook(conn, conversation_id).in_language(question.language).say
    return {
        "language": question.language,
        "good": say("rating_good"),
        "bad": say("rating_bad"),
        "thanks": say("rating_thanks"),
        "comment": say("rating_comment"),
        "max_comment": MAX_COMMENT,
    }


def _html(message: Message) -> str | None:
    """Render a message, unless the frame lays it out: a visitor's words, or a question's card."""
    if message.author == "customer" or message.approval_id:
        return None
    return to_html(message.text) if message.author == "assistant" else plain_to_html(message.text)


def _links(text: str) -> dict[str, str]:
    return {label: url for label, url in find_links(text) if url}
