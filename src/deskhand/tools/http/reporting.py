"""Puts a call's attempts together as its result and its trace, with secrets redacted."""

from dataclasses import replace
from itertools import islice

from deskhand.base.egress import EgressError, InboundResponse, OutboundRequest
from deskhand.base.jsontext import JsonObject
from deskhand.tools.http.content import body_text
from deskhand.tools.http.redaction import Redactor, TraceRedactor, credentials
from deskhand.tools.http.sending import Sent
from deskhand.tools.http.shaping import render_receipt, shape_failure, shape_response
from deskhand.tools.seam import Attempt, Result
from deskhand.tools.shortening import shortened_text
from deskhand.tools.stored import ReadyTool
from deskhand.tools.templates import RenderError

TRACE_BUDGET = 16_000
_MAX_HEADERS = 50
_HEADER_BUDGET = 500


def report(
    tool: ReadyTool, arguments: JsonObject, request: OutboundRequest, sent: list[Sent]
) -> Result:
    """Redacts before it renders or cuts, so that no half or reworked secret gets through."""
    tokens = {each.token for each in sent}
    for_model = Redactor([*credentials(tool.definition), *tokens])
    redactor = TraceRedactor(tool.definition, tokens)
    shown = _shown_request(request, redactor)
    attempts = []
    for each in sent:
        answer = each.answer
        if isinstance(answer, EgressError):
            head = {"status": answer.status, "headers": {}, "body": None} if answer.status else None
            attempts.append(Attempt(shown, head, _explained(answer), each.duration_ms))
        else:
            response = _shown_response(answer, redactor)
            attempts.append(Attempt(shown, response, None, each.duration_ms))
    if isinstance(answer, EgressError):
        shaped = shape_failure(tool, answer)
    else:
        body = for_model.body(body_text(answer))
        shaped = shape_response(tool, arguments, answer.status, body)
    if shaped.template_error:
        attempts[-1] = replace(attempts[-1], error=f"response_template: {shaped.template_error}")
    # A template can put a secret together from its parts.
    text = for_model.text(shaped.text) if shaped.prose else shaped.text
    template = tool.compiled.receipt if tool.definition.writes and shaped.outcome == "ok" else None
    receipt = "" if template else None
    if template and isinstance(answer, InboundResponse):
        try:
            receipt = for_model.text(render_receipt(template, arguments, answer.status, body))
        except RenderError as error:
            attempts[-1] = replace(attempts[-1], error=f"receipt_template: {error.message}")
    return Result(shaped.outcome, text, shaped.prose, tuple(attempts), receipt=receipt)


def _explained(error: EgressError) -> str:
    if error.kind == "timeout":
        return f"Timeout: {error.message} The API must answer within the tool's timeout_seconds."
    return error.message


def _shown_request(request: OutboundRequest, redactor: TraceRedactor) -> JsonObject:
    body = None if request.body is None else redactor.text(request.body.decode())
    return {
        "method": request.method,
        "url": shortened_text(redactor.url(request.url), TRACE_BUDGET),
        "headers": redactor.request_headers(request.headers),
        "body": body and shortened_text(body, TRACE_BUDGET),
    }


def _shown_response(response: InboundResponse, redactor: TraceRedactor) -> JsonObject:
    headers = islice(redactor.response_headers(response.headers).items(), _MAX_HEADERS)
    return {
        "status": response.status,
        "headers": {
            name[:_HEADER_BUDGET]: shortened_text(value, _HEADER_BUDGET) for name, value in headers
        },
        "body": shortened_text(redactor.text(body_text(response)), TRACE_BUDGET),
    }
