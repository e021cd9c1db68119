"""The tools that one assistant is offered."""

import sqlalchemy as sa

from deskhand.assistants.store import Assistant
from deskhand.base.egress import Egress
from deskhand.base.secrets import Vault
from deskhand.tools.http.tool import HttpTool
from deskhand.tools.seam import Tool
from deskhand.tools.store import enabled_tools


def tools_of(
    conn: sa.Connection, vault: Vault, egress: Egress, assistant: Assistant
) -> dict[str, Tool]:
    chosen = assistant.definition.tool_ids
    return {
        stored.slug: HttpTool(stored, egress)
        for stored in enabled_tools(conn, vault, assistant.account_id)
        if chosen is None or stored.id in chosen
    }
