"""Presents a tool to staff. This is the one place that decides who sees credentials."""

from collections.abc import Iterator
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
from deskhand.tools.rules.references import reference_warnings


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
    return next(
        _views(conn, vault, actor, [store.get_tool(conn, vault, actor.account_id, tool_id)])
    )


def show_tools(conn: sa.Connection, vault: Vault, actor: Actor, page: PageRequest) -> Page[AnyView]:
    found = store.list_tools(conn, vault, actor.account_id, page)
    return Page(list(_views(conn, vault, actor, found.items)), found.next)


def show_all_tools(conn: sa.Connection, vault: Vault, actor: Actor) -> list[AnyView]:
    return list(_views(conn, vault, actor, store.all_tools(conn, vault, actor.account_id)))


def _views(
    conn: sa.Connection, vault: Vault, actor: Actor, tools: list[StoredTool]
) -> Iterator[AnyView]:
    enabled = store.count_enabled(conn, actor.account_id)
    failing_ids = circuit_breaker.failing_ids(conn, actor.account_id)
    review_ids = ids_needing_review(conn, actor.account_id)
    faults = store.recent_rule_faults(conn, actor.account_id)
    refers = any(tool.definition.lookups or tool.compiled.rules.needed for tool in tools)
    others = store.all_tools(conn, vault, actor.account_id) if refers else []
    by_slug = {each.slug: each for each in others}
    is_admin = actor.role == "admin"
    for tool in tools:
        failing, needs_review = tool.id in failing_ids, tool.id in review_ids
        problems = [NEEDS_REVIEW] if needs_review else [FAILING_WARNING] if failing else []
        if fault := faults.get(tool.id):
            problems.append(f"The rules of a recent call could not be judged: {fault}")
        problems += reference_warnings(tool, by_slug)
        values = {
            **tool.definition.model_dump(exclude=None if is_admin else credentials.FIELDS),
            "id": tool.id,
            "approval": tool.definition.approval_in_force,
            "warnings": [*problems, *tool_warnings(tool, enabled)],
            "failing": failing,
            "needs_review": needs_review,
            "created_at": tool.created_at,
            "updated_at": tool.updated_at,
        }
        yield (AdminToolView if is_admin else ToolView).model_validate(values)
