"""Stores and words approvals: requests that wait for the customer's yes or staff's consent."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.actions.calls import ValidCall
from deskhand.actions.outcome_notices import UnsentRequest
from deskhand.actions.similarity import fingerprint
from deskhand.actions.tables import approvals
from deskhand.base import clock
from deskhand.base.errors import NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.schema import Moment
from deskhand.conversations import log, store
from deskhand.conversations.contacts import conversations_of_person
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import (
    ApprovalChange,
    ApprovalStatus,
    Decider,
    LapseReason,
    Message,
)
from deskhand.conversations.phrasebook import Phrasebook, load_phrasebook
from deskhand.conversations.tables import conversations, entries
from deskhand.tools.interface import ToolPolicy
from deskhand.tools.tables import tools

_EXPIRY_MINUTES = {"customer": 60, "staff": 3 * 24 * 60}
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
# With these, a value could pose as another line, or be read backwards.
_LAYOUT_CHARACTERS = re.compile(r"[\s\x00-\x1f\u202a-\u202e\u2066-\u2069]+")
_WORD_BREAK = re.compile(r"[_\-\s]+|(?<=[a-z])(?=[A-Z])")
_MAX_DETAILS = 20
_MAX_DETAIL_LENGTH = 120
_CUSTOMERS_OWN = ("contact.email", "contact.phone", "contact.name")

_a = approvals.c
_SAME_REQUEST = sa.exists().where(tools.c.id == _a.tool_id, tools.c.request_revision <= _a.revision)
_TAKEN_OVER = sa.exists().where(
    entries.c.conversation_id == _a.conversation_id,
    entries.c.seq > _a.call_seq,
    entries.c.kind == "owner_change",
)
_EXPIRED = _a.expires_at <= sa.bindparam("now", callable_=clock.now, type_=Moment)
# Computed on each reading, so that nobody can approve before the periodic task has noticed.
_REASON = sa.case(
    (_a.status != "pending", _a.reason),
    (_EXPIRED, sa.null()),
    (~_SAME_REQUEST, "tool_changed"),
    ((_a.decider == "customer") & _TAKEN_OVER, "taken_over"),
)
_STATUS = sa.case(
    (_a.status != "pending", _a.status),
    (_EXPIRED, "expired"),
    (_REASON.is_not(None), "lapsed"),
    else_="pending",
)


@dataclass(frozen=True)
class Approval:
    """One request for consent. Its `status` is computed on reading, so an expiry shows at once."""

    id: int
    conversation_id: int
    conversation_uuid: UUID
    call_seq: int
    by: Decider
    status: ApprovalStatus
    tool: str
    tool_id: int
    revision: int
    title: str
    fingerprint: str
    summary: str
    arguments: JsonObject  # with the bound ones
    created_at: datetime
    expires_at: datetime
    decided_by: str | None
    reason: LapseReason | None
    likeness: str | None
    details: str
    repeats: int | None

    @property
    def names(self) -> tuple[str, str]:
        return self.title, self.tool

    @property
    def request(self) -> UnsentRequest:
        likeness = self.likeness or self.fingerprint
        return UnsentRequest(self.tool, self.tool_id, self.title, self.details, likeness)


_COLUMNS = dict(_a.items()) | {
    "conversation_uuid": conversations.c.uuid,
    "by": _a.decider,
    "status": _STATUS,
    "reason": _REASON,
}
_APPROVALS = sa.select(*(_COLUMNS[f.name] for f in fields(Approval))).join_from(
    approvals, conversations
)


def create(
    conn: sa.Connection,
    conversation: Conversation,
    call: ValidCall,
    by: Decider,
    repeats: int | None,
) -> Approval:
    arguments = call.arguments | call.bound(conversation)
    phrasebook = load_phrasebook(conn, conversation.id)
    minutes = call.policy.safety.approval_minutes or _EXPIRY_MINUTES[by]
    values = {
        "account_id": conversation.account_id,
        "conversation_id": conversation.id,
        "call_seq": call.seq,
        "decider": by,
        "tool": call.spec.name,
        "tool_id": call.policy.tool_id,
        "revision": call.policy.revision,
        "title": call.spec.title,
        "fingerprint": fingerprint(arguments),
        "summary": _render_summary(call, arguments, phrasebook, for_customer=by == "customer"),
        "arguments": arguments,
        "likeness": call.likeness,
        "details": render_details(call.arguments, call.policy, phrasebook),
        "repeats": repeats,
        "expires_at": clock.now() + timedelta(minutes=minutes),
    }
    insert = approvals.insert().returning(approvals.c.id)
    approval = load(conn, conn.execute(insert, values).scalar_one())
    _log_change(conn, replace(approval, status="pending", reason=None))
    return approval


def set_status(
    conn: sa.Connection,
    approval: Approval,
    status: ApprovalStatus,
    who: str | None = None,
    reason: LapseReason | None = None,
) -> Approval:
    row = approvals.update().filter_by(id=approval.id)
    conn.execute(row.values(status=status, decided_by=who, reason=reason))
    _log_change(conn, changed := replace(approval, status=status, decided_by=who, reason=reason))
    return changed


def _log_change(conn: sa.Connection, a: Approval) -> None:
    change = ApprovalChange(
        a.id, a.by, a.status, a.tool, a.summary, a.decided_by, a.reason, bool(a.repeats)
    )
    log.append(conn, a.conversation_id, change)


def load(conn: sa.Connection, id: int) -> Approval:
    """Return an approval without checking who may see it, which `find` does."""
    return _get_one(conn, _a.id == id)


def find(conn: sa.Connection, actor: Actor, id: int) -> Approval:
    return _get_one(conn, _a.id == id, store.visible_to(actor))


def list_pending(conn: sa.Connection, conversation_id: int) -> list[Approval]:
    query = _APPROVALS.where(_a.conversation_id == conversation_id, _STATUS == "pending")
    return [Approval(*row) for row in conn.execute(query.order_by(_a.id))]


def list_pending_for_person(conn: sa.Connection, conversation: Conversation) -> list[Approval]:
    """Return what waits in a conversation, and what waits for staff in the person's others."""
    theirs = _a.conversation_id.in_(conversations_of_person(conversation))
    reachable = (_a.conversation_id == conversation.id) | (_a.decider == "staff")
    query = _APPROVALS.where(theirs, reachable, _STATUS == "pending")
    return sorted((Approval(*row) for row in conn.execute(query)), key=lambda each: each.id)


