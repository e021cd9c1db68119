"""Finds and stores contacts. A mere claim never leads to, or changes, a proven contact."""

from dataclasses import dataclass
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field, StringConstraints, ValidationInfo, field_validator

from deskhand.base.jsontext import JsonObject
from deskhand.base.statements import Statement
from deskhand.base.validation import Input, Line
from deskhand.conversations.conversation import TRIAL_ORIGINS, Conversation
from deskhand.conversations.tables import contacts, conversations, identities

MAX_ATTRIBUTES = 100
_MAX_ATTRIBUTE = 2_000
_AttributeName = Annotated[str, StringConstraints(min_length=1, max_length=64)]

_NEW_CONTACT = Statement(contacts.insert().returning(contacts.c.id))
_NEW_IDENTITY = Statement(identities.insert().returning(identities.c.id))


class NewContact(Input):
    identifier: Line | None = Field(None, description="Your own id for this person.")
    name: Line | None = None
    email: Line | None = None
    phone: Line | None = None
    verified: bool = Field(False, description="You vouch for the identifier, e-mail and phone.")
    attributes: dict[_AttributeName, Any] | None = Field(
        None,
        max_length=MAX_ATTRIBUTES,
        description="Plain values about a verified contact. They replace the earlier ones.",
    )

    @field_validator("identifier", "name", "email", "phone", mode="before")
    @classmethod
    def _coerce_to_text(cls, value: Any) -> Any:
        if type(value) is int:
            return str(value)
        return value.strip() or None if isinstance(value, str) else value

    @field_validator("attributes")
    @classmethod
    def _check_attributes(cls, given: JsonObject | None, info: ValidationInfo) -> JsonObject | None:
        if given and not info.data.get("verified"):
            raise ValueError("Only a verified contact can have attributes.")
        for value in (given or {}).values():
            if not isinstance(value, str | int | float | None) or len(str(value)) > _MAX_ATTRIBUTE:
                raise ValueError(
                    "An attribute is a number, true or false, or a text of at most "
                    f"{_MAX_ATTRIBUTE} characters."
                )
        return given and {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class Claims:
    """What a verified contact says beyond the proof. If trusted, it fills the proof's gaps."""

    email: str | None = None
    phone: str | None = None
    trusted: bool = False


@dataclass(frozen=True)
class Sender:
    """A person's address on a channel. The channel gives one address to one person only."""

    channel_id: int
    address: str
    claims: Claims = Claims()

    @property
    def identity(self) -> dict[str, str]:
        return {"source": f"channel:{self.channel_id}", "address": self.address}


def find_or_create_identity(
    conn: sa.Connection, account_id: int, new: NewContact, sender: Sender | None = None
) -> tuple[int, int]:
    """Return the ids of a contact and their identity on a channel or the API, creating either."""
    way = sender.identity if sender else {"source": "api"}
    known = conn.scalar(sa.select(identities.c.contact_id).filter_by(**way)) if sender else None
    person = {
        "account_id": account_id,
        "proven_identifier": new.identifier if new.verified else None,
    }
    if not known and person["proven_identifier"]:
        known = conn.scalar(sa.select(contacts.c.id).filter_by(**person))
    details, identity_id = _given_details(new, sender.claims if sender else Claims()), None
    if contact_id := known:
        if details:
            conn.execute(contacts.update().filter_by(id=contact_id).values(details))
        identity_id = conn.scalar(sa.select(identities.c.id).filter_by(contact_id=known, **way))
    else:
        contact_id = _NEW_CONTACT.scalar(conn, **person, **{"verified": False} | details)
    if identity_id is None:
        identity_id = _NEW_IDENTITY.scalar(conn, contact_id=contact_id, **way)
    elif sender:
        theirs = conversations.update().filter_by(identity_id=identity_id)
        conn.execute(theirs.values(trusts_claims=sender.claims.trusted))
    return contact_id, identity_id


def latest_conversation_id(conn: sa.Connection, sender: Sender) -> int | None:
    identity = sa.select(identities.c.id).filter_by(**sender.identity).scalar_subquery()
    latest = sa.select(sa.func.max(conversations.c.id))
    id: int | None = conn.scalar(latest.where(conversations.c.identity_id == identity))
    return id


def conversations_of_person(conversation: Conversation) -> sa.Select[int]:
    """Select the ids of this conversation, and of all others that are provably the same person's.

    A proven address or number joins two contacts, unless the business knows them by different ids.
    """
    ids, contact = sa.select(conversations.c.id), conversation.contact
    if conversation.is_trial:
        return ids.filter_by(id=conversation.id)
    proven = contact.proven
    # The sum keeps the planner off the account's index, which would walk all of its contacts.
    ours = contacts.c.account_id + 0 == conversation.account_id
    if proven.identifier:
        ours &= (
            sa.func.coalesce(contacts.c.proven_identifier, proven.identifier) == proven.identifier
        )
    alike = [contacts.c.id == contact.id]
    if proven.email:
        alike.append(sa.func.lower(contacts.c.proven_email) == sa.func.lower(proven.email))
    if proven.phone:
        alike.append(contacts.c.proven_phone == proven.phone)
    same = sa.select(contacts.c.id).where(sa.or_(*alike), ours)
    return ids.where(
        conversations.c.contact_id.in_(same), conversations.c.origin.not_in(TRIAL_ORIGINS)
    )


def lock_person(conn: sa.Connection, conversation: Conversation) -> None:
    """Serialise the transactions of one person's conversations. SQLite serialises all anyway."""
    if conn.dialect.name == "postgresql":
        contact = conversation.contact
        for mark in filter(None, (contact.id, contact.proven.email, contact.proven.phone)):
            name = f"deskhand person {conversation.account_id} {mark}".lower()
            conn.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(name))))


def _given_details(new: NewContact, claims: Claims) -> JsonObject:
    if new.verified:
        values = {"verified": True, "proven_email": new.email, "proven_phone": new.phone}
        values |= {"claimed_email": claims.email, "claimed_phone": claims.phone}
    else:
        values = {"claimed_identifier": new.identifier}
        values |= {"claimed_email": new.email, "claimed_phone": new.phone}
    given: JsonObject = {
        name: value for name, value in (values | {"name": new.name}).items() if value
    }
    if new.verified and new.attributes is not None:
        given["attributes"] = new.attributes
    return given
