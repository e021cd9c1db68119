"""Alembic runs this file, on the connection that `upgrade` gives it."""

from typing import Literal

from alembic import context

from deskhand.base.schema import BigInt, Moment, metadata


def _render_type(kind: str, item: object, _: object) -> str | Literal[False]:
    if kind == "type" and item is BigInt:
        return "BigInt"
    return "sa.DateTime()" if kind == "type" and isinstance(item, Moment) else False


def _is_declared(name: str | None, kind: str, _: object) -> bool:
    """Return False for what migrations write by hand: full-text and expression indexes."""
    return "_fts" not in str(name) if kind == "table" else name != "ix_contacts_proven_email"


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
    render_item=_render_type,
    include_name=_is_declared,
)
context.run_migrations()
