"""Runs an account's stored scenarios as a background job, and keeps the results of past runs.

Each result is saved as it comes, so after a restart the job goes on where it was.
"""

import asyncio
from collections import Counter
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from deskhand.accounts.store import lock_account
from deskhand.base import clock
from deskhand.base.errors import CallerError, Conflict, NotFound
from deskhand.base.jobs.queue import Job, enqueue
from deskhand.base.jsontext import JsonObject
from deskhand.base.logs import log_bug
from deskhand.scenarios import store
from deskhand.scenarios.assertions import Mismatch
from deskhand.scenarios.loader import tools_named
from deskhand.scenarios.references import NameDirectory, load_directory
from deskhand.scenarios.runner import ScenarioRun, run_scenario
from deskhand.scenarios.sandbox import AccountSetup, open_sandbox
from deskhand.scenarios.store import STORED, StoredScenario, Versions, build_references, read_one
from deskhand.scenarios.tables import scenario_results as results
from deskhand.scenarios.tables import scenario_runs as runs
from deskhand.scenarios.tables import scenarios
from deskhand.scenarios.yaml_editor import with_updates
from deskhand.services import Services
from deskhand.tools.fields.slugs import BUILT_IN

KEPT_RUNS = 30

_SUMMARIES = (
    sa.select(
        runs.c.id,
        runs.c.created_at,
        runs.c.finished_at,
        runs.c.stopped,
        sa.func.count(results.c.id),
        sa.func.count(results.c.passed),
        sa.func.count(sa.case((results.c.passed, 1))),
    )
    .outerjoin_from(runs, results)
    .group_by(runs.c.id)
    .order_by(runs.c.id.desc())
)


@dataclass(frozen=True)
class SuiteDue(Job):
    kind = "scenarios"
    account_id: int
    run_id: int

    @property
    def key(self) -> str:
        return f"scenarios:{self.account_id}"


@dataclass(frozen=True)
class RunSummary:
    id: int
    created_at: datetime
    finished_at: datetime | None
    stopped: bool
    total: int
    done: int
    passed: int


@dataclass(frozen=True)
class ScenarioResult:
    """One scenario's result in one run."""

    id: int
    scenario_id: int | None  # None once the scenario is deleted
    name: str
    passed: bool | None
    passed_before: bool | None
    report: JsonObject | None  # as `_save_result` writes it
    revision_now: int | None  # the scenario's
    latest_id: int | None  # of the scenario's latest result

    @property
    def mismatches(self) -> list[Mismatch]:
        report = self.report or {"misses": []}
        return [Mismatch(**{"at": report["failed_at"]} | mismatch) for mismatch in report["misses"]]

    @property
    def edited(self) -> bool:
        """Whether the scenario was edited after it gave this result."""
        played = (self.report or {}).get("revision")
        return None not in (played, self.revision_now) and played != self.revision_now

    @property
    def proposal(self) -> JsonObject | None:
        """The scenario as it would expect what has changed, while that can still be accepted."""
        is_current = self.id == self.latest_id and not self.edited
        return self.report.get("proposal") if self.report and is_current else None

    @property
    def change(self) -> Literal["new", "newly_passing", "newly_failing"] | None:
        if self.passed in (None, self.passed_before):
            return None
        if self.passed_before is None:
            return "new"
        return "newly_passing" if self.passed else "newly_failing"


@dataclass
class _Attempt:
    stored: StoredScenario
    run: ScenarioRun = field(default_factory=lambda: ScenarioRun(""))
    tested: Versions = field(default_factory=dict)
    tool_ids: list[int] = field(default_factory=list)
    renewed: JsonObject = field(default_factory=dict)  # `source` and `refs`, with today's names
    proposal: JsonObject | None = None  # the same, expecting what has changed


def start_run(conn: sa.Connection, account_id: int, only: int | None = None) -> int:
    """Enqueue a run of all scenarios, or of the one with the id `only`, and return its id."""
    lock_account(conn, account_id)
    listed = sa.select(scenarios.c.id, scenarios.c.name).filter_by(account_id=account_id)
    chosen = [r for r in conn.execute(listed.order_by(scenarios.c.id)) if only in (None, r.id)]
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
    before = await app.db.read(store.current_versions, job.account_id)
    async with open_sandbox(app, job.account_id) as setup:
        names = await setup.app.db.read(load_directory, job.account_id)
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


