"""The sections of the file: how tools, assistants, channels and documents are read and written."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from operator import getitem
from typing import Any, ClassVar, Generic, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel

from deskhand.accounts.roles import Actor
from deskhand.actions.approvals import count_pending, lapse_warning
from deskhand.assistants.definition import AssistantDefinition
from deskhand.assistants.store import (
    Assistant,
    create_assistant,
    delete_assistant,
    list_assistants,
    update_assistant,
)
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.files import get_content_type, load_file
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import PageRequest
from deskhand.base.secrets import Vault
from deskhand.base.validation import validated
from deskhand.base.yamltext import Path
from deskhand.channels.manage import (
    ChannelFields,
    check_urls,
    create_channel,
    delete_channel,
    get_kind,
    update_channel,
)
from deskhand.channels.registry import KINDS
from deskhand.channels.store import Channel, list_channels
from deskhand.import_export.configuration.loader import ConfigEntry
from deskhand.import_export.configuration.schema import assistant_labels
from deskhand.import_export.configuration.variables import map_strings, walk_strings
from deskhand.knowledge.definition import DEFAULT_MAX_PAGES, DocumentFields, Upload, title_from_text
from deskhand.knowledge.document import Document
from deskhand.knowledge.manage import delete_document, store_change, store_new
from deskhand.knowledge.store import find_documents
from deskhand.knowledge.tables import documents
from deskhand.services import Services
from deskhand.tools.changes import changes_request
from deskhand.tools.compiled import ReadyTool, StoredTool
from deskhand.tools.definition import ToolDefinition, mark_as_written
from deskhand.tools.fields import url_keys
from deskhand.tools.fields.credentials import OAUTH_OPTIONS
from deskhand.tools.fields.slugs import make_slug
from deskhand.tools.manage import (
    check_addresses,
    check_references,
    delete_tool,
    insert_tool,
    prepare_tool,
    replace_tool,
)
from deskhand.tools.store import all_tools, get_tool

R = TypeVar("R")

DeferredCheck = Callable[[], Awaitable[None]]

# They say where a credential goes, and are none themselves.
_NOT_SECRET = {("auth_config", key) for key in ("name", "location", "token_url", *OAUTH_OPTIONS)}

_UNLABELLED = "application/octet-stream"
_FILE_FIELDS = {"file", "file_name", "content_type"}
_ALL = PageRequest(limit=10**9)


@dataclass(frozen=True)
class Resource:
    """A stored tool, assistant, channel or document in the file's form, with secrets in clear."""

    record: Any = field(repr=False)
    name: str
    values: JsonObject = field(repr=False)
    secrets: Collection[Path] = ()
    kind: str = ""  # resources of different kinds are never the same


@dataclass(frozen=True)
class WriteContext:
    """Who writes one entry, and what the write leaves to check or to report."""

    app: Services
    by: Actor
    checks: list[DeferredCheck] = field(default_factory=list)  # may wait for DNS, so they run later
    warnings: list[str] = field(default_factory=list)
    # These run once the whole section is written, since an entry may name a later one.
    cross_checks: list[Callable[[], None]] = field(default_factory=list)


class ConfigSection(ABC, Generic[R]):
    """Reads and writes one kind of resource.

    An instance lives for one step of a transaction, so it sees what the earlier steps wrote.
    """

    key: ClassVar[str]
    noun: ClassVar[str]

    def __init__(self, conn: sa.Connection, vault: Vault, account_id: int) -> None:
        self.conn, self.vault, self.account_id = conn, vault, account_id

    @abstractmethod
    def records(self) -> list[R]:
        """Return the account's records, the oldest first."""

    @abstractmethod
    def resource(self, record: R) -> Resource: ...

    @abstractmethod
    def identity(self, entry: ConfigEntry) -> tuple[str, str]:
        """Return the kind and the name of the resource that an entry stands for."""

    def aliases(self, resource: Resource) -> Collection[str]:
        return ()

    def prepare(self, entry: ConfigEntry, old: Resource | None) -> object:
        """Do the slow part of `write` before its transaction, where the result is cached."""
        return None

    def is_unchanged(self, entry: ConfigEntry, old: Resource) -> bool:
        """Return True if it is plain without a write that it would change nothing."""
        return False

    @abstractmethod
    def write(self, ctx: WriteContext, entry: ConfigEntry, old: Resource | None) -> R:
        """Create or update a record. A field that is `unset` keeps the secret of `old`."""

    @abstractmethod
    def remove(self, ctx: WriteContext, record: R) -> None: ...

    def resources(self) -> list[Resource]:
        return [self.resource(record) for record in self.records()]

    @cached_property
    def _assistants(self) -> dict[int, str]:
        records = AssistantsSection(self.conn, self.vault, self.account_id).records()
        return assistant_labels({each.id: each.definition.name for each in records})


