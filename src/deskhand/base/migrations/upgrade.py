"""Brings a database to the newest schema, all at once or not at all."""

import sqlite3
from pathlib import Path
from typing import cast

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from deskhand.base.errors import Invalid
from deskhand.base.unspaced_scripts import spaced


def alembic_config(conn: sa.Connection) -> Config:
    config = Config(attributes={"connection": conn})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    config.set_main_option("file_template", "v%%(rev)s_%%(slug)s")
    return config


def upgrade(engine: sa.Engine, target: str = "head") -> None:
    with engine.connect() as conn:
        on_sqlite = conn.dialect.name == "sqlite"
        if not on_sqlite:
            lock_schema(conn)
        config = alembic_config(conn)
        known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        current = MigrationContext.configure(conn).get_current_revision()
        if current and current not in known:
            raise Invalid("This data was written by a newer Deskhand. Upgrade to open it.")
        if current in known[:1]:
            return
        if on_sqlite:
            # An early migration of the inbox's search index calls this.
            driver = cast(sqlite3.Connection, conn.connection.dbapi_connection)
            driver.create_function("deskhand_spaced", 1, spaced, deterministic=True)
            # SQLite alters a table by copying it, and dropping the old one would cascade.
            conn.exec_driver_sql("PRAGMA foreign_keys=OFF")
            conn.exec_driver_sql("BEGIN IMMEDIATE")
        command.upgrade(config, target)
        conn.commit()
        if on_sqlite:
            conn.exec_driver_sql("PRAGMA foreign_keys=ON")


def lock_schema(conn: sa.Connection) -> None:
    """Lock PostgreSQL's schema for this transaction, so that starting servers take turns."""
    conn.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('deskhand schema'))")
