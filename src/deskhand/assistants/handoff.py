"""Hands a conversation to staff. The customer gets one notice, and no model is needed for it."""

from dataclasses import replace

import sqlalchemy as sa

from deskhand.actions.outcome_notices import tell_unsent
from deskhand.assistants.store import get_assistant_fields
from deskhand.assistants.turn_state import is_phone_call, load_state
from deskhand.base import clock
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.cover import enqueue_mail_offer, prepare_cover
from deskhand.conversations.entries import Message, Note
from deskhand.conversations.opening_hours import closed_until
from deskhand.conversations.ownership import enqueue_turn, set_owner
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.conversations.sentences import SentenceKey
from deskhand.conversations.unanswered import find_end_at_handoff


def hand_over(
    conn: sa.Connection, conversation_id: int, note: Note, opening: SentenceKey = "handoff"
) -> None:
    """Give the conversation to staff with a note, and tell the customer. `opening` begins that."""
    conversation = store.lock(conn, conversation_id)
    if not conversation.awaits_assistant:
        return
    saw = find_end_at_handoff(conn, conversation) if opening == "handoff" else conversation.last_seq
    if conversation.cover:
        note = replace(note, passes_on=(conversation.answered_seq, saw + 1))
        opening = "already_waiting" if opening == "handoff" else opening
    tell_unsent(conn, conversation)
    log.append(conn, conversation_id, note)
    conversation = set_owner(conn, conversation, "staff", "auto")
    notice = Message("system", _notice_text(conn, conversation, opening))
    store.update(conn, conversation_id, answered_seq=log.append(conn, conversation_id, notice))
    # A call ends with its handoff, and a scenario must not depend on the hour at which it is run.
    if conversation.origin == "terminal" or is_phone_call(conn, conversation):
        return
    conversation = prepare_cover(conn, conversation)
    if conversation.cover == "active" and conversation.due_seq > saw:
        store.update(conn, conversation_id, answered_seq=saw)  # they have written again meanwhile
        enqueue_turn(conn, conversation)
    enqueue_mail_offer(conn, conversation)


def hand_over_if_asked(conn: sa.Connection, conversation_id: int) -> None:
    conversation = store.lock(conn, conversation_id)
    if load_state(conn, conversation_id).asks_for_person:
        hand_over(conn, conversation_id, Note("system", "The customer asked for a person."))
    else:
        enqueue_turn(conn, conversation)  # staff came and went before this ran


def _notice_text(conn: sa.Connection, conversation: Conversation, opening: SentenceKey) -> str:
    assistant = get_assistant_fields(conn, conversation.assistant_id)
    phrasebook = load_phrasebook(conn, conversation.id)
    if opens := closed_until(assistant.opening_hours, clock.now().astimezone(assistant.zone)):
        book = phrasebook.for_message(opening, "team_away")
        return f"{book.say(opening)} {book.say('team_away', when=book.format_moment(opens))}"
    return phrasebook.say(opening)
