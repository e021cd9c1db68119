import pytest

from tests.support.loopback import Answer, json_answer
from tests.support.scripted import call, calls, says


@pytest.fixture
def chat(admin, model, backend):
    """A connection test, then a conversation with one invalid call and one that is retried."""
    tool = admin.create(
        "/tools",
        title="Orders",
        description="Finds an order.",
        endpoint_url=f"{backend.url}/orders",
        param_schema=[{"name": "id", "type": "integer"}],
        secret="hush-secret",
    )
    admin.post("/tools/test", json={"tool_id": tool["id"]})
    answers = iter([Answer(503, b"no hush-secret here"), json_answer({"state": "sent"})])
    backend.answer = lambda _: next(answers)
    model.will(
        calls(call("custom_orders", {})), calls(call("custom_orders", {"id": "7"})), says("Sent.")
    )
    chat = admin.chat()
    chat.say("Where is order 7?")
    return chat


def test_every_attempt_is_traced_without_secrets(server, backend, chat):
    operator = server.client("operator")
    retried, invalid, tested = listed = operator.items("/calls")
    assert operator.get(f"/calls/{retried['id']}").json() == retried
    assert (retried["outcome"], retried["conversation_id"]) == ("ok", chat.id)
    assert retried["call_seq"] == chat.entries("tool_call")[1]["seq"]
    assert retried["model_sees"] == '{"state":"sent"}'
    first, second = retried["attempts"]
    assert first["request"]["url"] == f"{backend.url}/orders?id=7&chatId={chat.id}"
    assert first["response"]["body"] == "no [redacted] here"
    assert second["response"]["status"] == 200
    assert (invalid["outcome"], invalid["attempts"]) == ("invalid", [])
    assert tested["conversation_id"] is None
    assert "hush" not in str(listed)


def test_calls_are_filtered_and_paged_newest_first(admin, chat):
    def ids(**query):
        return [each["id"] for each in admin.items("/calls", **query)]

    assert ids(tool="custom_orders") == [3, 2, 1]
    assert ids(tool="other") == []
    assert ids(outcome="invalid") == [2]
    assert ids(conversation_id=chat.id) == [3, 2]
    assert ids(cursor=admin.get("/calls?limit=2").json()["next"]) == [1]
    assert admin.get("/calls?outcome=good").status_code == 422


def test_traces_outlive_their_tool_and_stay_with_their_accounts_staff(server, admin, chat):
    admin.delete("/tools/1")
    assert len(admin.items("/calls")) == 3
    _, stranger = server.add_account("admin@other.example")
    assert stranger.items("/calls") == stranger.items("/calls", conversation_id=chat.id) == []
    assert stranger.get("/calls/1").status_code == 404
    assert server.client("backend").get("/calls").status_code == 403