def _without_defaults(model: BaseModel, *first: str) -> JsonObject:
    values = model.model_dump(mode="json", exclude_defaults=True)
    return {name: values[name] for name in first if name in values} | values


def _secret_paths(model: type[BaseModel], values: JsonObject, *prefix: str) -> set[Path]:
    """Return the paths of the secrets in `values`. A definition marks them with repr=False."""
    hidden = {name: value for name, value in values.items() if not model.model_fields[name].repr}
    return {path for path, text in walk_strings(hidden, prefix) if text}


def _ids_to_names(ids: list[int], names: Mapping[int, str]) -> list[str]:
    """Return the names of these ids, without those that have been deleted."""
    return [names[id] for id in ids if id in names]


def _name_to_id(name: Any, names: Mapping[int, str], noun: str, field: str) -> int:
    for id, known in names.items():
        if known == str(name):
            return id
    choice = f" Choose from: {', '.join(names.values())}." if names else ""
    raise Invalid(f'There is no {noun} "{name}".{choice}', field=field)


def _names_to_ids(wanted: Any, names: Mapping[int, str], noun: str) -> list[int] | None:
    if wanted is None:
        return None
    if not isinstance(wanted, list):
        raise Invalid("Give a list, such as [first, second].", field=f"{noun}s")
    return [_name_to_id(name, names, noun, f"{noun}s.{at}") for at, name in enumerate(wanted)]


class ToolsSection(ConfigSection[StoredTool]):
    key = "tools"
    noun = "tool"

    def records(self) -> list[StoredTool]:
        return all_tools(self.conn, self.vault, self.account_id)

    def resource(self, record: StoredTool) -> Resource:
        first = ("slug", "title", "description", "http_method", "endpoint_url")
        values = _without_defaults(record.definition, *first)
        secrets = _secret_paths(ToolDefinition, values) - _NOT_SECRET
        if url_keys.mask_keys(record.definition.auth_config.get("token_url", ""), {})[1]:
            secrets.add(("auth_config", "token_url"))
        return Resource(record, record.slug, values, secrets)

    def identity(self, entry: ConfigEntry) -> tuple[str, str]:
        if isinstance(slug := entry.values.get("slug"), str) and slug.strip():
            return "", slug
        return "", make_slug(validated(ToolDefinition, entry.values).title)

    def prepare(self, entry: ConfigEntry, old: Resource | None) -> ReadyTool:
        kept: Any = old and old.values
        values = map_strings(
            entry.values,
            lambda path, text: reduce(getitem, path, kept) if path in entry.unset else text,
        )
        # A file states what is to be sent, so nothing in it is corrected.
        return prepare_tool(mark_as_written(values | {"slug": self.identity(entry)[1]}))

    def is_unchanged(self, entry: ConfigEntry, old: Resource) -> bool:
        new = self.prepare(entry, old).definition
        # Lookups are always checked, since the file may change the tools that they name.
        return not new.lookups and new == old.record.definition

    def write(self, ctx: WriteContext, entry: ConfigEntry, old: Resource | None) -> StoredTool:
        new = self.prepare(entry, old)
        app, place = ctx.app, (self.conn, self.vault, ctx.by)
        before = old.record if old else None
        ctx.checks.append(partial(check_addresses, app.egress, new, before))
        ctx.cross_checks.append(partial(check_references, *place[:2], self.account_id, new))
        if before is None:
            return insert_tool(*place, new, app.settings.max_tools)
        if changes_request(before, new):
            self._warn_of_lapses(ctx, before)
        if not replace_tool(*place, before, new):
            raise Conflict("Someone has just changed this tool. Apply the file again.")
        return get_tool(self.conn, self.vault, self.account_id, before.id)

    def remove(self, ctx: WriteContext, record: StoredTool) -> None:
        self._warn_of_lapses(ctx, record)
        delete_tool(self.conn, ctx.by, record.id)

    def _warn_of_lapses(self, ctx: WriteContext, tool: StoredTool) -> None:
        if count := count_pending(self.conn, self.account_id).get(tool.id):
            ctx.warnings.append(lapse_warning(count))


