"""The tools that one assistant is offered."""

import sqlalchemy as sa

from deskhand.assistants.builtin.handoff import TurnOffAiMode
from deskhand.assistants.builtin.images import SendImage
from deskhand.assistants.builtin.knowledge import SearchKnowledge
from deskhand.assistants.builtin.memory import SearchPreviousConversations
from deskhand.assistants.store import Assistant
from deskhand.services import Services
from deskhand.tools.http.tool import HttpTool
from deskhand.tools.interface import Tool
from deskhand.tools.mcp.tool import McpTool
from deskhand.tools.store import StoredTool, enabled_tools


def tools_of(conn: sa.Connection, app: Services, assistant: Assistant) -> dict[str, Tool]:
    definition = assistant.definition
    own: list[Tool] = [
        _tool(app, stored)
        for stored in enabled_tools(conn, app.vault, assistant.account_id)
        if definition.tool_ids is None or stored.id in definition.tool_ids
    ]
    built_in: list[Tool] = [
        SearchKnowledge(app.knowledge, assistant.id),
        SearchPreviousConversations(app.db, definition.zone),
        SendImage(app.knowledge, assistant.id),
        TurnOffAiMode(),
    ]
    return {
        tool.spec.name: tool
        for tool in (*own, *built_in)
        if tool.spec.name not in definition.disabled_builtins
    }


def _tool(app: Services, stored: StoredTool) -> Tool:
    mcp = stored.definition.mcp
    real: Tool = McpTool(stored, app.egress, app.db) if mcp else HttpTool(stored, app.egress)
    return app.stand_in(stored, real) if app.stand_in else real
