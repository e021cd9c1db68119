"""Ends a call: stores its result, closes its action and tells the customer, in one transaction."""

from dataclasses import dataclass, replace
from functools import cached_property

import sqlalchemy as sa

from deskhand.actions import approvals, call_history, ledger, outcome_notices, triggers, waiting
from deskhand.actions.approvals import Approval, render_details
from deskhand.actions.calls import OpenCall, ValidCall
from deskhand.actions.ledger import Action
from deskhand.actions.outcome_notices import UnsentRequest, notice_for_unknown, notice_for_unsent
from deskhand.actions.similarity import is_amendment, likeness
from deskhand.actions.verdicts import TAKEN_OVER, Refuse, Replay, Wait
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Note, ToolResult, Unsent
from deskhand.conversations.events import emit_event
from deskhand.conversations.ownership import flag_for_staff
from deskhand.conversations.phrasebook import SentenceKey, load_phrasebook
from deskhand.tools.circuit_breaker import record_outcome
from deskhand.tools.interface import Result, Tool
from deskhand.tools.traces import WaitsFor, record_call
from deskhand.tools.truncation import truncate_text

TURN_BUDGET = 48_000  # characters, for all results of one turn
_ALWAYS_SHOWN = 400  # characters of each result, even past the budget
_STILL_UNKNOWN = "This attempt failed. It is still not known whether the earlier one took effect."

CallEnding = Result | Refuse | Wait | Replay  # a Result if the call was sent


def to_result(ending: CallEnding) -> Result:
    return ending if isinstance(ending, Result) else ending.result


def store_result(
    conn: sa.Connection, call: OpenCall, tool: Tool | None, ending: CallEnding, is_last: bool
) -> None:
    """Store how a call ended. This happens exactly once, whoever owns the conversation by then."""
    conversation = store.lock(conn, call.conversation_id)
    if not log.find_seq(conn, conversation.id, ToolResult.once(call.seq)):
        _ResultWriter(conn, conversation, call, tool, ending, is_last).store()


