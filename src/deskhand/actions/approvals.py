"""Stores approvals: requests that wait for the customer's yes or staff's consent."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from uuid import UUID

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.actions.calls import ValidCall
from deskhand.actions.facts import GatheredFacts
from deskhand.actions.outcome_notices import UnsentRequest
from deskhand.actions.similarity import fingerprint
from deskhand.actions.summary import (
    QUESTION_SENTENCES,
    Wording,
    build_details,
    build_summary,
    for_wordings,
    render_list,
)
from deskhand.actions.tables import approvals
from deskhand.actions.verdicts import Wait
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
    names_for_consent,
)
from deskhand.conversations.phrasebook import Phrasebook, load_phrasebook
from deskhand.conversations.sentences import SentenceKey
from deskhand.conversations.tables import ASSISTANT_MAY_SPEAK, conversations, entries
from deskhand.language.localized import Localized, choose, variants
from deskhand.tools.tables import tools

_EXPIRY_MINUTES = {"customer": 60, "staff": 3 * 24 * 60}
_MAX_LOG_ENDS = 100

_a = approvals.c
_SAME_REQUEST = sa.exists().where(tools.c.id == _a.tool_id, tools.c.request_revision <= _a.revision)
_TAKEN_OVER = sa.exists().where(
    entries.c.conversation_id == _a.conversation_id,
    entries.c.seq > _a.call_seq,
    entries.c.kind == "owner_change",
) | sa.exists().where(conversations.c.id == _a.conversation_id, ~ASSISTANT_MAY_SPEAK).correlate(
    approvals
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
class HeldCall:
    """A call that has to wait, with the facts that its request is worded from."""

    call: ValidCall
    wait: Wait
    gathered: GatheredFacts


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
    confirmation: str | None  # as the tool's template gave it
    rules: list[str]  # the messages of the broken rules that staff would overrule
    consented: bool  # the customer has said yes, and it now waits for staff
    also: list[str]  # the tools of the other requests in its list
    log_ends: JsonObject
    wording: JsonObject | None  # for notices
    question: JsonObject | None  # what the summary is worded from
    language: str | None  # of the summary and the confirmation

    @property
    def labels(self) -> tuple[str, ...]:
        """The tool's names for customers, beginning with the one that was shown."""
        if (label := self.request.wording.label) == self.title:
            return ()
        return tuple(dict.fromkeys([choose(label, self.language), *variants(label).values()]))

    @property
    def names(self) -> tuple[str, ...]:
        return names_for_consent(self.title, self.tool, self.also, self.labels)

    def shows(self, confirmation: Localized | None) -> bool:
        """Return whether a confirmation reads as this one does, in the language that was shown."""
        if not isinstance(confirmation, dict):
            return confirmation == self.confirmation
        if self.language in confirmation:
            return confirmation[self.language] == self.confirmation
        return self.confirmation in confirmation.values()

    @property
    def request(self) -> UnsentRequest:
        likeness = self.likeness or self.fingerprint
        wording = Wording.load(self.wording, self.title, self.details)
        return UnsentRequest(self.tool, self.tool_id, self.title, wording, likeness)


_COLUMNS = dict(_a.items()) | {
    "conversation_uuid": conversations.c.uuid,
    "by": _a.decider,
    "status": _STATUS,
    "reason": _REASON,
}
_ROWS = sa.select(*(_COLUMNS[f.name] for f in fields(Approval))).join_from(approvals, conversations)
_IS_OWN_APPROVAL = _a.listed_in.is_(None)
_APPROVALS = _ROWS.where(_IS_OWN_APPROVAL)


