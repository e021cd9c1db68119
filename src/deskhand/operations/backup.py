"""Backup and restore. A backup is a SQLite database, so migrations bring an old one up to date."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from deskhand.accounts.store import has_accounts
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
from deskhand.base.schema import metadata
from deskhand.base.secrets import Vault, rename_durably
from deskhand.base.settings import Settings
from deskhand.base.sqlite import SqliteDatabase
from deskhand.knowledge.index.postgres import index_new_chunks

_VERSION = sa.text("SELECT version_num FROM alembic_version")
_DAMAGED = "This backup is damaged. Nothing was restored."
_SEQUENCE = "CAST(pg_get_serial_sequence(:name, 'id') AS regclass)"


def back_up(settings: Settings, file: Path) -> None:
    """Write one consistent state, even beside running servers. The file is whole or absent."""
    if file.exists():
        raise Conflict(f"{file} exists already. Choose another name.")
    db, _ = open_installation(settings, existing_only=True)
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
        with closing(sqlite3.connect(draft)) as finished:
            finished.execute("PRAGMA journal_mode=DELETE")  # one file, readable from anywhere
        rename_durably(draft, file)


def restore(settings: Settings, file: Path) -> None:
    """Fill an installation that has no accounts, all at once. The file is left as it is."""
    with _explain_errors(f"{file} cannot be restored"), TemporaryDirectory() as folder:
        if (journal := Path(f"{file}-wal")).exists() and journal.stat().st_size:
            raise Invalid(
                f"{file} is a server's own database, and its newest data is in {journal.name}. "
                "Run `deskhand backup` on its data folder, and restore that."
            )
        draft = Path(shutil.copyfile(file, Path(folder) / DATABASE_FILE))
        with closing(SqliteDatabase(draft)) as backup:
            _check_key(settings, backup.read_sync(_read_key_check))
            upgrade(backup.engine)
            _fill(settings, backup)


def _copy_out(source: sa.Connection, into: sa.Connection) -> None:
    if source.scalar(_VERSION) != into.scalar(_VERSION):
        raise Conflict(
            "This database belongs to another version of Deskhand. Back it up with that "
            "version, or with pg_dump."
        )
    _copy_rows(source, into)


def _read_key_check(conn: sa.Connection) -> str:
    if not sa.inspect(conn).has_table(key_check.name):
        raise Invalid("This file is no backup of Deskhand.")
    if conn.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
        raise Invalid(_DAMAGED)
    return str(conn.scalar(sa.select(key_check.c.sealed)))


def _check_key(settings: Settings, sealed: str) -> None:
    key_file = settings.data_dir / KEY_FILE
    if settings.secret_key:
        fits = Vault(settings.secret_key.get_secret_value()).fits(sealed)
    else:
        fits = key_file.exists() and load_vault(key_file).fits(sealed)
    if not fits:
        file_counts = not (settings.secret_key or settings.database_url)
        or_copy = f", or copy its {KEY_FILE} to {key_file}" if file_counts else ""
        raise Invalid(
            f"The backup needs the secret key that it was made with. Set that key{or_copy}. "
            "Nothing was restored.",
            field="DESKHAND_SECRET_KEY",
        )


def _fill(settings: Settings, backup: Database) -> None:
    def fill(target: sa.Connection) -> None:
        if has_accounts(target):
            raise Conflict(
                "This installation has data, which a restore would mix with the backup's. "
                "Use an empty data folder or database."
            )
        try:
            backup.read_sync(lambda source: _copy_rows(source, target))
        except ValueError:  # a value that is no longer JSON, or a date
            raise Invalid(_DAMAGED) from None

    db, _ = open_installation(settings)
    with closing(db):
        db.write_sync(fill)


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


def _copy_rows(source: sa.Connection, target: sa.Connection) -> None:
    """Replace the target's rows with the source's. Either may be SQLite or PostgreSQL."""
    for conn in (source, target):
        if conn.dialect.name == "postgresql":  # each waits while the other works
            conn.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    # A server that has run there has left rows, such as its link for the first admin.
    for table in reversed(metadata.sorted_tables):
        target.execute(table.delete())
    for table in metadata.sorted_tables:
        if table is jobs:
            continue
        batch = 1 if table.name.endswith("files") else 1000  # a file can have 50 MB
        query = table.select().order_by(*table.primary_key).execution_options(yield_per=batch)
        for rows in source.execute(query).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
        if table.dialect_options["sqlite"]["autoincrement"]:
            _set_last_id(target, table.name, _last_id(source, table.name))
    index_new_chunks(target, sa.true())
    for kind, key, payload in unfinished_jobs(source):
        enqueue_stored(target, kind, key, payload)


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
