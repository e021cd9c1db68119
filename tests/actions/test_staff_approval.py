"""Staff can approve only what the customer still wants, and what can be sent."""

import re
from types import SimpleNamespace

import pytest

from deskhand.actions.decisions import is_withdrawn
from deskhand.conversations.entries import Message
from tests.support.console import MARKUP
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import Gate, booking_tool, decide, notices, order_tool, text_of
from tests.support.tool_editor import fields_in

PARAMETERS = [{"name": "order"}, {"name": "amount", "type": "number"}]


def refund(order="301", amount=40):
    return call("refund", {"order": order, "amount": amount})


def schema(most):
    amount = {"type": "number", "maximum": most}
    return {"properties": {"order": {"type": "string"}, "amount": amount}}


def pending(admin):
    found = admin.items("/approvals", status="pending")
    return [(each["arguments"]["order"], each["arguments"]["amount"]) for each in found]


@pytest.fixture
def tool(admin, backend):
    fields = {"slug": "refund", "title": "Refund an order", "param_schema": PARAMETERS}
    return booking_tool(admin, backend, approval="staff", **fields)


@pytest.fixture
def chat(admin, model, tool):
    """A refund of 40 for order 301 waits."""
    model.will(calls(refund()))
    chat = admin.chat({"identifier": "u-1", "verified": True})
    chat.say("Refund 40 for order 301")
    return chat


def test_a_correction_replaces_the_request_and_cancel_withdraws_it(admin, backend, model, chat):
    model.will(calls(refund(amount=45)))
    chat.say("sorry, 45")
    assert pending(admin) == [("301", 45)]
    chat.say("cancel")

    first, second = admin.items("/approvals")
    assert [(each["status"], each["reason"]) for each in (first, second)] == [
        ("lapsed", "replaced"),
        ("lapsed", "withdrawn"),
    ]
    assert [decide(admin, each).status_code for each in (first, second)] == [409, 409]
    assert [(kind, text.splitlines()[2]) for kind, text in notices(chat)] == [
        ("waiting", "Amount: 40"),
        ("not_done", "Amount: 40"),
        ("waiting", "Amount: 45"),
        ("not_done", "Amount: 45"),
    ]
    assert backend.requests == []


@pytest.mark.parametrize(
    ("text", "order", "both"),
    [
        ("45", "301", False),
        ("45 please, 40 is too low", "301", False),
        ("Wait a second, it is 45 plus shipping", "301", False),
        ("Order 302 did not arrive either", "302", True),
        ("Oops, I meant 302", "302", False),
        ("Nein, es war die 302", "302", False),
        ("Refund 302", "302", True),
        ("Also 45 for the shipping", "301", True),
        ("Sorry, and 302 too", "302", True),
    ],
)
def test_a_second_wish_is_told_from_a_correction(admin, model, chat, text, order, both):
    model.will(calls(refund(order, 45)))
    chat.say(text)

    assert pending(admin) == [("301", 40)] * both + [(order, 45)]


def test_the_same_request_in_another_conversation_leaves_one_card(admin, model, chat):
    model.will(calls(refund()))
    admin.chat({"identifier": "u-1", "verified": True}).say("Where is my refund?")

    assert pending(admin) == [("301", 40)]
    assert "replaces" in notices(chat)[-1][1]


