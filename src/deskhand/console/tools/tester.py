"""Routes of the editor's "Try it out" panel: a preview, which sends nothing, and a real test."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from datetime import tzinfo

from fastapi import APIRouter, Response
from starlette.datastructures import QueryParams

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.base.validation import validated
from deskhand.channels.registry import KINDS
from deskhand.console.shell.context import Admin, RequestContext
from deskhand.console.shell.forms import fields_under
from deskhand.console.shell.translation import translate_message
from deskhand.console.tools.form import TYPED_SOURCES, form_bindings, read_changes, read_source
from deskhand.console.tools.known_values import KnownValues, fields_by_tool
from deskhand.console.tools.parameter_table import ParameterTable, Row, read_table
from deskhand.console.tools.rule_rows import errors_at_rows
from deskhand.language.tags import LANGUAGES
from deskhand.operations.tool_test import first_phrasebook, probe_tool
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.editor.preview import example_arguments, preview_request, sample_transcript
from deskhand.tools.editor.probe import Probe, ProbeReport, field_warnings, tool_under_test
from deskhand.tools.editor.response_fields import is_truncated, response_fields
from deskhand.tools.editor.rule_fields import looked_up_responses, parse_response
from deskhand.tools.editor.samples import sample_scope
from deskhand.tools.editor.warnings import correctness_warnings, description_tips, tool_warnings
from deskhand.tools.fields.safety import bound_sources, is_source
from deskhand.tools.http.outcome import is_probably_a_lookup
from deskhand.tools.http.response import judge_response
from deskhand.tools.views import show_all_tools

router = APIRouter()
_NOT_TEXT = ("number", "integer", "boolean", "array", "object")
_MAX_KEPT_LOOKUPS = 50_000  # characters, which each preview sends back


@router.post("/preview")
async def preview(ctx: Admin) -> dict[str, str]:
    """Return the preview's HTML by element id. A part that the form cannot fill yet is left out."""
    form = await ctx.form()
    parts = {"nudges": ctx.html("tools/nudges.html", nudges=await _tips(ctx, form))}
    known = await ctx.db.read(KnownValues.load, ctx.app.vault, ctx.account_id, form)
    try:
        with errors_at_rows(form):
            parts |= await asyncio.to_thread(_controls, ctx, known)
            probe = _probe(known)
            tool = await _tool(ctx, probe)
        zone = (await ctx.db.read(first_phrasebook, ctx.app.vault, ctx.account_id)).zone
        parts |= await asyncio.to_thread(_previews, ctx, form, tool, probe, zone)
    except Invalid as error:
        is_new = not form.get("endpoint_url", "").strip()
        parts["preview"] = ctx.html("tools/unfinished.html", error=None if is_new else error)
    return parts


@router.post("/test")
async def test(ctx: Admin) -> Response:
    """Test the form's tool. A write is first only checked, and sent once the admin confirms."""
    app, form = ctx.app, await ctx.form()
    known = await ctx.db.read(KnownValues.load, app.vault, ctx.account_id, form)
    with errors_at_rows(form):
        probe = _probe(known)
        tool = await _tool(ctx, probe)
        if tool.definition.writes:
            # With its value left out, DELETE /orders/{{ id }} would go to /orders/.
            if missing := _missing(tool, probe.arguments or {}):
                raise Invalid("This is required.", field=f"sample.{missing[0]}")
            probe = probe.model_copy(update={"dry_run": "confirmed" not in form})
        report = await probe_tool(app.db, app.vault, app.egress, ctx.account_id, probe)
    succeeded = report.status is not None and 200 <= report.status < 300
    body = report.response["body"] if report.response and succeeded else None
    hint = report.hint.removesuffix(" ".join(report.warnings)).strip()
    hint = re.sub(r"^HTTP [^.]*\. ", "", hint)  # the status has a badge of its own
    if report.outcome == "invalid" and "\n" in report.model_sees:
        hint = report.model_sees  # has each problem on a line of its own
    responses = looked_up_responses(report.lookups) | {"": parse_response(body)}
    may_send = report.decision in ("allow", "staff") and report.outcome != "invalid"
    return ctx.render(
        "tools/result.html",
        tool=tool.definition,
        report=report,
        hint=translate_message(ctx.language, hint),
        asks=probe.dry_run and may_send,
        fields=response_fields(body or ""),
        rule_fields=fields_by_tool(responses),
        tested=_kept_for_preview(report, body),
    )


