"""Fills a database with conversations, faster than a server could hold them."""

import random
from datetime import timedelta
from string import ascii_lowercase
from uuid import uuid4

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.conversations.entries import Message, dump_body
from deskhand.conversations.search_index import index_queued_texts
from deskhand.conversations.tables import contacts, conversations, entries, identities, usage
from deskhand.tools.tables import calls

_RANDOM = random.Random(0)
_WORDS = ["".join(_RANDOM.choices(ascii_lowercase, k=3 + n % 8)) for n in range(20_000)]
_FIRST_ID = 1_000_000  # beyond those that the server gives out


def prose(characters):
    """Return made-up words, of which a few are common and most are rare."""
    ranks = (int(len(_WORDS) ** _RANDOM.random()) for _ in range(characters // 4))
    return " ".join(_WORDS[rank - 1] for rank in ranks)[:characters]


def add_history(server, assistant_id, count, *, messages=4, size=120, one_contact=False, **columns):
    """Store and index conversations from two days ago. Return the id of the first one's contact."""
    db, own = server.app.db, {"account_id": server.account_id}
    first = (db.read_sync(lambda conn: conn.scalar(sa.func.max(contacts.c.id))) or 0) + _FIRST_ID
    at = clock.now() - timedelta(days=2)

    def rows(id):
        contact = first if one_contact else id
        if id == contact:
            yield contacts, own | {"id": id, "name": prose(16), "verified": False, "created_at": at}
            yield identities, {"id": id, "contact_id": id, "source": "api"}
        links = {"assistant_id": assistant_id, "contact_id": contact, "identity_id": contact}
        state = {"id": id, "display_id": id, "uuid": uuid4(), "origin": "api", "status": "closed"}
        state |= {"last_seq": messages, "updated_at": at}
        yield conversations, own | links | state | columns
        here = {"conversation_id": id, "at": at}
        for seq in range(1, messages + 1):
            body = dump_body(Message("customer" if seq % 2 else "assistant", prose(size)))
            yield entries, here | {"seq": seq, "kind": "message", "body": body.decode()}
            if seq % 4 == 0:
                tokens = dict.fromkeys(("input_tokens", "output_tokens", "cached_tokens"), 1)
                yield usage, own | here | tokens | {"assistant_id": assistant_id, "model": "any"}
                call = {"call_seq": seq, "tool": "look", "tool_id": 1, "duration_ms": 80}
                call |= {"arguments": {}, "attempts": [], "sent": True, "outcome": "ok"}
                yield calls, own | here | call | {"model_sees": prose(size)}

    def store(conn, ids):
        tables = {}
        for table, row in (each for id in ids for each in rows(id)):
            tables.setdefault(table, []).append(row)
        for table, values in tables.items():
            conn.execute(table.insert(), values)

    for start in range(first, first + count, 500):
        server.run(db.write(store, range(start, min(start + 500, first + count))))
    server.run(index_queued_texts(db))
    return first
