"""Key rotation: encrypts every stored secret with a new key, in one transaction."""

from contextlib import ExitStack
from pathlib import Path

import sqlalchemy as sa

from deskhand.actions.tables import challenges
from deskhand.assistants.tables import assistants
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.installation import (
    NEXT_KEY_FILE,
    key_check,
    load_vault,
    open_installation,
    promote_next_key,
    single_server_lock,
)
from deskhand.base.migrations.upgrade import lock_schema
from deskhand.base.postgres.worker import has_running_workers
from deskhand.base.secrets import Vault, generate_key_file
from deskhand.base.settings import MIN_KEY_LENGTH, Settings
from deskhand.channels.tables import channels
from deskhand.notifications.tables import subscriptions
from deskhand.tools.tables import tools
from deskhand.versions.tables import versions

NEW_KEY = "DESKHAND_NEW_SECRET_KEY"
_SEALED = (
    key_check.c.sealed,
    assistants.c.model_key,
    assistants.c.fallback_model_key,
    tools.c.credentials,
    versions.c.secrets,
    channels.c.config,
    subscriptions.c.config,
    challenges.c.code,
)


def rotate_key(settings: Settings, new_key: str | None) -> Path | None:
    """Rotate to `new_key`, or to a new key file. In that case, return the old file's place."""
    if settings.secret_key and not new_key:
        raise Invalid("Set this to the new key, a long random text.", field=NEW_KEY)
    if new_key and len(new_key) < MIN_KEY_LENGTH:
        raise Invalid(f"Use at least {MIN_KEY_LENGTH} characters.", field=NEW_KEY)
    # Fail if there is no installation, or the open below would create an empty one.
    open_installation(settings, existing_only=True)[0].close()
    with ExitStack() as stack:
        if not settings.database_url:
            stack.enter_context(single_server_lock(settings))
        db, old = open_installation(settings)
        stack.callback(db.close)
        if new_key:
            db.write_sync(lambda conn: _reencrypt(conn, old, Vault(new_key)))
            return None
        # On disk before it is used, so that a crash cannot lose it.
        generate_key_file(upcoming := settings.data_dir / NEXT_KEY_FILE)
        db.write_sync(lambda conn: _reencrypt(conn, old, load_vault(upcoming)))
        return promote_next_key(settings.data_dir)


def _reencrypt(conn: sa.Connection, old: Vault, new: Vault) -> None:
    if new.fits(old.seal("")):
        raise Invalid("This is the key that is in use. Choose another.", field=NEW_KEY)
    if conn.dialect.name == "postgresql":
        lock_schema(conn)  # a server that starts now waits, and then finds its key wrong
        if has_running_workers(conn):
            raise Conflict("A server is running, and would go on with the old key. Stop them all.")
    for column in _SEALED:
        (id,) = column.table.primary_key
        for row_id, sealed in conn.execute(sa.select(id, column).where(column != "")).all():
            row = column.table.update().where(id == row_id)
            conn.execute(row.values({column.name: new.seal(old.open(sealed))}))
