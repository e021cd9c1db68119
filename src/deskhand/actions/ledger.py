"""The ledger of writes. Each is recorded before it is sent, so a crash cannot send it twice."""

from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from deskhand.actions.calls import ValidCall
from deskhand.actions.idempotency_keys import next_key
from deskhand.actions.similarity import fingerprint
from deskhand.actions.summary import Wording
from deskhand.actions.tables import actions
from deskhand.base import clock
from deskhand.base.jobs.queue import jobs
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log
from deskhand.conversations.contacts import conversations_of_person
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Outcome, Resolution, ToolResult
from deskhand.conversations.ownership import TurnDue
from deskhand.language.localized import with_stand_in
from deskhand.tools.interface import Result
from deskhand.tools.tables import tools

_MAX_MATCHES = 50
_LONGEST_ATTEMPT = timedelta(minutes=2)
_EPOCH = datetime.fromtimestamp(0, UTC)  # unlike IS NOT NULL, a range always uses the index


@dataclass(frozen=True)
class Action:
    """One intended change. It keeps one idempotency key, however often it is attempted."""

    id: int
    conversation_id: int
    call_seq: int  # of the latest attempt
    tool: str
    tool_id: int | None
    revision: int
    title: str
    details: str
    arguments: JsonObject
    outcome: Outcome | None  # None while it is under way, and after a crash
    idempotency_key: str
    doubted: bool  # an earlier attempt's outcome was unknown, so a later failure proves nothing
    resolution: Resolution | None
    attempts: int
    retry_at: datetime | None
    needs_review: bool
    also_tell: list[int]  # the ids of other conversations that were told that it is unknown
    created_at: datetime
    restore_note: str | None  # set if it may have been sent after a backup that was restored
    wording: JsonObject | None

    @property
    def unsettled(self) -> bool:
        """Whether it is under way, or its outcome is unknown."""
        return self.outcome in (None, "unknown")


_a = actions.c
_ACTIONS = sa.select(*(_a[field.name] for field in fields(Action)))
_OF_CALL = _ACTIONS.where(
    _a.conversation_id == sa.bindparam("conversation"), _a.call_seq == sa.bindparam("seq")
)
_UNSETTLED = _a.outcome.is_(None) | (_a.outcome == "unknown")


def record(
    conn: sa.Connection,
    conversation: Conversation,
    call: ValidCall,
    arguments: JsonObject,
    identical: Action | None,
    subjects: list[str],
) -> tuple[JsonObject, str]:
    """Record an attempt, and return its arguments and key. An action keeps its key until `ok`."""
    earlier = identical if identical and identical.outcome != "ok" else None
    id, tool_id = conversation.id, call.policy.tool_id
    attempt: JsonObject = {"conversation_id": id, "call_seq": call.seq, "attempted_at": clock.now()}
    attempt["subjects"] = subjects
    is_here = earlier and (earlier.conversation_id, earlier.tool_id) == (id, tool_id)
    if earlier and (earlier.unsettled or call.origin == "resend" or is_here):
        update(conn, earlier.id, **attempt, **_changes_for_next_attempt(earlier, call))
        return earlier.arguments, earlier.idempotency_key
    key = earlier.idempotency_key if earlier else next_key(conn, conversation, call, arguments)
    values = {
        "account_id": conversation.account_id,
        "tool": call.spec.name,
        "tool_id": tool_id,
        "revision": call.policy.revision,
        "title": call.spec.title,
        "wording": Wording(with_stand_in(call.policy.labels.label, call.spec.title)).dump(),
        "arguments": arguments,
        "fingerprint": fingerprint(arguments),
        "likeness": call.likeness,
        "idempotency_key": key,
    }
    conn.execute(actions.insert(), values | attempt)
    return arguments, key


def record_held(
    conn: sa.Connection,
    conversation: Conversation,
    call: ValidCall,
    arguments: JsonObject,
    identical: Action | None,
    note: str,
) -> Action:
    """Record an attempt that the server before a restore may have made. Only staff can send it."""
    record(conn, conversation, call, arguments, identical, [])
    action = find_for_call(conn, conversation.id, call.seq)
    assert action
    update(conn, action.id, restore_note=note)
    return action


