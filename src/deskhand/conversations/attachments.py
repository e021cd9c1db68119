"""The files of a message: their limits, reading them from a request, and storing them."""

import math
from collections.abc import Sequence
from datetime import timedelta

import sqlalchemy as sa
from starlette.requests import Request

from deskhand.base import clock
from deskhand.base.errors import Invalid, RateLimited, TooLarge
from deskhand.base.file_types import identify_file
from deskhand.base.files import File, file_url_path, load_file, save_file, token_in
from deskhand.base.jsontext import JsonObject
from deskhand.base.multipart import open_form, text_fields, uploads
from deskhand.base.rate_limits import RateLimit
from deskhand.base.request_body import MEGABYTE
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Attachment

MAX_FILE_BYTES = 25 * MEGABYTE
MAX_FILES = 10  # in one message
MAX_TOTAL_BYTES = 50 * MEGABYTE  # in one message

_TOO_MUCH = (
    f"A file can have at most {MAX_FILE_BYTES // MEGABYTE} MB, "
    f"and the files of a message {MAX_TOTAL_BYTES // MEGABYTE} MB together."
)
# Sizes are counted in KB, which keeps a day's total within a 32-bit column.
_FILES_OF_CUSTOMER = RateLimit("files of a customer", 60, timedelta(hours=1))
_KB_OF_CUSTOMER = RateLimit("file size of a customer", 250 * 1024, timedelta(days=1))
_KB_OF_ACCOUNT = RateLimit("file size of an account", 5 * 1024 * 1024, timedelta(days=1))


async def read_message_form(request: Request) -> tuple[JsonObject, list[File]]:
    """Read a multipart message. Return its fields that have a value, and its files."""
    async with open_form(
        request,
        max_bytes=MAX_TOTAL_BYTES + MEGABYTE,  # with room for the other fields
        too_large=_TOO_MUCH,
        max_files=10 * MAX_FILES,  # so that a few too many get our own message
    ) as form:
        fields, parts = text_fields(form), uploads(form)
        _check_sizes([part.size or 0 for part in parts])
        files = [identify_file(await part.read(), part.filename) for part in parts]
    # A browser sends each line break of a form as CRLF.
    return {name: text.replace("\r\n", "\n") for name, text in fields.items() if text}, files


def _check_sizes(sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES:
        raise TooLarge(f"A message can have at most {MAX_FILES} files.", field="file")
    if sum(sizes) > MAX_TOTAL_BYTES or any(size > MAX_FILE_BYTES for size in sizes):
        raise TooLarge(_TOO_MUCH, field="file")
    if 0 in sizes:
        raise Invalid("A file is empty.", field="file")


def spend_allowance(conn: sa.Connection, conversation: Conversation, files: Sequence[File]) -> None:
    """Count a customer's files against the limits, or raise RateLimited and count nothing."""
    customer = conversation.contact.id
    size = sum(math.ceil(len(file.content) / 1024) for file in files)
    too_many = "This customer has sent too many files for now."
    account_is_full = "This account has received too many files for now."
    with conn.begin_nested():
        _spend(conn, _FILES_OF_CUSTOMER, customer, len(files), too_many)
        _spend(conn, _KB_OF_CUSTOMER, customer, size, too_many)
        _spend(conn, _KB_OF_ACCOUNT, conversation.account_id, size, account_is_full)


def _spend(conn: sa.Connection, limit: RateLimit, who: object, amount: int, cause: str) -> None:
    used, until = limit.add(conn, who, amount)
    if used > limit.times:
        seconds = max(math.ceil((until - clock.now()).total_seconds()), 1)
        message = f"{cause} More can be sent in {math.ceil(seconds / 60)} minutes."
        raise RateLimited(message, retry_after=seconds)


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


def are_same_files(
    conn: sa.Connection, stored: Sequence[Attachment], files: Sequence[File]
) -> bool:
    return len(stored) == len(files) and all(
        each.size == len(file.content) and load_file(conn, token_in(each.url) or "") == file
        for each, file in zip(stored, files, strict=True)
    )
