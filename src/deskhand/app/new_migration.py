"""For developers: `python -m deskhand.app.new_migration "Add labels"` drafts a migration."""

import sys

import sqlalchemy as sa
from alembic import command
from alembic.script import ScriptDirectory

import deskhand.app.server  # noqa: F401 (declares every table)
from deskhand.base.migrations.upgrade import alembic_config, upgrade

if __name__ == "__main__":
    engine = sa.create_engine("sqlite://")
    upgrade(engine)
    with engine.connect() as conn:
        config = alembic_config(conn)
        number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
