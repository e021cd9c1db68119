"""Databases on the PostgreSQL server that DESKHAND_TEST_POSTGRES names."""

import os
from contextlib import contextmanager
from uuid import uuid4

import psycopg
from yarl import URL

from deskhand.base.installation import open_installation
from deskhand.base.settings import Settings

SECRET_KEY = "the secret key of the tests"


def _run(statement):
    url = os.environ.get("DESKHAND_TEST_POSTGRES")
    assert url, "Set DESKHAND_TEST_POSTGRES, or use `make test FULL=1`."
    with psycopg.connect(url, autocommit=True) as conn:
        if statement.startswith("CREATE") and conn.info.server_version >= 150_000:
            statement += " STRATEGY FILE_COPY"  # a third quicker, and all that 14 has
        conn.execute(statement)
    return URL(url)


@contextmanager
def new_database(like=None):
    """Yield the settings of a new database. It is empty, or a copy of the one of `like`."""
    name = f"deskhand_{uuid4().hex}"
    template = URL(like["database_url"]).name if like else "template1"
    server = _run(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield {"database_url": str(server.with_path(name)), "secret_key": SECRET_KEY}
    finally:
        _run(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def migrated_database():
    with new_database() as settings:
        open_installation(Settings(**settings))[0].close()
        yield settings
