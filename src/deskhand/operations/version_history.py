"""Reads the history of a tool, an assistant or a document, and restores a version by saving it."""

import asyncio
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import unquote

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.actions.approvals import count_pending
from deskhand.assistants import store as assistants
from deskhand.assistants.definition import KEY_FIELDS, AssistantDefinition
from deskhand.assistants.store import keys_left_behind
from deskhand.base.errors import NotFound
from deskhand.base.etags import ALWAYS, Precondition
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.pagination import Page, PageRequest
from deskhand.base.secrets import Vault
from deskhand.knowledge import history
from deskhand.knowledge.definition import Upload
from deskhand.knowledge.manage import change_document
from deskhand.knowledge.store import get_document
from deskhand.services import Services
from deskhand.tools import changes as tool_changes
from deskhand.tools.definition import ToolDefinition, mark_as_written
from deskhand.tools.fields import url_keys
from deskhand.tools.fields.safety import SafetyFields, bound_constants
from deskhand.tools.http.redaction import REDACTED, Redactor, secret_values
from deskhand.tools.manage import prepare_tool, update_tool
from deskhand.tools.store import get_tool, tool_ids
from deskhand.versions.store import (
    KEPT_VERSIONS,
    Snapshot,
    StoredVersion,
    SubjectKind,
    changed_fields,
    current_etag,
    list_versions,
)

_SHORTEST_SECRET = 8  # a shorter one could be a word of any text, whose gap would give it away
_COOKIE_VALUE = re.compile(r"=([^;\s]+)")


@dataclass(frozen=True)
class History:
    """The kept versions of one tool, assistant or document."""

    kind: SubjectKind
    id: int
    title: str
    etag: str
    versions: list[StoredVersion]  # the newest first

    @property
    def present(self) -> Snapshot:
        return self.versions[0].snapshot

    def find(self, number: int) -> StoredVersion:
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
            dropped = (
                keys_left_behind(present.fields, old.fields) if self.kind == "assistant" else []
            )
            return replace(old, secrets=present.secrets | dict.fromkeys(dropped))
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

    def page(self, window: PageRequest) -> Page[StoredVersion]:
        older = [v for v in self.versions if window.cursor is None or v.version < window.cursor]
        shown = older[: window.limit]
        return Page(shown, str(shown[-1].version) if len(older) > len(shown) else None)

    def fields_of(self, version: StoredVersion) -> JsonObject:
        """Return a version's fields with the secrets masked, as all staff may read them."""
        return self._redactor.fields_of(version.snapshot)

    @cached_property
    def _redactor(self) -> "_HistoryRedactor":
        return _HistoryRedactor([each.snapshot for each in self.versions])


@dataclass(frozen=True)
class RestorePreview:
    """What a restore would do that an admin should know first."""

    loosened: list[str]  # the fields of protections
    secrets: list[str]  # those that would be set back
    removed: list[str]  # the secrets of which nothing would be left
    lapsing: int = 0  # requests that wait for approval
    other_origin: str | None = None  # a server that would get credentials which it never had


def read_history(
    conn: sa.Connection, vault: Vault, account_id: int, kind: SubjectKind, id: int
) -> History:
    if kind == "tool":
        tool = get_tool(conn, vault, account_id, id)
        title, present = tool.definition.title, tool_changes.tool_snapshot(tool)
    elif kind == "assistant":
        assistant = assistants.get_assistant(conn, vault, account_id, id)
        title, present = assistant.definition.name, assistants.assistant_snapshot(assistant)
    else:
        document = get_document(conn, account_id, id)
        title, present = _masked_url(document.title), history.document_snapshot(document)
    versions = list_versions(conn, vault, present)
    if kind == "tool":
        versions = list(map(_with_newer_fields, versions))
    elif kind == "assistant":
        versions = list(map(_with_fallback_fields, versions))
    return History(kind, id, title, current_etag(conn, kind, id), versions)


def _with_newer_fields(version: StoredVersion) -> StoredVersion:
    """Complete a tool's version that was saved before tools had rules, so that it differs."""
    fields = SafetyFields().model_dump(mode="json") | version.snapshot.fields
    return replace(version, snapshot=replace(version.snapshot, fields=fields))


def _with_fallback_fields(version: StoredVersion) -> StoredVersion:
    """Complete an assistant's version that was saved before there were fallback models."""
    old = version.snapshot
    fields = {"fallback_model": None, "fallback_model_url": None} | old.fields
    secrets = {"fallback_model_key": None} | old.secrets
    return replace(version, snapshot=replace(old, fields=fields, secrets=secrets))


