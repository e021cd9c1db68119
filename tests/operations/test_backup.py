import re
import sqlite3
from contextlib import ExitStack, closing

import pytest
import sqlalchemy as sa

from deskhand.accounts.signup import issue_setup_link
from deskhand.accounts.tables import links
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.installation import (
    DATABASE_FILE,
    KEY_FILE,
    NEXT_KEY_FILE,
    key_check,
    open_installation,
)
from deskhand.base.migrations.upgrade import upgrade
from deskhand.base.secrets import Vault
from deskhand.base.settings import Settings
from deskhand.base.sqlite import SqliteDatabase
from deskhand.operations.backup import back_up, restore
from deskhand.operations.key_rotation import rotate_key
from tests.support.knowledge import add, found
from tests.support.postgres import SECRET_KEY, new_database
from tests.support.process import run_deskhand
from tests.support.scripted import call, calls, says
from tests.support.server import Chat, Client, Server, eventually
from tests.support.shop import Gate

pytestmark = pytest.mark.slow


def key_of(server):
    return (
        SECRET_KEY
        if server.app.db.shared
        else (server.settings.data_dir / KEY_FILE).read_text().strip()
    )


@pytest.mark.parametrize("into", ["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def test_a_backup_taken_while_serving_goes_on_in_either_database(
    server, admin, anna, backend, model, tmp_path, into
):
    add(admin, title="Parking", text="Parking is free.")
    erased = admin.chat(assistant_id=anna.created["assistant_id"]).created["contact"]["id"]
    admin.delete(f"/contacts/{erased}")
    model.will(thinking := Gate(says("Lost.")), calls(call("book", {"guests": 3})), says("Again."))
    anna.send("And for 3")
    thinking.wait()
    back_up(server.settings, file := tmp_path / "backup")
    before = anna.entries()

    with ExitStack() as stack:
        target = (
            stack.enter_context(new_database()) if into == "postgres" else {"database_url": None}
        )
        target |= {"data_dir": tmp_path / "new", "secret_key": key_of(server)}
        copy = Server(**server.settings.model_dump() | target)
        restore(copy.settings, file, nothing_ran_since=True)
        copy.start()
        stack.callback(copy.stop)
        client = stack.enter_context(Client(copy.url, admin.token))
        chat = Chat(client, anna.created)

        eventually(lambda: "Again." in chat.texts("assistant"))
        assert chat.entries()[: len(before)] == before
        assert backend.requests[-1].headers["Authorization"] == "Bearer tool-secret"
        assert found(client, "parking") == "Parking is free."
        assert client.chat().created["contact"]["id"] > erased
        with pytest.raises(Conflict, match="has data"):
            restore(copy.settings, file)
    thinking.open()


def test_restore_checks_the_key_and_the_file_before_it_makes_anything(server, tmp_path):
    back_up(server.settings, file := tmp_path / "backup")
    (other := tmp_path / "other").write_text("Dear diary")
    folder = tmp_path / "new"

    for key in (None, "another long secret key"):
        with pytest.raises(Invalid, match="secret key"):
            restore(Settings(data_dir=folder, secret_key=key), file)
    with pytest.raises(Invalid, match="no backup"):
        restore(Settings(data_dir=folder), other)
    assert not folder.exists()


def test_a_damaged_backup_or_a_live_database_is_refused(server, anna, tmp_path):
    back_up(server.settings, file := tmp_path / "backup")
    (short := tmp_path / "short").write_bytes(file.read_bytes()[:100_000])
    with closing(sqlite3.connect(file)) as conn, conn:
        conn.execute("UPDATE calls SET attempts = '[{'")
    (live := tmp_path / DATABASE_FILE).write_bytes(file.read_bytes())
    (tmp_path / f"{DATABASE_FILE}-wal").write_text("newer")
    settings = Settings(data_dir=tmp_path / "new", secret_key=key_of(server))

    for each, cause in {short: "malformed|damaged", file: "damaged", live: "newest data"}.items():
        with pytest.raises(Invalid, match=cause):
            restore(settings, each)
    with closing(open_installation(settings)[0]) as db:
        assert db.write_sync(issue_setup_link)  # still without an account


def test_a_restore_ends_the_first_admins_link_of_a_server_that_ran_there(server, tmp_path):
    back_up(server.settings, file := tmp_path / "backup")
    settings = Settings(data_dir=tmp_path / "new", secret_key=key_of(server))
    with closing(open_installation(settings)[0]) as db:
        db.write_sync(issue_setup_link)
        restore(settings, file)
        assert db.read_sync(lambda conn: conn.execute(links.select()).all()) == []


def test_a_backup_leaves_an_older_schema_as_it_is_and_a_restore_migrates(tmp_path):
    def version(file):
        with closing(sqlite3.connect(file)) as conn:
            return conn.execute("SELECT * FROM alembic_version").fetchone()[0]

    with closing(SqliteDatabase(old := tmp_path / DATABASE_FILE)) as db:
        upgrade(db.engine, "0001")
        sample = sa.insert(key_check).values(sealed=Vault(SECRET_KEY).seal("deskhand"))
        db.write_sync(lambda conn: conn.execute(sample))

    back_up(Settings(data_dir=tmp_path, secret_key=SECRET_KEY), file := tmp_path / "backup")
    restore(Settings(data_dir=tmp_path / "new", secret_key=SECRET_KEY), file)

    assert version(old) == version(file) == "0001" < version(tmp_path / "new" / DATABASE_FILE)


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def test_a_mistyped_place_gives_no_empty_backup_and_no_new_key(tmp_path, kind):
    with ExitStack() as stack:
        database = stack.enter_context(new_database()) if kind == "postgres" else {}
        settings = Settings(data_dir=tmp_path / "typo", **database)
        with pytest.raises(Invalid, match="no installation"):
            back_up(settings, tmp_path / "backup")
        with pytest.raises(Invalid, match="no installation"):
            rotate_key(settings, "the new and long secret key")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_the_command_says_that_the_key_must_be_kept(server, tmp_path, database):
    env = {f"DESKHAND_{name.upper()}": value for name, value in database.items()}
    env["DESKHAND_DATA_DIR"] = server.settings.data_dir
    done = run_deskhand("backup", tmp_path / "backup", env=env)

    assert (done.returncode, "Keep the secret key" in done.stdout) == (0, True)
    assert (tmp_path / "backup").stat().st_mode & 0o777 == 0o600


def test_rotation_seals_every_secret_anew(server, admin, anna, tmp_path):
    new_key = "the new and long secret key"
    tools = admin.items("/tools")
    back_up(server.settings, tmp_path / "before")
    with pytest.raises(Conflict, match="running"):
        rotate_key(server.settings, new_key)
    port = int(server.url.rpartition(":")[2])
    server.stop()

    with pytest.raises(Invalid, match="in use"):
        rotate_key(server.settings, key_of(server))
    rotate_key(server.settings, new_key)

    server.settings = Settings(**server.settings.model_dump() | {"secret_key": new_key})
    server.start(port)
    assert admin.items("/tools") == tools
    back_up(server.settings, tmp_path / "after")
    before, after = (
        set(re.findall(rb"gAAAAA[\w-]{40}", (tmp_path / name).read_bytes()))
        for name in ("before", "after")
    )
    assert len(before) == len(after) >= 5
    assert not before & after


def test_a_generated_key_is_replaced_and_the_old_one_kept(tmp_path):
    settings = Settings(data_dir=tmp_path)
    open_installation(settings)[0].close()
    old = (tmp_path / KEY_FILE).read_text()

    assert rotate_key(settings, None).read_text() == old != (tmp_path / KEY_FILE).read_text()
    open_installation(settings)[0].close()


@pytest.mark.parametrize(
    ("event", "holder"),
    [((sa.Engine, "commit"), KEY_FILE), ((sa.Pool, "checkin"), "secret.*.old")],
    ids=["before its commit", "after its commit"],
)
def test_a_rotation_that_is_cut_short_leaves_data_that_opens(tmp_path, event, holder):
    def crash(*_):
        if (tmp_path / NEXT_KEY_FILE).exists():
            raise SystemExit

    settings = Settings(data_dir=tmp_path)
    open_installation(settings)[0].close()
    old = (tmp_path / KEY_FILE).read_text()
    sa.event.listen(*event, crash)
    try:
        with pytest.raises(SystemExit):
            rotate_key(settings, None)
    finally:
        sa.event.remove(*event, crash)
    assert (tmp_path / KEY_FILE).read_text() == old

    open_installation(settings)[0].close()
    assert [file.read_text() for file in tmp_path.glob(holder)] == [old]
    assert {file.stat().st_mode & 0o777 for file in tmp_path.glob("secret.*")} == {0o600}
