"""Runs an account's stored scenarios as a background job, and keeps the results of past runs.

Each result is saved as it comes, so after a restart the job goes on where it was.
"""

import asyncio
from dataclasses import asdict, dataclass, field

import sqlalchemy as sa

from deskhand.accounts.lock import lock_account
from deskhand.base import clock
from deskhand.base.errors import CallerError, Conflict, NotFound
from deskhand.base.jobs.queue import Job, enqueue
from deskhand.base.jsontext import JsonObject
from deskhand.base.logs import log_bug
from deskhand.scenarios.editing import with_updates
from deskhand.scenarios.judging import Miss
from deskhand.scenarios.names import tools_named
from deskhand.scenarios.references import Directory, directory
from deskhand.scenarios.running import Run, run_scenario
from deskhand.scenarios.stage import Stage, open_stage
from deskhand.scenarios.staleness import Versions, used_by, versions
from deskhand.scenarios.store import STORED, StoredScenario, read_one, references_of
from deskhand.scenarios.tables import scenario_results as results
from deskhand.scenarios.tables import scenario_runs as runs
from deskhand.scenarios.tables import scenarios
from deskhand.services import Services
from deskhand.tools.slugs import BUILT_IN

KEPT_RUNS = 30


@dataclass(frozen=True)
class SuiteDue(Job):
    kind = "scenarios"
    account_id: int
    run_id: int

    @property
    def key(self) -> str:
        return f"scenarios:{self.account_id}"


@dataclass
class _Attempt:
    stored: StoredScenario
    run: Run = field(default_factory=lambda: Run(""))
    tested: Versions = field(default_factory=dict)
    tool_ids: list[int] = field(default_factory=list)
    renewed: JsonObject = field(default_factory=dict)  # `source` and `refs`, with today's names
    proposal: JsonObject | None = None  # the same, expecting what has changed


def start_run(conn: sa.Connection, account_id: int, only: int | None = None) -> int:
    """Enqueue a run of all scenarios, or of the one with the id `only`, and return its id."""
    lock_account(conn, account_id)
    listed = sa.select(scenarios.c.id, scenarios.c.name).filter_by(account_id=account_id)
    chosen = [
        row for row in conn.execute(listed.order_by(scenarios.c.id)) if only in (None, row.id)
    ]
    if not chosen:
        raise NotFound("There is no such scenario.")
    own = sa.select(runs.c.id).filter_by(account_id=account_id)
    if conn.scalar(own.filter_by(finished_at=None)):
        raise Conflict("Scenarios are already running. Wait for them, or stop that run.")
    insert = runs.insert().values(account_id=account_id).returning(runs.c.id)
    id: int = conn.execute(insert).scalar_one()
    due = [{"run_id": id, "scenario_id": each.id, "name": each.name} for each in chosen]
    conn.execute(results.insert(), due)
    old = conn.scalars(own.order_by(runs.c.id.desc()).offset(KEPT_RUNS)).all()
    conn.execute(runs.delete().where(runs.c.id.in_(old)))
    enqueue(conn, SuiteDue(account_id, id))
    return id


def end_run(conn: sa.Connection, account_id: int, id: int) -> None:
    """End a run. One that is ended early is stopped, and the scenario under way does not count."""
    lock_account(conn, account_id)
    stopped = sa.exists().where(results.c.run_id == id, results.c.passed.is_(None))
    unfinished = runs.update().filter_by(account_id=account_id, id=id, finished_at=None)
    conn.execute(unfinished.values(finished_at=clock.now(), stopped=stopped))


async def run_suite(app: Services, job: SuiteDue) -> None:
    # Read before the copy is made, so that an edit in between makes the results stale.
    before = await app.db.read(versions, job.account_id)
    async with open_stage(app, job.account_id) as setup:
        names = await setup.app.db.read(directory, job.account_id)
        while stored := await app.db.read(_next_scenario, job.run_id):
            attempt = _Attempt(stored, tested=before)
            # One that cannot be played fails, and does not hold up the others.
            try:
                await _play(attempt, setup, names)
            except CallerError as error:
                attempt.run = _failed_run(error.message)
            except Exception as error:
                attempt.run = _failed_run(f"The scenario broke down (error {log_bug(error)}).")
            await app.db.write(_save_result, job, attempt)
    await app.db.write(end_run, job.account_id, job.run_id)


async def _play(attempt: _Attempt, setup: Stage, names: Directory) -> None:
    source = await asyncio.to_thread(attempt.stored.source, names)
    scenario = await asyncio.to_thread(read_one, source)
    attempt.run = run = await run_scenario(setup, scenario)
    named, slugs = tools_named(scenario), {tool.slug for tool in setup.tools}
    run.tools |= named
    assistant = setup.assistant_named(scenario.assistant)
    attempt.tested = used_by(run, setup, assistant.id, attempt.tested)
    attempt.tool_ids = [tool.id for tool in setup.tools if tool.slug in run.tools]
    attempt.renewed = {"source": source, "refs": references_of(scenario, names)}
    if run.updates:
        source = await asyncio.to_thread(
            with_updates, source, run.updates, named - slugs - BUILT_IN
        )
        updated = await asyncio.to_thread(read_one, source)
        attempt.proposal = {"source": source, "refs": references_of(updated, names)}


def _failed_run(cause: str) -> Run:
    return Run("", misses=[Miss("breakdown", "an answer", cause)])


def _next_scenario(conn: sa.Connection, run_id: int) -> StoredScenario | None:
    query = STORED.select_from(results.join(scenarios).join(runs, runs.c.id == results.c.run_id))
    query = query.where(
        runs.c.id == run_id, runs.c.finished_at.is_(None), results.c.passed.is_(None)
    )
    row = conn.execute(query.order_by(results.c.id).limit(1)).first()
    return StoredScenario(*row) if row else None


def _save_result(conn: sa.Connection, job: SuiteDue, attempt: _Attempt) -> None:
    lock_account(conn, job.account_id)
    if not conn.scalar(sa.select(runs.c.id).filter_by(id=job.run_id, finished_at=None)):
        return
    stored, run = attempt.stored, attempt.run
    report = {
        "failed_at": run.failed_at,
        "misses": [asdict(mismatch) for mismatch in run.misses],
        "transcript": run.transcript,
        "tool_ids": attempt.tool_ids,
        "unchecked": run.unchecked,
        "inexact": run.inexact,
        "revision": stored.revision,
        "proposal": attempt.proposal,
    }
    before = conn.scalar(sa.select(scenarios.c.passed).filter_by(id=stored.id))
    verdict = {"name": stored.name, "passed": run.passed, "passed_before": before, "report": report}
    conn.execute(results.update().filter_by(run_id=job.run_id, scenario_id=stored.id), verdict)
    own = scenarios.update().filter_by(id=stored.id)
    conn.execute(
        own.values(passed=run.passed, tested={"scenario": stored.revision, **attempt.tested})
    )
    if attempt.renewed:
        conn.execute(own.filter_by(revision=stored.revision).values(attempt.renewed))
