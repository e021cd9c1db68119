"""Finds, exports and erases all that is stored about one contact."""

import base64
from collections.abc import AsyncIterator, Collection
from dataclasses import dataclass, fields
from datetime import datetime

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.actions.tables import actions, approvals
from deskhand.analytics.gaps.questions import erase_questions
from deskhand.base.db import Database, publish_on_commit
from deskhand.base.errors import NotFound
from deskhand.base.files import files, load_file, of_conversation
from deskhand.base.jobs.queue import delete_waiting_jobs
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.channels.interface import Thread
from deskhand.channels.messaging.intake import intake_key
from deskhand.channels.messaging.tables import threads
from deskhand.channels.widget.visitors import delete_visitors, list_visits
from deskhand.conversations import log, store
from deskhand.conversations.conversation import ContactDetails
from deskhand.conversations.log import DeliveryDue
from deskhand.conversations.tables import contacts, conversations, identities
from deskhand.operations.erasure import CANDIDATES, choose_batch, erase_abandoned_files, erase_bulk
from deskhand.tools.tables import calls

_DETAILS = [column for column in contacts.c if column.name.startswith(("proven_", "claimed_"))]
_BASE64_CHUNK = 3 * 256 * 1024  # a multiple of three, so that the pieces need no padding


@dataclass(frozen=True)
class StoredContact:
    id: int
    name: str | None
    verified: bool
    proven_identifier: str | None
    proven_email: str | None
    proven_phone: str | None
    claimed_identifier: str | None
    claimed_email: str | None
    claimed_phone: str | None
    attributes: JsonObject
    created_at: datetime


_CONTACTS = sa.select(*(column for column in contacts.c if column.name != "account_id"))


def list_contacts(
    conn: sa.Connection, account_id: int, window: PageRequest, detail: str | None
) -> Page[StoredContact]:
    query = _CONTACTS.filter_by(account_id=account_id)
    if detail:
        # Lower-case both sides in SQL, since SQLite, unlike Python, leaves Ö alone.
        wanted = sa.func.lower(detail.strip())
        query = query.where(sa.or_(*(sa.func.lower(each) == wanted for each in _DETAILS)))
    page = fetch_page(conn, query, contacts.c.id, window)
    return page.map(lambda row: StoredContact(**row._mapping))


def get_contact(conn: sa.Connection, account_id: int, id: int) -> StoredContact:
    row = conn.execute(_CONTACTS.filter_by(account_id=account_id, id=id)).first()
    if row is None:
        raise NotFound(f"There is no contact {id}.")
    return StoredContact(**row._mapping)


async def export_contact(db: Database, account_id: int, id: int) -> AsyncIterator[bytes]:
    """Return a contact's data as JSON in pieces. Only one file is in memory at a time."""
    return _with_contents(db, await db.read(_read_export, account_id, id))


async def _with_contents(db: Database, exported: JsonObject) -> AsyncIterator[bytes]:
    all_conversations = exported.pop("conversations")
    yield _open_field(exported, "conversations") + b"["
    for number, conversation in enumerate(all_conversations):
        listed = conversation.pop("files")
        yield b"," * bool(number) + _open_field(conversation, "files") + b"["
        for position, file in enumerate(listed):
            yield b"," * bool(position) + _open_field(file, "content")
            async for piece in _content(db, file["token"]):
                yield piece
            yield b"}"
        yield b"]}"
    yield b"]}"


def _open_field(values: JsonObject, name: str) -> bytes:
    """Return the JSON of an object up to the value of one more field."""
    return compact_json(values | {name: None}).removesuffix("null}").encode()


async def _content(db: Database, token: str) -> AsyncIterator[bytes]:
    try:
        content = (await db.read(load_file, token)).content
    except NotFound:  # erased since the export began
        yield b"null"
        return
    yield b'"'
    for start in range(0, len(content), _BASE64_CHUNK):
        yield base64.b64encode(content[start : start + _BASE64_CHUNK])
    yield b'"'


def _read_export(conn: sa.Connection, account_id: int, id: int) -> JsonObject:
    contact = get_contact(conn, account_id, id)
    ways = sa.select(identities.c.source, identities.c.address).filter_by(contact_id=id)
    exported: JsonObject = to_jsonable_python(
        {
            "version": 1,
            "contact": contact,
            "identities": [row._asdict() for row in conn.execute(ways)],
            "visitors": list(_visits(conn, account_id, contact).values()),
            "conversations": [
                _export_conversation(conn, each) for each in _conversation_ids(conn, id)
            ],
        }
    )
    return exported


