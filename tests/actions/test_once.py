from concurrent.futures import ThreadPoolExecutor

import pytest

from deskhand.actions.similarity import likeness
from tests.support.loopback import DROP, json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import (
    Gate,
    booking_tool,
    direct_booking_tool,
    keys,
    notices,
    of_kind,
    order_tool,
    text_of,
)

TWO, THREE = (calls(call("book", {"guests": guests})) for guests in (2, 3))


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


def test_the_same_write_in_a_later_turn_needs_a_yes_and_gets_a_new_key(admin, backend, model):
    direct_booking_tool(admin, backend)
    model.will(TWO, says("Booked."), TWO, says("Booked again."))
    chat = admin.chat()
    chat.say("For 2")

    assert "already done once" in chat.say("Is that sorted?")[-1]["text"]
    assert len(backend.requests) == 1
    chat.say("Yes please")
    assert len(set(keys(backend))) == 2


def test_a_failure_and_a_later_success_each_get_one_statement(admin, backend, model):
    direct_booking_tool(admin, backend, receipt_template="{{ r.id }} for {{ arguments.guests }}")
    backend.answer = lambda sent: json_answer(
        {"id": "B-7"}, 409 if sent.json["guests"] == 3 else 201
    )
    model.will(THREE, TWO, TWO, says("See you."))

    texts = of_kind(admin.chat().say("For 3, or else 2"), "message", "text")

    assert texts[1:] == [
        "Sorry, “Book a table” did not go through.\nGuests: 3",
        "B-7 for 2",
        "See you.",
    ]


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
    backend.answer = json_answer({}, 501)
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


@pytest.mark.parametrize("idempotent", [True, False])
def test_an_action_keeps_its_key_until_it_has_succeeded(admin, backend, model, idempotent):
    booking_tool(admin, backend, idempotent=idempotent)
    chat = admin.chat()

    for status in (429, 422, 201, 201):
        backend.answer = json_answer({}, status)
        model.will(TWO, says("There."))
        chat.say("Try again")
        chat.say("yes")

    first, *_, fresh = keys(backend)
    assert keys(backend) == [first, first, first, fresh] and fresh != first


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


@pytest.mark.parametrize(
    ("first", "second", "is_twin"),
    [
        ("Anna Roth", "anna roth", True),
        ("Anna Roth", "Anna  Roth.", True),
        ("Jörg Müller-Lüdenscheidt", "JORG MULLER LUDENSCHEIDT", True),
        ("+49 30 2312-5101", "+493023125101", True),
        ("2027-03-22T19:00:00+01:00", "2027-03-22T18:00:00Z", True),
        ("12.50", 12.5, True),
        ("Müller at 19:00", "Mueller at 19:00:00", True),
        (["b", "a"], ["A", "B"], True),
        ("Anna Roth", "Anne Roth", False),
        ("12.50", "1250", False),
        ("-15", "15", False),
        ("seats 1 2", "seats 12", False),
        ("5 €", "5 $", False),
        ("2027-03-22", "2027-03-23", False),
    ],
)
def test_near_twins_differ_only_in_spelling(first, second, is_twin):
    assert (likeness({"v": first}) == likeness({"v": second, "note": ""})) is is_twin


def test_a_near_twin_is_put_to_the_customer_as_a_repeat(admin, backend, model):
    direct_booking_tool(admin, backend, param_schema=[{"name": "name"}])
    names = ("Anna Roth", "anna roth", "Anna  Roth")
    model.will(calls(*(call("book", {"name": name}) for name in names)))
    chat = admin.chat()
    chat.say("For Anna Roth")
    eventually(lambda: len(chat.entries("tool_result")) == 3)
    assert "already done once" in chat.texts("system")[-1]

    assert "not carried out a second time" in chat.say("no")[-1]["text"]
    assert len(backend.requests) == 1
    assert [kind for kind, _ in notices(chat)] == ["done", "not_done"]


def test_being_glad_that_it_was_done_once_is_no_wish_for_a_second(admin, backend, model):
    booking_tool(admin, backend)
    model.will(TWO, says("Booked."), TWO, says("You are welcome."))
    chat = admin.chat()
    for text in ("For 2", "perfect", "Did it go through?", "perfect, thanks"):
        chat.say(text)

    assert (len(backend.requests), chat.texts("assistant")[-1]) == (1, "You are welcome.")


