"""Each change of a tool, an assistant or a document is a version, and can be restored."""

import json

import httpx2
import pytest
import sqlalchemy as sa

from deskhand.base.files import files
from deskhand.base.settings import Settings
from deskhand.import_export import configuration
from deskhand.knowledge.tables import document_files
from deskhand.operations.backup import back_up
from deskhand.operations.key_rotation import rotate_key
from deskhand.versions.store import KEPT_VERSIONS
from deskhand.versions.tables import versions
from tests.support import documents
from tests.support.knowledge import add, change, found, settled, upload
from tests.support.loopback import Answer
from tests.support.process import run_deskhand
from tests.support.scripted import call, calls, says
from tests.support.shop import booking_tool, order_tool

# For each kind, a field of free text.
FIELDS = {"tools": "description", "assistants": "instructions", "knowledge": "description"}
BEARER = {"auth_type": "bearer", "auth_config": {"token": "hush-token-1"}}


@pytest.fixture
def server_settings(backend, model):
    return {"allow_hosts": f"{backend.host},{httpx2.URL(model.url).netloc.decode()}"}


@pytest.fixture(params=FIELDS)
def kind(request):
    return request.param


@pytest.fixture
def path(kind, admin, backend):
    first = {FIELDS[kind]: "First."}
    made = {
        "tools": lambda: booking_tool(admin, backend, **first, **BEARER),
        "assistants": lambda: admin.create("/assistants", name="Ada", **first),
        "knowledge": lambda: add(admin, text="Parking is free.", **first),
    }[kind]()
    return f"/{kind}/{made['id']}"


def edit(client, path, **changes):
    return client.patch(path, json=changes).raise_for_status().json()


def restore(client, path, version, **query):
    answer = client.post(f"{path}/versions/{version}/restore", params=query)
    assert answer.status_code == 200, answer.text
    return answer.json()


def story(client, path):
    return [(each["version"], each["changed"]) for each in client.items(f"{path}/versions")]


def rows(server, table):
    return server.run(server.app.db.read(lambda conn: conn.execute(sa.select(table)).all()))


def test_an_overwrite_is_a_version_and_can_be_undone_and_redone(admin, kind, path):
    field = FIELDS[kind]
    edit(admin, path, **{field: "Second."})

    assert restore(admin, path, 1)[field] == "First."
    newest, second, first = admin.items(f"{path}/versions")
    assert story(admin, path) == [(3, [field]), (2, [field]), (1, [])]
    assert (first["by"], newest["by"], newest["restored_from"]) == ("test admin", "test admin", 1)
    assert first["at"] < second["at"] < newest["at"]
    assert admin.get(f"{path}/versions/2").json()["fields"][field] == "Second."
    assert restore(admin, path, 2)[field] == admin.get(path).json()[field] == "Second."


def test_a_save_or_restore_that_changes_nothing_makes_no_version(admin, kind, path):
    read = admin.get(path)
    for body in ({}, read.json(), {FIELDS[kind]: "First."}):
        assert admin.patch(path, json=body).headers["ETag"] == read.headers["ETag"]
    assert admin.patch(path, json={FIELDS[kind]: ["No text"]}).status_code == 422
    restore(admin, path, 1)

    assert story(admin, path) == [(1, [])]


def test_the_oldest_go_and_all_go_with_their_subject(server, admin, kind, path):
    for number in range(2, KEPT_VERSIONS + 3):
        edit(admin, path, **{FIELDS[kind]: f"Number {number}."})

    first = admin.get(f"{path}/versions", params={"limit": 30}).json()
    rest = admin.items(f"{path}/versions", cursor=first["next"])
    assert [each["version"] for each in first["items"] + rest] == [*range(52, 2, -1)]
    gone = admin.post(f"{path}/versions/2/restore")
    assert (gone.status_code, "last 50" in gone.text) == (404, True)
    assert restore(admin, path, 3)[FIELDS[kind]] == "Number 3."
    admin.delete(path).raise_for_status()
    assert (admin.get(f"{path}/versions").status_code, rows(server, versions)) == (404, [])


