"""Adds to a call's trace what the call waited for, and what became of it."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any, Literal, get_args

import sqlalchemy as sa

from deskhand.actions import approvals, challenges
from deskhand.actions.calls import OpenCall
from deskhand.base import clock
from deskhand.base.pagination import Page, PageRequest
from deskhand.conversations import log
from deskhand.conversations.entries import (
    ApprovalStatus,
    Decider,
    LapseReason,
    Outcome,
    Verification,
)
from deskhand.tools import traces
from deskhand.tools.tables import calls
from deskhand.tools.traces import Trace, TraceFilter, WaitsFor

_c = calls.c


@dataclass(frozen=True)
class CallWait:
    on: WaitsFor
    status: ApprovalStatus | Literal["proven"]
    reason: LapseReason | None = None
    next_call_id: int | None = None  # the call that it went on as, once that has ended
    next_outcome: Outcome | None = None  # None also while that call waits in its turn


@dataclass(frozen=True)
class Call(Trace):
    wait: CallWait | None


@dataclass(frozen=True)
class ContactOffer:
    """A call for which the customer was asked to share their phone number."""

    call_seq: int
    tool_id: int | None
    at: datetime


def find_contact_offer(conn: sa.Connection, conversation_id: int) -> ContactOffer | None:
    """Return the conversation's latest offer, whatever became of it."""
    query = sa.select(_c.call_seq, _c.tool_id, _c.at).order_by(_c.call_seq.desc()).limit(1)
    waited = query.filter_by(conversation_id=conversation_id, waited_for="shared_contact")
    row = conn.execute(waited).first()
    return ContactOffer(*row) if row else None


def link_approval(conn: sa.Connection, call: OpenCall, approval_id: int) -> None:
    """Link a waiting call's trace to its approval. Calls that ask for the same share one."""
    this = calls.update().filter_by(conversation_id=call.conversation_id, call_seq=call.seq)
    conn.execute(this.values(approval_id=approval_id))


def link_resumed_call(
    conn: sa.Connection, conversation_id: int, call_seq: int, approval_id: int | None, seq: int
) -> None:
    """Link the traces of the calls that waited to the call at `seq`, which takes their place."""
    which = _c.approval_id == approval_id if approval_id else _c.call_seq == call_seq
    waiting = _c.waited_for.is_not(None), _c.resumed_seq.is_(None)
    update = calls.update().where(_c.conversation_id == conversation_id, which, *waiting)
    conn.execute(update.values(resumed_seq=seq))


def list_calls(
    conn: sa.Connection, account_id: int, only: TraceFilter, window: PageRequest
) -> Page[Call]:
    return traces.list_calls(conn, account_id, only, window).map(partial(_with_wait, conn))


def get_call(conn: sa.Connection, account_id: int, call_id: int) -> Call:
    return _with_wait(conn, traces.get_call(conn, account_id, call_id))


def _with_wait(conn: sa.Connection, trace: Trace) -> Call:
    wait = _load_wait(conn, trace.id) if trace.outcome == "refused" else None
    return Call(**vars(trace), wait=wait)


def _load_wait(conn: sa.Connection, call_id: int) -> CallWait | None:
    columns = _c.conversation_id, _c.call_seq, _c.waited_for, _c.approval_id, _c.resumed_seq
    row = conn.execute(sa.select(*columns).filter_by(id=call_id)).first()
    if row is None or row.waited_for is None:
        return None
    if row.resumed_seq:
        return _resumed_wait(conn, row)
    if row.waited_for == "email_code":
        return _email_code_wait(conn, row.conversation_id, row.call_seq)
    if row.waited_for == "shared_contact":
        return _shared_contact_wait(conn, row.conversation_id, row.call_seq)
    if row.approval_id is None:
        return CallWait(row.waited_for, "lapsed")
    approval = approvals.load(conn, row.approval_id)
    return CallWait(row.waited_for, approval.status, approval.reason)


def _resumed_wait(conn: sa.Connection, row: sa.Row[*tuple[Any, ...]]) -> CallWait:
    wait = CallWait(row.waited_for, "approved" if row.waited_for in get_args(Decider) else "proven")
    where = {"conversation_id": row.conversation_id, "call_seq": row.resumed_seq}
    later = conn.execute(sa.select(_c.id, _c.outcome, _c.waited_for).filter_by(**where)).first()
    if later is None:
        return wait
    outcome = None if later.waited_for else later.outcome
    return replace(wait, next_call_id=later.id, next_outcome=outcome)


def _shared_contact_wait(conn: sa.Connection, conversation_id: int, call_seq: int) -> CallWait:
    if log.find_seq(conn, conversation_id, Verification.shared(call_seq)):
        return CallWait("shared_contact", "proven")
    offer = find_contact_offer(conn, conversation_id)
    if offer is None or offer.call_seq != call_seq:
        return CallWait("shared_contact", "lapsed", "replaced")
    is_open = clock.now() < offer.at + challenges.OFFER_LIFETIME
    return CallWait("shared_contact", "pending" if is_open else "expired")


def _email_code_wait(conn: sa.Connection, conversation_id: int, call_seq: int) -> CallWait:
    challenge = challenges.load(conn, conversation_id)
    if challenge and challenge.call_seq == call_seq:
        return CallWait("email_code", "pending" if challenge.accepts_address else "expired")
    later = (e.body for e in log.read_all(conn, conversation_id, call_seq))
    steps = [
        body.status
        for body in later
        if isinstance(body, Verification) and body.method == "email_code"
    ]
    # The first offer is this call's own.
    if next((step for step in steps[1:] if step in ("offered", "proven")), None) == "proven":
        return CallWait("email_code", "proven")
    return CallWait("email_code", "lapsed", "replaced")
