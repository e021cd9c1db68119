"""The inbox loses nothing that staff wrote, and shows nothing that is no longer so."""

import pytest
from playwright.sync_api import expect

from deskhand.accounts.tables import logins
from tests.support.console import watched_page
from tests.support.scripted import call, calls, says
from tests.support.server import PASSWORD, Chat, eventually
from tests.support.widget import Visitor, add_widget

LOSE_ANSWERS = """() => {
  const real = fetch;
  window.fetch = async (url, options) => {
    const response = await real(url, options);
    if (options?.method === "POST") throw new TypeError("lost");
    return response;
  };
}"""


def waiting(admin, text="Hello?", **contact):
    chat = admin.chat(contact or None)
    chat.change(owner="staff")
    chat.send(text)
    return chat


def opened(page, chat):
    page.goto(f"/console/inbox/{chat.id}")
    expect(page.locator("live-transcript .said").first).to_be_visible()
    return page.locator(".composer textarea")


def test_a_note_that_comes_again_is_stored_once(admin, console):
    chat, note = admin.chat(), {"text": "Careful", "client_id": "one"}
    for _ in range(2):
        console.submit(f"/inbox/{chat.id}/write", note | {"kind": "note"})

    assert admin.create(f"{chat.path}/notes", **note)["seq"] == 1
    assert admin.post(f"{chat.path}/notes", json=note | {"text": "Other"}).status_code == 409
    assert len(chat.entries()) == 1


def test_closing_does_not_settle_a_message_that_the_page_had_not_shown(admin, console):
    chat = waiting(admin)
    seen, latest = chat.send("Thanks"), chat.send("One more thing")

    assert console.submit(f"/inbox/{chat.id}/close", {"seen_seq": seen}).status_code == 409
    assert chat.state()["status"] == "open"
    assert f'name="seen_seq" value="{latest}"' in console.text(f"/inbox/{chat.id}/state")
    assert console.submit(f"/inbox/{chat.id}/close", {"seen_seq": latest}).status_code == 200


def test_the_list_quotes_the_customer_also_after_a_hand_back(admin, console, model):
    model.will(calls(call("turnOffAiMode", {"reason": "Not sure"})), says("We do."))
    chat = admin.chat()
    chat.say("Do you ship to Norway?")

    chat.change(owner="assistant")

    eventually(lambda: chat.texts("assistant"))
    assert "Norway" in console.text("/inbox/list", view="all")


@pytest.mark.full
def test_a_reply_that_a_widget_cannot_show_is_marked_for_as_long_as_that_holds(page, server, admin):
    widget = add_widget(admin)
    Visitor(server, widget).say("/human")
    chat, path = Chat(admin, admin.items("/conversations")[0]), f"/channels/{widget['id']}"
    chat.send("Seen", author="staff")
    admin.patch(path, json={"enabled": False})
    box, marks = opened(page, chat), page.locator(".said .trouble")
    expect(page.locator(".composer")).to_contain_text("This channel is switched off")

    box.fill("Unseen")
    box.press("Control+Enter")
    chat.send("By the API", author="staff")
    expect(marks).to_have_text(["Not delivered The channel is switched off."] * 2)

    admin.patch(path, json={"enabled": True})
    chat.send("Seen again", author="staff")
    expect(marks).to_have_count(0)
    expect(page.locator("#outage")).to_be_hidden()
    admin.delete(path)
    chat.send("Never", author="staff")
    expect(marks.last).to_contain_text("The channel was deleted.")


@pytest.mark.full
def test_an_erased_contact_leaves_a_colleagues_screen(page, browser, server, admin):
    chat = waiting(admin, "My secret", name="Zyxwanna", email="zyxwanna@example.com")
    with watched_page(browser, server, "operator") as colleague:
        opened(colleague, chat).fill("Dear Zyxwanna")
        opened(page, chat)

        page.get_by_role("button", name="Erase").click()

        expect(colleague.get_by_text("This conversation was erased")).to_be_visible()
        expect(colleague.locator(".items a")).to_have_count(0)
        left = colleague.content() + colleague.evaluate("JSON.stringify(sessionStorage)")
        assert "yxwanna" not in left and "My secret" not in left


@pytest.mark.full
@pytest.mark.parametrize("kind", ["Reply", "Note"])
def test_what_is_sent_again_after_a_lost_answer_and_a_reload_is_stored_once(page, admin, kind):
    chat = waiting(admin)
    box = opened(page, chat)
    page.locator(".kinds").get_by_text(kind).click()
    page.evaluate(LOSE_ANSWERS)
    box.fill("Once")
    box.press("Control+Enter")
    expect(page.locator(".composer")).to_contain_text("cannot be reached")

    page.reload()
    box.press("End")
    box.press_sequentially("x")
    box.press("Backspace")
    box.press("Control+Enter")
    expect(box).to_have_value("")
    assert [each.get("text") for each in chat.entries()].count("Once") == 1

    box.fill("Once")
    box.press("Control+Enter")
    expect(page.locator("live-transcript").get_by_text("Once")).to_have_count(2)