def _changes_for_next_attempt(action: Action, call: ValidCall) -> JsonObject:
    values: JsonObject = {"outcome": None, "doubted": action.unsettled, "restore_note": None}
    if not action.unsettled:
        values |= {"attempts": action.attempts + 1, "revision": call.policy.revision}
    if call.origin in ("model", "approval"):
        values |= {"resolution": None, "settled_by": None}
    if action.conversation_id != call.conversation_id:
        values["also_tell"] = sorted({*action.also_tell, action.conversation_id})
    return values


def update(conn: sa.Connection, action_id: int, /, **values: object) -> None:
    conn.execute(actions.update().filter_by(id=action_id).values(values))


def load(conn: sa.Connection, action_id: int) -> Action:
    return Action(*conn.execute(_ACTIONS.filter_by(id=action_id)).one())


def lock(conn: sa.Connection, action_id: int) -> Action | None:
    """Lock an action for a change. Return None if its conversation was erased."""
    row = conn.execute(_ACTIONS.filter_by(id=action_id).with_for_update()).first()
    return Action(*row) if row else None


def find_for_call(conn: sa.Connection, conversation_id: int, call_seq: int) -> Action | None:
    row = conn.execute(_OF_CALL, {"conversation": conversation_id, "seq": call_seq}).first()
    return Action(*row) if row else None


def find_attempted(conn: sa.Connection, call: ValidCall) -> Action | None:
    """Return the action that a resend or a retry is another attempt at."""
    if call.is_retry:
        return find_for_call(conn, call.conversation_id, call.seq)
    return load(conn, call.entry.action_id) if call.entry.action_id else None


def list_duplicates(
    conn: sa.Connection, conversation: Conversation, call: ValidCall, arguments: JsonObject
) -> list[Action]:
    alike = (_a.likeness == call.likeness) | (_a.fingerprint == fingerprint(arguments))
    return _newest(conn, _MAX_MATCHES, _of_person(conversation), _same_tool(call), alike)


def find_in_doubt(
    conn: sa.Connection, conversation: Conversation, call: ValidCall
) -> Action | None:
    """Return this person's latest write of the same tool that is in doubt.

    One that is under way in another conversation counts once this one has been told of it.
    """
    unsettled = _newest(conn, _MAX_MATCHES, _of_person(conversation), _same_tool(call), _UNSETTLED)
    doubtful = (a for a in unsettled if a.outcome or a.doubted or conversation.id in a.also_tell)
    return next(doubtful, None)


def lock_subjects(conn: sa.Connection, account_id: int, subjects: list[str]) -> None:
    """Serialise the transactions of writes that looked up the same. SQLite serialises all."""
    if conn.dialect.name == "postgresql":
        for subject in sorted(subjects):
            name = f"deskhand subject {account_id} {subject}"
            conn.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(name))))


def select_last_end(account_id: int) -> sa.Select[int]:
    """Select the number of the account's latest ended attempt. Unlike a clock, it never goes back.

    Two that end at once may share a number. Each still has a higher one than any that was read
    before its response came.
    """
    ended = actions.alias("ended").c
    last = sa.func.coalesce(sa.func.max(ended.end_number), 0)
    return sa.select(last).where(ended.account_id == account_id)


def has_overlapping_write(
    conn: sa.Connection, conversation: Conversation, subjects: list[str], last_end: int
) -> bool:
    """Return whether another conversation's write is under way, or has ended after `last_end`.

    It counts if it is the same person's, or has looked up one of the same subjects.
    """
    others = sa.select(_a.subjects, _of_person(conversation).label("theirs")).where(
        _a.account_id == conversation.account_id, _a.conversation_id != conversation.id
    )
    others = others.add_columns(_a.conversation_id, _a.outcome, _a.attempted_at)
    # One statement, so that a write that ends meanwhile is in one of its halves.
    halves = others.where(_a.outcome.is_(None)), others.where(_a.end_number > last_end)
    return any(
        (theirs or set(subjects) & set(its)) and (outcome or not _is_abandoned(conn, id, at))
        for its, theirs, id, outcome, at in conn.execute(sa.union_all(*halves)).all()
    )


