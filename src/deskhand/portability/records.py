"""The record of each tool's last import, in the database."""

from dataclasses import asdict, dataclass

import sqlalchemy as sa

from deskhand.base.jsontext import JsonObject
from deskhand.base.schema import upsert
from deskhand.portability.identity import Identity
from deskhand.portability.tables import tool_imports
from deskhand.tools.tables import tools


@dataclass(frozen=True)
class ImportRecord:
    identity: Identity
    fields: JsonObject


def import_records(conn: sa.Connection, account_id: int) -> dict[int, ImportRecord]:
    """Return them by the tool's id."""
    rows = conn.execute(sa.select(tool_imports).join(tools).where(tools.c.account_id == account_id))
    return {row.tool_id: ImportRecord(Identity(**row.identity), row.fields) for row in rows}


def save_record(conn: sa.Connection, tool_id: int, record: ImportRecord) -> None:
    values = asdict(record)
    insert = upsert(conn, tool_imports).values(tool_id=tool_id, **values)
    conn.execute(insert.on_conflict_do_update(index_elements=["tool_id"], set_=values))