class AssistantsSection(ConfigSection[Assistant]):
    key = "assistants"
    noun = "assistant"

    @cached_property
    def _slugs(self) -> dict[int, str]:
        tools = ToolsSection(self.conn, self.vault, self.account_id)
        return {tool.id: tool.slug for tool in tools.records()}

    def records(self) -> list[Assistant]:
        return list_assistants(self.conn, self.vault, self.account_id, _ALL).items

    def resource(self, record: Assistant) -> Resource:
        values = _without_defaults(record.definition)
        secrets = _secret_paths(AssistantDefinition, values)
        if "tool_ids" in values:
            values["tools"] = _ids_to_names(values.pop("tool_ids"), self._slugs)
        return Resource(record, record.definition.name, values, secrets)

    def identity(self, entry: ConfigEntry) -> tuple[str, str]:
        return "", validated(AssistantDefinition, {"name": entry.values.get("name")}).name

    def write(self, ctx: WriteContext, entry: ConfigEntry, old: Resource | None) -> Assistant:
        values: JsonObject = dict.fromkeys(AssistantDefinition.model_fields) | entry.values
        values["tool_ids"] = _names_to_ids(values.pop("tools", None), self._slugs, "tool")
        if unknown := values.keys() - AssistantDefinition.model_fields.keys():  # also if empty
            raise Invalid("There is no such field. Check its spelling.", field=min(unknown))
        models = ctx.app.models
        if old is None:
            return create_assistant(self.conn, self.vault, models, ctx.by, values)
        changes = {name: value for name, value in values.items() if (name,) not in entry.unset}
        new = update_assistant(self.conn, self.vault, models, ctx.by, old.record.id, changes)
        for (name, *_), variables in entry.unset.items():
            if not getattr(new.definition, str(name)):
                message = f"The provider has changed. Set {variables[0]} to use a key there."
                raise Invalid(message, field=str(name))
        return new

    def remove(self, ctx: WriteContext, record: Assistant) -> None:
        delete_assistant(self.conn, self.vault, ctx.by, record.id)


class ChannelsSection(ConfigSection[Channel]):
    key = "channels"
    noun = "channel"

    def records(self) -> list[Channel]:
        return list_channels(self.conn, self.vault, self.account_id, _ALL).items

    def resource(self, record: Channel) -> Resource:
        shape = KINDS[record.kind].config
        own = {name: getattr(record, name) for name in ChannelFields.model_fields}
        values = _without_defaults(ChannelFields(**own | {"config": {}}), "name")
        if assistant := self._assistants.get(values.pop("assistant_id")):
            values["assistant"] = assistant
        if config := _without_defaults(shape.model_validate(record.config)):
            values["config"] = config
        secrets = _secret_paths(shape, config, "config")
        return Resource(record, record.name, values, secrets, record.kind)

    def identity(self, entry: ConfigEntry) -> tuple[str, str]:
        fields = _channel_fields(entry)
        kind = get_kind(fields.kind)
        return kind.name, fields.name or kind.title

    def write(self, ctx: WriteContext, entry: ConfigEntry, old: Resource | None) -> Channel:
        values = _channel_fields(entry).model_dump()
        values["assistant_id"] = self._assistant_id(entry, old)
        config = {k: v for k, v in values["config"].items() if ("config", k) not in entry.unset}
        stored = old.record.config if old else {}
        new_values = {name: value for name, value in config.items() if value != stored.get(name)}
        ctx.checks.append(partial(check_urls, ctx.app.egress, {"config": new_values}))
        place = (self.conn, self.vault, ctx.by)
        if old is None:
            return create_channel(*place, values)
        # What the server generated is kept. All else that the file leaves out is reset.
        resets: JsonObject = {
            name: None
            for name, field in KINDS[old.kind].config.model_fields.items()
            if not field.default_factory and name not in values["config"]
        }
        return update_channel(*place, old.record.id, values | {"config": resets | config})

    def _assistant_id(self, entry: ConfigEntry, old: Resource | None) -> int:
        if (name := entry.values.get("assistant")) is not None:
            return _name_to_id(name, self._assistants, "assistant", "assistant")
        if old and "assistant" not in old.values:  # its assistant was deleted
            return int(old.record.assistant_id)
        raise Invalid("Name the assistant that answers here.", field="assistant")

    def remove(self, ctx: WriteContext, record: Channel) -> None:
        delete_channel(self.conn, self.vault, ctx.by, record.id)


