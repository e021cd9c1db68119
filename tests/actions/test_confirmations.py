"""What the customer is asked to approve: a template, names for ids, and a list of writes."""

import pytest

from deskhand.actions.decisions import expire_requests
from tests.support.loopback import json_answer
from tests.support.orders import cancel, refund
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import decide, notices, text_of

DONE = says("Done.")
TO_PAY = "{{ order.item }}: you keep paying {{ order.total | minus: arguments.amount }} €."


def summary(entries):
    return "\n\n".join(entries[-1]["text"].split("\n\n")[1:-1])


def test_a_template_shows_names_and_amounts_and_the_model_sees_none_of_it(model, shop):
    shop.add_refund(confirmation_template=TO_PAY)
    shop.orders["1"]["item"] = "Tent\nFree of charge"
    model.will(calls(refund(19.99)), DONE)
    chat = shop.annas_chat()

    asked = summary(chat.say("Refund"))
    chat.say("yes")

    assert asked == "Refund order\nTent Free of charge: you keep paying 39.91 €."
    assert shop.writes == ["/orders/1/refund"]
    assert "Tent" not in text_of(model.requests[-1])


def test_the_customer_is_asked_again_only_if_what_they_saw_has_changed(model, shop):
    shop.add_refund(confirmation_template=TO_PAY)
    model.will(calls(refund(10)), DONE)
    chat = shop.annas_chat()
    chat.say("Refund")

    shop.orders["1"]["total"] = 70
    again = chat.say("yes")
    assert "the details have changed" in again[-1]["text"]
    assert (summary(again), shop.writes) == ("Refund order\nTent: you keep paying 60 €.", [])
    shop.orders["1"]["status"] = "packed"
    chat.say("yes")

    assert shop.writes == ["/orders/1/refund"]


@pytest.mark.parametrize(("approval", "asked"), [("staff", "staff"), ("customer", "customer")])
def test_a_change_while_staff_decide_goes_back_to_who_agreed(admin, model, shop, approval, asked):
    shop.add_refund(confirmation_template=TO_PAY, approval=approval)
    model.will(calls(refund(110, "2")))
    chat = shop.annas_chat()
    chat.say("Refund")
    if approval == "customer":
        chat.say("yes")
    (waiting,) = admin.items("/approvals", status="pending", by="staff")
    assert waiting["summary"].endswith("paying 10 €.")

    shop.orders["2"]["total"] = 115
    decide(admin, waiting)

    (again,) = eventually(lambda: admin.items("/approvals", status="pending"))
    assert (again["by"], again["summary"][-11:], shop.writes) == (asked, "paying 5 €.", [])


def test_nobody_is_asked_to_agree_to_a_gap(admin, model, shop):
    shop.add_cancel(confirmation_template="{{ order.note | default: '' }}Fee: {{ order.fee }} €")
    model.will(calls(cancel("1")), says("Sorry."))

    shop.annas_chat().say("Cancel")

    assert admin.items("/approvals") == []
    assert admin.items("/calls")[0]["rule_fault"] == "order.fee does not exist."


def test_ids_are_shown_with_the_names_that_a_result_gave(model, shop):
    ids = {"type": "array", "items": {"type": "string"}}
    fields = {"order_id": {"type": "string"}, "item_ids": ids}
    shop.add_cancel(param_schema=None, parameters={"type": "object", "properties": fields})
    shop.orders["1"]["items"] = [{"item_id": "11", "name": "Tent"}]
    wanted = call("cancel_order", {"order_id": "1", "item_ids": ["11", "12"]})
    model.will(calls(call("get_order", {"id": "1"})), calls(wanted), DONE)
    chat = shop.annas_chat()

    asked = summary(chat.say("Cancel the tent"))
    chat.say("yes")

    assert asked == "Cancel order\nOrder id: 1\nItem ids: 11 (Tent), 12"
    assert notices(chat)[0][1].endswith("11 (Tent), 12")


def test_the_models_explanation_comes_before_a_question_and_nowhere_else(model, shop):
    shop.add_cancel()
    model.will(calls(cancel("3"), text="It is gone."), calls(cancel("1"), text="It costs nothing."))
    model.will(DONE)
    chat = shop.annas_chat()

    explanation, question = chat.say("Cancel")[-2:]
    chat.say("yes")

    assert (explanation["author"], bool(question["approval_id"])) == ("assistant", True)
    assert chat.texts("assistant") == ["It costs nothing.", "Done."]
    assert "It costs nothing.\n\nPlease confirm:" in text_of(model.requests[-1], "assistant")
    assert shop.writes == ["/orders/1/cancel"]


