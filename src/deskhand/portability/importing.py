"""Imports a file's tools into an account: all of them in one transaction, or none."""

import asyncio
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from deskhand.accounts.roles import Actor
from deskhand.actions.approvals import count_pending, lapse_warning
from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.secrets import Vault
from deskhand.portability.candidates import Skipped
from deskhand.portability.formats import Format
from deskhand.portability.merge import Difference
from deskhand.portability.planning import Choices, ImportPlan, PlannedTool, Planner, import_error
from deskhand.portability.records import list_records, save_record, unedited_tools
from deskhand.tools import manage, store
from deskhand.tools.advice import warnings_for
from deskhand.tools.changes import changes_request
from deskhand.tools.definition import OpenFields


class ImportedTool(OpenFields):
    id: int | None
    slug: str
    change: Literal["new", "updated", "unchanged"]
    old_title: str | None = Field(description="The title that the account's tool has so far.")
    differences: list[Difference] = Field(description="What the import changes in the tool.")
    kept: list[Difference] = Field(
        description="Where the tool keeps `old`, and the file has `new`."
    )
    needs_credentials: bool
    warnings: list[str]
    auth_config: dict[str, str]
    secret: str | None
    headers: dict[str, str]
    query_secrets: dict[str, str]
    body_secrets: dict[str, str]


class ImportReport(BaseModel):
    format: Format
    tools: list[ImportedTool]
    skipped: list[Skipped]
    # Of the tools that were compared, by id. See `Choices.seen`.
    revisions: dict[int, int] = Field(default_factory=dict, exclude=True)


@dataclass(frozen=True)
class Importer:
    db: Database
    vault: Vault
    egress: Egress
    max_tools: int
    by: Actor

    async def run(self, data: bytes, choices: Choices) -> ImportReport:
        """Plan the import and, unless it is a dry run, check and save it."""
        planner = await self.db.read(self._planner, choices)
        plan = await asyncio.to_thread(planner.plan, data)
        waiting = await self.db.read(count_pending, self.by.account_id)
        for step in plan.steps:
            if step.old and step.old.id in waiting and changes_request(step.old, step.merged.new):
                step.notes.append(lapse_warning(waiting[step.old.id]))
        ids = {tool.slug: tool.id for tool in planner.tools}
        if not choices.dry_run:
            _check_previewed_revisions(plan, choices)
            self._check_tool_limit(plan, len(ids))
            await self._check_addresses(plan)
            ids |= await self.db.write(self._save, plan)
        return await asyncio.to_thread(_build_report, plan, ids)

    def _planner(self, conn: sa.Connection, choices: Choices) -> Planner:
        tools = store.all_tools(conn, self.vault, self.by.account_id)
        records = list_records(conn, self.by.account_id)
        unedited = unedited_tools(conn, self.by.account_id)
        return Planner(choices, tools, records, unedited, self.egress)

    def _check_tool_limit(self, plan: ImportPlan, present: int) -> None:
        added = sum(step.old is None for step in plan.steps)
        if added and present + added > self.max_tools:
            raise Invalid(
                f"Nothing was imported: that would make {present + added} tools, and an account "
                f"may have {self.max_tools}. Choose fewer, or raise DESKHAND_MAX_TOOLS.",
                field="only",
            )

    async def _check_addresses(self, plan: ImportPlan) -> None:
        checked = set()
        for step in plan.steps:
            new = step.merged.new
            hosts = (new.compiled.url.origin, new.definition.auth_config.get("token_url"))
            try:
                if hosts not in checked:
                    await manage.check_addresses(self.egress, new, step.old)
            except Invalid as error:
                raise import_error(step.name, error.explanation) from None
            if step.old is None:
                checked.add(hosts)

    def _save(self, conn: sa.Connection, plan: ImportPlan) -> dict[str, int]:
        ids, owner = {}, (self.vault, self.by.account_id)
        present = store.locked_slugs(conn, self.by.account_id)
        for step in plan.steps:
            old, new = step.old, step.merged.new
            if (new.slug in present) != bool(old):
                raise _stale_error(step)
            if old is None:
                old = manage.insert_tool(conn, *owner, new, self.max_tools, self.by)
            elif step.merged.changes and not manage.replace_tool(conn, *owner, old, new, self.by):
                raise _stale_error(step)
            ids[old.slug] = old.id
            if step.record:
                save_record(conn, old.id, step.record)
        return ids


def _check_previewed_revisions(plan: ImportPlan, choices: Choices) -> None:
    """Refuse to change a tool that was edited after the preview showed it."""
    if choices.seen is None:
        return
    for step in plan.steps:
        if step.old and step.merged.changes and choices.seen.get(step.old.id) != step.old.revision:
            raise _stale_error(step)


def _stale_error(step: PlannedTool) -> Conflict:
    return Conflict(f"{step.merged.new.slug} was changed meanwhile. Import the file again.")


def _build_report(plan: ImportPlan, ids: dict[str, int]) -> ImportReport:
    tools = [_report_tool(step, ids.get(step.merged.new.slug)) for step in plan.steps]
    revisions = {step.old.id: step.old.revision for step in plan.steps if step.old}
    return ImportReport(format=plan.format, tools=tools, skipped=plan.skipped, revisions=revisions)


def _report_tool(step: PlannedTool, tool_id: int | None) -> ImportedTool:
    merged = step.merged
    return ImportedTool(
        **merged.new.definition.as_shown(),
        id=tool_id,
        change="updated" if merged.changes else "unchanged" if step.old else "new",
        old_title=step.old.definition.title if step.old else None,
        differences=merged.changes,
        kept=merged.kept,
        needs_credentials=bool(merged.new.definition.missing_credentials),
        warnings=list(dict.fromkeys([*step.notes, *warnings_for(merged.new, 0)])),
    )
