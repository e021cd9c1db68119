"""Implements the tool interface for an HTTP API: build the request, send it, read the answer."""

import asyncio

from deskhand.base.egress import Egress
from deskhand.base.jsontext import JsonObject
from deskhand.llm.interface import ToolSpec
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.http.client import send
from deskhand.tools.http.oauth import get_token_source
from deskhand.tools.http.request import build_request
from deskhand.tools.http.response import build_result
from deskhand.tools.interface import CallContext, Result, ToolPolicy
from deskhand.tools.templates import RenderError


class HttpTool:
    def __init__(self, stored: ReadyTool, egress: Egress) -> None:
        self._tool = stored
        self._egress = egress

    @property
    def spec(self) -> ToolSpec:
        return self._tool.spec

    @property
    def policy(self) -> ToolPolicy:
        return self._tool.policy

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        retrying = not self._tool.definition.writes
        return await self._call(arguments, context, retrying=retrying, left_empty=False)

    async def probe(
        self, arguments: JsonObject, context: CallContext, *, left_empty: bool
    ) -> Result:
        """Call without retries. With `left_empty`, a path that lacks values is sent anyway."""
        return await self._call(arguments, context, retrying=False, left_empty=left_empty)

    async def _call(
        self, arguments: JsonObject, context: CallContext, *, retrying: bool, left_empty: bool
    ) -> Result:
        try:
            request = await asyncio.to_thread(
                build_request, self._tool, arguments, context, allow_empty=left_empty
            )
        except RenderError as error:
            return Result("invalid", f"{error.message} Nothing was sent.")
        tokens = get_token_source(self._egress, context.account_id, self._tool.definition)
        sent = await send(self._egress, request, retrying=retrying, tokens=tokens)
        return await asyncio.to_thread(build_result, self._tool, arguments, request, sent)
