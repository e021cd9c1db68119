"""How far a visitor has seen their chat, and the link that leads back to it."""

from datetime import timedelta

import time_machine

from deskhand.base import clock
from deskhand.channels.widget.links import LINK_LIFETIME
from tests.support.scripted import says
from tests.support.server import Chat
from tests.support.widget import Visitor, add_widget, hashed, link_to, seen_in, with_link

SHOP = "https://shop.example"


def newest_chat(admin):
    return Chat(admin, admin.items("/conversations")[0])


def test_a_report_and_a_message_say_how_far_the_visitor_has_seen(server, admin):
    visitor = Visitor(server, add_widget(admin))
    assert visitor.http.post("seen", json={"seq": 5}).status_code == 204
    visitor.say("/human")
    chat = newest_chat(admin)
    first, second, third = (chat.send(text, author="staff") for text in "abc")

    def seen_after_report(seq):
        visitor.http.post("seen", json={"seq": seq}).raise_for_status()
        return seen_in(server, chat)

    assert seen_in(server, chat) == 0
    assert [seen_after_report(first), seen_after_report(1)] == [first, first]
    last = visitor.send("Thanks", seen_seq=second).json()["seq"]
    assert seen_in(server, chat) == second < third
    assert seen_after_report(10**6) == last


def test_a_link_opens_that_one_chat_until_it_expires_or_is_erased(server, admin, model):
    model.always(says("Hello."))
    widget = add_widget(admin, allowed_origins=["https://*.example.org", SHOP])
    Visitor(server, widget).say("Mine")
    link = link_to(server, newest_chat(admin))
    contact = newest_chat(admin).state()["contact"]["id"]
    Visitor(server, widget).say("Another's")
    holder = with_link(server, link)
    expired = {"shows": "link_expired", "website": SHOP}

    page = admin.get(link)
    assert page.headers["content-security-policy"].endswith("frame-ancestors 'none'")
    assert "Mine" not in page.text
    assert holder.http.get("link").json()["shows"] == "chat"
    assert holder.say("From my phone")["text"] == "Hello."
    with holder.events() as events:
        texts = (data["text"] for name, data in events if name == "message")
        assert [next(texts) for _ in range(3)] == ["Mine", "Hello.", "From my phone"]

    elsewhere = add_widget(admin)["preview_url"].replace("preview", f"chat#{link.split('#')[1]}")
    sealed = f"{link.split('#')[0]}#{server.app.vault.seal({'chat': 1})}"
    for wrong in (link[:-3], link.split("#")[0] + "#", elsewhere, sealed):
        assert with_link(server, wrong).send("Hi").status_code == 401
    with time_machine.travel(clock.now() + LINK_LIFETIME - timedelta(minutes=1)):
        assert holder.send("Still").status_code == 202
    with time_machine.travel(clock.now() + LINK_LIFETIME):
        assert holder.send("Late").status_code == 401
        assert holder.http.get("link").json() == expired
    admin.delete(f"/contacts/{contact}").raise_for_status()
    assert holder.http.get("link").json() == expired


def test_a_signed_in_visitors_link_only_points_to_an_allowed_website(server, admin, model):
    model.always(says("Hello."))
    widget = add_widget(admin, allowed_origins=[SHOP, "https://*.example.org"])

    def link_of(name, website):
        Visitor(server, widget, **hashed(name)).send("Hi", website=website).raise_for_status()
        return with_link(server, link_to(server, newest_chat(admin)))

    def signpost(holder):
        answer = holder.http.get("link").json()
        return answer["shows"], answer["website"]

    anna = link_of("anna", "https://app.example.org")
    assert signpost(anna) == ("link_sign_in", "https://app.example.org")
    assert signpost(link_of("ben", "https://other.test/.example.org")) == ("link_sign_in", SHOP)
    assert anna.send("Hi").status_code == 401
    assert [anna.http.get(path).status_code for path in ("events", "files/x")] == [401, 401]

    admin.patch(f"/channels/{widget['id']}", json={"config": {"allowed_origins": []}})
    assert signpost(anna) == ("link_sign_in", None)
    admin.patch(f"/channels/{widget['id']}", json={"enabled": False})
    page = anna.http.get("chat", headers={"Accept-Language": "de"})
    assert (page.status_code, "Der Chat ist gerade nicht verfügbar." in page.text) == (404, True)
