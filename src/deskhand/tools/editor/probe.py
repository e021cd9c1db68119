"""The connection test's request and report, which explains the result of one real call.

`operations/tool_test.py` makes the call, as it needs the wording of conversations.
"""

import asyncio
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from deskhand.base.db import Database
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.base.validation import Id
from deskhand.conversations.entries import Outcome
from deskhand.conversations.phrasebook import Phrasebook
from deskhand.tools import store
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.definition import ToolDefinition, apply_changes
from deskhand.tools.editor.preview import sample_transcript
from deskhand.tools.editor.response_fields import parse_traced_body
from deskhand.tools.editor.samples import Samples
from deskhand.tools.editor.warnings import correctness_warnings
from deskhand.tools.fields.mistakes import find_mistakes
from deskhand.tools.fields.safety import bound_constants
from deskhand.tools.http.response import template_values
from deskhand.tools.http.response_text import status_line
from deskhand.tools.interface import Result
from deskhand.tools.manage import prepare_tool
from deskhand.tools.rules.expression import Scope
from deskhand.tools.rules.ruling import LookupTrace, RuleBroken, RuleVerdict, Ruling

_BY_STATUS = {
    401: "The API does not accept the credentials. Check auth_type, and the token, key, password "
    "or secret.",
    403: "The API refuses the request. Check what the credentials may do. If it asks for a "
    "verified contact, note that a test sends no contact headers.",
    404: "Nothing was found at this URL. Check the path, and that the API is running.",
    405: "The API does not take this method here. Check http_method.",
    415: "The API does not take this body. Check the format of the body.",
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


Decision = Literal["allow", "staff", "refuse", "handoff"]


class Probe(Samples):
    """With both `tool_id` and `tool`, the latter holds unsaved changes to the former."""

    tool_id: Id | None = None
    tool: JsonObject | None = None
    dry_run: bool = Field(
        default=False, description="Make the lookups and judge the rules, but do not call the tool."
    )


@dataclass(frozen=True)
class ProbeRun:
    """What happened in a test."""

    arguments: JsonObject
    result: Result | None  # as the API gave it. None if a rule or a dry run held the call back.
    for_model: Result
    ruling: Ruling
    confirmation: str | None = None
    is_empty: bool = False  # no sample values were given


@dataclass(frozen=True)
class SuccessVerdict:
    verdict: Literal["held", "broken", "error"]
    values: JsonObject  # what `success_when` read, by path
    error: str | None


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
    decision: Decision  # of the rules, all taken together
    rules: list[RuleVerdict]
    lookups: list[LookupTrace]
    looked_up: JsonObject  # what the name of each lookup holds
    confirmation: str | None  # what the customer, or else staff, would be asked
    remembered: JsonObject  # None for a variable that would be unset
    success_when: SuccessVerdict | None
    timezone: str  # of the dates that have no offset


async def tool_under_test(db: Database, vault: Vault, account_id: int, probe: Probe) -> ReadyTool:
    values = probe.tool
    if probe.tool_id is not None:
        saved = await db.read(store.get_tool, vault, account_id, probe.tool_id)
        values = apply_changes(saved.definition, values or {})
    if values is None:
        raise Invalid("Give a tool's definition, or the tool_id of a saved one.", field="tool")
    return await asyncio.to_thread(prepare_tool, values)


def build_report(tool: ReadyTool, run: ProbeRun, phrasebook: Phrasebook) -> ProbeReport:
    result, ruling = run.result or run.for_model, run.ruling
    attempt = result.attempts[-1] if result.attempts else None
    response = attempt.response if attempt else None
    fields = []
    if result.body is not None and result.status:
        fields = field_warnings(tool, run.arguments, result.status, result.body, ruling.scope)
    warnings = [*correctness_warnings(tool), *(each.message for each in fields)]
    if ruling.remember_error:
        warnings.append(f"A variable could not be remembered: {ruling.remember_error}")
    is_wrong = any(find_mistakes(tool.definition)) or any(each.is_misspelt for each in fields)
    has_failed = run.result and (result.outcome != "ok" or (attempt and attempt.error))
    known = ruling.scope.for_templates() if ruling.scope else {}
    return ProbeReport(
        ok=not (has_failed or is_wrong or ruling.objection or ruling.remember_error),
        outcome=run.for_model.outcome,
        status=response["status"] if response else None,
        hint=" ".join([*_explain_run(tool, run), *warnings]),
        request=attempt.request if attempt else None,
        response=response,
        model_sees=run.for_model.text,
        duration_ms=attempt.duration_ms if attempt else 0,
        receipt=phrasebook.choose(result.receipt) if result.receipt is not None else None,
        warnings=warnings,
        decision=_decision(ruling),
        rules=list(ruling.verdicts),
        lookups=list(ruling.lookups),
        looked_up={name: known[name] for name in tool.definition.lookups if name in known},
        confirmation=run.confirmation,
        remembered=ruling.remembered,
        success_when=_success_verdict(tool, result, ruling.scope),
        timezone=str(phrasebook.zone),
    )


def _decision(ruling: Ruling) -> Decision:
    if objection := ruling.objection:
        return "handoff" if isinstance(objection, RuleBroken) and objection.hands_off else "refuse"
    return "staff" if ruling.staff_reasons else "allow"


def _success_verdict(tool: ReadyTool, result: Result, scope: Scope | None) -> SuccessVerdict | None:
    """Return what `success_when` said, if there was a 2xx for it to judge."""
    condition = tool.compiled.rules.success_when
    response = result.attempts[-1].response if result.attempts else None
    if not (condition and scope and response and 200 <= response["status"] < 300):
        return None
    body = parse_traced_body(response["body"] or "")
    values = condition.values_read(scope.with_values(response=body, status=result.status))
    if result.condition_error:
        return SuccessVerdict("error", values, result.condition_error)
    if result.body is not None:
        return SuccessVerdict("held", values, None)
    # With an error of its own, such as an MCP tool's, the call failed whatever the condition says.
    return None if result.attempts[-1].error else SuccessVerdict("broken", values, None)


def _explain_run(tool: ReadyTool, run: ProbeRun) -> list[str]:
    """Return the sentences that say what the API answered, and what the rules decided."""
    ruling, objection, sentences = run.ruling, run.ruling.objection, []
    if run.result:
        filled = {*bound_constants(tool.definition.bound), *sample_transcript(tool)}
        left_empty = run.is_empty and bool(set(tool.compiled.names) - filled)
        sentences.append(explain_result(tool.definition, run.result, left_empty=left_empty))
    if objection is None:
        if ruling.staff_reasons:
            sentences.append("In a conversation, your team would have to approve this call.")
        return sentences or ["No rule stands in the way of this call."]
    if ruling.missing_variable or ruling.missing_proof:
        path = ".".join(map(str, objection.missing))
        sentences.append(f"The rules need a sample value for {path}.")
    elif not isinstance(objection, RuleBroken):
        sentences.append(f"The rules could not be judged: {objection.message}")
    elif objection.hands_off:
        sentences.append("A rule stops this call, and hands the conversation to your team.")
    else:
        sentences.append("A rule refuses this call.")
    if run.result:
        sentences.append("In a conversation, the model would not get this response.")
    return sentences


@dataclass(frozen=True)
class FieldWarning:
    message: str
    is_misspelt: bool  # and not merely absent from this one response


def field_warnings(
    tool: ReadyTool, arguments: JsonObject, status: int, body: str, scope: Scope | None
) -> list[FieldWarning]:
    """Return a warning for each field that the templates read and this response lacks."""
    values, warnings = template_values(arguments, status, body, scope), {}
    receipt = tool.compiled.receipt if tool.definition.writes else None
    for template in filter(None, [tool.compiled.response, *(receipt.templates if receipt else ())]):
        for field in template.missing_fields(values):
            if field.path.startswith(("arguments", "contact", "vars")):
                continue  # it may be optional, or have no sample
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
    if (status < 300 and result.outcome != "ok") or (status == 500 and result.error_in_body):
        meaning = _BY_OUTCOME.get(result.outcome, meaning)
    if status == 401 and definition.auth_type == "none" and not definition.secret:
        meaning = "The API asks for credentials. Set auth_type and auth_config, or a secret."
    if status == 401 and definition.auth_type == "oauth2":
        meaning = (
            "The API does not accept the access token that was issued. "
            "Check the scope, the audience and the resource."
        )
    return f"{status_line(status)}. {meaning}{advice if status in _MAY_LACK_VALUES else ''}"
