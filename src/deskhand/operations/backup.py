"""Backups. One is a SQLite database, so an old one is brought up to date by the migrations."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from deskhand.accounts.tables import accounts
from deskhand.base.db import Database
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.installation import DATABASE_FILE, KEY_FILE, key_check, open_installation
from deskhand.base.migrations.upgrade import upgrade
from deskhand.base.secrets import Vault
from deskhand.base.settings import Settings
from deskhand.base.sqlite import SqliteDatabase
from deskhand.operations.copying import copy_rows


def back_up(settings: Settings, file: Path) -> None:
    """Takes one consistent state, also beside running servers. The file is whole or absent."""
    if file.exists():
        raise Conflict(f"{file} exists already. Choose another name.")
    if not (settings.database_url or (settings.data_dir / DATABASE_FILE).exists()):
        raise Invalid(f"{settings.data_dir} holds no installation.", field="DESKHAND_DATA_DIR")
    db, _ = open_installation(settings)
    with closing(db), _explained(f"{file} cannot be written"), _beside(file) as draft:
        if db.shared:
            with closing(SqliteDatabase(draft)) as copy:
                upgrade(copy.engine)
                db.read_now(lambda source: copy.write_now(lambda into: copy_rows(source, into)))
        else:
            draft.touch(mode=0o600)
            with db.engine.connect() as conn:
                conn.exec_driver_sql("VACUUM INTO ?", (str(draft),))
        with closing(sqlite3.connect(draft)) as finished:
            finished.execute("PRAGMA journal_mode=DELETE")  # one file, readable from anywhere
        draft.replace(file)


def restore(settings: Settings, file: Path) -> None:
    """Only into an installation without accounts, and all at once. The file is left as it is."""
    with _explained(f"{file} cannot be restored"), TemporaryDirectory() as folder:
        draft = Path(shutil.copyfile(file, Path(folder) / DATABASE_FILE))
        with closing(SqliteDatabase(draft)) as backup:
            _check_key(settings, backup.read_now(_sealed_sample))
            upgrade(backup.engine)
            _fill(settings, backup)


def _sealed_sample(conn: sa.Connection) -> str:
    if not sa.inspect(conn).has_table(key_check.name):
        raise Invalid("This file is no backup of Deskhand.")
    if conn.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
        raise Invalid("This backup is damaged. Nothing was restored.")
    return str(conn.scalar(sa.select(key_check.c.sealed)))


def _check_key(settings: Settings, sealed: str) -> None:
    key_file = settings.data_dir / KEY_FILE
    refusal = Invalid(
        "The backup needs the secret key that it was made with. Set that key, or copy its "
        f"{KEY_FILE} to {key_file}. Nothing was restored.",
        field="DESKHAND_SECRET_KEY",
    )
    if not (settings.secret_key or key_file.exists()):
        raise refusal
    own = settings.secret_key
    try:
        Vault(own.get_secret_value() if own else key_file.read_text().strip()).open(sealed)
    except Invalid:
        raise refusal from None


def _fill(settings: Settings, backup: Database) -> None:
    def fill(target: sa.Connection) -> None:
        if target.scalar(sa.select(accounts.c.id).limit(1)):
            raise Conflict(
                "This installation has data, which a restore would mix with the backup's. "
                "Use an empty data folder or database."
            )
        backup.read_now(lambda source: copy_rows(source, target))

    db, _ = open_installation(settings)
    with closing(db):
        db.write_now(fill)


@contextmanager
def _beside(file: Path) -> Iterator[Path]:
    with TemporaryDirectory(prefix=".deskhand-backup-", dir=file.parent) as folder:
        yield Path(folder) / DATABASE_FILE


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Invalid(f"{what}: {error.strerror}.") from None
    except sa.exc.DatabaseError as error:
        raise Invalid(f"{what}: {str(error.orig).splitlines()[0]}.") from None
