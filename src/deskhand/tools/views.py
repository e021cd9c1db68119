"""Presents a tool to staff. This is the one place that decides who sees credentials."""

from datetime import datetime

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.base.pagination import Page, PageRequest
from deskhand.base.secrets import Vault
from deskhand.tools import circuit_breaker, store
from deskhand.tools.compiled import StoredTool
from deskhand.tools.definition import OpenFields
from deskhand.tools.editor.warnings import FAILING_WARNING, tool_warnings
from deskhand.tools.fields import credentials
from deskhand.tools.fields.safety import Approver
from deskhand.tools.mcp.link import ids_needing_review
from deskhand.tools.mcp.tool import NEEDS_REVIEW


class ToolView(OpenFields):
    id: int
    slug: str
    approval: Approver
    warnings: list[str]
    failing: bool
    needs_review: bool
    created_at: datetime
    updated_at: datetime


class AdminToolView(ToolView):
    auth_config: dict[str, str]
    secret: str | None
    headers: dict[str, str]
    query_secrets: dict[str, str]
    body_secrets: dict[str, str]


AnyView = AdminToolView | ToolView


def show_tool(conn: sa.Connection, vault: Vault, actor: Actor, tool_id: int) -> AnyView:
    tool = store.get_tool(conn, vault, actor.account_id, tool_id)
    failing = tool.id in circuit_breaker.failing_ids(conn, actor.account_id)
    waiting = tool.id in ids_needing_review(conn, actor.account_id)
    return _view(tool, actor, store.count_enabled(conn, actor.account_id), failing, waiting)


def show_tools(
    conn: sa.Connection, vault: Vault, actor: Actor, window: PageRequest
) -> Page[AnyView]:
    enabled = store.count_enabled(conn, actor.account_id)
    page = store.list_tools(conn, vault, actor.account_id, window)
    failing = circuit_breaker.failing_ids(conn, actor.account_id)
    waiting = ids_needing_review(conn, actor.account_id)
    return page.map(lambda t: _view(t, actor, enabled, t.id in failing, t.id in waiting))


def show_all_tools(conn: sa.Connection, vault: Vault, actor: Actor) -> list[AnyView]:
    everything = PageRequest(limit=len(store.tool_ids(conn, actor.account_id)) + 1)
    return show_tools(conn, vault, actor, everything).items


def _view(
    tool: StoredTool, actor: Actor, enabled_in_account: int, failing: bool, waiting: bool
) -> AnyView:
    problems = [NEEDS_REVIEW] if waiting else [FAILING_WARNING] if failing else []
    values = {
        **tool.definition.model_dump(exclude=credentials.FIELDS),
        "id": tool.id,
        "approval": tool.definition.approval_in_force,
        "warnings": [*problems, *tool_warnings(tool, enabled_in_account)],
        "failing": failing,
        "needs_review": waiting,
        "created_at": tool.created_at,
        "updated_at": tool.updated_at,
    }
    if actor.role != "admin":
        return ToolView.model_validate(values)
    return AdminToolView.model_validate(
        values | tool.definition.model_dump(include=credentials.FIELDS)
    )
