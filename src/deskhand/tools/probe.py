"""The connection test: makes one real call, as a conversation would, and explains the result."""

import asyncio
from dataclasses import dataclass
from uuid import uuid4

from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.base.fields import Id, Input
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.conversations.entries import Outcome
from deskhand.tools import store
from deskhand.tools.advice import doubts_about
from deskhand.tools.compiled import errors_in_field
from deskhand.tools.definition import with_changes
from deskhand.tools.hints import field_warnings, hint_for
from deskhand.tools.http.tool import HttpTool
from deskhand.tools.interface import CallContext, Result
from deskhand.tools.manage import ready_tool
from deskhand.tools.mcp.tool import McpTool
from deskhand.tools.mistakes import mistakes_in
from deskhand.tools.preview import checked_samples, sample_transcript
from deskhand.tools.samples import constants
from deskhand.tools.stored import ReadyTool
from deskhand.tools.traces import record_call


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
    arguments = probe.arguments or constants(tool.definition.bound)
    transcript = sample_transcript(tool)
    try:
        if probe.arguments:
            declared = {k: v for k, v in transcript.items() if k in tool.compiled.properties}
            arguments = await asyncio.to_thread(checked_samples, tool, declared | arguments)
    except Invalid as error:
        result = Result("invalid", error.message)
    else:
        arguments = transcript | arguments
        if tool.definition.mcp:
            result = await McpTool(tool, egress, db).run(arguments, context)
        else:
            http = HttpTool(tool, egress)
            result = await http.probe(arguments, context, left_empty=not probe.arguments)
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
    open_names = set(tool.compiled.names) - {*constants(tool.definition.bound), *transcript}
    left_empty = bool(open_names) and not probe.arguments
    return await asyncio.to_thread(_build_report, tool, arguments, result, left_empty=left_empty)


async def tool_under_test(db: Database, vault: Vault, account_id: int, probe: Probe) -> ReadyTool:
    """Return the tool that a probe describes, with its unsaved changes applied."""
    values = probe.tool
    if probe.tool_id is not None:
        saved = await db.read(store.get_tool, vault, account_id, probe.tool_id)
        values = with_changes(saved.definition, values or {})
    if values is None:
        raise Invalid("Give a tool's definition, or the tool_id of a saved one.", field="tool")
    return await asyncio.to_thread(ready_tool, values)


def _build_report(
    tool: ReadyTool, arguments: JsonObject, result: Result, *, left_empty: bool
) -> ProbeReport:
    attempt = result.attempts[-1] if result.attempts else None
    response = attempt.response if attempt else None
    fields = []
    if result.body is not None and result.status:
        fields = field_warnings(tool, arguments, result.status, result.body)
    warnings = [*doubts_about(tool), *(each.message for each in fields)]
    is_wrong = any(mistakes_in(tool.definition)) or any(each.is_misspelt for each in fields)
    return ProbeReport(
        ok=result.outcome == "ok" and not (attempt and attempt.error) and not is_wrong,
        outcome=result.outcome,
        status=response["status"] if response else None,
        hint=" ".join([hint_for(tool.definition, result, left_empty=left_empty), *warnings]),
        request=attempt.request if attempt else None,
        response=response,
        model_sees=result.text,
        duration_ms=attempt.duration_ms if attempt else 0,
        receipt=result.receipt,
        warnings=warnings,
    )
