import asyncio
import re
from functools import partial
from uuid import UUID

from fastapi import APIRouter, Response

from deskhand.base.errors import Conflict, Invalid, TooLarge
from deskhand.base.fields import Id
from deskhand.console.scenarios.differences import shown
from deskhand.console.shell.translation import translate_message
from deskhand.console.shell.visit import Admin, Staff, Visit
from deskhand.scenarios import store, suite, suite_history
from deskhand.scenarios.definition import Scenario
from deskhand.scenarios.names import check_names
from deskhand.scenarios.recording import record
from deskhand.scenarios.references import directory
from deskhand.scenarios.stage import stage_of
from deskhand.scenarios.suite_history import confusions, get_run, list_runs

router = APIRouter(prefix="/scenarios")


@router.get("")
async def scenarios(visit: Staff) -> Response:
    return visit.page(
        "scenarios/list.html" if visit.by_script else "scenarios/scenarios.html",
        scenarios=await visit.app.db.read(store.list_scenarios, visit.account_id),
        runs=await visit.app.db.read(list_runs, visit.account_id),
    )


@router.get("/new")
async def new(visit: Admin) -> Response:
    tools = await _tool_ids(visit)
    source = visit.html("scenarios/template.yaml", tool=next(iter(tools), None))
    return visit.page("scenarios/edit.html", scenario=None, source=source, tools=tools)


@router.post("")
async def create(visit: Admin) -> Response:
    id = await visit.app.db.write(store.add_scenario, visit.account_id, *await _typed(visit))
    return await _saved(visit, id)


@router.post("/record/{conversation}")
async def from_conversation(visit: Admin, conversation: UUID) -> Response:
    scenario = await record(visit.app, visit.actor, conversation)
    source = await asyncio.to_thread(store.as_yaml, scenario)
    id = await visit.app.db.write(store.add_scenario, visit.account_id, scenario, source)
    return visit.done(f"/scenarios/{id}?recorded")


@router.get("/download")
async def download_all(visit: Staff) -> Response:
    stored = await visit.app.db.read(store.all_scenarios, visit.account_id)
    names = await visit.app.db.read(directory, visit.account_id)
    sources = (each.source(names) for each in stored)
    return _file("scenarios", await asyncio.to_thread(store.as_file, sources))


@router.post("/runs")
async def run_all(visit: Admin) -> Response:
    return await _run(visit, None)


@router.get("/runs/{id}")
async def show_run(visit: Staff, id: Id) -> Response:
    run, verdicts = await visit.app.db.read(get_run, visit.account_id, id)
    tools = await _tool_ids(visit)
    used = {id for each in verdicts for id in (each.report or {}).get("tool_ids", ())}
    return visit.page(
        "scenarios/results.html" if visit.by_script else "scenarios/run.html",
        run=run,
        verdicts=verdicts,
        confusions=confusions(verdicts),
        tools=tools,
        canned={slug: id for slug, id in tools.items() if id in used},
        shown=partial(shown, visit.language),
    )


@router.post("/runs/{id}/stop")
async def stop(visit: Admin, id: Id) -> Response:
    await visit.app.db.write(suite.end_run, visit.account_id, id)
    return visit.done()


@router.post("/runs/{id}/accept")
async def accept(visit: Admin, id: Id) -> Response:
    chosen = re.findall(r"[0-9]{1,18}", (await visit.form()).get("results", ""))
    only = [int(each) for each in chosen]
    await visit.app.db.write(suite_history.accept_changes, visit.account_id, id, only)
    return visit.done(toast=visit._("Accepted. The next run expects what happened in this one."))


@router.post("/runs/{id}/delete")
async def delete_run(visit: Admin, id: Id) -> Response:
    await visit.app.db.write(suite_history.delete_run, visit.account_id, id)
    return visit.done("/scenarios", visit._("The run was deleted."))


@router.get("/{id}")
async def edit(visit: Staff, id: Id) -> Response:
    stored, source = await _stored(visit, id)
    tools = await _tool_ids(visit)
    return visit.page("scenarios/edit.html", scenario=stored, source=source, tools=tools)


@router.post("/{id}")
async def save(visit: Admin, id: Id) -> Response:
    _, before = await _stored(visit, id)
    scenario, source = await _typed(visit)
    if source != before:  # saving it as it is leaves its result standing
        expected = await visit.unless_changed()
        await visit.app.db.write(
            store.change_scenario, visit.account_id, id, scenario, source, expected
        )
    return await _saved(visit, id)


@router.post("/{id}/run")
async def run_one(visit: Admin, id: Id) -> Response:
    return await _run(visit, id)


@router.post("/{id}/delete")
async def delete(visit: Admin, id: Id) -> Response:
    await visit.app.db.write(store.delete_scenario, visit.account_id, id)
    return visit.done("/scenarios", visit._("The scenario was deleted."))


@router.get("/{id}/download")
async def download(visit: Staff, id: Id) -> Response:
    _, source = await _stored(visit, id)
    return _file(f"scenario-{id}", source)


async def _stored(visit: Visit, id: int) -> tuple[store.StoredScenario, str]:
    """Return a scenario, and its YAML with today's names."""
    stored = await visit.app.db.read(store.get_scenario, visit.account_id, id)
    names = await visit.app.db.read(directory, visit.account_id)
    return stored, await asyncio.to_thread(stored.source, names)


async def _typed(visit: Visit) -> tuple[Scenario, str]:
    """Return the form's scenario, and its YAML."""
    source = (await visit.form()).get("source", "")
    try:
        scenario = await asyncio.to_thread(store.read_one, source)
        check_names(await stage_of(visit.app, visit.account_id), scenario)
    except (Invalid, TooLarge) as error:
        message = translate_message(visit.language, error.message)
        if place := re.search(r", line (\d+)(.*)", error.field or ""):
            message = f"{visit._('Line {number}', number=place[1])}{place[2]}: {message}"
        raise Invalid(message, field="source") from None
    return scenario, source


async def _saved(visit: Visit, id: int) -> Response:
    if "run" not in await visit.form():
        return visit.done(f"/scenarios/{id}", visit._("The scenario was saved."))
    try:
        return await _run(visit, id)
    except Conflict:
        return visit.done(f"/scenarios/{id}", visit._("Saved, but not run: another run is going."))


async def _run(visit: Visit, only: int | None) -> Response:
    id = await visit.app.db.write(suite.start_run, visit.account_id, only)
    return visit.done(f"/scenarios/runs/{id}")


async def _tool_ids(visit: Visit) -> dict[str, int]:
    names = await visit.app.db.read(directory, visit.account_id)
    return {tool.name: tool.id for tool in names.tools}


def _file(name: str, text: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.yaml"'}
    return Response(text, media_type="application/yaml", headers=headers)
