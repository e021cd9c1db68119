"""Proves an e-mail address by a one-time code. The server leads this, and no model takes part."""

import hmac
import re
import secrets
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from deskhand.accounts.tables import accounts
from deskhand.actions import challenges, waiting
from deskhand.actions.challenges import MAX_TRIES, Challenge
from deskhand.actions.withdrawal import objects
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.errors import RateLimited, UpstreamError
from deskhand.base.mail import send_mail
from deskhand.base.secrets import Vault
from deskhand.base.settings import Settings
from deskhand.base.throttle import Limit
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Note, Verification
from deskhand.conversations.ownership import end_turn
from deskhand.conversations.sentences import SentenceKey, load_phrasebook
from deskhand.conversations.tables import contacts

_FOR_A_CONVERSATION = Limit("codes in a conversation", 3, timedelta(hours=1))
_FOR_AN_ADDRESS = Limit("codes to an address", 10, timedelta(days=1))
_FOR_AN_ACCOUNT = Limit("codes of an account", 1000, timedelta(hours=1))

# On the phone it comes digit by digit.
CODE = re.compile(r"(?<![\w-])(?<!\d )\d(?:[ -]?\d){5}(?![ -]?\d|\w)", re.ASCII)
_EMAIL = re.compile(r"(?<![\w.+'-])\w[\w.+'-]{0,63}@(?:[\w-]{1,63}\.){1,5}[^\W\d_]{2,24}\b")
_SPOKEN = {" at ": "@", " ät ": "@", " dot ": ".", " punkt ": "."}
_FEW_WORDS = 4


@dataclass(frozen=True)
class _Mail:
    to: str
    subject: str
    text: str
    asked_in: int


