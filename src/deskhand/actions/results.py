"""Ends a call: stores its result, closes its action and tells the customer, in one transaction.

That happens exactly once, whoever owns the conversation by then.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import sqlalchemy as sa

from deskhand.actions import approvals, ledger, outcome_notices, triggers, wait_log, waiting
from deskhand.actions.approvals import Approval
from deskhand.actions.calls import OpenCall, ValidCall
from deskhand.actions.ledger import Action
from deskhand.actions.outcome_notices import (
    Request,
    Statement,
    about_action,
    about_doubt,
    about_unsent,
)
from deskhand.actions.similarity import amends, likeness
from deskhand.actions.summary import details_of
from deskhand.actions.verdicts import NOT_OURS, Refuse, Replay, Wait
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Note, ToolResult, Unsent
from deskhand.conversations.events import raise_event
from deskhand.conversations.ownership import call_staff
from deskhand.conversations.sentences import Phrasebook, SentenceKey, load_phrasebook
from deskhand.tools.health import note_health
from deskhand.tools.interface import Result, Tool
from deskhand.tools.shortening import shortened_text
from deskhand.tools.traces import WaitsFor, record_call

TURN_BUDGET = 48_000  # characters, for all results of one turn
_ALWAYS_SHOWN = 400
_STILL_UNKNOWN = "This attempt failed. It is still not known whether the earlier one took effect."

Ending = Result | Refuse | Wait | Replay  # a Result if the call was sent


@dataclass(frozen=True)
class Finished:
    call: OpenCall
    tool: Tool | None
    ending: Ending
    is_last: bool  # of its step


def result_of(ending: Ending) -> Result:
    return ending if isinstance(ending, Result) else ending.result


def store_result(conn: sa.Connection, finished: Finished) -> None:
    conversation = store.lock(conn, finished.call.conversation_id)
    if not log.stored_as(conn, conversation.id, ToolResult.once(finished.call.seq)):
        _Conclusion(conn, conversation, finished).store()


class _Conclusion:
    def __init__(self, conn: sa.Connection, conversation: Conversation, finished: Finished) -> None:
        self._conn, self._conversation = conn, conversation
        self._call, self._tool, self._finished = finished.call, finished.tool, finished

    def store(self) -> None:
        call, tool, ending = self._call, self._tool, self._finished.ending
        if tool and tool.policy.tool_id:
            note_health(self._conn, tool.policy.tool_id, result_of(ending))
        if action := self._action:
            self._close(action, result_of(ending))
        elif isinstance(ending, Result):
            self._append(ending)
            if ending.effect and self._conversation.awaits_assistant:
                ending.effect(self._conn, self._conversation, call.seq)
        elif isinstance(ending, Wait) and self._conversation.is_with_assistant:
            self._hold(ending)
        elif isinstance(ending, Replay):
            self._replay(ending)
        else:
            self._refuse(NOT_OURS if isinstance(ending, Wait) else ending)

    def _close(self, action: Action, result: Result) -> None:
        """End an attempt that the ledger has, and say how the action stands."""
        conn, conversation, entry = self._conn, self._conversation, self._call.entry
        in_doubt = action.doubted or action.outcome == "unknown"
        if in_doubt and result.outcome not in ("ok", "unknown"):
            result = replace(result, outcome="unknown", text=f"{result.text}\n{_STILL_UNKNOWN}")
        changes: dict[str, object] = {"outcome": result.outcome}
        if result.outcome == "unknown":
            changes |= {"resolution": None, "settled_by": None}  # it can be settled once more
        elif result.outcome != "ok" and entry.trigger == "conversation_end":
            changes |= triggers.after_failure(action, result)
        if entry.trigger == "model" and not action.details:
            changes["details"] = self._details()
        ledger.change(conn, action.id, **changes)
        action = ledger.load(conn, action.id)
        if entry.trigger != "model":  # the customer did not ask for it
            self._append(result)
            self._alert_staff(action)
            return
        statement = about_action(action, self._phrasebook)
        self._append(result, action.title, told=None if result.receipt else statement.text)
        self._alert_staff(action)
        statement = replace(statement, text=result.receipt or statement.text)
        outcome_notices.tell(conn, conversation, statement, self._call.seq)
        if not action.unsettled:
            outcome_notices.tell_elsewhere(conn, action)

    def _alert_staff(self, action: Action) -> None:
        conn, conversation = self._conn, self._conversation
        is_theirs = self._approved_by_staff or conversation.owner == "staff"
        if action.outcome == "unknown":
            warning = f"It is not known whether {action.tool} took effect. Check in your system."
            log.append(conn, conversation.id, Note("system", warning, alarming=True))
            about = {"action_id": action.id, "tool": action.tool, "title": action.title}
            raise_event(conn, conversation.id, "unknown_outcome", **about)
        elif action.needs_review:
            warning = f"{action.tool} did not get this conversation. Send it again, or give up."
            log.append(conn, conversation.id, Note("system", warning, alarming=True))
        elif action.outcome != "ok" and self._call.entry.trigger == "model" and is_theirs:
            call_staff(conn, conversation)

    def _hold(self, wait: Wait) -> None:
        call = self._call
        assert isinstance(call, ValidCall)
        # No answer may ever come to an offered code.
        unsent = self._unsent(()) if wait.on == "email_code" else None
        self._append(wait.result, unsent=unsent, waits_for=wait.on)
        conversation = store.load(self._conn, call.conversation_id)
        ends_turn = self._finished.is_last
        waiting.hold(self._conn, conversation, call, wait, ends_turn)

    def _replay(self, replay: Replay) -> None:
        action = replay.action
        if action.unsettled:
            self._append_and_tell(replay.result, action.title, self._about_doubt(action))
        else:
            self._append(replay.result, action.title)

    def _refuse(self, refusal: Refuse) -> None:
        conn, conversation, approval = self._conn, self._conversation, self._approval
        if approval and self._approved_by_staff and refusal.for_staff:
            self._append(Wait("staff").result, waits_for="staff")
            wait_log.note_request(conn, self._call, approval.id)
            waiting.put_back(
                conn, conversation, approval, refusal.for_staff, self._finished.is_last
            )
            return
        request = self._request(refusal.faulty or ())
        may_follow = refusal.faulty is not None and conversation.owner == "assistant"
        if request is None:
            self._append(refusal.result)
        elif may_follow and not self._approved_by_staff:
            self._append(refusal.result, unsent=self._unsent(refusal.faulty or ()))
        else:
            statement = self._not_sent(request, refusal.action)
            self._append_and_tell(refusal.result, request.title, statement)
        if self._approved_by_staff:
            call_staff(conn, conversation)

    def _not_sent(self, request: Request, in_doubt: Action | None) -> Statement:
        if in_doubt and amends(in_doubt.arguments, self._call.entry.arguments):
            return self._about_doubt(in_doubt)  # it is that one in other words
        key: SentenceKey = "action_blocked" if in_doubt else "action_not_sent"
        return about_unsent(self._conn, self._conversation, self._phrasebook, request, key)

    def _about_doubt(self, action: Action) -> Statement:
        return about_doubt(
            self._conn, self._conversation, self._phrasebook, action, self._details()
        )

    def _append(
        self,
        result: Result,
        title: str | None = None,
        told: str | None = None,
        unsent: Unsent | None = None,
        waits_for: WaitsFor | None = None,
    ) -> None:
        conn, conversation, call = self._conn, self._conversation, self._call
        result = _within_budget(conn, conversation, result)
        if unsent and self._tool:
            title = self._tool.spec.title
            if conversation.untold_from is None:
                store.change(conn, conversation.id, untold_from=call.entry.step.saw)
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
            replayed=isinstance(self._finished.ending, Replay) and not self._action,
            waited_for=waits_for,
        )

    def _append_and_tell(self, result: Result, title: str, statement: Statement) -> None:
        self._append(result, title, statement.text)
        outcome_notices.tell(self._conn, self._conversation, statement, self._call.seq)

    @cached_property
    def _action(self) -> Action | None:
        call = self._call
        if call.entry.action_id:
            return ledger.lock(self._conn, call.entry.action_id)
        action = ledger.of_call(self._conn, call.conversation_id, call.seq)
        return action and ledger.lock(self._conn, action.id)

    def _request(self, faulty: tuple[str, ...]) -> Request | None:
        """Describe the call for a notice, if it is a write that the customer asked for."""
        call, tool = self._call, self._tool
        if call.entry.trigger != "model" or (tool and not tool.spec.writes):
            return None
        if self._approval or not tool:
            return self._approval.request if self._approval else None
        alike = call.likeness if isinstance(call, ValidCall) else likeness(call.entry.arguments)
        spec = tool.spec
        return Request(spec.name, tool.policy.tool_id, spec.title, self._details(faulty), alike)

    def _unsent(self, faulty: tuple[str, ...]) -> Unsent | None:
        request = self._request(faulty)
        return Unsent(request.details, request.likeness, faulty) if request else None

    def _details(self, faulty: tuple[str, ...] = ()) -> str:
        """A value that does not fit its parameter is left out, as it may be anything."""
        call, tool = self._call, self._tool
        if isinstance(call, ValidCall):
            return details_of(call.arguments, call.policy, self._phrasebook)
        fitting = {k: v for k, v in call.entry.arguments.items() if k not in faulty}
        return details_of(fitting, tool.policy, self._phrasebook) if tool else ""

    @property
    def _tool_id(self) -> int | None:
        """The tool that was meant, even if another has taken its name since."""
        meant = self._action or self._approval
        return meant.tool_id if meant else self._tool.policy.tool_id if self._tool else None

    @property
    def _approved_by_staff(self) -> bool:
        return self._approval is not None and self._approval.by == "staff"

    @cached_property
    def _approval(self) -> Approval | None:
        id = self._call.entry.approval_id
        return approvals.load(self._conn, id) if id else None

    @cached_property
    def _phrasebook(self) -> Phrasebook:
        return load_phrasebook(self._conn, self._conversation.id)


def _within_budget(conn: sa.Connection, conversation: Conversation, result: Result) -> Result:
    if len(result.text) <= _ALWAYS_SHOWN:
        return result
    spent = log.size_after(conn, conversation.id, "tool_result", conversation.answered_seq)
    room = max(TURN_BUDGET - spent, _ALWAYS_SHOWN)
    return replace(result, text=shortened_text(result.text, room))
