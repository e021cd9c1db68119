"""Reads the history of a tool, an assistant or a document, and restores a version by saving it."""

import asyncio
import math
from dataclasses import dataclass, replace
from functools import cached_property

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.actions.approvals import count_pending
from deskhand.assistants import store as assistants
from deskhand.assistants.definition import AssistantDefinition
from deskhand.assistants.store import key_goes_elsewhere
from deskhand.base.errors import NotFound
from deskhand.base.etags import ALWAYS, Precondition
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject
from deskhand.base.paging import Page, Window
from deskhand.base.secrets import Vault
from deskhand.knowledge import snapshots
from deskhand.knowledge.definition import Upload
from deskhand.knowledge.manage import change_document
from deskhand.knowledge.store import get_document
from deskhand.operations.history_redaction import HistoryRedactor, masked_url
from deskhand.services import Services
from deskhand.tools import changes as tool_changes
from deskhand.tools.definition import ToolDefinition, as_written
from deskhand.tools.manage import ready_tool, update_tool
from deskhand.tools.store import get_tool, tool_ids
from deskhand.versions.snapshot import Kind, Snapshot, changed_fields
from deskhand.versions.store import KEPT_VERSIONS, Version, etag_of, list_versions


@dataclass(frozen=True)
class History:
    """The kept versions of one tool, assistant or document."""

    kind: Kind
    id: int
    title: str
    etag: str
    versions: list[Version]  # the newest first

    @property
    def present(self) -> Snapshot:
        return self.versions[0].snapshot

    def find(self, number: int) -> Version:
        for version in self.versions:
            if version.version == number:
                return version
        raise NotFound(f"There is no version {number}. The last {KEPT_VERSIONS} are kept.")

    def target(self, number: int, *, keep_secrets: bool) -> Snapshot:
        """Return what restoring that version would save."""
        old, present = self.find(number).snapshot, self.present
        if not keep_secrets:
            return old
        if self.kind != "tool":
            dropped = self.kind == "assistant" and key_goes_elsewhere(present.fields, old.fields)
            return replace(old, secrets={"model_key": None} if dropped else present.secrets)
        # They must fit the old request: its URL may mask other keys, and it may have no body.
        keys = {
            name: present.secrets["query_secrets"].get(name, key)
            for name, key in old.secrets["query_secrets"].items()
        }
        fields = old.fields | {"auth_type": present.fields["auth_type"]}
        secrets = present.secrets | {"query_secrets": keys}
        if fields["http_method"] == "GET":
            secrets["body_secrets"] = {}
        return replace(old, fields=fields, secrets=secrets)

    def page(self, window: Window) -> Page[Version]:
        older = [v for v in self.versions if window.cursor is None or v.version < window.cursor]
        shown = older[: window.limit]
        return Page(shown, str(shown[-1].version) if len(older) > len(shown) else None)

    def fields_of(self, version: Version) -> JsonObject:
        """Return a version's fields with the secrets masked, as all staff may read them."""
        return self._redactor.fields_of(version.snapshot)

    @cached_property
    def _redactor(self) -> HistoryRedactor:
        return HistoryRedactor([each.snapshot for each in self.versions])


@dataclass(frozen=True)
class Consequences:
    """What a restore would do that an admin should know first."""

    loosened: list[str]  # the fields of protections
    secrets: list[str]  # those that would be set back
    removed: list[str]  # the secrets of which nothing would be left
    lapsing: int = 0  # requests that wait for approval
    other_origin: str | None = None  # a server that would get credentials which it never had


def read_history(
    conn: sa.Connection, vault: Vault, account_id: int, kind: Kind, id: int
) -> History:
    if kind == "tool":
        tool = get_tool(conn, vault, account_id, id)
        title, present = tool.definition.title, tool_changes.snapshot_of(tool)
    elif kind == "assistant":
        assistant = assistants.get_assistant(conn, vault, account_id, id)
        title, present = assistant.definition.name, assistants.snapshot_of(assistant)
    else:
        document = get_document(conn, account_id, id)
        title, present = masked_url(document.title), snapshots.snapshot_of(document)
    versions = list_versions(conn, vault, present)
    return History(kind, id, title, etag_of(conn, kind, id), versions)


