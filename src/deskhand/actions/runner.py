"""Runs a step's calls: reads side by side, writes in order, each through the same checks."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import sqlalchemy as sa

from deskhand.actions import ledger
from deskhand.actions.calls import OpenCall, Request
from deskhand.actions.checks import Checks
from deskhand.actions.refusals import INTERRUPTED
from deskhand.actions.results import store_result
from deskhand.base import metrics
from deskhand.base.db import Database
from deskhand.base.errors import Invalid
from deskhand.base.logs import log_bug
from deskhand.conversations.entries import Trigger
from deskhand.tools.arguments import check_arguments
from deskhand.tools.seam import Result, Tool
from deskhand.tools.slugs import HANDOFF

_OUTAGE_SECONDS = 60


@dataclass(frozen=True)
class Runner:
    db: Database
    tools: Mapping[str, Tool]
    checks: Checks

    def writes(self, name: str) -> bool:
        return name in self.tools and self.tools[name].spec.writes

    def triggered_by(self, trigger: Trigger) -> list[Tool]:
        return [tool for tool in self.tools.values() if tool.rules.safety.trigger == trigger]

    async def run(self, calls: Sequence[OpenCall]) -> None:
        # A handoff ends the turn, so it lets the step's other calls go first.
        ordered = sorted(calls, key=lambda each: each.call.tool == HANDOFF)
        for alone, neighbours in groupby(ordered, self._runs_alone):
            if alone:
                for open_call in neighbours:
                    await self._settle_even_if_cancelled(open_call)
            else:
                async with asyncio.TaskGroup() as reads:
                    for open_call in neighbours:
                        reads.create_task(self._settle(open_call))

    def _runs_alone(self, open_call: OpenCall) -> bool:
        """Those that change something, may end the turn, or are counted."""
        if (tool := self.tools.get(open_call.call.tool)) is None:
            return False
        safety = tool.rules.safety
        guarded = safety.approval != "none" or safety.requires_verified or safety.bound
        return bool(tool.spec.writes or tool.spec.name == HANDOFF or guarded or safety.max_calls)

    async def _settle_even_if_cancelled(self, open_call: OpenCall) -> None:
        """Cutting a write short would turn a known outcome into an unknown one."""
        write = asyncio.create_task(self._settle(open_call))
        try:
            await asyncio.shield(write)
        finally:
            await asyncio.wait([write])

    async def _settle(self, open_call: OpenCall) -> None:
        tool = self.tools.get(open_call.call.tool)
        with metrics.CALL_SECONDS.time():
            result = await self._result(open_call, tool)
        metrics.CALLS.labels(result.outcome).inc()
        storing = partial(
            store_result,
            voice_for=self.checks.voice_for,
            open_call=open_call,
            tool=tool,
            result=result,
        )
        # Giving up would turn what we know into an unknown outcome.
        for _ in range(_OUTAGE_SECONDS):
            with suppress(sa.exc.OperationalError):
                return await self.db.write(storing)
            await asyncio.sleep(1)
        return await self.db.write(storing)

    async def _result(self, open_call: OpenCall, tool: Tool | None) -> Result:
        # Asked first, because the tool may have been changed or deleted since the crash.
        if await self.db.read(ledger.of_call, open_call.conversation_id, open_call.seq):
            return INTERRUPTED
        call = open_call.call
        if tool is None or tool.rules.safety.trigger != call.trigger:
            offered = ", ".join(each.spec.name for each in self.triggered_by("model")) or "none"
            return Result("invalid", f"There is no such tool. These exist: {offered}.")
        if call.unreadable is not None:
            return Result("invalid", "The arguments were not a JSON object. Call again.")
        spec, rules = tool.spec, tool.rules
        if call.trigger != "model":
            return await self._call(tool, Request(open_call, spec, rules, {}))
        own = {
            name: each for name, each in call.arguments.items() if name not in rules.safety.bound
        }
        try:
            arguments = await asyncio.to_thread(check_arguments, spec, own)
        except Invalid as error:
            return Result("invalid", error.message)
        return await self._call(tool, Request(open_call, spec, rules, arguments))

    async def _call(self, tool: Tool, request: Request) -> Result:
        recorded = request.spec.writes or request.open_call.call.action_id
        admitted = await (self.db.write if recorded else self.db.read)(self.checks.admit, request)
        if isinstance(admitted, Result):
            return admitted
        try:
            return await tool.run(admitted.arguments, admitted.context)
        except Exception as error:
            text = f"The tool broke down (error {log_bug(error, tool=tool.spec.name)})."
            return Result("unknown" if tool.spec.writes else "failed", text)