def test_secrets_are_only_named_and_come_back_after_a_key_rotation(
    server, admin, backend, model, tmp_path
):
    tool = f"/tools/{order_tool(admin, backend, **BEARER, headers={'X-A': 'hush-a'})['id']}"
    own = {"model": "own", "model_url": model.url, "model_key": "hush-key-1"}
    ada = admin.create("/assistants", name="Ada", **own)["id"]
    assistant = f"/assistants/{ada}"
    edit(admin, tool, auth_config={"token": "hush-token-2"}, headers=None)
    edit(admin, assistant, model_key="hush-key-2")

    assert story(admin, tool)[0] == (2, ["auth_config", "headers"])
    assert story(admin, assistant)[0] == (2, ["model_key"])
    pages = [f"{each}/versions{end}" for each in (tool, assistant) for end in ("", "/1", "/2")]
    back_up(server.settings, tmp_path / "backup")
    shown = [admin.get(page).raise_for_status().text for page in (*pages, "/audit")]
    assert "hush" not in "".join(shown) + (tmp_path / "backup").read_text("latin-1")

    port, key = httpx2.URL(server.url).port, "the new and long secret key"
    server.stop()
    rotate_key(server.settings, key)
    server.settings = Settings(**server.settings.model_dump() | {"secret_key": key})
    server.start(port)
    restore(admin, tool, 1)
    restore(admin, assistant, 1)
    model.will(calls(call("order_status", {"id": "1"})), says("Here."))
    admin.chat(assistant_id=ada).say("Where is 1?")
    assert backend.requests[0].headers["Authorization"] == "Bearer hush-token-1"
    assert model.received[-1].headers["Authorization"] == "Bearer hush-key-1"


def test_a_restore_can_keep_the_present_secrets(admin, backend, model):
    url = backend.url + "/orders?api_key=hush-url-1"
    tool = f"/tools/{order_tool(admin, backend, **BEARER, endpoint_url=url)['id']}"
    basic = {"auth_type": "basic", "auth_config": {"username": "u", "password": "hush-2"}}
    edit(admin, tool, title="New", query_secrets={"api_key": "hush-url-2"}, **basic)

    kept = {"title": "Order status", "query_secrets": {"api_key": "hush-url-2"}, **basic}
    assert restore(admin, tool, 1, keep_secrets=True).items() >= kept.items()

    own = {"name": "Ada", "model": "own", "model_url": model.url}
    assistant = f"/assistants/{admin.create('/assistants', **own)['id']}"
    edit(admin, assistant, name="Bo", model_key="hush")
    assert restore(admin, assistant, 1, keep_secrets=True)["has_model_key"]
    edit(admin, assistant, model_url=backend.url, model_key="for-the-other")
    assert not restore(admin, assistant, 1, keep_secrets=True)["has_model_key"]


def test_a_key_that_was_moved_out_of_a_template_does_not_show_in_the_past(server, admin, backend):
    template = '{"guests": {{ guests }}, "ref": "hush-token-1"}'
    path = f"/tools/{booking_tool(admin, backend, request_template=template)['id']}"
    edit(admin, path, request_template=None, **BEARER)

    shown = server.client("operator").get(f"{path}/versions/1").json()["fields"]
    assert shown["request_template"] == template.replace("hush-token-1", "[redacted]")
    assert restore(admin, path, 1)["request_template"] == template


def test_a_restore_brings_back_the_very_configuration(server, admin, backend):
    def exported():
        return server.run(server.app.db.read(configuration.export, server.app.vault, 1, None))

    placed = {"placement": {"guests": {"in": "header", "name": "X-Guests"}}}
    tool = f"/tools/{booking_tool(admin, backend, **placed, **BEARER)['id']}"
    before = exported()
    schema = {"type": "object", "properties": {"id": {"type": "string"}}}
    other = {"slug": "other", "approval": "staff", "placement": None, "auth_type": "none"}
    edit(admin, tool, parameters=schema, bound={"id": "contact.id"}, enabled=False, **other)
    restore(admin, tool, 1)

    assert exported() == before


def test_a_restore_is_judged_like_a_save(server, admin, backend):
    path = f"/tools/{order_tool(admin, backend)['id']}"
    edit(admin, path, slug="renamed")
    order_tool(admin, backend)

    taken = admin.post(f"{path}/versions/1/restore")
    assert (taken.status_code, taken.json()["field"]) == (409, "slug")
    assert story(admin, path) == [(2, ["slug"]), (1, [])]


