import asyncio
import re
from uuid import UUID

from fastapi import APIRouter, Response

from deskhand.base.errors import Conflict, Invalid, TooLarge
from deskhand.base.fields import Id
from deskhand.console.shell.translation import translate_message
from deskhand.console.shell.visit import Admin, Staff, Visit
from deskhand.scenarios import store, suite
from deskhand.scenarios.recording import record
from deskhand.scenarios.suite_history import confusions, get_run, list_runs
from deskhand.tools.store import all_tools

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
    scenario = await visit.app.db.read(record, visit.app.vault, visit.actor, conversation)
    source = await asyncio.to_thread(store.as_yaml, scenario)
    id = await visit.app.db.write(store.add_scenario, visit.account_id, scenario.name, source)
    return visit.done(f"/scenarios/{id}?recorded")


@router.get("/download")
async def download_all(visit: Staff) -> Response:
    sources = await visit.app.db.read(store.all_sources, visit.account_id)
    return _file("scenarios", await asyncio.to_thread(store.as_file, sources))


@router.post("/runs")
async def run_all(visit: Admin) -> Response:
    return await _run(visit, None)


@router.get("/runs/{id}")
async def show_run(visit: Staff, id: Id) -> Response:
    run, verdicts = await visit.app.db.read(get_run, visit.account_id, id)
    return visit.page(
        "scenarios/results.html" if visit.by_script else "scenarios/run.html",
        run=run,
        verdicts=verdicts,
        confusions=confusions(verdicts),
        tools=await _tool_ids(visit),
    )


@router.post("/runs/{id}/stop")
async def stop(visit: Admin, id: Id) -> Response:
    await visit.app.db.write(suite.end_run, visit.account_id, id)
    return visit.done()


@router.get("/{id}")
async def edit(visit: Staff, id: Id) -> Response:
    stored = await visit.app.db.read(store.get_scenario, visit.account_id, id)
    tools = await _tool_ids(visit)
    return visit.page("scenarios/edit.html", scenario=stored, source=stored.source, tools=tools)


@router.post("/{id}")
async def save(visit: Admin, id: Id) -> Response:
    await visit.app.db.write(store.change_scenario, visit.account_id, id, *await _typed(visit))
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
    stored = await visit.app.db.read(store.get_scenario, visit.account_id, id)
    return _file(f"scenario-{id}", stored.source)


async def _typed(visit: Visit) -> tuple[str, str]:
    """The name and the YAML."""
    source = (await visit.form()).get("source", "")
    try:
        scenario = await asyncio.to_thread(store.read_one, source)
        await suite.check_against_account(visit.app, visit.account_id, scenario)
    except (Invalid, TooLarge) as error:
        message = translate_message(visit.language, error.message)
        if place := re.search(r", line (\d+)(.*)", error.field or ""):
            message = f"{visit._('Line {number}', number=place[1])}{place[2]}: {message}"
        raise Invalid(message, field="source") from None
    return scenario.name, source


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
    tools = await visit.app.db.read(all_tools, visit.app.vault, visit.account_id)
    return {tool.spec.name: tool.id for tool in tools}


def _file(name: str, text: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.yaml"'}
    return Response(text, media_type="application/yaml", headers=headers)
