"""Builds a database from a release's recorded rows, at that release's schema."""

import json
from datetime import datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

import sqlalchemy as sa

from deskhand.base.migrations.upgrade import upgrade
from deskhand.base.secrets import Vault
from deskhand.knowledge.index.postgres import index_new_chunks
from tests.support.postgres import SECRET_KEY

_DEFER = sa.text(
    "INSERT INTO procrastinate_jobs (queue_name, task_name, lock, args)"
    " VALUES ('default', 'deskhand', :key, jsonb_build_object("
    "'kind', CAST(:kind AS text), 'payload', CAST(:payload AS text)))"
)


@cache
def _empty_file(revision):
    with TemporaryDirectory() as folder:
        engine = sa.create_engine(f"sqlite:///{(file := Path(folder, 'empty'))}")
        upgrade(engine, revision)
        engine.dispose()
        return file.read_bytes()


class Release:
    """A recorded release. `hosts` names the loopback servers that replace the recorded ones."""

    def __init__(self, commit, **hosts):
        self.folder = Path(__file__).parent / commit
        recorded = json.loads((self.folder / "facts.json").read_text())["hosts"]
        self._hosts = {recorded[name]: host for name, host in hosts.items()}
        self._vault = Vault(SECRET_KEY)
        self.facts = json.loads(self.text("facts.json"))
        self.rows = json.loads(self.text("rows.json"))

    def text(self, name):
        return self._rehosted((self.folder / name).read_text())

    def _rehosted(self, text):
        for old, new in self._hosts.items():
            text = text.replace(old, new)
        return text

    def build(self, url):
        """Build its database. On SQLite the file is also what that release's `backup` gives."""
        engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
        on_postgres = engine.dialect.name == "postgresql"
        revision = self.rows["alembic_version"][0]["version_num"]
        if on_postgres:
            from procrastinate.schema import SchemaManager

            with engine.begin() as conn:
                conn.connection.cursor().execute(SchemaManager.get_schema())
            upgrade(engine, revision)
        else:
            Path(engine.url.database).write_bytes(_empty_file(revision))
        with engine.begin() as conn:
            schema = sa.MetaData()
            schema.reflect(conn, only=[name for name in self.rows if name != "alembic_version"])
            for table in schema.sorted_tables:
                self._fill(conn, table, on_postgres)
            index_new_chunks(conn, sa.true())
        engine.dispose()

    def _fill(self, conn, table, on_postgres):
        for row in self.rows[table.name]:
            if on_postgres and table.name == "jobs":
                conn.execute(_DEFER, row)
            else:
                given = {name: value for name, value in row.items() if value is not None}
                typed = {name: self._typed(table.c[name], value) for name, value in given.items()}
                conn.execute(table.insert(), typed)
        if on_postgres and "id" in table.c:
            sequence = f"pg_get_serial_sequence('{table.name}', 'id')"
            conn.exec_driver_sql(f"SELECT setval({sequence}, max(id)) FROM {table.name}")

    def _typed(self, column, value):
        match column.type:
            case sa.JSON():
                return json.loads(value)
            case sa.DateTime():
                return datetime.fromisoformat(value)
            case sa.LargeBinary():
                return bytes.fromhex(value)
            case sa.Uuid():
                return UUID(value)
            case sa.Boolean():
                return bool(value)
            case sa.Text() if value.startswith("gAAAAA"):
                opened = json.dumps(self._vault.open(value))
                return self._vault.seal(json.loads(self._rehosted(opened)))
        return value