def create(conn: sa.Connection, conversation: Conversation, held: Sequence[HeldCall]) -> list[int]:
    """Store one approval for the calls, and return the id of each one's row.

    Several calls are one list. One row is the approval, and the others are listed in it.
    """
    phrasebook = load_phrasebook(conn, conversation.id)
    rows = [_build_row(conversation, each, phrasebook) for each in held]
    # A repeat needs a more explicit yes, and so does a list that has one.
    main = next((row for row in rows if row["repeats"]), rows[0])
    main["also"] = [row["tool"] for row in rows if row is not main]
    if main["decider"] == "customer":
        _word(rows, main, phrasebook, QUESTION_SENTENCES)
    else:
        _word(rows, main, phrasebook.for_staff(), ())
    expiry = {"expires_at": min(row["expires_at"] for row in rows)}
    if main["decider"] == "staff":
        main["log_ends"] = _read_log_ends(conn, conversation)
    insert = approvals.insert().returning(approvals.c.id)
    id = conn.execute(insert, main | expiry).scalar_one()
    _log_change(conn, replace(load(conn, id), status="pending", reason=None))
    listed = expiry | {"listed_in": id}
    return [id if row is main else conn.execute(insert, row | listed).scalar_one() for row in rows]


def _word(
    rows: Sequence[JsonObject],
    main: JsonObject,
    phrasebook: Phrasebook,
    keys: Sequence[SentenceKey],
) -> Phrasebook:
    """Give the rows their summaries, in a language that they share with these sentences."""
    questions = [Wording(**row["question"]) for row in rows]
    if len(rows) > 1 and main["repeats"]:
        keys = [*keys, "listed_again"]
    book = for_wordings(phrasebook, questions, *keys)
    for row, question in zip(rows, questions, strict=True):
        confirmation = question.confirmation and book.choose(question.confirmation)
        row.update(summary=question.render(book), confirmation=confirmation, language=book.language)
    if len(rows) > 1:
        again = f"\n{book.say('listed_again')}"
        main["summary"] = render_list(
            [e["summary"] + (again if e["repeats"] else "") for e in rows]
        )
    return book


def word_question(
    conn: sa.Connection, approval: Approval, keys: Sequence[SentenceKey]
) -> tuple[str, Phrasebook]:
    """Return the summary for a question with these sentences, and the phrasebook for them.

    If its language has changed, the summary is stored anew, since consent is to what was shown.
    """
    phrasebook = load_phrasebook(conn, approval.conversation_id)
    if approval.question is None:
        return approval.summary, phrasebook.for_message(*keys)
    rows = {each.id: dict(vars(each)) for each in list_requests(conn, approval)}
    book = _word(list(rows.values()), rows[approval.id], phrasebook, keys)
    if rows[approval.id]["summary"] != approval.summary or book.language != approval.language:
        for id, row in rows.items():
            shown = {name: row[name] for name in ("summary", "confirmation", "language")}
            conn.execute(approvals.update().filter_by(id=id).values(shown))
    return rows[approval.id]["summary"], book


def _read_log_ends(conn: sa.Connection, conversation: Conversation) -> JsonObject:
    c = conversations.c
    theirs = sa.select(c.id, c.last_seq).where(c.id.in_(conversations_of_person(conversation)))
    newest = theirs.order_by((c.id + 0).desc()).limit(_MAX_LOG_ENDS)
    return {str(id): seq for id, seq in conn.execute(newest)}


def _build_row(conversation: Conversation, held: HeldCall, phrasebook: Phrasebook) -> JsonObject:
    call, by, gathered = held.call, held.wait.on, held.gathered
    arguments = call.arguments | call.bound(conversation)
    # The tool's time for the customer's yes would be too short for staff who come after it.
    is_by_rule = by == "staff" and call.policy.approval == "customer"
    minutes = (not is_by_rule and call.policy.safety.approval_minutes) or _EXPIRY_MINUTES[by]
    shown = arguments, gathered.ruling.confirmation, gathered.id_names
    question = build_summary(call.spec, call.policy, *shown, for_customer=by == "customer")
    wording = build_details(call.spec, call.policy, call.arguments, gathered.id_names)
    return {
        "account_id": conversation.account_id,
        "conversation_id": conversation.id,
        "call_seq": call.seq,
        "decider": by,
        "tool": call.spec.name,
        "tool_id": call.policy.tool_id,
        "revision": call.policy.revision,
        "title": call.spec.title,
        "fingerprint": fingerprint(arguments),
        "question": question.dump(),
        "arguments": arguments,
        "likeness": call.likeness,
        "details": wording.render_details(for_wordings(phrasebook, [wording])),
        "wording": wording.dump(),
        "repeats": held.wait.repeats,
        "rules": list(gathered.ruling.staff_reasons) if by == "staff" else [],
        "consented": held.wait.consented,
        "expires_at": clock.now() + timedelta(minutes=minutes),
    }