@pytest.mark.parametrize(
    ("title", "prompt", "texts", "withdraws"),
    [
        (
            "Refund an order",
            "It waits.",
            [
                "withdraw",
                "Cancel!",
                "never mind",
                "Forget it, thanks",
                "Please cancel my request.",
                "Actually, don't refund it. I'll keep the lamp",
                "I don't want the refund anymore",
                "I changed my mind",
                "cancel the refund for order 301",
                "STOP",
                "pls cancel",
                "Don't refund me, I found the parcel",
                "no refund please",
                "Can you cancel the refund?",
                "Erstattung bitte abbrechen",
                "Bitte zurückziehen",
                "Hat sich erledigt, danke",
                "Ich möchte das doch nicht",
            ],
            True,
        ),
        (
            "Refund an order",
            "It waits.",
            [
                "no",
                "thanks",
                "Cancel my order",
                "cancel the refund for order 302",
                "Don't cancel it",
                "How do I cancel my newsletter?",
                "I don't want to wait so long",
                "Don't forget it",
                "Where is the bus stop?",
                "thanks, I'll leave it with you",
                "Ok I have to leave now",
                "Bitte nicht vergessen",
                "Ist das erledigt?",
                "Can I cancel it?",
                "I do not have a refund",
                "Upgrade booking X4B, then cancel it",
            ],
            False,
        ),
        ("Refund an order", "What is your postcode?", ["never mind", "forget it"], False),
        ("Refund an order", "Shall I move your table or cancel it?", ["cancel it"], False),
        ("Cancel subscription", "It waits.", ["Please cancel my subscription"], False),
        ("Cancel an order", "It waits.", ["I don't want it anymore"], False),
        ("Cancel an order", "It waits.", ["Don't cancel my order", "stop the cancellation"], True),
        ("Bestellung stornieren", "Es wartet.", ["Nicht stornieren!"], True),
        ("Bestellung stornieren", "Es wartet.", ["Ja, bitte die Bestellung stornieren"], False),
        ("Refund an order", "Anything else?", ["cancel it", "forget the refund"], True),
        ("Cancel an order", "It waits.", ["cancel it", "Please cancel the order", "cancel"], False),
        (
            "Cancel an order",
            "It waits.",
            ["don't cancel it", "cancel my request", "withdraw"],
            True,
        ),
    ],
)
def test_which_words_withdraw_a_request(title, prompt, texts, withdraws):
    request = SimpleNamespace(also=[], id=1, names=(title, "x"), details="Order: 301")

    def withdrawn(text):
        said = Message("assistant", prompt), Message("customer", text)
        return is_withdrawn(request, said, [])

    assert [text for text in texts if withdrawn(text) is not withdraws] == []


@pytest.mark.parametrize(
    ("text", "step", "left"),
    [
        ("Cancel the refund", None, []),
        ("The lamp has grown on me", call("withdrawRequest", {"which": "all"}), []),
        ("The refund for 301 should be 45", refund(amount=45), [("301", 45)]),
        ("cancel it", None, [("301", 40)]),
    ],
)
def test_it_can_be_taken_back_in_another_conversation(
    admin, model, chat, console, text, step, left
):
    model.will(*[calls(step)] * bool(step)).always(says("There."))
    admin.chat({"identifier": "u-1", "verified": True}).say(text)

    assert pending(admin) == left
    is_over = ("301", 40) not in left
    assert (notices(chat)[-1][0] == "not_done") is is_over
    assert is_over or text in console.text("/actions")


def test_a_withdrawal_in_another_language_needs_no_model(admin, chat):
    chat.say("Talebimi geri çekiyorum")

    assert [each["reason"] for each in admin.items("/approvals")] == ["withdrawn"]


def test_a_withdrawal_beside_a_question_leaves_that_to_the_model(admin, model, chat):
    model.will(says("At six."))

    assert chat.say("Cancel the refund. When do you open?")[-1]["text"] == "At six."
    assert pending(admin) == []
    assert "is withdrawn" in text_of(model.requests[-1])


def test_the_model_passes_on_a_withdrawal_in_other_words(admin, model, chat):
    def second_one(request):
        name = re.findall(r"request-\d+", request["messages"][-1]["content"])[1]
        return calls(call("withdrawRequest", {"which": name}))

    model.will(calls(refund("302")), calls(call("withdrawRequest", {"which": "302"})), second_one)
    model.will(says("Enjoy the lamp."))
    chat.say("And 302")
    chat.say("The second lamp has grown on me")

    assert pending(admin) == [("301", 40)]
    assert notices(chat)[-1][1].startswith("You have withdrawn “Refund an order”")


