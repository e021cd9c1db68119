"""Stores assistants, with a version and an audit entry for each change."""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

import sqlalchemy as sa

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.accounts.tables import accounts
from deskhand.assistants.definition import KEY_FIELDS, AssistantDefinition, AssistantFields
from deskhand.assistants.tables import assistants
from deskhand.base import clock
from deskhand.base.errors import Invalid, NotFound
from deskhand.base.etags import ALWAYS, Precondition
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.secrets import Vault
from deskhand.base.statements import Statement
from deskhand.base.validation import validated
from deskhand.conversations.phrasebook import DEFAULT_LANGUAGE
from deskhand.llm.models import ModelChoice, Models
from deskhand.llm.providers.endpoint import ASSISTANT, FALLBACK, SettingNames
from deskhand.tools.store import tool_ids
from deskhand.versions.store import (
    Snapshot,
    current_etag,
    delete_versions,
    record_change,
    record_first_version,
)

FIRST_ACCOUNT = sa.select(sa.func.min(accounts.c.id))
_NOT_DELETED = sa.select(
    *(column for column in assistants.c if column.name != "definition"),
    sa.cast(assistants.c.definition, sa.Text).label("definition"),
    FIRST_ACCOUNT.scalar_subquery().label("first_account_id"),
).where(assistants.c.account_id == sa.bindparam("account_id"), assistants.c.deleted_at.is_(None))
_WITH_ID = _NOT_DELETED.where(assistants.c.id == sa.bindparam("id"))
_LANGUAGE = sa.func.coalesce(assistants.c.definition["language"].as_string(), DEFAULT_LANGUAGE)
_ONE, _LANGUAGE_OF_ONE = Statement(_WITH_ID), Statement(_WITH_ID.with_only_columns(_LANGUAGE))
_COLUMNS = _NOT_DELETED.selected_columns.keys()
# Of the other fields, the audit log has only the names.
_AUDITED_VALUES = (
    "name",
    "model",
    "fallback_model",
    "language",
    "timezone",
    "max_steps",
    "daily_token_budget",
)


@dataclass(frozen=True)
class Assistant:
    id: int
    account_id: int
    definition: AssistantDefinition
    created_at: datetime
    updated_at: datetime
    of_first_account: bool

    @cached_property
    def model_choice(self) -> ModelChoice:
        return replace(self.definition.model_choice, by_first_account=self.of_first_account)

    @cached_property
    def fallback_choice(self) -> ModelChoice | None:
        choice = self.definition.fallback_choice
        return choice and replace(choice, by_first_account=self.of_first_account)

    def choice_to_check(self, fallback: bool) -> ModelChoice:
        """Return the first model or the fallback model. Raises Invalid if there is no such one."""
        if choice := self.fallback_choice if fallback else self.model_choice:
            return choice
        raise Invalid("Choose a fallback model first.", field=FALLBACK.model)


def create_assistant(
    conn: sa.Connection, vault: Vault, models: Models, by: Actor, values: JsonObject
) -> Assistant:
    account_id = by.account_id
    definition = validated(AssistantDefinition, values)
    _check_tools(conn, account_id, definition.tool_ids or [])
    is_first = conn.scalar(FIRST_ACCOUNT) == account_id
    for choice in filter(None, (definition.model_choice, definition.fallback_choice)):
        models.check(replace(choice, by_first_account=is_first))
    insert = assistants.insert().returning(assistants.c.id)
    id = conn.execute(
        insert, {"account_id": account_id, **_columns(vault, definition)}
    ).scalar_one()
    new = get_assistant(conn, vault, account_id, id)
    record_first_version(conn, by, assistant_snapshot(new))
    audit.record(conn, by, "assistant.created", definition.name, assistant_id=id)
    return new


def update_assistant(
    conn: sa.Connection,
    vault: Vault,
    models: Models,
    by: Actor,
    id: int,
    changes: JsonObject,
    precondition: Precondition = ALWAYS,
    restored_from: int | None = None,
) -> Assistant:
    old = _lock(conn, vault, by.account_id, id, precondition)
    before, kept = old.definition, _kept_values(old, changes)
    definition = validated(AssistantDefinition, kept | changes)
    # Ids of tools that were deleted since may stay, so that what was read can be written back.
    added = set(definition.tool_ids or []) - set(before.tool_ids or [])
    _check_tools(conn, by.account_id, sorted(added))
    wanted = replace(old, definition=definition)
    for choice in (wanted.model_choice, wanted.fallback_choice):
        if choice and choice not in (old.model_choice, old.fallback_choice):
            models.check(choice)
    update = assistants.update().filter_by(id=id)
    conn.execute(update, {"updated_at": clock.now(), **_columns(vault, definition)})
    new = get_assistant(conn, vault, by.account_id, id)
    if changed := record_change(
        conn, vault, by, assistant_snapshot(old), assistant_snapshot(new), restored_from
    ):
        details = audit.diff(kept, definition.model_dump(), changed, _AUDITED_VALUES)
        details |= {"assistant_id": id, "restored_from": restored_from}
        audit.record(conn, by, "assistant.updated", definition.name, **details)
    return new


