"""Stores assistants."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.accounts.tables import accounts
from deskhand.assistants.definition import AssistantDefinition, AssistantFields
from deskhand.assistants.tables import assistants
from deskhand.base import clock
from deskhand.base.errors import Invalid, NotFound
from deskhand.base.fields import validated
from deskhand.base.jsontext import JsonObject
from deskhand.base.paging import Page, Window, fetch_page
from deskhand.base.secrets import Vault
from deskhand.llm.models import ModelChoice, Models
from deskhand.tools.store import tool_ids

FIRST_ACCOUNT = sa.select(sa.func.min(accounts.c.id))
_LIVING = sa.select(assistants, FIRST_ACCOUNT.scalar_subquery().label("first_account_id")).where(
    assistants.c.account_id == sa.bindparam("account_id"), assistants.c.deleted_at.is_(None)
)
_ONE = _LIVING.where(assistants.c.id == sa.bindparam("id"))


@dataclass(frozen=True)
class Assistant:
    id: int
    account_id: int
    definition: AssistantDefinition
    created_at: datetime
    updated_at: datetime
    of_first_account: bool

    @property
    def model_choice(self) -> ModelChoice:
        return replace(self.definition.model_choice, by_first_account=self.of_first_account)


def create_assistant(
    conn: sa.Connection, vault: Vault, models: Models, by: Actor, values: JsonObject
) -> Assistant:
    account_id = by.account_id
    definition = validated(AssistantDefinition, values)
    _check_tools(conn, account_id, definition.tool_ids or [])
    is_first = conn.scalar(FIRST_ACCOUNT) == account_id
    models.check(replace(definition.model_choice, by_first_account=is_first))
    insert = assistants.insert().returning(assistants.c.id)
    id = conn.execute(
        insert, {"account_id": account_id, **_columns(vault, definition)}
    ).scalar_one()
    return get_assistant(conn, vault, account_id, id)


def update_assistant(
    conn: sa.Connection, vault: Vault, models: Models, by: Actor, id: int, changes: JsonObject
) -> Assistant:
    stale = get_assistant(conn, vault, by.account_id, id)
    conn.execute(sa.select(assistants.c.id).filter_by(id=stale.id).with_for_update(key_share=True))
    before = get_assistant(conn, vault, stale.account_id, stale.id).definition
    kept = before.model_dump()
    if _key_goes_elsewhere(before, changes):
        del kept["model_key"]
    definition = validated(AssistantDefinition, kept | changes)
    # Ids of tools that were deleted since may stay, so that what was read can be written back.
    added = set(definition.tool_ids or []) - set(before.tool_ids or [])
    _check_tools(conn, stale.account_id, sorted(added))
    if definition.model_choice != before.model_choice:
        models.check(replace(stale, definition=definition).model_choice)
    update = assistants.update().filter_by(id=stale.id)
    conn.execute(update, {"updated_at": clock.now(), **_columns(vault, definition)})
    return get_assistant(conn, vault, stale.account_id, stale.id)


def _key_goes_elsewhere(before: AssistantDefinition, changes: JsonObject) -> bool:
    """A key is for one provider or server, and must not follow the assistant to another."""
    if (changes.get("model_url", before.model_url) or None) != before.model_url:
        return True
    provider, model = str(before.model).partition(":")[0], changes.get("model", before.model)
    return not before.model_url and str(model).partition(":")[0] != provider


def delete_assistant(conn: sa.Connection, vault: Vault, by: Actor, id: int) -> None:
    assistant = get_assistant(conn, vault, by.account_id, id)
    gone = {"deleted_at": clock.now(), "model_key": None}
    conn.execute(assistants.update().filter_by(id=assistant.id).values(gone))


def get_assistant(conn: sa.Connection, vault: Vault, account_id: int, id: int) -> Assistant:
    row = conn.execute(_ONE, {"account_id": account_id, "id": id}).first()
    if row is None:
        raise NotFound(f"There is no assistant {id}.")
    return _from_row(vault, row)


def fields_of(conn: sa.Connection, id: int) -> AssistantFields:
    """Also of a deleted assistant, whose conversations stay."""
    query = sa.select(assistants.c.definition).filter_by(id=id)
    return AssistantFields.model_validate(conn.scalar(query))


def list_assistants(
    conn: sa.Connection, vault: Vault, account_id: int, window: Window
) -> Page[Assistant]:
    page = fetch_page(conn, _LIVING.params(account_id=account_id), assistants.c.id, window)
    return page.map(lambda row: _from_row(vault, row))


def _check_tools(conn: sa.Connection, account_id: int, wanted: list[int]) -> None:
    if unknown := set(wanted) - tool_ids(conn, account_id):
        raise Invalid(f"There is no tool {min(unknown)}.", field="tool_ids")


def _columns(vault: Vault, definition: AssistantDefinition) -> JsonObject:
    return {
        "definition": definition.model_dump(mode="json", exclude={"model_key"}),
        "model_key": definition.model_key and vault.seal(definition.model_key),
    }


def _from_row(vault: Vault, row: sa.Row[*tuple[Any, ...]]) -> Assistant:
    key = row.model_key and vault.open(row.model_key)
    definition = AssistantDefinition.model_validate(row.definition | {"model_key": key})
    is_first = row.account_id == row.first_account_id
    return Assistant(row.id, row.account_id, definition, row.created_at, row.updated_at, is_first)
