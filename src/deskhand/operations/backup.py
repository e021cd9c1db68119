"""Backup and restore. A backup is a SQLite database, so migrations bring an old one up to date."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from deskhand.accounts.store import has_accounts
from deskhand.accounts.tables import accounts
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.installation import (
    DATABASE_FILE,
    KEY_FILE,
    key_check,
    load_vault,
    open_installation,
)
from deskhand.base.jobs.queue import enqueue_stored, jobs, unfinished_jobs
from deskhand.base.migrations.upgrade import upgrade
from deskhand.base.schema import metadata, upsert
from deskhand.base.secrets import Vault, rename_durably
from deskhand.base.settings import Settings
from deskhand.base.sqlite import SqliteDatabase
from deskhand.conversations.entries import parse_body
from deskhand.conversations.tables import conversations, display_ids, entries
from deskhand.knowledge.index.postgres import index_new_chunks
from deskhand.operations.backup_file import (
    DAMAGED,
    NO_BACKUP,
    add_checksum,
    verify_and_remove_checksum,
)
from deskhand.operations.held_work import HeldWork, StoredJob, hold_unfinished_work

_VERSION = sa.text("SELECT version_num FROM alembic_version")
# From this schema on, backups have a checksum, and idempotency keys are derived and not random.
_FIRST_WITH_CHECKSUM = "0030"
_UNREADABLE = f"{DAMAGED}: some of its values cannot be read."
_SKIPPED_IDS = 10_000  # and one more for each second of the backup's age
_SEQUENCE = "CAST(pg_get_serial_sequence(:name, 'id') AS regclass)"


@dataclass(frozen=True)
class Backup:
    """What is known of a backup that has passed its checks."""

    made_at: datetime | None  # None if it has no checksum, so that only its structure was checked
    key_fits: bool | None  # None if no key is set
    had_random_keys: bool


def back_up(settings: Settings, file: Path) -> None:
    """Write one consistent state, even beside running servers. The file is whole or absent."""
    if file.exists():
        raise Conflict(f"{file} exists already. Choose another name.")
    db, _ = open_installation(settings, existing_only=True)
    began = clock.now()
    with (
        closing(db),
        _explain_errors(f"{file} cannot be written"),
        _temporary_file_beside(file) as draft,
    ):
        if db.shared:
            with closing(SqliteDatabase(draft)) as copy:
                upgrade(copy.engine)
                db.read_sync(lambda source: copy.write_sync(lambda into: _copy_out(source, into)))
        else:
            draft.touch(mode=0o600)
            with db.engine.connect() as conn:
                conn.exec_driver_sql("VACUUM INTO ?", (str(draft),))
        add_checksum(draft, began)
        rename_durably(draft, file)


def check(settings: Settings, file: Path) -> Backup:
    """Verify a backup as a restore would. It needs no installation, and changes nothing."""
    with _explain_errors(f"{file} cannot be restored"), _open(settings, file) as (_, backup):
        return backup


def restore(
    settings: Settings, file: Path, *, nothing_ran_since: bool = False
) -> tuple[Backup, HeldWork | None]:
    """Fill an installation that has no accounts, all at once. The file is left as it is.

    Unfinished work is held back for staff, unless the caller knows that nothing ran since.
    """
    with _explain_errors(f"{file} cannot be restored"), _open(settings, file) as (source, backup):
        _require_key(settings, backup)
        db, vault = open_installation(settings)

        def fill(target: sa.Connection) -> HeldWork | None:
            if has_accounts(target):
                raise Conflict(
                    "This installation has data, which a restore would mix with the backup's. "
                    "Use an empty data folder or database."
                )
            waiting = source.read_sync(lambda conn: _copy_rows(conn, target))
            if nothing_ran_since:
                _enqueue_all(target, waiting)
                return None
            made_at = backup.made_at or _last_activity(target)
            _skip_ids(target, made_at)
            return hold_unfinished_work(target, vault, waiting, made_at, backup.had_random_keys)

        with closing(db):
            return backup, db.write_sync(fill)


@contextmanager
def _open(settings: Settings, file: Path) -> Iterator[tuple[Database, Backup]]:
    """Verify and migrate a private copy, so that what is restored is what was verified."""
    if (journal := Path(f"{file}-wal")).exists() and journal.stat().st_size:
        raise Invalid(
            f"{file} is a server's own database, and its newest data is in {journal.name}. "
            "Run `deskhand backup` on its data folder, and restore that."
        )
    with TemporaryDirectory() as folder:
        copy = Path(folder) / DATABASE_FILE
        with file.open("rb") as original, copy.open("wb") as into:
            shutil.copyfileobj(original, into)
        made_at = verify_and_remove_checksum(copy)
        with closing(SqliteDatabase(copy)) as db:
            sealed, version = _migrate(db) if made_at else _migrate_with_checks(db)
            is_old = version < _FIRST_WITH_CHECKSUM
            if not (made_at or is_old):
                raise Invalid(
                    f"{file} lacks its checksum, so it is damaged or a server's own database. "
                    "For the latter, run `deskhand backup` on its data folder, and restore that."
                )
            yield db, Backup(made_at, _key_fits(settings, sealed), had_random_keys=is_old)


def _copy_out(source: sa.Connection, into: sa.Connection) -> None:
    if source.scalar(_VERSION) != into.scalar(_VERSION):
        raise Conflict(
            "This database belongs to another version of Deskhand. Back it up with that "
            "version, or with pg_dump."
        )
    _enqueue_all(into, _copy_rows(source, into))


def _migrate(db: Database) -> tuple[str, str]:
    """Migrate a backup. Return the value that tells whether a key fits, and its former version."""
    with db.engine.connect() as conn:
        if not sa.inspect(conn).has_table(key_check.name):
            raise Invalid(NO_BACKUP)
        found = str(conn.scalar(sa.select(key_check.c.sealed))), str(conn.scalar(_VERSION))
    upgrade(db.engine)
    return found


def _migrate_with_checks(db: Database) -> tuple[str, str]:
    """Migrate a backup that has no checksum, and check all that can be checked without one."""
    try:
        db.read_sync(_check_pages)
        found = _migrate(db)
        db.read_sync(_check_values)
    except (ValueError, TypeError, LookupError, AttributeError):  # no longer JSON, or a date
        raise Invalid(_UNREADABLE) from None
    return found


def _check_pages(conn: sa.Connection) -> None:
    if conn.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok":
        raise Invalid(f"{DAMAGED}: its structure is broken.")


def _check_values(conn: sa.Connection) -> None:
    """Read every row and entry, which fails on a value that has lost its form."""
    if conn.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise Invalid(_UNREADABLE)
    for table in metadata.sorted_tables:
        for rows in _read_batches(conn, table):
            for row in rows if table is entries else ():
                parse_body(row["body"])


def _key_fits(settings: Settings, sealed: str) -> bool | None:
    key_file = settings.data_dir / KEY_FILE
    if settings.secret_key:
        return Vault(settings.secret_key.get_secret_value()).fits(sealed)
    return load_vault(key_file).fits(sealed) if os.access(key_file, os.R_OK) else None


def _require_key(settings: Settings, backup: Backup) -> None:
    if not backup.key_fits:
        file_counts = not (settings.secret_key or settings.database_url)
        key_file = settings.data_dir / KEY_FILE
        or_copy = f", or copy its {KEY_FILE} to {key_file}" if file_counts else ""
        raise Invalid(
            f"The backup needs the secret key that it was made with. Set that key{or_copy}. "
            "Nothing was restored.",
            field="DESKHAND_SECRET_KEY",
        )


@contextmanager
def _temporary_file_beside(file: Path) -> Iterator[Path]:
    with TemporaryDirectory(prefix=".deskhand-backup-", dir=file.parent) as folder:
        yield Path(folder) / DATABASE_FILE


@contextmanager
def _explain_errors(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Invalid(f"{what}: {error.strerror}.") from None
    except sa.exc.DatabaseError as error:
        raise Invalid(f"{what}: {str(error.orig).splitlines()[0]}.") from None


def _copy_rows(source: sa.Connection, target: sa.Connection) -> list[StoredJob]:
    """Replace the target's rows with the source's, and return the jobs, which are not copied.

    Either may be SQLite or PostgreSQL.
    """
    for conn in (source, target):
        if conn.dialect.name == "postgresql":  # each waits while the other works
            conn.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    # A server that has run there has left rows, such as its link for the first admin.
    for table in reversed(metadata.sorted_tables):
        target.execute(table.delete())
    for table in metadata.sorted_tables:
        if table is jobs:
            continue
        for rows in _read_batches(source, table):
            target.execute(table.insert(), [dict(row) for row in rows])
        if table.dialect_options["sqlite"]["autoincrement"]:
            _set_last_id(target, table.name, _last_id(source, table.name))
    index_new_chunks(target, sa.true())
    return list(unfinished_jobs(source))


def _read_batches(conn: sa.Connection, table: sa.Table) -> Iterator[Sequence[sa.RowMapping]]:
    holds_files = "content" in table.c and isinstance(table.c.content.type, sa.LargeBinary)
    batch = 1 if holds_files else 1000  # a file can have 50 MB
    query = table.select().order_by(*table.primary_key).execution_options(yield_per=batch)
    return conn.execute(query).mappings().partitions()


def _enqueue_all(conn: sa.Connection, waiting: list[StoredJob]) -> None:
    for job in waiting:
        enqueue_stored(conn, *job)


def _last_activity(conn: sa.Connection) -> datetime:
    """Return a time that is no later than the backup, for one that does not give its own."""
    return conn.scalar(sa.select(sa.func.max(conversations.c.updated_at))) or clock.now()


def _skip_ids(conn: sa.Connection, made_at: datetime) -> None:
    """Skip the ids that may have been given out since the backup.

    Backends remember a contact's, and an old button in a chat would approve a new request. The gap
    grows with time, so a second restore of one backup also skips the ids of the first.
    """
    gap = _SKIPPED_IDS + max(int((clock.now() - made_at).total_seconds()), 0)
    for table in metadata.sorted_tables:
        if table.dialect_options["sqlite"]["autoincrement"] and table is not jobs:
            _set_last_id(conn, table.name, _last_id(conn, table.name) + gap)
    for account_id in conn.scalars(sa.select(accounts.c.id)).all():
        counter = upsert(conn, display_ids).values(account_id=account_id, last=gap)
        skipped = {"last": display_ids.c.last + gap}
        conn.execute(counter.on_conflict_do_update(index_elements=["account_id"], set_=skipped))


def _last_id(conn: sa.Connection, name: str) -> int:
    """Return the last id given out. An erased row's counts, since outside programs remember it."""
    if conn.dialect.name == "postgresql":
        query = f"SELECT pg_sequence_last_value({_SEQUENCE})"
    else:
        query = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    return conn.scalar(sa.text(query), {"name": name}) or 0


def _set_last_id(conn: sa.Connection, name: str, last: int) -> None:
    values = {"name": name, "last": last}
    if last and conn.dialect.name == "postgresql":
        conn.execute(sa.text(f"SELECT setval({_SEQUENCE}, :last)"), values)
    elif last:
        conn.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        conn.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
