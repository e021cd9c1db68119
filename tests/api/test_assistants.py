import pytest

from tests.support.scripted import ScriptedModel, fails, says
from tests.support.shop import order_tool


@pytest.fixture
def own_model():
    with ScriptedModel() as scripted:
        yield scripted
    scripted.assert_done()


@pytest.fixture
def server_settings(own_model, backend):
    return {"allow_hosts": f"{own_model.host},{backend.host}", "model_key": "the-servers-key"}


def test_an_assistant_can_be_read_changed_and_written_back(admin):
    created = admin.create("/assistants", name="Ada", timezone="europe/berlin", language="DE")
    path = f"/assistants/{created['id']}"

    changed = admin.patch(path, json=created | {"instructions": "Be brief."}).json()
    reset = admin.patch(path, json={"timezone": None}).json()

    assert (changed["timezone"], changed["language"]) == ("Europe/Berlin", "de")
    assert (reset["timezone"], reset["instructions"]) == ("UTC", "Be brief.")
    assert admin.items("/assistants") == [reset]


@pytest.mark.parametrize(
    "fields",
    [{"timezone": "Mars/Base"}, {"language": "Deutsch"}, {"tool_ids": [9]}, {"modle": "x"}],
)
def test_a_bad_field_is_named(admin, fields):
    response = admin.post("/assistants", json={"name": "Ada", **fields})
    assert (response.status_code, response.json()["field"]) == (422, next(iter(fields)))


def test_another_accounts_tool_cannot_be_chosen(server, admin, backend):
    _, other = server.add_account("admin@other.example")
    theirs = order_tool(other, backend)
    response = admin.post("/assistants", json={"name": "Ada", "tool_ids": [theirs["id"]]})
    assert response.status_code == 422


@pytest.mark.sqlite
def test_an_assistant_has_its_own_model_and_a_key_that_stays_secret(server, admin, own_model):
    own_model.will(says("From my own model."))
    chat = admin.chat(model="mine", model_url=own_model.url, model_key="sk-own-secret")

    assert chat.say("Hi")[-1]["text"] == "From my own model."
    assert own_model.received[0].headers["Authorization"] == "Bearer sk-own-secret"
    assert "sk-own-secret" not in admin.get("/assistants").text
    stored = b"".join(file.read_bytes() for file in server.settings.data_dir.iterdir())
    assert b"Hi" in stored
    assert b"sk-own-secret" not in stored
    assert admin.token.encode() not in stored


def test_a_key_does_not_follow_the_assistant_to_another_server(admin, own_model, backend):
    created = admin.create(
        "/assistants", name="A", model="m", model_url=own_model.url, model_key="k"
    )
    path = f"/assistants/{created['id']}"

    assert admin.patch(path, json={"model": "newer"}).json()["has_model_key"]
    assert not admin.patch(path, json={"model_url": f"{backend.url}/v1"}).json()["has_model_key"]


def test_the_fallback_model_is_guarded_like_the_first(admin, own_model, backend):
    spare = {"fallback_model": "m", "fallback_model_url": own_model.url}
    path = f"/assistants/{admin.create('/assistants', name='A', **spare)['id']}"
    assert admin.patch(path, json={"fallback_model_key": "hush"}).json()["has_fallback_model_key"]
    assert "hush" not in admin.get(path).text + admin.get(f"{path}/versions").text

    refusal = admin.patch(path, json={"fallback_model_url": own_model.url.replace("http", "ftp")})
    assert (refusal.status_code, refusal.json()["field"]) == (422, "fallback_model_url")
    moved = admin.patch(path, json={"fallback_model_url": backend.url}).json()
    assert not moved["has_fallback_model_key"]
    assert admin.post(f"{path}/versions/2/restore").json()["has_fallback_model_key"]

    own_model.will(fails(401))
    check = admin.post(f"{path}/model-check", params={"fallback": True}).json()
    assert "fallback_model_key" in check["text"]
    assert own_model.received[0].headers["Authorization"] == "Bearer hush"
