"""What the server keeps about a tool follows its id, and not its slug."""

import re

import pytest

from deskhand.actions.triggers import retry_failed_end_tools
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import (
    booking_tool,
    decide,
    direct_booking_tool,
    keys,
    notices,
    of_kind,
    order_tool,
)

ORDER = {"id": "7"}
TABLE = {"guests": 2}


@pytest.fixture
def server_settings(mailbox):
    return mailbox.settings


@pytest.fixture
def use(model):
    """Has the model make one call, and gives its outcome."""

    def use(chat, slug, arguments):
        model.will(calls(call(slug, arguments)), says("Well."))
        return of_kind(chat.say("Please."), "tool_result", "outcome")[0]

    return use


def rename(admin, tool, slug):
    assert admin.patch(f"/tools/{tool['id']}", json={"slug": slug}).is_success


def give_code(chat, mailbox):
    chat.say("anna@example.com")
    return chat.say(re.search(r"\d{6}", mailbox.mails[-1].get_content())[0])


def test_the_cap_of_a_read_outlasts_a_new_slug_and_spares_its_heir(admin, backend, use):
    tool, chat = order_tool(admin, backend, max_calls=1), admin.chat()
    use(chat, "order_status", ORDER)
    rename(admin, tool, "find_order")
    order_tool(admin, backend, max_calls=1)

    assert use(chat, "find_order", ORDER) == "refused"
    assert use(chat, "order_status", ORDER) == "ok"


def test_the_cap_of_a_write_starts_afresh_for_a_new_tool(admin, backend, use):
    tool, chat = direct_booking_tool(admin, backend, max_calls=1), admin.chat()
    use(chat, "book", TABLE)
    admin.delete(f"/tools/{tool['id']}")
    direct_booking_tool(admin, backend, max_calls=1)

    assert use(chat, "book", {"guests": 9}) == "ok"


def test_a_write_in_doubt_holds_up_its_own_tool_alone(admin, backend, use):
    tool, chat = direct_booking_tool(admin, backend), admin.chat()
    backend.answer = json_answer({}, 504)
    use(chat, "book", TABLE)
    backend.answer = json_answer({})
    rename(admin, tool, "book_table")
    direct_booking_tool(admin, backend, title="Book a room")

    assert use(chat, "book_table", {"guests": 3}) == "refused"
    assert use(chat, "book", TABLE) == "ok"
    assert len(set(keys(backend))) == 2


def test_a_tool_that_is_made_anew_does_not_double_a_write_in_doubt(admin, backend, use):
    tool, chat = direct_booking_tool(admin, backend), admin.chat()
    backend.answer = json_answer({}, 504)
    use(chat, "book", TABLE)
    admin.delete(f"/tools/{tool['id']}")
    direct_booking_tool(admin, backend)

    use(chat, "book", TABLE)
    action = admin.items("/actions")[0]
    resent = admin.post(f"/actions/{action['id']}", json={"resolution": "resend"})

    assert (resent.status_code, len(backend.requests)) == (409, 1)
    assert admin.post(f"/actions/{action['id']}", json={"resolution": "done"}).is_success


def test_a_failed_write_of_a_deleted_tool_keeps_its_own_record(admin, backend, use):
    tool, chat = direct_booking_tool(admin, backend), admin.chat()
    backend.answer = json_answer({}, 422)
    use(chat, "book", TABLE)
    backend.answer = json_answer({})
    admin.delete(f"/tools/{tool['id']}")
    heir = direct_booking_tool(admin, backend, title="Book a room")

    use(chat, "book", TABLE)

    actions = [(each["title"], each["outcome"]) for each in admin.items("/actions")]
    assert actions == [("Book a room", "ok"), ("Book a table", "failed")]
    assert [each["tool_id"] for each in admin.items("/calls")] == [heir["id"], tool["id"]]


def test_an_end_tools_next_try_does_not_go_to_its_heir(server, admin, backend, model, later):
    ending = {"trigger": "conversation_end", "param_schema": []}
    tool, chat = booking_tool(admin, backend, **ending), admin.chat()
    backend.answer = json_answer({}, 429)
    model.will(says("Hello."))
    chat.say("Hello")
    chat.change(status="closed")
    eventually(lambda: chat.entries("tool_result"))
    admin.delete(f"/tools/{tool['id']}")
    booking_tool(admin, backend, **ending, endpoint_url=f"{backend.url}/other")

    with later(hours=1):
        server.run(retry_failed_end_tools(server.app.db))
        eventually(lambda: admin.items("/actions")[0]["needs_review"])

    assert {request.path for request in backend.requests} == {"/bookings"}


def test_an_approved_request_goes_to_its_renamed_tool(admin, backend, model):
    tool = booking_tool(admin, backend, approval="staff", send_context=False)
    model.will(calls(call("book", TABLE)), says("Booked."))
    chat = admin.chat()
    chat.say("For 2")
    rename(admin, tool, "book_table")
    booking_tool(admin, backend, endpoint_url=f"{backend.url}/other")

    assert decide(admin, admin.items("/approvals")[0]).is_success

    eventually(lambda: chat.texts("assistant"))
    assert [request.path for request in backend.requests] == ["/bookings"]


def test_a_call_that_waits_for_a_code_follows_its_tool(admin, backend, model, mailbox):
    tool, chat = direct_booking_tool(admin, backend, requires_verified=True), admin.chat()
    model.will(calls(call("book", TABLE)), says("Booked."))
    chat.say("For 2")
    rename(admin, tool, "book_table")
    direct_booking_tool(admin, backend, endpoint_url=f"{backend.url}/other")

    give_code(chat, mailbox)

    assert [request.path for request in backend.requests] == ["/bookings"]
    assert [kind for kind, _ in notices(chat)] == ["done"]
    done, waited = admin.items("/calls")
    assert (waited["wait"]["status"], waited["wait"]["next_call_id"]) == ("proven", done["id"])


def test_a_call_that_waits_for_a_code_ends_with_its_tool(admin, backend, model, mailbox):
    tool, chat = direct_booking_tool(admin, backend, requires_verified=True), admin.chat()
    model.will(calls(call("book", TABLE)), says("Sorry."))
    chat.say("For 2")
    admin.delete(f"/tools/{tool['id']}")
    direct_booking_tool(admin, backend)

    give_code(chat, mailbox)

    assert (backend.requests, [kind for kind, _ in notices(chat)]) == ([], ["not_done"])
    wait = admin.items("/calls")[0]["wait"]
    assert (wait["status"], wait["next_call_id"]) == ("proven", None)


def test_a_declined_repeat_under_a_new_slug_does_not_deny_the_first(admin, backend, model, use):
    tool, chat = direct_booking_tool(admin, backend), admin.chat()
    use(chat, "book", TABLE)
    rename(admin, tool, "book_table")
    model.will(calls(call("book_table", TABLE)))
    chat.say("Once more")

    chat.say("no")

    assert "second time" in notices(chat)[-1][1]
