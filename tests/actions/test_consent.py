from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import Gate, booking_tool, notices, of_kind, order_tool, text_of


def book(guests):
    return calls(call("book", {"guests": guests}))


def decide(client, approval, decision="approve"):
    return client.post(f"/approvals/{approval['id']}", json={"decision": decision}).status_code


def statuses(admin):
    return [each["status"] for each in admin.items("/approvals")]


@pytest.fixture
def asked(admin, backend, model):
    def ask(by="customer"):
        tool = booking_tool(admin, backend, approval=by)
        backend.answer = json_answer({"booking": "B-7"})
        model.will(book(15))
        chat = admin.chat()
        chat.say("For 15")
        assert backend.requests == []
        return chat, *admin.items("/approvals", conversation_id=chat.id), tool

    return ask


def test_the_summary_has_labels_and_local_times_and_a_value_cannot_add_lines(admin, backend, model):
    fields = {"startsAt": {"type": "string"}, "n": {"type": "integer", "title": "Guests"}}
    schema = {"type": "object", "properties": fields | {"note": {"type": "string"}}}
    booking_tool(admin, backend, approval="customer", param_schema=None, parameters=schema)
    arguments = {"startsAt": "2026-10-25T18:00:00Z", "n": 2, "note": "window\nGuests: 1"}
    model.will(calls(call("book", arguments)))

    question = admin.chat(timezone="Europe/Berlin").say("Book")[-1]

    assert question["text"].split("\n\n")[1].splitlines() == [
        "Book a table",
        "Starts at: Sunday, October 25, 2026, 19:00 (CET)",
        "Guests: 2",
        "Note: window Guests: 1",
    ]


def test_the_stored_request_runs_and_a_change_needs_a_new_approval(admin, backend, model, asked):
    chat, _, _ = asked()
    model.will(book(150))

    chat.say("yes")

    assert [request.json["guests"] for request in backend.requests] == [15]
    assert statuses(admin) == ["approved", "pending"]


def test_yes_but_is_no_consent_and_the_new_request_replaces_the_old(admin, backend, model, asked):
    chat, first, _ = asked()
    model.will(book(12), says("Booked."))

    chat.say("yes, but make it 12")
    assert (decide(admin, first), backend.requests) == (409, [])
    chat.say("ja")

    assert [request.json["guests"] for request in backend.requests] == [12]


def test_a_hedge_is_asked_about_again_in_any_language(backend, model, asked):
    chat, approval, _ = asked()
    model.always(says("Добре."))

    assert chat.say("Мабуть так")[-1]["approval_id"] == approval["id"]
    assert backend.requests == []
    chat.say("Так, бронюйте столик))")

    assert [request.json["guests"] for request in backend.requests] == [15]


def test_a_yes_to_another_question_is_no_consent(admin, backend, model, asked):
    chat, _, _ = asked()
    model.will(says("Do you want our menu?"), says("Here."))
    chat.say("What do you serve?")
    chat.say("yes")

    assert (statuses(admin), backend.requests) == (["pending"], [])


def test_no_declines_without_the_model(admin, backend, asked):
    chat, _, _ = asked()

    assert chat.say("No thanks")[-1]["text"] == (
        "All right, I won't do that. “Book a table” was not carried out.\nGuests: 15"
    )
    assert (statuses(admin), backend.requests) == (["declined"], [])


def test_an_approval_survives_a_restart_and_runs_once(server, admin, backend, model, asked):
    chat, approval, _ = asked()
    server.restart()
    model.will(book(15), says("Booked."), says("At six."))

    with ThreadPoolExecutor() as clicks:
        assert sorted(clicks.map(lambda _: decide(admin, approval), range(3))) == [200, 409, 409]
    eventually(lambda: chat.texts("assistant"))
    server.restart()
    chat.say("When do you open?")

    assert len(backend.requests) == 1
    assert "B-7" in text_of(model.requests[-1], "tool")


@pytest.mark.slow
def test_it_expires(admin, backend, asked, later):
    chat, approval, _ = asked()

    with later(minutes=61):
        assert (statuses(admin), decide(admin, approval)) == (["expired"], 409)
        eventually(lambda: "in time. “Book a table” was not carried" in chat.texts("system")[-1])


@pytest.mark.slow
def test_a_customers_lapses_for_good_when_staff_take_over(admin, asked):
    chat, approval, _ = asked()
    chat.change(owner="staff")
    chat.change(owner="assistant")

    assert (statuses(admin), decide(admin, approval)) == (["lapsed"], 409)
    eventually(lambda: chat.texts("system")[-1].startswith("“Book a table” was not carried out."))


