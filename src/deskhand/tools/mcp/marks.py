"""Which tools wait for review. The mark names a digest, so accepting another one lifts it."""

import sqlalchemy as sa

from deskhand.tools.tables import tools


def note_review(conn: sa.Connection, tool_id: int, outdated_digest: str | None) -> None:
    """Set or clear the mark for review. It names a digest, so accepting another one lifts it."""
    conn.execute(tools.update().filter_by(id=tool_id).values(outdated_digest=outdated_digest))


def note_answer(conn: sa.Connection, tool_id: int) -> None:
    """Clear the mark and the circuit breaker: five unknown orders must not pause a tool."""
    this = tools.update().filter_by(id=tool_id)
    conn.execute(this.values(outdated_digest=None, failures=0, paused_until=None))


def waiting_ids(conn: sa.Connection, account_id: int) -> set[int]:
    marked = sa.select(tools.c.id, tools.c.outdated_digest, tools.c.definition).where(
        tools.c.account_id == account_id, tools.c.outdated_digest.is_not(None)
    )
    return {
        row.id
        for row in conn.execute(marked)
        if (row.definition.get("mcp") or {}).get("digest") == row.outdated_digest
    }
