"""A widget's visitor without a browser."""

import hmac
import time
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

import jwt
import sqlalchemy as sa

from deskhand.base import clock
from deskhand.channels.widget.links import TOKEN_PREFIX, chat_link
from deskhand.channels.widget.seen import seen_seq
from deskhand.channels.widget.tables import visitors
from deskhand.conversations.tables import conversations
from tests.support.server import server_sent_events

KEY = "the key that the shop signs its customers with"


def add_widget(admin, assistant=None, **config):
    assistant_id = admin.create("/assistants", name="Ada", **assistant or {})["id"]
    config = {"hmac_token": KEY, **config}
    return admin.create("/channels", kind="widget", assistant_id=assistant_id, config=config)


def hashed(identifier, **details):
    signature = hmac.digest(KEY.encode(), str(identifier).encode(), "sha256").hex()
    return {"identifier": identifier, "identifier_hash": signature, **details}


def signed(key=KEY, lasts=600, **claims):
    expiry = {"exp": int(time.time()) + lasts} if lasts else {}
    return {"jwt": jwt.encode(claims | expiry, key)}


def expire_visits(server, minutes_ago=0):
    expire = visitors.update().values(expires_at=clock.now() - timedelta(minutes=minutes_ago))
    server.run(server.app.db.write(lambda conn: conn.execute(expire)))


def _read(server, chat, function, *arguments):
    id = sa.select(conversations.c.id).filter_by(uuid=UUID(chat.id))
    return server.run(server.app.db.read(lambda conn: function(conn, *arguments, conn.scalar(id))))


def seen_in(server, chat):
    return _read(server, chat, seen_seq)


def link_to(server, chat):
    """Return the link that a mail about this conversation would have."""
    return _read(server, chat, chat_link, server.app.vault, server.url)


def with_link(server, link):
    """Return a visitor who has nothing but this link."""
    address, _, secret = link.partition("chat#")
    holder = Visitor(server, {"preview_url": address})
    holder.http.headers["Authorization"] = f"Bearer {TOKEN_PREFIX}{secret}"
    return holder


class Visitor:
    def __init__(self, server, channel, **user):
        self.http = server.client(None)
        self.http.base_url = channel["preview_url"].removesuffix("preview")
        self.set_user(**user).raise_for_status()

    def set_user(self, **user):
        response = self.http.post("visitor", json=user)
        if response.is_success:
            self.token = response.json()["token"]
            self.http.headers["Authorization"] = f"Bearer {self.token}"
        return response

    def send(self, text, **fields):
        return self.http.post("messages", json={"text": text, **fields})

    def attach(self, files, **fields):
        """Send a message with files, which are given as contents by name."""
        parts = [("file", each) for each in files.items()]
        return self.http.post("messages", data=fields, files=parts)

    @contextmanager
    def events(self, after=0):
        with self.http.stream("GET", "events", headers={"Last-Event-ID": str(after)}) as response:
            assert response.status_code == 200
            yield server_sent_events(response)

    def say(self, text):
        """Send a message, and return the reply."""
        with self.events(self.send(text).json()["seq"]) as events:
            return next(data for name, data in events if name == "message")

    @property
    def sees_nothing(self):
        with self.http.stream("GET", "events") as response:
            return response.status_code == 204
