"""Imports a file's tools in one transaction, or none. `Planner` decides, and `Importer` saves."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import quote

import sqlalchemy as sa
from pydantic import BaseModel, Field

from deskhand.accounts.roles import Actor
from deskhand.actions.approvals import count_pending, lapse_warning
from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.secrets import Vault
from deskhand.import_export.candidates import NO_DESCRIPTION, Candidate, Skipped
from deskhand.import_export.formats import EXPORT_FORMATS, Format, parse_file
from deskhand.import_export.identity import Provenance, assign_slugs, identify, match_tools
from deskhand.import_export.merge import (
    AUTH,
    Difference,
    IncomingTool,
    MergeResult,
    from_parts,
    is_missing,
    merge,
    new_tool,
    next_base,
    to_parts,
)
from deskhand.import_export.store import ImportRecord, list_records, save_record, unedited_tools
from deskhand.tools import manage, store
from deskhand.tools.changes import changes_request
from deskhand.tools.compiled import StoredTool
from deskhand.tools.definition import OpenFields, ToolDefinition
from deskhand.tools.editor.warnings import tool_warnings
from deskhand.tools.manage import prepare_tool

_SECRET_KEYS = {
    "bearer": ("token",),
    "api_key": ("key",),
    "basic": ("username", "password"),
    "oauth2": ("client_id", "client_secret"),
}


@dataclass(frozen=True)
class ImportOptions:
    dry_run: bool = False
    base_url: str | None = None
    only: Sequence[str] = ()
    credentials: str | None = field(default=None, repr=False)  # KEY, or NAME:SECRET
    overwrite: Sequence[str] = ()  # the tools in which the file wins over an admin's edits
    # By id, the revisions that a preview showed. Nothing that it did not show is then changed.
    seen: Mapping[int, int] | None = None


def _import_error(name: str, reason: str) -> Invalid:
    """Return the error with which one tool stops the whole import."""
    return Invalid(f"Nothing was imported, because of “{name}”: {reason}")


@dataclass(frozen=True)
class PlannedTool:
    """What the import does to one tool."""

    name: str  # in the file
    old: StoredTool | None
    merged: MergeResult
    notes: list[str]
    record: ImportRecord | None  # None in a dry run


@dataclass(frozen=True)
class ImportPlan:
    format: Format
    steps: list[PlannedTool]
    skipped: list[Skipped]


@dataclass(frozen=True)
class _Match:
    candidate: Candidate
    slug: str
    old: StoredTool | None


@dataclass(frozen=True)
class Planner:
    options: ImportOptions
    tools: Sequence[StoredTool]
    records: Mapping[int, ImportRecord]
    unedited: Mapping[int, Provenance]
    egress: Egress

    def plan(self, data: bytes) -> ImportPlan:
        """Parse the file, match its tools to the account's, and merge each chosen one."""
        options = self.options
        kind, found = parse_file(data, (options.base_url or "").strip() or None)
        items, skipped = self._match(kind, found.candidates), found.skipped
        overwritten = _resolve_names(items, options.overwrite, "overwrite")
        if options.only:
            skipped = [each for each in skipped if each.name in options.only]
            chosen = _resolve_names(items, {*options.only} - {s.name for s in skipped}, "only")
            items = [each for each in items if each.slug in chosen]
        steps: dict[str, PlannedTool] = {}
        broken = []
        for item in items:
            try:
                if item.slug in steps:
                    raise Invalid(f"The file has another tool named {item.slug}.")
                steps[item.slug] = self._plan_tool(kind, item, overwrite=item.slug in overwritten)
            except Invalid as error:
                broken.append(Skipped(item.candidate.name, error.explanation))
        # An OpenAPI file may be imported in part. An export or a selection must arrive whole.
        must_be_whole = options.only or not steps or kind == "curl"
        missed = skipped + broken if must_be_whole else [] if kind == "openapi" else broken
        if missed and not options.dry_run:
            raise _import_error(missed[0].name, missed[0].reason)
        slots = (_credential_slots(step.merged.new.definition) for step in steps.values())
        if options.credentials and not any(slots):
            raise Invalid("None of these tools takes credentials.", field="credentials")
        return ImportPlan(kind, list(steps.values()), skipped + broken)

    def _match(self, kind: Format, candidates: list[Candidate]) -> list[_Match]:
        identities = {tool_id: each.identity for tool_id, each in self.records.items()}
        matches = match_tools(kind, candidates, self.tools, identities, self.unedited)
        slugs = assign_slugs(candidates, matches, {tool.slug for tool in self.tools})
        return [_Match(candidates[at], slug, matches.get(at)) for at, slug in enumerate(slugs)]

    def _plan_tool(self, kind: Format, item: _Match, *, overwrite: bool) -> PlannedTool:
        candidate, old, notes = item.candidate, item.old, list(item.candidate.notes)
        incoming = self._incoming(kind, item, overwrite=overwrite)
        record = self.records.get(old.id) if old else None
        last_import = record.fields if record else None
        if old:
            provenance = self.unedited.get(old.id) if old.slug == candidate.values["slug"] else None
            # It may have been made by hand, so it keeps the settings that the export leaves open.
            overwrite |= provenance == "unknown" and kind in EXPORT_FORMATS
            unedited = provenance == "command"
            merged = merge(old, incoming, last_import, overwrite=overwrite, unedited=unedited)
        else:
            merged = new_tool(incoming)
        if merged.changes or not old:
            self.egress.check_url(merged.new.compiled.url.origin)
        if old and merged.new.definition.description != incoming.definition.description:
            notes = [each for each in notes if each != NO_DESCRIPTION]
        if not old and item.slug != (wanted := candidate.values["slug"]):
            notes.append(f"Another tool is named {wanted}, so this one is added as {item.slug}.")
        record = None
        if not self.options.dry_run:
            fields = next_base(incoming, merged.new, last_import)
            record = ImportRecord(identify(kind, candidate), fields)
        return PlannedTool(candidate.name, old, merged, notes + merged.notes, record)

    def _incoming(self, kind: Format, item: _Match, *, overwrite: bool) -> IncomingTool:
        # Switched off, a tool may lack its credentials.
        read = prepare_tool(item.candidate.values | {"slug": item.slug, "enabled": False})
        is_on = item.candidate.values.get("enabled") is not False or kind not in EXPORT_FORMATS
        own, old = read.definition, item.old and item.old.definition
        incoming = IncomingTool(own, read.compiled.url.origin, has_samples=kind == "curl")
        # Credentials are typed after the preview, which cannot have shown that they replace others.
        is_settled = old and not old.missing_credentials and self.options.seen is not None
        is_open = own.missing_credentials or kind not in EXPORT_FORMATS
        if self.options.credentials and is_open and (overwrite or not is_settled):
            incoming = _with_credentials(incoming, self.options.credentials)
        definition = incoming.definition.model_copy(update={"enabled": is_on})
        return replace(incoming, definition=definition)