def messages_since(conn: sa.Connection, approval: Approval) -> tuple[list[Message], list[Message]]:
    """Return the messages since a request: in its conversation, and in the person's others."""
    conversation = store.load(conn, approval.conversation_id)
    own = log.read_all(conn, conversation.id, approval.call_seq)
    others = conversations_of_person(conversation).where(
        conversations.c.id != conversation.id, conversations.c.updated_at >= approval.created_at
    )
    here = [entry.body for entry in own if isinstance(entry.body, Message)]
    return here, log.messages_since(conn, others, approval.created_at)


def count_pending(
    conn: sa.Connection, account_id: int, assistant_id: int | None = None
) -> dict[int, int]:
    """Return how many requests wait, by the id of their tool."""
    waiting = _a.status == "pending", _a.account_id == account_id, _STATUS == "pending"
    query = sa.select(_a.tool_id, sa.func.count()).where(*waiting).group_by(_a.tool_id)
    if assistant_id:
        query = query.join(conversations).where(conversations.c.assistant_id == assistant_id)
    return dict(conn.execute(query).all())


def lapse_warning(count: int) -> str:
    return f"Requests that wait for approval, and that lapse with this change: {count}."


def list_overdue(conn: sa.Connection) -> list[int]:
    """Return the ids of requests that have expired or lapsed but are still stored as pending."""
    query = sa.select(_a.id).where(_a.status == "pending", _STATUS != "pending")
    return list(conn.scalars(query.limit(1000)))


