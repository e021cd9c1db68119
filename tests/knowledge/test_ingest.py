import pytest

from deskhand.base import clock
from deskhand.knowledge.manage import refresh_due_documents
from deskhand.knowledge.tables import documents
from tests.support.embedder import ScriptedEmbedder
from tests.support.knowledge import add, change, found, page, refresh, settled, upload, web_page
from tests.support.loopback import Answer
from tests.support.scripted import says
from tests.support.server import eventually

pytestmark = pytest.mark.slow


def test_a_page_is_fetched_again_when_its_refresh_is_due(server, admin, backend):
    backend.answer = web_page("Parking is free.", "Getting here")
    document = add(admin, url=f"{backend.url}/help", refresh_hours=24)
    (passage,) = admin.items("/knowledge/search", q="parking")
    assert (passage["title"], passage["source"]) == ("Getting here", f"{backend.url}/help")
    server.run(refresh_due_documents(server.app.db))
    assert settled(admin, document) == document

    backend.answer = page("Parking costs two euros.")
    due = documents.update().values(refresh_at=clock.now())
    server.run(server.app.db.write(lambda conn: conn.execute(due)))
    server.run(refresh_due_documents(server.app.db))
    assert settled(admin, document)["refresh_at"] > document["refresh_at"]
    assert found(admin, "parking") == "Parking costs two euros."


@pytest.mark.parametrize(("status", "requests"), [(404, 1), (503, 3)])
def test_only_a_passing_error_is_retried_and_not_for_ever(admin, backend, status, requests):
    backend.answer = Answer(status, headers={"Retry-After": "0"})
    document = add(admin, url=backend.url)
    assert (document["status"], len(backend.requests)) == ("failed", requests)
    assert str(status) in document["error"]


def test_a_later_change_wins_over_an_ingest_under_way(admin, backend, gate):
    replaced, deleted = (admin.create("/knowledge", url=backend.url) for _ in range(2))
    eventually(lambda: len(backend.requests) == 2)
    change(admin, replaced, json={"text": "Parking is quick."})
    admin.delete(f"/knowledge/{deleted['id']}")
    gate.set()
    backend.answer = page("Dogs are welcome.")
    for _ in range(2):  # each queues behind one of the two
        add(admin, url=backend.url)
    assert found(admin, "parking") == "Parking is quick."


def test_waiting_documents_hold_up_no_turn_and_survive_a_restart(
    server, admin, backend, model, gate
):
    waiting = [admin.create("/knowledge", url=backend.url) for _ in range(6)]
    eventually(lambda: len(backend.requests) == 2)
    model.will(says("Hello."))
    assert admin.chat().say("Hi")[-1]["text"] == "Hello."
    assert len(backend.requests) == 2
    server.restart()
    gate.set()
    assert [settled(admin, document)["status"] for document in waiting] == ["ready"] * 6


def test_a_sitemap_follows_its_site_and_bears_a_bad_page(admin, backend, site):
    site.update({"/a": page("Apples are red."), "/b": page("Bananas are ripe."), "/c": Answer(403)})
    sitemap = add(admin, url=f"{backend.url}/sitemap.xml")
    assert (sitemap["kind"], sitemap["status"]) == ("sitemap", "ready")
    assert "1 of 3" in sitemap["error"]
    assert admin.items("/knowledge") == [sitemap]
    pages = admin.items("/knowledge", parent_id=sitemap["id"])
    a, _, c = sorted(pages, key=lambda each: each["source"])  # they are fetched side by side
    assert (a["source"], c["status"]) == (f"{backend.url}/a", "failed")

    del site["/b"]
    site["/c"] = page("Cherries are sweet.")
    assert refresh(admin, sitemap)["error"] is None
    assert settled(admin, a)["updated_at"] == a["updated_at"]
    assert (found(admin, "bananas"), found(admin, "cherries")) == ("", "Cherries are sweet.")

    site.clear()
    assert refresh(admin, sitemap)["status"] == "failed"
    assert found(admin, "apples") == "Apples are red."

    change(admin, sitemap, json={"text": "Plums are blue."})
    assert (found(admin, "apples"), admin.items("/knowledge", parent_id=sitemap["id"])) == ("", [])


def test_pages_are_capped_and_belong_to_their_sitemap(admin, backend, site):
    site.update({f"/{number}": page(f"Apples, box {number}.") for number in range(4)})
    ada, bob = (admin.create("/assistants", name=name)["id"] for name in ("Ada", "Bob"))
    url = f"{backend.url}/sitemap.xml"
    sitemap = add(admin, url=url, sitemap=True, max_pages=2, assistant_ids=[ada])
    assert len(admin.items("/knowledge/search", q="apples", assistant_id=ada)) == 2
    assert found(admin, "apples", assistant_id=bob) == ""
    admin.delete(f"/knowledge/{sitemap['id']}")
    assert found(admin, "apples") == ""


def test_a_changed_embedder_re_indexes_and_unchanged_content_is_not_embedded_again(server, admin):
    document = add(admin, text="Parking is free.")
    with ScriptedEmbedder() as embedder:
        embedder.synonyms = {"garage": "parking"}
        server.settings = server.settings.model_copy(update=embedder.settings)
        server.restart()
        assert eventually(lambda: found(admin, "garage")) == "Parking is free."
        embedder.requests.clear()
        assert (refresh(admin, document)["status"], embedder.requests) == ("ready", [])


def test_the_text_that_assistants_get_can_be_read_page_by_page(admin):
    rows = [f"Name: Lamp {number} | Price: {number}.90" for number in range(3)]
    table = "Lamps\nName,Price\n" + "".join(f"Lamp {n},{n}.90\n" for n in range(3))
    path = f"/knowledge/{upload(admin, 'prices.csv', table)['id']}/text"

    first = admin.get(path, params={"limit": 2}).json()
    second = admin.get(path, params={"cursor": first["next"]}).json()

    assert first["items"] == [{"text": f"Lamps\n{rows[0]}\n\n{rows[1]}", "page": None}]
    assert second == {"items": [{"text": f"Lamps\n{rows[2]}", "page": None}], "next": None}
