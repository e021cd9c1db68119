"""The runs of an account's scenarios, and what they found."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from deskhand.accounts.lock import lock_account
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.scenarios.judging import Miss
from deskhand.scenarios.store import revise
from deskhand.scenarios.tables import scenario_results as results
from deskhand.scenarios.tables import scenario_runs as runs
from deskhand.scenarios.tables import scenarios


@dataclass(frozen=True)
class Tally:
    id: int
    created_at: datetime
    finished_at: datetime | None
    stopped: bool
    total: int
    done: int
    passed: int


@dataclass(frozen=True)
class Verdict:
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
    def misses(self) -> list[Miss]:
        report = self.report or {"misses": []}
        return [Miss(**{"at": report["failed_at"]} | mismatch) for mismatch in report["misses"]]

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


def list_runs(conn: sa.Connection, account_id: int) -> list[Tally]:
    return [Tally(*row) for row in conn.execute(_SUMMARIES.where(runs.c.account_id == account_id))]


def get_run(conn: sa.Connection, account_id: int, id: int) -> tuple[Tally, list[Verdict]]:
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
    return Tally(*row), [Verdict(**each) for each in conn.execute(ordered).mappings()]


def accept_changes(conn: sa.Connection, account_id: int, id: int, only: list[int]) -> None:
    """Update scenarios so that they expect what the chosen results of a run found."""
    lock_account(conn, account_id)
    _, verdicts = get_run(conn, account_id, id)
    chosen = {
        e.scenario_id: e.proposal for e in verdicts if e.id in only and e.scenario_id and e.proposal
    }
    if not chosen:
        raise Conflict("The scenario was edited or run again since. Open its latest result.")
    for scenario_id, proposal in chosen.items():
        revise(conn, scenario_id, **proposal)


def delete_run(conn: sa.Connection, account_id: int, id: int) -> None:
    if not conn.execute(runs.delete().filter_by(account_id=account_id, id=id)).rowcount:
        raise NotFound("There is no such run.")


def confusions(verdicts: list[Verdict]) -> list[tuple[str, str, int]]:
    """Count how often one tool was called in place of another, as (wanted, called, count)."""
    misses = (mismatch for each in verdicts for mismatch in each.misses)
    counts = Counter(tuple(mismatch.confusion) for mismatch in misses if mismatch.confusion)
    return [(wanted, taken, count) for (wanted, taken), count in counts.most_common()]
