"""Implements the tool interface for an HTTP API: build the request, send it, read the answer."""

from deskhand.base.egress import Egress, InboundResponse
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.threads import to_thread_unless
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.http.client import send
from deskhand.tools.http.oauth import get_token_source
from deskhand.tools.http.request import build_request
from deskhand.tools.http.response import build_result
from deskhand.tools.interface import CallContext, Result
from deskhand.tools.templates import RenderError

_LITTLE = 4000  # characters of arguments, or bytes of responses


class HttpTool:
    def __init__(self, tool: ReadyTool, egress: Egress) -> None:
        self.spec, self.policy = tool.spec, tool.policy
        self._tool, self._egress = tool, egress

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        retrying = not self._tool.definition.writes
        return await self.call(arguments, context, retrying=retrying, allow_empty=False)

    async def call(
        self, arguments: JsonObject, context: CallContext, *, retrying: bool, allow_empty: bool
    ) -> Result:
        """Call the API. With `allow_empty`, a path that lacks values is sent anyway."""
        is_little = self._tool.runs_no_code and len(compact_json(arguments)) <= _LITTLE
        try:
            request = await to_thread_unless(
                is_little, build_request, self._tool, arguments, context, allow_empty=allow_empty
            )
        except RenderError as error:
            return Result("invalid", f"{error.message} Nothing was sent.")
        tokens = get_token_source(self._egress, context.account_id, self._tool.definition)
        sent = await send(self._egress, request, retrying=retrying, tokens=tokens)
        scope = context.scope
        received = sum(len(e.answer.body) for e in sent if isinstance(e.answer, InboundResponse))
        is_little = is_little and received <= _LITTLE
        return await to_thread_unless(
            is_little, build_result, self._tool, arguments, request, sent, scope
        )
