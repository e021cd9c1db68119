"""Opens a data folder: its database, brought up to date, and its key."""

import sqlalchemy as sa
from filelock import FileLock

from deskhand.base.db import Database
from deskhand.base.errors import Invalid
from deskhand.base.migrations.upgrade import upgrade
from deskhand.base.schema import metadata
from deskhand.base.secrets import Vault, generate_key_file
from deskhand.base.settings import Settings

DATABASE_FILE = "deskhand.sqlite3"
KEY_FILE = "secret.key"

# One sealed value, by which a wrong key is noticed at the start and not in a customer's turn.
key_check = sa.Table(
    "key_check",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("sealed", sa.Text, nullable=False),
)


def open_installation(settings: Settings) -> tuple[Database, Vault]:
    if settings.database_url:
        raise Invalid(
            "This version keeps its data in SQLite alone. Unset the variable.",
            field="DESKHAND_DATABASE_URL",
        )
    folder = settings.data_dir
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "open.lock"):
            db = Database(folder / DATABASE_FILE)
            upgrade(db.engine)
            return db, _open_vault(settings, db)
    except OSError as error:
        cause = f"The folder {folder} cannot be used: {error.strerror}."
    except sa.exc.DatabaseError as error:
        cause = f"{folder / DATABASE_FILE} cannot be opened: {error.orig}."
    raise Invalid(cause, field="DESKHAND_DATA_DIR")


def _open_vault(settings: Settings, db: Database) -> Vault:
    key_file = settings.data_dir / KEY_FILE
    with db.engine.begin() as conn:
        sealed = conn.scalar(sa.select(key_check.c.sealed))
        if settings.secret_key:
            vault = Vault(settings.secret_key.get_secret_value())
        elif key_file.exists() or not sealed:
            if not key_file.exists():
                generate_key_file(key_file)
            vault = Vault(key_file.read_text().strip())
        else:
            raise Invalid(
                f"This installation has a key, but it is not set and {key_file} is missing.",
                field="DESKHAND_SECRET_KEY",
            )
        if sealed:
            vault.open(sealed)
        else:
            conn.execute(key_check.insert(), {"id": 1, "sealed": vault.seal("deskhand")})
    return vault
