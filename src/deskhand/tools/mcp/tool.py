"""Implements the tool interface for a tool of an MCP server."""

import asyncio
import json

from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.jsontext import JsonObject
from deskhand.llm.interface import ToolSpec
from deskhand.tools.http.building import build_request
from deskhand.tools.interface import CallContext, Policy, Result
from deskhand.tools.mcp import marks
from deskhand.tools.mcp.reporting import report_session
from deskhand.tools.mcp.session import Session, hold_session, is_as_accepted
from deskhand.tools.stored import ReadyTool


class McpTool:
    def __init__(self, stored: ReadyTool, egress: Egress, db: Database) -> None:
        self._tool = stored
        self._egress = egress
        self._db = db

    @property
    def spec(self) -> ToolSpec:
        return self._tool.spec

    @property
    def policy(self) -> Policy:
        return self._tool.policy

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        # The body that a plain POST would have: the arguments, and chatId if that is wanted.
        sent = json.loads(build_request(self._tool, arguments, context).body or b"{}")
        session = await hold_session(self._egress, self._tool, context, sent)
        await self._update_review_state(session)
        return await asyncio.to_thread(report_session, self._tool, arguments, session)

    async def _update_review_state(self, session: Session) -> None:
        tool_id, link = self.policy.tool_id, self._tool.definition.mcp
        if tool_id is None or link is None or session.tools is None:
            return
        if session.reply:
            await self._db.write(marks.note_answer, tool_id)
        elif not is_as_accepted(self._tool, session.tools):
            await self._db.write(marks.note_review, tool_id, link.digest)