def _is_abandoned(conn: sa.Connection, conversation_id: int, attempted_at: datetime | None) -> bool:
    """Return whether a crash left an attempt open that no job will end, as in a terminal chat."""
    if attempted_at and abs(clock.now() - attempted_at) < _LONGEST_ATTEMPT:
        return False
    return not conn.scalar(sa.select(sa.exists().where(jobs.c.key == TurnDue(conversation_id).key)))


def find_duplicate_with_effect(
    conn: sa.Connection, conversation: Conversation, tool_id: int | None, slug: str, likeness: str
) -> Action | None:
    """Return this person's latest near duplicate of a request that took effect, or may have."""
    alike = _of_tool(tool_id, slug), _a.likeness == likeness, _UNSETTLED | (_a.outcome == "ok")
    return next(iter(_newest(conn, 1, _of_person(conversation), *alike)), None)


def is_of_tool(conn: sa.Connection, action_id: int, call: ValidCall) -> bool:
    return bool(_newest(conn, 1, _a.id == action_id, _same_tool(call)))


def count_attempts_since(conn: sa.Connection, call: ValidCall, moment: datetime) -> int:
    recent = _a.conversation_id == call.conversation_id, _a.attempted_at > moment
    its_own = _a.tool_id == call.policy.tool_id
    return conn.scalar(sa.select(sa.func.sum(_a.attempts)).where(its_own, *recent)) or 0


def was_just_done(conn: sa.Connection, conversation: Conversation, action: Action) -> bool:
    """Return whether the action succeeded in this turn, and is still the customer's last wish.

    It is not if another write followed and the customer then wrote again, as in 2, 3, "no, 2".
    """
    if (action.conversation_id, action.outcome) != (conversation.id, "ok"):
        return False
    if action.resolution == "done" or action.call_seq <= conversation.answered_seq:
        return False
    between = _a.call_seq > action.call_seq, _a.call_seq < conversation.due_seq
    return not _newest(conn, 1, _a.conversation_id == conversation.id, _a.outcome == "ok", *between)


def stored_result(conn: sa.Connection, action: Action) -> Result | None:
    id = action.conversation_id
    seq = log.find_seq(conn, id, ToolResult.once(action.call_seq))
    if seq and isinstance(stored := log.entry_at(conn, id, seq).body, ToolResult):
        return Result(stored.outcome, stored.text, stored.prose)
    return None


def list_due_retries(conn: sa.Connection) -> list[int]:
    return list(conn.scalars(_select_due_retries().limit(1000)))


def is_retry_due(conn: sa.Connection, action_id: int) -> bool:
    return conn.scalar(_select_due_retries().where(_a.id == action_id)) is not None


def _select_due_retries() -> sa.Select[int]:
    is_due = (_a.retry_at <= clock.now()) | (_a.attempted_at > clock.horizon())
    return sa.select(_a.id).where(_a.retry_at > _EPOCH, is_due)


def _of_person(conversation: Conversation) -> sa.ColumnElement[bool]:
    return _a.conversation_id.in_(conversations_of_person(conversation))


def _same_tool(call: ValidCall) -> sa.ColumnElement[bool]:
    return _of_tool(call.policy.tool_id, call.spec.name)


def _of_tool(tool_id: int | None, slug: str) -> sa.ColumnElement[bool]:
    """Match a tool's writes, and those of a deleted one of its name.

    A tool that was made anew most likely reaches the same backend, where a write would be double.
    """
    deleted = ~sa.exists().where(tools.c.id == _a.tool_id)
    return (_a.tool_id == tool_id) | ((_a.tool == slug) & deleted)


def _newest(conn: sa.Connection, limit: int, *conditions: sa.ColumnElement[bool]) -> list[Action]:
    # The sum keeps the planner from walking the whole table backwards in search of a match.
    query = _ACTIONS.where(*conditions).order_by((_a.id + 0).desc()).limit(limit)
    return [Action(*row) for row in conn.execute(query)]
