"""The runs of an account's scenarios, and what they found."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from deskhand.base.errors import NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.scenarios.tables import scenario_results as results
from deskhand.scenarios.tables import scenario_runs as runs
from deskhand.scenarios.tables import scenarios


@dataclass(frozen=True)
class Tally:
    id: int
    created_at: datetime
    finished_at: datetime | None
    total: int
    done: int
    passed: int


@dataclass(frozen=True)
class Verdict:
    scenario_id: int
    name: str
    passed: bool | None
    passed_before: bool | None
    report: JsonObject | None  # failed_at, misses and transcript, as a Run has them

    @property
    def change(self) -> Literal["new", "newly_passing", "newly_failing"] | None:
        if self.passed in (None, self.passed_before):
            return None
        if self.passed_before is None:
            return "new"
        return "newly_passing" if self.passed else "newly_failing"


_TALLIES = (
    sa.select(
        runs.c.id,
        runs.c.created_at,
        runs.c.finished_at,
        sa.func.count(results.c.id),
        sa.func.count(results.c.passed),
        sa.func.count(sa.case((results.c.passed, 1))),
    )
    .outerjoin_from(runs, results)
    .group_by(runs.c.id)
    .order_by(runs.c.id.desc())
)


def list_runs(conn: sa.Connection, account_id: int) -> list[Tally]:
    return [Tally(*row) for row in conn.execute(_TALLIES.where(runs.c.account_id == account_id))]


def get_run(conn: sa.Connection, account_id: int, id: int) -> tuple[Tally, list[Verdict]]:
    """Failures come first, and what has not run comes last."""
    row = conn.execute(_TALLIES.where(runs.c.account_id == account_id, runs.c.id == id)).first()
    if row is None:
        raise NotFound("There is no such run.")
    r = results.c
    query = sa.select(r.scenario_id, scenarios.c.name, r.passed, r.passed_before, r.report)
    query = query.join_from(results, scenarios).where(r.run_id == id)
    ordered = query.order_by(r.passed.is_(None), r.passed, r.id)
    return Tally(*row), [Verdict(*each) for each in conn.execute(ordered)]


def confusions(verdicts: list[Verdict]) -> list[tuple[str, str, int]]:
    """The tool that was wanted, the one taken for it, and how often."""
    misses = (miss for each in verdicts if each.report for miss in each.report["misses"])
    counts = Counter(tuple(miss["confusion"]) for miss in misses if miss["confusion"])
    return [(wanted, taken, count) for (wanted, taken), count in counts.most_common()]