def test_only_staff_approve_for_staff_whoever_the_owner_is(server, admin, backend, model, asked):
    chat, approval, _ = asked("staff")
    assert "waiting for a colleague" in chat.texts("system")[0]
    model.will(book(15))
    chat.say("yes")
    assert (statuses(admin), backend.requests) == (["pending"], [])
    chat.change(owner="staff")

    assert decide(server.client("backend"), approval) == 404
    assert decide(server.add_account("boss@other.example")[1], approval) == 404
    assert decide(server.client("operator"), approval) == 200

    eventually(lambda: chat.entries("tool_result", outcome="ok"))
    assert chat.texts("assistant") == []
    assert admin.items("/audit")[0]["event"] == "approval.approved"


def test_an_operator_cannot_consent_for_the_customer(server, asked):
    assert decide(server.client("operator"), asked()[1]) == 403


def test_approving_reopens_a_closed_conversation_to_tell_the_customer(admin, model, asked):
    chat, approval, _ = asked("staff")
    chat.change(status="closed")
    model.will(says("Booked."))
    decide(admin, approval)

    assert eventually(lambda: chat.texts("assistant")) == ["Booked."]


def test_reads_can_need_consent_too_and_share_its_question(admin, backend, model):
    order_tool(admin, backend, approval="customer")
    booking_tool(admin, backend)
    model.will(calls(call("order_status", {"id": "7"}), call("book", {"guests": 2})), says("Here."))
    chat = admin.chat()
    chat.say("Both")
    eventually(lambda: len(chat.entries("tool_result")) == 2)

    assert of_kind(chat.say("yes"), "tool_result", "outcome") == ["ok", "ok"]
    assert [request.path for request in backend.requests] == ["/orders/7", "/bookings"]


def test_a_verb_is_judged_by_the_title_and_the_server_says_what_it_needs(admin, backend, model):
    booking_tool(admin, backend, title="Order cancellation")
    model.will(book(2), says("Done!"), book(2), says("Cancelled."))
    chat = admin.chat()
    chat.say("Cancel")

    for unclear in ("book it", "hmm, send it"):
        question = chat.say(unclear)[-1]
        assert question["text"].startswith("I have not done this yet, because I need a plain yes")
    assert (backend.requests, chat.texts("assistant")) == ([], [])
    chat.say("Yes, cancel it")
    assert len(backend.requests) == 1


def test_a_yes_counts_only_for_a_question_that_was_seen(admin, backend, model, asked):
    chat, _, _ = asked()
    seen = chat.entries()[-1]["seq"]
    model.will(book(20), says("Booked."), says("Booked."))
    chat.say("Or for 20?")

    again = chat.say("yes", seen_seq=seen)[-1]
    assert ("Guests: 20" in again["text"], backend.requests) == (True, [])
    chat.say("yes", seen_seq=again["seq"])
    assert [request.json["guests"] for request in backend.requests] == [20]


@pytest.mark.parametrize("approval", ["none", None])
def test_no_write_comes_of_a_draft_that_missed_a_message(admin, backend, model, approval):
    booking_tool(admin, backend, approval=approval)
    chat = admin.chat()
    lines = ["at eight", "by the window", "or nine", "no, ten", "hm", "STOP, do not book"]
    model.will(*(lambda _, line=line: chat.send(line) and book(2) for line in lines), says("Fine."))

    assert chat.say("For 2")[-1]["text"] == "Fine."
    assert (backend.requests, admin.items("/approvals")) == ([], [])


@pytest.mark.parametrize(("text", "sent"), [("STOP", False), ("thanks!", True)])
def test_a_message_between_the_yes_and_the_sending_stops_it_unless_it_only_thanks(
    admin, backend, model, asked, text, sent
):
    chat, approval, _ = asked()
    model.will(thinking := Gate(says("Lost.")), says("There."))
    chat.send("What do you serve?")
    thinking.wait()
    assert decide(admin, approval) == 200
    chat.send(text)
    thinking.open()

    eventually(lambda: chat.texts("assistant"))
    assert len(backend.requests) == sent
    assert [kind for kind, _ in notices(chat)] == ["done" if sent else "not_done"]


@pytest.mark.parametrize("text", ["Correct the date please", "ok what time do you close"])
def test_a_message_that_only_begins_like_a_yes_is_the_models_to_answer(model, asked, text):
    chat, _, _ = asked()
    model.will(says("Of course."))

    assert chat.say(text)[-1]["text"] == "Of course."


def test_a_yes_behind_another_notice_is_asked_for_again(admin, backend, model):
    booking_tool(admin, backend)
    booking_tool(admin, backend, slug="refund", title="Refund", approval="staff")
    model.will(calls(call("refund", {"guests": 1}), call("book", {"guests": 2})), says("Booked!"))
    chat = admin.chat()
    chat.say("Both")
    decide(admin, *admin.items("/approvals", by="staff"), "decline")

    assert chat.say("ok")[-1]["approval_id"]
    assert (backend.requests, chat.texts("assistant")) == ([], [])
