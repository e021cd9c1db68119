"""Alembic runs this file, on the connection that `upgrade` gives it."""

from typing import Literal

from alembic import context

from deskhand.base.schema import BigInt, Moment, metadata


def _plain_types(kind: str, item: object, _: object) -> str | Literal[False]:
    if kind == "type" and item is BigInt:
        return "BigInt"
    return "sa.DateTime()" if kind == "type" and isinstance(item, Moment) else False


def _declared(name: str | None, kind: str, _: object) -> bool:
    """Full-text indexes look like tables. They, and an index on an expression, are written out."""
    return "_fts" not in str(name) if kind == "table" else name != "ix_contacts_proven_email"


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
    render_item=_plain_types,
    include_name=_declared,
)
context.run_migrations()
