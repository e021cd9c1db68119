"""The connection test: makes one real call, as a conversation would, and explains the result."""

import asyncio
from dataclasses import dataclass
from uuid import uuid4

from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.base.validation import Id, Input
from deskhand.conversations.entries import Outcome
from deskhand.tools import store
from deskhand.tools.compiled import ReadyTool, errors_in_field
from deskhand.tools.definition import ToolDefinition, apply_changes
from deskhand.tools.editor.preview import sample_transcript, validate_samples
from deskhand.tools.editor.warnings import correctness_warnings
from deskhand.tools.fields.mistakes import find_mistakes
from deskhand.tools.fields.safety import bound_constants
from deskhand.tools.http.response import template_values
from deskhand.tools.http.response_text import status_line
from deskhand.tools.http.tool import HttpTool
from deskhand.tools.interface import CallContext, Result
from deskhand.tools.manage import prepare_tool
from deskhand.tools.mcp.tool import McpTool
from deskhand.tools.traces import record_call

_BY_STATUS = {
    401: "The API does not accept the credentials. Check auth_type, and the token, key, password "
    "or secret.",
    403: "The API refuses the request. Check what the credentials may do. If it asks for a "
    "verified contact, note that a test sends no contact headers.",
    404: "Nothing was found at this URL. Check the path, and that the API is running.",
    405: "The API does not take this method here. Check http_method.",
    415: "The API does not take this body. Deskhand always sends JSON.",
    429: "The API limits the rate of requests. Try again later.",
}
_BY_CLASS = {
    2: "The API was reached and accepted the request.",
    3: "Redirects are not followed. Put the final address, from the Location header, into "
    "endpoint_url.",
    4: "The API rejects the request. The response's body may say why.",
    5: "The API failed. See the response's body and the API's own log.",
}
_BY_OUTCOME = {
    "failed": "The response's body says that the request failed.",
    "unknown": "The response's body has an error beside other data, so staff would have to check.",
}
_MAY_LACK_VALUES = {400, 404, 405, 422}


class Probe(Input):
    """With both `tool_id` and `tool`, the latter holds unsaved changes to the former."""

    tool_id: Id | None = None
    tool: JsonObject | None = None
    arguments: JsonObject | None = None


@dataclass(frozen=True)
class ProbeReport:
    ok: bool
    outcome: Outcome
    status: int | None
    hint: str
    request: JsonObject | None
    response: JsonObject | None
    model_sees: str
    duration_ms: int
    receipt: str | None  # what the customer would be told
    warnings: list[str]  # what is wrong with the tool, whatever the API answered


async def probe_tool(
    db: Database, vault: Vault, egress: Egress, account_id: int, probe: Probe
) -> ProbeReport:
    """Call a saved or unsaved tool once, record the trace, and report what happened."""
    tool = await tool_under_test(db, vault, account_id, probe)
    for field, url in tool.addresses.items():
        with errors_in_field(field):
            egress.check_url(url)
    context = CallContext(account_id, idempotency_key=str(uuid4()))
    arguments = probe.arguments or bound_constants(tool.definition.bound)
    transcript, is_empty = sample_transcript(tool), not probe.arguments
    try:
        if probe.arguments:
            declared = {k: v for k, v in transcript.items() if k in tool.compiled.properties}
            arguments = await asyncio.to_thread(validate_samples, tool, declared | arguments)
    except Invalid as error:
        result = Result("invalid", error.message)
    else:
        arguments = transcript | arguments
        if tool.definition.mcp:
            result = await McpTool(tool, egress, db).run(arguments, context)
        else:
            http = HttpTool(tool, egress)
            result = await http.call(arguments, context, retrying=False, allow_empty=is_empty)
    await db.write(
        record_call,
        account_id=account_id,
        conversation_id=None,
        call_seq=None,
        tool=tool.slug,
        tool_id=probe.tool_id,
        arguments=arguments,
        result=result,
    )
    open_names = set(tool.compiled.names) - {*bound_constants(tool.definition.bound), *transcript}
    left_empty = bool(open_names) and is_empty
    return await asyncio.to_thread(_build_report, tool, arguments, result, left_empty=left_empty)


