"""An accepted definition beside the server's present one, and accepting that."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from deskhand.accounts.roles import Actor
from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import Conflict, Invalid, NotFound
from deskhand.base.fields import Input
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.tools import manage, store
from deskhand.tools.mcp import marks
from deskhand.tools.mcp.offers import CHANGED_MEANWHILE, Offer, accepted, offer_of, remote_tools
from deskhand.tools.stored import StoredTool


class Acceptance(Input):
    digest: str  # of the definition that the admin saw


@dataclass(frozen=True)
class InUse:
    description: str
    parameters: JsonObject | None


@dataclass(frozen=True)
class Review:
    status: Literal["unchanged", "changed", "gone"]
    accepted: InUse
    offered: Offer | None


async def review_tool(
    db: Database, vault: Vault, egress: Egress, account_id: int, tool_id: int
) -> Review:
    """Compare a tool with its server's present definition, and update its mark for review."""
    tool = await db.read(store.get_tool, vault, account_id, tool_id)
    link = tool.definition.mcp
    if link is None:
        raise NotFound(f"Tool {tool_id} is not from an MCP server.")
    remote = (await remote_tools(egress, tool, account_id)).get(link.name)
    offer = await asyncio.to_thread(offer_of, remote, tool_id) if remote else None
    same = offer is not None and offer.digest == link.digest
    await db.write(marks.note_review, tool_id, None if same else link.digest)
    in_use = InUse(tool.definition.description, tool.definition.parameters)
    return Review("unchanged" if same else "changed" if offer else "gone", in_use, offer)


async def accept_change(
    db: Database, vault: Vault, egress: Egress, by: Actor, tool_id: int, digest: str
) -> None:
    """Take over the server's present definition, if it is still the one that the admin saw."""
    review = await review_tool(db, vault, egress, by.account_id, tool_id)
    if review.offered is None or review.offered.digest != digest:
        raise Conflict(CHANGED_MEANWHILE, field="digest")
    if review.status == "changed":
        _check_safety_rules(
            await db.read(store.get_tool, vault, by.account_id, tool_id), review.offered
        )
        changes = accepted(review.offered)
        await manage.update_tool(db, vault, egress, by.account_id, tool_id, changes, by=by)


def _check_safety_rules(tool: StoredTool, offer: Offer) -> None:
    """Refuse to lose a guarded parameter: the model could fill a renamed `email` as it likes."""
    remaining = offer.parameters.get("properties", {})
    for name in (*tool.definition.bound, *tool.definition.grounded):
        if name in tool.compiled.properties and name not in remaining:
            raise Invalid(
                f"The parameter {name} has a safety rule, but is gone. Switch the tool off, "
                "remove the rule, accept the change, and set the rule anew."
            )
