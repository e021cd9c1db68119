"""Makes unknown outcomes of the writes that a backup shows as unfinished.

The earlier server may have sent any of them. Each gets the key that it had there, or would have
been given, and only staff can send it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo

import sqlalchemy as sa

from deskhand.actions import approvals, call_history, checks, ledger
from deskhand.actions.approvals import Approval
from deskhand.actions.calls import OpenCall, ValidCall
from deskhand.actions.facts import GatheredFacts, build_trigger_arguments
from deskhand.actions.file_arguments import resolve_files
from deskhand.actions.restore_points import MAY_HAVE_LEFT
from deskhand.actions.results import EndedCall, HandOver, store_results
from deskhand.actions.tables import NEEDS_FOLLOW_UP, actions
from deskhand.actions.verdicts import RESTORED, Allow, Replay
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log, store
from deskhand.conversations.entries import ToolCall, ToolResult
from deskhand.tools.arguments.validation import InvalidArguments, validate_arguments
from deskhand.tools.compiled import StoredTool

_UNCONFIRMED = "The backup does not show that the customer confirmed it."
_UNAPPROVED = "The backup does not show that staff approved it."
_UNCOMPARED = "The backup does not show that its confirmation still held when it was to be sent."
_OTHER_KEY = "The backup is of an older version, which may have used another Idempotency-Key."

_a = actions.c


def hold_recorded(conn: sa.Connection) -> None:
    """Hold the writes that wait for a retry or for staff, either of which may have come since."""
    unnoted = actions.update().where(NEEDS_FOLLOW_UP, _a.restore_note.is_(None))
    conn.execute(unnoted.values(restore_note=MAY_HAVE_LEFT))
    retried = actions.update().where(_a.retry_at.is_not(None))
    conn.execute(retried.values(outcome="unknown", retry_at=None))


def count_held(conn: sa.Connection) -> int:
    held = NEEDS_FOLLOW_UP, _a.restore_note.is_not(None)
    return conn.execute(sa.select(sa.func.count()).where(*held)).scalar_one()


@dataclass(frozen=True)
class WriteHolder:
    """Holds the open calls and waiting requests of one conversation."""

    conn: sa.Connection
    tools: Sequence[StoredTool]
    zone: tzinfo
    hand_over: HandOver
    had_random_keys: bool  # the backup's version did not derive them yet

    def hold_call(self, call: OpenCall) -> None:
        """End an open call as unknown if it could have been sent as a write."""
        conn, entry = self.conn, call.entry
        tool = next((each for each in self.tools if each.slug == entry.tool), None)
        valid = tool and self._validate(call, tool)
        action = ledger.find_for_call(conn, call.conversation_id, call.seq)
        if entry.action_id:
            action = ledger.load(conn, entry.action_id)
        if action:
            ledger.update(conn, action.id, restore_note=MAY_HAVE_LEFT)
            self._end(valid or call, tool, Replay(RESTORED, action))
        elif tool and tool.spec.writes and valid:
            self._record(valid, tool, self._list_doubts(valid))
        elif tool and tool.spec.writes and entry.trigger == "model":
            # It could not be sent like this. A corrected call may have been, so there is no notice.
            result = ToolResult(entry.call_id, call.seq, "refused", RESTORED.text)
            log.append(conn, call.conversation_id, result, ToolResult.once(call.seq))

    def hold_approval(self, approval: Approval) -> bool:
        """End a waiting request, and hold its writes. Return whether it had any."""
        conn, id = self.conn, approval.conversation_id
        approvals.set_status(conn, approval, "lapsed", reason="restored")
        doubts = [_UNCONFIRMED] if approval.by == "customer" else [_UNAPPROVED, *approval.rules]
        writes = {tool.id: tool for tool in self.tools if tool.spec.writes}
        held = [each for each in approvals.list_requests(conn, approval) if each.tool_id in writes]
        saw = store.load(conn, id).last_seq
        for request in held:
            tool, asked = writes[request.tool_id], log.entry_at(conn, id, request.call_seq).body
            assert isinstance(asked, ToolCall)
            step = replace(asked.step, saw=saw, opaque=None, text="")
            entry = ToolCall(ToolCall.new_id(), tool.slug, asked.arguments, step, None, request.id)
            seq = log.append(conn, id, entry)
            call_history.link_resumed_call(conn, id, request.call_seq, request.id, seq)
            own = tool.policy.without_bound(request.arguments)
            call = ValidCall(id, seq, entry, tool.spec, tool.policy, own)
            self._record(call, tool, doubts, request.arguments)
        return bool(held)

    def _validate(self, call: OpenCall, tool: StoredTool) -> ValidCall | None:
        """Return the call with its arguments checked, unless they or the proof would stop it."""
        entry, arguments = call.entry, {}
        if tool.policy.safety.trigger != entry.trigger or entry.unreadable is not None:
            return None
        if entry.trigger == "model":
            own = tool.policy.without_bound(entry.arguments)
            try:
                arguments = validate_arguments(tool.spec, own, self.zone)
                arguments = resolve_files(
                    self.conn, call.conversation_id, arguments, tool.policy.files
                )
            except InvalidArguments:
                return None
        valid = ValidCall(call.conversation_id, call.seq, entry, tool.spec, tool.policy, arguments)
        is_proven = isinstance(checks.identity_proven(valid, self._facts(valid)), Allow)
        return valid if is_proven else None

    def _facts(self, call: ValidCall) -> checks.Facts:
        gathered = GatheredFacts(supplied=build_trigger_arguments(self.conn, call))
        return checks.Facts(self.conn, store.load(self.conn, call.conversation_id), call, gathered)

    def _list_doubts(self, call: ValidCall) -> list[str]:
        """Return a sentence for each consent that the call may still have lacked."""
        if call.entry.trigger != "model":
            return []
        facts = self._facts(call)
        asks = (checks.repeat_is_wanted, checks.customer_consents)
        is_confirmed = all(isinstance(check(call, facts), Allow) for check in asks)
        by_staff = facts.approval and facts.approval.by == "staff"
        doubts = [] if is_confirmed else [_UNCONFIRMED]
        if facts.approval and facts.approval.confirmation and call.policy.safety.lookups:
            doubts.append(_UNCOMPARED)  # a fee may have changed since the yes
        return [*doubts, _UNAPPROVED] if call.policy.may_wait_for_staff and not by_staff else doubts

    def _record(
        self, call: ValidCall, tool: StoredTool, doubts: list[str], asked: JsonObject | None = None
    ) -> None:
        conn, facts = self.conn, self._facts(call)
        if isinstance(replay := checks.not_already_sent(call, facts), Replay):
            self._end(call, tool, replay)
            return
        other_key = [_OTHER_KEY] if self.had_random_keys else []
        note = " ".join([MAY_HAVE_LEFT, *other_key, *doubts])
        arguments = facts.arguments if asked is None else asked
        action = ledger.record_held(
            conn, facts.conversation, call, arguments, facts.identical, note
        )
        self._end(call, tool, Replay(RESTORED, action))

    def _end(self, call: OpenCall, tool: StoredTool | None, ending: Replay) -> None:
        store_results(self.conn, [EndedCall(call, tool, ending)], self.hand_over, is_last=True)
