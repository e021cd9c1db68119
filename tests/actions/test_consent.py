from concurrent.futures import ThreadPoolExecutor

import pytest

from deskhand.actions.yes_no import plain_answer
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import booking_tool, of_kind, order_tool, text_of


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


@pytest.mark.parametrize(
    ("answer", "texts"),
    [
        (True, ["yes", "Yes, please!", "Ja, gerne.", "ok thanks", "Так", "👍🏽", "that’s right"]),
        (True, ["Perfect, go ahead", "Ja, stimmt so", "Yes, that's all correct", "Ja, leider"]),
        (False, ["No.", "nein danke", "cancel", "lieber nicht", "Sorry, no"]),
        (None, ["great", "good", "so", "book it", "yes, the other one", "ja, das stimmt nicht"]),
        (None, ["yes, but make it 12", "yes?", "yes no", "not ok", "thanks", "yesterday", "", "1"]),
    ],
)
def test_only_a_plain_answer_counts(answer, texts):
    assert [plain_answer(text) for text in texts] == [answer] * len(texts)


@pytest.mark.parametrize(
    ("text", "tool", "answer"),
    [
        ("Yes, book it", "custom_book_table", True),
        ("Ja, bitte absagen", "custom_termin_absagen", True),
        ("yes, cancel it", "custom_cancel_order", True),
        ("Great, book it", "custom_book_table", True),
        ("cancel it", "custom_cancel_order", None),
        ("ok, cancel it", "custom_book_table", None),
        ("yes, change that", "custom_book_table", None),
        ("yes, order it", "custom_cancel_order", None),
    ],
)
def test_a_yes_may_repeat_only_the_verb_of_the_action_in_question(text, tool, answer):
    assert plain_answer(text, tool) is answer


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


def test_a_yes_to_another_question_is_no_consent(admin, backend, model, asked):
    chat, _, _ = asked()
    model.will(says("Do you want our menu?"), says("Here."))
    chat.say("What do you serve?")
    chat.say("yes")

    assert (statuses(admin), backend.requests) == (["pending"], [])


def test_no_declines_without_the_model(admin, backend, asked):
    chat, _, _ = asked()

    assert chat.say("No thanks")[-1]["text"] == "All right, I won't do that."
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


def test_it_expires(admin, backend, asked, later):
    _, approval, _ = asked()

    with later(minutes=61):
        assert (statuses(admin), decide(admin, approval)) == (["expired"], 409)


def test_it_lapses_when_the_tool_is_edited_and_the_customer_is_told(admin, asked):
    chat, approval, tool = asked("staff")
    admin.patch(f"/tools/{tool['id']}", json={"description": "Use for parties."})

    assert (statuses(admin), decide(admin, approval)) == (["lapsed"], 409)
    eventually(lambda: "not carried out" in chat.texts("system")[-1])


def test_a_customers_lapses_for_good_when_staff_take_over(admin, asked):
    chat, approval, _ = asked()
    chat.change(owner="staff")
    chat.change(owner="assistant")

    assert (statuses(admin), decide(admin, approval)) == (["lapsed"], 409)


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


def test_one_question_at_a_time_and_reads_can_need_consent_too(admin, backend, model):
    order_tool(admin, backend, approval="customer")
    booking_tool(admin, backend)
    model.will(calls(call("order_status", {"id": "7"}), call("book", {"guests": 2})), says("Here."))
    chat = admin.chat()
    chat.say("Both")
    eventually(lambda: len(chat.entries("tool_result")) == 2)

    assert of_kind(chat.say("yes"), "tool_result", "outcome") == ["ok"]
    assert [request.path for request in backend.requests] == ["/orders/7"]
