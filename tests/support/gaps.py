"""Stores conversations that the assistant could not answer, faster than a server holds them."""

from uuid import uuid4

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.conversations.entries import Message, ModelStep, dump_body
from deskhand.conversations.tables import contacts, conversations, entries, identities

_FIRST_ID = 1_000_000  # beyond those that the server gives out
_ADMISSION = Message("assistant", "I do not know.", step=ModelStep(1))


def add_unanswered(server, account_id, assistant_id, questions):
    """Store a conversation for each question, and return their ids."""

    def rows(id, question):
        own = {"id": id, "account_id": account_id}
        yield contacts, own | {"verified": False}
        yield identities, {"id": id, "contact_id": id, "source": "api"}
        links = {"assistant_id": assistant_id, "contact_id": id, "identity_id": id}
        state = {"display_id": id, "uuid": uuid4(), "origin": "api", "status": "closed"}
        yield conversations, own | links | state | {"last_seq": 2}
        for seq, body in enumerate([Message("customer", question), _ADMISSION], 1):
            stored = {"kind": body.kind, "body": dump_body(body).decode(), "at": clock.now()}
            yield entries, {"conversation_id": id, "seq": seq} | stored

    def store(conn):
        first = max(conn.scalar(sa.func.max(contacts.c.id)) or 0, _FIRST_ID) + 1
        tables = {}
        for id, question in enumerate(questions, first):
            for table, row in rows(id, question):
                tables.setdefault(table, []).append(row)
        for table, values in tables.items():
            conn.execute(table.insert(), values)
        return range(first, first + len(questions))

    return server.run(server.app.db.write(store))
