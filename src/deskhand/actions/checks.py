"""Decides whether a call may be sent. `CHECKS`, at the end, says which checks apply, and when."""

from collections.abc import Callable
from datetime import timedelta

import sqlalchemy as sa

from deskhand.actions import ledger, verdicts
from deskhand.actions.calls import Origin, ValidCall
from deskhand.actions.facts import Facts
from deskhand.actions.verdicts import ALLOW, Allow, Replay, Verdict, Wait
from deskhand.base import clock
from deskhand.conversations import log
from deskhand.conversations.entries import Settlement
from deskhand.tools.health import is_paused
from deskhand.tools.tables import calls

MAX_WRITES = 50  # for a tool without max_calls
_CAP_PERIOD = timedelta(days=1)  # a messenger's conversation can go on for years

Check = Callable[[ValidCall, Facts], Verdict]


def judge(call: ValidCall, facts: Facts) -> Verdict:
    """Return the first verdict that holds the call back, or Allow."""
    for check, origins in CHECKS:
        if call.origin in origins and not isinstance(verdict := check(call, facts), Allow):
            return verdict
    return ALLOW


def assistant_still_answers(_: ValidCall, facts: Facts) -> Verdict:
    """Refuse once staff have stepped in, unless they approved the call themselves."""
    conversation, approval = facts.conversation, facts.approval
    if approval:
        ours = approval.by == "staff" or conversation.owner == "assistant"
        return ALLOW if ours else verdicts.NOT_OURS
    if conversation.awaits_assistant:
        return ALLOW
    ours = conversation.owner == "assistant" and conversation.status == "open"
    return verdicts.BEHIND_ANOTHER if ours else verdicts.NOT_OURS


def same_as_approved(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse a request that differs from the one that a person agreed to."""
    approval, policy = facts.approval, call.policy
    assert approval
    same = (approval.tool_id, approval.revision) == (policy.tool_id, policy.revision)
    return ALLOW if same else verdicts.EDITED


def identity_proven(call: ValidCall, facts: Facts) -> Verdict:
    """Require the proof that the tool asks for, and offer a code where one would give it."""
    safety = call.policy.safety
    lacking = {
        source
        for name, source in safety.bound.items()
        if facts.bound[name] is None and isinstance(source, str)
    }
    if not lacking and (facts.conversation.contact.verified or not safety.requires_verified):
        return ALLOW
    by_code = facts.gathered.can_mail and lacking <= {"contact.email"}
    return Wait("email_code") if by_code else verdicts.UNPROVEN


def values_grounded(_: ValidCall, facts: Facts) -> Verdict:
    names = facts.gathered.ungrounded
    return verdicts.not_grounded(names) if names else ALLOW


def not_already_sent(_: ValidCall, facts: Facts) -> Verdict:
    """Replay an action that is in doubt, or that the model repeats right after its success."""
    action, conversation = facts.identical, facts.conversation
    if action is None or facts.retries_unknown:
        return ALLOW
    if action.unsettled or (
        not facts.approval and ledger.just_done(facts.conn, conversation, action)
    ):
        result = ledger.stored_result(facts.conn, conversation.id, action.call_seq)
        return Replay(result or verdicts.INTERRUPTED)
    return ALLOW


def nothing_in_doubt(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse beside an unknown write of the same tool, as this may be it in other words."""
    blocked = call.spec.writes and not facts.retries_unknown and ledger.unsettled(facts.conn, call)
    return verdicts.BLOCKED if blocked else ALLOW


def not_overtaken(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse a write that was drafted without the latest message, or without staff's finding."""
    if not call.spec.writes or facts.retries_unknown:
        return ALLOW
    if facts.conversation.due_seq > call.seq:
        return verdicts.OVERTAKEN
    later = log.read(facts.conn, call.conversation_id, call.seq, log.MAX_ENTRIES_READ)
    settled = any(isinstance(e.body, Settlement) and e.body.tool == call.spec.name for e in later)
    return verdicts.SETTLED_MEANWHILE if settled else ALLOW


def within_cap(call: ValidCall, facts: Facts) -> Verdict:
    cap, since = call.policy.safety.max_calls, clock.now() - _CAP_PERIOD
    if facts.retries_unknown or not (cap or call.spec.writes):
        return ALLOW
    if call.spec.writes:
        sent = ledger.count_since(facts.conn, call, since)
    else:
        reads = sa.select(sa.func.count()).where(
            calls.c.conversation_id == call.conversation_id,
            calls.c.tool == call.spec.name,
            calls.c.outcome.in_(("ok", "failed")),
            calls.c.at > since,
        )
        sent = facts.conn.execute(reads).scalar_one()
    return verdicts.CAPPED if sent >= (cap or MAX_WRITES) else ALLOW


def not_paused(call: ValidCall, facts: Facts) -> Verdict:
    """Spare a backend that keeps failing. A transcript goes out anyway, as nobody waits for it."""
    tool_id = call.policy.tool_id
    if not tool_id or facts.retries_unknown or call.entry.trigger == "conversation_end":
        return ALLOW
    return verdicts.PAUSED if is_paused(facts.conn, tool_id) else ALLOW


def customer_consents(call: ValidCall, facts: Facts) -> Verdict:
    """Ask the customer if the tool says so, for a repeat, and for a weak model's write."""
    if facts.approval or facts.retries_unknown:
        return ALLOW
    again = facts.identical is not None and facts.identical.outcome == "ok"
    unsure = again or (call.spec.writes and call.entry.step.guided)
    return Wait("customer", again) if unsure or call.policy.safety.approval == "customer" else ALLOW


def staff_approve(call: ValidCall, facts: Facts) -> Verdict:
    approved = facts.retries_unknown or (facts.approval and facts.approval.by == "staff")
    return Wait("staff") if call.policy.safety.approval == "staff" and not approved else ALLOW


# In order. Nobody is asked for consent to a call that a check above would refuse.
CHECKS: tuple[tuple[Check, set[Origin]], ...] = (
    (assistant_still_answers, {"model", "approval"}),
    (same_as_approved, {"approval"}),
    (identity_proven, {"model", "trigger"}),
    (values_grounded, {"model"}),
    (not_already_sent, {"model", "approval"}),
    (nothing_in_doubt, {"model", "approval"}),
    (not_overtaken, {"model"}),
    (within_cap, {"model"}),
    (not_paused, {"model", "trigger"}),
    (customer_consents, {"model", "approval"}),
    (staff_approve, {"model", "approval"}),
)