def set_status(
    conn: sa.Connection,
    approval: Approval,
    status: ApprovalStatus,
    who: str | None = None,
    reason: LapseReason | None = None,
) -> Approval:
    rows = approvals.update().where(_with_listed(approval))
    conn.execute(rows.values(status=status, decided_by=who, reason=reason))
    _log_change(conn, changed := replace(approval, status=status, decided_by=who, reason=reason))
    return changed


def _log_change(conn: sa.Connection, a: Approval) -> None:
    state = a.id, a.by, a.status, a.tool, a.summary, a.decided_by, a.reason
    change = ApprovalChange(*state, bool(a.repeats), tuple(a.also), a.title, a.labels)
    log.append(conn, a.conversation_id, change)


def _with_listed(approval: Approval) -> sa.ColumnElement[bool]:
    in_its_list = (_a.id == approval.id) | (_a.listed_in == approval.id)
    return (_a.conversation_id == approval.conversation_id) & in_its_list


def list_requests(conn: sa.Connection, approval: Approval) -> list[Approval]:
    """Return the requests that an approval stands for, in the order of their calls."""
    if not approval.also:
        return [approval]
    query = _ROWS.where(_with_listed(approval)).order_by(_a.call_seq)
    found = (Approval(*row) for row in conn.execute(query))
    return [replace(each, status=approval.status, reason=approval.reason) for each in found]


def load(conn: sa.Connection, id: int) -> Approval:
    """Return an approval, or a request in one's list. Only `find` checks who may see it."""
    return _get_one(conn, _a.id == id)


def load_whole(conn: sa.Connection, id: int) -> Approval:
    """Return the approval that a request is part of, which is itself unless it is listed."""
    listed_in = conn.scalar(sa.select(_a.listed_in).filter_by(id=id))
    return load(conn, listed_in or id)


def find(conn: sa.Connection, actor: Actor, id: int) -> Approval:
    return _get_one(conn, _a.id == id, _IS_OWN_APPROVAL, store.visible_to(actor))


def list_pending(conn: sa.Connection, conversation_id: int) -> list[Approval]:
    query = _APPROVALS.where(_a.conversation_id == conversation_id, _STATUS == "pending")
    return [Approval(*row) for row in conn.execute(query.order_by(_a.id))]


def list_undecided(conn: sa.Connection, conversation_id: int) -> list[Approval]:
    """Return the requests that are stored as pending, even if their time is up by now."""
    query = _APPROVALS.where(_a.conversation_id == conversation_id, _a.status == "pending")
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
    here = [e.body for e in own if isinstance(e.body, Message) and not e.body.interim]
    c, e = conversations.c, entries.c
    is_active, is_later = c.updated_at >= approval.created_at, e.at >= approval.created_at
    if ends := approval.log_ends:  # unlike times, they hold if the clock is set back
        seqs = {int(id): seq for id, seq in ends.items()}
        is_active |= c.id >= min(seqs)
        past_end = e.seq > sa.case(seqs, value=e.conversation_id, else_=0)
        is_later = sa.case((e.conversation_id >= min(seqs), past_end), else_=is_later)
    others = conversations_of_person(conversation).where(c.id != conversation.id, is_active)
    elsewhere = log.latest_messages(conn, e.conversation_id.in_(others), is_later)
    return here, [each for each in elsewhere if not each.interim]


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
    query = sa.select(_a.id).where(_a.status == "pending", _STATUS != "pending", _IS_OWN_APPROVAL)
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
    row = conn.execute(_ROWS.where(*conditions)).first()
    if row is None:
        raise NotFound("There is no such approval.")
    return Approval(*row)