def with_changes(assistant: Assistant, changes: JsonObject) -> Assistant:
    """Return the assistant as it would be if these changes were saved."""
    definition = validated(AssistantDefinition, _kept_values(assistant, changes) | changes)
    return replace(assistant, definition=definition)


def _kept_values(assistant: Assistant, changes: JsonObject) -> JsonObject:
    kept = assistant.definition.model_dump()
    for name in keys_left_behind(kept, changes):
        del kept[name]
    return kept


def assistant_snapshot(assistant: Assistant) -> Snapshot:
    own = assistant.definition
    fields = own.model_dump(mode="json", exclude=KEY_FIELDS)
    fields["tool_ids"] = own.tool_ids and sorted(set(own.tool_ids))
    fields["disabled_builtins"] = sorted(set(own.disabled_builtins))
    secrets = {"model_key": own.model_key, "fallback_model_key": own.fallback_model_key}
    return Snapshot("assistant", assistant.id, assistant.updated_at, fields, secrets)


def _lock(
    conn: sa.Connection, vault: Vault, account_id: int, id: int, precondition: Precondition
) -> Assistant:
    conn.execute(sa.select(assistants.c.id).filter_by(id=id).with_for_update(key_share=True))
    assistant = get_assistant(conn, vault, account_id, id)
    precondition.check(current_etag(conn, "assistant", id))
    return assistant


def keys_left_behind(before: JsonObject, changes: JsonObject) -> list[str]:
    """Return the keys' fields whose provider or server changes. The new one must not get them."""
    return [e.key for e in (ASSISTANT, FALLBACK) if _changes_provider(before, changes, e)]


def _changes_provider(before: JsonObject, changes: JsonObject, names: SettingNames) -> bool:
    url, model = before[names.url], before[names.model]
    if (changes.get(names.url, url) or None) != url:
        return True
    old, new = (str(each).partition(":")[0] for each in (model, changes.get(names.model, model)))
    return not url and old != new


def delete_assistant(
    conn: sa.Connection, vault: Vault, by: Actor, id: int, precondition: Precondition = ALWAYS
) -> None:
    name = _lock(conn, vault, by.account_id, id, precondition).definition.name
    gone = {"deleted_at": clock.now(), **dict.fromkeys(KEY_FIELDS)}
    conn.execute(assistants.update().filter_by(id=id).values(gone))
    delete_versions(conn, "assistant", id)
    audit.record(conn, by, "assistant.deleted", name, assistant_id=id)


def get_assistant(conn: sa.Connection, vault: Vault, account_id: int, id: int) -> Assistant:
    row = _ONE.first(conn, account_id=account_id, id=id)
    if row is None:
        raise NotFound(f"There is no assistant {id}.")
    return _load(vault, *row)


def find_assistant_language(conn: sa.Connection, account_id: int, id: int) -> str | None:
    """Return an assistant's language, or None if the account has no such assistant."""
    language: str | None = _LANGUAGE_OF_ONE.scalar(conn, account_id=account_id, id=id)
    return language


def get_assistant_languages(conn: sa.Connection, ids: set[int]) -> dict[int, str]:
    """Return the languages of assistants by their ids, even if they were deleted."""
    query = sa.select(assistants.c.id, _LANGUAGE.label("language")).where(assistants.c.id.in_(ids))
    return {row.id: row.language for row in conn.execute(query)}


def get_assistant_fields(conn: sa.Connection, id: int) -> AssistantFields:
    """Return an assistant's settings without its keys, even if it was deleted."""
    query = sa.select(assistants.c.definition).filter_by(id=id)
    return AssistantFields.model_validate(conn.scalar(query))


def list_assistants(
    conn: sa.Connection, vault: Vault, account_id: int, window: PageRequest
) -> Page[Assistant]:
    page = fetch_page(conn, _NOT_DELETED.params(account_id=account_id), assistants.c.id, window)
    return page.map(lambda row: _load(vault, *row))


def _check_tools(conn: sa.Connection, account_id: int, wanted: list[int]) -> None:
    if unknown := set(wanted) - tool_ids(conn, account_id):
        raise Invalid(f"There is no tool {min(unknown)}.", field="tool_ids")


def _columns(vault: Vault, definition: AssistantDefinition) -> JsonObject:
    keys = definition.model_dump(include=KEY_FIELDS)
    sealed = {name: key and vault.seal(key) for name, key in keys.items()}
    return {"definition": definition.model_dump(mode="json", exclude=KEY_FIELDS), **sealed}


@lru_cache(maxsize=256)
def _load(vault: Vault, *values: Any) -> Assistant:
    """Decrypt and validate a row. Every turn needs it, so it is cached, keyed by the whole row."""
    row = dict(zip(_COLUMNS, values, strict=True))
    keys = {name: vault.open(sealed) for name in KEY_FIELDS if (sealed := row[name])}
    definition = AssistantDefinition.model_validate(json.loads(row["definition"]) | keys)
    id, account_id, times = row["id"], row["account_id"], (row["created_at"], row["updated_at"])
    return Assistant(id, account_id, definition, *times, account_id == row["first_account_id"])
