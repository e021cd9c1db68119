import pytest

from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import Gate, direct_booking_tool, of_kind, order_tool, text_of

TWO, THREE = (calls(call("book", {"guests": guests})) for guests in (2, 3))


def keys(backend):
    return [request.headers["Idempotency-Key"] for request in backend.requests]


def test_a_write_that_timed_out_is_not_repeated_even_reworded(admin, backend, model):
    direct_booking_tool(admin, backend, timeout_seconds=1)
    backend.answer = stalling = Gate(json_answer({}))
    model.will(TWO, TWO, THREE, says("All booked!"))

    entries = admin.chat().say("For 2")
    stalling.open()

    assert len(backend.requests) == 1
    assert of_kind(entries, "tool_result", "outcome") == ["unknown", "unknown", "refused"]
    assert of_kind(entries, "message", "author") == ["customer", "system"]
    assert "can't tell whether “Book a table”" in entries[-1]["text"]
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


def test_an_idempotent_write_goes_again_under_its_key_and_a_failure_proves_nothing(
    admin, backend, model, in_doubt
):
    chat, action = in_doubt(idempotent=True)
    good, backend.answer = backend.answer, json_answer({}, 503)
    model.will(TWO, says("Hm."), TWO, says("Booked."))

    assert of_kind(chat.say("Try again"), "tool_result", "outcome") == ["unknown"]
    backend.answer = good
    assert chat.say("And again")[-1]["text"] == "Booked."
    assert (len(keys(backend)), len(set(keys(backend)))) == (3, 1)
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
    assert len(set(keys(backend))) == requests


def test_the_same_write_in_a_later_turn_needs_a_yes_and_gets_a_new_key(admin, backend, model):
    direct_booking_tool(admin, backend)
    model.will(TWO, says("Booked."), TWO, says("Booked again."))
    chat = admin.chat()
    chat.say("For 2")

    assert "already done once" in chat.say("Is that sorted?")[-1]["text"]
    assert len(backend.requests) == 1
    chat.say("Yes please")
    assert len(set(keys(backend))) == 2


@pytest.mark.parametrize(("status", "authors"), [(500, []), (409, ["assistant"])])
def test_after_a_failed_write_the_server_has_the_last_word(admin, backend, model, status, authors):
    direct_booking_tool(admin, backend)
    backend.answer = json_answer({"reason": "full"}, status)
    model.will(TWO, says("All booked!"))

    entries = admin.chat().say("For 2")

    assert of_kind(entries, "message", "author") == ["customer", *authors, "system"]
    assert entries[-1]["text"] == "Sorry, “Book a table” did not go through."


def test_a_later_success_makes_good_and_brings_its_receipt(admin, backend, model):
    direct_booking_tool(admin, backend, receipt_template="{{ r.id }} for {{ arguments.guests }}")
    backend.answer = lambda sent: json_answer(
        {"id": "B-7"}, 409 if sent.json["guests"] == 3 else 201
    )
    model.will(THREE, TWO, TWO, says("See you."))

    texts = of_kind(admin.chat().say("For 3, or else 2"), "message", "text")

    assert texts[1:] == ["B-7 for 2", "See you."]


def test_calls_are_capped_for_each_tool_and_conversation(admin, backend, model):
    order_tool(admin, backend, max_calls=2)
    direct_booking_tool(admin, backend, max_calls=1)
    reads = calls(*(call("order_status", {"id": id}) for id in "123"))
    model.will(*[reads, TWO, THREE, says("Done.")] * 2)

    for _ in range(2):
        outcomes = of_kind(admin.chat().say("Go"), "tool_result", "outcome")
        assert outcomes == ["ok", "ok", "refused", "ok", "refused"]


def test_a_tool_that_keeps_failing_is_paused_briefly(admin, backend, model, later):
    direct_booking_tool(admin, backend)
    backend.answer = json_answer({}, 500)
    model.will(calls(*(call("book", {"guests": n}) for n in range(7))), says("Hm."))
    chat = admin.chat()
    chat.say("Go")
    assert len(backend.requests) == 5

    backend.answer = json_answer({})
    model.will(TWO, says("Booked."))
    with later(seconds=31):
        assert chat.say("Again")[-1]["text"] == "Booked."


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
    [("done", "Booked."), ("not_done", "Sorry, “Book a table” did not go through.")],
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
