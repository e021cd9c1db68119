"""Runs an account's stored scenarios as a job, which after a restart goes on where it was."""

from dataclasses import asdict, dataclass

import sqlalchemy as sa

from deskhand.accounts.lock import lock_account
from deskhand.assistants.store import list_assistants
from deskhand.base import clock
from deskhand.base.errors import CallerError, Conflict, NotFound
from deskhand.base.jobs.queue import Job, enqueue
from deskhand.base.logs import log_bug
from deskhand.base.paging import Window
from deskhand.scenarios.definition import Scenario
from deskhand.scenarios.judging import Miss
from deskhand.scenarios.names import check_names
from deskhand.scenarios.running import Run, run_scenario
from deskhand.scenarios.stage import Stage, open_stage
from deskhand.scenarios.store import list_scenarios, read_one
from deskhand.scenarios.tables import scenario_results as results
from deskhand.scenarios.tables import scenario_runs as runs
from deskhand.scenarios.tables import scenarios
from deskhand.services import Services
from deskhand.tools.store import all_tools

KEPT_RUNS = 30


@dataclass(frozen=True)
class SuiteDue(Job):
    kind = "scenarios"
    account_id: int
    run_id: int

    @property
    def key(self) -> str:
        return f"scenarios:{self.account_id}"


async def check_against_account(app: Services, account_id: int, scenario: Scenario) -> None:
    assistants = await app.db.read(list_assistants, app.vault, account_id, Window(limit=10_000))
    tools = await app.db.read(all_tools, app.vault, account_id)
    check_names(Stage(app, assistants.items, tools), scenario)


def start_run(conn: sa.Connection, account_id: int, only: int | None = None) -> int:
    lock_account(conn, account_id)
    chosen = [each.id for each in list_scenarios(conn, account_id) if only in (None, each.id)]
    if not chosen:
        raise NotFound("There is no such scenario.")
    own = sa.select(runs.c.id).filter_by(account_id=account_id)
    if conn.scalar(own.filter_by(finished_at=None)):
        raise Conflict("Scenarios are already running. Wait for them, or stop that run.")
    insert = runs.insert().values(account_id=account_id).returning(runs.c.id)
    id: int = conn.execute(insert).scalar_one()
    conn.execute(results.insert(), [{"run_id": id, "scenario_id": each} for each in chosen])
    old = conn.scalars(own.order_by(runs.c.id.desc()).offset(KEPT_RUNS)).all()
    conn.execute(runs.delete().where(runs.c.id.in_(old)))
    enqueue(conn, SuiteDue(account_id, id))
    return id


def end_run(conn: sa.Connection, account_id: int, id: int) -> None:
    """If it is ended early, the scenario under way is still played out."""
    unfinished = runs.update().filter_by(account_id=account_id, id=id, finished_at=None)
    conn.execute(unfinished.values(finished_at=clock.now()))


async def run_suite(app: Services, job: SuiteDue) -> None:
    async with open_stage(app, job.account_id) as stage:
        while due := await app.db.read(_next, job.run_id):
            id, source = due
            await app.db.write(_keep, job.run_id, id, await _played(stage, source))
    await app.db.write(end_run, job.account_id, job.run_id)


async def _played(stage: Stage, source: str) -> Run:
    """One that cannot be played fails, and does not hold up the others."""
    try:
        return await run_scenario(stage, read_one(source))
    except CallerError as error:
        cause = error.message
    except Exception as error:
        cause = f"The scenario broke down (error {log_bug(error)})."
    return Run("", misses=[Miss("breakdown", "an answer", cause)])


def _next(conn: sa.Connection, run_id: int) -> tuple[int, str] | None:
    query = (
        sa.select(scenarios.c.id, scenarios.c.source)
        .select_from(results.join(scenarios).join(runs, runs.c.id == results.c.run_id))
        .where(runs.c.id == run_id, runs.c.finished_at.is_(None), results.c.passed.is_(None))
    )
    row = conn.execute(query.order_by(results.c.id).limit(1)).first()
    return (row.id, row.source) if row else None


def _keep(conn: sa.Connection, run_id: int, scenario_id: int, run: Run) -> None:
    before = conn.scalar(sa.select(scenarios.c.passed).filter_by(id=scenario_id))
    misses = [asdict(miss) for miss in run.misses]
    report = {"failed_at": run.failed_at, "misses": misses, "transcript": run.transcript}
    result = results.update().filter_by(run_id=run_id, scenario_id=scenario_id)
    conn.execute(result.values(passed=run.passed, passed_before=before, report=report))
    conn.execute(scenarios.update().filter_by(id=scenario_id).values(passed=run.passed))
