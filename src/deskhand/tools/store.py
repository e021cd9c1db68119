"""Stores tools. Credentials are encrypted, in a column apart from the rest of the definition."""

import json
from datetime import timedelta
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from deskhand.accounts.store import lock_account
from deskhand.base import clock
from deskhand.base.db import leave_quick_read
from deskhand.base.errors import Conflict, Invalid, NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.secrets import Vault
from deskhand.base.statements import Statement
from deskhand.tools.changes import changes_request
from deskhand.tools.compiled import ReadyTool, StoredTool, compile_tool
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.fields import credentials, url_keys
from deskhand.tools.fields.slugs import make_slug
from deskhand.tools.tables import tools
from deskhand.tools.traces import redact_traces

_FAULT_SHOWN = timedelta(days=7)
_ROW = tools.c["id", "revision", "request_revision", "created_at", "updated_at"]  # as in StoredTool
_ALL = sa.select(tools.c.slug, sa.cast(tools.c.definition, sa.Text), tools.c.credentials, *_ROW)
_ENABLED = Statement(
    _ALL.filter_by(account_id=sa.bindparam("account")).where(tools.c.enabled).order_by("id")
)


@lru_cache(maxsize=2048)
def _load_tool(vault: Vault, slug: str, open_fields: str, sealed: str, *row: Any) -> StoredTool:
    """Decrypt and compile a row. Every turn needs it, so it is cached, keyed by the whole row."""
    leave_quick_read()
    values = {**json.loads(open_fields), **vault.open(sealed), "slug": slug}
    definition = ToolDefinition.model_validate(values)
    return StoredTool(slug, definition, compile_tool(definition), *row)


def enabled_tools(conn: sa.Connection, vault: Vault, account_id: int) -> list[StoredTool]:
    return [_load_tool(vault, *row) for row in _ENABLED.run(conn, account=account_id)]


def all_tools(conn: sa.Connection, vault: Vault, account_id: int) -> list[StoredTool]:
    query = _ALL.where(tools.c.account_id == account_id).order_by(tools.c.id)
    return [_load_tool(vault, *row) for row in conn.execute(query)]


def tool_ids(conn: sa.Connection, account_id: int) -> set[int]:
    return set(conn.scalars(sa.select(tools.c.id).where(tools.c.account_id == account_id)))


def count_enabled(conn: sa.Connection, account_id: int) -> int:
    query = sa.select(sa.func.count()).where(tools.c.account_id == account_id, tools.c.enabled)
    return conn.execute(query).scalar_one()


def list_tools(
    conn: sa.Connection, vault: Vault, account_id: int, window: PageRequest
) -> Page[StoredTool]:
    page = fetch_page(conn, _ALL.where(tools.c.account_id == account_id), tools.c.id, window)
    return page.map(lambda row: _load_tool(vault, *row))


def get_tool(conn: sa.Connection, vault: Vault, account_id: int, tool_id: int) -> StoredTool:
    row = conn.execute(_ALL.where(_by_id(account_id, tool_id))).first()
    if row is None:
        raise _not_found(tool_id)
    return _load_tool(vault, *row)


def insert_tool(
    conn: sa.Connection, vault: Vault, account_id: int, definition: ToolDefinition, max_tools: int
) -> int:
    taken = locked_slugs(conn, account_id)
    if len(taken) >= max_tools:
        raise Invalid(
            f"An account may have at most {max_tools} tools, disabled ones included. "
            "Delete one, or raise DESKHAND_MAX_TOOLS."
        )
    slug = _require_free(definition.slug or make_slug(definition.title, taken), taken)
    values = {"account_id": account_id, "slug": slug, **_columns(vault, definition)}
    tool_id: int = conn.execute(tools.insert().returning(tools.c.id), values).scalar_one()
    return tool_id


