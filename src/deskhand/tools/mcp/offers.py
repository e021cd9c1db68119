"""Lists an MCP server's tools, adds those that an admin picks, and reviews later changes."""

import asyncio
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from textwrap import dedent

import sqlalchemy as sa
from anyascii import anyascii
from pydantic import Field

from deskhand.accounts.roles import Actor
from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.fields import Input, Line
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.tools import store, url_keys
from deskhand.tools.definition import MAX_DESCRIPTION, MAX_TITLE, AuthType, Text
from deskhand.tools.interface import CallContext
from deskhand.tools.manage import insert_tool, ready_tool
from deskhand.tools.mcp.link import RemoteTool
from deskhand.tools.mcp.session import hold_session
from deskhand.tools.slugs import BUILT_IN, unique_slug
from deskhand.tools.stored import ReadyTool

CHANGED_MEANWHILE = "The server has changed this tool since you looked at it. Look at it again."


class McpServer(Input):
    endpoint_url: str
    auth_type: AuthType | None = None
    auth_config: dict[str, Text] = Field(default_factory=dict, repr=False)
    headers: dict[str, Text] = Field(default_factory=dict, repr=False)
    query_secrets: dict[str, Text] = Field(default_factory=dict, repr=False)


class Pick(Input):
    name: Line
    digest: str | None = None  # of the definition that the admin saw
    read_only: bool = False


class Picks(McpServer):
    tools: list[Pick] = Field(max_length=1000)


@dataclass(frozen=True)
class Offer:
    name: str
    title: str
    description: str
    parameters: JsonObject
    digest: str
    problem: str | None  # why it cannot be used
    tool_id: int | None = None  # if it has been added


async def remote_tools(egress: Egress, tool: ReadyTool, account_id: int) -> dict[str, RemoteTool]:
    session = await hold_session(egress, tool, CallContext(account_id))
    if session.tools is None:
        raise Invalid(session.failure_reason, field="endpoint_url")
    return session.tools


async def list_offers(
    db: Database, vault: Vault, egress: Egress, account_id: int, server: McpServer
) -> list[Offer]:
    """Return the tools that a server offers, and say which of them have been added."""
    offered = await remote_tools(egress, _placeholder_tool(server), account_id)
    added = await db.read(_added_ids, vault, account_id, server)
    offers = (offer_of(each, added.get(name)) for name, each in offered.items())
    return await asyncio.to_thread(list, offers)


def offer_of(remote: RemoteTool, tool_id: int | None = None) -> Offer:
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", remote.name)).strip()
    title = (" ".join(remote.title.split()) or words.capitalize() or "Tool")[:MAX_TITLE]
    first, _, rest = remote.description.partition("\n")  # often a docstring, with its indent
    description = f"{first}\n{dedent(rest)}".strip()[:MAX_DESCRIPTION] or title
    offer = Offer(remote.name, title, description, remote.parameters, remote.digest, None, tool_id)
    try:
        ready_tool({"title": title, "endpoint_url": "https://mcp.invalid/", **accepted(offer)})
    except Invalid as error:
        return replace(offer, problem=error.message)
    return offer


def accepted(offer: Offer) -> JsonObject:
    """Return the fields of a tool that come from its server."""
    link = {"name": offer.name, "digest": offer.digest}
    return {"description": offer.description, "parameters": offer.parameters, "mcp": link}


async def add_tools(
    db: Database, vault: Vault, egress: Egress, by: Actor, picks: Picks, *, max_tools: int
) -> list[int]:
    """Add all of the picked tools or none, and return their ids. One added before is kept."""
    if not picks.tools:
        raise Invalid("Choose at least one tool.", field="tools")
    offered = await remote_tools(egress, _placeholder_tool(picks), by.account_id)
    new = await asyncio.to_thread(
        lambda: {pick.name: _tool_from_pick(picks, pick, offered) for pick in picks.tools}
    )

    def insert(conn: sa.Connection) -> list[int]:
        taken = store.locked_slugs(conn, by.account_id) | BUILT_IN
        ids = _added_ids(conn, vault, by.account_id, picks)
        for name in (name for name in new if name not in ids):
            taken.add(slug := _slug_for(name, taken))
            definition = new[name].definition.model_copy(update={"slug": slug})
            named = replace(new[name], slug=slug, definition=definition)
            ids[name] = insert_tool(conn, vault, by.account_id, named, max_tools, by).id
        return [ids[name] for name in new]

    return await db.write(insert)


def _tool_from_pick(server: McpServer, pick: Pick, offered: dict[str, RemoteTool]) -> ReadyTool:
    if pick.name not in offered:
        raise Invalid(f"The server has no tool named {pick.name}.", field="tools")
    offer = offer_of(offered[pick.name])
    if offer.problem:
        raise Invalid(f"{pick.name}: {offer.problem}", field="tools")
    if pick.digest not in (None, offer.digest):
        raise Conflict(CHANGED_MEANWHILE, field="tools")
    safety = {"read_only": pick.read_only}
    return ready_tool({**_server_fields(server), "title": offer.title, **accepted(offer), **safety})


def _server_fields(server: McpServer) -> JsonObject:
    return server.model_dump(include=set(McpServer.model_fields))


def _placeholder_tool(server: McpServer) -> ReadyTool:
    """Return a tool with the server's address and credentials, since a session needs one."""
    link = {"name": "list", "digest": "0" * 64}
    return ready_tool({**_server_fields(server), "title": "MCP", "description": "MCP", "mcp": link})


def _added_ids(
    conn: sa.Connection, vault: Vault, account_id: int, server: McpServer
) -> dict[str, int]:
    url = url_keys.put_back(server.endpoint_url.strip(), server.query_secrets)
    return {
        tool.definition.mcp.name: tool.id
        for tool in store.all_tools(conn, vault, account_id)
        if tool.definition.mcp and tool.definition.url_with_keys == url
    }


def _slug_for(name: str, taken: Collection[str]) -> str:
    base = re.sub(r"[^A-Za-z0-9_-]+", "_", anyascii(name))
    return unique_slug(base if re.match(r"[A-Za-z_]", base) else f"tool_{base}", taken)
