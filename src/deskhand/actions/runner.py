"""Runs tool calls. Whoever made it, each call takes the same path:

validate, gather facts, check and record, send, store the result and tell the customer.
`Runner._run_one` and `Runner._attempt` name those stages in order.
"""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

import sqlalchemy as sa

from deskhand.actions import checks, ledger, results, verdicts
from deskhand.actions.calls import OpenCall, ValidCall
from deskhand.actions.checks import Facts, GatheredFacts
from deskhand.actions.verdicts import Allow, Refuse, Replay, Wait
from deskhand.base import metrics, retry
from deskhand.base.db import Database
from deskhand.base.jsontext import JsonObject
from deskhand.base.logs import log_bug
from deskhand.conversations import store
from deskhand.conversations.contacts import lock_person
from deskhand.conversations.entries import Trigger
from deskhand.tools.arguments.validation import InvalidArguments, validate_arguments
from deskhand.tools.fields.slugs import HANDOFF
from deskhand.tools.interface import CallContext, Result, Tool

_OUTAGE_SECONDS = 60


@dataclass(frozen=True)
class _Admitted:
    arguments: JsonObject
    context: CallContext


@dataclass(frozen=True)
class Runner:
    """Runs the calls of one turn against the tools that its assistant has."""

    db: Database
    tools: Mapping[str, Tool]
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
                    await self._run_even_if_cancelled(call, call is ordered[-1])
            else:
                async with asyncio.TaskGroup() as reads:
                    for call in neighbours:
                        reads.create_task(self._run_one(call, call is ordered[-1]))

    def _runs_alone(self, call: OpenCall) -> bool:
        """Return whether a call must run by itself: writes, handoffs and guarded tools do."""
        if (tool := self.tools.get(call.entry.tool)) is None:
            return False
        safety = tool.policy.safety
        guarded = tool.policy.approval != "none" or safety.requires_verified or safety.bound
        return bool(tool.spec.writes or tool.spec.name == HANDOFF or guarded or safety.max_calls)

    async def _run_even_if_cancelled(self, call: OpenCall, is_last: bool) -> None:
        """Run a call to its end, since cutting a write short would make its outcome unknown."""
        write = asyncio.create_task(self._run_one(call, is_last))
        try:
            await asyncio.shield(write)
        finally:
            await asyncio.wait([write])

    async def _run_one(self, call: OpenCall, is_last: bool) -> None:
        tool = self.tools.get(call.entry.tool)
        with metrics.CALL_SECONDS.time():
            call, ending = await self._attempt(call, tool)
        metrics.CALLS.labels(results.to_result(ending).outcome).inc()
        # Giving up would turn what we know into an unknown outcome.
        for _ in range(_OUTAGE_SECONDS):
            with suppress(sa.exc.OperationalError):
                return await self.db.write(results.store_result, call, tool, ending, is_last)
            await asyncio.sleep(1)
        return await self.db.write(results.store_result, call, tool, ending, is_last)

    async def _attempt(
        self, call: OpenCall, tool: Tool | None
    ) -> tuple[OpenCall, results.CallEnding]:
        """Validate, check and send a call. Return it, validated if possible, and its ending."""
        if interrupted := await self.db.read(ledger.find_for_call, call.conversation_id, call.seq):
            call = replace(call, is_retry=True)
        valid = await self._validate(call, tool)
        if isinstance(valid, Refuse):
            return call, Replay(verdicts.INTERRUPTED, interrupted) if interrupted else valid
        assert tool
        verdict = await self._check(valid)
        if not isinstance(verdict, _Admitted):
            return valid, verdict
        return valid, await self._send(tool, valid, verdict)

    async def _validate(self, call: OpenCall, tool: Tool | None) -> ValidCall | Refuse:
        entry = call.entry
        if tool is None or tool.policy.safety.trigger != entry.trigger:
            return verdicts.no_such_tool([each.spec.name for each in self.triggered_by("model")])
        if entry.unreadable is not None:
            return Refuse("The arguments were not a JSON object. Call again.", "invalid", faulty=())
        arguments = {}
        if entry.trigger == "model" and call.origin != "resend":
            own = tool.policy.without_bound(entry.arguments)
            try:
                arguments = await asyncio.to_thread(validate_arguments, tool.spec, own)
            except InvalidArguments as error:
                return Refuse(error.message, "invalid", verdicts.NO_LONGER_VALID, error.parameters)
        where = call.conversation_id, call.seq, entry
        return ValidCall(*where, tool.spec, tool.policy, arguments, is_retry=call.is_retry)

    async def _check(self, call: ValidCall) -> _Admitted | Refuse | Wait | Replay:
        gathered = await checks.gather(self.db, call, self.can_mail)
        return await (self.db.write if call.is_recorded else self.db.read)(_admit, call, gathered)

    async def _send(self, tool: Tool, call: ValidCall, admitted: _Admitted) -> Result:
        """Send the call. While an idempotent write is in doubt, try it again under its key."""
        began, result = time.monotonic(), await _send_once(tool, admitted)
        doubtful = result.outcome == "unknown" and call.policy.safety.idempotent
        backoff = retry.IDEMPOTENT_WRITE
        for number in range(backoff.retries if doubtful else 0):
            pause = backoff.pause(number, result.retry_after)
            if time.monotonic() + pause - began > backoff.within:
                break
            await asyncio.sleep(pause)
            if self.db.signals.closed:
                break  # a stopping server waits for one attempt, and no more
            again = await self._check(replace(call, is_retry=True))
            if not isinstance(again, _Admitted):
                break
            latest = await _send_once(tool, again)
            result = replace(latest, attempts=result.attempts + latest.attempts, unreached=False)
            if not (latest.is_retryable or latest.status == 409):  # 409: the first still runs
                break
        return result


def _admit(
    conn: sa.Connection, call: ValidCall, gathered: GatheredFacts
) -> _Admitted | Refuse | Wait | Replay:
    """Run the checks and, in the same transaction, record a write that has passed them."""
    conversation = (store.lock if call.is_recorded else store.load)(conn, call.conversation_id)
    if call.is_recorded:
        lock_person(conn, conversation)
    facts = Facts(conn, conversation, call, gathered)
    if not isinstance(verdict := checks.judge(call, facts), Allow):
        return verdict
    arguments, key = facts.arguments, None
    if call.is_recorded:
        arguments, key = ledger.record(conn, conversation, call, arguments, facts.identical)
    context = CallContext(conversation.account_id, conversation, key, call.is_retry)
    return _Admitted(arguments, context)


async def _send_once(tool: Tool, admitted: _Admitted) -> Result:
    try:
        return await tool.run(admitted.arguments, admitted.context)
    except Exception as error:
        text = f"The tool broke down (error {log_bug(error, tool=tool.spec.name)})."
        return Result("unknown" if tool.spec.writes else "failed", text)
