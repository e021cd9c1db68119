"""Routes that edit, record, download and run scenarios, and that show and accept results."""

import asyncio
import re
from functools import partial
from textwrap import fill, indent
from uuid import UUID

from fastapi import APIRouter, Response

from deskhand.base.errors import Conflict, Invalid, TooLarge
from deskhand.base.validation import Id
from deskhand.console.scenarios.mismatches import format_mismatch
from deskhand.console.shell.context import Admin, RequestContext, Staff
from deskhand.console.shell.translation import translate_message
from deskhand.scenarios import store, suite
from deskhand.scenarios.definition import Scenario
from deskhand.scenarios.loader import check_names
from deskhand.scenarios.recorder.record import record
from deskhand.scenarios.references import load_directory
from deskhand.scenarios.sandbox import load_setup
from deskhand.scenarios.suite import count_confusions, get_run, list_runs

router = APIRouter(prefix="/scenarios")

_COMMENT_WIDTH = 76


@router.get("")
async def scenarios(ctx: Staff) -> Response:
    return ctx.render(
        "scenarios/list.html" if ctx.is_fetch else "scenarios/scenarios.html",
        scenarios=await ctx.db.read(store.list_scenarios, ctx.account_id),
        runs=await ctx.db.read(list_runs, ctx.account_id),
    )


@router.get("/new")
async def new(ctx: Admin) -> Response:
    tools = await _tool_ids(ctx)
    source = ctx.html("scenarios/template.yaml", tool=next(iter(tools), None))
    return ctx.render("scenarios/edit.html", scenario=None, source=source, tools=tools)


@router.post("")
async def create(ctx: Admin) -> Response:
    id = await ctx.db.write(store.add_scenario, ctx.account_id, *await _read_form(ctx))
    return await _after_save(ctx, id)


@router.post("/record/{conversation}")
async def from_conversation(ctx: Admin, conversation: UUID) -> Response:
    recording = await record(ctx.app, ctx.actor, conversation)
    # As comments, the gaps stay with the scenario until someone has filled them.
    gaps = (fill(translate_message(ctx.language, gap), _COMMENT_WIDTH) for gap in recording.gaps)
    source = "".join(f"{indent(gap, '# ')}\n" for gap in gaps)
    source += await asyncio.to_thread(store.as_yaml, recording.scenario)
    id = await ctx.db.write(store.add_scenario, ctx.account_id, recording.scenario, source)
    return ctx.done(f"/scenarios/{id}?recorded{'=partly' if recording.gaps else ''}")


@router.get("/download")
async def download_all(ctx: Staff) -> Response:
    stored = await ctx.db.read(store.all_scenarios, ctx.account_id)
    names = await ctx.db.read(load_directory, ctx.account_id)
    sources = (each.source(names) for each in stored)
    return _download("scenarios", await asyncio.to_thread(store.as_file, sources))


@router.post("/runs")
async def run_all(ctx: Admin) -> Response:
    return await _run(ctx, None)


@router.get("/runs/{id}")
async def show_run(ctx: Staff, id: Id) -> Response:
    run, results = await ctx.db.read(get_run, ctx.account_id, id)
    tools = await _tool_ids(ctx)
    used = {id for each in results for id in (each.report or {}).get("tool_ids", ())}
    return ctx.render(
        "scenarios/results.html" if ctx.is_fetch else "scenarios/run.html",
        run=run,
        results=results,
        confusions=count_confusions(results),
        tools=tools,
        canned={slug: id for slug, id in tools.items() if id in used},
        shown=partial(format_mismatch, ctx.language),
    )


@router.post("/runs/{id}/stop")
async def stop(ctx: Admin, id: Id) -> Response:
    await ctx.db.write(suite.end_run, ctx.account_id, id)
    return ctx.done()


@router.post("/runs/{id}/accept")
async def accept(ctx: Admin, id: Id) -> Response:
    chosen = re.findall(r"[0-9]{1,18}", (await ctx.form()).get("results", ""))
    only = [int(each) for each in chosen]
    await ctx.db.write(suite.accept_changes, ctx.account_id, id, only)
    return ctx.done(toast=ctx._("Accepted. The next run expects what happened in this one."))


@router.post("/runs/{id}/delete")
async def delete_run(ctx: Admin, id: Id) -> Response:
    await ctx.db.write(suite.delete_run, ctx.account_id, id)
    return ctx.done("/scenarios", ctx._("The run was deleted."))


@router.get("/{id}")
async def edit(ctx: Staff, id: Id) -> Response:
    stored, source = await _load(ctx, id)
    tools = await _tool_ids(ctx)
    return ctx.render("scenarios/edit.html", scenario=stored, source=source, tools=tools)


@router.post("/{id}")
async def save(ctx: Admin, id: Id) -> Response:
    _, before = await _load(ctx, id)
    scenario, source = await _read_form(ctx)
    if source != before:  # an unchanged scenario keeps its last result
        expected = await ctx.precondition()
        await ctx.db.write(store.change_scenario, ctx.account_id, id, scenario, source, expected)
    return await _after_save(ctx, id)


@router.post("/{id}/run")
async def run_one(ctx: Admin, id: Id) -> Response:
    return await _run(ctx, id)


@router.post("/{id}/delete")
async def delete(ctx: Admin, id: Id) -> Response:
    await ctx.db.write(store.delete_scenario, ctx.account_id, id)
    return ctx.done("/scenarios", ctx._("The scenario was deleted."))


@router.get("/{id}/download")
async def download(ctx: Staff, id: Id) -> Response:
    _, source = await _load(ctx, id)
    return _download(f"scenario-{id}", source)


async def _load(ctx: RequestContext, id: int) -> tuple[store.StoredScenario, str]:
    """Return a scenario, and its YAML with today's names."""
    stored = await ctx.db.read(store.get_scenario, ctx.account_id, id)
    names = await ctx.db.read(load_directory, ctx.account_id)
    return stored, await asyncio.to_thread(stored.source, names)


async def _read_form(ctx: RequestContext) -> tuple[Scenario, str]:
    """Return the form's scenario, and its YAML."""
    source = (await ctx.form()).get("source", "")
    try:
        scenario = await asyncio.to_thread(store.read_one, source)
        check_names(await load_setup(ctx.app, ctx.account_id), scenario)
    except (Invalid, TooLarge) as error:
        message = translate_message(ctx.language, error.message)
        if place := re.search(r", line (\d+)(.*)", error.field or ""):
            message = f"{ctx._('Line {number}', number=place[1])}{place[2]}: {message}"
        raise Invalid(message, field="source") from None
    return scenario, source


async def _after_save(ctx: RequestContext, id: int) -> Response:
    if "run" not in await ctx.form():
        return ctx.done(f"/scenarios/{id}", ctx._("The scenario was saved."))
    return await run_saved(ctx, id)


async def run_saved(ctx: RequestContext, id: int) -> Response:
    """Run a scenario that was just saved, or show it if another run is going."""
    try:
        return await _run(ctx, id)
    except Conflict:
        return ctx.done(f"/scenarios/{id}", ctx._("Saved, but not run: another run is going."))


async def _run(ctx: RequestContext, only: int | None) -> Response:
    id = await ctx.db.write(suite.start_run, ctx.account_id, only)
    return ctx.done(f"/scenarios/runs/{id}")


async def _tool_ids(ctx: RequestContext) -> dict[str, int]:
    names = await ctx.db.read(load_directory, ctx.account_id)
    return {tool.name: tool.id for tool in names.tools}


def _download(name: str, text: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.yaml"'}
    return Response(text, media_type="application/yaml", headers=headers)
