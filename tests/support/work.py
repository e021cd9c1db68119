"""Counts work instead of timing it, so that a busy machine fails no test."""

import sys
from contextlib import contextmanager
from dataclasses import dataclass

from prometheus_client import REGISTRY

from deskhand.base.installation import DATABASE_FILE


@dataclass
class Count:
    total: int = 0


@contextmanager
def function_calls():
    """Count the calls of Python and C functions in this thread."""
    count = Count()

    def record(_frame, event, _argument):
        count.total += event.endswith("call")

    sys.setprofile(record)
    try:
        yield count
    finally:
        sys.setprofile(None)


def sqlite_steps(conn, work, *args):
    """Run a transaction's function, and return how many hundred steps SQLite took for it."""
    count, driver = Count(), conn.connection.dbapi_connection

    def record():
        count.total += 1

    driver.set_progress_handler(record, 100)
    try:
        work(conn, *args)
    finally:
        driver.set_progress_handler(None, 0)
    return count.total


@contextmanager
def changed_pages(server):
    """Count the pages of SQLite's file that differ afterwards."""

    def pages():
        file = server.settings.data_dir / DATABASE_FILE
        server.run(server.app.db.purge_erased_rows())
        data = file.read_bytes()
        return {start: data[start : start + 4096] for start in range(0, len(data), 4096)}

    count, before = Count(), pages()
    yield count
    count.total = len(pages().items() - before.items())


def transactions(name):
    """Return how many write transactions of this name the process has run."""
    labels = {"kind": "write", "name": name}
    return REGISTRY.get_sample_value("deskhand_transaction_seconds_count", labels) or 0
