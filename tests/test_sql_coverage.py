"""The choice of the tests that are repeated on PostgreSQL."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

SUITE = """
import pytest, sqlalchemy as sa, sqlite3

@pytest.fixture
def database():
    with sa.create_engine("sqlite://", connect_args={"factory": sqlite3.Connection}).begin() as c:
        c.exec_driver_sql("CREATE TABLE t AS SELECT 1 AS n")
        c.execute(sa.text("DELETE FROM t WHERE n = :n"), {"n": 0})
        yield c

def test_nothing_of_its_own(database): ...

@pytest.mark.storage
@pytest.mark.parametrize("case", [1, 2])
def test_marked(database, case): ...

def test_changes_a_row(database):
    database.execute(sa.text("DELETE FROM t WHERE n = :n"), {"n": 1})

def test_on_the_driver(database):
    database.connection.dbapi_connection.execute("SELECT 1")

@pytest.mark.parametrize("case", ["left_out", "kept"])
def test_shared(database, case):
    database.execute(sa.text("SELECT 2"))
"""


@pytest.mark.slow
def test_every_statement_is_repeated_and_so_are_marked_and_new_tests(tmp_path):
    def passed(*options):
        command = [sys.executable, "-m", "pytest", "-rp", "-p", "tests.support.sql_coverage"]
        env = {"PYTHONPATH": str(Path(__file__).parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        output = subprocess.check_output(
            [*command, *options], cwd=tmp_path, env=os.environ | env, text=True
        )
        return re.findall(r"PASSED \S+::test_(\S+)", output)

    (tmp_path / "test_it.py").write_text(SUITE)
    passed("--record-sql")
    (tmp_path / "test_it.py").write_text(SUITE + "def test_new(database): ...")

    chosen = passed("--cover-sql", "-k", "not left_out")

    assert chosen == ["marked[1]", "changes_a_row", "on_the_driver", "shared[kept]", "new"]
