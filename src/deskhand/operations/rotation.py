"""Seals every stored secret with a new key, in one transaction."""

import secrets
from contextlib import closing, nullcontext
from pathlib import Path

import sqlalchemy as sa

from deskhand.actions.tables import challenges
from deskhand.assistants.tables import assistants
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.installation import KEY_FILE, key_check, only_server, open_installation
from deskhand.base.secrets import Vault, generate_key_file
from deskhand.base.settings import MIN_KEY_LENGTH, Settings
from deskhand.channels.tables import channels
from deskhand.notices.tables import subscriptions
from deskhand.tools.tables import tools

NEW_KEY = "DESKHAND_NEW_SECRET_KEY"
_SEALED = (
    key_check.c.sealed,
    assistants.c.model_key,
    tools.c.credentials,
    channels.c.config,
    subscriptions.c.config,
    challenges.c.code,
)
_LIVING_SERVERS = sa.text(
    "SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > now() - interval '15 s'"
)


def rotate_key(settings: Settings, new_key: str | None) -> Path | None:
    """Without a new key, a generated key file is replaced. Gives where the old one now lies."""
    if settings.secret_key and not new_key:
        raise Invalid("Set this to the new key, a long random text.", field=NEW_KEY)
    if new_key and len(new_key) < MIN_KEY_LENGTH:
        raise Invalid(f"Use at least {MIN_KEY_LENGTH} characters.", field=NEW_KEY)
    db, old = open_installation(settings)
    with closing(db), nullcontext() if db.shared else only_server(settings):
        if new_key:
            db.write_now(lambda conn: _reseal(conn, old, Vault(new_key)))
            return None
        # On disk before it is used, so that a crash cannot lose it.
        current = settings.data_dir / KEY_FILE
        generate_key_file(upcoming := current.with_suffix(".next"))
        db.write_now(lambda conn: _reseal(conn, old, Vault(upcoming.read_text().strip())))
        retired = current.replace(current.with_suffix(f".{secrets.token_hex(3)}.old"))
        upcoming.replace(current)
        return retired


def _reseal(conn: sa.Connection, old: Vault, new: Vault) -> None:
    if conn.dialect.name == "postgresql" and conn.scalar(_LIVING_SERVERS):
        raise Conflict("A server is running, and would go on with the old key. Stop them all.")
    for column in _SEALED:
        for sealed in conn.scalars(sa.select(column).where(column.is_not(None))).all():
            row = column.table.update().where(column == sealed)
            conn.execute(row.values({column.name: new.seal(old.open(sealed))}))
