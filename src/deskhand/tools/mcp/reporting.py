"""From a session to the call's result and its trace. No I/O."""

from dataclasses import replace

from deskhand.base.egress import EgressError, InboundResponse
from deskhand.base.jsontext import JsonObject
from deskhand.tools.http.redaction import BoundValues, Redactor, credentials
from deskhand.tools.http.response import ERROR_BUDGET, report
from deskhand.tools.interface import Result
from deskhand.tools.mcp.session import Session
from deskhand.tools.mcp.wire import Exchange
from deskhand.tools.shortening import shortened_text
from deskhand.tools.stored import ReadyTool

NEEDS_REVIEW = (
    "The MCP server has changed or removed this tool. It is not called until an admin has "
    "reviewed it."
)


def report_session(tool: ReadyTool, arguments: JsonObject, session: Session) -> Result:
    """Turn a session into the call's result and its trace."""
    call, reply = session.transport.call, session.reply
    if call is None:
        return _result_without_call(tool, session)
    answer = call.answer
    if isinstance(answer, EgressError):
        # Unlike a plain API's, an MCP server's 200 comes before the work is done.
        without_status = EgressError(answer.message, kind=answer.kind, sent=answer.sent)
        return _result_from_answer(tool, arguments, call, without_status)
    if reply is None:
        if not 200 <= answer.status < 300:
            return _result_from_answer(tool, arguments, call, answer)
        unread = EgressError(session.failure_reason, kind="protocol", sent=True)
        result = _result_from_answer(tool, arguments, call, unread)
        return _with_trace(tool, call, result, session.failure_reason)
    body = reply.text.encode(errors="replace")
    content = replace(answer, body=body, charset="utf-8", content_type="text/plain")
    result = _result_from_answer(tool, arguments, call, content)
    redactor = Redactor([*credentials(tool.definition), *session.transport.tokens_used])
    if reply.is_error:
        reason = BoundValues(tool.definition, arguments).hide_in_error(redactor.body(body.decode()))
        text = shortened_text(reason, ERROR_BUDGET).replace("\0", "")
        attempt = replace(result.attempts[-1], error="The tool reports an error.")
        attempts = (*result.attempts[:-1], attempt)
        return Result("failed", text or str(attempt.error), attempts=attempts, declined=True)
    if reply.omitted and result.outcome == "ok" and not tool.compiled.response:
        parts = [result.text] if reply.text else []
        return replace(result, text="\n".join([*parts, *map(redactor.text, reply.omitted)]))
    return result


def _result_without_call(tool: ReadyTool, session: Session) -> Result:
    latest = session.transport.latest
    changed = session.tools is not None and not (latest and isinstance(latest.answer, EgressError))
    cause = "This tool waits for a review." if changed else "The service could not be reached."
    result = Result("failed", f"{cause} Nothing was sent.", unreached=True)
    if latest is None:
        return result
    return _with_trace(tool, latest, result, NEEDS_REVIEW if changed else session.failure_reason)


def _with_trace(tool: ReadyTool, exchange: Exchange, result: Result, error: str) -> Result:
    """Return the result with this exchange, as it really went, for its trace."""
    *earlier, last = report(tool, {}, exchange.request, exchange.sent).attempts
    return replace(result, attempts=(*earlier, replace(last, error=error)))


def _result_from_answer(
    tool: ReadyTool, arguments: JsonObject, call: Exchange, answer: InboundResponse | EgressError
) -> Result:
    sent = [*call.sent[:-1], replace(call.sent[-1], answer=answer)]
    return report(tool, arguments, call.request, sent)
