"""Creates, changes and deletes tools, with validation, a version and an audit entry."""

import asyncio

import sqlalchemy as sa

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.accounts.store import lock_account
from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid, errors_in_field
from deskhand.base.etags import ALWAYS, Precondition
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.tools import store
from deskhand.tools.changes import change_details, creation_details, tool_snapshot
from deskhand.tools.compiled import ReadyTool, StoredTool, compile_tool
from deskhand.tools.definition import apply_changes, mark_as_written, parse_definition
from deskhand.tools.fields.file_parameters import check_file_parameters
from deskhand.tools.fields.slugs import make_slug
from deskhand.tools.rules.references import check_lookups
from deskhand.versions.store import (
    current_etag,
    delete_versions,
    record_change,
    record_first_version,
)


def prepare_tool(values: JsonObject) -> ReadyTool:
    """Validate and compile a tool, as far as that needs neither database nor network."""
    definition = parse_definition(values)
    slug = definition.slug or make_slug(definition.title)
    compiled = compile_tool(definition)
    check_file_parameters(definition, compiled)
    return ReadyTool(slug, definition, compiled)


async def create_tool(
    db: Database, vault: Vault, egress: Egress, by: Actor, values: JsonObject, *, max_tools: int
) -> StoredTool:
    new = await asyncio.to_thread(prepare_tool, values)
    await check_addresses(egress, new)
    await db.read(check_references, vault, by.account_id, new)
    return await db.write(insert_tool, vault, by, new, max_tools)


async def update_tool(
    db: Database,
    vault: Vault,
    egress: Egress,
    by: Actor,
    tool_id: int,
    changes: JsonObject,
    precondition: Precondition = ALWAYS,
    restored_from: int | None = None,
) -> StoredTool:
    """Apply `changes` to a tool. If another change comes in between, apply them on top of it."""

    def read(conn: sa.Connection) -> StoredTool:
        tool = store.get_tool(conn, vault, by.account_id, tool_id)
        precondition.check(current_etag(conn, "tool", tool_id))
        return tool

    while True:
        old = await db.read(read)
        values = apply_changes(old.definition, changes)
        new = await asyncio.to_thread(
            prepare_tool, mark_as_written(values) if restored_from else values
        )
        if not restored_from:
            _check_renames(old, new)
        await check_addresses(egress, new, old)
        await db.read(check_references, vault, by.account_id, new, old)
        # This writes only over `old`, so the precondition still holds if it does.
        if await db.write(replace_tool, vault, by, old, new, restored_from):
            return await db.read(store.get_tool, vault, by.account_id, tool_id)


async def check_addresses(egress: Egress, new: ReadyTool, old: ReadyTool | None = None) -> None:
    """Refuse addresses that egress forbids. It looks names up, so call it before the transaction.

    Only addresses that differ from `old` count: a tool whose host is no longer allowed can still be
    edited or switched off.
    """
    for field, url in new.addresses.items():
        if old is None or url != old.addresses.get(field):
            with errors_in_field(field):
                await egress.check_resolved(url)


def check_references(
    conn: sa.Connection, vault: Vault, account_id: int, new: ReadyTool, old: ReadyTool | None = None
) -> None:
    """Refuse lookups that cannot be made. Those that stay as they were do not block an edit."""
    lookups = new.definition.lookups
    if lookups and (old is None or (old.slug, old.definition.lookups) != (new.slug, lookups)):
        others = {each.slug: each for each in store.all_tools(conn, vault, account_id)}
        if old:
            others.pop(old.slug, None)
        check_lookups(new, others)


def insert_tool(
    conn: sa.Connection, vault: Vault, by: Actor, new: ReadyTool, max_tools: int
) -> StoredTool:
    tool_id = store.insert_tool(conn, vault, by.account_id, new.definition, max_tools)
    tool = store.get_tool(conn, vault, by.account_id, tool_id)
    record_first_version(conn, by, tool_snapshot(tool))
    details = creation_details(new.definition)
    audit.record(conn, by, "tool.created", tool.slug, tool_id=tool_id, **details)
    return tool


def delete_tool(
    conn: sa.Connection, by: Actor, tool_id: int, precondition: Precondition = ALWAYS
) -> None:
    lock_account(conn, by.account_id)
    slug, title = store.delete_tool(conn, by.account_id, tool_id)
    precondition.check(current_etag(conn, "tool", tool_id))  # if it fails, the deletion is undone
    delete_versions(conn, "tool", tool_id)
    audit.record(conn, by, "tool.deleted", slug, tool_id=tool_id, title=title)


def replace_tool(
    conn: sa.Connection,
    vault: Vault,
    by: Actor,
    old: StoredTool,
    new: ReadyTool,
    restored_from: int | None = None,
) -> bool:
    """Save `new` over `old`. Return False, saving nothing, if the tool was changed meanwhile."""
    if not store.replace_tool(conn, vault, by.account_id, old, new):
        return False
    saved = store.get_tool(conn, vault, by.account_id, old.id)
    before, after = tool_snapshot(old), tool_snapshot(saved)
    if changed := record_change(conn, vault, by, before, after, restored_from):
        details = change_details(old.definition, saved.definition, changed)
        details |= {"tool_id": old.id, "restored_from": restored_from}
        audit.record(conn, by, "tool.updated", saved.slug, **details)
    return True


def _check_renames(old: ReadyTool, new: ReadyTool) -> None:
    """Refuse what may be a rename that leaves a setting behind with the old name.

    The model would then fill the new parameter, and choose whose data it asks for.
    """
    before, after = old.compiled.properties, new.compiled.properties
    for field in ("bound", "placement"):
        settings = getattr(new.definition, field)
        gone = [name for name in settings if name in before and name not in after]
        added = [name for name in after if name not in before and name not in settings]
        if gone and added:
            raise Invalid(
                f"The parameter {gone[0]} is gone and {added[0]} is new. If it was renamed, move "
                "this setting to the new name. If not, remove the one and add the other "
                "in two steps.",
                field=field,
            )
