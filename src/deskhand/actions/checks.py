"""The checks that decide whether a call may be sent, and the facts that they judge by.

A check is a function from a call and its `Facts` to a verdict: Allow, Refuse, Wait or Replay. To
add one, write the function and give it a line in `CHECKS`, at the end of this file. Slow work
belongs in `facts.gather`, which runs before the transaction, so that nobody else waits for it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa
from propcache.api import cached_property  # that of Python 3.11 holds a lock during the query

from deskhand.actions import approvals, contact_sharing, ledger, restore_points, verdicts
from deskhand.actions.approvals import Approval
from deskhand.actions.calls import CallOrigin, ValidCall
from deskhand.actions.facts import GatheredFacts
from deskhand.actions.ledger import Action
from deskhand.actions.outcome_notices import is_action_subject
from deskhand.actions.similarity import fingerprint
from deskhand.actions.verdicts import ALLOW, Allow, Replay, Verdict, Wait
from deskhand.base import clock
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Settlement
from deskhand.language.withdrawal import may_be_withdrawal
from deskhand.language.yes_no import only_agrees
from deskhand.tools.circuit_breaker import is_paused
from deskhand.tools.fields.safety import MAX_WRITES
from deskhand.tools.tables import calls

KEY_LIFETIME = timedelta(hours=24)  # backends commonly forget an Idempotency-Key after this
_CAP_PERIOD = timedelta(days=1)  # a chat on a messaging platform can go on for years


@dataclass(frozen=True)
class Facts:
    """All that a check may ask about one call. Each property is read on first use.

    It is valid for one transaction. A write's transaction locks the conversation and its person.
    """

    conn: sa.Connection
    conversation: Conversation
    call: ValidCall
    gathered: GatheredFacts

    @cached_property
    def approval(self) -> Approval | None:
        id = self.call.entry.approval_id
        return approvals.load(self.conn, id) if id else None

    @cached_property
    def arguments(self) -> JsonObject:
        return self.call.arguments | self.gathered.supplied | self.call.bound(self.conversation)

    @cached_property
    def missed(self) -> list[Message]:
        """What the customer sent after the call was drafted or approved."""
        saw = self.call.entry.step.saw
        return list(log.customer_messages_after(self.conn, self.conversation, saw).values())

    @cached_property
    def duplicates(self) -> list[Action]:
        """The person's earlier writes that are the same as this one or nearly so, newest first."""
        if not self.call.spec.writes or self.call.origin not in ("model", "approval"):
            return []
        return ledger.list_duplicates(self.conn, self.conversation, self.call, self.arguments)

    @cached_property
    def identical(self) -> Action | None:
        """The latest action of which this call would be another attempt, or a repeat."""
        call = self.call
        if call.origin in ("resend", "retry_unknown"):
            return ledger.find_attempted(self.conn, call)
        own = fingerprint(call.comparable(self.arguments)) if self.duplicates else None
        same = (a for a in self.duplicates if fingerprint(call.comparable(a.arguments)) == own)
        return next(same, None)

    @property
    def repeats(self) -> int | None:
        """The id of the latest duplicate that succeeded."""
        return next((action.id for action in self.duplicates if action.outcome == "ok"), None)

    @property
    def backend_deduplicates(self) -> bool:
        """Whether the backend would recognise another attempt at the identical action.

        Nothing is assumed of one that a restore holds back, which may not even have had consent.
        """
        action, policy = self.identical, self.call.policy
        return bool(
            action
            and not action.restore_note
            and policy.safety.idempotent
            and action.tool_id == policy.tool_id
            and action.revision >= policy.request_revision
            and clock.now() - action.created_at < KEY_LIFETIME
        )

    @property
    def retries_unknown(self) -> bool:
        """Whether this is a safe second attempt at a write that waits for staff to settle it."""
        action = self.identical
        unsettled = action and action.outcome == "unknown" and not action.resolution
        return bool(unsettled) and self.backend_deduplicates

    @property
    def needs_overruling(self) -> bool:
        """Whether a rule for staff is broken that they have not approved this call against."""
        overruled = self.approval.rules if self.approval else ()
        return not set(self.gathered.ruling.staff_reasons) <= set(overruled)

    @property
    def has_consent(self) -> bool:
        """Whether the customer has said yes to this request, which may wait for staff since."""
        if approval := self.approval:
            return approval.by == "customer" or approval.consented
        ruling, tool_id = self.gathered.ruling, self.call.policy.tool_id
        if not ruling.staff_reasons:
            return False
        reasons = list(ruling.staff_reasons)
        own = tool_id, fingerprint(self.arguments), reasons
        return any(
            each.consented
            and (each.tool_id, each.fingerprint, each.rules) == own
            and each.shows(ruling.confirmation)
            for each in approvals.list_pending(self.conn, self.conversation.id)
        )


