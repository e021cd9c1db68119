"""A visitor is one browser. Its token stands for one person for as long as it lasts."""

import secrets
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import TypeAdapter

from deskhand.base import clock
from deskhand.base.errors import Unauthenticated
from deskhand.base.schema import Moment, reference, table
from deskhand.base.secrets import digest
from deskhand.channels.store import Channel
from deskhand.channels.widget.identity import LIFETIME, Person, User, recognise
from deskhand.channels.widget.limits import VISITORS_OF_NETWORK

visitors = table(
    "visitors",
    reference("channel_id", "channels"),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("person", sa.JSON, nullable=False),
    sa.Column("key_digest", sa.Text, nullable=False),  # a proof ends when its key is replaced
    sa.Column("expires_at", Moment, nullable=False, index=True),
)

_PERSON = TypeAdapter(Person)


@dataclass(frozen=True)
class Visitor:
    id: int
    channel: Channel
    person: Person

    @property
    def address(self) -> str:
        """A proven person has the same one in every browser."""
        contact = self.person.contact
        return f"user:{contact.identifier}" if contact.verified else f"visitor:{self.id}"

    @property
    def key(self) -> str:
        return f"{self.channel.id}:{self.address}"


def admit(conn: sa.Connection, channel: Channel, token: str, user: User, network: str) -> str:
    """Gives the token to go on with. It is a new one if this is another person."""
    person, until = recognise(user, channel.config["hmac_token"])
    values = {
        "person": _PERSON.dump_python(person, mode="json"),
        "key_digest": _key_digest(channel),
        "expires_at": until,
    }
    if (known := _find(conn, channel, token)) and _is_same(known.person, person):
        conn.execute(visitors.update().filter_by(id=known.id).values(values))
        return token
    VISITORS_OF_NETWORK.spend(conn, network)
    sign_out(conn, token)
    token = secrets.token_urlsafe(32)
    conn.execute(visitors.insert().values(channel_id=channel.id, digest=digest(token), **values))
    return token


def authenticate(conn: sa.Connection, channel: Channel, token: str) -> Visitor:
    if visitor := _find(conn, channel, token):
        return visitor
    raise Unauthenticated("This visit has ended. Begin a new one.")


def prolong(conn: sa.Connection, visitor: Visitor) -> None:
    """A proof lasts longer only by being given again."""
    if not visitor.person.contact.verified:
        later = clock.now() + LIFETIME
        conn.execute(visitors.update().filter_by(id=visitor.id).values(expires_at=later))


def sign_out(conn: sa.Connection, token: str) -> None:
    conn.execute(visitors.delete().filter_by(digest=digest(token)))


def forget_visitors_of(conn: sa.Connection, channel_id: int, address: str) -> None:
    """Signs an erased person out of every browser."""
    kind, _, who = address.partition(":")
    theirs = visitors.delete().filter_by(channel_id=channel_id)
    if kind == "user":
        conn.execute(theirs.where(visitors.c.person["contact", "identifier"].as_string() == who))
    elif kind == "visitor" and who.isdecimal():
        conn.execute(theirs.filter_by(id=int(who)))


def forget_expired_visitors(conn: sa.Connection) -> None:
    conn.execute(visitors.delete().where(visitors.c.expires_at <= clock.now()))


def _find(conn: sa.Connection, channel: Channel, token: str) -> Visitor | None:
    query = sa.select(visitors).filter_by(channel_id=channel.id, digest=digest(token))
    row = conn.execute(query.where(visitors.c.expires_at > clock.now())).first()
    if row is None:
        return None
    person = _PERSON.validate_python(row.person)
    if person.contact.verified and row.key_digest != _key_digest(channel):
        return None
    return Visitor(row.id, channel, person)


def _is_same(known: Person, new: Person) -> bool:
    before, now = known.contact, new.contact
    return before.verified == now.verified and before.identifier in (None, now.identifier)


def _key_digest(channel: Channel) -> str:
    return digest(channel.token + channel.config["hmac_token"])