ANNA = {"identifier": "u-1", "email": "anna@example.com", "phone": "+4930123", "verified": True}


class TestAnotherConversation:
    @pytest.mark.parametrize(
        ("contact", "same"),
        [
            (ANNA, True),
            ({"email": "Anna@Example.com", "verified": True}, True),
            ({"phone": "+4930123", "verified": True}, True),
            (ANNA | {"verified": False}, False),
            (ANNA | {"identifier": "u-2"}, False),
        ],
    )
    def test_the_same_write_of_one_proven_person_is_a_repeat(
        self, admin, backend, model, contact, same
    ):
        direct_booking_tool(admin, backend, bound={"chat": "conversation.id"})
        model.will(TWO, says("Booked."), TWO).always(says("Booked."))
        admin.chat(ANNA).say("For 2")

        last = admin.chat(contact).say("For 2")[-1]["text"]

        assert ("already done once" in last, len(backend.requests)) == (same, 1 if same else 2)

    def test_another_account_has_its_own_people(self, server, admin, backend, model):
        model.will(*[TWO, says("Booked.")] * 2)
        for client in (admin, server.add_account("boss@other.example")[1]):
            direct_booking_tool(client, backend)
            client.chat(ANNA).say("For 2")

        assert len(set(keys(backend))) == 2

    def test_a_write_in_doubt_holds_there_too_and_both_hear_how_it_ends(
        self, admin, backend, model
    ):
        direct_booking_tool(admin, backend)
        backend.answer = json_answer({}, 504)
        model.will(TWO, says("Hm."), TWO, THREE, says("Hm."))
        chats = admin.chat(ANNA), admin.chat(ANNA)
        outcomes = [of_kind(chat.say("For 2"), "tool_result", "outcome") for chat in chats]
        (action,) = admin.items("/actions")
        admin.post(f"/actions/{action['id']}", json={"resolution": "done"})

        assert (outcomes, len(backend.requests)) == ([["unknown"], ["unknown", "refused"]], 1)
        done = ("done", "“Book a table” was carried out.\nGuests: 2")
        assert [notices(chat)[-1] for chat in chats] == [done, done]

    @pytest.mark.parametrize(("status", "idempotent"), [(422, False), (504, True)])
    def test_a_second_try_there_has_the_first_key(self, admin, backend, model, status, idempotent):
        direct_booking_tool(admin, backend, idempotent=idempotent)
        model.will(*[TWO, says("There.")] * 2)
        first, second = admin.chat(ANNA), admin.chat(ANNA)
        backend.answer = json_answer({}, status)
        first.say("For 2")
        backend.answer = json_answer({})
        second.say("For 2")

        assert len(set(keys(backend))) == 1
        assert notices(second)[-1][0] == "done"
        assert notices(first)[-1][0] == ("done" if idempotent else "not_done")
        assert admin.items("/actions", outcome="unknown") == []

    def test_a_yes_in_each_at_the_same_moment_books_once(self, admin, backend, model):
        booking_tool(admin, backend)
        chats = [admin.chat(ANNA) for _ in range(4)]
        model.will(*[TWO] * 4).always(says("There."))
        for chat in chats:
            chat.say("For 2")

        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda chat: chat.say("yes"), chats))

        assert len(backend.requests) == 1

    def test_a_write_drafted_in_doubt_is_dropped_once_the_doubt_has_ended(
        self, admin, backend, model
    ):
        direct_booking_tool(admin, backend)
        order_tool(admin, backend)
        first, second = admin.chat(ANNA), admin.chat(ANNA)
        reading = Gate(json_answer({}))
        backend.answer = lambda sent: (
            reading(sent) if sent.method == "GET" else json_answer({}, 504)
        )
        reworded = calls(call("order_status", {"id": "7"}), call("book", {"guests": 3}))
        model.will(TWO, says("Hm."), TWO, reworded, says("Done."))
        first.say("For 2")
        second.send("For 2")
        reading.wait()
        admin.post(f"/actions/{admin.items('/actions')[0]['id']}", json={"resolution": "done"})
        reading.open()

        eventually(lambda: len(model.requests) == 5)
        assert [request.method for request in backend.requests] == ["POST", "GET"]
