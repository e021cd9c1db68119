"""Opens an installation: its database, brought up to date, and its key."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from filelock import FileLock, Timeout

from deskhand.base.db import Database
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.migrations.upgrade import upgrade
from deskhand.base.schema import metadata, upsert
from deskhand.base.secrets import Vault, generate_key_file, rename_durably
from deskhand.base.settings import Settings
from deskhand.base.sqlite import SqliteDatabase

DATABASE_FILE = "deskhand.sqlite3"
KEY_FILE = "secret.key"
NEXT_KEY_FILE = "secret.next"  # during a rotation

_POSTGRES_ADVICE = {
    "0A000": "Install pgvector on its machine.",
    "42501": "Let this user own the database, and have a superuser run CREATE EXTENSION vector.",
    None: "Check that it runs, and the address, user and password.",
}

# One sealed value, by which a wrong key is noticed at the start and not in a customer's turn.
# It also keeps the `fingerprint_key`.
key_check = sa.Table(
    "key_check",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("sealed", sa.Text, nullable=False),
)


def open_installation(settings: Settings, *, existing_only: bool = False) -> tuple[Database, Vault]:
    """Open the database and the vault, creating or migrating them as needed.

    With `existing_only`, nothing is created or migrated: an older server may be running on it.
    """
    if settings.database_url:
        return _open_postgres(settings, settings.database_url.get_secret_value(), existing_only)
    folder = settings.data_dir
    if existing_only and not (folder / DATABASE_FILE).exists():
        raise Invalid(f"{folder} holds no installation.", field="DESKHAND_DATA_DIR")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "open.lock"):
            db = SqliteDatabase(folder / DATABASE_FILE)
            if not existing_only:
                upgrade(db.engine)
            return db, _open_vault(settings, db)
    except OSError as error:
        cause = f"The folder {folder} cannot be used: {error.strerror}."
    except sa.exc.DatabaseError as error:
        cause = f"{folder / DATABASE_FILE} cannot be opened: {error.orig}."
    raise Invalid(cause, field="DESKHAND_DATA_DIR")


@cache
def empty_database() -> bytes:
    """Return an empty SQLite file of the newest schema. Copying it is quicker than migrating."""
    with TemporaryDirectory() as folder:
        with closing(SqliteDatabase(file := Path(folder, DATABASE_FILE))) as db:
            upgrade(db.engine)
        return file.read_bytes()


def _open_postgres(settings: Settings, url: str, existing_only: bool) -> tuple[Database, Vault]:
    field = "DESKHAND_DATABASE_URL"
    if not url.startswith(("postgresql://", "postgres://")):
        raise Invalid("Give an address such as postgresql://user:password@host/name.", field=field)
    if not settings.secret_key:
        advice = "With PostgreSQL, set the same long random text on every server."
        raise Invalid(advice, field="DESKHAND_SECRET_KEY")
    try:
        import psycopg

        from deskhand.base.postgres.database import PostgresDatabase
    except ImportError:
        raise Invalid("Install the extra: pip install 'deskhand[postgres]'", field=field) from None
    try:
        db = PostgresDatabase(url)
        if not existing_only:
            upgrade(db.engine)
        elif not sa.inspect(db.engine).has_table(key_check.name):
            db.close()
            raise Invalid("This database holds no installation.", field=field)
        return db, _open_vault(settings, db)
    except psycopg.ProgrammingError:
        cause = "The address cannot be read. Percent-encode special characters in the password."
    except (sa.exc.DBAPIError, psycopg.Error) as error:
        origin = getattr(error, "orig", error)
        advice = _POSTGRES_ADVICE.get(getattr(origin, "sqlstate", None), "")
        cause = " ".join(f"{advice} ({origin})".split())
    raise Invalid(f"PostgreSQL cannot be used. {cause}", field=field)


def _open_vault(settings: Settings, db: Database) -> Vault:
    key_file = settings.data_dir / KEY_FILE
    with db.engine.begin() as conn:
        sealed = conn.scalar(sa.select(key_check.c.sealed))
        if settings.secret_key:
            vault = Vault(settings.secret_key.get_secret_value())
        elif key_file.exists() or not sealed:
            if not key_file.exists():
                generate_key_file(key_file)
            upcoming = settings.data_dir / NEXT_KEY_FILE
            if sealed and upcoming.exists() and load_vault(upcoming).fits(sealed):
                promote_next_key(settings.data_dir)  # a rotation was cut short after its commit
            vault = load_vault(key_file)
        else:
            raise Invalid(
                f"This installation has a key, but it is not set and {key_file} is missing.",
                field="DESKHAND_SECRET_KEY",
            )
        if sealed:
            vault.open(sealed)
        else:
            first = upsert(conn, key_check).values(id=1, sealed=vault.seal(_new_key_check()))
            conn.execute(first.on_conflict_do_nothing())
            vault.open(conn.execute(sa.select(key_check.c.sealed)).scalar_one())
    return vault


def fingerprint_key(conn: sa.Connection, vault: Vault) -> bytes:
    """Return the installation's random key for digests of secrets. Make it if there is none.

    Unlike the secret key, it stays the same through a key rotation.
    """
    value = vault.open(conn.execute(sa.select(key_check.c.sealed).with_for_update()).scalar_one())
    if not isinstance(value, dict):
        value = _new_key_check()
        conn.execute(key_check.update().values(sealed=vault.seal(value)))
    return bytes.fromhex(value["fingerprint_key"])


def _new_key_check() -> dict[str, str]:
    return {"fingerprint_key": secrets.token_hex(32)}


def load_vault(key_file: Path) -> Vault:
    return Vault(key_file.read_text().strip())


def promote_next_key(folder: Path) -> Path:
    """Switch to the next key, never lacking a key file. Return the old key's file."""
    current = folder / KEY_FILE
    retired = current.with_suffix(f".{secrets.token_hex(3)}.old")
    rename_durably(Path(shutil.copy(current, current.with_suffix(".new"))), retired)
    rename_durably(folder / NEXT_KEY_FILE, current)
    return retired


@contextmanager
def single_server_lock(settings: Settings) -> Iterator[None]:
    """Lock out a second server, whose worker would take the same turns on SQLite."""
    lock = FileLock(settings.data_dir / "serve.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise Conflict(
            f"Another Deskhand server is already running on {settings.data_dir}. "
            "Stop it, or give this one its own folder with DESKHAND_DATA_DIR."
        ) from None
    try:
        yield
    finally:
        lock.release()
