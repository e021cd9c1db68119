"""A conversation's files in an export, an erasure and a backup."""

import base64
import tracemalloc
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from deskhand.base.files import File, delete_file, files, hold_file, save_file
from deskhand.conversations.extracts import file_images
from deskhand.operations.backup import back_up, restore
from deskhand.operations.personal_data import export_contact
from tests.operations.test_backup import key_of
from tests.operations.test_erasure import count, expire
from tests.operations.test_personal_data import where_it_stands
from tests.support.files import PDF, attach, picture, with_staff
from tests.support.postgres import new_database
from tests.support.scripted import says
from tests.support.server import Chat, Client, Server, eventually
from tests.support.work import transactions

SCAN = PDF + b"Zyxwanna's passport \0\xff" * 50_000


def contact_path(chat):
    return f"/contacts/{chat.created['contact']['id']}"


def hold_deleted_image(server, content):
    """Let the first conversation keep an image that the knowledge has deleted."""

    def hold(conn):
        token = save_file(conn, server.account_id, File(content, "image/png", "Map"))
        hold_file(conn, token, 1)
        delete_file(conn, token)

    server.run(server.app.db.write(hold))


def test_an_export_holds_the_files_themselves(server, admin, console):
    anna = {"identifier": "anna", "verified": True}
    first, _, third = (with_staff(admin, anna) for _ in range(3))
    scan, _ = attach(first, ("scan.pdf", SCAN), ("a.jpg", picture()))
    hold_deleted_image(server, b"map")
    attach(third, ("label.pdf", PDF), author="staff")
    attach(with_staff(admin), ("of another.pdf", PDF))

    exported = admin.get(f"{contact_path(first)}/export").json()

    found = [each["files"] for each in exported["conversations"]]
    assert [[base64.b64decode(file["content"]) for file in each] for each in found] == [
        [SCAN, picture(), b"map"],
        [],
        [PDF],
    ]
    assert list(found[0][0]) == ["token", "name", "content_type", "content"]
    assert scan["url"].endswith(found[0][0]["token"])
    assert console.get(f"{contact_path(first)}/export").json() == exported


@pytest.mark.slow
def test_an_export_holds_only_some_of_the_files_in_memory(server, admin):
    chat = with_staff(admin)
    for _ in range(3):
        attach(chat, *[("scan.pdf", SCAN)] * 10)

    async def length():
        pieces = await export_contact(server.app.db, server.account_id, 1)
        return sum([len(piece) async for piece in pieces])

    tracemalloc.start()
    try:
        total, (_, peak) = server.run(length()), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert total > 40 * len(SCAN) > 4 * peak


@pytest.mark.slow
@pytest.mark.parametrize("by_retention", [False, True])
def test_erasure_leaves_neither_bytes_nor_names(server, admin, model, by_retention):
    model.will(says("I see."))
    chat, other = admin.chat(), with_staff(admin)
    attach(chat, ("note.txt", b"Dear Zyxwanna"), ("a.jpg", picture()))
    eventually(lambda: chat.texts("assistant"))
    assert "file_extracts" in where_it_stands(server.app.db, server.settings, "yxwanna")
    chat.change(owner="staff")
    (kept,) = attach(other, ("kept.pdf", PDF))
    erased = attach(chat, *[("Zyxwanna.pdf", SCAN)] * 8)
    for _ in range(3):
        hold_deleted_image(server, SCAN * 2)
    chat.change(status="closed")
    before = transactions("operations.erasure._erase_files")

    with time_machine.travel(datetime.now(UTC) + timedelta(days=3)):
        expire(server) if by_retention else admin.delete(contact_path(chat)).raise_for_status()

    assert transactions("operations.erasure._erase_files") - before == 3
    assert (admin.get(erased[0]["url"]).status_code, admin.get(kept["url"]).content) == (404, PDF)
    assert (count(server, files), count(server, file_images)) == (1, 0)
    assert where_it_stands(server.app.db, server.settings, "yxwanna") == []


@pytest.mark.slow
@pytest.mark.parametrize("into", ["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def test_a_restore_brings_the_files_back_and_keeps_them_private(server, admin, tmp_path, into):
    chat = with_staff(admin)
    attach(chat, ("Скан.pdf", SCAN))
    back_up(server.settings, backup := tmp_path / "backup")

    with ExitStack() as stack:
        target = (
            stack.enter_context(new_database()) if into == "postgres" else {"database_url": None}
        )
        target |= {"data_dir": tmp_path / "new", "secret_key": key_of(server)}
        copy = Server(**server.settings.model_dump() | target)
        restore(copy.settings, backup)
        copy.start()
        stack.callback(copy.stop)
        client = stack.enter_context(Client(copy.url, admin.token))
        stranger = stack.enter_context(Client(copy.url, None))
        (file,) = Chat(client, chat.created).entries("message")[0]["attachments"]

        assert file["url"].startswith(copy.url)
        assert (file["name"], client.get(file["url"]).content) == ("Скан.pdf", SCAN)
        assert stranger.get(file["url"]).status_code == 404
