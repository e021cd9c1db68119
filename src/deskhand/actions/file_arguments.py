"""Finds the customer's files that a call names, and loads them when it is sent."""

from collections.abc import Collection
from contextlib import suppress

import sqlalchemy as sa

from deskhand.base.errors import NotFound
from deskhand.base.file_types import identify_file
from deskhand.base.files import File, files, load_conversation_file, token_in
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.request_body import MEGABYTE
from deskhand.conversations import log, store
from deskhand.conversations.attachments import MAX_TOTAL_BYTES
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Attachment
from deskhand.conversations.file_ids import customer_files, seq_in
from deskhand.tools.arguments.files import file_value, file_values, replace_files
from deskhand.tools.arguments.validation import InvalidArguments

MAX_FILES = 20  # in one call
_MAX_LISTED = 20
_NONE_ATTACHED = "The customer has attached no file yet. Ask them to attach it."
_TOO_MUCH = (
    f"One call can send at most {MAX_FILES} files, with {MAX_TOTAL_BYTES // MEGABYTE} MB together."
)


def resolve_files(
    conn: sa.Connection, conversation_id: int, arguments: JsonObject, names: Collection[str]
) -> JsonObject:
    """Replace each file's id with its value. Raises InvalidArguments, worded for the model."""
    conversation, sizes = store.load(conn, conversation_id), list[int]()

    def resolve(parameter: str, given: str) -> JsonObject:
        file = _find(conn, conversation, given.strip())
        if file is None:
            raise InvalidArguments(_explain(conn, conversation, parameter), [parameter])
        sizes.append(len(file.content))
        if len(sizes) > MAX_FILES or sum(sizes) > MAX_TOTAL_BYTES:
            raise InvalidArguments(_TOO_MUCH, [parameter])
        return file_value(identify_file(file.content, file.name))  # older ones were not checked

    return replace_files(arguments, names, resolve)


def _find(conn: sa.Connection, conversation: Conversation, given: str) -> File | None:
    """Return the customer's file with this id. A model may give a name, which counts if unique."""
    if (seq := seq_in(given)) and seq <= conversation.last_seq:
        found = customer_files(log.entry_at(conn, conversation.id, seq)).get(given)
    else:
        named = [each for each in _recent(conn, conversation).values() if each.name == given]
        found = named[0] if len(named) == 1 else None
    if token := found and token_in(found.url):
        with suppress(NotFound):
            return load_conversation_file(conn, conversation.id, token)
    return None


def _recent(conn: sa.Connection, conversation: Conversation) -> dict[str, Attachment]:
    entries = log.read_recent(conn, conversation)
    return {id: each for entry in entries for id, each in customer_files(entry).items()}


def _explain(conn: sa.Connection, conversation: Conversation, parameter: str) -> str:
    problem = f"'{parameter}' takes the id of a file that the customer attached in this chat."
    listed = list(_recent(conn, conversation).items())[-_MAX_LISTED:]
    if not listed:
        return f"{problem}\n{_NONE_ATTACHED}"
    names = compact_json({id: each.name for id, each in listed})
    return f"{problem} Their files are: {names}\nCall again with one, or ask them to attach it."


def load_contents(
    conn: sa.Connection, conversation_id: int, arguments: JsonObject, names: Collection[str]
) -> dict[str, bytes]:
    """Return the bytes of a call's files, by digest. One that is gone is left out."""
    wanted = list(file_values(arguments, names))
    query = sa.select(files.c.token).filter_by(conversation_id=conversation_id)
    of_size = query.where(sa.func.length(files.c.content).in_({each["size"] for each in wanted}))
    digests, contents = {each["sha256"] for each in wanted}, {}
    for token in conn.scalars(of_size).all():
        file = load_conversation_file(conn, conversation_id, token)
        if (digest := file_value(file)["sha256"]) in digests:
            contents[digest] = file.content
    return contents