def test_waiting_requests_lapse_only_if_the_request_differs(admin, backend, model):
    path = f"/tools/{booking_tool(admin, backend, approval='staff')['id']}"
    edit(admin, path, endpoint_url=backend.url + "/v2")
    edit(admin, path, description="Books.")
    model.will(calls(call("book", {"guests": 2})))
    admin.chat().say("For two")

    restore(admin, path, 2)
    assert admin.items("/approvals")[0]["status"] == "pending"
    assert "lapse with this change: 1" in restore(admin, path, 1)["warnings"][0]
    assert admin.items("/approvals")[0]["status"] == "lapsed"


def test_a_deleted_tool_does_not_keep_instructions_from_coming_back(admin, backend):
    ids = [order_tool(admin, backend)["id"], booking_tool(admin, backend)["id"]]
    path = f"/assistants/{admin.create('/assistants', name='Ada', tool_ids=ids)['id']}"
    edit(admin, path, tool_ids=ids[::-1])
    edit(admin, path, name="Bo", tool_ids=[])
    admin.delete(f"/tools/{ids[0]}")

    assert story(admin, path) == [(2, ["name", "tool_ids"]), (1, [])]
    assert restore(admin, path, 1).items() >= {"name": "Ada", "tool_ids": ids[1:]}.items()


@pytest.mark.slow
def test_a_documents_text_file_and_address_come_back(admin, backend):
    backend.answer = Answer(200, b"<p>Parking is on the web.</p>", {"Content-Type": "text/html"})
    document = add(admin, title="Parking", text="Parking is free.")
    path = f"/knowledge/{document['id']}"
    change(admin, document, files={"file": ("p.pdf", documents.pdf(["Parking is in a file."]))})
    change(admin, document, json={"title": None, "url": backend.url, "refresh_hours": 5})
    change(admin, document, json={"text": "Parking is gone."})

    for version, text, fields in [
        (2, "in a file", {"kind": "file", "source": "p.pdf", "title": "Parking"}),
        (3, "on the web", {"kind": "url", "refresh_hours": 5}),
        (1, "free", {"kind": "text", "refresh_hours": None, "title": "Parking"}),
        (4, "gone", {"kind": "text", "title": "Parking is gone."}),
    ]:
        assert settled(admin, restore(admin, path, version)).items() >= fields.items()
        assert found(admin, "parking") == f"Parking is {text}."
    assert admin.get(f"{path}/versions/1").json()["fields"]["text"] == "Parking is free."


def test_content_is_kept_once_without_an_address_and_only_while_needed(server, admin):
    document = upload(admin, "map.png", documents.png(), description="The way to us")
    path = f"/knowledge/{document['id']}"
    change(admin, document, files={"file": ("map.png", documents.png())})
    assert story(admin, path) == [(1, [])]
    for text in ("One.", "Two.", "One.", "Three."):
        change(admin, document, json={"text": text})
    assert [row.content for row in rows(server, files)] == [b"Three."]
    assert len(rows(server, document_files)) == 3

    assert settled(admin, restore(admin, path, 1))["is_image"]
    edit(admin, path, text="Four.")
    for number in range(KEPT_VERSIONS - 2):
        edit(admin, path, title=f"Title {number}")
    assert [row.content for row in rows(server, document_files)] == [documents.png()]
    admin.delete(path)
    assert rows(server, document_files) == []


@pytest.mark.slow
def test_imports_and_configuration_files_make_versions(server, admin, backend, tmp_path):
    tool = {"slug": "a", "title": "A", "description": "One.", "endpoint_url": backend.url}
    admin.post("/tools/import", content=json.dumps([tool])).raise_for_status()
    tool |= {
        name: admin.get("/tools/1").json()[name] for name in ("send_arguments", "send_chat_id")
    }
    admin.create("/assistants", name="Ada")
    add(admin, title="Hours", text="At nine.")
    wanted = {
        "version": 1,
        "tools": [tool | {"description": "Two."}],
        "assistants": [{"name": "Ada", "instructions": "Be brief."}],
        "knowledge": [{"title": "Hours", "text": "At ten."}],
    }
    (file := tmp_path / "deskhand.yaml").write_text(json.dumps(wanted))
    for options in (["--dry-run"], [], []):
        env = server.env | {"DESKHAND_ALLOW_HOSTS": backend.host}
        done = run_deskhand("apply", file, *options, env=env)
        assert done.returncode == 0, done.stderr

    for kind, field in (FIELDS | {"knowledge": "text"}).items():
        listed = [(each["by"], each["changed"]) for each in admin.items(f"/{kind}/1/versions")]
        assert listed == [("deskhand apply", [field]), ("test admin", [])]
