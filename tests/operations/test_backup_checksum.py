"""A damaged backup is refused, wherever the damage is."""

import random
import sqlite3
from contextlib import closing

import pytest

from deskhand.base.errors import Invalid
from deskhand.base.settings import Settings
from deskhand.operations.backup import back_up, check, restore
from tests.released.installation import Release
from tests.support.postgres import SECRET_KEY
from tests.support.process import run_deskhand
from tests.support.scripted import call, calls
from tests.support.shop import booking_tool

pytestmark = pytest.mark.slow


@pytest.fixture
def server_settings():
    return {"secret_key": SECRET_KEY}


@pytest.fixture
def file(server, admin, backend, model, tmp_path):
    """A backup in which staff have yet to approve the number 1250."""
    booking_tool(admin, backend, approval="staff")
    model.will(calls(call("book", {"guests": 1250})))
    admin.chat().say("For 1250")
    back_up(server.settings, file := tmp_path / "backup")
    return file


@pytest.fixture
def target(tmp_path):
    return Settings(data_dir=tmp_path / "new", secret_key=SECRET_KEY)


def flipped(data, place, bit):
    return data[:place] + bytes([data[place] ^ 1 << bit]) + data[place + 1 :]


def test_any_flipped_bit_cut_or_addition_is_refused(file, target):
    whole, rng = file.read_bytes(), random.Random(1)
    size, last_line = len(whole), whole.rindex(b"\ndeskhand backup")
    places = [*range(100), *range(last_line - 1, size), *rng.sample(range(size), 100)]
    without_mark = whole[:68] + bytes(4) + whole[72:]

    def damaged():
        yield from (flipped(whole, place, rng.randrange(8)) for place in places)
        yield from (whole[:end] for end in (0, 50, 4096, last_line - 4096, last_line, size - 1))
        yield from (whole + more for more in (b"\n", b"\0", bytes(4096), whole[last_line:], whole))
        yield from (whole[1:], whole[:5000] + whole[5001:], without_mark, without_mark[:-1])
        yield from (flipped(whole[:last_line], 68 + bit // 8, bit % 8) for bit in range(32))
        yield from (whole[:last_line] + bytes(size - last_line), without_mark[:last_line])

    for data in damaged():
        file.write_bytes(data)
        with pytest.raises(Invalid, match="damaged"):
            restore(target, file)
    assert not target.data_dir.exists()


def test_the_command_checks_a_backup_without_a_key_or_an_installation(file, tmp_path):
    env, whole = {"DESKHAND_DATA_DIR": tmp_path / "new"}, file.read_bytes()
    before = set(tmp_path.iterdir())

    good = run_deskhand("restore", "--check", file, env=env)
    assert (good.returncode, file.read_bytes()) == (0, whole)
    assert "checksum matches" in good.stdout
    assert "No secret key is set" in good.stdout
    assert check(Settings(secret_key="another long secret key"), file).key_fits is False

    file.write_bytes(flipped(whole, whole.index(b'"guests":1250') + 9, 3))
    assert b'"guests":9250' in file.read_bytes()
    bad = run_deskhand("restore", "--check", file, env=env)
    assert (bad.returncode, "checksum does not match" in bad.stderr) == (1, True)
    assert set(tmp_path.iterdir()) == before


def test_an_older_backup_is_checked_as_far_as_it_can_be(tmp_path, target):
    Release("38ce822").build(f"sqlite:///{(file := tmp_path / 'backup')}")
    whole = file.read_bytes()
    env = {"DESKHAND_DATA_DIR": tmp_path / "restored", "DESKHAND_SECRET_KEY": SECRET_KEY}

    done = run_deskhand("restore", "--nothing-ran-since", file, env=env)
    assert (done.returncode, "Only its structure could be checked" in done.stdout) == (0, True)
    assert "unfinished goes on" in done.stdout

    with closing(sqlite3.connect(file)) as conn, conn:
        conn.execute("""UPDATE entries SET body = replace(body, '"author"', '"authos"')""")
    for data in (file.read_bytes(), whole[:-1], whole[:-4096], whole + b"\0"):
        file.write_bytes(data)
        with pytest.raises(Invalid, match="damaged"):
            restore(target, file)
    assert not target.data_dir.exists()
