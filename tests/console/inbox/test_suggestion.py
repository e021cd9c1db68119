import pytest
from playwright.sync_api import expect

from tests.support import knowledge
from tests.support.console import MARKUP
from tests.support.orders import Orders, cancel
from tests.support.scripted import call, calls, fails, says
from tests.support.shop import Gate

pytestmark = pytest.mark.full


def test_staff_get_a_draft_with_its_sources_and_lose_nothing_they_typed(
    page, admin, backend, model
):
    orders = Orders(admin, backend)
    orders.add_cancel()
    document = knowledge.add(admin, title=MARKUP, text="Pending orders can be cancelled.")
    chat = orders.annas_chat()
    chat.say("/human Please cancel order 1.")
    page.goto(f"/console/inbox/{chat.id}")
    box, panel = page.locator("textarea"), page.locator("#suggestion")
    button = page.get_by_role("button", name="Suggest a reply")

    search = call("searchKnowledge", {"query": "cancel pending orders"})
    model.will(calls(search, call("get_order", {"id": "1"}), cancel("1")), says("I can do that."))
    page.keyboard.press("s")
    expect(box).to_have_value("I can do that.")
    expect(box).to_be_focused()
    expect(panel).to_contain_text("“Cancel order” was not carried out")
    link = panel.get_by_role("link", name=MARKUP)
    expect(link).to_have_attribute("href", f"/console/knowledge/{document['id']}")
    with page.expect_popup() as opened:
        panel.get_by_role("link", name="Get order").click()
    expect(opened.value.locator("main")).to_contain_text("For a suggested reply")

    model.will(says("Another try."), fails(401))
    button.click()
    expect(box).to_have_value("Another try.")
    button.click()
    expect(panel).to_contain_text("The assistant could not suggest a reply.")

    model.will(gate := Gate(says("It is pending.")))
    button.dblclick()
    expect(panel).to_contain_text("drafting")
    box.fill("Hello Anna,")
    gate.open()
    expect(panel).to_contain_text("It is pending.")
    expect(box).to_have_value("Hello Anna,")
    panel.get_by_role("button", name="Add to my reply").click()
    assert chat.texts("staff") == []
    box.press("Control+Enter")
    expect(panel).to_be_hidden()
    assert chat.texts("staff") == ["Hello Anna,\n\nIt is pending."]
