"""Decides whether a call may go ahead. A call that may not gets its result here.

A write is entered in the ledger in the transaction that found it allowed.
"""

from dataclasses import dataclass, replace
from datetime import timedelta

import sqlalchemy as sa

from deskhand.actions import approvals, consent, ledger, proof, refusals, triggers
from deskhand.actions.calls import Request
from deskhand.actions.grounding import ungrounded
from deskhand.actions.ledger import Action
from deskhand.actions.results import stored_result
from deskhand.base import clock
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Decider, Settlement
from deskhand.conversations.sentences import VoiceFor
from deskhand.tools.health import is_paused
from deskhand.tools.safety import bound_value
from deskhand.tools.seam import CallContext, Result
from deskhand.tools.tables import calls

MAX_WRITES = 50  # for a tool without max_calls
_CAP_PERIOD = timedelta(days=1)  # a messenger's conversation can go on for years


@dataclass(frozen=True)
class Admitted:
    arguments: JsonObject
    context: CallContext


@dataclass(frozen=True)
class Checks:
    voice_for: VoiceFor
    can_mail: bool

    def admit(self, conn: sa.Connection, request: Request) -> Admitted | Result:
        open_call = request.open_call
        conversation = (store.lock if request.spec.writes else store.load)(
            conn, open_call.conversation_id
        )
        if action_id := open_call.call.action_id:
            return _sent_again(conn, conversation, request, ledger.load(conn, action_id))
        if open_call.call.trigger != "model":
            return self._triggered(conn, conversation, request)
        if approval_id := open_call.call.approval_id:
            approval = approvals.load(conn, approval_id)
            if approval.by == "customer" and conversation.owner != "assistant":
                return refusals.NOT_OURS
            if (approval.tool_id, approval.revision) != (
                request.rules.tool_id,
                request.rules.revision,
            ):
                return refusals.EDITED
            approved = replace(request, arguments=approval.arguments)
            return self._once(conn, conversation, approved, approval.by)
        if not conversation.awaits_assistant:
            ours = conversation.owner == "assistant" and conversation.status == "open"
            return refusals.BEHIND_ANOTHER if ours else refusals.NOT_OURS
        completed = self._for_the_right_person(conn, conversation, request)
        if isinstance(completed, Result):
            return completed
        return self._once(conn, conversation, completed, None)

    def _triggered(
        self, conn: sa.Connection, conversation: Conversation, request: Request
    ) -> Admitted | Result:
        """The log makes such a call once, and the customer is asked for nothing."""
        call, tool_id = request.open_call.call, request.rules.tool_id
        request = replace(request, arguments=triggers.arguments_for(conn, conversation.id, call))
        completed = replace(self, can_mail=False)._for_the_right_person(conn, conversation, request)
        if isinstance(completed, Result):
            return completed
        if call.trigger == "conversation_start" and tool_id and is_paused(conn, tool_id):
            return refusals.PAUSED
        return _sent(conn, conversation, completed)

    def _for_the_right_person(
        self, conn: sa.Connection, conversation: Conversation, request: Request
    ) -> Request | Result:
        safety = request.rules.safety
        bound = {name: bound_value(source, conversation) for name, source in safety.bound.items()}
        lacking = [
            source
            for name, source in safety.bound.items()
            if bound[name] is None and isinstance(source, str)
        ]
        if lacking or (safety.requires_verified and not conversation.contact.verified):
            if not self.can_mail or set(lacking) - {"contact.email"}:
                return refusals.UNPROVEN
            return replace(
                refusals.PROOF_OFFERED,
                effect=lambda conn, now, _: proof.offer(
                    conn, now, request.open_call, self.voice_for(conn, now)
                ),
            )
        if safety.grounded and (
            names := ungrounded(safety.grounded, request.arguments, log.recent(conn, conversation))
        ):
            return refusals.ungrounded(names)
        return replace(request, arguments=request.arguments | bound)

    def _once(
        self,
        conn: sa.Connection,
        conversation: Conversation,
        request: Request,
        consented: Decider | None,
    ) -> Admitted | Result:
        twin = ledger.latest_twin(conn, request) if request.spec.writes else None
        if twin and twin.unsettled and request.rules.safety.idempotent and not twin.resolution:
            return _sent_again(conn, conversation, request, twin)
        if twin and (twin.unsettled or (not consented and _just_done(conn, conversation, twin))):
            return stored_result(conn, conversation.id, twin.call_seq) or refusals.INTERRUPTED
        if request.spec.writes and ledger.unsettled(conn, request):
            return refusals.BLOCKED
        if not consented and (hindrance := _hindrance(conn, conversation, request)):
            return hindrance
        again = twin is not None and twin.outcome == "ok"
        if by := _whose_consent(request, consented, again):
            return replace(
                refusals.ASKING[by],
                effect=lambda conn, now, _: consent.ask(
                    conn, now, request, by, self.voice_for(conn, now), again=again
                ),
            )
        # A second try keeps the key, in case the failed one took effect after all.
        if twin and twin.outcome == "failed" and twin.call_seq > conversation.answered_seq:
            return _sent_again(conn, conversation, request, twin)
        return _sent(conn, conversation, request)


