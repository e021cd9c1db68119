import pytest

from deskhand.knowledge.index import publish
from deskhand.knowledge.readers.interface import Section
from deskhand.knowledge.tables import documents
from tests.support.knowledge import add, change, found, page, settled, upload, web_page
from tests.support.loopback import Answer
from tests.support.server import eventually

pytestmark = pytest.mark.slow

PAGE = "<p>The lamp costs $9<sup>99</sup>.</p>"


def as_read_before(server, document, text="The lamp costs $999.", **columns):
    """Give a document the text and the mark that older readers left."""
    app = server.app
    staged = server.run(app.knowledge.index.stage(1, document["id"], "", [Section(text)]))

    def store(conn):
        publish(conn, staged)
        old = {"readers_version": 0, "live_digest": "old"} | columns
        conn.execute(documents.update().filter_by(id=document["id"]).values(old))

    server.run(app.db.write(store))


def reread(server):
    """Start as after an upgrade, and wait until every file and page has been read again."""
    server.restart()
    wait_for_readers(server)


def wait_for_readers(server):
    outdated = documents.select().filter_by(readers_version=0).where(documents.c.kind != "sitemap")
    eventually(lambda: not server.app.db.read_sync(lambda conn: conn.execute(outdated).all()))


def test_a_stored_file_is_read_again_and_nothing_else_changes(server, admin):
    document = upload(admin, "shop.html", PAGE)
    as_read_before(server, document)

    reread(server)

    assert found(admin, "lamp") == "The lamp costs $9.99."
    assert settled(admin, document) == document
    assert len(admin.items(f"/knowledge/{document['id']}/versions")) == 1


def test_a_file_that_was_refused_gets_another_try(server, admin):
    document = upload(admin, "prices.csv", "Name,Price\nLamp,9")
    as_read_before(server, document, status="failed", error="No questions.")

    reread(server)

    assert (settled(admin, document)["error"], found(admin, "lamp")) == (
        None,
        "Name: Lamp | Price: 9",
    )


def test_a_page_stays_ready_meanwhile_and_a_change_wins(server, admin, backend, gate):
    gate.set()
    document, following = add(admin, url=backend.url), add(admin, text="Dogs.")
    gate.clear()
    as_read_before(server, document, "Parking is slow, they say.")
    server.restart()
    eventually(lambda: len(backend.requests) >= 2)
    as_read_before(server, following, "Dogs.")  # its turn shows that the first is done
    assert admin.get(f"/knowledge/{document['id']}").json()["status"] == "ready"
    assert found(admin, "parking") == "Parking is slow, they say."

    change(admin, document, json={"text": "Parking is quick."})
    gate.set()
    wait_for_readers(server)

    assert found(admin, "parking") == "Parking is quick."


def test_a_page_that_now_says_something_else_keeps_its_text(server, admin, backend):
    backend.answer = page("We are down for maintenance.")
    document = add(admin, url=backend.url)
    as_read_before(server, document)

    reread(server)

    assert "another text now" in settled(admin, document)["warnings"][0]
    assert found(admin, "lamp") == "The lamp costs $999."


def test_a_file_that_stops_the_server_is_given_up(server, admin):
    document = upload(admin, "shop.html", PAGE)
    as_read_before(server, document, starts=6)

    reread(server)

    assert "server stopped" in settled(admin, document)["warnings"][0]


def test_a_sitemap_keeps_its_pages_and_one_that_is_gone_keeps_its_text(
    server, admin, backend, site
):
    site.update({"/a": web_page(PAGE, "Lamps"), "/b": page("Bananas are ripe.")})
    sitemap = add(admin, url=f"{backend.url}/sitemap.xml")
    a, b = sorted(admin.items("/knowledge", parent_id=sitemap["id"]), key=lambda e: e["source"])
    site.update({"/b": Answer(404), "/c": page("Cherries are sweet.")})
    as_read_before(server, a)
    as_read_before(server, b, "Bananas are green.")
    outdate = documents.update().filter_by(id=sitemap["id"]).values(readers_version=0)
    server.run(server.app.db.write(lambda conn: conn.execute(outdate)))

    reread(server)

    assert [found(admin, word) for word in ("lamp", "bananas", "cherries")] == [
        *("The lamp costs $9.99.", "Bananas are green.", ""),
    ]
    (warning,) = settled(admin, b)["warnings"]
    assert "404" in warning
