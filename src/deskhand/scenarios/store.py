"""Stores an account's scenarios. Each is kept as its YAML, so that comments and order stay."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.accounts.store import lock_account
from deskhand.assistants.tables import assistants
from deskhand.base import clock
from deskhand.base.errors import Conflict, Invalid, NotFound
from deskhand.base.etags import Precondition, etag
from deskhand.base.jsontext import JsonObject
from deskhand.import_export.configuration.yaml_writer import to_yaml
from deskhand.knowledge.store import hidden_ids
from deskhand.knowledge.tables import documents
from deskhand.scenarios.definition import Scenario, dump
from deskhand.scenarios.loader import read_scenarios, tools_named
from deskhand.scenarios.references import NameDirectory, content_hash, load_directory
from deskhand.scenarios.tables import scenario_results, scenario_runs, scenarios
from deskhand.tools.tables import tools

MAX_SCENARIOS = 2000

STORED = sa.select(*scenarios.c["id", "name", "revision", "source", "refs"])

Versions = Mapping[str, object]  # by "tool:ID", "assistant:ID", "knowledge:ID" and "triggers"


@dataclass(frozen=True)
class ScenarioSummary:
    id: int
    name: str
    passed: bool | None
    stale: str | None  # what has changed since that result, as `_first_change` names it


@dataclass(frozen=True)
class StoredScenario:
    id: int
    name: str
    revision: int
    stored_source: str
    refs: JsonObject

    @property
    def etag(self) -> str:
        return etag(self.id, self.revision)

    def source(self, names: NameDirectory) -> str:
        """Return its YAML with today's names."""
        return names.with_current_names(self.stored_source, self.refs)


def read_one(source: str) -> Scenario:
    """Parse YAML that must hold exactly one scenario."""
    file = read_scenarios(source.encode(), "YAML")
    if len(file.scenarios) > 1 or file.configuration:
        raise Invalid("Give one scenario here, without a configuration file.")
    return file.completed()[0]


def as_yaml(scenario: Scenario) -> str:
    return to_yaml(dump(scenario))


def as_file(sources: Iterable[str]) -> str:
    return to_yaml({"version": 1, "scenarios": [dump(read_one(each)) for each in sources]})


def build_references(scenario: Scenario, names: NameDirectory) -> JsonObject:
    return names.references(tools_named(scenario), scenario.assistant)


def add_scenario(conn: sa.Connection, account_id: int, scenario: Scenario, source: str) -> int:
    count = sa.select(sa.func.count()).where(scenarios.c.account_id == account_id)
    if conn.execute(count).scalar_one() >= MAX_SCENARIOS:
        raise Conflict(f"An account may have {MAX_SCENARIOS} scenarios. Delete one first.")
    refs = build_references(scenario, load_directory(conn, account_id))
    values = {"account_id": account_id, "name": scenario.name, "source": source, "refs": refs}
    return int(conn.execute(scenarios.insert().returning(scenarios.c.id), values).scalar_one())


def add_scenarios(conn: sa.Connection, account_id: int, new: Iterable[Scenario]) -> None:
    for each in new:
        add_scenario(conn, account_id, each, as_yaml(each))


def change_scenario(
    conn: sa.Connection,
    account_id: int,
    id: int,
    scenario: Scenario,
    source: str,
    precondition: Precondition,
) -> None:
    lock_account(conn, account_id)
    precondition.check(get_scenario(conn, account_id, id).etag)
    refs = build_references(scenario, load_directory(conn, account_id))
    revise(conn, id, name=scenario.name, source=source, refs=refs)


def revise(conn: sa.Connection, id: int, **values: object) -> None:
    """Make a scenario's next revision, for which there is no result yet."""
    values |= {"revision": scenarios.c.revision + 1, "updated_at": clock.now()}
    conn.execute(scenarios.update().filter_by(id=id).values(values))


def delete_scenario(conn: sa.Connection, account_id: int, id: int) -> None:
    """Delete a scenario. Past runs keep its results, and a running one skips it."""
    lock_account(conn, account_id)
    get_scenario(conn, account_id, id)
    going = sa.select(scenario_runs.c.id).filter_by(account_id=account_id, finished_at=None)
    due = scenario_results.delete().filter_by(scenario_id=id, passed=None)
    conn.execute(due.where(scenario_results.c.run_id.in_(going)))
    conn.execute(scenarios.delete().filter_by(id=id))


def get_scenario(conn: sa.Connection, account_id: int, id: int) -> StoredScenario:
    if (row := conn.execute(STORED.filter_by(account_id=account_id, id=id)).first()) is None:
        raise NotFound("There is no such scenario.")
    return StoredScenario(*row)


def list_scenarios(conn: sa.Connection, account_id: int) -> list[ScenarioSummary]:
    query = sa.select(*scenarios.c["id", "name", "passed", "revision", "tested"])
    rows = conn.execute(query.filter_by(account_id=account_id).order_by(scenarios.c.id)).all()
    now = current_versions(conn, account_id)
    return [
        ScenarioSummary(id, name, passed, _first_change(tested, {**now, "scenario": revision}))
        for id, name, passed, revision, tested in rows
    ]


def all_scenarios(conn: sa.Connection, account_id: int) -> list[StoredScenario]:
    query = STORED.filter_by(account_id=account_id).order_by(scenarios.c.id)
    if not (found := [StoredScenario(*row) for row in conn.execute(query)]):
        raise NotFound("There is no such scenario.")
    return found


def current_versions(conn: sa.Connection, account_id: int) -> Versions:
    """Return the version of all that a run can depend on. A change makes its result stale."""
    own = sa.select(*tools.c["id", "revision", "enabled", "definition"])
    rows = conn.execute(own.filter_by(account_id=account_id).order_by(tools.c.id)).all()
    found: dict[str, object] = {f"tool:{row.id}": row.revision for row in rows}
    found["triggers"] = [
        row.id for row in rows if row.enabled and row.definition.get("trigger", "model") != "model"
    ]
    live = sa.select(*documents.c["id", "live_digest", "title", "description", "live_url"])
    contents = conn.execute(live.filter_by(account_id=account_id).order_by(documents.c.id)).all()
    living = sa.select(assistants.c.id, assistants.c.definition).filter_by(deleted_at=None)
    for id, definition in conn.execute(living.filter_by(account_id=account_id)).all():
        hidden = hidden_ids(conn, account_id, id)
        found[f"assistant:{id}"] = content_hash(definition)
        usable = [row[1:] for row in contents if row.live_digest and row.id not in hidden]
        found[f"knowledge:{id}"] = content_hash(usable)
    return found


def _first_change(tested: Versions, now: Versions) -> str | None:
    """Return the kind of the first thing that has changed, such as "tool"."""
    changed = (key for key, version in tested.items() if now.get(key) != version)
    return next((key.partition(":")[0] for key in changed), None)
