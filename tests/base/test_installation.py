import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.script import ScriptDirectory

from deskhand.base.errors import Invalid
from deskhand.base.installation import DATABASE_FILE, KEY_FILE, open_installation
from deskhand.base.migrations.upgrade import alembic_config, known_revisions
from deskhand.base.schema import metadata
from deskhand.base.settings import Settings


def vault_of(folder, **settings):
    db, vault = open_installation(Settings(data_dir=folder, **settings))
    db.close()
    return vault


@pytest.mark.filterwarnings("ignore:Skipped unsupported reflection of expression-based index")
def test_the_migrations_give_the_declared_tables(tmp_path):
    db, _ = open_installation(Settings(data_dir=tmp_path))
    with closing(db), db.engine.connect() as conn:
        assert conn.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1
        command.check(alembic_config(conn))
        scripts = ScriptDirectory.from_config(alembic_config(conn))
        assert known_revisions() == [script.revision for script in scripts.walk_revisions()]
        # Altering a table can copy it, and a careless copy would use ids again.
        made = dict(conn.exec_driver_sql("SELECT name, sql FROM sqlite_master").all())
        for table in metadata.tables.values():
            counts_up = table.dialect_options["sqlite"]["autoincrement"]
            assert ("AUTOINCREMENT" in made[table.name]) == counts_up, table.name


def test_the_generated_key_is_private_and_kept(tmp_path):
    sealed = vault_of(tmp_path).seal({"token": "t"})

    assert vault_of(tmp_path).open(sealed) == {"token": "t"}
    assert (tmp_path / KEY_FILE).stat().st_mode & 0o777 == 0o600
    assert (tmp_path / DATABASE_FILE).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("later", [{"secret_key": "another long secret key"}, {}])
def test_a_wrong_or_missing_key_is_refused_at_the_start(tmp_path, later):
    vault_of(tmp_path, secret_key="the first long secret key")

    with pytest.raises(Invalid) as refusal:
        vault_of(tmp_path, **later)

    assert refusal.value.field == "DESKHAND_SECRET_KEY"
    assert not (tmp_path / KEY_FILE).exists()


def test_data_from_a_newer_version_is_left_alone(tmp_path):
    vault_of(tmp_path)
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE, isolation_level=None)) as conn:
        conn.execute("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(Invalid, match="newer Deskhand"):
        vault_of(tmp_path)


def test_a_file_that_is_no_database_is_named_and_kept(tmp_path):
    (tmp_path / DATABASE_FILE).write_text("my notes " * 100)

    with pytest.raises(Invalid, match="not a database"):
        vault_of(tmp_path)

    assert (tmp_path / DATABASE_FILE).read_text() == "my notes " * 100