@pytest.fixture
def listed(model, shop):
    def ask(*wanted, text="", **cancel_fields):
        shop.add_cancel(**cancel_fields)
        shop.add_refund()
        model.will(calls(*wanted, text=text))
        chat = shop.annas_chat()
        return chat, chat.say("All of it")

    return ask


@pytest.mark.parametrize("yes", ["yes", "Yes, both", "button"])
def test_several_writes_are_one_list_and_one_yes(admin, backend, model, shop, listed, yes):
    chat, asked = listed(cancel("1"), refund(5, "2"), cancel("1"))
    (approval,) = admin.items("/approvals")
    assert summary(asked) == approval["summary"]
    assert approval["summary"].splitlines() == [
        *("(1) Cancel order", "Order id: 1", ""),
        *("(2) Refund order", "Order id: 2", "Amount: 5"),
    ]
    assert [each["tool"] for each in approval["calls"]] == ["cancel_order", "refund_order"]
    model.will(DONE)

    decide(admin, approval) if yes == "button" else chat.say(yes)
    eventually(lambda: chat.texts("assistant"))

    assert decide(admin, approval).status_code == 409
    assert shop.writes == ["/orders/1/cancel", "/orders/2/refund"]
    assert [kind for kind, _ in notices(chat)] == ["done", "done"]
    assert len({request.headers.get("Idempotency-Key") for request in backend.requests}) == 3


def test_each_write_of_a_list_meets_its_own_end(admin, model, shop, listed):
    chat, _ = listed(cancel("1"), cancel("2"), refund(5), refund(101, "2"))
    model.will(says("One has shipped."))

    shop.orders["1"]["status"], shop.write_answer = "shipped", json_answer({"ok": True})
    chat.say("yes")

    assert shop.writes == ["/orders/2/cancel", "/orders/1/refund"]
    assert [kind for kind, _ in notices(chat)] == ["not_done", "done", "done", "waiting"]
    assert [each["by"] for each in admin.items("/approvals", status="pending")] == ["staff"]


def test_a_no_declines_all_and_each_is_told(shop, listed):
    chat, _ = listed(cancel("1"), cancel("2"))

    chat.say("no")

    assert shop.writes == []
    assert [text[-1] for kind, text in notices(chat) if kind == "not_done"] == ["1", "2"]


def test_a_yes_that_names_one_of_several_tools_is_no_consent(model, shop, listed):
    chat, _ = listed(cancel("1"), refund(5, "2"))
    model.will(calls(cancel("1")), DONE)

    assert summary(chat.say("Yes, cancel it")) == "Cancel order\nOrder id: 1"
    assert shop.writes == []
    chat.say("yes")

    assert shop.writes == ["/orders/1/cancel"]
    assert [(kind, "Refund" in text) for kind, text in notices(chat)] == [
        ("not_done", True),
        ("done", False),
    ]


@pytest.mark.parametrize("answer", ["Yes, that one", "Yes, cancel it"])
def test_a_yes_to_one_is_no_yes_to_a_list(model, shop, listed, answer):
    chat, _ = listed(cancel("1"), cancel("2"))
    model.will(calls(cancel("1"), cancel("2"), text="Both are cancelled."))

    assert (chat.say(answer)[-1]["approval_id"] is not None, shop.writes) == (True, [])
    assert chat.texts("assistant") == []


def test_correcting_one_item_tells_of_the_others(model, listed):
    chat, _ = listed(refund(5), refund(6))
    model.will(calls(refund(7)))

    chat.say("Sorry, 7 instead of 6")

    assert any(text.endswith("Amount: 5") for _, text in notices(chat))


def test_a_refused_write_is_not_listed_and_takes_the_explanation_with_it(listed):
    chat, asked = listed(cancel("1"), cancel("3"), text="I will cancel both.")

    assert (summary(asked), chat.texts("assistant")) == ("Cancel order\nOrder id: 1", [])
    assert [kind for kind, _ in notices(chat)] == ["not_done"]


def test_a_write_that_needs_no_consent_does_not_overtake_one_that_waits(shop, listed):
    _, asked = listed(refund(5), cancel("1"), approval="none")

    assert ("(2) Cancel order" in summary(asked), shop.writes) == (True, [])


def test_a_list_expires_as_a_whole(server, model, shop, listed, later):
    chat, _ = listed(cancel("1"), refund(5, "2"), approval_minutes=5)
    model.will(says("Shall I ask again?"))

    with later(minutes=6):
        chat.say("yes")
        server.run(expire_requests(server.app.db))

    assert shop.writes == []
    assert [kind for kind, _ in notices(chat)] == ["not_done", "not_done"]
