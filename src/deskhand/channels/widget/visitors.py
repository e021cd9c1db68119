"""Stores visitors. A visitor is one browser, whose token stands for one person while it lasts."""

import secrets
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa
from pydantic import TypeAdapter

from deskhand.base import clock
from deskhand.base.batch_delete import delete_batch
from deskhand.base.errors import Unauthenticated
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import digest
from deskhand.channels.store import Channel
from deskhand.channels.tables import channels
from deskhand.channels.widget.identity import (
    LIFETIME,
    Expired,
    SetUserArguments,
    VisitorIdentity,
    verify_identity,
)
from deskhand.channels.widget.limits import VISITORS_OF_NETWORK
from deskhand.channels.widget.tables import visitors
from deskhand.conversations.contacts import Sender
from deskhand.conversations.conversation import ContactDetails
from deskhand.conversations.tables import identities

_PERSON = TypeAdapter(VisitorIdentity)
# So that an open widget is told "expired", and keeps its chat while the site renews the visit.
_KEPT_AFTER_EXPIRY = timedelta(hours=1)


@dataclass(frozen=True)
class Visitor:
    id: int
    channel: Channel
    person: VisitorIdentity

    @property
    def address(self) -> str:
        """The visitor's address on the channel. A proven person has the same in every browser."""
        return _address(self.id, self.person)

    @property
    def key(self) -> str:
        return f"{self.channel.id}:{self.address}"


def admit(
    conn: sa.Connection, channel: Channel, token: str, user: SetUserArguments, network: str
) -> tuple[str, datetime]:
    """Return the token to go on with, and its expiry. Another person gets a new one."""
    person, until = verify_identity(user, channel.config["hmac_token"])
    values = {
        "person": _PERSON.dump_python(person, mode="json"),
        "key_digest": _key_digest(channel),
        "expires_at": until,
    }
    if (known := _find(conn, channel, token)) and _is_same_person(known.person, person):
        conn.execute(visitors.update().filter_by(id=known.id).values(values))
        return token, until
    VISITORS_OF_NETWORK.spend(conn, network)
    sign_out(conn, token)
    token = secrets.token_urlsafe(32)
    conn.execute(visitors.insert().values(channel_id=channel.id, digest=digest(token), **values))
    return token, until


def authenticate(conn: sa.Connection, channel: Channel, token: str) -> Visitor:
    if visitor := _find(conn, channel, token):
        return visitor
    if conn.scalar(sa.select(visitors.c.id).filter_by(channel_id=channel.id, digest=digest(token))):
        raise Expired("This visit has expired.")
    raise Unauthenticated("This visit has ended. Begin a new one.")


def extend_expiry(conn: sa.Connection, visitor: Visitor) -> None:
    """Extend an unproven visit. A proven one lasts longer only by being proven again."""
    if not visitor.person.contact.verified:
        later = clock.now() + LIFETIME
        conn.execute(visitors.update().filter_by(id=visitor.id).values(expires_at=later))


def sign_out(conn: sa.Connection, token: str) -> None:
    conn.execute(visitors.delete().filter_by(digest=digest(token)))


def list_visits(
    conn: sa.Connection,
    account_id: int,
    contact_id: int,
    proven: ContactDetails,
    claimed: ContactDetails,
) -> dict[int, JsonObject]:
    """Return what websites have said about a contact, on any widget, by the visitor's id.

    A visitor who has written is their own contact's. One who has not is known by their details,
    and if those are signed, only proof leads to them.
    """
    known = ContactDetails(
        *(a or b for a, b in zip(astuple(proven), astuple(claimed), strict=True))
    )
    ours = sa.select(channels.c.id).filter_by(account_id=account_id)
    addresses = sa.select(identities.c.source, identities.c.address)
    own = {tuple(address) for address in conn.execute(addresses.filter_by(contact_id=contact_id))}
    found = {}
    for row in conn.execute(sa.select(visitors).where(visitors.c.channel_id.in_(ours))).all():
        person = _PERSON.validate_python(row.person)
        address = Sender(row.channel_id, _address(row.id, person)).identity
        if tuple(address.values()) in own or (
            _matches(person, proven if person.contact.verified else known)
            and not conn.execute(addresses.filter_by(**address)).first()
        ):
            found[row.id] = {"channel_id": row.channel_id, "expires_at": row.expires_at}
            found[row.id] |= row.person
    return found


def _matches(person: VisitorIdentity, details: ContactDetails) -> bool:
    """Return whether details are this person's: by identifier, else by e-mail, else by phone."""
    contact = person.contact
    if contact.identifier and details.identifier:
        return contact.identifier == details.identifier
    if contact.email and details.email:
        return contact.email.lower() == details.email.lower()
    return contact.phone is not None and contact.phone == details.phone


def has_left_for_good(conn: sa.Connection, identity_id: int) -> bool:
    """Return whether this is an anonymous visitor whose visit has ended, and with it their chat."""
    address = conn.scalar(sa.select(identities.c.address).filter_by(id=identity_id)) or ""
    kind, _, id = address.partition(":")
    if kind != "visitor":
        return False
    lasts = sa.exists().where(visitors.c.id == int(id), visitors.c.expires_at > clock.now())
    return not conn.scalar(sa.select(lasts))


def delete_visitors(conn: sa.Connection, ids: Iterable[int]) -> None:
    conn.execute(visitors.delete().where(visitors.c.id.in_(ids)))


def delete_expired_visitors(conn: sa.Connection) -> bool:
    before = clock.now() - _KEPT_AFTER_EXPIRY
    return delete_batch(conn, visitors, visitors.c.expires_at <= before)


def _find(conn: sa.Connection, channel: Channel, token: str) -> Visitor | None:
    query = sa.select(visitors).filter_by(channel_id=channel.id, digest=digest(token))
    row = conn.execute(query.where(visitors.c.expires_at > clock.now())).first()
    if row is None:
        return None
    person = _PERSON.validate_python(row.person)
    if person.contact.verified and row.key_digest != _key_digest(channel):
        return None
    return Visitor(row.id, channel, person)


def _address(id: int, person: VisitorIdentity) -> str:
    return f"user:{person.contact.identifier}" if person.contact.verified else f"visitor:{id}"


def _is_same_person(known: VisitorIdentity, new: VisitorIdentity) -> bool:
    before, now = known.contact, new.contact
    return before.verified == now.verified and before.identifier in (None, now.identifier)


def _key_digest(channel: Channel) -> str:
    return digest(channel.token + channel.config["hmac_token"])