def list_approvals(
    conn: sa.Connection,
    actor: Actor,
    window: PageRequest,
    conversation: UUID | None = None,
    status: ApprovalStatus | None = None,
    by: Decider | None = None,
) -> Page[Approval]:
    query = _APPROVALS.where(_a.account_id == actor.account_id, store.visible_to(actor))
    if conversation:
        query = query.where(conversations.c.uuid == conversation)
    if status:
        query = query.where(_a.status.in_(("pending", status)), _STATUS.in_([status]))
    if by:
        query = query.where(_a.decider == by)
    return fetch_page(conn, query, _a.id, window).map(lambda row: Approval(*row))


def _get_one(conn: sa.Connection, *conditions: sa.ColumnElement[bool]) -> Approval:
    row = conn.execute(_APPROVALS.where(*conditions)).first()
    if row is None:
        raise NotFound("There is no such approval.")
    return Approval(*row)


def _render_summary(
    call: ValidCall, arguments: JsonObject, phrasebook: Phrasebook, *, for_customer: bool
) -> str:
    """Return the title and every value. A customer is not shown internal ones that are bound."""
    bound = call.policy.safety.bound
    shown = {
        name: value
        for name, value in arguments.items()
        if not (for_customer and name in bound and bound[name] not in _CUSTOMERS_OWN)
    }
    lines = _lines(shown, {"properties": call.policy.properties}, (), phrasebook)
    return "\n".join(
        [call.spec.title, *(_LAYOUT_CHARACTERS.sub(" ", line).strip() for line in lines)]
    )


def render_details(arguments: JsonObject, policy: ToolPolicy, phrasebook: Phrasebook) -> str:
    """Return the lines that tell this request from others. No bound value is among them."""
    known = policy.properties.keys() - policy.safety.bound.keys()
    shown = {name: value for name, value in arguments.items() if name in known}
    lines = islice(_lines(shown, {"properties": policy.properties}, (), phrasebook), _MAX_DETAILS)
    flat = (_LAYOUT_CHARACTERS.sub(" ", line).strip() for line in lines)
    return "\n".join(
        f"{e[:_MAX_DETAIL_LENGTH]}…" if len(e) > _MAX_DETAIL_LENGTH else e for e in flat
    )


def _lines(value: Any, schema: Any, path: tuple[str, ...], phrasebook: Phrasebook) -> Iterator[str]:
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(value, dict) and (value or not path):
        for name, child in value.items():
            part = schema.get("properties", {}).get(name)
            yield from _lines(child, part, (*path, _label(name, part)), phrasebook)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for number, item in enumerate(value, 1):
            numbered = (*path[:-1], f"{path[-1]} {number}")
            yield from _lines(item, schema.get("items"), numbered, phrasebook)
    else:
        items = value if isinstance(value, list) else [value]
        shown = ", ".join(_readable(item, phrasebook) for item in items)
        yield f"{', '.join(path)}: {shown or '–'}"


def _label(name: str, schema: Any) -> str:
    if isinstance(schema, dict) and schema.get("title"):
        return str(schema["title"])
    return _WORD_BREAK.sub(" ", name).strip().capitalize()


def _readable(value: Any, phrasebook: Phrasebook) -> str:
    if isinstance(value, bool):
        return phrasebook.say("yes" if value else "no")
    if isinstance(value, str) and (match := _DATE.fullmatch(value)):
        with suppress(ValueError, OverflowError):
            if match[1]:
                return phrasebook.format_moment(datetime.fromisoformat(value))
            return phrasebook.format_day(date.fromisoformat(value))
    if isinstance(value, float) and phrasebook.standard_language == "de":
        return str(value).replace(".", ",")
    return "" if value is None else str(value)
