"""A pytest plugin that chooses which tests are repeated on PostgreSQL.

`--record-sql` notes the statements that each test runs on SQLite, in pytest's cache. `--cover-sql`
then keeps the tests about storage, and as few others as run every remaining statement.
"""

import re
import zlib
from collections import defaultdict
from functools import cache

import pytest
import sqlalchemy as sa

STORAGE_FOLDERS = tuple(
    f"tests/{name}/" for name in ("actions", "analytics", "base", "knowledge", "operations")
)
_CACHE_KEY = "deskhand/sql"
_SECONDS_TO_START = 0.5  # what a test's database costs on PostgreSQL

_seen = set()


def note(statement):
    """Count a statement as run by the current test. A command stands for those of its process."""
    _seen.add(statement)


def pytest_addoption(parser):
    parser.addoption("--record-sql", action="store_true", help="note each test's statements")
    parser.addoption("--cover-sql", action="store_true", help="run enough tests to repeat them all")


def pytest_configure(config):
    if config.getoption("record_sql"):
        config.pluginmanager.register(_Recorder())


@pytest.hookimpl(trylast=True)  # after -m, or a statement could be left to a test that is not run
def pytest_collection_modifyitems(config, items):
    if config.getoption("cover_sql"):
        chosen = choose(items, config.cache.get(_CACHE_KEY, {}))
        config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
        items[:] = [item for item in items if item in chosen]


def choose(items, records):
    """Return the tests to repeat. One without a record counts as a test about storage."""
    chosen = _first_cases(i for i in items if _is_about_storage(i) or i.nodeid not in records)
    left = {i: set(records[i.nodeid]["statements"]) for i in items if i.nodeid in records}
    covered = set().union(*(left.get(item, ()) for item in chosen))

    def worth(item):
        return len(left[item]) / (records[item.nodeid]["seconds"] + _SECONDS_TO_START)

    while left := {item: new for item, each in left.items() if (new := each - covered)}:
        chosen.add(best := max(left, key=worth))
        covered = left[best]
    return chosen


def _is_about_storage(item):
    return item.nodeid.startswith(STORAGE_FOLDERS) or item.get_closest_marker("storage")


def _first_cases(items):
    """Keep one case of each table of inputs, and one for each parameter of a fixture."""
    firsts = {}
    for item in items:
        marks = item.iter_markers("parametrize")
        inputs = {name for mark in marks for name in re.findall(r"\w+", str(mark.args[0]))}
        indices = item.callspec.indices if hasattr(item, "callspec") else {}
        fixtures = tuple(index for name, index in indices.items() if name not in inputs)
        firsts.setdefault((item.parent, item.originalname, fixtures), item)
    return set(firsts.values())


class _Recorder:
    """Sends the statements along with each test's report, so that one process stores them all."""

    def __init__(self):
        self._records = defaultdict(lambda: {"seconds": 0, "statements": []})
        sa.event.listen(sa.Engine, "after_cursor_execute", _note_execution)
        sa.event.listen(sa.Engine, "do_connect", _watch_driver)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item, call):
        report = yield
        if call.when == "teardown":
            if "database" in item.fixturenames:
                report.statements = [zlib.crc32(each.encode()) for each in _seen.copy()]
            _seen.clear()
        return report

    def pytest_runtest_logreport(self, report):
        record = self._records[report.nodeid]
        record["seconds"] += report.duration
        record["statements"] += getattr(report, "statements", [])

    def pytest_sessionfinish(self, session):
        if not hasattr(session.config, "workerinput"):
            recorded = {id: each for id, each in self._records.items() if each["statements"]}
            session.config.cache.set(_CACHE_KEY, recorded)


def _note_execution(conn, cursor, statement, parameters, context, executemany):
    """Note a statement before its lists are expanded, and again if it changed a row.

    Periodic tasks run their statements in every test, but find something to do in few.
    """
    if context is not None and context.compiled is not None and not context.isddl:
        note(context.compiled.string)
        if cursor.rowcount > 0:
            note(f"{context.compiled.string} -- changed a row")


def _watch_driver(dialect, record, arguments, options):
    """Also see the statements that go directly to SQLite's driver."""
    if "factory" in options:
        options["factory"] = _watched(options["factory"])


@cache
def _watched(factory):
    if hasattr(factory, "is_watched"):
        return factory

    class Watched(factory):
        is_watched = True

        def execute(self, statement, *parameters):
            note(statement)
            return super().execute(statement, *parameters)

    return Watched