@dataclass(frozen=True)
class EmailVerifier:
    db: Database
    vault: Vault
    settings: Settings

    async def read_on(self, conversation_id: int) -> bool:
        """Act on an address or a code in the customer's messages. Return whether there was one."""
        found = await self.db.write(self._read_on, conversation_id)
        if isinstance(found, _Mail):
            failure = None
            try:
                await send_mail(self.settings, found.to, found.subject, found.text)
            except UpstreamError as error:
                failure = error.message
            await self.db.write(self._tell_of, conversation_id, found, failure)
        return bool(found)

    def _read_on(self, conn: sa.Connection, conversation_id: int) -> _Mail | bool:
        conversation = store.lock(conn, conversation_id)
        challenge = challenges.load(conn, conversation_id)
        if challenge is None or not conversation.awaits_assistant:
            return False
        for entry in log.read(conn, conversation_id, challenge.checked_seq, log.MAX_ENTRIES_READ):
            if not (isinstance(entry.body, Message) and entry.body.author == "customer"):
                continue
            text, seq = entry.body.text, entry.seq
            if challenge.code and CODE.search(text):
                self._check(conn, conversation, challenge, text, seq)
                challenges.change(conn, conversation_id, checked_seq=seq)
                return True
            welcome = challenge.takes_address and seq > conversation.answered_seq
            if welcome and (address := _address_in(text)):
                return self._compose(conn, conversation, address, seq)
        challenges.change(conn, conversation_id, checked_seq=conversation.last_seq)
        return False

    def _compose(
        self, conn: sa.Connection, conversation: Conversation, address: str, seq: int
    ) -> _Mail | bool:
        try:
            _FOR_A_CONVERSATION.spend(conn, conversation.id)
            _FOR_AN_ADDRESS.spend(conn, (conversation.account_id, address))
            _FOR_AN_ACCOUNT.spend(conn, conversation.account_id)
        except RateLimited:
            self._answer(conn, conversation, "code_not_sent", seq)
            return True
        code = f"{secrets.randbelow(10**6):06}"
        sealed = self.vault.seal(code)
        challenges.change(
            conn, conversation.id, email=address, code=sealed, tries=0, since=clock.now()
        )
        phrasebook = load_phrasebook(conn, conversation.id)
        business = conn.scalar(sa.select(accounts.c.name).filter_by(id=conversation.account_id))
        values = {"business": str(business), "code": code}
        subject, text = (
            phrasebook.say("code_subject", **values),
            phrasebook.say("code_mail", **values),
        )
        return _Mail(address, subject, text, seq)

    def _tell_of(
        self, conn: sa.Connection, conversation_id: int, mail: _Mail, failure: str | None
    ) -> None:
        conversation = store.lock(conn, conversation_id)
        if failure:
            challenges.change(conn, conversation_id, tries=MAX_TRIES)
            log.append(conn, conversation_id, Note("system", failure, alarming=True))
        else:
            log.append(conn, conversation_id, Verification("sent", mail.to))
        key: SentenceKey = "code_not_sent" if failure else "code_sent"
        self._answer(conn, conversation, key, mail.asked_in, email=mail.to)

    def _check(
        self,
        conn: sa.Connection,
        conversation: Conversation,
        challenge: Challenge,
        text: str,
        seq: int,
    ) -> None:
        guesses = [re.sub(r"\D", "", found) for found in CODE.findall(text)]
        code = self.vault.open(str(challenge.code))
        right = [hmac.compare_digest(guess, code) for guess in guesses]
        only_a_code = len(CODE.sub("", text).split()) <= _FEW_WORDS
        if challenge.live and any(right[: MAX_TRIES - challenge.tries]):
            self._prove(conn, conversation, challenge, seq, carry_on=only_a_code)
        elif any(right):
            challenges.change(conn, conversation.id, tries=MAX_TRIES)
            log.append(conn, conversation.id, Verification("expired", challenge.email, seq))
            self._answer(conn, conversation, "code_expired", seq)
        elif challenge.live:
            challenges.change(
                conn, conversation.id, tries=(tries := challenge.tries + len(guesses))
            )
            if only_a_code:
                key: SentenceKey = "code_wrong" if tries < MAX_TRIES else "code_expired"
                self._answer(conn, conversation, key, seq)

    def _prove(
        self,
        conn: sa.Connection,
        conversation: Conversation,
        challenge: Challenge,
        seq: int,
        *,
        carry_on: bool,
    ) -> None:
        contact = contacts.update().filter_by(id=conversation.contact.id, proven_email=None)
        conn.execute(contact.values(verified=True, proven_email=challenge.email))
        challenges.remove(conn, conversation.id)
        thanks = load_phrasebook(conn, conversation.id).say("code_right")
        log.append(conn, conversation.id, Message("system", thanks, call_seq=challenge.call_seq))
        log.append(conn, conversation.id, Verification("proven", challenge.email, seq))
        # What they asked for is tried again, unless they have taken it back or said more since.
        objected = any(
            map(objects, log.said_after(conn, conversation, challenge.call_seq).values())
        )
        still_wanted = carry_on and conversation.due_seq == seq and not objected
        if still_wanted and waiting.slug_of(conn, challenge.tool_id):
            waiting.resume(conn, conversation.id, challenge.call_seq, challenge.tool_id)

    def _answer(
        self,
        conn: sa.Connection,
        conversation: Conversation,
        key: SentenceKey,
        seq: int,
        **values: str,
    ) -> None:
        challenges.change(conn, conversation.id, checked_seq=seq)
        if conversation.awaits_assistant:
            text = load_phrasebook(conn, conversation.id).say(key, **values)
            end_turn(conn, conversation, Message("system", text), seq)


def _address_in(text: str) -> str | None:
    """Return the address in a message that is about little else."""
    text = text.lower()
    for spoken, sign in _SPOKEN.items() if "@" not in text else ():
        text = text.replace(spoken, sign)
    found = _EMAIL.findall(text)
    return found[0] if len(found) == 1 and len(text.split()) <= 3 * _FEW_WORDS else None
