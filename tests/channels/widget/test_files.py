from concurrent.futures import ThreadPoolExecutor

import pytest

from deskhand.channels.widget import limits
from tests.support.server import Chat
from tests.support.widget import Visitor, add_widget, link_to, with_link

PDF = b"%PDF-1.4\nAn invoice"


@pytest.fixture
def widget(admin):
    return add_widget(admin)


@pytest.fixture
def visitor(server, widget):
    """A visitor who waits for staff, so that no model reads their files."""
    visitor = Visitor(server, widget)
    visitor.say("/human")
    return visitor


def attachments_at(visitor, seq):
    with visitor.events(seq - 1) as events:
        return next(data for name, data in events if name == "message")["attachments"]


def test_a_file_is_stored_once_and_only_its_visitor_can_fetch_it(server, admin, widget, visitor):
    chat = Chat(admin, admin.items("/conversations")[0])
    sent = [visitor.attach({"Рахунок.pdf": PDF}, client_id="a").json() for _ in range(2)]
    assert sent[0] == sent[1]
    (file,) = attachments_at(visitor, sent[0]["seq"])
    address = server.url + file.pop("url")
    assert file == {"name": "Рахунок.pdf", "content_type": "application/pdf", "size": len(PDF)}

    own = visitor.http.get(address)
    assert own.content == with_link(server, link_to(server, chat)).http.get(address).content == PDF
    assert "no-store" in own.headers["cache-control"]
    other = Visitor(server, widget)
    assert other.http.get(address).status_code == 404
    other.say("/human")
    assert other.http.get(address).status_code == 404
    assert server.client(None).get(address).status_code == 401


def test_a_message_needs_a_text_or_a_file_that_is_not_empty(visitor):
    assert visitor.attach({"empty.txt": b""}).status_code == 422
    assert visitor.attach({f"{number}.pdf": PDF for number in range(11)}).status_code == 413
    assert visitor.attach({"a.pdf": PDF}, author="staff").status_code == 422
    assert visitor.attach({"a.pdf": PDF}, text="x" * 40_000).json()["field"] == "text"
    assert visitor.send("").status_code == 422


@pytest.mark.parametrize("limit", [limits.FILES_OF_NETWORK, limits.KB_OF_NETWORK])
def test_a_network_that_has_sent_too_many_files_can_still_write(server, visitor, limit):
    server.run(server.app.db.write(limit.add, "127.0.0.1", limit.times - 1))
    assert visitor.attach({"a.pdf": PDF}).status_code == 202

    refused = visitor.attach({"b.pdf": PDF})

    assert (refused.status_code, int(refused.headers["retry-after"]) > 60) == (429, True)
    assert visitor.send("Hello?").status_code == 202


def test_an_upload_waits_for_memory_and_a_text_does_not(server, visitor):
    room = server.app.uploads_in_memory
    while not room.locked():
        server.run(room.acquire())

    async def free_one():
        room.release()

    with ThreadPoolExecutor() as pool:
        upload = pool.submit(visitor.attach, {"a.pdf": PDF})
        text = visitor.send("Hello?").json()
        server.run(free_one())

    assert upload.result().json()["seq"] > text["seq"]
    assert not room.locked()
