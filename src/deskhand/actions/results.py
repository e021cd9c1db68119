"""Ends a call: stores its result, closes its action and tells the customer, in one transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa
from propcache.api import cached_property  # that of Python 3.11 holds a lock during the query

from deskhand.actions import approvals, call_history, ledger, outcome_notices, triggers, waiting
from deskhand.actions.approvals import Approval, HeldCall
from deskhand.actions.calls import OpenCall, ValidCall
from deskhand.actions.facts import GatheredFacts
from deskhand.actions.ledger import Action
from deskhand.actions.outcome_notices import UnsentRequest, notice_for_unknown, notice_for_unsent
from deskhand.actions.similarity import is_amendment, likeness
from deskhand.actions.summary import Wording, build_details, for_wordings
from deskhand.actions.verdicts import (
    CHANGED_AFTER_TAKEOVER,
    TAKEN_OVER,
    UNCHECKED_SINCE_RESTORE,
    Refuse,
    Replay,
    Wait,
)
from deskhand.base.db import quick
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Note, ToolResult, Unsent
from deskhand.conversations.events import emit_event
from deskhand.conversations.ownership import flag_for_staff
from deskhand.conversations.phrasebook import Phrasebook, load_phrasebook
from deskhand.conversations.sentences import SentenceKey
from deskhand.conversations.variables import set_variables
from deskhand.tools.arguments.files import with_file_names
from deskhand.tools.circuit_breaker import record_outcome
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.interface import Result, Tool
from deskhand.tools.rules.ruling import RuleBroken
from deskhand.tools.store import record_rule_fault
from deskhand.tools.traces import WaitsFor, record_call
from deskhand.tools.truncation import truncate_text

TURN_BUDGET = 48_000  # characters, for all results of one turn
_ALWAYS_SHOWN = 400  # characters of each result, even past the budget
_CHANGED_NOTE = "The request was not sent, as its details have changed since the customer agreed."
_STILL_UNKNOWN = "This attempt failed. It is still not known whether the earlier one took effect."

CallEnding = Result | Refuse | Wait | Replay  # a Result if the call was sent
# Gives a conversation to staff with a note. The package `assistants`, above us, knows how.
HandOver = Callable[[sa.Connection, int, Note], None]


@dataclass(frozen=True)
class EndedCall:
    call: OpenCall  # a ValidCall, if it got that far
    tool: Tool | ReadyTool | None
    ending: CallEnding
    gathered: GatheredFacts = field(default_factory=GatheredFacts)

    @property
    def result(self) -> Result:
        return self.ending if isinstance(self.ending, Result) else self.ending.result

    @property
    def asks_customer(self) -> bool:
        return isinstance(self.ending, Wait) and self.ending.on == "customer"

    @property
    def broken_rule(self) -> RuleBroken | None:
        """The rule that refused the call or withheld its result. Another check may come first."""
        ending, objection = self.ending, self.gathered.ruling.objection
        if isinstance(ending, Result) and isinstance(objection, RuleBroken):
            return objection
        return ending.rule if isinstance(ending, Refuse) else None


@quick
def store_results(
    conn: sa.Connection,
    ended: Sequence[EndedCall],
    hand_over: HandOver,
    is_last: bool,
    explanation: str = "",
) -> None:
    """Store how calls ended, each exactly once, whoever owns the conversation by then.

    Several come together only where the customer is asked, so that they get one question.
    """
    held = []
    for each in sorted(ended, key=lambda each: isinstance(each.ending, Wait)):
        conversation = store.lock(conn, each.call.conversation_id)
        is_followed = conversation.last_seq > each.call.seq
        if is_followed and log.find_seq(conn, conversation.id, ToolResult.once(each.call.seq)):
            continue
        writer = _ResultWriter(conn, conversation, each, hand_over, is_last)
        if isinstance(each.ending, Wait) and writer.can_wait(each.ending):
            assert isinstance(each.call, ValidCall)
            held.append(HeldCall(each.call, each.ending, each.gathered))
        writer.store()
    if held:
        conversation = store.load(conn, held[0].call.conversation_id)
        waiting.hold(conn, conversation, held, is_last, explanation)


class _ResultWriter:
    """Writes the end of one call. `store` picks the method for the way in which it ended."""

    def __init__(
        self,
        conn: sa.Connection,
        conversation: Conversation,
        ended: EndedCall,
        hand_over: HandOver,
        is_last: bool,  # of its step
    ) -> None:
        self.conn, self.conversation, self.ended = conn, conversation, ended
        self.call, self.tool, self.ruling = ended.call, ended.tool, ended.gathered.ruling
        self.hand_over, self.is_last = hand_over, is_last

    def store(self) -> None:
        call, tool, ending = self.call, self.tool, self.ended.ending
        if tool and tool.policy.tool_id:
            record_outcome(self.conn, tool.policy.tool_id, self.ended.result)
        if action := self._action:
            self._close_action(action, self.ended.result)
        elif isinstance(ending, Result):
            self._append(ending)
            if ending.effect and self.conversation.awaits_assistant:
                ending.effect(self.conn, self.conversation, call.seq)
        elif isinstance(ending, Wait) and self.can_wait(ending):
            # The customer may never give the proof, and must then be told that nothing was sent.
            unsent = self._unsent(()) if ending.is_for_proof else None
            self._append(ending.result, unsent=unsent, waits_for=ending.on)
        elif isinstance(ending, Replay):
            self._replay(ending)
        elif isinstance(ending, Refuse):
            self._refuse(ending)
        else:
            is_changed = ending.changed and self._approved_by_staff
            self._refuse(CHANGED_AFTER_TAKEOVER if is_changed else TAKEN_OVER)
        self._apply_ruling()

    def can_wait(self, wait: Wait) -> bool:
        """Return whether anyone can be asked. Staff can be asked again after their takeover."""
        return self.conversation.is_with_assistant or (
            wait.on == "staff" and self._approved_by_staff
        )

    def _apply_ruling(self) -> None:
        """Set the variables, tell staff what they must know of the rules, and hand off for one."""
        conn, conversation, ruling = self.conn, self.conversation, self.ruling
        if ruling.remembered:
            set_variables(conn, conversation, ruling.remembered)
        if ruling.objection and ruling.fault and self.tool and not ruling.found_nothing:
            self._report_fault(self.tool, ruling.fault)
        if isinstance(self.call, ValidCall) and (self._action or self.ended.broken_rule):
            waiting.lapse_corrected(conn, conversation, self.call)
        if broken := self.ended.broken_rule:
            text = f"A rule stopped {self.call.entry.tool}: {broken.message or '–'}"
            if broken.hands_off and conversation.awaits_assistant:
                self.hand_over(conn, conversation.id, Note("system", text))
            elif self._approved_by_staff or self.call.entry.action_id or broken.hands_off:
                log.append(conn, conversation.id, Note("system", text, alarming=True))

    def _report_fault(self, tool: Tool | ReadyTool, fault: str) -> None:
        if isinstance(self.ended.ending, Replay):
            return
        if tool.policy.tool_id:
            record_rule_fault(self.conn, tool.policy.tool_id, fault)
        if not self._approved_by_staff:  # their queue has its own note
            text = f"The rules of {tool.spec.name} could not be judged: {fault}"
            log.append(self.conn, self.conversation.id, Note("system", text, alarming=True))

    def _close_action(self, action: Action, result: Result) -> None:
        conn, conversation, entry = self.conn, self.conversation, self.call.entry
        in_doubt = action.doubted or action.outcome == "unknown"
        if in_doubt and result.outcome not in ("ok", "unknown"):
            result = replace(result, outcome="unknown", text=f"{result.text}\n{_STILL_UNKNOWN}")
        number = ledger.select_last_end(conversation.account_id).scalar_subquery() + 1
        changes: dict[str, object] = {"outcome": result.outcome, "end_number": number}
        if result.outcome == "unknown":
            changes |= {"resolution": None, "settled_by": None}  # it can be settled once more
        elif result.outcome != "ok" and entry.trigger == "conversation_end":
            changes |= triggers.changes_after_failure(action, result)
        if entry.trigger == "model" and not action.details and self.tool:
            wording = self._wording(self.tool)
            changes |= {"details": self._details(wording), "wording": wording.dump()}
        ledger.update(conn, action.id, **changes)
        action = ledger.load(conn, action.id)
        if entry.trigger != "model":  # the customer did not ask for it
            self._append(result)
            self._alert_staff(action)
            return
        receipt = None
        if result.receipt:
            receipt = outcome_notices.notice_for_receipt(conn, conversation, action, result.receipt)
        notice = receipt or outcome_notices.notice_for_action(conn, conversation, action)
        self._append(result, action.title, told=None if receipt else notice.text)
        self._alert_staff(action)
        outcome_notices.tell(conn, conversation, notice, self.call.seq)
        if not action.unsettled:
            outcome_notices.tell_other_conversations(conn, action)

    def _alert_staff(self, action: Action) -> None:
        conn, conversation = self.conn, self.conversation
        is_theirs = self._approved_by_staff or conversation.owner == "staff"
        if action.outcome == "unknown":
            warning = f"It is not known whether {action.tool} took effect. Check in your system."
            warning = f"{warning} {action.restore_note or ''}".rstrip()
            log.append(conn, conversation.id, Note("system", warning, alarming=True))
            about = {"action_id": action.id, "tool": action.tool, "title": action.title}
            emit_event(conn, conversation.id, "unknown_outcome", **about)
        elif action.needs_review:
            warning = f"{action.tool} did not get this conversation. Send it again, or give up."
            log.append(conn, conversation.id, Note("system", warning, alarming=True))
        elif action.outcome != "ok" and self.call.entry.trigger == "model" and is_theirs:
            flag_for_staff(conn, conversation)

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
        may_follow = refusal.faulty is not None and conversation.assistant_may_speak
        if request is None:
            self._append(refusal.result)
        elif may_follow and not self._approved_by_staff:
            self._append(refusal.result, unsent=self._unsent(refusal.faulty or ()))
        else:
            notice = self._unsent_notice(request, refusal)
            self._append_and_tell(refusal.result, request.title, notice)
        if refusal is CHANGED_AFTER_TAKEOVER:
            log.append(conn, conversation.id, Note("system", _CHANGED_NOTE, alarming=True))
        if self._approved_by_staff:
            flag_for_staff(conn, conversation)

    def _unsent_notice(self, request: UnsentRequest, refusal: Refuse) -> Message:
        in_doubt = refusal.action
        if in_doubt and is_amendment(in_doubt.arguments, self.call.entry.arguments):
            return self._unknown_notice(in_doubt)  # it is that one in other words
        is_blocked = in_doubt or refusal is UNCHECKED_SINCE_RESTORE
        key: SentenceKey = "action_blocked" if is_blocked else "action_not_sent"
        return notice_for_unsent(self.conn, self.conversation, request, key)

    def _unknown_notice(self, action: Action) -> Message:
        wording = self._wording(self.tool) if self.tool else outcome_notices.wording_of(action)
        return notice_for_unknown(self.conn, self.conversation, action, wording)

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
            rule=self.ended.broken_rule.message if self.ended.broken_rule else None,
        )
        log.append(conn, conversation.id, entry, ToolResult.once(call.seq))
        record_call(
            conn,
            account_id=conversation.account_id,
            conversation_id=conversation.id,
            call_seq=call.seq,
            tool=call.entry.tool,
            arguments=self._traced_arguments,
            result=result,
            tool_id=self._tool_id,
            # The first result of a write that a crash cut short is no repetition.
            replayed=isinstance(self.ended.ending, Replay) and not self._action,
            waited_for=waits_for,
            ruling=self.ruling,
        )

    def _append_and_tell(self, result: Result, title: str, notice: Message) -> None:
        self._append(result, title, notice.text)
        outcome_notices.tell(self.conn, self.conversation, notice, self.call.seq)

    @cached_property
    def _action(self) -> Action | None:
        if action_id := self.call.entry.action_id:
            return ledger.lock(self.conn, action_id)
        if isinstance(self.call, ValidCall) and not self.call.is_recorded:
            return None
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
        spec, wording = tool.spec, self._wording(tool, faulty)
        return UnsentRequest(spec.name, tool.policy.tool_id, spec.title, wording, alike)

    def _unsent(self, faulty: tuple[str, ...]) -> Unsent | None:
        if (request := self._request(faulty)) is None:
            return None
        wording = request.wording
        return Unsent(self._details(wording), request.likeness, faulty, wording.dump())

    def _wording(self, tool: Tool | ReadyTool, faulty: tuple[str, ...] = ()) -> Wording:
        """Return the call's values for a notice, without the faulty ones, which may be anything."""
        call, id_names = self.call, self.ended.gathered.id_names
        if isinstance(call, ValidCall):
            return build_details(call.spec, call.policy, call.arguments, id_names)
        unfit = (*faulty, *tool.policy.files)  # a file's id says nothing to the customer
        fitting = {k: v for k, v in call.entry.arguments.items() if k not in unfit}
        return build_details(tool.spec, tool.policy, fitting, {})

    def _details(self, wording: Wording) -> str:
        return wording.render_details(for_wordings(self._phrasebook, [wording]))

    @cached_property
    def _phrasebook(self) -> Phrasebook:
        return load_phrasebook(self.conn, self.conversation.id)

    @property
    def _traced_arguments(self) -> JsonObject:
        """The arguments as the model wrote them, but with each file's name in place of its id."""
        call = self.call
        if not (isinstance(call, ValidCall) and (files := call.policy.files)):
            return call.entry.arguments
        sent = self._action.arguments if self._action else call.arguments
        named = with_file_names(sent, files)
        return call.entry.arguments | {name: named[name] for name in files if name in named}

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
    return truncate_to_budget(result, spent)


def truncate_to_budget(result: Result, spent: int) -> Result:
    """Cut a result to the room that the turn's earlier results have left."""
    room = max(TURN_BUDGET - spent, _ALWAYS_SHOWN)
    return replace(result, text=truncate_text(result.text, room))
