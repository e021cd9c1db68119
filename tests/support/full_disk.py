"""Makes the database of a server in this process refuse every write, also across a restart."""

import os
from contextlib import contextmanager

import psycopg
import sqlalchemy as sa
from yarl import URL


@contextmanager
def full_disk(server):
    if url := server.env.get("DESKHAND_DATABASE_URL"):
        with read_only_postgres(URL(url).name):
            yield
    else:
        with _read_only_sqlite(server):
            yield


@contextmanager
def read_only_postgres(name):
    """Do what hosted databases do when they run out of space."""

    def switch(is_on):
        with psycopg.connect(os.environ["DESKHAND_TEST_POSTGRES"], autocommit=True) as conn:
            conn.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = {is_on}")
            if is_on:  # it holds only for new sessions
                end = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
                conn.execute(f"{end} WHERE datname = %s", [name])

    switch(True)
    try:
        yield
    finally:
        switch(False)


@contextmanager
def _read_only_sqlite(server):
    is_full = True

    def switch(connection, *_):
        connection.execute(f"PRAGMA query_only = {is_full}")

    sa.event.listen(sa.pool.Pool, "checkout", switch)
    try:
        yield
    finally:
        is_full = False
        sa.event.listen(server.app.db.engine, "checkout", lambda *each: switch(*each))
        sa.event.remove(sa.pool.Pool, "checkout", switch)