def load_content(conn: sa.Connection, account_id: int, snapshot: Snapshot) -> File:
    """Return the text or file of a document's version."""
    document, digest = get_document(conn, account_id, snapshot.id), history.content_digest(snapshot)
    if file := digest and history.load_content(conn, document, digest):
        return file
    raise NotFound("This version is no longer kept.")


async def preview_restore(
    app: Services, by: Actor, history: History, number: int, *, keep_secrets: bool = False
) -> RestorePreview:
    """Return what restoring a version would loosen, set back or remove."""
    present, old = history.present, history.target(number, keep_secrets=keep_secrets)
    changed = [name for name in changed_fields(present, old) if name in present.secrets]
    secrets = [name for name in changed if old.secrets[name]]
    removed = [name for name in changed if not old.secrets[name]]
    if history.kind != "tool":
        return RestorePreview(_widened(present.fields, old.fields), secrets, removed)
    tool = await app.db.read(get_tool, app.vault, by.account_id, history.id)
    new = await asyncio.to_thread(prepare_tool, mark_as_written(old.values))
    waiting = (await app.db.read(count_pending, by.account_id)).get(tool.id, 0)
    lapsing = waiting if tool_changes.changes_request(tool, new) else 0
    loosened = tool_changes.loosened_fields(tool.definition, new.definition)
    origin, own = new.compiled.url.origin, history.find(number).snapshot.secrets
    carried = any(value and value != own.get(name) for name, value in old.secrets.items())
    elsewhere = origin if carried and origin != tool.compiled.url.origin else None
    return RestorePreview(loosened, secrets, removed, lapsing, elsewhere)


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
        await update_tool(app.db, app.vault, app.egress, by, old.id, values, precondition, number)
    elif history.kind == "assistant":
        values = dict.fromkeys(AssistantDefinition.model_fields) | old.values
        for name in KEY_FIELDS if keep_secrets else ():
            del values[name]  # as in any save, it must not follow to another provider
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
        known = tool_ids(conn, by.account_id) | {
            *(assistants.get_assistant_fields(conn, id).tool_ids or ())
        }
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


class _HistoryRedactor:
    """Hides the keys that past versions hold in fields which all staff may read.

    What is a secret in one version is hidden in all, unless the present one shows it.
    """

    def __init__(self, newest_first: Sequence[Snapshot]) -> None:
        self._present = newest_first[0]
        self._secrets = {secret for each in newest_first for secret in _secrets_in(each) if secret}
        in_the_open = compact_json(self._present.fields)
        self._redactor = Redactor(
            each
            for each in self._secrets
            if len(each) >= _SHORTEST_SECRET and each not in in_the_open
        )

    def fields_of(self, snapshot: Snapshot) -> JsonObject:
        fields = dict(snapshot.fields)
        if url := fields.get("url"):  # a document's. A tool's is stored with its keys masked.
            fields["url"] = _masked_url(url)
        # A constant is hidden whole, so its length does not matter.
        hidden = self._secrets - {*_constants(self._present).values()}
        for name, value in _constants(snapshot).items():
            if value in hidden:
                fields["bound"] = fields["bound"] | {name: REDACTED}
        return {name: self._redactor.value(value) for name, value in fields.items()}


def _masked_url(url: str) -> str:
    return url_keys.mask_keys(url, {})[0]


def _secrets_in(snapshot: Snapshot) -> Iterator[str]:
    if url := snapshot.fields.get("url"):
        for name, key in url_keys.mask_keys(url, {})[1].items():
            if not url_keys.may_be_a_word(name, key):
                yield from (key, unquote(key))
    if snapshot.kind != "tool":
        yield from filter(None, snapshot.secrets.values())
        return
    tool = ToolDefinition.model_construct(**snapshot.values)
    yield from secret_values(tool)
    for value in tool.headers.values():  # operators may read none, whatever its name
        yield from (value, value.rpartition(" ")[2], *_COOKIE_VALUE.findall(value))
    for name, value in _constants(snapshot).items():
        if url_keys.is_key(name, value) and not url_keys.may_be_a_word(name, value):
            yield value


def _constants(snapshot: Snapshot) -> dict[str, str]:
    return {
        name: str(value)
        for name, value in bound_constants(snapshot.fields.get("bound", {})).items()
    }
