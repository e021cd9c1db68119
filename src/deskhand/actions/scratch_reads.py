"""Makes the calls of a suggested reply. They pass a turn's checks, and leave only their traces."""

from dataclasses import replace

import sqlalchemy as sa

from deskhand.actions.calls import OpenCall, Scratch
from deskhand.actions.results import EndedCall, truncate_to_budget
from deskhand.actions.runner import Runner
from deskhand.base import clock
from deskhand.conversations import store
from deskhand.conversations.entries import Entry, ToolCall, ToolResult
from deskhand.conversations.variables import without_unset
from deskhand.tools.circuit_breaker import record_outcome
from deskhand.tools.interface import Result
from deskhand.tools.tables import calls
from deskhand.tools.traces import record_call


class ScratchReads:
    """Runs calls one after the other, each seeing the results and variables of those before."""

    def __init__(self, runner: Runner, conversation_id: int, scratch: Scratch) -> None:
        self._runner, self._conversation_id, self._scratch = runner, conversation_id, scratch
        self._spent = 0  # characters of results
        self.results: dict[int, ToolResult] = {}  # by the call's position
        self.ended: list[tuple[EndedCall, int | None]] = []  # each with its trace's id, if any

    @property
    def entries(self) -> list[Entry]:
        return self._scratch.entries

    async def run(self, call: ToolCall) -> Entry:
        """Run or refuse a call, and return its entry in the scratch log."""
        seq, variables = self.entries[-1].seq + 1, self._scratch.variables
        opened = OpenCall(self._conversation_id, seq, call, is_new=True, scratch=self._scratch)
        ended = await self._runner.run_read_only(opened)
        result, ruling = truncate_to_budget(ended.result, self._spent), ended.gathered.ruling
        self._spent += len(result.text)
        trace_id = None
        if result.attempts or ruling.lookups:
            trace_id = await self._runner.db.write(_record, ended, result)
        self.ended.append((ended, trace_id))
        rule = ended.broken_rule.message if ended.broken_rule else None
        body = ToolResult(call.call_id, seq, result.outcome, result.text, result.prose)
        self.results[seq] = body = replace(body, rejected=result.rejected, rule=rule)
        entry = Entry(seq, clock.now(), call)
        self._scratch = Scratch(
            [*self.entries, entry, Entry(seq + 1, entry.at, body)],
            without_unset(variables | ruling.remembered),
        )
        return entry


def _record(conn: sa.Connection, ended: EndedCall, result: Result) -> int:
    """Store a trace that has no position in the log, and return its id."""
    conversation = store.lock(conn, ended.call.conversation_id)
    assert ended.tool
    if tool_id := ended.tool.policy.tool_id:
        record_outcome(conn, tool_id, result)
    record_call(
        conn,
        account_id=conversation.account_id,
        conversation_id=conversation.id,
        call_seq=None,
        tool=ended.call.entry.tool,
        arguments=ended.call.entry.arguments,
        result=result,
        tool_id=tool_id,
        ruling=ended.gathered.ruling,
    )
    newest = sa.select(sa.func.max(calls.c.id)).where(calls.c.conversation_id == conversation.id)
    return int(conn.execute(newest).scalar_one())