def load_content(conn: sa.Connection, account_id: int, snapshot: Snapshot) -> File:
    """Return the text or file of a document's version."""
    document, digest = get_document(conn, account_id, snapshot.id), snapshots.digest_in(snapshot)
    if file := digest and snapshots.load_content(conn, document, digest):
        return file
    raise NotFound("This version is no longer kept.")


async def consequences_of(
    app: Services, by: Actor, history: History, number: int, *, keep_secrets: bool = False
) -> Consequences:
    """Return what restoring a version would loosen, set back or remove."""
    present, old = history.present, history.target(number, keep_secrets=keep_secrets)
    changed = [name for name in changed_fields(present, old) if name in present.secrets]
    secrets = [name for name in changed if old.secrets[name]]
    removed = [name for name in changed if not old.secrets[name]]
    if history.kind != "tool":
        return Consequences(_widened(present.fields, old.fields), secrets, removed)
    tool = await app.db.read(get_tool, app.vault, by.account_id, history.id)
    new = await asyncio.to_thread(ready_tool, as_written(old.values))
    waiting = (await app.db.read(count_pending, by.account_id)).get(tool.id, 0)
    lapsing = waiting if tool_changes.changes_request(tool, new) else 0
    loosened = tool_changes.loosened_fields(tool.definition, new.definition)
    origin, own = new.compiled.url.origin, history.find(number).snapshot.secrets
    carried = any(value and value != own.get(name) for name, value in old.secrets.items())
    elsewhere = origin if carried and origin != tool.compiled.url.origin else None
    return Consequences(loosened, secrets, removed, lapsing, elsewhere)


async def restore(
    app: Services,
    by: Actor,
    history: History,
    number: int,
    precondition: Precondition = ALWAYS,
    *,
    keep_secrets: bool = False,
) -> None:
    """Save that version's fields, with every rule and effect of a save."""
    old = history.target(number, keep_secrets=keep_secrets)
    precondition.check(history.etag)
    if not changed_fields(history.present, old):
        return
    if history.kind == "tool":
        values = dict.fromkeys(ToolDefinition.model_fields) | old.values
        place = (app.db, app.vault, app.egress, by.account_id, old.id)
        await update_tool(*place, values, by=by, precondition=precondition, restored_from=number)
    elif history.kind == "assistant":
        values = dict.fromkeys(AssistantDefinition.model_fields) | old.values
        if keep_secrets:
            del values["model_key"]  # as in any save, it must not follow to another provider
        await app.db.write(_restore_assistant, app, by, old.id, values, precondition, number)
    else:
        values, upload = await app.db.read(_document_input, by, history.present, old)
        await change_document(app.db, by, old.id, values, upload, precondition, number)


def _widened(present: JsonObject, old: JsonObject) -> list[str]:
    """Return the fields of an assistant or a document in which `old` allows more."""
    widened = [
        name
        for name in ("tool_ids", "assistant_ids")  # None stands for all
        if present.get(name) is not None and (old[name] is None or {*old[name]} - {*present[name]})
    ]
    if (budget := present.get("daily_token_budget")) and budget < (
        old["daily_token_budget"] or math.inf
    ):
        widened.append("daily_token_budget")
    return widened


def _restore_assistant(
    conn: sa.Connection,
    app: Services,
    by: Actor,
    id: int,
    values: JsonObject,
    precondition: Precondition,
    number: int,
) -> None:
    if chosen := values["tool_ids"]:
        # A tool that was deleted since must not stand in the way of the instructions.
        known = tool_ids(conn, by.account_id) | {*(assistants.fields_of(conn, id).tool_ids or ())}
        values = values | {"tool_ids": [each for each in chosen if each in known]}
    assistants.update_assistant(conn, app.vault, app.models, by, id, values, precondition, number)


def _document_input(
    conn: sa.Connection, by: Actor, present: Snapshot, old: Snapshot
) -> tuple[JsonObject, Upload | None]:
    values = dict(old.fields)
    text, file = values.pop("text"), values.pop("file")
    if (text, file) == (present.fields["text"], present.fields["file"]) or not (text or file):
        return values, None  # content that is given again would be read again
    content = load_content(conn, by.account_id, old)
    if text:
        return values | {"text": content.content.decode()}, None
    return values, Upload(file["name"], content.content, content.content_type)
