"""Runs a step's calls: reads side by side, writes in order, each through the same checks."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from deskhand.actions import ledger
from deskhand.actions.checks import INTERRUPTED, admit_read, admit_write
from deskhand.actions.results import OpenCall, store_result
from deskhand.base.db import Database
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.logs import log_bug
from deskhand.conversations import store
from deskhand.tools.arguments import check_arguments
from deskhand.tools.seam import Result, Tool
from deskhand.tools.slugs import HANDOFF


@dataclass(frozen=True)
class Runner:
    db: Database
    tools: Mapping[str, Tool]

    def writes(self, name: str) -> bool:
        return name in self.tools and self.tools[name].spec.writes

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
        return self.writes(open_call.call.tool) or open_call.call.tool == HANDOFF

    async def _settle_even_if_cancelled(self, open_call: OpenCall) -> None:
        """Cutting a write short would turn a known outcome into an unknown one."""
        write = asyncio.create_task(self._settle(open_call))
        try:
            await asyncio.shield(write)
        finally:
            await asyncio.wait([write])

    async def _settle(self, open_call: OpenCall) -> None:
        await self.db.write(store_result, open_call, await self._result(open_call))

    async def _result(self, open_call: OpenCall) -> Result:
        # Asked first, because the tool may have been changed or deleted since the crash.
        if await self.db.read(ledger.of_call, open_call.conversation_id, open_call.seq):
            return INTERRUPTED
        call = open_call.call
        tool = self.tools.get(call.tool)
        if tool is None:
            offered = ", ".join(self.tools) or "none"
            return Result("invalid", f"There is no such tool. These exist: {offered}.")
        if call.unreadable is not None:
            return Result("invalid", "The arguments were not a JSON object. Call again.")
        try:
            arguments = await asyncio.to_thread(check_arguments, tool.spec, call.arguments)
        except Invalid as error:
            return Result("invalid", error.message)
        return await self._call(tool, open_call, arguments)

    async def _call(self, tool: Tool, open_call: OpenCall, arguments: JsonObject) -> Result:
        if tool.spec.writes:
            context = await self.db.write(admit_write, open_call, arguments)
        else:
            context = admit_read(await self.db.read(store.load, open_call.conversation_id))
        if isinstance(context, Result):
            return context
        try:
            return await tool.run(arguments, context)
        except Exception as error:
            text = f"The tool broke down (error {log_bug(error, tool=tool.spec.name)})."
            return Result("unknown" if tool.spec.writes else "failed", text)
