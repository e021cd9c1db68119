"""Follow tools by id."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt, Moment

revision = "0020"
down_revision = "0019"

_calls = sa.table(
    "calls",
    *map(sa.column, ("id", "account_id", "conversation_id", "call_seq", "tool", "tool_id")),
    *map(sa.column, ("waited_for", "approval_id", "resumed_seq")),
    sa.column("arguments", sa.JSON),
    sa.column("sent", sa.Boolean),
    sa.column("at", Moment),
)
_c = _calls.c
_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)
_ITS_OWN = "conversation_id = calls.conversation_id AND call_seq = calls.call_seq"
_SAW = "CAST(model_sees AS TEXT)"
_BACKFILLS = (
    f"""UPDATE calls SET sent = true WHERE CAST(attempts AS TEXT) != '[]' AND NOT (
        outcome = 'failed' AND {_SAW} LIKE '%. Nothing was sent."')""",
    f"""UPDATE calls SET waited_for = CASE
        WHEN {_SAW} LIKE '"Not sent yet: staff%' THEN 'staff'
        WHEN {_SAW} LIKE '"Not sent yet: the customer has to prove%' THEN 'email_code'
        ELSE 'customer' END WHERE outcome = 'refused' AND {_SAW} LIKE '"Not sent yet:%'""",
    f"""UPDATE calls SET tool_id = coalesce(
        (SELECT tool_id FROM actions WHERE {_ITS_OWN}),
        (SELECT max(tool_id) FROM approvals WHERE {_ITS_OWN}))
        WHERE conversation_id IS NOT NULL""",
)
_BACKFILLS_BY_TOOL = (
    f"""UPDATE calls SET replayed = true WHERE tool_id IS NOT NULL AND NOT sent
        AND outcome IN ('ok', 'unknown') AND NOT EXISTS (SELECT 1 FROM actions WHERE {_ITS_OWN})""",
    """UPDATE challenges SET tool_id = (SELECT max(tool_id) FROM calls
        WHERE conversation_id = challenges.conversation_id AND call_seq = challenges.call_seq)""",
)


@dataclass(frozen=True)
class _Tenure:
    """A time in which a tool had one slug."""

    account_id: int
    tool_id: int
    slug: str | None  # None if the audit log does not have it
    start: datetime
    end: datetime


def upgrade() -> None:
    columns: list[sa.Column[Any]] = [
        sa.Column("tool_id", BigInt, nullable=True),
        sa.Column("sent", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("replayed", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("waited_for", sa.Text(), nullable=True),
        sa.Column("approval_id", BigInt, nullable=True),
        sa.Column("resumed_seq", sa.Integer(), nullable=True),
    ]
    for column in columns:
        op.add_column("calls", column)
    op.add_column("challenges", sa.Column("tool_id", BigInt, nullable=True))
    conn = op.get_bind()
    for statement in _BACKFILLS:
        op.execute(statement)
    _assign_tools(conn)
    for names in (["account_id", "tool_id", "id"], ["account_id", "tool_id", "outcome", "id"]):
        op.create_index(f"ix_calls_{'_'.join(names)}", "calls", names)
    for statement in _BACKFILLS_BY_TOOL:
        op.execute(statement)
    _link_waits(conn)


def _assign_tools(conn: sa.Connection) -> None:
    """Give each call to the tool that had its name at its time, as the audit log tells."""

    def assign(tenure: _Tenure, slug: str) -> None:
        named = _c.account_id == tenure.account_id, _c.tool == slug, _c.tool_id.is_(None)
        update = _calls.update().where(*named, _c.at.between(tenure.start, tenure.end))
        conn.execute(update.values(tool_id=tenure.tool_id))

    # Earlier holders of a name go first, since the start of a tenure may be unknown.
    tenures = sorted(_tenures(conn), key=lambda each: each.end)
    for tenure in tenures:
        if tenure.slug:
            assign(tenure, tenure.slug)
    # What a conversation sent came from a saved tool. If only one can have had the name, it did.
    left = sa.select(_c.account_id, _c.tool, sa.func.min(_c.at), sa.func.max(_c.at))
    left = left.where(_c.tool_id.is_(None), _c.sent, _c.conversation_id.is_not(None))
    nameless = [each for each in tenures if not each.slug]
    for account_id, slug, first, last in conn.execute(left.group_by(_c.account_id, _c.tool)).all():
        own = (each for each in nameless if each.account_id == account_id)
        if len(fitting := [e for e in own if e.start <= first and last <= e.end]) == 1:
            assign(fitting[0], slug)


def _tenures(conn: sa.Connection) -> Iterator[_Tenure]:
    """The audit log does not have the creation of the demo's tools."""
    names = sa.text("SELECT id, account_id, slug, created_at FROM tools")
    present = {row.id: row for row in conn.execute(names.columns(created_at=Moment))}
    audit = sa.text(
        "SELECT account_id, at, event, subject, details FROM audit "
        "WHERE event IN ('tool.created', 'tool.updated', 'tool.deleted') ORDER BY id"
    )
    events = defaultdict(list)
    for row in conn.execute(audit.columns(at=Moment, details=sa.JSON)):
        events[row.details["tool_id"]].append(row)
    for id in {*present, *events}:
        tool, own = present.get(id), events[id]
        account_id = (tool or own[0]).account_id
        slug, start = None, tool.created_at if tool else _EARLIEST
        for each in own:
            if each.event == "tool.created":
                start = min(start, each.at) if tool else each.at
            elif "slug" in each.details.get("changed", ()):
                yield _Tenure(account_id, id, slug, start, each.at)
                start = each.at
            slug = each.subject
        end = _LATEST if tool else own[-1].at
        yield _Tenure(account_id, id, tool.slug if tool else slug, start, end)


def _link_waits(conn: sa.Connection) -> None:
    """Find each waiting call's request, and the call that it went on as."""
    later = sa.text(
        "SELECT seq, body FROM entries WHERE conversation_id = :conversation_id AND seq > :call_seq"
        " AND kind IN ('tool_call', 'verification') ORDER BY seq"
    )
    for row in conn.execute(sa.select(_calls).where(_c.waited_for.is_not(None))).all():
        call = row._asdict()
        entries = {seq: json.loads(body) for seq, body in conn.execute(later, call)}
        if request := _request_of(conn, call):
            found = [seq for seq, body in entries.items() if body.get("approval_id") == request]
        else:
            # Past the call's own offer, a proof is followed at once by the server's call.
            ends = [s for s, body in entries.items() if body.get("status") in ("offered", "proven")]
            proofs = [seq for seq in ends[1:2] if entries[seq]["status"] == "proven"]
            found = [seq + 1 for seq in proofs if "tool" in entries.get(seq + 1, ())]
        links = {"approval_id": request, "resumed_seq": min(found, default=None)}
        conn.execute(_calls.update().where(_c.id == call["id"]).values(links))


def _request_of(conn: sa.Connection, call: dict[str, Any]) -> int | None:
    """A call that asked for what was already pending made no request of its own."""
    earlier = sa.text(
        "SELECT id, call_seq, arguments FROM approvals WHERE conversation_id = :conversation_id"
        " AND call_seq <= :call_seq AND decider = :waited_for AND tool_id = :tool_id"
    )
    fits = (
        (seq == call["call_seq"], call["arguments"].items() <= arguments.items(), id)
        for id, seq, arguments in conn.execute(earlier.columns(arguments=sa.JSON), call)
    )
    return max(fits, default=(False, False, None))[-1]