@dataclass(frozen=True)
class _ResultWriter:
    """Writes the end of one call. `store` picks the method for the way in which it ended."""

    conn: sa.Connection
    conversation: Conversation
    call: OpenCall
    tool: Tool | None
    ending: CallEnding
    is_last: bool  # of its step

    def store(self) -> None:
        call, tool, ending = self.call, self.tool, self.ending
        if tool and tool.policy.tool_id:
            record_outcome(self.conn, tool.policy.tool_id, to_result(ending))
        if action := self._action:
            self._close_action(action, to_result(ending))
        elif isinstance(ending, Result):
            self._append(ending)
            if ending.effect and self.conversation.awaits_assistant:
                ending.effect(self.conn, self.conversation, call.seq)
        elif isinstance(ending, Wait) and self.conversation.is_with_assistant:
            self._hold(ending)
        elif isinstance(ending, Replay):
            self._replay(ending)
        else:
            self._refuse(TAKEN_OVER if isinstance(ending, Wait) else ending)

    def _close_action(self, action: Action, result: Result) -> None:
        conn, conversation, entry = self.conn, self.conversation, self.call.entry
        in_doubt = action.doubted or action.outcome == "unknown"
        if in_doubt and result.outcome not in ("ok", "unknown"):
            result = replace(result, outcome="unknown", text=f"{result.text}\n{_STILL_UNKNOWN}")
        changes: dict[str, object] = {"outcome": result.outcome}
        if result.outcome == "unknown":
            changes |= {"resolution": None, "settled_by": None}  # it can be settled once more
        elif result.outcome != "ok" and entry.trigger == "conversation_end":
            changes |= triggers.changes_after_failure(action, result)
        if entry.trigger == "model" and not action.details:
            changes["details"] = self._details()
        ledger.update(conn, action.id, **changes)
        action = ledger.load(conn, action.id)
        if entry.trigger != "model":  # the customer did not ask for it
            self._append(result)
            self._alert_staff(action)
            return
        notice = outcome_notices.notice_for_action(conn, conversation, action)
        self._append(result, action.title, told=None if result.receipt else notice.text)
        self._alert_staff(action)
        notice = replace(notice, text=result.receipt or notice.text)
        outcome_notices.tell(conn, conversation, notice, self.call.seq)
        if not action.unsettled:
            outcome_notices.tell_other_conversations(conn, action)

    def _alert_staff(self, action: Action) -> None:
        conn, conversation = self.conn, self.conversation
        is_theirs = self._approved_by_staff or conversation.owner == "staff"
        if action.outcome == "unknown":
            warning = f"It is not known whether {action.tool} took effect. Check in your system."
            log.append(conn, conversation.id, Note("system", warning, alarming=True))
            about = {"action_id": action.id, "tool": action.tool, "title": action.title}
            emit_event(conn, conversation.id, "unknown_outcome", **about)
        elif action.needs_review:
            warning = f"{action.tool} did not get this conversation. Send it again, or give up."
            log.append(conn, conversation.id, Note("system", warning, alarming=True))
        elif action.outcome != "ok" and self.call.entry.trigger == "model" and is_theirs:
            flag_for_staff(conn, conversation)

    def _hold(self, wait: Wait) -> None:
        call = self.call
        assert isinstance(call, ValidCall)
        # The customer may never enter a code, and must then be told that nothing was sent.
        unsent = self._unsent(()) if wait.on == "email_code" else None
        self._append(wait.result, unsent=unsent, waits_for=wait.on)
        conversation = store.load(self.conn, call.conversation_id)
        waiting.hold(self.conn, conversation, call, wait, self.is_last)

    def _replay(self, replay: Replay) -> None:
        action = replay.action
        if action.unsettled:
            self._append_and_tell(replay.result, action.title, self._unknown_notice(action))
        else:
            self._append(replay.result, action.title)

    def _refuse(self, refusal: Refuse) -> None:
        """Store a refusal. Tell the customer now, unless the model may still correct it."""
        conn, conversation, approval = self.conn, self.conversation, self._approval
        if approval and self._approved_by_staff and refusal.for_staff:
            self._append(Wait("staff").result, waits_for="staff")
            call_history.link_approval(conn, self.call, approval.id)
            waiting.return_to_queue(conn, conversation, approval, refusal.for_staff, self.is_last)
            return
        request = self._request(refusal.faulty or ())
        may_follow = refusal.faulty is not None and conversation.owner == "assistant"
        if request is None:
            self._append(refusal.result)
        elif may_follow and not self._approved_by_staff:
            self._append(refusal.result, unsent=self._unsent(refusal.faulty or ()))
        else:
            notice = self._unsent_notice(request, refusal.action)
            self._append_and_tell(refusal.result, request.title, notice)
        if self._approved_by_staff:
            flag_for_staff(conn, conversation)

    def _unsent_notice(self, request: UnsentRequest, in_doubt: Action | None) -> Message:
        if in_doubt and is_amendment(in_doubt.arguments, self.call.entry.arguments):
            return self._unknown_notice(in_doubt)  # it is that one in other words
        key: SentenceKey = "action_blocked" if in_doubt else "action_not_sent"
        return notice_for_unsent(self.conn, self.conversation, request, key)

    def _unknown_notice(self, action: Action) -> Message:
        return notice_for_unknown(self.conn, self.conversation, action, self._details())

    def _append(
        self,
        result: Result,
        title: str | None = None,
        told: str | None = None,
        unsent: Unsent | None = None,
        waits_for: WaitsFor | None = None,
    ) -> None:
        conn, conversation, call = self.conn, self.conversation, self.call
        result = _within_budget(conn, conversation, result)
        if unsent and self.tool:
            title = self.tool.spec.title
            if conversation.untold_from is None:
                store.update(conn, conversation.id, untold_from=call.entry.step.saw)
        entry = ToolResult(
            call.entry.call_id,
            call.seq,
            result.outcome,
            result.text,
            result.prose,
            action=title,
            rejected=result.rejected,
            told=told,
            unsent=unsent,
        )
        log.append(conn, conversation.id, entry, ToolResult.once(call.seq))
        record_call(
            conn,
            account_id=conversation.account_id,
            conversation_id=conversation.id,
            call_seq=call.seq,
            tool=call.entry.tool,
            arguments=call.entry.arguments,
            result=result,
            tool_id=self._tool_id,
            # The first result of a write that a crash cut short is no repetition.
            replayed=isinstance(self.ending, Replay) and not self._action,
            waited_for=waits_for,
        )

    def _append_and_tell(self, result: Result, title: str, notice: Message) -> None:
        self._append(result, title, notice.text)
        outcome_notices.tell(self.conn, self.conversation, notice, self.call.seq)

    @cached_property
    def _action(self) -> Action | None:
        if action_id := self.call.entry.action_id:
            return ledger.lock(self.conn, action_id)
        action = ledger.find_for_call(self.conn, self.conversation.id, self.call.seq)
        return action and ledger.lock(self.conn, action.id)

    def _request(self, faulty: tuple[str, ...]) -> UnsentRequest | None:
        """Describe the call for a notice, if it is a write that the customer asked for."""
        call, tool = self.call, self.tool
        if call.entry.trigger != "model" or (tool and not tool.spec.writes):
            return None
        if self._approval or not tool:
            return self._approval.request if self._approval else None
        alike = call.likeness if isinstance(call, ValidCall) else likeness(call.entry.arguments)
        spec, details = tool.spec, self._details(faulty)
        return UnsentRequest(spec.name, tool.policy.tool_id, spec.title, details, alike)

    def _unsent(self, faulty: tuple[str, ...]) -> Unsent | None:
        request = self._request(faulty)
        return Unsent(request.details, request.likeness, faulty) if request else None

    def _details(self, faulty: tuple[str, ...] = ()) -> str:
        """Render the call's values for a notice, without the faulty ones, which may be anything."""
        call, phrasebook = self.call, load_phrasebook(self.conn, self.conversation.id)
        if isinstance(call, ValidCall):
            return render_details(call.arguments, call.policy, phrasebook)
        fitting = {k: v for k, v in call.entry.arguments.items() if k not in faulty}
        return render_details(fitting, self.tool.policy, phrasebook) if self.tool else ""

    @property
    def _tool_id(self) -> int | None:
        """The tool that was meant, even if another has taken its name since."""
        meant = self._action or self._approval
        return meant.tool_id if meant else self.tool.policy.tool_id if self.tool else None

    @property
    def _approved_by_staff(self) -> bool:
        return self._approval is not None and self._approval.by == "staff"

    @cached_property
    def _approval(self) -> Approval | None:
        id = self.call.entry.approval_id
        return approvals.load(self.conn, id) if id else None


def _within_budget(conn: sa.Connection, conversation: Conversation, result: Result) -> Result:
    if len(result.text) <= _ALWAYS_SHOWN:
        return result
    spent = log.size_after(conn, conversation.id, "tool_result", conversation.answered_seq)
    room = max(TURN_BUDGET - spent, _ALWAYS_SHOWN)
    return replace(result, text=truncate_text(result.text, room))
