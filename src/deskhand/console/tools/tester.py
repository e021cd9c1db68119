"""Routes of the editor's "Try it out" panel: a preview, which sends nothing, and a real test."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace

from fastapi import APIRouter, Response
from starlette.datastructures import QueryParams

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.base.validation import validated
from deskhand.console.shell.context import Admin, RequestContext
from deskhand.console.shell.forms import fields_under
from deskhand.console.shell.translation import translate_message
from deskhand.console.tools.form import form_bindings, read_changes
from deskhand.console.tools.parameter_table import ParameterTable, Row, read_table
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.editor.preview import example_arguments, preview_request, sample_transcript
from deskhand.tools.editor.probe import Probe, field_warnings, probe_tool, tool_under_test
from deskhand.tools.editor.response_fields import is_truncated, response_fields
from deskhand.tools.editor.warnings import correctness_warnings, description_tips, tool_warnings
from deskhand.tools.fields.safety import SOURCES, bound_sources
from deskhand.tools.http.outcome import is_probably_a_lookup
from deskhand.tools.http.response import judge_response
from deskhand.tools.views import show_all_tools

router = APIRouter()
_NOT_TEXT = ("number", "integer", "boolean", "array", "object")


@router.post("/preview")
async def preview(ctx: Admin) -> dict[str, str]:
    """Return the preview's HTML by element id. A part that the form cannot fill yet is left out."""
    form = await ctx.form()
    parts = {"nudges": ctx.html("tools/nudges.html", nudges=await _tips(ctx, form))}
    try:
        table = read_table(form)
        rows, bindings = _sample_rows(form, table), form_bindings(form, table)
        parts["samples"] = ctx.html("tools/samples.html", table=table, rows=rows)
        parts["bindings"] = ctx.html("tools/bindings.html", bindings=bindings)
        parts["receipt-fields"] = ctx.html("tools/receipt_fields.html", bindings=bindings)
        probe = _probe(form)
        tool = await _tool(ctx, probe)
        parts |= await asyncio.to_thread(_previews, ctx, form, tool, probe.arguments or {})
    except Invalid as error:
        is_new = not form.get("endpoint_url", "").strip()
        parts["preview"] = ctx.html("tools/unfinished.html", error=None if is_new else error)
    return parts


@router.post("/test")
async def test(ctx: Admin) -> Response:
    app, form = ctx.app, await ctx.form()
    probe = _probe(form)
    tool = await _tool(ctx, probe)
    if tool.definition.writes:
        # With its value left out, DELETE /orders/{{ id }} would go to /orders/.
        if missing := _missing(tool, probe.arguments or {}):
            raise Invalid("This is required.", field=f"sample.{missing[0]}")
        if "confirmed" not in form:
            return ctx.render("tools/confirm.html", tool=tool)
    report = await probe_tool(app.db, app.vault, app.egress, ctx.account_id, probe)
    succeeded = report.status is not None and 200 <= report.status < 300
    body = report.response["body"] if report.response and succeeded else None
    hint = report.hint.removesuffix(" ".join(report.warnings)).strip()
    hint = re.sub(r"^HTTP [^.]*\. ", "", hint)  # the status has a badge of its own
    if report.outcome == "invalid" and "\n" in report.model_sees:
        hint = report.model_sees  # has each problem on a line of its own
    return ctx.render(
        "tools/result.html",
        report=report,
        hint=translate_message(ctx.language, hint),
        fields=response_fields(body or ""),
        whole_body=None if body and is_truncated(body) else body,
    )


def _probe(form: QueryParams) -> Probe:
    """Read the form as a tool to test, which may still lack a name and a description."""
    changes = read_changes(form)
    changes |= {name: form.get(name, "").strip() or "tool" for name in ("title", "description")}
    values = {"tool_id": form.get("tool_id") or None, "tool": changes, "arguments": _samples(form)}
    return validated(Probe, values)


async def _tool(ctx: RequestContext, probe: Probe) -> ReadyTool:
    return await tool_under_test(ctx.db, ctx.app.vault, ctx.account_id, probe)


def _sample_rows(form: QueryParams, table: ParameterTable) -> list[Row]:
    """Return the parameters that need a sample value, also those with no row in the table."""
    rows = {row.name: row for row in table.rows}
    asked = []
    for each in form_bindings(form, table):
        row = rows.get(each.name) or Row(each.name, kind="", required=False)
        choice = form.get(f"filler.{each.key}")
        if choice in SOURCES:
            is_number = choice in ("contact.id", "conversation.display_id")
            asked.append(replace(row, kind="integer" if is_number else "string", required=True))
        elif choice != "constant":
            asked.append(row)
    return asked


def _samples(form: QueryParams) -> JsonObject:
    typed = fields_under("sample.", form)
    samples = {}
    for row in _sample_rows(form, read_table(form)):
        if text := typed.get(row.name):
            samples[row.name] = text
            if row.kind in _NOT_TEXT or (not row.kind and text.startswith(("[", "{"))):
                with suppress(Invalid):  # the check of the arguments says what is wrong
                    samples[row.name] = parse_json(text)
    return samples


def _missing(tool: ReadyTool, samples: JsonObject) -> list[str]:
    needed = [*tool.compiled.schema.get("required", ()), *bound_sources(tool.definition.bound)]
    return [name for name in needed if name not in samples | sample_transcript(tool)]


async def _tips(ctx: RequestContext, form: QueryParams) -> list[str]:
    tools = await ctx.db.read(show_all_tools, ctx.app.vault, ctx.actor)
    others = {each.title: each.description for each in tools if str(each.id) != form.get("tool_id")}
    return await asyncio.to_thread(list, description_tips(form.get("description", ""), others))


def _previews(
    ctx: RequestContext, form: QueryParams, tool: ReadyTool, samples: JsonObject
) -> dict[str, str]:
    request = preview_request(tool, samples, ctx.account_id)
    warnings = list(tool_warnings(tool, enabled_in_account=0))
    shown = {"request": request, "warnings": warnings, "missing": _missing(tool, samples)}
    parts = {
        "preview": ctx.html("tools/preview.html", **shown),
        "lookup-offer": ctx.html("tools/lookup_offer.html", is_lookup=is_probably_a_lookup(tool)),
    }
    # The last test's response goes through the template as it is now, with no new request.
    if re.fullmatch(r"2\d\d", status := form.get("tested.status", "")):
        arguments = example_arguments(tool, samples)
        response = (arguments, int(status), form.get("tested.body", ""))
        shaped = judge_response(tool, *response)
        lacking = field_warnings(tool, *response) if shaped.outcome == "ok" else []
        parts["model-sees"] = ctx.html(
            "tools/model_sees.html",
            text=shaped.text,
            problem=shaped.template_error,
            warnings=[*correctness_warnings(tool), *(each.message for each in lacking)],
        )
    return parts
