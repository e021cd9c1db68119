"""Turns a backend's answer into a result: its outcome, the model's text and the trace. No I/O."""

from dataclasses import replace
from itertools import islice
from typing import Any

from deskhand.base.egress import EgressError, InboundResponse, OutboundRequest
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.retry import parse_retry_after
from deskhand.conversations.entries import Outcome
from deskhand.language.localized import Localized, map_texts
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.http.client import RawAttempt
from deskhand.tools.http.outcome import classify_body, classify_status, failure_reasons
from deskhand.tools.http.redaction import BoundValueRedactor, Redactor, TraceRedactor, secret_values
from deskhand.tools.http.request import body_as_text
from deskhand.tools.http.response_text import body_text, parse_body, status_line, xml_as_json
from deskhand.tools.http.soap import Fault, find_fault
from deskhand.tools.interface import Attempt, Result
from deskhand.tools.rules.expression import RuleError, Scope
from deskhand.tools.templates import RenderError
from deskhand.tools.truncation import truncate_json, truncate_text

TRACE_BUDGET = 16_000
_HEADERS_KEPT = 50
_MAX_HEADER = 500
RESULT_BUDGET = 8_000
ERROR_BUDGET = 2_000
_UNKNOWN = "It is not known whether the action was carried out. Do not repeat it."
_DONE = "The action was carried out, but its details cannot be shown."
_FAILURES = {
    "timeout": "The service did not answer in time.",
    "dropped": "The connection to the service broke.",
    "too_large": "The service's response was too large to read.",
    "protocol": "The service's response could not be read.",
}


def build_result(
    tool: ReadyTool,
    arguments: JsonObject,
    request: OutboundRequest,
    sent: list[RawAttempt],
    scope: Scope | None = None,
) -> Result:
    """Put a call's attempts together as its result.

    It redacts before it renders or cuts, so that no half or reworked secret gets through.
    """
    tokens = {each.token for each in sent}
    for_model = Redactor([*secret_values(tool.definition), *tokens])
    redactor = TraceRedactor(tool.definition, tokens)
    shown = _trace_request(tool, request, redactor)
    attempts = []
    for each in sent:
        answer = each.answer
        if isinstance(answer, EgressError):
            head = {"status": answer.status, "headers": {}, "body": None} if answer.status else None
            attempts.append(Attempt(shown, head, _error_for_staff(answer), each.duration_ms))
        else:
            response = _trace_response(answer, redactor)
            attempts.append(Attempt(shown, response, None, each.duration_ms))
    retry_after, body = 0.0, ""
    if isinstance(answer, EgressError):
        judged = _interpret_error(tool, answer)
    else:
        body = for_model.body(body_text(answer))
        retry_after = parse_retry_after(answer.headers) or 0
        has_retry_after = bool(answer.headers.get("Retry-After"))
        judged = judge_response(tool, arguments, answer.status, body, has_retry_after, scope)
    if judged.template_error:
        attempts[-1] = replace(attempts[-1], error=f"response_template: {judged.template_error}")
    if judged.condition_error:
        attempts[-1] = replace(attempts[-1], error=f"success_when: {judged.condition_error}")
    # A template can put a secret together from its parts.
    text = for_model.text(judged.text) if judged.prose else judged.text
    template = tool.compiled.receipt if tool.definition.writes and judged.outcome == "ok" else None
    receipt: Localized | None = "" if template else None
    if template and isinstance(answer, InboundResponse):
        try:
            values = template_values(arguments, answer.status, body, scope)
            rendered = template.render(values, scope.language if scope else None)
            receipt = map_texts(lambda e: for_model.text(truncate_text(e, RESULT_BUDGET)), rendered)
        except RenderError as error:
            attempts[-1] = replace(attempts[-1], error=f"receipt_template: {error.message}")
    return replace(
        judged,
        text=text,
        attempts=tuple(attempts),
        receipt=receipt,
        body=body if judged.outcome == "ok" or judged.template_error else None,
        retry_after=retry_after,
        unreached=all(isinstance(e.answer, EgressError) and not e.answer.sent for e in sent),
    )


def _error_for_staff(error: EgressError) -> str:
    if error.kind == "timeout":
        return f"Timeout: {error.message} The API must answer within the tool's timeout_seconds."
    return error.message


def _trace_request(
    tool: ReadyTool, request: OutboundRequest, redactor: TraceRedactor
) -> JsonObject:
    body = (text := body_as_text(tool, request)) and redactor.text(text)
    return {
        "method": request.method,
        "url": truncate_text(redactor.url(request.url), TRACE_BUDGET),
        "headers": redactor.request_headers(request.headers),
        "body": body and truncate_text(body, TRACE_BUDGET),
    }


def _trace_response(response: InboundResponse, redactor: TraceRedactor) -> JsonObject:
    headers = islice(redactor.response_headers(response.headers).items(), _HEADERS_KEPT)
    return {
        "status": response.status,
        "headers": {name[:_MAX_HEADER]: truncate_text(text, _MAX_HEADER) for name, text in headers},
        "body": truncate_text(redactor.text(body_text(response)), TRACE_BUDGET),
    }


