"""Builds the set of tools that one assistant is offered: its account's, and the built-in ones."""

from functools import partial

import sqlalchemy as sa

from deskhand.actions.review_queue import ToolFinder
from deskhand.assistants.builtin_tools import (
    SearchKnowledge,
    SearchPreviousConversations,
    SendImage,
    TurnOffAiMode,
    WithdrawRequest,
)
from deskhand.assistants.store import Assistant, get_assistant
from deskhand.base.errors import NotFound
from deskhand.conversations.conversation import Conversation
from deskhand.services import Services
from deskhand.tools.compiled import StoredTool
from deskhand.tools.fields.slugs import WITHDRAW
from deskhand.tools.http.tool import HttpTool
from deskhand.tools.interface import Tool
from deskhand.tools.mcp.tool import McpTool
from deskhand.tools.store import enabled_tools


def build_toolbox(conn: sa.Connection, app: Services, assistant: Assistant) -> dict[str, Tool]:
    definition = assistant.definition
    own: list[Tool] = [
        _build_tool(app, stored)
        for stored in enabled_tools(conn, app.vault, assistant.account_id)
        if definition.tool_ids is None or stored.id in definition.tool_ids
    ]
    built_in: list[Tool] = [
        SearchKnowledge(app.knowledge, assistant.id),
        SearchPreviousConversations(app.db, definition.zone),
        SendImage(app.db, app.knowledge, assistant.id),
        TurnOffAiMode(),
    ]
    waits_for_staff = any(tool.policy.approval == "staff" for tool in own)
    if waits_for_staff and WITHDRAW not in (tool.spec.name for tool in own):
        built_in.append(WithdrawRequest(app.db))
    return {
        tool.spec.name: tool
        for tool in (*own, *built_in)
        if tool.spec.name not in definition.disabled_builtins
    }


def tool_finder(app: Services) -> ToolFinder:
    """Return the function by which the review queue finds a conversation's tool."""
    return partial(_find_tool, app)


def _find_tool(app: Services, conn: sa.Connection, chat: Conversation, tool_id: int) -> Tool | None:
    try:
        assistant = get_assistant(conn, app.vault, chat.account_id, chat.assistant_id)
    except NotFound:
        return None
    offered = build_toolbox(conn, app, assistant).values()
    return next((tool for tool in offered if tool.policy.tool_id == tool_id), None)


def _build_tool(app: Services, stored: StoredTool) -> Tool:
    mcp = stored.definition.mcp
    real: Tool = McpTool(stored, app.egress, app.db) if mcp else HttpTool(stored, app.egress)
    return app.stand_in(stored, real) if app.stand_in else real
