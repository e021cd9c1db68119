"""Contacts. What was only claimed never leads to, or changes, a contact who was proven."""

from typing import Any

import sqlalchemy as sa
from pydantic import Field, field_validator

from deskhand.base.fields import Input, Line
from deskhand.conversations.tables import contacts, identities


class NewContact(Input):
    identifier: Line | None = Field(None, description="Your own id for this person.")
    name: Line | None = None
    email: Line | None = None
    phone: Line | None = None
    verified: bool = Field(False, description="You vouch for the identifier, e-mail and phone.")

    @field_validator("identifier", "name", "email", "phone", mode="before")
    @classmethod
    def _as_databases_hold_it(cls, value: Any) -> Any:
        if type(value) is int:
            return str(value)
        return value.strip() or None if isinstance(value, str) else value


def identify(conn: sa.Connection, account_id: int, new: NewContact, source: str) -> tuple[int, int]:
    """The ids of the contact, and of their identity on this source."""
    contact_id = _contact(conn, account_id, new)
    link = {"contact_id": contact_id, "source": source}
    identity_id = conn.scalar(sa.select(identities.c.id).filter_by(**link))
    if identity_id is None:
        identity_id = conn.scalar(identities.insert().returning(identities.c.id), link)
    return contact_id, identity_id


def _contact(conn: sa.Connection, account_id: int, new: NewContact) -> int:
    standing = "proven" if new.verified else "claimed"
    details = new.model_dump(include={"identifier", "email", "phone"}, exclude_none=True)
    values = {f"{standing}_{name}": value for name, value in details.items()}
    values |= new.model_dump(include={"name"}, exclude_none=True)
    if new.verified and new.identifier:
        same = contacts.update().filter_by(account_id=account_id, proven_identifier=new.identifier)
        if known := conn.scalar(same.values(values).returning(contacts.c.id)):
            return int(known)
    values |= {"account_id": account_id, "verified": new.verified}
    return int(conn.execute(contacts.insert().returning(contacts.c.id), values).scalar_one())
