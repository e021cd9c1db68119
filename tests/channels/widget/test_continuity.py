"""What a visitor wrote outlasts an expired sign-in, another page and another device."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from deskhand.channels.widget.tables import visitors
from tests.channels.widget.website import Shop
from tests.support.console import watched_page
from tests.support.scripted import call, calls
from tests.support.server import eventually, the_chat
from tests.support.shop import booking_tool, text_of
from tests.support.widget import Visitor, expire_visits, hashed, signed

pytestmark = pytest.mark.full


def jwt_of(name, **claims):
    return {"identifier": name, **signed(sub=name, name=name.title(), **claims)}


@contextmanager
def other_device(browser, server, shop):
    with watched_page(browser, server, None) as page:
        yield Shop(page, shop.backend, shop.widget)


def stored_visitors(server):
    return server.run(server.app.db.read(lambda conn: conn.execute(visitors.select()).all()))


def test_the_site_renews_an_expired_jwt_and_the_chat_goes_on(shop, server, admin):
    shop.chat(jwt_of("anna"), renews_with=jwt_of("anna", lasts=900))
    shop.log.first.evaluate("first => first.dataset.old = ''")
    expire_visits(server)

    shop.write("Still me")

    expect(shop.log).to_have_text(["Hi", "Hello.", "Still me", "Hello."])
    expect(shop.log.first).to_have_attribute("data-old", "")
    assert the_chat(admin).state()["contact"]["verified"]
    assert shop.page.evaluate("errors") == ["ended"]


def test_without_a_renewal_messages_wait_and_no_anonymous_chat_begins(shop, server, admin):
    shop.chat(jwt_of("anna"))
    expire_visits(server)

    shop.write("One")
    expect(shop.guest).to_be_visible()
    expect(shop.log).to_have_count(0)
    shop.write("Two")
    shop.type("Thr")
    shop.go(jwt_of("anna", lasts=-5), renews_with=jwt_of("anna", lasts=-5))
    expect(shop.guest).to_be_visible()
    expect(shop.unsent).to_have_text(["One", "Two"])
    assert shop.page.evaluate("errors") == ["refused", "ended", "refused"]
    shop.go(jwt_of("anna"))

    expect(shop.log).to_contain_text(["Hi", "One", "Two"])
    expect(shop.box).to_have_value("Thr")
    expect(shop.guest).to_be_hidden()
    assert the_chat(admin).texts("customer") == ["Hi", "One", "Two"]


def test_a_visitor_whose_jwt_has_expired_can_choose_to_be_a_guest(shop, admin):
    shop.go(jwt_of("anna", lasts=-5)).write("Hi")

    shop.guest.dblclick()
    expect(shop.box).to_have_value("Hi")
    assert admin.items("/conversations") == []
    shop.box.press("Enter")

    expect(shop.log).to_have_text(["Hi", "Hello."])
    assert not the_chat(admin).state()["contact"]["verified"]


def test_a_guests_chat_is_still_there_on_the_next_page(shop, admin):
    expired = jwt_of("anna", lasts=-5)
    shop.go(expired).guest.click()
    shop.write("Hi")
    expect(shop.log).to_have_count(2)

    shop.go(expired, renews_with=expired).guest.click()

    expect(shop.log).to_have_text(["Hi", "Hello."])
    shop.write("Again")
    expect(shop.log).to_have_count(4)
    assert the_chat(admin).texts("customer") == ["Hi", "Again"]


@pytest.mark.parametrize("then", ["guest", "signed in"])
def test_an_expired_jwt_sets_an_anonymous_chat_aside(shop, admin, then):
    shop.chat().go(jwt_of("anna", lasts=-5))
    expect(shop.guest).to_be_visible()
    shop.write("Waits")
    shop.type("Dra")
    shop.go()
    expect(shop.guest).to_be_visible()
    expect(shop.unsent).to_have_text(["Waits"])
    first = the_chat(admin)

    if then == "guest":
        shop.guest.click()
        expect(shop.log).to_have_text(["Hi", "Hello."])
        expect(shop.box).to_have_value(re.compile(r"Waits\s+Dra"))
    else:
        shop.page.evaluate("user => deskhand.setUser(user.identifier, user)", jwt_of("anna"))
        expect(shop.log).to_have_text(["Waits", "Hello."])
    assert first.texts("customer") == ["Hi"]


def test_a_wrong_signature_is_said_and_does_not_close_the_chat(shop):
    shop.go({"identifier": "anna", "identifier_hash": "wrong"})
    expect(shop.frame.get_by_text("you are writing as a guest")).to_be_visible()

    shop.write("Hi")

    expect(shop.log).to_have_text(["Hi", "Hello."])


@pytest.mark.parametrize(("identifier", "lasts"), [("ben", 600), ("ben", -5), (None, 600)])
def test_what_one_person_left_unsent_is_not_the_next_ones(shop, server, admin, identifier, lasts):
    shop.chat(jwt_of("anna"))
    expire_visits(server)
    shop.write("My secret")
    shop.type("My draft")

    shop.go(jwt_of("ben", lasts=lasts) | {"identifier": identifier})

    expect(shop.box).to_have_value("")
    expect(shop.frame.locator("main")).not_to_contain_text("My secret")
    assert the_chat(admin).texts("customer") == ["Hi"]


def test_a_renewal_in_one_tab_serves_the_other_and_keeps_its_draft(shop, server):
    shop.chat(jwt_of("anna"), renews_with=jwt_of("anna", lasts=900))
    other = shop.other_tab().go()
    other.type("Half a")
    expire_visits(server)

    shop.write("Still me")

    expect(other.log).to_have_text(["Hi", "Hello.", "Still me", "Hello."])
    expect(other.box).to_have_value("Half a")


@pytest.mark.parametrize("user", [None, hashed("anna")], ids=["anonymous", "signed in"])
def test_the_draft_and_an_unsent_message_move_on_to_the_next_page(shop, admin, user):
    shop.page.route("**/visitor", lambda route: route.abort())
    shop.go(user).write("First")
    shop.type("Second, half")
    shop.page.goto("about:blank")
    shop.page.unroute("**/visitor")

    shop.go(path="/cart")
    expect(shop.box).to_have_value("Second, half")
    if user:
        expect(shop.guest).to_be_visible()
        shop.page.evaluate("user => deskhand.setUser(user.identifier, user)", user)

    expect(shop.log).to_have_text(["First", "Hello."])
    assert the_chat(admin).state()["contact"]["verified"] == bool(user)
    shop.box.press("Enter")
    expect(shop.log).to_have_count(4)
    expect(shop.go(user).log).to_have_count(4)
    expect(shop.box).to_have_value("")


def test_signing_in_keeps_the_draft_and_signing_out_drops_it_in_every_tab(shop):
    shop.chat().type("Where is my")
    expect(shop.go(hashed("anna")).box).to_have_value("Where is my")
    shop.page.wait_for_function("() => JSON.stringify(localStorage).includes('anna')")
    other = shop.other_tab().go()
    other.type("Private")

    shop.page.evaluate("deskhand.reset(); deskhand.toggle('open')")

    for tab in (shop, other):
        expect(tab.box).to_have_value("")
        assert "anna" not in tab.page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_second_device_that_is_open_and_empty_follows(shop, browser, server):
    with other_device(browser, server, shop) as phone:
        with phone.page.expect_response(lambda response: response.url.endswith("/events")):
            phone.go(hashed("anna"))
        phone.type("Also")

        shop.chat(jwt_of("anna"))

        expect(phone.log).to_have_text(["Hi", "Hello."])
        expect(phone.box).to_have_value("Also")


def test_so_does_a_second_tab_of_an_anonymous_visitor(shop):
    other = shop.other_tab().go()
    other.type("Also")

    shop.chat()

    expect(other.log).to_have_text(["Hi", "Hello."])
    expect(other.box).to_have_value("Also")


def test_a_pressed_answer_leaves_one_line_as_a_typed_one_does(shop, server, admin, backend, model):
    booking_tool(admin, backend)
    model.will(*(calls(call("book", {"guests": guests})) for guests in (2, 3, 4)))
    shop.go(jwt_of("anna"), renews_with=jwt_of("anna", lasts=900))
    said = shop.frame.locator("#log .customer .text")
    no, yes = (shop.frame.get_by_role("button", name=name, exact=True) for name in ("No", "Yes"))
    shop.write("For 2")
    no.dblclick()
    shop.write("For 3")
    expect(shop.frame.locator(".card")).to_have_count(2)
    shop.write("no thanks")
    expect(shop.frame.locator(".outcome.not_done")).to_have_count(2)
    shop.write("For 4")
    expect(shop.frame.locator(".card")).to_have_count(3)
    expire_visits(server)
    yes.click()

    lines = ["For 2", "No", "For 3", "no thanks", "For 4", "Yes"]
    expect(said).to_have_text(lines)
    shop.page.reload()
    expect(said).to_have_text(lines)
    assert len(eventually(lambda: admin.items("/actions"))) == 1


@pytest.mark.parametrize("expires", [False, True])
def test_a_message_does_not_overtake_a_pressed_answer(shop, server, admin, backend, model, expires):
    booking_tool(admin, backend)
    model.will(calls(call("book", {"guests": 2})))
    shop.go(jwt_of("anna"), renews_with=jwt_of("anna", lasts=900)).write("For 2")
    no = shop.frame.get_by_role("button", name="No", exact=True)
    no.evaluate("""() => {
      const send = fetch, held = new Promise((go) => (window.go = go));
      window.sent = [];
      window.fetch = async (url, options) => {
        if (url.includes("/approvals/")) await held;
        sent.push(url);
        return send(url, options);
      };
    }""")
    if expires:
        expire_visits(server)

    no.click()
    shop.write("Thanks")
    expect(shop.unsent).to_have_text(["Thanks"])
    sent_first = shop.box.evaluate("() => (go(), [...sent])")

    assert [url for url in sent_first if url.endswith("/messages")] == []
    expect(shop.frame.locator("#log .customer .text")).to_have_text(["For 2", "No", "Thanks"])


def test_a_double_click_asks_for_a_person_once(shop, admin, model):
    shop.chat().frame.get_by_role("button", name="Talk to a person").dblclick()
    expect(shop.frame.get_by_text("A person from our team will answer.")).to_be_visible()

    the_chat(admin).change(owner="assistant")
    shop.write("Thanks")

    expect(shop.log.last).to_have_text("Hello.")
    assert the_chat(admin).texts("customer") == ["Hi", "/human", "Thanks"]
    assert "/human" not in text_of(model.requests[-1])


@pytest.mark.parametrize("user", [None, hashed("anna")], ids=["anonymous", "signed in"])
def test_erasure_clears_the_screen_and_stores_nothing_anew(shop, server, admin, user):
    shop.chat(user, renews_with=user)

    admin.delete(f"/contacts/{the_chat(admin).state()['contact']['id']}")

    expect(shop.frame.get_by_text("This chat has ended.")).to_be_visible()
    expect(shop.log).to_have_count(0)
    assert stored_visitors(server) == []
    assert not user or shop.page.evaluate("errors") == []
    shop.write("New")
    expect(shop.log).to_have_text(["New", "Hello."])
    assert the_chat(admin).state()["contact"]["verified"] == bool(user)


def test_a_page_that_missed_the_erasure_does_not_mix_two_conversations(shop, server, admin):
    shop.chat(hashed("anna"))
    shop.page.route("**/events", lambda route: route.abort())
    admin.delete(f"/contacts/{the_chat(admin).state()['contact']['id']}")
    Visitor(server, shop.widget, **hashed("anna")).say("New")

    with shop.page.expect_response("**/visitor"):
        shop.page.evaluate("deskhand.setUser('anna', user)")
    shop.page.unroute("**/events")

    expect(shop.log).to_have_text(["New", "Hello."])


def test_a_widget_that_is_switched_on_again_says_so_no_longer(shop, admin):
    shop.chat()
    path, notice = f"/channels/{shop.widget['id']}", shop.frame.get_by_text("not available")
    admin.patch(path, json={"enabled": False})
    the_chat(admin).send("Meanwhile", author="staff")
    expect(notice).to_be_visible()

    admin.patch(path, json={"enabled": True})

    expect(shop.log.last).to_have_text("Meanwhile")
    expect(notice).to_be_hidden()