def _kept_for_preview(report: ProbeReport, body: str | None) -> JsonObject | None:
    """Return what the page keeps of a test, so that the preview can apply new templates to it."""
    lookups = compact_json(report.looked_up)
    if body is None or is_truncated(body) or len(lookups) > _MAX_KEPT_LOOKUPS:
        return None
    is_withheld = report.outcome == "refused"
    return None if is_withheld else {"status": report.status, "body": body, "lookups": lookups}


def _controls(ctx: RequestContext, known: KnownValues) -> dict[str, str]:
    """Return the parts of the page whose controls depend on the rest of the form."""
    form, table = known.form, read_table(known.form)
    samples: JsonObject = {"rows": _sample_rows(form, table), "paths": known.needed_samples(table)}
    samples["languages"] = _sample_languages(form)
    # One that is chosen stays among the choices, even if no tool remembers it any more.
    chosen = (each for each in fields_under("filler.", form).values() if each.startswith("vars."))
    variables = dict.fromkeys([*known.variables, *(each.removeprefix("vars.") for each in chosen)])
    bindings = {"bindings": form_bindings(form, table), "variables": list(filter(None, variables))}
    return {
        "samples": ctx.html("tools/samples.html", table=table, channels=KINDS, **samples),
        "bindings": ctx.html("tools/bindings.html", **bindings),
        "receipt-fields": ctx.html("tools/receipt_fields.html", **bindings),
        "known-fields": ctx.html("tools/known_fields.html", known=known.fields(table)),
    }


def _sample_languages(form: QueryParams) -> list[str]:
    """Return the languages that a test can be in, if the tool has any text by language."""
    used = [code for name, code in form.items() if name.endswith("@language") and code]
    return list(dict.fromkeys([*used, *LANGUAGES])) if used else []


def _probe(known: KnownValues) -> Probe:
    """Read the form as a tool to test, which may still lack a name and a description."""
    form, table = known.form, read_table(known.form)
    changes = read_changes(form)
    changes |= {name: form.get(name, "").strip() or "tool" for name in ("title", "description")}
    values = {"tool_id": form.get("tool_id") or None, "tool": changes, **known.samples(table)}
    values["language"] = form.get("sample_language") or None
    return validated(Probe, values | {"arguments": _sample_arguments(known, table)})


async def _tool(ctx: RequestContext, probe: Probe) -> ReadyTool:
    return await tool_under_test(ctx.db, ctx.app.vault, ctx.account_id, probe)


def _sample_rows(form: QueryParams, table: ParameterTable) -> list[Row]:
    """Return the parameters that need a sample value, also those with no row in the table."""
    rows = {row.name: row for row in table.rows}
    asked = []
    for each in form_bindings(form, table):
        row = rows.get(each.name) or Row(each.name, kind="", required=False)
        choice = read_source(form, each.key)
        if is_source(choice):
            is_number = choice in ("contact.id", "conversation.display_id")
            asked.append(replace(row, kind="integer" if is_number else "string", required=True))
        elif choice != "constant":
            asked.append(row)
    return asked


def _sample_arguments(known: KnownValues, table: ParameterTable) -> JsonObject:
    form, typed = known.form, fields_under("sample.", known.form)
    sources = {each.name: read_source(form, each.key) for each in form_bindings(form, table)}
    samples: JsonObject = {}
    for row in _sample_rows(form, table):
        if text := typed.get(row.name):
            samples[row.name] = text
            if sources[row.name].startswith(TYPED_SOURCES):
                samples[row.name] = known.parse_sample(sources[row.name], text)
            elif row.kind == "files":
                samples[row.name] = [text]
            elif row.kind in _NOT_TEXT or (not row.kind and text.startswith(("[", "{"))):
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
    ctx: RequestContext, form: QueryParams, tool: ReadyTool, probe: Probe, zone: tzinfo
) -> dict[str, str]:
    samples = probe.arguments or {}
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
        scope = sample_scope(tool, probe, arguments, zone)
        if isinstance(lookups := parse_json(form.get("tested.lookups") or "{}"), dict):
            still_named = lookups.keys() & tool.definition.lookups.keys()
            scope = scope.with_values(**{name: lookups[name] for name in still_named})
        response = (arguments, int(status), form.get("tested.body", ""))
        shaped = judge_response(tool, *response, scope=scope)
        lacking = field_warnings(tool, *response, scope) if shaped.outcome == "ok" else []
        parts["model-sees"] = ctx.html(
            "tools/model_sees.html",
            text=shaped.text,
            problem=shaped.template_error or shaped.condition_error,
            warnings=[*correctness_warnings(tool), *(each.message for each in lacking)],
        )
    return parts
