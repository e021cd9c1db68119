import re

import pytest
from playwright.sync_api import expect

from deskhand.conversations import inbox
from deskhand.conversations.sentences import ENGLISH
from tests.support.console import MARKUP, Console
from tests.support.loopback import Answer, json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually, server_sent_events
from tests.support.shop import booking_tool, direct_booking_tool
from tests.support.widget import add_widget

pytestmark = pytest.mark.slow

NOTE = [{"name": "note", "type": "string", "description": "A wish"}]


def book(slug="book"):
    return calls(call(slug, {"note": MARKUP}))


def waiting(console):
    return re.findall(
        r'<li><a href="/console/inbox/([\w-]+)', console.text("/inbox", view="waiting")
    )


def news(console):
    with console.stream("GET", "/inbox/events") as response:
        return next(server_sent_events(response))[1]


def test_an_approval_waits_for_staff_even_if_closed(server, console, admin, backend, model):
    booking_tool(admin, backend, approval="staff", param_schema=NOTE)
    model.will(book(), says("Booked."))
    first, chat, last = admin.chat(), admin.chat(), admin.chat()
    first.say("/human")
    chat.say("Book")
    last.say("/human")
    chat.change(status="closed")
    [approval] = admin.items("/approvals")
    path, yes = f"/actions/approvals/{approval['id']}", {"decision": "approve"}

    assert waiting(console) == [first.id, chat.id, last.id]
    told = news(console)
    assert (told["waiting"], told["newest"][1]["conversation"]) == (3, chat.id)
    for page in ("/actions", f"/actions/in/{chat.id}", f"/inbox/{chat.id}/entries"):
        assert "Note: &lt;img" in console.text(page)
    with Console(server, account_id=server.add_account("other@example.org")[0]) as other:
        assert other.submit(path, yes).status_code == 404
        assert "Book a table" not in other.text("/actions")
    with Console(server, "operator") as operator:
        assert [operator.submit(path, yes).status_code for _ in range(2)] == [200, 409]

    eventually(lambda: chat.texts("assistant"))
    assert len(backend.requests) == 1
    assert waiting(console) == [first.id, last.id]
    assert "Approved by Test operator" in console.text(f"/inbox/{chat.id}/entries")


def test_an_unknown_outcome_waits_until_it_is_settled(console, admin, backend, model):
    direct_booking_tool(admin, backend, param_schema=NOTE)
    backend.answer = Answer(status=504)
    model.will(book(), says("Done."))
    chat = admin.chat()
    chat.say("Book")
    [action] = admin.items("/actions")
    assert waiting(console) == [chat.id]
    chat.say("/human")
    assert (waiting(console), news(console)["waiting"]) == ([chat.id], 1)
    chat.change(status="closed")
    assert "Send again" in console.text(f"/actions/in/{chat.id}")

    console.submit(f"/actions/{action['id']}/settle", {"resolution": "not_done"})

    assert waiting(console) == []
    assert "marked book as not done" in console.text(f"/inbox/{chat.id}/entries")
    assert "Settled by Test admin" in console.text("/actions")


def test_a_decision_keeps_its_place_across_pages(console, admin, backend, model):
    booking_tool(admin, backend, approval="staff", param_schema=NOTE)
    model.will(book(), book())
    assistant = admin.create("/assistants", name="Ada")["id"]
    chats = [admin.chat(assistant_id=assistant) for _ in range(inbox.PAGE_SIZE + 1)]
    for chat in chats:
        chat.say("Book" if chat in chats[-2:] else "/human")

    cursor = re.search(r"cursor=([\d-]+)", console.text("/inbox", view="waiting"))[1]
    rest = console.text("/inbox", view="waiting", cursor=cursor)

    assert waiting(console) == [chat.id for chat in chats[:-1]]
    assert [chat for chat in chats if chat.id in rest] == chats[-1:]


def test_staff_answer_for_the_customer_only_in_the_playground(console, admin, backend, model):
    booking_tool(admin, backend, approval="customer", param_schema=NOTE)
    booking_tool(admin, backend, approval="staff", param_schema=NOTE, slug="big", title="Big")
    model.will(book(), book(), book("big"))
    chat = admin.chat()
    chat.say("Book")
    playground = f"/assistants/{chat.created['assistant_id']}/playground"
    trial = console.submit(playground, {"text": "Book"}).json()["conversation"]
    eventually(lambda: ">Yes<" in console.text(f"/actions/in/{trial}"))
    real, played = (f"/actions/approvals/{each['id']}" for each in admin.items("/approvals"))

    assert "<button" not in console.text(f"/actions/in/{chat.id}")
    assert console.submit(real, {"decision": "approve"}).status_code == 403
    assert console.submit(played, {"decision": "approve"}).status_code == 200
    eventually(lambda: ">Approve<" in console.text(f"/actions/in/{trial}"))
    assert (waiting(console), news(console)["waiting"]) == ([], 0)
    assert ">Approve<" not in console.text("/actions")


def test_the_editor_offers_every_sentence_and_explains_its_places(console, admin):
    page = console.text(f"/assistants/{admin.create('/assistants', name='Ada')['id']}")
    fields = dict(re.findall(r'name="sentences\.(\w+)"(.*?)</p>', page, re.S))

    assert fields.keys() == ENGLISH.keys()
    for key, wording in ENGLISH.items():
        explained = re.findall(r"<code>(\{\w+\})</code>", fields[key])
        assert set(explained) == set(re.findall(r"\{\w+\}", wording))


@pytest.mark.full
def test_a_customer_confirms_and_staff_approve_and_settle(page, admin, backend, model):
    receipt = "Booking {{ response.id }} is made."
    booking_tool(admin, backend, approval="customer", param_schema=NOTE, receipt_template=receipt)
    booking_tool(admin, backend, approval="staff", param_schema=NOTE, slug="refund", title="Refund")
    backend.answer = json_answer({"id": "B-7"})
    model.will(book(), says("More?"), book("refund"), says("Refunded."))
    page.goto(add_widget(admin)["preview_url"])
    frame = page.frame_locator("iframe")
    box, yes = frame.get_by_label("Your message"), frame.get_by_role("button", name="Yes")

    expect(box).to_be_focused()
    box.fill("Book")
    box.press("Enter")
    expect(frame.locator(".card")).to_contain_text(f"Note: {MARKUP}")
    page.reload()
    yes.click()
    expect(frame.get_by_text("Booking B-7 is made.")).to_be_visible()
    page.reload()
    expect(frame.get_by_text("More?")).to_be_visible()
    expect(yes).to_have_count(0)

    backend.answer = Answer(status=504)
    box.fill("Refund")
    box.press("Enter")
    expect(frame.get_by_text("is waiting for a colleague")).to_be_visible()
    page.goto("/console/inbox")
    expect(page.locator("#unread")).to_have_text("1")
    page.locator(".items a").click()
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("button", name="Send again")).to_be_visible()
    page.get_by_role("link", name="Actions").click()
    page.get_by_role("button", name="Done", exact=True).click()
    expect(page.get_by_text("Settled by Test admin")).to_be_visible()
    expect(page.locator("#unread")).to_be_hidden()
    assert len(backend.requests) == 2
