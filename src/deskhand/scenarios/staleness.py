"""Detects that a scenario's last result is stale.

A run notes the version of each thing that it used. The result is stale once one of them differs.
"""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from deskhand.assistants.tables import assistants
from deskhand.base.jsontext import compact_json
from deskhand.base.secrets import digest
from deskhand.knowledge.store import hidden_ids
from deskhand.knowledge.tables import documents
from deskhand.scenarios.running import Run
from deskhand.scenarios.stage import Stage
from deskhand.tools.tables import tools

Versions = Mapping[str, object]  # by "tool:ID", "assistant:ID", "knowledge:ID" and "triggers"
_USING_KNOWLEDGE = {"searchKnowledge", "sendImage"}


def current_versions(conn: sa.Connection, account_id: int) -> Versions:
    """Return the present version of everything in the account that a run can depend on."""
    own = sa.select(*tools.c["id", "revision", "enabled", "definition"])
    rows = conn.execute(own.filter_by(account_id=account_id).order_by(tools.c.id)).all()
    found: dict[str, object] = {f"tool:{row.id}": row.revision for row in rows}
    found["triggers"] = [
        row.id for row in rows if row.enabled and row.definition.get("trigger", "model") != "model"
    ]
    live = sa.select(*documents.c["id", "live_digest", "title", "description", "live_url"])
    contents = conn.execute(live.filter_by(account_id=account_id).order_by(documents.c.id)).all()
    living = sa.select(assistants.c.id, assistants.c.definition).filter_by(deleted_at=None)
    for id, definition in conn.execute(living.filter_by(account_id=account_id)).all():
        hidden = hidden_ids(conn, account_id, id)
        found[f"assistant:{id}"] = _version(definition)
        usable = [row[1:] for row in contents if row.live_digest and row.id not in hidden]
        found[f"knowledge:{id}"] = _version(usable)
    return found


def versions_used(run: Run, setup: Stage, assistant_id: int, before: Versions) -> Versions:
    """Return those of the versions from before a run that its result depends on."""
    keys = [f"tool:{tool.id}" for tool in setup.tools if tool.slug in run.tools]
    keys += ["triggers", f"assistant:{assistant_id}"]
    if run.tools & _USING_KNOWLEDGE:
        keys.append(f"knowledge:{assistant_id}")
    return {key: before.get(key) for key in keys}


def first_change(tested: Versions, now: Versions) -> str | None:
    """Return the kind of the first thing that has changed, such as "tool"."""
    changed = (key for key, version in tested.items() if now.get(key) != version)
    return next((key.partition(":")[0] for key in changed), None)


def _version(value: Any) -> str:
    return digest(compact_json(value, sort_keys=True))[:16]