async def _play(attempt: _Attempt, setup: AccountSetup, names: NameDirectory) -> None:
    source = await asyncio.to_thread(attempt.stored.source, names)
    scenario = await asyncio.to_thread(read_one, source)
    attempt.run = run = await run_scenario(setup, scenario)
    named, slugs = tools_named(scenario), {tool.slug for tool in setup.tools}
    run.tools |= named
    assistant = setup.assistant_named(scenario.assistant)
    attempt.tool_ids = [tool.id for tool in setup.tools if tool.slug in run.tools]
    used = [*(f"tool:{id}" for id in attempt.tool_ids), "triggers", f"assistant:{assistant.id}"]
    if run.tools & {"searchKnowledge", "sendImage"}:
        used.append(f"knowledge:{assistant.id}")
    attempt.tested = {key: attempt.tested.get(key) for key in used}
    attempt.renewed = {"source": source, "refs": build_references(scenario, names)}
    if run.updates:
        deleted = named - slugs - BUILT_IN
        source = await asyncio.to_thread(with_updates, source, run.updates, deleted)
        updated = await asyncio.to_thread(read_one, source)
        attempt.proposal = {"source": source, "refs": build_references(updated, names)}


def _failed_run(cause: str) -> ScenarioRun:
    return ScenarioRun("", mismatches=[Mismatch("breakdown", "an answer", cause)])


def _next_scenario(conn: sa.Connection, run_id: int) -> StoredScenario | None:
    query = STORED.select_from(results.join(scenarios).join(runs, runs.c.id == results.c.run_id))
    query = query.where(runs.c.id == run_id, runs.c.finished_at.is_(None))
    query = query.where(results.c.passed.is_(None))
    row = conn.execute(query.order_by(results.c.id).limit(1)).first()
    return StoredScenario(*row) if row else None


def _save_result(conn: sa.Connection, job: SuiteDue, attempt: _Attempt) -> None:
    lock_account(conn, job.account_id)
    if not conn.scalar(sa.select(runs.c.id).filter_by(id=job.run_id, finished_at=None)):
        return
    stored, run = attempt.stored, attempt.run
    report = {
        "failed_at": run.failed_at,
        "misses": [asdict(mismatch) for mismatch in run.mismatches],
        "transcript": run.transcript,
        "tool_ids": attempt.tool_ids,
        "unchecked": run.unchecked,
        "inexact": run.inexact,
        "revision": stored.revision,
        "proposal": attempt.proposal,
    }
    before = conn.scalar(sa.select(scenarios.c.passed).filter_by(id=stored.id))
    result = {"name": stored.name, "passed": run.passed, "passed_before": before, "report": report}
    conn.execute(results.update().filter_by(run_id=job.run_id, scenario_id=stored.id), result)
    own = scenarios.update().filter_by(id=stored.id)
    tested = {"scenario": stored.revision, **attempt.tested}
    conn.execute(own.values(passed=run.passed, tested=tested))
    if attempt.renewed:
        conn.execute(own.filter_by(revision=stored.revision).values(attempt.renewed))


def list_runs(conn: sa.Connection, account_id: int) -> list[RunSummary]:
    rows = conn.execute(_SUMMARIES.where(runs.c.account_id == account_id))
    return [RunSummary(*row) for row in rows]


def get_run(
    conn: sa.Connection, account_id: int, id: int
) -> tuple[RunSummary, list[ScenarioResult]]:
    """Return a run and its results. Failures come first, and what has not run comes last."""
    row = conn.execute(_SUMMARIES.where(runs.c.account_id == account_id, runs.c.id == id)).first()
    if row is None:
        raise NotFound("There is no such run.")
    r = results.c
    other = results.alias().c
    latest = sa.select(sa.func.max(other.id)).where(
        other.scenario_id == r.scenario_id, other.passed.is_not(None)
    )
    own = r["id", "scenario_id", "name", "passed", "passed_before", "report"]
    query = sa.select(*own, scenarios.c.revision.label("revision_now"))
    query = query.add_columns(latest.scalar_subquery().label("latest_id"))
    query = query.outerjoin_from(results, scenarios).where(r.run_id == id)
    ordered = query.order_by(r.passed.is_(None), r.passed, r.id)
    return RunSummary(*row), [ScenarioResult(**each) for each in conn.execute(ordered).mappings()]


def accept_changes(conn: sa.Connection, account_id: int, id: int, only: list[int]) -> None:
    """Update scenarios so that they expect what the chosen results of a run found."""
    lock_account(conn, account_id)
    _, found = get_run(conn, account_id, id)
    chosen = {
        e.scenario_id: e.proposal for e in found if e.id in only and e.scenario_id and e.proposal
    }
    if not chosen:
        raise Conflict("The scenario was edited or run again since. Open its latest result.")
    for scenario_id, proposal in chosen.items():
        store.revise(conn, scenario_id, **proposal)


def delete_run(conn: sa.Connection, account_id: int, id: int) -> None:
    if not conn.execute(runs.delete().filter_by(account_id=account_id, id=id)).rowcount:
        raise NotFound("There is no such run.")


def count_confusions(found: list[ScenarioResult]) -> list[tuple[str, str, int]]:
    """Count how often one tool was called in place of another, as (wanted, called, count)."""
    counts = Counter(tuple(m.confusion) for each in found for m in each.mismatches if m.confusion)
    return [(wanted, taken, count) for (wanted, taken), count in counts.most_common()]
