"""Imports a file's tools: all of them in one transaction, or none."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel

from deskhand.accounts.roles import Actor
from deskhand.actions.approvals import count_pending, lapse_warning
from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.secrets import Vault
from deskhand.portability.formats import Format, read_file
from deskhand.portability.found import Found, Skipped
from deskhand.portability.merging import Merged, lacks_credentials, merge
from deskhand.tools import manage, store
from deskhand.tools.advice import warnings_for
from deskhand.tools.changes import changes_request
from deskhand.tools.definition import OpenFields
from deskhand.tools.stored import StoredTool


@dataclass(frozen=True)
class Choices:
    dry_run: bool = False
    base_url: str | None = None
    only: Sequence[str] = ()
    credentials: str | None = field(default=None, repr=False)  # KEY, or NAME:SECRET


class ImportedTool(OpenFields):
    id: int | None
    slug: str
    change: Literal["new", "updated", "unchanged"]
    needs_credentials: bool
    warnings: list[str]
    auth_config: dict[str, str]
    secret: str | None
    headers: dict[str, str]
    query_secrets: dict[str, str]


class ImportReport(BaseModel):
    format: Format
    tools: list[ImportedTool]
    skipped: list[Skipped]


@dataclass(frozen=True)
class _Plan:
    format: Format
    tools: list[Merged]
    skipped: list[Skipped]


@dataclass(frozen=True)
class Importer:
    db: Database
    vault: Vault
    egress: Egress
    max_tools: int
    by: Actor

    async def run(self, data: bytes, choices: Choices) -> ImportReport:
        existing = await self.db.read(self._existing)
        plan = await asyncio.to_thread(self._plan, data, choices, existing)
        waiting = await self.db.read(count_pending, self.by.account_id)
        for tool in plan.tools:
            if tool.old and tool.old.id in waiting and changes_request(tool.old, tool.new):
                tool.notes.append(lapse_warning(waiting[tool.old.id]))
        ids = {slug: tool.id for slug, tool in existing.items()}
        if not choices.dry_run:
            self._check_room(plan, len(existing))
            await self._check_addresses(plan)
            ids |= await self.db.write(self._save, plan)
        return await asyncio.to_thread(_report, plan, ids)

    def _existing(self, conn: sa.Connection) -> dict[str, StoredTool]:
        ids = store.tool_ids(conn, self.by.account_id)
        tools = (store.get_tool(conn, self.vault, self.by.account_id, each) for each in ids)
        return {tool.slug: tool for tool in tools}

    def _plan(self, data: bytes, choices: Choices, existing: dict[str, StoredTool]) -> _Plan:
        kind, found = read_file(data, (choices.base_url or "").strip() or None)
        found = _chosen(found, set(choices.only))
        tools: dict[str, Merged] = {}
        broken = list(found.skipped) if kind == "curl" else []
        for candidate in found.candidates:
            slug = str(candidate.values["slug"])
            try:
                if slug in tools:
                    raise Invalid(f"The file has another tool named {slug}.")
                is_export = kind in ("captain", "happ")
                tool = merge(
                    candidate, existing.get(slug), choices.credentials, is_export=is_export
                )
                if not tool.is_unchanged:
                    self.egress.check_url(tool.new.compiled.url.origin)
                tools[slug] = tool
            except Invalid as error:
                broken.append(Skipped(candidate.name, error.explanation))
        skipped = broken if kind == "curl" else found.skipped + broken
        # Nobody expects all of a large API. One's own list, or one's choice, must arrive whole.
        missed = skipped if choices.only or not tools else [] if kind == "openapi" else broken
        if missed and not choices.dry_run:
            raise _refusal(missed[0].name, missed[0].reason)
        if choices.credentials and all(t.values["auth_type"] == "none" for t in tools.values()):
            raise Invalid("None of these tools takes credentials.", field="credentials")
        return _Plan(kind, list(tools.values()), skipped)

    def _check_room(self, plan: _Plan, present: int) -> None:
        added = sum(tool.old is None for tool in plan.tools)
        if added and present + added > self.max_tools:
            raise Invalid(
                f"Nothing was imported: that would make {present + added} tools, and an account "
                f"may have {self.max_tools}. Choose fewer, or raise DESKHAND_MAX_TOOLS.",
                field="only",
            )

    async def _check_addresses(self, plan: _Plan) -> None:
        checked = set()
        for tool in plan.tools:
            hosts = (tool.new.compiled.url.origin, tool.new.definition.auth_config.get("token_url"))
            try:
                if hosts not in checked:
                    await manage.check_addresses(self.egress, tool.new, tool.old)
            except Invalid as error:
                raise _refusal(tool.name, error.explanation) from None
            if tool.old is None:
                checked.add(hosts)

    def _save(self, conn: sa.Connection, plan: _Plan) -> dict[str, int]:
        ids, owner = {}, (self.vault, self.by.account_id)
        for tool in plan.tools:
            if tool.old is None:
                saved = manage.insert_tool(conn, *owner, tool.new, self.max_tools, self.by)
                ids[saved.slug] = saved.id
            elif not tool.is_unchanged and not manage.replace_tool(
                conn, *owner, tool.old, tool.new, self.by
            ):
                raise Conflict(f"{tool.name} was changed meanwhile. Import the file again.")
        return ids


def _refusal(name: str, reason: str) -> Invalid:
    return Invalid(f"Nothing was imported, because of “{name}”: {reason}")


def _chosen(found: Found, only: set[str]) -> Found:
    if not only:
        return found
    candidates = [c for c in found.candidates if only & {c.name, str(c.values["slug"])}]
    skipped = [each for each in found.skipped if each.name in only]
    known = {name for c in candidates for name in (c.name, str(c.values["slug"]))}
    if unknown := only - known - {each.name for each in skipped}:
        raise Invalid(f"The file has no tool named {min(unknown)}.", field="only")
    return Found(candidates, skipped)


def _report(plan: _Plan, ids: dict[str, int]) -> ImportReport:
    tools = [
        ImportedTool(
            **tool.values,
            id=ids.get(tool.new.slug),
            change="unchanged" if tool.is_unchanged else "updated" if tool.old else "new",
            needs_credentials=lacks_credentials(tool.new.definition),
            warnings=list(dict.fromkeys([*tool.notes, *warnings_for(tool.new, 0)])),
        )
        for tool in plan.tools
    ]
    return ImportReport(format=plan.format, tools=tools, skipped=plan.skipped)
