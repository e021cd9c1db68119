"""Verifies a customer's e-mail address by a one-time code. No model takes part."""

import hmac
import re
import secrets
from dataclasses import dataclass, replace
from datetime import timedelta

import sqlalchemy as sa

from deskhand.accounts.store import get_account_name
from deskhand.actions import challenges, waiting
from deskhand.actions.challenges import MAX_TRIES, NO_CALL, Challenge
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.errors import RateLimited, UpstreamError
from deskhand.base.jobs.queue import enqueue
from deskhand.base.mail import send_mail
from deskhand.base.rate_limits import RateLimit
from deskhand.base.secrets import Vault
from deskhand.base.settings import Settings
from deskhand.base.write_probe import write_when_possible
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.cover import MailReplies
from deskhand.conversations.entries import Message, Note, Verification
from deskhand.conversations.ownership import end_turn
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.conversations.sentences import SentenceKey
from deskhand.conversations.tables import contacts
from deskhand.language.withdrawal import may_be_withdrawal

_CONVERSATION_LIMIT = RateLimit("codes in a conversation", 3, timedelta(hours=1))
_ADDRESS_LIMIT = RateLimit("codes to an address", 10, timedelta(days=1))
_ACCOUNT_LIMIT = RateLimit("codes of an account", 1000, timedelta(hours=1))

# Six digits, with spaces or dashes allowed, since a caller says them one by one.
CODE_PATTERN = re.compile(r"(?<![\w-])(?<!\d )\d(?:[ -]?\d){5}(?![ -]?\d|\w)", re.ASCII)
_EMAIL = re.compile(r"(?<![\w.+'-])\w[\w.+'-]{0,63}@(?:[\w-]{1,63}\.){1,5}[^\W\d_]{2,24}\b")
# The signs of an address as callers say them, in the ten languages.
SPOKEN_AT = "at|ät|et|arroba|arr?obase|chiocciola|apenstaart(?:je)?|małpk?a|собач?ка|равлик"
SPOKEN_DOT = "dot|punkt|punto|point|ponto|punt|kropka|nokta|крапка|точка"
_DOT = re.compile(f" (?:{SPOKEN_DOT}) ")
# The last one before a domain, since "at" and "et" are also plain words.
_AT = re.compile(rf"\A(.*) (?:{SPOKEN_AT}) (?=[\w-]+\.\w)", re.DOTALL)
_FEW_WORDS = 4
_LOOK_BACK = 10  # entries, to reach the message before
_QUESTION_OR_NUMBER = re.compile(r"[?\d]")
_ASKS_FOR_MAIL = re.compile("mail|correo|courriel|posta|poczt|пошт|мейл", re.IGNORECASE)


@dataclass(frozen=True)
class _CodeMail:
    to: str
    subject: str
    text: str
    asked_in: int  # the position of the message that gave the address


async def handle_code_reply(db: Database, vault: Vault, settings: Settings, id: int) -> bool:
    """Act on an address or a code in the customer's messages. Return whether there was one."""
    found = await db.write(_read_reply, vault, id)
    if isinstance(found, _CodeMail):
        failure = None
        try:
            await send_mail(settings, found.to, found.subject, found.text)
        except UpstreamError as error:
            failure = error.message
        await write_when_possible(db, _report_sending, id, found, failure)
    return bool(found)


def _read_reply(conn: sa.Connection, vault: Vault, conversation_id: int) -> _CodeMail | bool:
    conversation = store.lock(conn, conversation_id)
    challenge = challenges.load(conn, conversation_id)
    if challenge is None or not (conversation.awaits_assistant or challenge.for_replies):
        return False
    is_outlived = not (challenge.accepts_address and conversation.is_with_assistant)
    if challenge.for_replies and challenge.has_call and is_outlived:
        # The offer of mail lasts longer than a call's wait, which must not be revived by it.
        challenges.update(conn, conversation_id, call_seq=NO_CALL)
        challenge = replace(challenge, call_seq=NO_CALL)
    is_open = challenge.accepts_address or (challenge.for_replies and bool(conversation.cover))
    for entry in log.read_all(conn, conversation_id, challenge.checked_seq):
        if not (isinstance(entry.body, Message) and entry.body.author == "customer"):
            continue
        text, seq = entry.body.text, entry.seq
        if challenge.code and CODE_PATTERN.search(text):
            _check_code(conn, conversation, challenge, vault.open(challenge.code), text, seq)
            challenges.update(conn, conversation_id, checked_seq=seq)
            return True
        wants_address = is_open and seq > conversation.answered_seq
        if wants_address and (address := find_address(text)):
            return _issue_code(conn, vault, conversation, address, seq)
    challenges.update(conn, conversation_id, checked_seq=conversation.last_seq)
    return False


def _issue_code(
    conn: sa.Connection, vault: Vault, conversation: Conversation, address: str, seq: int
) -> _CodeMail | bool:
    try:
        _CONVERSATION_LIMIT.spend(conn, conversation.id)
        _ADDRESS_LIMIT.spend(conn, (conversation.account_id, address))
        _ACCOUNT_LIMIT.spend(conn, conversation.account_id)
    except RateLimited:
        _reply(conn, conversation, "code_not_sent", seq)
        return True
    code = f"{secrets.randbelow(10**6):06}"
    sealed = vault.seal(code)
    challenges.update(conn, conversation.id, email=address, code=sealed, tries=0, since=clock.now())
    say = load_phrasebook(conn, conversation.id).for_message("code_subject", "code_mail").say
    values = {"business": get_account_name(conn, conversation.account_id), "code": code}
    return _CodeMail(address, say("code_subject", **values), say("code_mail", **values), seq)