Check = Callable[[ValidCall, Facts], Verdict]


def judge(call: ValidCall, facts: Facts) -> Verdict:
    """Run the checks that apply to the call, and return the first verdict that is not Allow."""
    for check, origins in CHECKS:
        if call.origin in origins and not isinstance(verdict := check(call, facts), Allow):
            return verdict
    return ALLOW


def assistant_still_answers(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse once staff have stepped in, unless they approved the call or want a suggestion."""
    if call.scratch and not call.spec.writes:
        return ALLOW
    conversation, approval = facts.conversation, facts.approval
    if approval:
        ours = approval.by == "staff" or conversation.assistant_may_speak
        return ALLOW if ours else verdicts.TAKEN_OVER
    if conversation.awaits_assistant:
        return ALLOW
    return verdicts.EARLIER_CALL_WAITS if conversation.is_with_assistant else verdicts.TAKEN_OVER


def same_as_approved(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse a request that differs from the one that a person agreed to."""
    approval, policy = facts.approval, call.policy
    assert approval
    same_tool = approval.tool_id == policy.tool_id and approval.revision >= policy.request_revision
    same = same_tool and approval.fingerprint == fingerprint(facts.arguments)
    return ALLOW if same else verdicts.DIFFERS_FROM_APPROVED


def same_tool_as_before(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse to resend an action to another tool that has since taken its tool's name."""
    assert facts.identical
    same = facts.identical.tool_id in (None, call.policy.tool_id)
    return ALLOW if same else verdicts.TOOL_REPLACED


def identity_proven(call: ValidCall, facts: Facts) -> Verdict:
    """Require the proof that the tool asks for, and offer a way to give it where there is one."""
    safety = call.policy.safety
    lacking = {
        source
        for name, source in safety.bound.items()
        if facts.arguments[name] is None and str(source).startswith("contact.")
    }
    if not lacking and (facts.conversation.contact.verified or not safety.requires_verified):
        return ALLOW
    if facts.gathered.ruling.missing_proof == "contact.email":
        lacking.add("contact.email")
    return _wait_for_proof(call, facts, lacking) or verdicts.UNPROVEN


def _wait_for_proof(call: ValidCall, facts: Facts, lacking: set[str]) -> Wait | None:
    """Return a way to prove the lacking details, if there is one. Without any, all proof counts."""
    lacking = lacking - {"contact.verified"}
    if call.origin == "model" and contact_sharing.would_help(
        facts.conn, facts.conversation, lacking
    ):
        return Wait("shared_contact")
    return Wait("email_code") if facts.gathered.can_mail and lacking <= {"contact.email"} else None


def values_grounded(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse a value that the model made up. One that may be from a photo needs consent instead."""
    names = facts.gathered.ungrounded
    return verdicts.not_grounded(names) if names and not call.entry.step.saw_images else ALLOW


def not_already_sent(_: ValidCall, facts: Facts) -> Verdict:
    """Replay an action that is in doubt, or that the model repeats right after its success."""
    action, conversation = facts.identical, facts.conversation
    if action is None or facts.retries_unknown:
        return ALLOW
    if facts.approval and facts.approval.by == "staff":
        return ALLOW  # the next checks keep it in their queue
    if action.unsettled and action.conversation_id != conversation.id:
        return Replay(verdicts.UNKNOWN_ELSEWHERE, action)
    if action.unsettled or (
        not facts.approval and ledger.was_just_done(facts.conn, conversation, action)
    ):
        return Replay(ledger.stored_result(facts.conn, action) or verdicts.INTERRUPTED, action)
    return ALLOW


def nothing_in_doubt(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse while a write of the same tool is unknown, as this call may be a rewording."""
    if not call.spec.writes or facts.retries_unknown:
        return ALLOW
    duplicate = next((action for action in facts.duplicates if action.unsettled), None)
    action = duplicate or ledger.find_in_doubt(facts.conn, facts.conversation, call)
    return verdicts.blocked_by(action) if action else ALLOW


def nothing_lost_in_restore(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse a write while staff have yet to check what a restore has lost of this person."""
    is_blocked = call.spec.writes and restore_points.blocks_writes(facts.conn, facts.conversation)
    return verdicts.UNCHECKED_SINCE_RESTORE if is_blocked else ALLOW


def not_overtaken(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse a write if the customer wrote since. After an approval, mere thanks pass."""
    missed = facts.missed if call.spec.writes else []
    if facts.approval:
        missed = [m for m in missed if m.files or not only_agrees(m.text, *facts.approval.names)]
    return verdicts.overtaken(tuple(call.arguments)) if missed else ALLOW


def not_settled_meanwhile(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse a write if an unknown one was settled after it was drafted: it may be the same."""
    if not call.spec.writes:
        return ALLOW
    for entry in log.read_all(facts.conn, call.conversation_id, call.seq):
        match entry.body:
            case Settlement(action_id=id) if ledger.is_of_tool(facts.conn, id, call):
                return verdicts.SETTLED_MEANWHILE
            case Message(subject=str(subject), call_seq=None) if is_action_subject(subject):
                return verdicts.SETTLED_MEANWHILE  # it has ended in another conversation
    return ALLOW


def within_cap(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse once the tool has reached its daily limit of calls in this conversation."""
    cap, since = call.policy.safety.max_calls, clock.now() - _CAP_PERIOD
    if facts.retries_unknown or not (cap or call.spec.writes):
        return ALLOW
    if call.spec.writes:
        sent = ledger.count_attempts_since(facts.conn, call, since)
    else:
        reads = sa.select(sa.func.count()).where(
            calls.c.conversation_id == call.conversation_id,
            calls.c.tool_id == call.policy.tool_id,
            calls.c.outcome.in_(("ok", "failed")) | calls.c.sent,  # a rule may have withheld it
            calls.c.at > since,
        )
        if not call.scratch:  # staff's suggestions take nothing away from the customer
            reads = reads.where(calls.c.call_seq.is_not(None))
        sent = facts.conn.execute(reads).scalar_one()
    return verdicts.CAP_REACHED if sent >= (cap or MAX_WRITES) else ALLOW


def not_paused(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse while the tool is paused for failing. End tools pass, as nobody waits for them."""
    tool_id = call.policy.tool_id
    if not tool_id or facts.retries_unknown or call.entry.trigger == "conversation_end":
        return ALLOW
    return verdicts.PAUSED if is_paused(facts.conn, tool_id) else ALLOW


def rules_hold(call: ValidCall, facts: Facts) -> Verdict:
    """Refuse a call that breaks one of the business's rules, or that they cannot judge."""
    gathered = facts.gathered
    if gathered.ruling.objection is None:
        return ALLOW
    missing = gathered.ruling.missing_proof
    if missing and (wait := _wait_for_proof(call, facts, {missing})):
        return wait
    return verdicts.against_rules(gathered.ruling, gathered.suppliers)


def still_as_shown(_: ValidCall, facts: Facts) -> Verdict:
    """Ask again if the confirmation no longer reads as it did when it was approved."""
    approval, confirmation = facts.approval, facts.gathered.ruling.confirmation
    assert approval
    if confirmation is None or approval.shows(confirmation):
        return ALLOW
    return Wait("customer" if facts.has_consent else "staff", facts.repeats, changed=True)


def repeat_is_wanted(_: ValidCall, facts: Facts) -> Verdict:
    """Ask the customer before repeating a write, unless they consented to this repeat."""
    approval = facts.approval
    consented = approval and approval.repeats == facts.repeats
    if not facts.repeats or facts.retries_unknown or consented:
        return ALLOW
    by_staff = approval and approval.by == "staff"
    return verdicts.DONE_MEANWHILE if by_staff else Wait("customer", facts.repeats)


def customer_consents(call: ValidCall, facts: Facts) -> Verdict:
    """Wait for the customer's yes if the tool requires it, or the model's step does."""
    wanted, step = call.policy.approval, call.entry.step
    step_asks = step.confirm_writes or step.handed_back
    if facts.gathered.follows_question:
        needed = True  # it joins the list, so that the step's writes keep their order
    elif facts.has_consent:
        needed = False
    elif facts.approval:
        needed = wanted == "customer"
    elif facts.retries_unknown and (action := facts.identical):
        # The first consent holds, unless they may have changed their mind since.
        wrote_since = action.conversation_id != call.conversation_id or bool(
            log.customer_texts_after(facts.conn, facts.conversation, action.call_seq)
        )
        needed = wrote_since and (wanted != "none" or step.confirm_writes)
        needed = needed or step.handed_back
    else:
        is_from_photo = bool(facts.gathered.ungrounded)
        needed = wanted == "customer" or (call.spec.writes and step_asks) or is_from_photo
    return Wait("customer", facts.repeats) if needed else ALLOW


def staff_approve(call: ValidCall, facts: Facts) -> Verdict:
    """Wait for staff if the tool or a rule requires it. They overrule only rules that they saw."""
    approved = facts.retries_unknown or (facts.approval and facts.approval.by == "staff")
    needed = (call.policy.approval == "staff" and not approved) or facts.needs_overruling
    return Wait("staff", facts.repeats, facts.has_consent) if needed else ALLOW


def lookups_are_current(call: ValidCall, facts: Facts) -> Verdict:
    """Hold a write back while another of ours may have changed what its lookups read.

    Two refunds in two browser tabs would otherwise both fit into what is left of an order.
    """
    since, subjects = facts.gathered.last_end, facts.gathered.subjects
    if since is None or not call.is_recorded:
        return ALLOW
    ledger.lock_subjects(facts.conn, facts.conversation.account_id, subjects)
    is_stale = ledger.has_overlapping_write(facts.conn, facts.conversation, subjects, since)
    if is_stale and call.is_retry:
        assert facts.identical
        return Replay(verdicts.INTERRUPTED, facts.identical)
    return verdicts.OVERLAPS if is_stale else ALLOW


def safe_to_retry(call: ValidCall, facts: Facts) -> Verdict:
    """Allow a retry in doubt if the backend deduplicates it, and no rule or customer objects."""
    action, trigger = facts.identical, call.entry.trigger
    assert action
    stopped = trigger == "conversation_start" or (
        trigger == "model" and any(may_be_withdrawal(each.text) for each in facts.missed)
    )
    against_rules = facts.gathered.ruling.objection or facts.needs_overruling
    is_safe = facts.backend_deduplicates and not (stopped or against_rules)
    return ALLOW if is_safe else Replay(verdicts.INTERRUPTED, action)


# Each check, with the origins of the calls that it applies to. They run in this order.
# A resend passes few checks, since staff have ordered it or it is an end tool's next try.
CHECKS: tuple[tuple[Check, set[CallOrigin]], ...] = (
    (assistant_still_answers, {"model", "approval"}),
    (identity_proven, {"model", "approval", "trigger"}),
    (same_as_approved, {"approval"}),
    (same_tool_as_before, {"resend"}),
    (values_grounded, {"model"}),
    (not_already_sent, {"model", "approval"}),
    (nothing_in_doubt, {"model", "approval"}),
    (nothing_lost_in_restore, {"model", "approval"}),
    (not_overtaken, {"model", "approval"}),
    (not_settled_meanwhile, {"model"}),
    (within_cap, {"model", "approval"}),
    (not_paused, {"model", "approval", "trigger"}),
    (rules_hold, {"model", "approval", "trigger", "resend"}),
    # Add refusals above this line, so that nobody is asked to agree to a call that is refused.
    (repeat_is_wanted, {"model", "approval"}),
    (still_as_shown, {"approval"}),
    (customer_consents, {"model", "approval"}),
    (staff_approve, {"model", "approval"}),
    (safe_to_retry, {"retry_unknown"}),
    (lookups_are_current, {"model", "approval", "trigger", "resend", "retry_unknown"}),
)
