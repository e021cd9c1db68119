"""Makes and opens the links that lead from a mail back to a conversation.

A link's secret is the conversation's id and an expiry, encrypted, so nothing is stored for it. It
opens a guest's chat. For a visitor who was signed in it only points to the website, because a mail
can be forwarded, and would outlast their sign-in.
"""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.errors import Invalid, NotFound, Unauthenticated
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.channels.store import Channel
from deskhand.channels.tables import channels
from deskhand.channels.widget.origins import is_allowed
from deskhand.channels.widget.tables import widget_chats
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation

LINK_LIFETIME = timedelta(days=7)
TOKEN_PREFIX = "link."  # with it, the secret stands in for a visitor's token


@dataclass(frozen=True)
class LinkHolder:
    """Whoever has opened a link. They may read and go on with that one conversation."""

    channel: Channel
    conversation_id: int

    @property
    def key(self) -> str:
        return f"{self.channel.id}:link:{self.conversation_id}"


def chat_link(conn: sa.Connection, vault: Vault, public_url: str, conversation_id: int) -> str:
    """Return an address that leads back to a widget's conversation, for `LINK_LIFETIME`."""
    conversation = store.load(conn, conversation_id)
    widget = sa.select(channels.c.token).filter_by(id=conversation.channel_id, kind="widget")
    until = int((clock.now() + LINK_LIFETIME).timestamp())
    # Mail programs would leave the padding out of the link.
    secret = vault.seal(["chat", conversation.uuid.hex, until]).rstrip("=")
    # Browsers send no fragment, so the secret is in no log.
    return f"{public_url}/widget/{conn.execute(widget).scalar_one()}/chat#{secret}"


def _open_link(conn: sa.Connection, vault: Vault, channel: Channel, token: str) -> Conversation:
    """Return the conversation that a link names, or raise Unauthenticated."""
    secret = token.removeprefix(TOKEN_PREFIX)
    try:
        match secret.isascii() and vault.open(secret + "=" * (-len(secret) % 4)):
            case ["chat", str(uuid), int(until)] if clock.now().timestamp() < until:
                conversation = store.find_in_account(conn, channel.account_id, UUID(uuid))
                if conversation.channel_id == channel.id:
                    return conversation
    except (Invalid, NotFound):
        pass
    raise Unauthenticated("This link has expired.")


def _needs_sign_in(conversation: Conversation) -> bool:
    return conversation.contact.proven.identifier is not None


def authenticate(conn: sa.Connection, vault: Vault, channel: Channel, token: str) -> LinkHolder:
    conversation = _open_link(conn, vault, channel, token)
    if _needs_sign_in(conversation):
        raise Unauthenticated("Sign in on the website to open this chat.")
    return LinkHolder(channel, conversation.id)


def describe_link(conn: sa.Connection, vault: Vault, channel: Channel, token: str) -> JsonObject:
    """Return what a link's page shows: the "chat", or why not and where else to go."""
    try:
        conversation = _open_link(conn, vault, channel, token)
    except Unauthenticated:
        return {"shows": "link_expired", "website": _find_website(conn, channel, None)}
    if not _needs_sign_in(conversation):
        return {"shows": "chat", "language": conversation.language}
    website = _find_website(conn, channel, conversation.id)
    return {"shows": "link_sign_in", "language": conversation.language, "website": website}


def record_website(
    conn: sa.Connection, channel: Channel, conversation_id: int, origin: str
) -> None:
    """Note where a signed-in visitor has begun a conversation."""
    if is_allowed(origin, channel.config["allowed_origins"]):
        conn.execute(widget_chats.insert().values(conversation_id=conversation_id, website=origin))


def _find_website(conn: sa.Connection, channel: Channel, conversation_id: int | None) -> str | None:
    """Return the website on which the visitor began, or else the first allowed one."""
    allowed: list[str] = channel.config["allowed_origins"]
    began = conn.scalar(
        sa.select(widget_chats.c.website).filter_by(conversation_id=conversation_id)
    )
    return next((each for each in (began, *allowed) if each and is_allowed(each, allowed)), None)
