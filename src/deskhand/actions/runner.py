"""Runs tool calls. Whoever made it, each call takes the same path:

validate, gather facts, check and record, send, store the result and tell the customer.
`Runner._run_stages` names those stages in order, up to the last two.
"""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

import sqlalchemy as sa

from deskhand.actions import checks, ledger, verdicts
from deskhand.actions.calls import OpenCall, ValidCall
from deskhand.actions.checks import Facts
from deskhand.actions.facts import CallSettings, GatheredFacts, gather, list_suppliers
from deskhand.actions.file_arguments import load_contents, resolve_files
from deskhand.actions.results import EndedCall, HandOver, store_results
from deskhand.actions.verdicts import Allow, Refuse, Replay, Wait
from deskhand.base import metrics, retry
from deskhand.base.db import Database, quick
from deskhand.base.jsontext import JsonObject
from deskhand.base.logs import log_bug
from deskhand.base.threads import to_thread_unless
from deskhand.base.write_probe import write_when_possible
from deskhand.conversations import store
from deskhand.conversations.contacts import lock_person
from deskhand.conversations.entries import Trigger
from deskhand.tools.arguments.validation import (
    InvalidArguments,
    is_quick_to_validate,
    validate_arguments,
)
from deskhand.tools.fields.slugs import HANDOFF, SEARCHES
from deskhand.tools.interface import CallContext, Result, Tool
from deskhand.tools.rules.judge import judge_result
from deskhand.tools.rules.lookups import can_be_looked_up
from deskhand.tools.spans import record_result, tool_span


@dataclass(frozen=True)
class _Admitted:
    arguments: JsonObject
    context: CallContext


