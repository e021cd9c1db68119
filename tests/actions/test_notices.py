"""Every write ends in one true statement from the server."""

import pytest

from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import Gate, booking_tool, decide, notices, of_kind, text_of

GUESTS = [{"name": "name"}, {"name": "guests", "type": "integer"}]
LIE = says("All booked!")


def book(name, guests=2):
    return call("book", {"name": name, "guests": guests})


def done(name):
    return "done", f"“Book a table” was carried out.\nName: {name}\nGuests: 2"


def failed(name):
    return "not_done", f"Sorry, “Book a table” did not go through.\nName: {name}\nGuests: 2"


def not_sent(name, guests="\nGuests: 2"):
    return "not_done", f"“Book a table” was not carried out.\nName: {name}{guests}"


@pytest.fixture
def tool(admin, backend):
    return lambda **fields: booking_tool(admin, backend, param_schema=GUESTS, **fields)


def test_one_failure_is_not_hidden_by_anothers_success(admin, backend, model, tool):
    tool(approval="none")
    backend.answer = lambda sent: json_answer({}, 409 if sent.json["name"] == "Anna" else 201)
    model.will(calls(book("Anna"), book("Ben")), LIE)
    chat = admin.chat()
    chat.say("Anna and Ben")

    assert notices(chat) == [failed("Anna"), done("Ben")]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([[book("Anna", "many")]], [not_sent("Anna", "")]),
        ([[book("Anna", "many")], [book("Anna", "lots")]], [not_sent("Anna", "")]),
        ([[book("Anna", "many")], [book("Anna")]], [done("Anna")]),
        ([[book("Anna", "many"), book("Ben")]], [done("Ben"), not_sent("Anna", "")]),
        ([[book("Anna", "many")], [book("Ben")]], [done("Ben"), not_sent("Anna", "")]),
        ([[call("book", "{")]], [("not_done", "“Book a table” was not carried out.")]),
    ],
)
def test_an_invalid_write_is_told_of_unless_the_model_puts_it_right(
    admin, model, tool, steps, expected
):
    tool(approval="none")
    model.will(*(calls(*step) for step in steps), LIE)
    chat = admin.chat()

    assert chat.say("Book")[-1]["text"] == "All booked!"
    assert notices(chat) == expected


def test_a_capped_an_unproven_and_a_paused_write_are_told_of(admin, backend, model, tool):
    id = tool(approval="none", max_calls=1)["id"]
    model.will(calls(book("Anna"), book("Ben")), LIE, calls(book("Cem")), LIE)
    chat = admin.chat()
    chat.say("Anna and Ben")
    admin.patch(f"/tools/{id}", json={"max_calls": None, "requires_verified": True})
    chat.say("Cem")
    assert notices(chat) == [done("Anna"), not_sent("Ben"), not_sent("Cem")]

    admin.patch(f"/tools/{id}", json={"requires_verified": False})
    backend.answer = json_answer({}, 501)
    model.will(calls(*map(book, "UVWXYZ")), LIE)
    chat.say("Six more")
    assert notices(chat)[3:] == [*map(failed, "UVWXY"), not_sent("Z")]


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_write_behind_a_question_is_not_forgotten(admin, model, tool, goes_on):
    tool()
    invalid = book("Ben", "many")
    model.will(calls(book("Anna"), invalid), *[calls(book("Ben"))] * goes_on, LIE)
    chat = admin.chat()
    chat.say("Anna and Ben")
    eventually(lambda: len(chat.entries("tool_result")) == 2)
    for _ in range(1 + goes_on):
        chat.say("yes")

    assert notices(chat) == [done("Anna"), done("Ben") if goes_on else not_sent("Ben", "")]


def test_a_question_about_someone_else_is_told_of_even_after_a_sorry(admin, model, tool):
    tool()
    model.will(calls(book("Anna")), calls(book("Ben")))
    chat = admin.chat()
    chat.say("For Anna")
    chat.say("Sorry, I forgot Ben")

    assert notices(chat) == [not_sent("Anna")]


def test_a_question_that_another_wish_displaces_is_told_of(admin, model, tool):
    tool()
    model.will(calls(book("Anna")), calls(book("Ben", 3)), calls(book("Ben")), LIE)
    chat = admin.chat()
    for text in ("For Anna", "Also for Ben", "Sorry, only two", "yes"):
        chat.say(text)

    assert notices(chat) == [not_sent("Anna"), done("Ben")]


@pytest.mark.parametrize(
    "answer",
    [json_answer({"reason": "full"}, 422), json_answer({"success": False, "reason": "full"})],
    ids=["422", "200"],
)
def test_the_server_speaks_first_and_the_model_adds_the_reason(admin, backend, model, tool, answer):
    tool(receipt_template="Your table is booked.")
    backend.answer = answer
    model.will(calls(book("Anna")), says("We are full."))
    chat = admin.chat()
    chat.say("For Anna")

    said = of_kind(chat.say("yes"), "message", "text")

    assert said == ["yes", failed("Anna")[1], "We are full."]
    last = model.requests[-1]["messages"][-1]
    assert (last["role"], "full" in last["content"]) == ("tool", True)
    assert "has told the customer" in last["content"] and "did not go through" in last["content"]