def _report_sending(
    conn: sa.Connection, conversation_id: int, mail: _CodeMail, failure: str | None
) -> None:
    conversation = store.lock(conn, conversation_id)
    if failure:
        challenges.update(conn, conversation_id, tries=MAX_TRIES)
        log.append(conn, conversation_id, Note("system", failure, alarming=True))
    else:
        log.append(conn, conversation_id, Verification("sent", mail.to))
    key: SentenceKey = "code_not_sent" if failure else "code_sent"
    _reply(conn, conversation, key, mail.asked_in, email=mail.to)


def _check_code(
    conn: sa.Connection,
    conversation: Conversation,
    challenge: Challenge,
    code: str,
    text: str,
    seq: int,
) -> None:
    guesses = [re.sub(r"\D", "", found) for found in CODE_PATTERN.findall(text)]
    right = [hmac.compare_digest(guess, code) for guess in guesses]
    only_a_code = len(CODE_PATTERN.sub("", text).split()) <= _FEW_WORDS
    if challenge.has_valid_code and any(right[: MAX_TRIES - challenge.tries]):
        _mark_verified(conn, conversation, challenge, seq, may_resume=only_a_code)
    elif any(right):
        since = challenge.since if challenge.has_call else clock.now()  # we ask for the address
        challenges.update(conn, conversation.id, tries=MAX_TRIES, since=since)
        log.append(conn, conversation.id, Verification("expired", challenge.email, seq))
        _reply(conn, conversation, "code_expired", seq)
    elif challenge.has_valid_code:
        challenges.update(conn, conversation.id, tries=(tries := challenge.tries + len(guesses)))
        if only_a_code:
            key: SentenceKey = "code_wrong" if tries < MAX_TRIES else "code_expired"
            _reply(conn, conversation, key, seq)


def _mark_verified(
    conn: sa.Connection,
    conversation: Conversation,
    challenge: Challenge,
    seq: int,
    may_resume: bool,
) -> None:
    contact = contacts.update().filter_by(id=conversation.contact.id, proven_email=None)
    conn.execute(contact.values(verified=True, proven_email=challenge.email))
    challenges.remove(conn, conversation.id)
    keys: list[SentenceKey] = ["code_right"]
    if challenge.for_replies:
        keys.append("mail_confirmed")
        store.update(conn, conversation.id, reply_email=challenge.email)
        enqueue(conn, MailReplies(conversation.id))
    say = load_phrasebook(conn, conversation.id).for_message(*keys).say
    thanks = " ".join(say(key, email=challenge.email or "") for key in keys)
    proven = Verification("proven", challenge.email, seq)
    if not challenge.has_call:
        log.append(conn, conversation.id, proven)
        _answer_aside(conn, conversation, thanks, seq)
        return
    log.append(conn, conversation.id, Message("system", thanks, call_seq=challenge.call_seq))
    log.append(conn, conversation.id, proven)
    # What they asked for is tried again, unless they have taken it back or said more since.
    said = log.customer_texts_after(conn, conversation, challenge.call_seq).values()
    objected = any(map(may_be_withdrawal, said))
    still_wanted = may_resume and conversation.due_seq == seq and not objected
    if still_wanted and waiting.get_tool_slug(conn, challenge.tool_id):
        waiting.resume(conn, conversation.id, challenge.call_seq, challenge.tool_id)


def _reply(
    conn: sa.Connection, conversation: Conversation, key: SentenceKey, seq: int, **values: str
) -> None:
    challenges.update(conn, conversation.id, checked_seq=seq)
    challenge = challenges.load(conn, conversation.id)
    text = load_phrasebook(conn, conversation.id).say(key, **values)
    if challenge and not challenge.has_call:
        _answer_aside(conn, conversation, text, seq)
    elif conversation.awaits_assistant:
        end_turn(conn, conversation, Message("system", text), seq)


def _answer_aside(conn: sa.Connection, conversation: Conversation, text: str, seq: int) -> None:
    """Answer the address or code at `seq`, and leave the model whatever else may be meant for it.

    The offer of mail stands beside the conversation, which goes on meanwhile.
    """
    message = Message("system", text)
    if _is_only_for_server(conn, conversation, seq):
        end_turn(conn, conversation, message, seq)
    else:
        log.append(conn, conversation.id, message)


def _is_only_for_server(conn: sa.Connection, conversation: Conversation, seq: int) -> bool:
    """Return whether all that is unanswered is a code, or an address that no model asked for."""
    unanswered = log.customer_texts_after(conn, conversation, conversation.answered_seq)
    if min(unanswered, default=0) != seq:
        return False
    before = log.read(conn, conversation.id, max(seq - _LOOK_BACK, 0), min(seq, _LOOK_BACK))
    *earlier, given = (entry.body for entry in before if isinstance(entry.body, Message))
    rest = CODE_PATTERN.sub("", _EMAIL.sub("", given.text))
    says_more = len(rest.split()) > _FEW_WORDS or _QUESTION_OR_NUMBER.search(rest)
    was_asked = any(e.author == "assistant" and _ASKS_FOR_MAIL.search(e.text) for e in earlier[-1:])
    return not (says_more or was_asked or given.attachments)


def find_address(text: str) -> str | None:
    """Return the address in a message that is about little else."""
    text = text.lower()
    if "@" not in text:
        text = _AT.sub(r"\1@", _DOT.sub(".", text))
    found = _EMAIL.findall(text)
    return found[0] if len(found) == 1 and len(text.split()) <= 3 * _FEW_WORDS else None
