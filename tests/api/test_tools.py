from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.scripted import call, calls, says

CREDENTIALS = {
    "auth_type": "bearer",
    "auth_config": {"token": "hush-token"},
    "secret": "hush-secret",
    "headers": {"X-Tenant": "hush-tenant"},
}


@pytest.fixture
def tool(backend):
    return {"title": "Orders", "description": "Finds one.", "endpoint_url": f"{backend.url}/o"}


def test_a_tool_is_created_read_changed_and_deleted(admin, tool):
    created = admin.create("/tools", **tool, **CREDENTIALS, http_method="post")
    path = f"/tools/{created['id']}"
    assert (created["slug"], created["http_method"]) == ("custom_orders", "POST")
    assert created["warnings"] == []
    assert admin.items("/tools") == [admin.get(path).json()] == [created]

    changed = admin.patch(path, json={"title": "Parcels", "secret": None}).json()
    differences = {name for name in created if created[name] != changed[name]}
    assert differences == {"title", "secret", "updated_at"}
    assert admin.patch(path, json=changed).json()["auth_config"] == {"token": "hush-token"}

    assert admin.delete(path).status_code == 204
    assert admin.get(path).status_code == 404


def test_a_change_is_judged_together_with_what_is_stored(admin, tool):
    tool |= {"endpoint_url": tool["endpoint_url"] + "/{{ id }}", "param_schema": [{"name": "id"}]}
    created = admin.create("/tools", **tool)
    path = f"/tools/{created['id']}"
    refused = admin.patch(path, json={"param_schema": []})
    assert (refused.status_code, refused.json()["field"]) == (422, "endpoint_url")
    assert admin.patch(path, json={"endpoint_url": "https://localhost/"}).status_code == 422
    assert admin.get(path).json() == created
    changed = admin.patch(path, json={"parameters": {"properties": {"id": {"type": "integer"}}}})
    assert changed.json()["param_schema"] is None


@pytest.mark.storage
def test_changes_made_at_the_same_time_are_all_kept(admin, tool):
    path = f"/tools/{admin.create('/tools', **tool)['id']}"
    changes = {"title": "T", "description": "D", "enabled": False, "timeout_seconds": 5}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: admin.patch(path, json={name: changes[name]}), changes))
    assert changes.items() <= admin.get(path).json().items()


def test_titles_that_look_alike_get_distinct_slugs(admin, tool):
    titles = ["Статус", "Бронь", "Größe prüfen", "Größe-prüfen", "Größe prüfen!"]
    assert [admin.create("/tools", **tool | {"title": title})["slug"] for title in titles] == [
        "custom_status",
        "custom_bron",
        "custom_grosse_prufen",
        "custom_grosse-prufen",
        "custom_grosse_prufen_2",
    ]
    assert admin.post("/tools", json=tool | {"slug": "custom_bron"}).status_code == 409
    assert admin.patch("/tools/1", json={"slug": "custom_bron"}).status_code == 409


@pytest.mark.storage
def test_above_ten_tools_there_is_a_warning_and_above_fifteen_a_refusal(admin, tool):
    warned = [bool(admin.create("/tools", **tool)["warnings"]) for _ in range(14)]
    assert warned == [False] * 10 + [True] * 4
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: admin.post("/tools", json=tool), range(3)))
    assert sorted(answer.status_code for answer in answers) == [201, 422, 422]
    assert "DESKHAND_MAX_TOOLS" in admin.post("/tools", json=tool).json()["detail"]


def test_what_is_valid_but_doubtful_gets_a_warning(admin, tool):
    tool |= {"param_schema": [{"name": "id"}]}
    created = admin.create("/tools", **tool, request_template="{}", send_arguments=False)
    ignored, unsent = created["warnings"]
    assert "request_template is ignored" in ignored
    assert unsent.endswith(": id.")


@pytest.mark.sqlite
def test_credentials_are_for_admins_alone_and_encrypted_on_disk(server, admin, tool):
    path = f"/tools/{admin.create('/tools', **tool, **CREDENTIALS)['id']}"
    assert CREDENTIALS.items() <= admin.items("/tools")[0].items()
    operator = server.client("operator")
    for shown in (operator.get(path).json(), operator.items("/tools")[0]):
        assert shown.keys() & CREDENTIALS.keys() == {"auth_type"}
    on_disk = b"".join(file.read_bytes() for file in server.settings.data_dir.glob("*.sqlite3*"))
    assert b"Finds one." in on_disk
    assert b"hush" not in on_disk


def test_only_the_accounts_own_admin_changes_or_tests_a_tool(server, admin, backend, tool):
    tool_id = admin.create("/tools", **tool)["id"]
    _, stranger = server.add_account("admin@other.example")
    for client, status in ((server.client("operator"), 403), (stranger, 404)):
        assert client.patch(f"/tools/{tool_id}", json={}).status_code == status
        assert client.delete(f"/tools/{tool_id}").status_code == status
        assert client.post("/tools/test", json={"tool_id": tool_id}).status_code == status
    assert server.client("operator").post("/tools", json=tool).status_code == 403
    assert server.client("backend").get("/tools").status_code == 403
    assert stranger.get(f"/tools/{tool_id}").status_code == 404
    assert stranger.items("/tools") == backend.requests == []


def test_a_change_applies_from_the_next_turn(admin, model, backend, tool):
    path = f"/tools/{admin.create('/tools', **tool, **CREDENTIALS)['id']}"
    chat = admin.chat()
    model.will(*[calls(call("custom_orders", {})), says("Done.")] * 2, says("I cannot."))
    chat.say("Where is my order?")
    admin.patch(path, json={"auth_config": {"token": "renewed"}})
    chat.say("And now?")
    admin.patch(path, json={"enabled": False})
    chat.say("And now?")
    sent = [request.headers["Authorization"] for request in backend.requests]
    assert sent == ["Bearer hush-token", "Bearer renewed"]
    assert "custom_orders" not in str(model.requests[-1].get("tools"))
    assert "hush" not in str(model.requests)
