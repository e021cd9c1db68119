"""Creating, changing and deleting tools, with every rule that applies."""

import asyncio

from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.tools import store
from deskhand.tools.compiled import compile_tool
from deskhand.tools.definition import read_definition, with_changes
from deskhand.tools.slugs import slug_for
from deskhand.tools.stored import ReadyTool, StoredTool


def ready_tool(values: JsonObject) -> ReadyTool:
    """Applies the rules that need neither the database nor the network."""
    definition = read_definition(values)
    slug = definition.slug or slug_for(definition.title)
    return ReadyTool(slug, definition, compile_tool(definition))


async def create_tool(
    db: Database,
    vault: Vault,
    egress: Egress,
    account_id: int,
    values: JsonObject,
    *,
    max_tools: int,
) -> StoredTool:
    new = await asyncio.to_thread(ready_tool, values)
    await _check_origin(egress, new)
    tool_id = await db.write(store.insert_tool, vault, account_id, new.definition, max_tools)
    return await db.read(store.get_tool, vault, account_id, tool_id)


async def update_tool(
    db: Database, vault: Vault, egress: Egress, account_id: int, tool_id: int, changes: JsonObject
) -> StoredTool:
    """If another change comes in between, this one is applied on top of it."""
    while True:
        old = await db.read(store.get_tool, vault, account_id, tool_id)
        new = await asyncio.to_thread(ready_tool, with_changes(old.definition, changes))
        # A tool whose host is no longer allowed can still be edited or switched off.
        if new.compiled.url.origin != old.compiled.url.origin:
            await _check_origin(egress, new)
        if await db.write(store.replace_tool, vault, account_id, old, new.definition):
            return await db.read(store.get_tool, vault, account_id, tool_id)


async def delete_tool(db: Database, account_id: int, tool_id: int) -> None:
    await db.write(store.remove_tool, account_id, tool_id)


async def _check_origin(egress: Egress, tool: ReadyTool) -> None:
    try:
        await egress.check_resolved(tool.compiled.url.origin)
    except Invalid as error:
        raise Invalid(error.message, field="endpoint_url") from None