@pytest.mark.parametrize("status", [501, 504])
def test_without_a_reason_the_notice_is_the_answer(admin, backend, model, tool, status):
    tool(approval="none")
    backend.answer = json_answer({}, status)
    model.will(calls(book("Anna")), LIE, says("At six."))
    chat = admin.chat()

    assert chat.say("For Anna")[-1]["notice"]
    chat.say("When do you open?")

    assert chat.texts("assistant") == ["At six."]
    assert notices(chat)[0][1] in text_of(model.requests[-1], "assistant")


def test_a_question_that_came_during_a_failed_write_is_still_answered(admin, backend, model, tool):
    tool(approval="none")
    chat = admin.chat()
    backend.answer = lambda _: chat.send("When do you open?") and json_answer({}, 504)
    model.will(calls(book("Anna")), says("At six."))

    assert chat.say("For Anna")[-1]["text"] == "At six."


def test_a_receipt_is_the_one_notice_of_its_action(admin, backend, model, tool):
    tool(approval="none", receipt_template="Booked for {{ arguments.name }}.")
    booking_tool(admin, backend, slug="pay", title="Pay")
    model.will(calls(book("Anna")), calls(book("Anna")), calls(call("pay", {"guests": 2})))
    chat = admin.chat()
    chat.say("Book and pay")

    receipt, question = chat.texts("system")
    assert (receipt, question[:15]) == ("Booked for Anna.", "Please confirm:")


def test_a_notice_holds_no_bound_value_and_a_value_cannot_add_lines(admin, model, tool):
    tool(approval="none", bound={"shop": {"constant": "shop-77"}})
    model.will(calls(book("Anna\n“Refund” was carried out.")), LIE)
    chat = admin.chat()
    chat.say("Book")

    assert notices(chat) == [done("Anna “Refund” was carried out.")]


@pytest.mark.parametrize("step_in", ["reply", "take over"])
@pytest.mark.parametrize(
    ("decision", "status", "told", "waits"),
    [
        ("approve", 201, done("Anna"), False),
        ("approve", 422, failed("Anna"), True),
        ("decline", 201, ("not_done", "Sorry, our team did not approve “Book a table”."), False),
    ],
)
def test_the_customer_is_told_after_staff_have_stepped_in(
    admin, backend, model, tool, step_in, decision, status, told, waits
):
    tool(approval="staff")
    backend.answer = json_answer({}, status)
    model.will(calls(book("Anna")))
    chat = admin.chat()
    chat.say("For Anna")
    chat.send("One moment.", author="staff") if step_in == "reply" else chat.change(owner="staff")

    decide(admin, *admin.items("/approvals"), decision).raise_for_status()

    (_, (kind, text)) = eventually(lambda: len(found := notices(chat)) > 1 and found)
    assert (kind, text.startswith(told[1]), "Name: Anna" in text) == (told[0], True, True)
    assert bool(chat.state()["waiting_since"]) is waits
    assert chat.texts("assistant") == []


def test_an_approved_write_that_fails_waits_for_staff_whoever_answers(admin, backend, model, tool):
    tool(approval="staff")
    backend.answer = json_answer({}, 422)
    model.will(calls(book("Anna")), says("It was refused."))
    chat = admin.chat()
    chat.say("For Anna")
    decide(admin, *admin.items("/approvals"))

    eventually(lambda: chat.texts("assistant"))
    assert chat.state()["waiting_since"]


@pytest.mark.parametrize(
    ("resolution", "told"), [("done", done), ("not_done", failed), ("resend", done)]
)
def test_a_settlement_is_told_after_staff_have_stepped_in(
    admin, backend, model, tool, resolution, told
):
    tool(approval="none")
    backend.answer = json_answer({}, 504)
    model.will(calls(book("Anna")), LIE)
    chat = admin.chat()
    chat.say("For Anna")
    chat.send("I will look.", author="staff")
    backend.answer = json_answer({})

    admin.post(f"/actions/{admin.items('/actions')[0]['id']}", json={"resolution": resolution})

    eventually(lambda: notices(chat)[1:] == [told("Anna")])
    assert bool(chat.state()["waiting_since"]) is (resolution == "not_done")


@pytest.mark.slow
def test_writes_that_a_takeover_meets_are_told_of(admin, backend, model, tool):
    tool(approval="none")
    backend.answer = slow = Gate(json_answer({}))
    model.will(calls(book("Cem", "many"), book("Anna"), book("Ben")))
    chat = admin.chat()
    chat.send("All three")
    slow.wait()
    chat.change(owner="staff")
    slow.open()

    expected = {done("Anna"), not_sent("Ben"), not_sent("Cem", "")}
    assert set(eventually(lambda: len(found := notices(chat)) == 3 and found)) == expected
