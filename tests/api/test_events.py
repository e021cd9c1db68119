from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

import pytest

from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, chunk, event_stream, says
from tests.support.server import PATIENCE, Chat, eventually
from tests.support.shop import Gate, direct_booking_tool, order_tool


def until_reply(events):
    seen = []
    for name, data in events:
        seen.append((name, data))
        if name == "entry" and data.get("author") in ("assistant", "staff", "system"):
            return seen
    raise AssertionError("the stream ended")


@pytest.mark.storage
def test_a_reply_streams_before_the_model_has_finished(admin, model):
    rest = Gate(None)

    def pieces():
        yield from event_stream(chunk({"role": "assistant", "content": "Good "})).body
        rest(None)
        yield from event_stream(chunk({"content": "day."}, "stop"), "[DONE]").body

    answer = event_stream()
    answer.body = pieces()
    model.will(answer)
    chat = admin.chat()
    with chat.events() as events:
        chat.send("Hi")
        assert next(events)[1]["text"] == "Hi"
        assert next(events) == ("delta", {"text": "Good "})
        rest.open()
        assert until_reply(events)[-1][1]["text"] == "Good day."


@pytest.mark.storage
def test_text_beside_a_call_is_taken_back(admin, backend, model):
    order_tool(admin, backend)
    last = Gate(says("Shipped."))
    model.will(calls(call("order_status", {"id": "1"}), text="Let me look."), last)
    chat = admin.chat()
    with chat.events() as events:
        chat.send("Order 1?")
        names = []
        for name, data in events:
            names.append(name)
            if data.get("kind") == "tool_result":
                break
        last.open()
        until_reply(events)

    assert [name for name in names if name != "entry"] == ["delta"] * 3 + ["discard"]
    assert chat.texts("assistant") == ["Shipped."]


def test_nothing_streams_after_a_failed_write(admin, backend, model):
    direct_booking_tool(admin, backend)
    backend.answer = json_answer({}, 500)
    model.will(calls(call("book", {"guests": 2})), says("That did not work."))
    chat = admin.chat()
    with chat.events() as events:
        chat.say("A table for two")
        chat.change(owner="staff")  # marks the end, since no reply follows the notice
        seen = list(takewhile(lambda event: event[1].get("kind") != "owner_change", events))
    assert {name for name, _ in seen} == {"entry"}
    assert seen[-1][1]["notice"] == "unknown"


@pytest.mark.slow
def test_a_stream_resumes_after_the_last_event_id(admin):
    chat = admin.chat()
    chat.change(owner="staff")
    positions = [chat.send(f"line\u2028{n}") for n in range(230)]

    with chat.events(**{"Last-Event-ID": str(positions[9])}) as events:
        resumed = [next(events)[1] for _ in positions[10:]]

    assert [entry["seq"] for entry in resumed] == positions[10:]
    assert resumed[0]["text"] == "line\u202810"
    first = admin.get(f"{chat.path}/entries").json()
    second = admin.get(f"{chat.path}/entries", params={"after": first["next"]}).json()
    assert (len(first["items"]), len(second["items"]), second["next"]) == (200, 31, None)


@pytest.mark.storage
def test_waiting_ends_with_what_there_is_when_the_time_is_up(admin, model):
    model.will(slow := Gate(says("Hello.")))
    chat = admin.chat()
    message = {"text": "Hi", "client_id": "m1"}

    early = admin.post(f"{chat.path}/messages?wait=0.05", json=message)
    slow.open()
    again = admin.post(f"{chat.path}/messages?wait={PATIENCE}", json=message)

    assert [entry["text"] for entry in early.json()["items"]] == ["Hi"]
    assert [entry["text"] for entry in again.json()["items"]] == ["Hi", "Hello."]


def revoke(admin, role):
    [token] = [each for each in admin.items("/tokens") if each["role"] == role]
    assert admin.delete(f"/tokens/{token['id']}").status_code == 204


def test_a_revoked_token_gets_no_further_entry_and_its_stream_ends(server, admin):
    chat = admin.chat()
    chat.change(owner="staff")
    position = {"Last-Event-ID": str(chat.send("Earlier"))}
    watched = Chat(server.client("operator"), chat.created)
    with watched.events(**position) as revoked, chat.events(**position) as kept:
        chat.send("Before")
        assert next(revoked)[1]["text"] == "Before"
        revoke(admin, "operator")
        chat.send("After")
        assert next(revoked, None) is None
        assert [next(kept)[1]["text"] for _ in range(2)] == ["Before", "After"]


@pytest.mark.storage
def test_a_token_revoked_while_it_waits_gets_no_entries(server, admin, model):
    model.will(slow := Gate(says("Hello.")))
    backend = server.client("backend")
    chat = backend.chat(assistant_id=admin.create("/assistants", name="Ada")["id"])
    with ThreadPoolExecutor() as pool:
        path = f"{chat.path}/messages?wait={PATIENCE}"
        waiting = pool.submit(backend.post, path, json={"text": "Hi"})
        eventually(chat.entries)
        revoke(admin, "backend")
        slow.open()
        assert waiting.result().status_code == 401