def test_a_customer_who_talks_to_staff_can_withdraw_too(admin, backend, chat):
    chat.change(owner="staff")
    chat.send("cancel")

    assert decide(admin, *admin.items("/approvals")).status_code == 409
    eventually(lambda: notices(chat)[-1][0] == "not_done")
    assert (pending(admin), backend.requests) == ([], [])


def test_nobody_approves_past_a_message_that_is_still_unread(admin, backend, model, chat, console):
    (approval,) = admin.items("/approvals")
    seen = chat.entries()[-1]["seq"]
    model.will(thinking := Gate(says("I see.")))
    seq = chat.send(f"Hold on {MARKUP}")
    thinking.wait()
    assert decide(admin, approval).status_code == 409
    thinking.open()
    eventually(lambda: chat.texts("assistant"))

    assert "written again" in decide(admin, approval, seen_seq=seen).json()["detail"]
    for page in (console.text("/actions"), console.text(f"/actions/in/{chat.id}")):
        assert "has written since" in page and "Hold on &lt;img" in page
    model.will(says("Refunded."))
    assert decide(admin, approval, seen_seq=seq).status_code == 200
    eventually(lambda: len(chat.texts("assistant")) == 2)


@pytest.mark.parametrize("cause", ["in doubt", "taken off", "switched off", "capped", "stricter"])
def test_a_request_that_cannot_be_sent_stays_in_the_queue_with_the_reason(
    admin, backend, model, tool, chat, console, cause
):
    model.will(calls(refund("302"))).always(says("There."))
    chat.say("And 302")
    first, second = admin.items("/approvals")
    backend.answer = json_answer({}, 504 if cause == "in doubt" else 200)
    decide(admin, first)
    eventually(lambda: len(notices(chat)) == 3)
    backend.answer = json_answer({})
    assistant, own = f"/assistants/{chat.created['assistant_id']}", f"/tools/{tool['id']}"
    path, breaks, mends, reason = {
        "in doubt": (own, {}, {}, "Settle that one first"),
        "taken off": (assistant, {"tool_ids": []}, {"tool_ids": None}, "no longer has it"),
        "switched off": (own, {"enabled": False}, {"enabled": True}, "switched off"),
        "stricter": (own, {"parameters": schema(30)}, {"parameters": schema(50)}, "these values"),
        "capped": (own, {"max_calls": 1}, {"max_calls": 2}, "limit of calls"),
    }[cause]
    admin.patch(path, json=breaks).raise_for_status()

    refusal = decide(admin, second)

    assert (refusal.status_code, pending(admin)) == (409, [("302", 40)])
    assert reason in refusal.json()["detail"]
    assert reason in admin.get(f"/approvals/{second['id']}").json()["obstacle"]
    assert reason in console.text("/actions")
    admin.patch(path, json=mends)
    for action in admin.items("/actions", outcome="unknown"):
        admin.post(f"/actions/{action['id']}", json={"resolution": "done"})
    assert decide(admin, second).status_code == 200
    eventually(lambda: [request.json["order"] for request in backend.requests] == ["301", "302"])


@pytest.mark.parametrize(("status", "max_calls"), [(504, None), (200, 1)])
def test_one_that_is_stopped_only_after_its_approval_goes_back(
    admin, backend, model, tool, status, max_calls
):
    admin.patch(f"/tools/{tool['id']}", json={"max_calls": max_calls})
    order_tool(admin, backend)
    model.will(calls(refund("301"), refund("302"), refund("303")))
    chat = admin.chat()
    chat.say("All three")
    slow = Gate(json_answer({}))
    backend.answer = lambda sent: slow(sent) if sent.method == "GET" else json_answer({}, status)
    model.will(calls(call("order_status", {"id": "7"}))).always(says("There."))
    seen = chat.send("Where is 7?", client_id="7")
    slow.wait()
    for each in admin.items("/approvals"):
        decide(admin, each, seen_seq=seen).raise_for_status()
    slow.open()
    chat.say("Where is 7?", client_id="7")

    assert [request.method for request in backend.requests] == ["GET", "POST"]
    assert pending(admin) == [("302", 40), ("303", 40)]