def judge_response(
    tool: ReadyTool,
    arguments: JsonObject,
    status: int,
    text: str,
    has_retry_after: bool = False,
    scope: Scope | None = None,
) -> Result:
    """Judge a response, and write the text that the model sees of it."""
    line, writes, template = status_line(status), tool.definition.writes, tool.compiled.response
    bound = BoundValueRedactor(tool.definition, arguments)
    in_doubt = writes and classify_status(status, has_retry_after) == "unknown"
    if fault := find_fault(text):
        return _judge_fault(fault, status, in_doubt, bound)
    if not 200 <= status < 300:
        if in_doubt:
            return Result("unknown", f"{line}\n{_UNKNOWN}")
        shown = _error_text(text, bound) if 400 <= status < 500 else ""
        return Result("failed", f"{line}\n{shown}".rstrip())
    data = parse_body(text) if writes or tool.compiled.rules.success_when else None
    outcome, error = _classify_2xx(tool, arguments, status, data, scope)
    if outcome != "ok":
        # The template was written for a success, and may be there to hold something back.
        reason = compact_json(failure_reasons(data)) if template else text
        shown = _error_text(reason, bound)
        if outcome == "unknown":
            return Result(outcome, f"{_UNKNOWN}\n{shown}", condition_error=error)
        return Result(outcome, shown or line, error_in_body=True, condition_error=error)
    if template is None:
        shown = _truncate(bound.hide_in_result(xml_as_json(text)), RESULT_BUDGET)
        return Result("ok", shown or line)
    try:
        rendered = template.render(template_values(arguments, status, text)).strip()
    except RenderError as error:
        # Never the raw body instead: the template may be there to hold something back.
        if writes:
            return Result("ok", f"{line}\n{_DONE}", template_error=error.message)
        return Result("failed", _FAILURES["protocol"], template_error=error.message)
    return Result("ok", truncate_text(rendered, RESULT_BUDGET) or line, prose=bool(rendered))


def _judge_fault(fault: Fault, status: int, in_doubt: bool, bound: BoundValueRedactor) -> Result:
    """Judge a SOAP fault by its code, since SOAP 1.1 answers even a refusal with 500."""
    shown = _error_text(fault.explanation, bound)
    if in_doubt and not fault.is_refusal:
        return Result("unknown", f"{_UNKNOWN}\n{shown}")
    is_client_error = 400 <= status < 500
    text = f"{status_line(status)}\n{shown}" if is_client_error else shown
    return Result("failed", text, error_in_body=True)


def _error_text(body: str, bound: BoundValueRedactor) -> str:
    return _truncate(bound.hide_in_error(xml_as_json(body)), ERROR_BUDGET)


def _classify_2xx(
    tool: ReadyTool, arguments: JsonObject, status: int, data: Any, scope: Scope | None
) -> tuple[Outcome, str | None]:
    """Return the outcome by `success_when` or the built-in reading, and why the former failed."""
    writes, condition = tool.definition.writes, tool.compiled.rules.success_when
    if condition is None:
        return classify_body(tool, arguments, data) if writes else "ok", None
    scope = (scope or Scope({})).with_values(arguments=arguments, response=data, status=status)
    try:
        return "ok" if condition.holds(scope) else "failed", None
    except RuleError as error:
        # A write may have taken effect, unless the body plainly says no.
        is_no = not writes or classify_body(tool, arguments, data) == "failed"
        return "failed" if is_no else "unknown", error.message


def template_values(
    arguments: JsonObject, status: int, text: str, scope: Scope | None = None
) -> JsonObject:
    data, known = parse_body(text), scope.for_templates() if scope else {}
    return known | {"response": data, "r": data, "status": status, "arguments": arguments}


def _interpret_error(tool: ReadyTool, error: EgressError) -> Result:
    """Describe a broken exchange. The error's own message names hosts, and is for staff alone."""
    writes = tool.definition.writes
    if error.status is not None:
        if not 200 <= error.status < 300:
            return judge_response(tool, {}, error.status, "")
        # A 200 can carry a failure, but not one of a megabyte.
        is_done = error.status != 200 or error.kind == "too_large"
        if writes and is_done and not tool.compiled.rules.success_when:
            return Result("ok", f"{status_line(error.status)}\n{_DONE}")
    if not error.sent:
        return Result("failed", "The service could not be reached. Nothing was sent.")
    cause = _FAILURES.get(error.kind, _FAILURES["dropped"])
    return Result("unknown", f"{cause} {_UNKNOWN}") if writes else Result("failed", cause)


def _truncate(text: str, budget: int) -> str:
    data = parse_body(text)
    if isinstance(data, dict | list):
        return truncate_json(data, budget)
    return truncate_text(text.strip(), budget)
