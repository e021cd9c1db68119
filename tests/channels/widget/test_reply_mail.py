"""At night the widget takes an address, to which staff's unseen replies are mailed."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from deskhand.assistants.timers import run_timers
from tests.support.scripted import call, calls, says
from tests.support.server import Chat, eventually
from tests.support.shop import booking_tool
from tests.support.widget import Visitor, add_widget, signed

HOURS = {"timezone": "UTC", "opening_hours": {"mon": ["09:00-17:00"]}}
OPENING = datetime(2026, 10, 26, 9, tzinfo=UTC)
OFFER = "If you would like our reply by e-mail, write your e-mail address here."


@pytest.fixture
def server_settings(mailbox):
    return mailbox.settings | {"reply_mail_delay_seconds": 0}


@pytest.fixture
def clock():
    with time_machine.travel(OPENING - timedelta(hours=7)) as traveller:
        yield traveller


class Visit:
    """A visitor who has asked for a person."""

    def __init__(self, server, mailbox, *before, **user):
        self.server, self.mailbox = server, mailbox
        self.visitor = Visitor(server, add_widget(server.admin, HOURS), **user)
        for text in (*before, "/human"):
            self.visitor.send(text)
            self.server.settle()
        self.chat = Chat(server.admin, server.admin.items("/conversations")[0])

    def say(self, text):
        """Send a message, and return all that the visitor is told after it."""
        seq = self.visitor.send(text).json()["seq"]
        self.server.settle()
        return [each["text"] for each in self.chat.entries("message") if each["seq"] > seq]

    def reply(self, text):
        seq = self.chat.send(text, author="staff")
        self.server.settle()
        return seq

    @property
    def code(self):
        return re.search(r"\d{6}", self.mailbox.mails[0].get_content())[0]

    def confirm(self):
        self.say("anna@example.com")
        told = self.say(self.code)
        self.mailbox.mails.clear()
        return told


@pytest.fixture
def visit(clock, server, mailbox):
    return Visit(server, mailbox)


def test_an_unseen_reply_is_mailed_once_with_a_link_to_the_chat(visit, clock, model, mailbox):
    assert visit.chat.texts("system")[-1] == OFFER
    model.will(says("Behind the house."))
    assert visit.say("Where do I park?") == ["Behind the house."]
    clock.shift(timedelta(hours=2))
    (thanks,) = visit.confirm()
    assert thanks.endswith("we will send the reply to anna@example.com.")
    assert visit.chat.state()["waiting_since"]

    clock.move_to(OPENING)
    visit.reply("Your refund is on its way. {link}")
    visit.reply("It takes three days.")

    first, second = (mail.get_content() for mail in mailbox.mails)
    assert mailbox.mails[0]["To"] == "anna@example.com"
    assert "Your refund is on its way. {link}" in first
    assert "three days" in second
    assert "refund" not in second
    address, _, secret = re.search(r"http\S+", first)[0].partition("#")
    visit.visitor.http.headers["Authorization"] = f"Bearer link.{secret}"
    assert visit.visitor.http.get(address).status_code == 200
    with visit.visitor.events() as events:
        assert next(data for name, data in events if name == "message")["text"] == "/human"
    assert "mailed to anna@example.com" in visit.chat.entries("note")[-1]["text"]


def test_nothing_is_mailed_before_the_address_is_confirmed(visit, mailbox):
    visit.say("My address is anna@example.com")
    visit.reply("Your refund is on its way.")
    wrong = f"{(int(visit.code) + 1) % 10**6:06}"
    assert visit.say(wrong) == ["That code is not right. Please try again."]
    assert len(mailbox.mails) == 1

    visit.say(visit.code)

    assert "Your refund is on its way." in mailbox.mails[1].get_content()


def test_replies_wait_for_the_delay_and_a_seen_one_is_left_out(visit, server, mailbox):
    visit.confirm()
    server.app.settings.__dict__["reply_mail_delay_seconds"] = 1
    seen = visit.chat.send("Good morning.", author="staff")
    visit.visitor.http.post("seen", json={"seq": seen}).raise_for_status()
    visit.chat.send("Your refund is on its way.", author="staff")
    visit.reply("It takes three days.")

    (mail,) = mailbox.mails
    assert "Your refund is on its way.\n\nIt takes three days." in "\n".join(
        mail.get_content().splitlines()
    )
    assert "Good morning." not in mail.get_content()


@pytest.mark.slow
def test_a_mail_server_that_is_down_gets_the_mail_later(visit, mailbox):
    visit.confirm()
    mailbox.refusing = True
    visit.chat.send("Your refund is on its way.", author="staff")
    eventually(lambda: mailbox.refused)

    mailbox.refusing = False
    visit.server.settle()

    assert len(mailbox.mails) == 1


def test_a_proven_address_needs_no_code(clock, server, mailbox):
    visit = Visit(server, mailbox, **signed(sub="u-1", email="anna@example.com"))
    assert visit.chat.texts("system")[-1].endswith("send the reply to anna@example.com.")

    visit.reply("Your refund is on its way.")

    assert [mail["To"] for mail in mailbox.mails] == ["anna@example.com"]


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("Under which e-mail address did you order?", "anna@example.com"),
        ("Hello.", "anna@example.com, and where is my order?"),
        ("Hello.", "Please send the invoice to my colleague bob@example.com"),
        ("Hello.", "Order 4821, anna@example.com"),
    ],
)
def test_an_address_that_may_be_for_the_model_reaches_it_too(visit, model, asked, answer):
    model.will(says(asked), says("It left today."))
    visit.say("About my order")

    sent, reply = visit.say(answer)

    assert "six-digit code" in sent
    assert reply == "It left today."


def test_the_offer_never_comes_between_a_question_and_its_yes(
    clock, server, admin, mailbox, model, backend
):
    booking_tool(admin, backend, approval="customer")
    clock.move_to(OPENING + timedelta(hours=7))
    visit = Visit(server, mailbox)
    assert OFFER not in visit.chat.texts("system")
    clock.shift(timedelta(hours=2))
    model.will(calls(call("book", {"guests": 2})), says("See you."))

    (question,) = visit.say("A table for 2, please")

    assert question.startswith("Please confirm")
    assert visit.say("yes")[-2:] == ["See you.", OFFER]
    assert len(backend.requests) == 1


@pytest.mark.parametrize("server_settings", [{}])
def test_without_a_mail_server_there_is_no_offer(visit):
    (notice,) = visit.chat.texts("system")
    assert notice.startswith("I have passed this on")


@pytest.mark.slow
def test_a_bound_address_is_named_to_the_visitor_and_not_to_the_model(
    clock, server, admin, mailbox, model, backend
):
    booking_tool(admin, backend, bound={"email": "contact.email"})
    visit = Visit(server, mailbox, **signed(sub="u-1", email="anna@example.com"))
    model.will(says("Behind the house."))

    visit.say("Where do I park?")

    assert "anna@example.com" in visit.chat.texts("system")[-1]
    assert "anna@example.com" not in json.dumps(model.requests[-1])
    assert "mailed to their proven address" in json.dumps(model.requests[-1])


@pytest.mark.slow
def test_a_request_beside_the_code_is_answered(visit, model):
    visit.say("anna@example.com")
    model.will(says("For which day?"))

    thanks, reply = visit.say(f"{visit.code} and a table for 4")

    assert ("is confirmed" in thanks, reply) == (True, "For which day?")
    assert visit.code not in json.dumps(model.requests[-1])


@pytest.mark.slow
def test_a_mistyped_address_is_replaced_also_after_opening(visit, clock, mailbox):
    visit.say("anna@exmaple.com")
    mailbox.mails.clear()
    clock.move_to(OPENING)

    assert visit.confirm()[0].endswith("send the reply to anna@example.com.")


@pytest.mark.slow
def test_an_expired_code_can_be_renewed_after_staff_have_stepped_in(visit, clock, mailbox):
    visit.say("anna@example.com")
    clock.move_to(OPENING)
    visit.chat.change(owner="staff")
    assert "address again" in visit.say(visit.code)[0]
    mailbox.mails.clear()

    assert visit.confirm()[0].endswith("send the reply to anna@example.com.")


@pytest.mark.slow
@pytest.mark.parametrize("then", ["/human", "hours pass", "staff step in"])
def test_an_address_for_replies_sets_off_no_call_that_was_left_behind(
    clock, server, admin, mailbox, model, backend, then
):
    booking_tool(admin, backend, approval="none", requires_verified=True)
    model.will(calls(call("book", {"guests": 2})))
    before = ["A table for 2"] if then == "/human" else []
    visit = Visit(server, mailbox, *before)
    assert visit.chat.texts("system")[-1] == OFFER
    if not before:
        visit.say("A table for 2")
    if then == "hours pass":
        clock.shift(timedelta(hours=3))
    if then == "staff step in":
        visit.chat.change(owner="staff")

    assert "send the reply to anna@example.com." in visit.confirm()[0]

    assert (backend.requests, len(visit.chat.entries("tool_call"))) == ([], 1)


@pytest.mark.slow
def test_a_visitor_who_waits_at_closing_time_gets_the_offer(clock, server, mailbox):
    clock.move_to(OPENING + timedelta(hours=7, minutes=58))
    visit = Visit(server, mailbox)

    clock.shift(timedelta(minutes=2))
    server.run(run_timers(server.app.db))

    visit.server.settle()
    assert visit.chat.texts("system")[1:] == [OFFER]


@pytest.mark.slow
def test_the_code_frees_a_start_tool_once(clock, server, admin, mailbox, model, backend):
    booking_tool(admin, backend, trigger="conversation_start", bound={"email": "contact.email"})
    model.always(says("Hello."))
    visit = Visit(server, mailbox, "Hi")
    assert backend.requests == []

    visit.confirm()
    assert [each.json["email"] for each in backend.requests] == ["anna@example.com"]

    assert visit.say("Where do I park?") == ["Hello."]
    assert len(backend.requests) == 1


@pytest.mark.slow
def test_a_fuller_sign_in_frees_a_start_tool_once(server, admin, model, backend):
    booking_tool(admin, backend, trigger="conversation_start", bound={"email": "contact.email"})
    model.always(says("Hello."))
    widget = add_widget(admin)
    Visitor(server, widget, **signed(sub="u-1")).say("Hi")
    visitor = Visitor(server, widget, **signed(sub="u-1", email="anna@example.com"))

    for text in ("And now?", "Thanks"):
        visitor.say(text)

    assert len(admin.items("/conversations")) == 1
    assert [each.json["email"] for each in backend.requests] == ["anna@example.com"]
