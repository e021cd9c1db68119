"""Stores the record of each tool's last import, which is the base of the next merge."""

from collections import Counter
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from deskhand.accounts.audit import audit
from deskhand.base.jsontext import JsonObject
from deskhand.import_export.identity import Identity, Provenance
from deskhand.import_export.tables import tool_imports
from deskhand.tools.tables import tools
from deskhand.versions.tables import versions

IMPORT_ACTOR = "deskhand import"  # its name in the audit log


@dataclass(frozen=True)
class ImportRecord:
    identity: Identity
    fields: JsonObject


def list_records(conn: sa.Connection, account_id: int) -> dict[int, ImportRecord]:
    """Return the account's import records by tool id."""
    rows = conn.execute(sa.select(tool_imports).join(tools).where(tools.c.account_id == account_id))
    return {row.tool_id: ImportRecord(Identity(**row.identity), row.fields) for row in rows}


def unedited_tools(conn: sa.Connection, account_id: int) -> dict[int, Provenance]:
    """Return, by id, the tools without a record that may be just as an import left them."""
    own = sa.select(tools.c.id, tools.c.revision).filter_by(account_id=account_id)
    revisions = conn.execute(own.where(tools.c.id.not_in(sa.select(tool_imports.c.tool_id)))).all()
    log = sa.select(audit.c.event, audit.c.details).filter_by(account_id=account_id)
    imported = conn.execute(log.filter_by(actor=IMPORT_ACTOR))
    events = Counter((details.get("tool_id"), event) for event, details in imported)
    versioned = sa.select(versions.c.subject_id).filter_by(account_id=account_id, kind="tool")
    recent = set(conn.scalars(versioned))  # saved since imports began to leave records
    found: dict[int, Provenance] = {}
    for id, revision in revisions:
        updates = events[id, "tool.updated"]
        if revision == 1 + updates and id not in recent:
            found[id] = "command" if updates or events[id, "tool.created"] else "unknown"
    return found


def save_record(conn: sa.Connection, tool_id: int, record: ImportRecord) -> None:
    row = {"tool_id": tool_id, "identity": asdict(record.identity), "fields": record.fields}
    conn.execute(tool_imports.delete().filter_by(tool_id=tool_id))
    conn.execute(tool_imports.insert(), row)
