"""The files of a message: their limits, reading and storing them, and who may fetch them."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta

import sqlalchemy as sa
from starlette.requests import Request

from deskhand.accounts.roles import Actor
from deskhand.base.errors import Invalid, NotFound, TooLarge
from deskhand.base.file_types import identify_file
from deskhand.base.files import NO_SUCH_FILE, File, file_url_path, load_file, save_file, token_in
from deskhand.base.files import files as stored_files
from deskhand.base.jsontext import JsonObject
from deskhand.base.multipart import is_multipart, open_form, text_fields, uploads
from deskhand.base.rate_limits import RateLimit
from deskhand.base.request_body import MEGABYTE, read_json_object
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Attachment
from deskhand.conversations.tables import conversations

MAX_FILE_BYTES = 25 * MEGABYTE
MAX_FILES = 10  # in one message
MAX_TOTAL_BYTES = 50 * MEGABYTE  # in one message

TOO_MANY = f"A message can have at most {MAX_FILES} files."
TOO_LARGE = (
    f"A file can have at most {MAX_FILE_BYTES // MEGABYTE} MB, "
    f"and the files of a message {MAX_TOTAL_BYTES // MEGABYTE} MB together."
)
_CUSTOMER_OVER_LIMIT = "A customer can send 100 files an hour, and 500 MB a day. Try again later."
_ACCOUNT_OVER_LIMIT = "An account's customers can send 10 GB of files a day. Try again later."
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_FILES_OF_CUSTOMER = RateLimit("files of a customer", 100, _HOUR, _CUSTOMER_OVER_LIMIT)
_KB_OF_CUSTOMER = RateLimit("file size of a customer", 500 * 1024, _DAY, _CUSTOMER_OVER_LIMIT)
_KB_OF_ACCOUNT = RateLimit("file size of an account", 10 * 1024 * 1024, _DAY, _ACCOUNT_OVER_LIMIT)

_ReadPlain = Callable[[Request], Awaitable[JsonObject]]


@asynccontextmanager
async def open_message(
    request: Request,
    uploads_in_memory: asyncio.Semaphore,
    read_plain: _ReadPlain = read_json_object,
) -> AsyncIterator[tuple[JsonObject, list[File]]]:
    """Yield a message's fields and files. `read_plain` reads a body that is not multipart.

    Files arrive on disk, however slowly, and wait there for their turn. Store them in the block.
    """
    if not is_multipart(request):
        yield await read_plain(request), []
        return
    async with open_form(
        request,
        max_bytes=MAX_TOTAL_BYTES + MEGABYTE,  # with room for the other fields
        too_large=TOO_LARGE,
        max_files=10 * MAX_FILES,  # so that a few too many get our own message
    ) as form:
        # A browser sends each line break of a form as CRLF.
        fields = {name: v.replace("\r\n", "\n") for name, v in text_fields(form).items() if v}
        parts = uploads(form)
        _check_sizes([part.size or 0 for part in parts])
        async with uploads_in_memory:
            yield fields, [identify_file(await part.read(), part.filename) for part in parts]


def _check_sizes(sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES:
        raise TooLarge(TOO_MANY, field="file")
    if sum(sizes) > MAX_TOTAL_BYTES or any(size > MAX_FILE_BYTES for size in sizes):
        raise TooLarge(TOO_LARGE, field="file")
    if 0 in sizes:
        raise Invalid("A file is empty.", field="file")


def spend_allowance(conn: sa.Connection, conversation: Conversation, files: Sequence[File]) -> None:
    """Count a customer's files against the limits, or raise RateLimited and count nothing."""
    customer, size = conversation.contact.id, kilobytes(files)
    with conn.begin_nested():
        _FILES_OF_CUSTOMER.spend(conn, customer, len(files))
        _KB_OF_CUSTOMER.spend(conn, customer, size)
        _KB_OF_ACCOUNT.spend(conn, conversation.account_id, size)


def kilobytes(files: Sequence[File]) -> int:
    """Return the size that limits count. In KB, a day's total fits a 32-bit column."""
    return sum(math.ceil(len(file.content) / 1024) for file in files)


def save_attachments(
    conn: sa.Connection, conversation: Conversation, files: Sequence[File]
) -> tuple[Attachment, ...]:
    """Store files as the conversation's own, and return what its message says of them."""
    return tuple(
        Attachment(
            file_url_path(save_file(conn, conversation.account_id, file, conversation.id)),
            file.content_type,
            file.name,
            len(file.content),
        )
        for file in files
    )


def check_access(conn: sa.Connection, actor: Actor | None, token: str) -> bool:
    """Raise NotFound unless the actor, or a stranger, may fetch a file. Return if it is public."""
    owner = stored_files.c.conversation_id
    allowed: sa.ColumnElement[bool] = owner.is_(None)
    if actor:
        allowed |= sa.exists().where(conversations.c.id == owner, store.visible_to(actor))
    row = conn.execute(sa.select(owner).where(stored_files.c.token == token, allowed)).first()
    if row is None:
        raise NotFound(NO_SUCH_FILE)
    return row.conversation_id is None


def are_same_files(
    conn: sa.Connection, stored: Sequence[Attachment], files: Sequence[File]
) -> bool:
    return len(stored) == len(files) and all(
        each.size == len(file.content) and load_file(conn, token_in(each.url) or "") == file
        for each, file in zip(stored, files, strict=True)
    )
