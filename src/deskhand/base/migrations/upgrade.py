"""Brings a database to the newest schema, all at once or not at all."""

import sqlite3
from pathlib import Path
from typing import TYPE_CHECKING, cast

import sqlalchemy as sa

from deskhand.base.errors import Invalid
from deskhand.base.unspaced_scripts import spaced

if TYPE_CHECKING:
    from alembic.config import Config

_FOLDER = Path(__file__).parent
_VERSION = sa.table("alembic_version", sa.column("version_num"))


def alembic_config(conn: sa.Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": conn})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    config.set_main_option("file_template", "v%%(rev)s_%%(slug)s")
    return config


def upgrade(engine: sa.Engine, target: str = "head") -> None:
    with engine.connect() as conn:
        on_sqlite = conn.dialect.name == "sqlite"
        if not on_sqlite:
            lock_schema(conn)
        known, current = known_revisions(), _current_revision(conn)
        if current and current not in known:
            raise Invalid("This data was written by a newer Deskhand. Upgrade to open it.")
        if current in known[:1]:
            return
        from alembic import command  # most starts have nothing to migrate, and it is slow to load

        if on_sqlite:
            # An early migration of the inbox's search index calls this.
            driver = cast(sqlite3.Connection, conn.connection.dbapi_connection)
            driver.create_function("deskhand_spaced", 1, spaced, deterministic=True)
            # SQLite alters a table by copying it, and dropping the old one would cascade.
            conn.exec_driver_sql("PRAGMA foreign_keys=OFF")
            conn.exec_driver_sql("BEGIN IMMEDIATE")
        command.upgrade(alembic_config(conn), target)
        conn.commit()
        if on_sqlite:
            conn.exec_driver_sql("PRAGMA foreign_keys=ON")


def known_revisions() -> list[str]:
    """Return the revisions, newest first, as the names of their files give them."""
    scripts = _FOLDER.glob("versions/v*.py")
    return sorted((script.name[1:].partition("_")[0] for script in scripts), reverse=True)


def _current_revision(conn: sa.Connection) -> str | None:
    return conn.scalar(sa.select(_VERSION)) if sa.inspect(conn).has_table(_VERSION.name) else None


def lock_schema(conn: sa.Connection) -> None:
    """Lock PostgreSQL's schema for this transaction, so that starting servers take turns."""
    conn.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('deskhand schema'))")