def _sent(conn: sa.Connection, conversation: Conversation, request: Request) -> Admitted:
    key = ledger.enter(conn, conversation, request) if request.spec.writes else None
    return Admitted(request.arguments, CallContext(conversation.account_id, conversation, key))


def _sent_again(
    conn: sa.Connection, conversation: Conversation, request: Request, action: Action
) -> Admitted:
    key = ledger.enter_again(conn, action, request.open_call.seq)
    return Admitted(action.arguments, CallContext(conversation.account_id, conversation, key))


def _just_done(conn: sa.Connection, conversation: Conversation, action: Action) -> bool:
    """Not if another write followed and the customer then wrote again, as in 2, 3, "no, 2"."""
    return (
        action.outcome == "ok"
        and action.resolution != "done"
        and action.call_seq > conversation.answered_seq
        and not ledger.any_done_between(
            conn, conversation.id, action.call_seq, conversation.due_seq
        )
    )


def _hindrance(conn: sa.Connection, conversation: Conversation, request: Request) -> Result | None:
    if request.spec.writes and conversation.due_seq > request.open_call.seq:
        return refusals.OVERTAKEN
    if request.spec.writes and _settled_meanwhile(conn, request):
        return refusals.SETTLED_MEANWHILE
    if _over_cap(conn, request):
        return refusals.CAPPED
    if request.rules.tool_id and is_paused(conn, request.rules.tool_id):
        return refusals.PAUSED
    return None


def _settled_meanwhile(conn: sa.Connection, request: Request) -> bool:
    """The model wrote this call in doubt, so it may be the settled write in other words."""
    call = request.open_call
    later = log.read(conn, call.conversation_id, call.seq, log.MAX_ENTRIES_READ)
    return any(isinstance(e.body, Settlement) and e.body.tool == request.spec.name for e in later)


def _over_cap(conn: sa.Connection, request: Request) -> bool:
    cap, since = request.rules.safety.max_calls, clock.now() - _CAP_PERIOD
    if request.spec.writes:
        return ledger.count_since(conn, request, since) >= (cap or MAX_WRITES)
    if cap is None:
        return False
    sent = sa.select(sa.func.count()).where(
        calls.c.conversation_id == request.open_call.conversation_id,
        calls.c.tool == request.spec.name,
        calls.c.outcome.in_(("ok", "failed")),
        calls.c.at > since,
    )
    return conn.execute(sent).scalar_one() >= cap


def _whose_consent(request: Request, consented: Decider | None, again: bool) -> Decider | None:
    """Where both are needed, the customer is asked first."""
    rule = request.rules.safety.approval
    unsure = request.spec.writes and (again or request.open_call.call.step.guided)
    if consented is None and (rule == "customer" or unsure):
        return "customer"
    return "staff" if rule == "staff" and consented != "staff" else None