@dataclass(frozen=True)
class Runner:
    """Runs the calls of one turn against the tools that its assistant has."""

    db: Database
    tools: Mapping[str, Tool]
    settings: CallSettings
    hand_over: HandOver

    def writes(self, name: str) -> bool:
        return name in self.tools and self.tools[name].spec.writes

    def triggered_by(self, trigger: Trigger) -> list[Tool]:
        return [tool for tool in self.tools.values() if tool.policy.safety.trigger == trigger]

    async def run(self, calls: Sequence[OpenCall]) -> None:
        """Give each call its result: plain reads side by side, and all others in order."""
        queue = sorted(calls, key=_place_in_queue)
        while queue:
            if self._runs_alone(queue[0]):
                # Cutting a write short would make its outcome unknown.
                task = asyncio.create_task(self._run_next(queue, calls))
                try:
                    await asyncio.shield(task)
                finally:
                    await asyncio.wait([task])
                continue
            if len(queue) == 1:
                await self._run_read(queue.pop(), is_last=True)
                continue
            async with asyncio.TaskGroup() as reads:
                while queue and not self._runs_alone(queue[0]):
                    reads.create_task(self._run_read(queue.pop(0), is_last=not queue))

    async def run_read_only(self, call: OpenCall) -> EndedCall:
        """Run a call for a suggested reply. Refuse all but plain reads, and store nothing."""
        tool = self.tools.get(call.entry.tool)
        with metrics.CALL_SECONDS.time(), tool_span(tool, call.origin, call.entry.call_id) as span:
            if tool and not only_reads(tool):
                ended = EndedCall(call, tool, verdicts.READ_ONLY)
            else:
                ended = await self._run_stages(call, tool, follows_question=False)
            if isinstance(wait := ended.ending, Wait):  # nobody may be asked
                refusal = verdicts.UNPROVEN if wait.is_for_proof else verdicts.READ_ONLY
                ended = replace(ended, ending=refusal)
            record_result(span, ended.result)
        return ended

    def _runs_alone(self, call: OpenCall) -> bool:
        """Return whether a call must run by itself: writes, handoffs and guarded tools do."""
        if (tool := self.tools.get(call.entry.tool)) is None:
            return False
        policy, safety = tool.policy, tool.policy.safety
        guarded = policy.approval != "none" or safety.requires_verified or policy.has_rules
        guarded |= bool(safety.grounded) and call.entry.step.saw_images
        return bool(tool.spec.writes or tool.spec.name == HANDOFF or guarded or safety.max_calls)

    async def _run_read(self, call: OpenCall, is_last: bool) -> None:
        await self._store([await self._attempt(call)], is_last)

    async def _run_next(self, queue: list[OpenCall], calls: Sequence[OpenCall]) -> None:
        """Run the queue's first call. If it asks the customer, its step's other writes join it."""
        first = await self._attempt(queue.pop(0))
        if not first.asks_customer:
            await self._store([first], not queue)
            return
        step = [call for call in calls if call.entry.step.saw == first.call.entry.step.saw]
        ended, listable = [first], list(filter(self._can_be_listed, step))
        for call in [call for call in listable if call in queue]:
            queue.remove(call)
            follower = await self._attempt(call, follows_question=True)
            needs_code = isinstance(follower.ending, Wait) and not follower.asks_customer
            if needs_code or any(_is_duplicate(follower, each) for each in ended):
                follower = replace(follower, ending=verdicts.EARLIER_CALL_WAITS)
            ended.append(follower)
        # The model wrote its text for all of these calls, so it would mislead if one is left out.
        is_whole = sum(each.asks_customer for each in ended) >= len(listable)
        await self._store(ended, not queue, step[0].entry.step.text if is_whole else "")

    def _can_be_listed(self, call: OpenCall) -> bool:
        tool = self.tools.get(call.entry.tool)
        return tool is not None and (tool.spec.writes or tool.policy.approval == "customer")

    async def _store(self, ended: list[EndedCall], is_last: bool, explanation: str = "") -> None:
        for each in ended:
            metrics.CALLS.labels(each.result.outcome).inc()
        # Giving up would turn what we know into an unknown outcome.
        await write_when_possible(
            self.db, store_results, ended, self.hand_over, is_last, explanation
        )

    async def _attempt(self, call: OpenCall, follows_question: bool = False) -> EndedCall:
        """Take a call through its stages, and measure that."""
        tool = self.tools.get(call.entry.tool)
        with metrics.CALL_SECONDS.time(), tool_span(tool, call.origin, call.entry.call_id) as span:
            ended = await self._run_stages(call, tool, follows_question)
            waits_for = ended.ending.on if isinstance(ended.ending, Wait) else None
            record_result(span, ended.result, waits_for)
        return ended

    async def _run_stages(
        self, call: OpenCall, tool: Tool | None, follows_question: bool
    ) -> EndedCall:
        """Validate, check and send a call, and judge its result by the rules."""
        where = call.conversation_id, call.seq
        interrupted = None if call.is_new else await self.db.read(ledger.find_for_call, *where)
        if interrupted:
            call = replace(call, is_retry=True)
        valid = await self._validate(call, tool)
        if isinstance(valid, Refuse):
            ending = Replay(verdicts.INTERRUPTED, interrupted) if interrupted else valid
            return EndedCall(call, tool, ending)
        assert tool
        verdict, gathered = await self._check(valid, follows_question)
        if not isinstance(verdict, _Admitted):
            return EndedCall(valid, tool, verdict, gathered)
        result, gathered = await self._send(tool, valid, verdict, gathered)
        if tool.policy.rules.read_response:
            ruling = await asyncio.to_thread(judge_result, tool, gathered.ruling, result)
            result = verdicts.withhold(tool, result, ruling, list_suppliers(ruling, self.tools))
            gathered = replace(gathered, ruling=ruling)
        return EndedCall(valid, tool, result, gathered)

    async def _validate(self, call: OpenCall, tool: Tool | None) -> ValidCall | Refuse:
        entry = call.entry
        if tool is None or tool.policy.safety.trigger != entry.trigger:
            return verdicts.no_such_tool([each.spec.name for each in self.triggered_by("model")])
        if entry.unreadable is not None:
            return Refuse("The arguments were not a JSON object. Call again.", "invalid", faulty=())
        arguments = {}
        if entry.trigger == "model" and call.origin != "resend":
            own = tool.policy.without_bound(entry.arguments)
            zone, is_quick = self.settings.zone, is_quick_to_validate(tool.spec, own)
            try:
                arguments = await to_thread_unless(
                    is_quick, validate_arguments, tool.spec, own, zone
                )
                if files := tool.policy.files:
                    id = call.conversation_id
                    arguments = await self.db.read(resolve_files, id, arguments, files)
            except InvalidArguments as error:
                return Refuse(error.message, "invalid", verdicts.NO_LONGER_VALID, error.parameters)
        where = call.conversation_id, call.seq, entry
        return ValidCall(
            *where, tool.spec, tool.policy, arguments, is_retry=call.is_retry, scratch=call.scratch
        )

    async def _check(
        self, call: ValidCall, follows_question: bool = False
    ) -> tuple[_Admitted | Refuse | Wait | Replay, GatheredFacts]:
        """Gather the facts and run the checks, and both again while the facts are outdated."""
        transaction = self.db.write if call.is_recorded else self.db.read
        for number in count():
            gathered = await gather(self.db, call, self.tools, self.settings, follows_question)
            verdict = await transaction(_admit, call, gathered)
            gives_up = number == retry.OVERLAPPING_WRITE.retries or self.db.signals.closed
            if verdict is not verdicts.OVERLAPS or gives_up:
                break
            await asyncio.sleep(retry.OVERLAPPING_WRITE.pause(number))
        return verdict, gathered

    async def _send(
        self, tool: Tool, call: ValidCall, admitted: _Admitted, gathered: GatheredFacts
    ) -> tuple[Result, GatheredFacts]:
        """Send the call. While an idempotent write is in doubt, try it again under its key."""
        files = {}
        if names := call.policy.files:
            files = await self.db.read(
                load_contents, call.conversation_id, admitted.arguments, names
            )
        began, result = time.monotonic(), await _send_once(tool, admitted, files)
        doubtful = result.outcome == "unknown" and call.policy.safety.idempotent
        backoff = retry.IDEMPOTENT_WRITE
        for number in range(backoff.retries if doubtful else 0):
            pause = backoff.pause(number, result.retry_after)
            if time.monotonic() + pause - began > backoff.within:
                break
            await asyncio.sleep(pause)
            if self.db.signals.closed:
                break  # a stopping server waits for one attempt, and no more
            again, gathered = await self._check(replace(call, is_retry=True))
            if not isinstance(again, _Admitted):
                break
            latest = await _send_once(tool, again, files)
            result = replace(latest, attempts=result.attempts + latest.attempts, unreached=False)
            if not (latest.is_retryable or latest.status == 409):  # 409: the first still runs
                break
        return result, gathered


