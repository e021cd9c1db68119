"""Runs a step's calls. Each takes the same path, whoever made it:

validate, gather facts, check and record, send, store the result and tell the customer.
"""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import sqlalchemy as sa

from deskhand.actions import checks, ledger, results
from deskhand.actions.calls import OpenCall, ValidCall
from deskhand.actions.facts import Facts, Gathered, gather
from deskhand.actions.verdicts import INTERRUPTED, Allow, Refuse, Replay, Wait
from deskhand.base import metrics
from deskhand.base.db import Database
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.logs import log_bug
from deskhand.conversations import store
from deskhand.conversations.entries import Trigger
from deskhand.conversations.sentences import PhrasebookFor
from deskhand.tools.arguments import check_arguments
from deskhand.tools.interface import CallContext, Result, Tool
from deskhand.tools.slugs import HANDOFF

_OUTAGE_SECONDS = 60


@dataclass(frozen=True)
class _Admitted:
    arguments: JsonObject
    context: CallContext


@dataclass(frozen=True)
class Runner:
    db: Database
    tools: Mapping[str, Tool]
    phrasebook_for: PhrasebookFor
    can_mail: bool

    def writes(self, name: str) -> bool:
        return name in self.tools and self.tools[name].spec.writes

    def triggered_by(self, trigger: Trigger) -> list[Tool]:
        return [tool for tool in self.tools.values() if tool.policy.safety.trigger == trigger]

    async def run(self, calls: Sequence[OpenCall]) -> None:
        """Give each call its result: plain reads side by side, and all others in order."""
        # A handoff ends the turn, so it lets the step's other calls go first.
        ordered = sorted(calls, key=lambda call: call.entry.tool == HANDOFF)
        for alone, neighbours in groupby(ordered, self._runs_alone):
            if alone:
                for call in neighbours:
                    await self._run_even_if_cancelled(call)
            else:
                async with asyncio.TaskGroup() as reads:
                    for call in neighbours:
                        reads.create_task(self._run_one(call))

    def _runs_alone(self, call: OpenCall) -> bool:
        """Return whether a call must run by itself: writes, handoffs and guarded tools do."""
        if (tool := self.tools.get(call.entry.tool)) is None:
            return False
        safety = tool.policy.safety
        guarded = safety.approval != "none" or safety.requires_verified or safety.bound
        return bool(tool.spec.writes or tool.spec.name == HANDOFF or guarded or safety.max_calls)

    async def _run_even_if_cancelled(self, call: OpenCall) -> None:
        """Finish the call first: cutting a write short would make its outcome unknown."""
        write = asyncio.create_task(self._run_one(call))
        try:
            await asyncio.shield(write)
        finally:
            await asyncio.wait([write])

    async def _run_one(self, call: OpenCall) -> None:
        tool = self.tools.get(call.entry.tool)
        with metrics.CALL_SECONDS.time():
            call, ending = await self._attempt(call, tool)
        metrics.CALLS.labels(results.result_of(ending).outcome).inc()
        finish = partial(
            results.finish,
            phrasebook_for=self.phrasebook_for,
            open_call=call,
            tool=tool,
            ending=ending,
        )
        # Giving up would turn what we know into an unknown outcome.
        for _ in range(_OUTAGE_SECONDS):
            with suppress(sa.exc.OperationalError):
                return await self.db.write(finish)
            await asyncio.sleep(1)
        return await self.db.write(finish)

    async def _attempt(self, call: OpenCall, tool: Tool | None) -> tuple[OpenCall, results.Ending]:
        # Asked first, because the tool may have been changed or deleted since a crash.
        if await self.db.read(ledger.of_call, call.conversation_id, call.seq):
            return call, Replay(INTERRUPTED)
        valid = await self._validate(call, tool)
        if isinstance(valid, Refuse):
            return call, valid
        assert tool
        gathered = await gather(self.db, valid, self.can_mail)
        recorded = valid.spec.writes or valid.origin == "resend"
        verdict = await (self.db.write if recorded else self.db.read)(_admit, valid, gathered)
        return valid, await _send(tool, verdict) if isinstance(verdict, _Admitted) else verdict

    async def _validate(self, call: OpenCall, tool: Tool | None) -> ValidCall | Refuse:
        entry = call.entry
        if tool is None or tool.policy.safety.trigger != entry.trigger:
            offered = ", ".join(each.spec.name for each in self.triggered_by("model")) or "none"
            return Refuse(f"There is no such tool. These exist: {offered}.", "invalid")
        if entry.unreadable is not None:
            return Refuse("The arguments were not a JSON object. Call again.", "invalid")
        arguments = {}
        if entry.trigger == "model":
            own = {k: v for k, v in entry.arguments.items() if k not in tool.policy.safety.bound}
            try:
                arguments = await asyncio.to_thread(check_arguments, tool.spec, own)
            except Invalid as error:
                return Refuse(error.message, "invalid")
        return ValidCall(call.conversation_id, call.seq, entry, tool.spec, tool.policy, arguments)


def _admit(
    conn: sa.Connection, call: ValidCall, gathered: Gathered
) -> _Admitted | Refuse | Wait | Replay:
    """Check the call and, in the same transaction, record a write that may go."""
    conversation = (store.lock if call.spec.writes else store.load)(conn, call.conversation_id)
    facts = Facts(conn, conversation, call, gathered)
    if not isinstance(verdict := checks.judge(call, facts), Allow):
        return verdict
    action, arguments, key = facts.identical, facts.arguments, None
    if action and (
        call.origin == "resend"
        or action.unsettled
        or (action.outcome == "failed" and action.call_seq > conversation.answered_seq)
    ):
        arguments, key = action.arguments, ledger.enter_again(conn, action, call.seq)
    elif call.spec.writes:
        key = ledger.enter(conn, conversation, call, arguments)
    return _Admitted(arguments, CallContext(conversation.account_id, conversation, key))


async def _send(tool: Tool, admitted: _Admitted) -> Result:
    try:
        return await tool.run(admitted.arguments, admitted.context)
    except Exception as error:
        text = f"The tool broke down (error {log_bug(error, tool=tool.spec.name)})."
        return Result("unknown" if tool.spec.writes else "failed", text)