async def tool_under_test(db: Database, vault: Vault, account_id: int, probe: Probe) -> ReadyTool:
    values = probe.tool
    if probe.tool_id is not None:
        saved = await db.read(store.get_tool, vault, account_id, probe.tool_id)
        values = apply_changes(saved.definition, values or {})
    if values is None:
        raise Invalid("Give a tool's definition, or the tool_id of a saved one.", field="tool")
    return await asyncio.to_thread(prepare_tool, values)


def _build_report(
    tool: ReadyTool, arguments: JsonObject, result: Result, *, left_empty: bool
) -> ProbeReport:
    attempt = result.attempts[-1] if result.attempts else None
    response = attempt.response if attempt else None
    fields = []
    if result.body is not None and result.status:
        fields = field_warnings(tool, arguments, result.status, result.body)
    warnings = [*correctness_warnings(tool), *(each.message for each in fields)]
    is_wrong = any(find_mistakes(tool.definition)) or any(each.is_misspelt for each in fields)
    return ProbeReport(
        ok=result.outcome == "ok" and not (attempt and attempt.error) and not is_wrong,
        outcome=result.outcome,
        status=response["status"] if response else None,
        hint=" ".join([explain_result(tool.definition, result, left_empty=left_empty), *warnings]),
        request=attempt.request if attempt else None,
        response=response,
        model_sees=result.text,
        duration_ms=attempt.duration_ms if attempt else 0,
        receipt=result.receipt,
        warnings=warnings,
    )


@dataclass(frozen=True)
class FieldWarning:
    message: str
    is_misspelt: bool  # and not merely absent from this one response


def field_warnings(
    tool: ReadyTool, arguments: JsonObject, status: int, body: str
) -> list[FieldWarning]:
    """Return a warning for each field that the templates read and this response lacks."""
    values, warnings = template_values(arguments, status, body), {}
    receipt = tool.compiled.receipt if tool.definition.writes else None
    for template in filter(None, [tool.compiled.response, receipt]):
        for field in template.missing_fields(values):
            if field.path.startswith("arguments"):
                continue  # it may be optional, and `correctness_warnings` checks the names
            if field.suggestion:
                message = f"The response has no {field.path}. You may mean {field.suggestion}."
                warnings[field.path] = FieldWarning(message, not field.is_optional)
            elif not field.is_optional:
                message = f"The response has no {field.path}, so nothing is printed for it."
                warnings[field.path] = FieldWarning(message, is_misspelt=False)
    return list(warnings.values())


def explain_result(definition: ToolDefinition, result: Result, *, left_empty: bool) -> str:
    """Explain a test's result. `left_empty` says that the tool's parameters got no values."""
    advice = " The parameters were left empty, so test with arguments too." if left_empty else ""
    if not result.attempts:
        lines = result.text.splitlines()
        # Below a list of problems stands a line that tells the model what to do.
        return " ".join(lines[:-1] or lines) + advice
    attempt = result.attempts[-1]
    if attempt.error or not attempt.response:
        may_have_acted = " The request was sent, so the API may have acted on it."
        return f"{attempt.error}{may_have_acted if result.outcome == 'unknown' else ''}"
    status = attempt.response["status"]
    meaning = _BY_STATUS.get(status) or _BY_CLASS.get(status // 100, _BY_CLASS[5])
    if status < 300 and result.outcome != "ok":
        meaning = _BY_OUTCOME.get(result.outcome, meaning)
    if status == 401 and definition.auth_type == "none" and not definition.secret:
        meaning = "The API asks for credentials. Set auth_type and auth_config, or a secret."
    if status == 401 and definition.auth_type == "oauth2":
        meaning = "The API does not accept the access token that was issued. Check the scope."
    return f"{status_line(status)}. {meaning}{advice if status in _MAY_LACK_VALUES else ''}"