@quick
def _admit(
    conn: sa.Connection, call: ValidCall, gathered: GatheredFacts
) -> _Admitted | Refuse | Wait | Replay:
    """Run the checks and, in the same transaction, record a write that has passed them."""
    if call.is_recorded:
        lock_person(conn, conversation := store.lock(conn, call.conversation_id))
    else:
        conversation = call.load_conversation(conn)
    facts = Facts(conn, conversation, call, gathered)
    verdict, arguments, key = checks.judge(call, facts), facts.arguments, None
    # A transcript must not be lost to a lookup that fails, so that counts as a failed attempt.
    is_end_tool = call.entry.trigger == "conversation_end" and call.is_recorded
    retries_later = is_end_tool and isinstance(verdict, Refuse) and gathered.ruling.fault
    if not isinstance(verdict, Allow) and not retries_later:
        return verdict
    if call.is_recorded:
        attempt = arguments, facts.identical, gathered.subjects
        arguments, key = ledger.record(conn, conversation, call, *attempt)
    if isinstance(verdict, Refuse):
        return replace(verdict, outcome="failed")
    scope = gathered.ruling.scope
    context = CallContext(conversation.account_id, conversation, key, call.is_retry, scope)
    return _Admitted(arguments, context)


def only_reads(tool: Tool) -> bool:
    """Return whether a tool changes nothing and asks nobody. Of the built-ins, the searches do."""
    if tool.policy.tool_id is None:
        return tool.spec.name in SEARCHES
    return can_be_looked_up(tool)


def _place_in_queue(call: OpenCall) -> tuple[bool, bool]:
    """Put start tools first, since they load what others need, and a handoff last."""
    return call.entry.trigger != "conversation_start", call.entry.tool == HANDOFF


def _is_duplicate(one: EndedCall, other: EndedCall) -> bool:
    """Return whether two calls would put nearly the same request on one list."""
    a, b = one.call, other.call
    if not (isinstance(a, ValidCall) and isinstance(b, ValidCall)):
        return False
    both_ask = one.asks_customer and other.asks_customer
    return both_ask and (a.spec.name, a.likeness) == (b.spec.name, b.likeness)


async def _send_once(tool: Tool, admitted: _Admitted, files: Mapping[str, bytes]) -> Result:
    context = replace(admitted.context, files=files) if files else admitted.context
    try:
        return await tool.run(admitted.arguments, context)
    except Exception as error:
        text = f"The tool broke down (error {log_bug(error, tool=tool.spec.name)})."
        return Result("unknown" if tool.spec.writes else "failed", text)