def _visits(conn: sa.Connection, account_id: int, contact: StoredContact) -> dict[int, JsonObject]:
    proven = ContactDetails(contact.proven_identifier, contact.proven_email, contact.proven_phone)
    claimed = ContactDetails(
        contact.claimed_identifier, contact.claimed_email, contact.claimed_phone
    )
    # Ignore a signed-in contact's claimed details: they could match someone else's visits.
    return list_visits(
        conn,
        account_id,
        contact.id,
        proven,
        ContactDetails() if contact.proven_identifier else claimed,
    )


def _export_conversation(conn: sa.Connection, id: int) -> JsonObject:
    def rows(table: sa.Table, *names: str) -> list[JsonObject]:
        query = sa.select(*(table.c[name] for name in names)).filter_by(conversation_id=id)
        return [row._asdict() for row in conn.execute(query.order_by(*table.primary_key))]

    conversation = store.load(conn, id)
    entries = log.read(conn, id, 0, conversation.last_seq)
    listed = sa.select(*files.c["token", "name", "content_type"]).where(of_conversation(id))
    return {
        "id": conversation.uuid,
        "created_at": conversation.created_at,
        "foreign_ids": conversation.foreign_ids,
        "variables": conversation.variables,
        "language": conversation.language,
        "entries": [
            {"seq": entry.seq, "at": entry.at}
            | {name: value for name, value in vars(entry.body).items() if name != "step"}
            for entry in entries
        ],
        # Lookups and withheld responses are left out, as they can be another person's records.
        "calls": [
            call | {"attempts": []} if call["outcome"] == "refused" else call
            for call in rows(calls, "at", "tool", "arguments", "outcome", "attempts")
        ],
        "actions": rows(actions, "created_at", "tool", "arguments", "outcome"),
        "approvals": rows(approvals, "created_at", "summary", "arguments", "status"),
        "threads": rows(threads, *(each.name for each in fields(Thread))),
        "files": [row._asdict() for row in conn.execute(listed.order_by(files.c.id))],
    }


async def erase_contact(db: Database, actor: Actor, id: int) -> None:
    """Erase a contact, and a large one in parts. The contact goes last, so one can try again."""
    contact = await db.read(get_contact, actor.account_id, id)
    while await db.write(_erase_part, actor.account_id, id):
        pass
    visits = await db.read(_visits, actor.account_id, contact)
    await db.write(_erase_rest, actor, id, visits.keys())
    await erase_abandoned_files(db)
    await db.purge_erased_rows()


def _erase_part(conn: sa.Connection, account_id: int, id: int) -> bool:
    """Erase a part of a contact's conversations. Return False if the rest fits one transaction."""
    ids, is_all = choose_batch(conn, CANDIDATES.filter_by(contact_id=id).with_for_update())
    if erase_bulk(conn, ids):
        return True
    if not is_all:
        _erase_conversations(conn, account_id, ids)
    return not is_all


def _erase_rest(conn: sa.Connection, actor: Actor, id: int, visitor_ids: Collection[int]) -> None:
    get_contact(conn, actor.account_id, id)  # someone else may have been quicker
    _erase_conversations(conn, actor.account_id, _conversation_ids(conn, id))
    delete_visitors(conn, visitor_ids)
    conn.execute(contacts.delete().filter_by(id=id))
    audit.record(conn, actor, "contact.erased", str(id))


def _erase_conversations(conn: sa.Connection, account_id: int, ids: list[int]) -> None:
    """Delete conversations. Whatever belongs to one goes with it, by its foreign key."""
    for id in ids:
        publish_on_commit(conn, store.topic(id))
        # Their payloads hold texts, and can wait a day behind a delivery that fails.
        delete_waiting_jobs(conn, [intake_key(id), DeliveryDue(id).key])
    erase_questions(conn, account_id, ids)
    conn.execute(conversations.delete().where(conversations.c.id.in_(ids)))
    publish_on_commit(conn, store.account_topic(account_id))


def _conversation_ids(conn: sa.Connection, contact_id: int) -> list[int]:
    query = sa.select(conversations.c.id).filter_by(contact_id=contact_id)
    return list(conn.scalars(query.order_by(conversations.c.id)))
