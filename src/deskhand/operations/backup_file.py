"""The checksum in a backup file.

A backup is a SQLite database, followed by one line with its time and the SHA-256 of all before the
digest. The database's header says that this line must be there, so a file that has lost it does
not pass for one of the older backups, which have neither.
"""

import hashlib
import os
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from deskhand.base.errors import Invalid

DAMAGED = "This backup is damaged"
NO_BACKUP = "This file is no backup of Deskhand, or its start is damaged."

_SQLITE = b"SQLite format 3\0"
_APPLICATION_ID = b"DHbk"
_TIME = "%Y-%m-%dT%H:%M:%SZ"
_LABEL = "\ndeskhand backup {} sha256 "
_LAST_LINE = re.compile(_LABEL.format(r"(\S{20})").encode() + rb"([0-9a-f]{64})\n")
_DIGEST_SIZE = 65  # with its line break
_LAST_LINE_SIZE = len(_LABEL.format("")) + 20 + _DIGEST_SIZE
_BLOCK_SIZE = 1024 * 1024


def add_checksum(database: Path, made_at: datetime) -> None:
    """Turn a finished database into a backup file."""
    with closing(sqlite3.connect(database)) as conn:
        conn.execute("PRAGMA journal_mode=DELETE")  # one file, readable from anywhere
        conn.execute(f"PRAGMA application_id={int.from_bytes(_APPLICATION_ID)}")
    with database.open("ab+") as file:
        file.write(_LABEL.format(made_at.astimezone(UTC).strftime(_TIME)).encode())
        file.write(_digest(file, file.tell()) + b"\n")


def verify_and_remove_checksum(copy: Path) -> datetime | None:
    """Check a private copy of a backup, and leave its plain database.

    Return when the backup was made, or None for one that has no checksum.
    """
    with copy.open("rb+") as file:
        header, size = file.read(100), file.seek(0, os.SEEK_END)
        file.seek(max(size - _LAST_LINE_SIZE, 0))
        if line := _LAST_LINE.fullmatch(file.read()):
            if _digest(file, size - _DIGEST_SIZE) != line[2]:
                raise Invalid(f"{DAMAGED}: its checksum does not match.")
            file.truncate(size - _LAST_LINE_SIZE)
            return datetime.fromisoformat(line[1].decode())
    if not header.startswith(_SQLITE):
        raise Invalid(NO_BACKUP)
    if header[68:72] != bytes(4) or size != _declared_size(header):
        raise Invalid(f"{DAMAGED}: its end is missing or changed.")
    return None


def _digest(file: BinaryIO, size: int) -> bytes:
    """Hash the start of a file, a block at a time."""
    digest = hashlib.sha256()
    file.seek(0)
    for start in range(0, size, _BLOCK_SIZE):
        digest.update(file.read(min(_BLOCK_SIZE, size - start)))
    return digest.hexdigest().encode()


def _declared_size(header: bytes) -> int:
    page_size, pages = int.from_bytes(header[16:18]), int.from_bytes(header[28:32])
    return pages * (65_536 if page_size == 1 else page_size)
