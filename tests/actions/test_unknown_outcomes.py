"""A write whose outcome is not known: what it blocks, its retries, and how staff settle it."""

import pytest

from tests.support.loopback import DROP, json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import (
    THREE,
    TWO,
    Gate,
    booking_tool,
    direct_booking_tool,
    keys,
    notices,
    of_kind,
    order_tool,
    text_of,
)


def test_a_write_that_timed_out_is_not_repeated_even_reworded(admin, backend, model):
    direct_booking_tool(admin, backend, timeout_seconds=1)
    backend.answer = stalling = Gate(json_answer({}))
    model.will(TWO, TWO, THREE, says("All booked!"))

    entries = admin.chat().say("For 2")
    stalling.open()

    assert len(backend.requests) == 1
    assert of_kind(entries, "tool_result", "outcome") == ["unknown", "unknown", "refused"]
    _, in_doubt, blocked = of_kind(entries, "message", "text")
    assert "can't tell whether “Book a table”" in in_doubt
    assert blocked.endswith("whether an earlier one went through.\nGuests: 3")
    assert [a["arguments"] for a in admin.items("/actions", outcome="unknown")] == [{"guests": 2}]


@pytest.fixture
def in_doubt(admin, backend, model):
    def make(**fields):
        direct_booking_tool(admin, backend, **fields)
        backend.answer = json_answer({}, 504)
        model.will(TWO, says("Hm."))
        chat = admin.chat()
        chat.say("For 2")
        backend.answer = json_answer({"booking": "B-7"})
        return chat, f"/actions/{admin.items('/actions')[0]['id']}"

    return make


@pytest.mark.slow
def test_an_idempotent_write_goes_again_under_its_key_and_a_failure_proves_nothing(
    admin, backend, model, in_doubt
):
    chat, action = in_doubt(idempotent=True)
    good, backend.answer = backend.answer, json_answer({}, 503)
    model.will(TWO, says("Hm."), TWO, says("Booked."))

    assert of_kind(chat.say("Try again"), "tool_result", "outcome") == ["unknown"]
    backend.answer = good
    assert chat.say("And again")[-1]["text"] == "Booked."
    assert (len(keys(backend)), len(set(keys(backend)))) == (3 + 3 + 1, 1)
    assert admin.get(action).json()["outcome"] == "ok"


@pytest.mark.parametrize("owner", ["assistant", "staff"])
def test_staff_can_send_it_again_once(server, admin, backend, model, in_doubt, owner):
    chat, action = in_doubt()
    chat.change(owner=owner)
    model.always(says("Booked."))
    resend = {"resolution": "resend"}

    assert server.client("backend").post(action, json=resend).status_code == 403
    operator = server.client("operator")
    assert [operator.post(action, json=resend).status_code for _ in range(2)] == [200, 409]

    eventually(lambda: admin.get(action).json()["outcome"] == "ok")
    assert keys(backend) == keys(backend)[:1] * 2
    assert (
        admin.items("/audit")[0].items()
        >= {"event": "action.resend", "actor": "test operator"}.items()
    )


@pytest.mark.parametrize(("resolution", "requests"), [("done", 1), ("not_done", 2)])
def test_settling_tells_customer_and_model_and_frees_the_tool(
    admin, backend, model, in_doubt, resolution, requests
):
    chat, action = in_doubt()
    admin.post(action, json={"resolution": resolution})
    assert len(chat.texts("system")) == 2
    assert admin.items("/actions", outcome="unknown") == []
    model.will(TWO).always(says("Booked."))

    chat.say("Book it for 2")

    assert "Staff checked" in text_of(model.requests[2])
    assert keys(backend) == keys(backend)[:1] * requests


def test_a_reworded_write_does_not_slip_through_when_staff_settle_just_before_it(
    admin, backend, model, in_doubt
):
    chat, action = in_doubt()
    order_tool(admin, backend)
    backend.answer = reading = Gate(json_answer({}))
    model.will(calls(call("order_status", {"id": "7"}), call("book", {"guests": 3})), says("Done."))

    chat.send("Did it work?")
    reading.wait()
    assert admin.post(action, json={"resolution": "done"}).status_code == 200
    reading.open()

    eventually(lambda: chat.texts("assistant"))
    assert [request.path for request in backend.requests] == ["/bookings", "/orders/7"]


@pytest.mark.parametrize(
    ("resolution", "last_word"),
    [("done", "Booked."), ("not_done", "Sorry, “Book a table” did not go through.\nGuests: 2")],
)
def test_the_last_word_follows_what_staff_found_during_the_turn(
    admin, backend, model, resolution, last_word
):
    direct_booking_tool(admin, backend)
    backend.answer = json_answer({}, 504)
    model.will(TWO, thinking := Gate(says("Hm.")), says("Booked."))
    chat = admin.chat()

    chat.send("For 2", client_id="first")
    thinking.wait()
    admin.post(f"/actions/{admin.items('/actions')[0]['id']}", json={"resolution": resolution})
    thinking.open()

    assert chat.say("For 2", client_id="first")[-1]["text"] == last_word


def test_a_verdict_on_an_earlier_attempt_is_refused(admin, in_doubt):
    _, action = in_doubt()
    earlier = {"resolution": "resend", "call_seq": admin.get(action).json()["call_seq"] - 1}

    assert admin.post(action, json=earlier).status_code == 409


def test_a_backend_that_commits_and_answers_500_gets_one_write(admin, backend, model):
    booking_tool(admin, backend)
    backend.answer = json_answer({}, 500)
    model.will(TWO, TWO, TWO, says("Booked."))
    chat = admin.chat()
    chat.say("For 2")
    chat.say("yes")

    assert len(backend.requests) == 1
    assert [kind for kind, _ in notices(chat)] == ["unknown"]
    assert chat.texts("assistant") == []


@pytest.mark.parametrize("doubt", [json_answer({}, 500), DROP], ids=["500", "dropped"])
def test_the_server_itself_retries_an_idempotent_write_in_doubt(admin, backend, model, doubt):
    booking_tool(admin, backend, idempotent=True)
    answers = iter([doubt, json_answer({"error": "in progress"}, 409), json_answer({"id": 7})])
    backend.answer = lambda _: next(answers)
    model.will(TWO, says("Booked."))
    chat = admin.chat()
    chat.say("For 2")
    chat.say("yes")

    assert keys(backend) == keys(backend)[:1] * 3
    assert ([kind for kind, _ in notices(chat)], chat.entries("note")) == (["done"], [])
    assert len(admin.items("/calls")[0]["attempts"]) == 3


def test_it_does_not_retry_once_the_customer_has_said_stop(admin, backend, model):
    direct_booking_tool(admin, backend, idempotent=True)
    chat = admin.chat()
    backend.answer = lambda _: chat.send("Stop!") and json_answer({}, 500)
    model.will(TWO, says("A colleague will check."))
    chat.say("For 2")

    assert (len(backend.requests), [kind for kind, _ in notices(chat)]) == (1, ["unknown"])


def test_a_write_in_doubt_goes_to_staff_when_the_backend_may_have_forgotten_its_key(
    backend, model, in_doubt, later
):
    chat, _ = in_doubt(idempotent=True)
    model.will(TWO, says("Hm."))

    with later(hours=25):
        assert of_kind(chat.say("Try again"), "tool_result", "outcome") == ["unknown"]
    assert len(backend.requests) == 3
