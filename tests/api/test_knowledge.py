import http.client

import pytest
import sqlalchemy as sa

from deskhand.base.files import files
from tests.support import documents
from tests.support.knowledge import add, change, found, upload

PARKING = "Parking is free behind the bakery."


def stored_files(server):
    return server.run(server.app.db.read(lambda conn: len(conn.execute(sa.select(files)).all())))


def test_a_text_is_found_then_replaced_then_deleted(server, admin):
    document = admin.create("/knowledge", title="Getting here", text=PARKING)
    assert (document["status"], document["searchable"]) == ("pending", False)
    document = change(admin, document, json={})
    assert (document["status"], document["progress"], document["size"]) == ("ready", 1, 34)
    (passage,) = admin.items("/knowledge/search", q="parking")
    assert (passage["document_id"], passage["title"]) == (document["id"], "Getting here")
    assert admin.patch(f"/knowledge/{document['id']}", json=document).json()["status"] == "ready"

    change(admin, document, json={"text": "Parking costs two euros."})
    assert found(admin, "parking") == "Parking costs two euros."

    assert admin.delete(f"/knowledge/{document['id']}").status_code == 204
    assert (found(admin, "parking"), admin.items("/knowledge"), stored_files(server)) == ("", [], 0)


def test_a_replacement_that_fails_leaves_the_old_version_and_says_why(admin):
    document = upload(admin, "Anfahrt_und_Größe.TXT", PARKING.encode())
    assert (document["title"], document["source"]) == ("Anfahrt und Größe", "Anfahrt_und_Größe.TXT")
    failed = change(admin, document, files={"file": ("new.pdf", b"%PDF-1.7\nand no more")})
    assert (failed["status"], failed["searchable"]) == ("failed", True)
    assert "PDF" in failed["error"]
    assert found(admin, "parking") == PARKING


def test_a_document_can_be_kept_to_some_assistants(server, admin):
    ada, bob = (admin.create("/assistants", name=name)["id"] for name in ("Ada", "Bob"))
    document = upload(admin, "parking.txt", PARKING.encode(), assistant_ids=f"[{ada}]")

    def sees(id):
        return bool(found(admin, "parking", assistant_id=id))

    assert (document["assistant_ids"], sees(ada), sees(bob)) == ([ada], True, False)
    change(admin, document, json={"assistant_ids": None})
    assert sees(bob)


def test_operators_only_read_and_other_accounts_see_nothing(server, admin):
    path = f"/knowledge/{add(admin, text=PARKING)['id']}"
    writes = [("PATCH", path), ("DELETE", path), ("POST", f"{path}/refresh")]
    operator, (_, other) = server.client("operator"), server.add_account("a@example.org")
    assert found(operator, "parking") == PARKING
    for route in [*writes, ("POST", "/knowledge")]:
        assert operator.request(*route, json={}).status_code == 403
    for route in [*writes, ("GET", path)]:
        assert other.request(*route, json={}).status_code == 404
    assert (found(other, "parking"), other.items("/knowledge")) == ("", [])
    theirs = other.create("/assistants", name="Eve")["id"]
    assert admin.patch(path, json={"assistant_ids": [theirs]}).status_code == 422


def test_bad_input_names_its_field_and_stores_nothing(server, admin):
    for request, field in [
        ({"json": {"title": "Empty", "text": " \n"}}, "text"),
        ({"json": {"text": "a", "url": "https://example.com"}}, "url"),
        ({"json": {"url": "ftp://example.com/a"}}, "url"),
        ({"json": {"text": "a", "refresh_hours": 1}}, "refresh_hours"),
        ({"json": {"text": "a", "assistant_ids": [9]}}, "assistant_ids"),
        ({"files": {"document": ("a.txt", b"a")}}, "file"),
        ({"files": {"file": (None, "a.txt")}}, "file"),
        ({"files": {"file": ("IMG_2041.PNG", documents.png())}}, "description"),
        ({"content": b"a", "headers": {"Content-Type": "multipart/form-data; boundary=b"}}, None),
    ]:
        response = admin.post("/knowledge", **request)
        assert (response.status_code, response.json().get("field")) == (422, field), request
    assert (admin.items("/knowledge"), stored_files(server)) == ([], 0)


@pytest.mark.parametrize(("known", "status"), [(False, 401), (True, 413)])
def test_an_upload_is_refused_before_its_body_is_sent(server, admin, known, status):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=30)
    headers = {
        "Authorization": f"Bearer {admin.token if known else 'wrong'}",
        "Content-Type": "multipart/form-data; boundary=b",
        "Content-Length": str(60_000_000),
    }
    connection.request("POST", "/api/v1/knowledge", headers=headers)
    assert connection.getresponse().status == status
    connection.close()


def test_an_image_is_found_by_its_description_and_goes_with_its_document(server, admin):
    assistant = admin.create("/assistants", name="Ada")["id"]
    document = upload(admin, "IMG_1.png", documents.png(), description="The terrace at sunset")

    def image(query):
        library = server.app.knowledge
        return server.run(library.find_image(server.account_id, query, assistant_id=assistant))

    add(admin, title="Terrace", text="The terrace opens in May. Dogs are welcome.")
    assert image("dogs") is None
    address = f"{server.url}/files/{image('terrace').token}"
    assert server.client(None).get(address).content == documents.png()
    admin.delete(f"/knowledge/{document['id']}")
    assert (image("terrace"), admin.get(address).status_code) == (None, 404)
