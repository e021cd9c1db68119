"""Lets a stored scenario follow the renaming of a tool or an assistant.

A scenario is stored with the id behind each of its names. Whoever reads it gets today's names.
"""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.assistants.tables import assistants
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.secrets import digest
from deskhand.import_export.configuration.schema import assistant_labels
from deskhand.scenarios.yaml_editor import with_names
from deskhand.tools.tables import tools

_TOOL_FIELDS = ("http_method", "endpoint_url", "request_template", "mcp")
_ASSISTANT_FIELDS = ("instructions", "greeting")


@dataclass(frozen=True)
class NameEntry:
    id: int
    name: str
    content_hash: str  # stays the same if it is made anew under another name, as `apply` does


@dataclass(frozen=True)
class NameDirectory:
    """An account's tools and assistants, the oldest first."""

    tools: list[NameEntry]
    assistants: list[NameEntry]

    def references(self, slugs: Collection[str], assistant: str | None) -> JsonObject:
        """Return what is stored beside a scenario that has these names."""
        wanted = (assistant or "").casefold()
        return {
            "tools": {e.name: _reference(e, self.tools) for e in self.tools if e.name in slugs},
            "assistants": {
                each.name.casefold(): _reference(each, self.assistants)
                for each in self.assistants
                if each.name.casefold() == wanted
            },
        }

    def with_current_names(self, source: str, references: JsonObject) -> str:
        """Return a scenario's YAML with today's name for each reference."""
        slugs = _renamed(references.get("tools", {}), {e.name: e for e in self.tools})
        known = {each.name.casefold(): each for each in self.assistants}
        names = _renamed(references.get("assistants", {}), known)
        return with_names(source, slugs, names) if slugs or names else source


def load_directory(conn: sa.Connection, account_id: int) -> NameDirectory:
    query = sa.select(tools.c.id, tools.c.slug, tools.c.definition).filter_by(account_id=account_id)
    own_tools = conn.execute(query.order_by(tools.c.id)).all()
    living = assistants.select().filter_by(account_id=account_id, deleted_at=None)
    rows = conn.execute(living.order_by(assistants.c.id)).all()
    names = assistant_labels({row.id: row.definition["name"] for row in rows}, str.casefold)
    return NameDirectory(
        [_entry(row.id, row.slug, row.definition, _TOOL_FIELDS) for row in own_tools],
        [_entry(row.id, names[row.id], row.definition, _ASSISTANT_FIELDS) for row in rows],
    )


def _entry(id: int, name: str, definition: JsonObject, fields: tuple[str, ...]) -> NameEntry:
    return NameEntry(id, name, content_hash([definition.get(each) for each in fields]))


def _reference(meant: NameEntry, everyone: list[NameEntry]) -> JsonObject:
    return {"id": meant.id, "likeness": meant.content_hash, "newest": everyone[-1].id}


def _renamed(references: JsonObject, known: dict[str, NameEntry]) -> dict[str, str]:
    """Return the new name for each old one that has to change.

    A deleted one is replaced by one of its name, or by the only newer one of equal content.
    """
    by_id = {each.id: each for each in known.values()}
    meant = {old: by_id.get(reference["id"]) for old, reference in references.items()}
    for old, reference in references.items():
        if meant[old] is None:
            free = [each for each in known.values() if each not in meant.values()]
            alike = [
                each
                for each in free
                if each.content_hash == reference.get("likeness") and each.id > reference["newest"]
            ]
            successor = alike[0] if len(alike) == 1 else None
            meant[old] = known[old] if known.get(old) in free else successor
    # The name of a deleted tool must not come to mean another tool of the same scenario.
    return {
        old: now.name if now else f"{old}_deleted"
        for old, now in meant.items()
        if known.get(old) != now
    }


def content_hash(value: object) -> str:
    return digest(compact_json(value, sort_keys=True))[:16]