def replace_tool(
    conn: sa.Connection, vault: Vault, account_id: int, old: StoredTool, new: ReadyTool
) -> bool:
    """Update a tool's row. Return False if the tool is no longer as it was in `old`."""
    taken = locked_slugs(conn, account_id) - {old.slug}
    slug = _require_free(new.definition.slug or old.slug, taken)
    update = tools.update().where(_by_id(account_id, old.id), tools.c.revision == old.revision)
    values = {"slug": slug, "revision": old.revision + 1, "updated_at": clock.now()}
    values |= {"failures": 0, "paused_until": None, "rule_fault": None}  # the edit may be the fix
    if changes_request(old, new):
        values["request_revision"] = old.revision + 1
    return conn.execute(update.values(**values, **_columns(vault, new.definition))).rowcount == 1


def record_rule_fault(conn: sa.Connection, tool_id: int, fault: str) -> None:
    """Keep the reason why a tool's rules could not be judged, for its warnings."""
    conn.execute(
        tools.update().filter_by(id=tool_id).values(rule_fault=fault, rule_fault_at=clock.now())
    )


def recent_rule_faults(conn: sa.Connection, account_id: int) -> dict[int, str]:
    """Return each tool's latest fault since its last edit, by the tool's id."""
    recent = tools.c.rule_fault.is_not(None), tools.c.rule_fault_at > clock.now() - _FAULT_SHOWN
    query = sa.select(tools.c.id, tools.c.rule_fault).filter_by(account_id=account_id)
    return dict(conn.execute(query.where(*recent)).all())


def seal_url_keys(conn: sa.Connection, vault: Vault) -> bool:
    """Seal the keys that stored URLs hold in clear, and take them out of the traces.

    Return whether there were any. The migrations cannot do this, as they run without the vault.
    """
    found = False
    for row in conn.execute(sa.select(tools.c.id, tools.c.definition)).all():
        if url_keys.mask_keys(url := row.definition["endpoint_url"], {})[0] != url:
            _seal_url_keys(conn, vault, row.id)
            found = True
    return found


def _seal_url_keys(conn: sa.Connection, vault: Vault, tool_id: int) -> None:
    row = conn.execute(tools.select().filter_by(id=tool_id).with_for_update()).one()
    sealed = vault.open(row.credentials)
    url, keys = url_keys.mask_keys(row.definition["endpoint_url"], sealed.get("query_secrets", {}))
    definition, sealed = row.definition | {"endpoint_url": url}, sealed | {"query_secrets": keys}
    update = tools.update().filter_by(id=tool_id)
    conn.execute(update.values(definition=definition, credentials=vault.seal(sealed)))
    secrets = [key for name, key in keys.items() if not url_keys.may_be_a_word(name, key)]
    redact_traces(conn, row.account_id, secrets)


def delete_tool(conn: sa.Connection, account_id: int, tool_id: int) -> tuple[str, str]:
    """Delete a tool's row, and return the slug and the title that it had."""
    delete = tools.delete().where(_by_id(account_id, tool_id))
    row = conn.execute(delete.returning(tools.c.slug, tools.c.definition)).first()
    if row is None:
        raise _not_found(tool_id)
    return row.slug, row.definition["title"]


def _by_id(account_id: int, tool_id: int) -> sa.ColumnElement[bool]:
    return sa.and_(tools.c.account_id == account_id, tools.c.id == tool_id)


def _not_found(tool_id: int) -> NotFound:
    return NotFound(f"There is no tool {tool_id}.")


def locked_slugs(conn: sa.Connection, account_id: int) -> set[str]:
    """Lock the account and return its slugs, so that no two take the last place or one slug."""
    lock_account(conn, account_id)
    return set(conn.scalars(sa.select(tools.c.slug).where(tools.c.account_id == account_id)))


def _require_free(slug: str, taken: set[str]) -> str:
    if slug in taken:
        raise Conflict(f"Another tool is already named {slug}. Choose another.", field="slug")
    return slug


def _columns(vault: Vault, definition: ToolDefinition) -> JsonObject:
    return {
        "enabled": definition.enabled,
        "definition": definition.model_dump(exclude={"slug", *credentials.FIELDS}),
        "credentials": vault.seal(definition.model_dump(include=credentials.FIELDS)),
    }
