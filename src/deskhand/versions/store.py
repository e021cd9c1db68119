"""Records and reads versions. Lock the subject before you record one or check its ETag."""

import json
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any, Literal

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.base import etags
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.versions.tables import versions

SubjectKind = Literal["tool", "assistant", "document"]
KEPT_VERSIONS = 50


@dataclass(frozen=True)
class Snapshot:
    """A tool, an assistant or a document as it was at one moment."""

    kind: SubjectKind
    id: int
    at: datetime
    fields: JsonObject  # what all staff may read, under the API's names
    secrets: JsonObject = field(default_factory=dict, repr=False)
    # How a field was put, where None leaves it to a default that `fields` spells out.
    as_entered: JsonObject = field(default_factory=dict)

    @property
    def values(self) -> JsonObject:
        return self.fields | self.secrets | self.as_entered


@dataclass(frozen=True)
class StoredVersion:
    version: int
    at: datetime
    by: str | None  # None if it is from before versions were kept
    changed: list[str]
    restored_from: int | None
    snapshot: Snapshot


def changed_fields(old: Snapshot, new: Snapshot) -> list[str]:
    """Return the fields and secrets that differ, or else those that were only put another way."""
    differing = _diff(old.fields | old.secrets, new.fields | new.secrets)
    return differing or _diff(old.as_entered, new.as_entered)


def _is_echo(old: Snapshot, new: Snapshot) -> bool:
    """Return whether `new` is `old` as it is shown, with its defaults spelled out."""
    return not _diff(old.fields | old.secrets, new.values)


def _diff(before: JsonObject, after: JsonObject) -> list[str]:
    text = partial(json.dumps, sort_keys=True)  # Python takes True for 1, and a backend does not
    return [name for name in after if name in before and text(before[name]) != text(after[name])]


def record_first_version(conn: sa.Connection, by: Actor, new: Snapshot) -> None:
    _insert(conn, by.account_id, new, 1, actor=by.name)


def record_change(
    conn: sa.Connection,
    vault: Vault | None,
    by: Actor,
    old: Snapshot,
    new: Snapshot,
    restored_from: int | None = None,
) -> list[str]:
    """Make `new` the newest version if it differs from `old`. Return the fields that differ.

    Sending back what was shown is no change. The vault is needed only for a subject with secrets.
    """
    changed = changed_fields(old, new)
    if not changed or (_is_echo(old, new) and not restored_from):
        return []
    if not (number := _latest_number(conn, old.kind, old.id)):
        _insert(conn, by.account_id, old, number := 1)
    content = {"fields": old.fields, "as_entered": old.as_entered}
    own = _by_subject(old.kind, old.id)
    past = versions.update().where(own).filter_by(version=number)
    conn.execute(past.values(content=content, secrets=vault and vault.seal(old.secrets)))
    made = {"actor": by.name, "changed": changed, "restored_from": restored_from}
    _insert(conn, by.account_id, new, number + 1, **made)
    conn.execute(versions.delete().where(own, versions.c.version <= number + 1 - KEPT_VERSIONS))
    return changed


def delete_versions(conn: sa.Connection, kind: SubjectKind, id: int) -> None:
    conn.execute(versions.delete().where(_by_subject(kind, id)))


def list_versions(
    conn: sa.Connection, vault: Vault | None, present: Snapshot
) -> list[StoredVersion]:
    """Return all that are kept, the newest first. Without the vault, past ones lack secrets."""
    query = versions.select().where(_by_subject(present.kind, present.id))
    rows = conn.execute(query.order_by(versions.c.version.desc()))
    return [_from_row(vault, row, present) for row in rows] or [
        StoredVersion(1, present.at, None, [], None, present)
    ]


def current_etag(conn: sa.Connection, kind: SubjectKind, id: int) -> str:
    return etags.etag(id, _latest_number(conn, kind, id) or 1)


def _latest_number(conn: sa.Connection, kind: SubjectKind, id: int) -> int | None:
    query = sa.select(sa.func.max(versions.c.version)).where(_by_subject(kind, id))
    return conn.execute(query).scalar()


def _by_subject(kind: SubjectKind, id: int) -> sa.ColumnElement[bool]:
    return (versions.c.kind == kind) & (versions.c.subject_id == id)


def _insert(
    conn: sa.Connection, account_id: int, snapshot: Snapshot, number: int, **columns: object
) -> None:
    subject = {"account_id": account_id, "kind": snapshot.kind, "subject_id": snapshot.id}
    version = {"version": number, "at": snapshot.at, "changed": []}
    conn.execute(versions.insert(), subject | version | columns)


def _from_row(
    vault: Vault | None, row: sa.Row[*tuple[Any, ...]], present: Snapshot
) -> StoredVersion:
    snapshot = present
    if row.content is not None:
        secrets = vault.open(row.secrets) if vault and row.secrets else {}
        snapshot = replace(present, at=row.at, secrets=secrets, **row.content)
    return StoredVersion(row.version, row.at, row.actor, row.changed, row.restored_from, snapshot)
