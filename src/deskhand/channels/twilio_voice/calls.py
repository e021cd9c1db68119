"""Stores the stages of a phone call: ringing, connecting, transferring and hanging up.

All state is in the log, so any server can take any request, and a repeat does no harm.
"""

from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

import sqlalchemy as sa

from deskhand.actions import approvals
from deskhand.actions.outcome_notices import tell_unsent
from deskhand.assistants.store import get_assistant_fields
from deskhand.base import clock
from deskhand.base.errors import Invalid, NotFound, Unauthenticated
from deskhand.base.secrets import Vault
from deskhand.channels.store import Channel, record_health
from deskhand.channels.twilio_voice.incoming import CallForm, SetupFrame
from deskhand.channels.twilio_voice.speech import speakable
from deskhand.conversations import log, store
from deskhand.conversations.contacts import NewContact, Sender, latest_conversation_id
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Note, OwnerChange, PhoneCall, PhoneCallStatus
from deskhand.conversations.opening_hours import is_closed
from deskhand.conversations.ownership import flag_for_staff, set_owner, set_status
from deskhand.conversations.phrasebook import Phrasebook, load_phrasebook

_TOKEN_LIFETIME = timedelta(minutes=2)
_BROKEN = "The connection to the assistant broke during the call."
_NOT_TAKEN = "Nobody took the transferred call. Please call back."
_NO_NUMBER = "The caller needs a person, and no number is set for transfers. Please call back."
_CLOSED = "The caller needed a person outside opening hours. Please call back."


@dataclass(frozen=True)
class Farewell:
    """What the caller hears after the assistant. Without a number to dial, the call then ends."""

    words: str = ""
    language: str = ""
    dial: str | None = None


def begin(conn: sa.Connection, channel: Channel, form: CallForm) -> tuple[str, str]:
    """Create the call's conversation, and return the greeting with the call's language."""
    # This row's lock also keeps a repeated webhook from beginning a second conversation.
    record_health(conn, channel.id, None, heard_at=clock.now())
    sender = Sender(channel.id, form.sid)
    if id := latest_conversation_id(conn, sender):
        conversation = store.load(conn, id)
    else:
        number = form.caller if form.caller[1:].isdecimal() and len(form.caller) <= 16 else None
        conversation = store.create_conversation(
            conn,
            channel.account_id,
            channel.assistant_id,
            NewContact(phone=number),
            "channel",
            sender,
        )
        _record_status(conn, conversation.id, "started")
    assistant = get_assistant_fields(conn, conversation.assistant_id)
    return assistant.phrasebook().say("call_greeting", name=assistant.name), assistant.language


def issue_socket_token(vault: Vault, channel: Channel, sid: str) -> str:
    """Return a token that ties a socket to one call. Twilio's signature is the same for all."""
    return vault.seal(
        {"call": [channel.id, sid], "until": (clock.now() + _TOKEN_LIFETIME).timestamp()}
    )


def connect(
    conn: sa.Connection, vault: Vault, channel: Channel, setup: SetupFrame
) -> tuple[Conversation, Phrasebook]:
    """Admit the socket of the call that its token names, once."""
    refusal = Unauthenticated("The call's token is wrong, used or expired.")
    try:
        given = vault.open(setup.parameters.get("token", ""))
    except (Invalid, ValueError):
        raise refusal from None
    if not isinstance(given, dict) or given.get("call") != [channel.id, setup.sid]:
        raise refusal
    id = get_conversation_id(conn, channel, setup.sid)
    conversation = store.lock(conn, id)
    if given["until"] < clock.now().timestamp() or not _record_status(conn, id, "connected"):
        raise refusal
    return conversation, load_phrasebook(conn, id)


def get_conversation_id(conn: sa.Connection, channel: Channel, sid: str) -> int:
    if id := latest_conversation_id(conn, Sender(channel.id, sid)):
        return id
    raise NotFound("There is no such call.")


def hang_up(conn: sa.Connection, id: int) -> Farewell:
    """End the call, and close its conversation unless it waits for staff."""
    conversation = store.lock(conn, id)
    undecided = any(each.by == "staff" for each in approvals.list_pending(conn, id))
    if _record_status(conn, id, "ended") and not (conversation.waiting_since or undecided):
        set_status(conn, store.load(conn, id), "closed")
    return Farewell()


def transfer(conn: sa.Connection, channel: Channel, id: int) -> Farewell:
    """Dial staff or ask them to call back, after a handoff or a broken socket."""
    conversation = store.lock(conn, id)
    assistant = get_assistant_fields(conn, conversation.assistant_id)
    phrasebook = assistant.phrasebook()
    if conversation.owner == "assistant":
        tell_unsent(conn, conversation)
        notice = phrasebook.say("fallback")
        log.append(conn, id, Note("system", _BROKEN, alarming=True))
        set_owner(conn, set_status(conn, conversation, "open"), "staff", "auto")
        store.update(conn, id, answered_seq=log.append(conn, id, Message("system", notice)))
    notice = _unspoken_notices(conn, id, phrasebook)
    closed = is_closed(assistant.opening_hours, clock.now().astimezone(assistant.zone))
    number = None if closed else channel.config.get("transfer_to")
    if number:
        words = phrasebook.say("call_transfer")
        if _record_status(conn, id, "transferring"):
            log.append(conn, id, Message("system", words))
    else:
        words = _request_callback(conn, id, phrasebook, _CLOSED if closed else _NO_NUMBER)
    return Farewell(speakable(f"{notice} {words}"), assistant.language, number)


def after_dialling(conn: sa.Connection, id: int, form: CallForm) -> Farewell:
    """End a transferred call, or ask staff to call back if nobody took it."""
    conversation = store.lock(conn, id)
    if form.dial_status not in ("completed", "answered"):
        assistant = get_assistant_fields(conn, conversation.assistant_id)
        words = _request_callback(conn, id, assistant.phrasebook(), _NOT_TAKEN)
        return Farewell(speakable(words), assistant.language)
    store.update(conn, id, waiting_since=None)
    return hang_up(conn, id)


def _request_callback(conn: sa.Connection, id: int, phrasebook: Phrasebook, note: str) -> str:
    words = phrasebook.say("call_unanswered")
    if not log.find_seq(conn, id, once := "phone_call:unanswered"):
        log.append(conn, id, Message("system", words), once)
        log.append(conn, id, Note("system", note, alarming=True))
        flag_for_staff(conn, store.load(conn, id))
        _record_status(conn, id, "ended")
    return words


def _unspoken_notices(conn: sa.Connection, id: int, phrasebook: Phrasebook) -> str:
    """Return the last turn's notices, which the end of the socket may have cut off.

    What the handoff said follows, without its promise to answer "here".
    """
    conversation = store.load(conn, id)
    said: list[str] = []
    for body, following in pairwise(entry.body for entry in log.read_recent(conn, conversation)):
        if not isinstance(following, Message):
            continue
        if following.author == "customer":
            said = []
        elif following.notice:
            said.append(following.text)
        elif isinstance(body, OwnerChange) and (body.owner, body.reason) == ("staff", "auto"):
            said.append(following.text.replace(phrasebook.say("handoff"), ""))
            return "\n".join(said)
    return ""


def _record_status(conn: sa.Connection, id: int, status: PhoneCallStatus) -> bool:
    """Log that the call has reached a status, and return whether this is the first time."""
    stage = PhoneCall(status)
    if log.find_seq(conn, id, stage.once):
        return False
    log.append(conn, id, stage, stage.once)
    return True
