"""An account's scenarios. Each is kept as its YAML, so that comments and order stay."""

from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.errors import Conflict, Invalid, NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.portability.configuration.yaml_style import to_yaml
from deskhand.scenarios.definition import Scenario
from deskhand.scenarios.reading import read_scenarios
from deskhand.scenarios.tables import scenarios

MAX_SCENARIOS = 2000


@dataclass(frozen=True)
class Listed:
    id: int
    name: str
    passed: bool | None


@dataclass(frozen=True)
class StoredScenario(Listed):
    source: str


_LISTED = sa.select(scenarios.c.id, scenarios.c.name, scenarios.c.passed)


def read_one(source: str) -> Scenario:
    file = read_scenarios(source.encode(), "YAML")
    if len(file.scenarios) > 1 or file.configuration:
        raise Invalid("Give one scenario here, without a configuration file.")
    return file.completed()[0]


def as_yaml(scenario: Scenario) -> str:
    return to_yaml(_values(scenario))


def as_file(sources: Iterable[str]) -> str:
    return to_yaml({"version": 1, "scenarios": [_values(read_one(each)) for each in sources]})


def _values(scenario: Scenario) -> JsonObject:
    return scenario.model_dump(mode="json", exclude_defaults=True)


def add_scenario(conn: sa.Connection, account_id: int, name: str, source: str) -> int:
    count = sa.select(sa.func.count()).where(scenarios.c.account_id == account_id)
    if conn.execute(count).scalar_one() >= MAX_SCENARIOS:
        raise Conflict(f"An account may have {MAX_SCENARIOS} scenarios. Delete one first.")
    insert = scenarios.insert().values(account_id=account_id, name=name, source=source)
    return int(conn.execute(insert.returning(scenarios.c.id)).scalar_one())


def add_scenarios(conn: sa.Connection, account_id: int, new: Iterable[Scenario]) -> None:
    for each in new:
        add_scenario(conn, account_id, each.name, as_yaml(each))


def change_scenario(conn: sa.Connection, account_id: int, id: int, name: str, source: str) -> None:
    get_scenario(conn, account_id, id)
    values = {"name": name, "source": source, "updated_at": clock.now()}
    conn.execute(scenarios.update().filter_by(id=id).values(values))


def delete_scenario(conn: sa.Connection, account_id: int, id: int) -> None:
    """With its results, whose transcripts repeat what it said."""
    get_scenario(conn, account_id, id)
    conn.execute(scenarios.delete().filter_by(id=id))


def get_scenario(conn: sa.Connection, account_id: int, id: int) -> StoredScenario:
    query = _LISTED.add_columns(scenarios.c.source).filter_by(account_id=account_id, id=id)
    if (row := conn.execute(query).first()) is None:
        raise NotFound("There is no such scenario.")
    return StoredScenario(*row)


def list_scenarios(conn: sa.Connection, account_id: int) -> list[Listed]:
    query = _LISTED.filter_by(account_id=account_id).order_by(scenarios.c.id)
    return [Listed(*row) for row in conn.execute(query)]


def all_sources(conn: sa.Connection, account_id: int) -> list[str]:
    query = sa.select(scenarios.c.source).filter_by(account_id=account_id)
    if not (sources := list(conn.scalars(query.order_by(scenarios.c.id)))):
        raise NotFound("There is no such scenario.")
    return sources
