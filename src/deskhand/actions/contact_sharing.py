"""Proves a customer's phone number by a messenger's button that shares it. No model takes part."""

import sqlalchemy as sa

from deskhand.actions import call_history, waiting
from deskhand.actions.challenges import OFFER_LIFETIME
from deskhand.base import clock
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Verification
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.language.withdrawal import may_be_withdrawal

_CHANNELS_WITH_BUTTON = {"telegram"}


def would_help(conn: sa.Connection, conversation: Conversation, lacking: set[str]) -> bool:
    """Return whether the customer can share their number, and a call needs that or any proof."""
    can_be_proven = lacking <= {"contact.phone", "contact.email"}  # the address then by a code
    is_wanted = can_be_proven and ("contact.phone" in lacking or not lacking)
    return is_wanted and store.channel_kind(conn, conversation) in _CHANNELS_WITH_BUTTON


def accept(conn: sa.Connection, conversation_id: int) -> None:
    """End an open offer, since the latest message has proven the number, and resume its call."""
    conversation = store.lock(conn, conversation_id)
    offer = call_history.find_contact_offer(conn, conversation_id)
    if offer is None or log.find_seq(conn, conversation_id, Verification.shared(offer.call_seq)):
        return
    text = load_phrasebook(conn, conversation_id).say("contact_shared")
    thanks = Message("system", text, call_seq=offer.call_seq, contact_button="remove")
    log.append(conn, conversation_id, thanks)
    proven = Verification("proven", method="shared_contact")
    log.append(conn, conversation_id, proven, Verification.shared(offer.call_seq))
    said = log.customer_texts_after(conn, conversation, offer.call_seq)
    objected = any(
        may_be_withdrawal(text) for at, text in said.items() if at != conversation.due_seq
    )
    still_wanted = clock.now() < offer.at + OFFER_LIFETIME and not objected
    if (
        still_wanted
        and conversation.awaits_assistant
        and waiting.get_tool_slug(conn, offer.tool_id)
    ):
        waiting.resume(conn, conversation_id, offer.call_seq, offer.tool_id)
