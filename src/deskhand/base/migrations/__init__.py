"""Alembic migrations. `upgrade` runs those in `versions`, and `app.new_migration` drafts one."""