@pytest.mark.full
def test_each_conversation_keeps_its_draft_without_a_question(page, admin):
    first, second, asked = waiting(admin, name="Ann"), waiting(admin, name="Bob"), []
    page.on("dialog", lambda dialog: asked.append(dialog.type))
    box = opened(page, first)
    page.keyboard.type("nFor colleagues")

    page.locator(f"#conversation-{second.id}").click()
    expect(page.locator(".who")).to_contain_text("Bob")
    expect(box).to_have_value("")
    page.locator(f"#conversation-{first.id}").click()

    expect(box).to_have_value("For colleagues")
    expect(page.get_by_role("button", name="Add note")).to_be_visible()
    assert asked == []


@pytest.mark.full
def test_a_broken_connection_is_said_and_what_came_meanwhile_is_shown(page, server, admin):
    chat = waiting(admin)
    opened(page, chat)

    server.stop()
    try:
        expect(page.get_by_text("There is no connection")).to_be_visible()
    finally:
        server.start(int(server.url.rpartition(":")[2]))
    chat.send("Meanwhile")

    expect(page.locator("live-transcript")).to_contain_text("Meanwhile")
    expect(page.get_by_text("There is no connection")).to_be_hidden()


@pytest.mark.full
def test_the_playground_explains_a_handoff_and_offers_the_way_on(page, admin, model):
    model.will(calls(call("turnOffAiMode", {"reason": "Not sure"})), says("We do."))
    page.goto(f"/console/assistants/{admin.create('/assistants', name='Ada')['id']}")
    playground = page.locator("#playground")
    playground.get_by_label("Message").fill("Do you ship to Norway?")
    playground.get_by_label("Message").press("Enter")
    expect(playground).to_contain_text("has handed this conversation to staff")
    page.reload()

    playground.get_by_role("button", name="Hand back").click()

    expect(playground).to_contain_text("We do.")
    expect(playground).not_to_contain_text("has handed this conversation to staff")


@pytest.mark.full
@pytest.mark.parametrize("waits", [False, True], ids=["at once", "after the buttons changed"])
def test_a_double_click_acts_once(page, admin, model, waits):
    model.always(says("Hello."))
    chat, sent = admin.chat(), []
    chat.say("Hi")
    opened(page, chat)
    page.on("request", lambda each: each.method == "POST" and sent.append(each.url))

    for name in ("Take over", "Hand back", "Close", "Reopen"):
        button = page.locator(".talk > header").get_by_role("button", name=name)
        button.hover()
        page.mouse.down()
        page.mouse.up()
        if waits:
            expect(button).to_have_count(0)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        expect(button).to_have_count(0)
        page.keyboard.press("Enter")

    assert [url.rpartition("/")[2] for url in sent] == ["take-over", "hand-back", "close", "reopen"]


@pytest.mark.full
def test_after_an_ended_login_the_draft_is_sent_and_the_page_is_live_again(browser, server, admin):
    def sign_in(form):
        form.get_by_label("E-mail address").fill("admin@example.com")
        form.get_by_label("Password").fill(PASSWORD)
        form.get_by_label("Password").press("Enter")

    chat = waiting(admin)
    with watched_page(browser, server, None) as page:
        page.goto("/console/sign-in")
        sign_in(page)
        expect(page.locator("#places")).to_be_visible()
        box = opened(page, chat)
        box.fill("One moment")
        server.run(server.app.db.write(lambda conn: conn.execute(logins.delete())))
        chat.send("Meanwhile")
        expect(page.get_by_text("this page is no longer updated")).to_be_visible()

        box.press("Control+Enter")
        sign_in(page.get_by_role("dialog"))

        transcript = page.locator("live-transcript")
        expect(transcript.locator(".bubble")).to_have_text(["Hello?", "Meanwhile", "One moment"])
        chat.send("Thanks")
        expect(transcript).to_contain_text("Thanks")
        expect(page.locator("#offline")).to_be_hidden()


@pytest.mark.full
@pytest.mark.parametrize("slow", ["write", "state"])
@pytest.mark.parametrize(
    ("keys", "replies", "left"),
    [
        (["2", "Control+Enter"], ["1", "2"], ""),
        (["Control+Enter", "2"], ["1"], "2"),
        (["2", "Control+Enter", "3"], ["1"], "23"),
    ],
    ids=["pressed", "not pressed", "typed on"],
)
def test_a_reply_sent_while_the_last_is_under_way_goes_next(page, admin, slow, keys, replies, left):
    chat, held = waiting(admin), []
    box = opened(page, chat)
    page.route(f"**/{slow}", lambda route: held.append(route))
    box.fill("1")
    box.press("Control+Enter")
    expect(box).to_have_value("1" if slow == "write" else "")

    for key in keys:
        box.press(key)
    page.unroute(f"**/{slow}")

    expect(page.locator("live-transcript .bubble")).to_have_text(["Hello?", *replies])
    expect(page.locator(".composer")).not_to_have_attribute("aria-busy", "true")
    expect(box).to_have_value(left)
    assert chat.texts("staff") == replies
