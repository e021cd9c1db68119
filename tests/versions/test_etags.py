"""`ETag` and `If-Match` keep an edit from undoing one that it has not seen."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from deskhand.channels.store import record_health
from deskhand.tools.tables import tools
from tests.support.knowledge import refresh, settled

# For each kind, two fields that take a line of text.
FIELDS = {
    "tools": ("title", "description"),
    "assistants": ("name", "instructions"),
    "knowledge": ("title", "description"),
    "channels": ("name", "config.hmac_token"),
}


@pytest.fixture(params=FIELDS)
def kind(request):
    return request.param


@pytest.fixture
def created(kind, admin, backend):
    body = {
        "tools": {"title": "A", "description": "Reads.", "endpoint_url": backend.url},
        "assistants": {"name": "A", "model": "own", "model_url": backend.url},
        "knowledge": {"text": "Parking is free."},
        "channels": {"kind": "widget", "assistant_id": admin.create("/assistants", name="B")["id"]},
    }[kind]
    return admin.post(f"/{kind}", json=body).raise_for_status()


@pytest.fixture
def path(kind, created):
    return f"/{kind}/{created.json()['id']}"


@pytest.fixture
def write(admin, kind, path):
    def patch(text, if_match=None, field=0):
        name, _, part = FIELDS[kind][field].partition(".")
        headers = {} if if_match is None else {"If-Match": if_match}
        return admin.patch(path, json={name: {part: text} if part else text}, headers=headers)

    return patch


def values(admin, kind, path):
    read = admin.get(path).json()
    read["config.hmac_token"] = read.get("config", {}).get("hmac_token")
    return [read[name] for name in FIELDS[kind]]


def test_a_stale_tag_changes_nothing(admin, kind, created, path, write):
    stale = created.headers["ETag"]
    assert admin.get(path).headers["ETag"] == stale
    fresh = write("First", stale).raise_for_status().headers["ETag"]

    refused = [write("Second", stale), admin.delete(path, headers={"If-Match": stale})]
    if kind != "channels":
        refused.append(admin.post(f"{path}/versions/1/restore", headers={"If-Match": stale}))
    assert {(each.status_code, each.json()["code"]) for each in refused} == {
        (412, "precondition_failed")
    }
    assert (values(admin, kind, path)[0], admin.get(path).headers["ETag"]) == ("First", fresh)
    assert write("First", fresh).headers["ETag"] == fresh
    assert write("Without").status_code == 200
    assert write("First").headers["ETag"] != fresh
    current = {"If-Match": admin.get(path).headers["ETag"]}
    assert [admin.delete(path, headers=current).status_code for _ in range(2)] == [204, 404]


def test_the_forms_of_if_match(admin, path, write):
    forms = {
        "*": 200,
        '"a,b", "{}"': 200,
        'W/"{}"': 200,
        '"{}-gzip"': 200,
        "{}": 200,
        '"{}0"': 412,
        '"a, {}"': 412,
        '"*"': 412,
        "": 412,
    }
    for number, (form, status) in enumerate(forms.items()):
        tag = admin.get(path).headers["ETag"].strip('"')
        assert write(f"Text {number}", form.format(tag)).status_code == status, form


@pytest.mark.storage
def test_of_writers_with_one_tag_one_wins(admin, kind, path, write):
    for round in range(5):
        tag, texts = admin.get(path).headers["ETag"], [f"{round}.{each}" for each in range(4)]
        with ThreadPoolExecutor(4) as threads:
            statuses = [each.status_code for each in threads.map(write, texts, [tag] * 4)]

        assert sorted(statuses) == [200, 412, 412, 412]
        assert values(admin, kind, path)[0] == texts[statuses.index(200)]


@pytest.mark.storage
def test_changes_of_different_fields_at_once_both_hold(admin, kind, path, write):
    for round in range(10):
        texts = [f"One {round}", f"Two {round}"]
        with ThreadPoolExecutor(2) as threads:
            statuses = [each.status_code for each in threads.map(write, texts, [None] * 2, [0, 1])]

        assert (statuses, values(admin, kind, path)) == ([200, 200], texts)
    if kind != "channels":
        assert [each["version"] for each in admin.items(f"{path}/versions")] == [*range(21, 0, -1)]


def test_the_tag_follows_secrets_and_not_health(server, admin, kind, created, path):
    if kind == "knowledge":
        refresh(admin, settled(admin, created.json()))
    server.run(server.app.db.write(record_health, 1, "It is down."))
    server.run(server.app.db.write(lambda conn: conn.execute(tools.update().values(failures=9))))
    assert admin.get(path).headers["ETag"] == created.headers["ETag"]

    unseen = {
        "tools": {"secret": "hush"},
        "assistants": {"model_key": "hush"},
        "knowledge": {"text": "Parking is dear."},
        "channels": {"config": {"hmac_token": "hush" * 8}},
    }[kind]
    changed = admin.patch(path, json=unseen).raise_for_status()
    assert changed.headers["ETag"] != created.headers["ETag"]