def _resolve_names(items: list[_Match], names: Collection[str], option: str) -> set[str]:
    """Return the slugs that these names stand for. An existing slug beats a file's name."""
    by_name: dict[str, set[str]] = {}
    for item in items:
        for name in (item.candidate.name, str(item.candidate.values["slug"])):
            by_name.setdefault(name, set()).add(item.slug)
    by_name |= {item.slug: {item.slug} for item in items}
    if unknown := set(names) - by_name.keys():
        raise Invalid(f"The file has no tool named {min(unknown)}.", field=option)
    return {slug for name in names for slug in by_name[name]}


def _credential_slots(tool: ToolDefinition) -> list[str]:
    """Return the parts that given credentials go into: the missing ones, if there are any."""
    parts = to_parts(tool)
    others = [key for key in parts if key.startswith(("query_secrets.", "body_secrets."))]
    auth = [] if tool.auth_type == "none" else [AUTH]
    return [key for key in auth + others if is_missing(key, parts[key])] or auth or others


def _with_credentials(incoming: IncomingTool, credentials: str) -> IncomingTool:
    own = incoming.definition
    parts, slots = to_parts(own), _credential_slots(own)
    auth_keys = _SECRET_KEYS[own.auth_type] if AUTH in slots else ()
    others = [key for key in slots if key != AUTH]
    count = len(auth_keys) + len(others)
    given = iter([*credentials.split(":", count - 1), *[""] * count])
    parts[AUTH] |= {key: next(given) for key in auth_keys}
    for key in others:
        parts[key] = quote(next(given), safe="") if key.startswith("query") else next(given)
    filled = prepare_tool(from_parts(parts, own) | {"slug": own.slug})
    return replace(incoming, definition=filled.definition, given=frozenset(slots))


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
    # Of the tools that were compared, by id. See `ImportOptions.seen`.
    revisions: dict[int, int] = Field(default_factory=dict, exclude=True)


@dataclass(frozen=True)
class Importer:
    db: Database
    vault: Vault
    egress: Egress
    max_tools: int
    by: Actor

    async def run(self, data: bytes, options: ImportOptions) -> ImportReport:
        """Plan the import and, unless it is a dry run, check and save it."""
        planner = await self.db.read(self._planner, options)
        plan = await asyncio.to_thread(planner.plan, data)
        waiting = await self.db.read(count_pending, self.by.account_id)
        for step in plan.steps:
            if step.old and step.old.id in waiting and changes_request(step.old, step.merged.new):
                step.notes.append(lapse_warning(waiting[step.old.id]))
        ids = {tool.slug: tool.id for tool in planner.tools}
        if not options.dry_run:
            if options.seen is not None:
                _check_previewed(plan, options.seen)
            self._check_tool_limit(plan, len(ids))
            await self._check_addresses(plan)
            ids |= await self.db.write(self._save, plan)
        return await asyncio.to_thread(_build_report, plan, ids)

    def _planner(self, conn: sa.Connection, options: ImportOptions) -> Planner:
        tools = store.all_tools(conn, self.vault, self.by.account_id)
        records = list_records(conn, self.by.account_id)
        unedited = unedited_tools(conn, self.by.account_id)
        return Planner(options, tools, records, unedited, self.egress)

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
                raise _import_error(step.name, error.explanation) from None
            if step.old is None:
                checked.add(hosts)

    def _save(self, conn: sa.Connection, plan: ImportPlan) -> dict[str, int]:
        ids, owner = {}, (self.vault, self.by)
        present = store.locked_slugs(conn, self.by.account_id)
        for step in plan.steps:
            old, new = step.old, step.merged.new
            if (new.slug in present) != bool(old):
                raise _stale_error(step)
            if old is None:
                old = manage.insert_tool(conn, *owner, new, self.max_tools)
            elif step.merged.changes and not manage.replace_tool(conn, *owner, old, new):
                raise _stale_error(step)
            ids[old.slug] = old.id
            if step.record:
                save_record(conn, old.id, step.record)
        return ids


def _check_previewed(plan: ImportPlan, seen: Mapping[int, int]) -> None:
    for step in plan.steps:
        if step.old and step.merged.changes and seen.get(step.old.id) != step.old.revision:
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
        warnings=list(dict.fromkeys([*step.notes, *tool_warnings(merged.new, 0)])),
    )