def _channel_fields(entry: ConfigEntry) -> ChannelFields:
    """Validate an entry, with a placeholder for its assistant, which may not exist yet."""
    given = {k: v for k, v in entry.values.items() if k != "assistant" and v is not None}
    return validated(ChannelFields, given | {"assistant_id": 1})


class KnowledgeSection(ConfigSection[Document]):
    """Documents. One without a given title is known by its source: the ingest changes its title."""

    key = "knowledge"
    noun = "document"

    def records(self) -> list[Document]:
        ours = documents.c.account_id == self.account_id
        return find_documents(self.conn, ours, documents.c.parent_id.is_(None))

    def resource(self, record: Document) -> Resource:
        own = {name: getattr(record, name, None) for name in DocumentFields.model_fields}
        own |= {"title": record.given_title, "assistant_ids": None}
        if record.kind == "sitemap":
            own["sitemap"] = True
            own["max_pages"] = None if record.max_pages == DEFAULT_MAX_PAGES else record.max_pages
        values = _without_defaults(DocumentFields(**own))
        if record.assistant_ids is not None:
            values["assistants"] = _ids_to_names(record.assistant_ids, self._assistants)
        source = record.url or record.file_name
        if record.file_token and record.kind == "text":
            values["text"] = load_file(self.conn, record.file_token).content.decode()
            source = title_from_text(values["text"])
        elif record.file_token:
            values["file"] = _describe_file(record.size, record.file_digest)
            values["file_name"] = record.file_name
            if (content_type := get_content_type(self.conn, record.file_token)) != _UNLABELLED:
                values["content_type"] = content_type
        return Resource(record, record.given_title or source or record.title, values)

    def identity(self, entry: ConfigEntry) -> tuple[str, str]:
        fields = _document_fields(entry, None)
        source = entry.upload.name if entry.upload else fields.url
        return "", fields.title or source or title_from_text(fields.text or "")

    def aliases(self, resource: Resource) -> Collection[str]:
        return (resource.record.title,)

    def prepare(self, entry: ConfigEntry, old: Resource | None) -> str | None:
        return entry.upload.digest if entry.upload else None

    def is_unchanged(self, entry: ConfigEntry, old: Resource) -> bool:
        wanted = _without_defaults(_document_fields(entry, None))
        if (names := entry.values.get("assistants")) is not None:
            wanted["assistants"] = names
        if entry.upload and _is_stored(entry.upload, old):
            wanted |= {name: old.values[name] for name in _FILE_FIELDS & old.values.keys()}
        elif entry.upload:
            return False
        return wanted == old.values

    def write(self, ctx: WriteContext, entry: ConfigEntry, old: Resource | None) -> Document:
        ids = _names_to_ids(entry.values.get("assistants"), self._assistants, "assistant")
        fields, upload = _document_fields(entry, ids), entry.upload
        if old is None:
            return store_new(self.conn, ctx.by, fields, upload)
        # Content that is given again would be ingested again.
        values = fields.model_dump()
        if fields.text == old.values.get("text"):
            del values["text"]
        if fields.sitemap is None:  # the ingest may have found that it is one
            del values["sitemap"]
        if upload and _is_stored(upload, old):
            upload = None
        changes = DocumentFields(**values)
        return store_change(self.conn, ctx.by, old.record.id, changes, upload)

    def remove(self, ctx: WriteContext, record: Document) -> None:
        delete_document(self.conn, ctx.by, record.id)


def _document_fields(entry: ConfigEntry, assistant_ids: list[int] | None) -> DocumentFields:
    given = {name: value for name, value in entry.values.items() if name != "assistants"}
    fields = validated(DocumentFields, given | {"assistant_ids": assistant_ids})
    if sum(map(bool, (fields.text, fields.url, entry.upload))) != 1:
        raise Invalid("Give exactly one of text, url and file.")
    return fields


def _is_stored(upload: Upload, old: Resource) -> bool:
    stored = old.values
    return (
        stored.get("file") == _describe_file(len(upload.content), upload.digest)
        and stored["file_name"] == upload.name
        and upload.content_type in (None, stored.get("content_type", _UNLABELLED))
    )


def _describe_file(size: int | None, digest: str | None) -> str:
    return f"{size:,} bytes, SHA-256 {digest:.32}"


# The order of applying: each section refers only to those before it.
IN_ORDER = (ToolsSection, AssistantsSection, ChannelsSection, KnowledgeSection)
