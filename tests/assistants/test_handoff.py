from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from deskhand.assistants.timers import run_timers
from tests.support.scripted import call, calls, fails, says
from tests.support.server import eventually
from tests.support.shop import Gate, of_kind, order_tool, text_of

HAND_OFF = call("turnOffAiMode", {"reason": "Wants a refund", "summary": "Order 7 came broken."})


def test_the_tool_gives_staff_the_conversation_and_the_customer_one_notice(admin, model):
    model.will(calls(HAND_OFF, HAND_OFF, text="One moment, I will fetch someone."))
    chat = admin.chat()

    entries = chat.say("I want my money back")

    assert of_kind(entries, "message", "author") == ["customer", "system"]
    assert of_kind(entries, "owner_change", "reason") == ["auto"]
    assert of_kind(entries, "note", "text") == [
        "Reason: Wants a refund\nSummary: Order 7 came broken."
    ]
    assert chat.state()["owner"] == "staff"
    assert chat.state()["waiting_since"]
    assert len(chat.say("Hello?")) == 1


def test_calls_beside_a_handoff_run_first(admin, backend, model):
    order_tool(admin, backend)
    model.will(calls(HAND_OFF, call("order_status", {"id": "7"})))

    assert of_kind(admin.chat().say("Help"), "tool_result", "outcome") == ["ok", "ok"]


@pytest.mark.parametrize("step", [calls(HAND_OFF), fails(401)])
def test_outside_opening_hours_the_notice_says_when_to_expect_a_person(admin, model, step):
    model.will(step)
    chat = admin.chat(timezone="Europe/Berlin", opening_hours={"mon": ["09:00-17:00"]})

    with time_machine.travel(datetime(2026, 10, 24, 12, tzinfo=UTC)):
        chat.say("Ich möchte bitte mit einem Menschen sprechen")

    (notice,) = chat.texts("system")
    assert "Montag, 26. Oktober 2026, 09:00 (CET)" in notice


@pytest.mark.parametrize(
    ("first", "edit", "notice"),
    [
        ("A-113", {"language": "de"}, "Ich habe Ihr Anliegen"),
        ("Where is it?", {"language": "de"}, "I have passed this on"),
        ("Wo ist es?", {"sentences": {"handoff": "Anna kommt."}}, "Anna kommt."),
    ],
)
def test_the_notice_follows_the_customers_language_and_a_later_edit(
    admin, model, first, edit, notice
):
    model.will(says("One moment."))
    chat = admin.chat()
    chat.say(first)

    admin.patch(f"/assistants/{chat.state()['assistant_id']}", json=edit).raise_for_status()
    chat.say("/human")

    assert chat.texts("system")[0].startswith(notice)


def test_asking_for_a_person_needs_no_model(admin):
    chat = admin.chat(sentences={"handoff": "Anna is on her way."})

    assert of_kind(chat.say(" /Human please"), "message", "text")[1:] == ["Anna is on her way."]
    assert len(chat.say("/human")) == 1


@pytest.mark.storage
def test_asking_for_a_person_does_not_wait_for_a_model_that_hangs(admin, model):
    model.will(hanging := Gate(says("Too late.")))
    chat = admin.chat()
    chat.send("Hello")
    hanging.wait()

    chat.say("/human")

    assert chat.state()["owner"] == "staff"
    hanging.open()
    eventually(lambda: chat.state()["usage"]["output_tokens"])
    assert (len(chat.texts("system")), chat.texts("assistant")) == (1, [])


@pytest.mark.storage
def test_a_staff_reply_takes_over_and_the_draft_is_dropped(admin, model):
    model.will(slow := Gate(says("Too late.")))
    chat = admin.chat()
    chat.send("Hello")
    slow.wait()

    chat.send("I am here.", author="staff")
    slow.open()

    eventually(lambda: chat.state()["usage"]["output_tokens"])
    assert (chat.state()["owner"], chat.texts("assistant")) == ("staff", [])
    assert chat.entries("message", author="staff")[0]["sender"] == "test admin"


def test_after_a_hand_back_the_model_knows_the_replies_but_not_the_notes(server, admin, model):
    chat = admin.chat()
    chat.say("/human")
    chat.send("Your refund is on its way.", author="staff")
    admin.create(f"{chat.path}/notes", text="A difficult customer")
    chat.send("When?")
    model.will(says("Soon."))

    chat.change(owner="assistant")

    assert eventually(lambda: chat.texts("assistant")) == ["Soon."]
    assert "refund is on its way" in text_of(model.requests[0])
    assert "difficult" not in text_of(model.requests[0])
    assert server.client("backend").post(f"{chat.path}/notes", json={}).status_code == 403


def test_reopening_gives_the_conversation_back(admin, model):
    chat = admin.chat()
    chat.say("/human")
    chat.change(status="closed")
    assert chat.change(status="open")["owner"] == "assistant"
    chat.change(owner="staff", status="closed")
    model.will(says("Welcome back."))

    assert of_kind(chat.say("Me again"), "message", "text")[-1] == "Welcome back."


def test_only_the_accounts_own_staff_can_be_assigned(server, admin):
    (own,) = admin.items("/staff")
    (stranger,) = server.add_account("boss@other.example")[1].items("/staff")
    chat = admin.chat()

    assert chat.change(assignee_id=own["id"])["assignee_id"] == own["id"]
    assert [c["id"] for c in admin.items("/conversations", assignee_id=own["id"])] == [chat.id]
    assert admin.patch(chat.path, json={"assignee_id": stranger["id"]}).status_code == 404
    assert chat.change(status="open")["assignee_id"] == own["id"]
    assert chat.change(assignee_id=None)["assignee_id"] is None


def after(server, **time):
    with time_machine.travel(datetime.now(UTC) + timedelta(**time)):
        server.run(run_timers(server.app.db))


def test_the_assistant_returns_when_staff_have_been_idle(server, admin, model):
    chat, untimed = admin.chat(hand_back_after_minutes=10), admin.chat()
    for each in (chat, untimed):
        each.send("One moment.", author="staff")
        each.send("Still there?")

    after(server, minutes=9)
    assert chat.state()["owner"] == "staff"
    model.will(says("Yes."))
    after(server, minutes=11)

    assert eventually(lambda: chat.texts("assistant")) == ["Yes."]
    assert untimed.state()["owner"] == "staff"


def test_idle_conversations_close_but_not_those_that_wait_for_staff(server, admin, model):
    model.always(says("Hello."))
    idle, waiting, untimed = admin.chat(), admin.chat(), admin.chat(close_after_minutes=0)
    idle.say("Hi")
    waiting.say("/human")

    after(server, hours=23)
    assert idle.state()["status"] == "open"
    after(server, hours=25)

    assert [each.state()["status"] for each in (idle, waiting, untimed)] == [
        "closed",
        "open",
        "open",
    ]


def test_a_handoff_outside_opening_hours_waits_for_staff_to_be_back(server, admin):
    chat = admin.chat(
        timezone="UTC", opening_hours={"mon": ["09:00-17:00"]}, hand_back_after_minutes=30
    )
    monday = datetime(2026, 10, 26, 9, tzinfo=UTC)
    with time_machine.travel(monday - timedelta(days=2)):
        chat.say("/human")

    def owner_after(minutes):
        with time_machine.travel(monday + timedelta(minutes=minutes)):
            server.run(run_timers(server.app.db))
            return chat.state()["owner"]

    assert [owner_after(minutes) for minutes in (-600, 10, 31)] == ["staff", "staff", "assistant"]