def test_a_message_between_the_approval_and_the_sending_stops_it(admin, backend, model, chat):
    order_tool(admin, backend)
    backend.answer = slow = Gate(json_answer({}))
    model.will(calls(call("order_status", {"id": "7"}))).always(says("There."))
    seen = chat.send("Where is 7?")
    slow.wait()
    decide(admin, *admin.items("/approvals"), seen_seq=seen).raise_for_status()
    chat.send("cancel the refund")
    slow.open()

    eventually(lambda: admin.items("/approvals")[0]["reason"] == "withdrawn")
    assert [request.method for request in backend.requests] == ["GET"]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"description": "Use for refunds.", "title": "Refund"},
        {"receipt_template": "Done.", "response_template": "Fine.", "timeout_seconds": 5},
        {"auth_type": "bearer", "auth_config": {"token": "new-token"}},
        {"param_schema": [*PARAMETERS, {"name": "why", "required": False}]},
        {"slug": "money_back"},
    ],
)
def test_an_edit_that_leaves_the_request_alone_keeps_it(admin, backend, model, tool, changes):
    path = f"/tools/{tool['id']}"
    admin.patch(path, json={"send_context": "slug" not in changes})
    model.will(calls(refund()), says("Refunded."))
    chat = admin.chat()
    chat.say("Refund 40")

    admin.patch(path, json=changes).raise_for_status()

    decide(admin, *admin.items("/approvals")).raise_for_status()
    eventually(lambda: chat.texts("assistant"))
    assert [request.json["amount"] for request in backend.requests] == [40]


@pytest.mark.parametrize(
    "changes",
    [
        {"http_method": "PUT"},
        {"request_template": '{"cents": {{ amount }}}'},
        {"bound": {"shop": {"constant": "b"}}},
        {"headers": {"X-Tenant": "other"}},
        {"param_schema": PARAMETERS[:1]},
        {"placement": {"amount": {"in": "query"}}},
    ],
)
def test_an_edit_that_changes_the_request_ends_it(admin, tool, chat, changes):
    path = f"/tools/{tool['id']}"
    assert "wait for approval: 1" in admin.get(path).json()["warnings"][0]

    assert "lapse with this change: 1" in admin.patch(path, json=changes).json()["warnings"][0]

    (approval,) = admin.items("/approvals")
    assert (approval["status"], approval["reason"]) == ("lapsed", "tool_changed")
    assert decide(admin, approval).status_code == 409


@pytest.mark.slow
def test_the_editor_warns_first_and_the_customer_gets_the_true_reason(admin, tool, chat, console):
    path = f"/tools/{tool['id']}"
    form = fields_in(console.text(path))
    console.submit(path, form).raise_for_status()
    moved = form | {"endpoint_url": form["endpoint_url"] + "/v2"}

    assert "They will lapse" in console.submit(path, moved).json()["detail"]
    assert "Waiting requests" in console.submit(f"{path}/delete").json()["detail"]
    assert pending(admin) == [("301", 40)]
    console.submit(path, moved | {"confirmed": ""}).raise_for_status()

    eventually(lambda: "because we changed this service" in notices(chat)[-1][1])


@pytest.mark.full
def test_the_warning_is_a_question_in_the_browser(page, admin, backend, tool, chat):
    questions = []
    page.on("dialog", lambda dialog: questions.append(dialog.message))
    page.goto(f"/console/tools/{tool['id']}")
    page.get_by_label("Endpoint URL").fill(f"{backend.url}/v2")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved", exact=True).wait_for()

    assert ["They will lapse" in each for each in questions] == [True]
    assert pending(admin) == []
