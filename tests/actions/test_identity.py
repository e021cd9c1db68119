import re

import pytest

from deskhand.actions.email_verification import find_address
from deskhand.actions.grounding import find_ungrounded
from deskhand.conversations.conversation import ContactDetails
from deskhand.conversations.entries import Entry, Message
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.shop import booking_tool, notices, of_kind, order_tool

ANNA = {"identifier": "u-1", "email": "anna@example.com", "verified": True}
BOOK = calls(call("book", {"guests": 2, "email": "boss@example.com"}))


def test_bound_values_come_from_the_server_and_the_model_never_sees_them(admin, backend, model):
    bound = {"email": "contact.email", "shop": {"constant": "shop-77"}}
    booking_tool(admin, backend, bound=bound, approval="customer", send_chat_id=False)
    model.will(BOOK, says("Booked."))
    chat = admin.chat(ANNA)
    question = chat.say("For 2")[-1]["text"]
    chat.say("yes")

    assert backend.requests[0].json == {"guests": 2, "email": "anna@example.com", "shop": "shop-77"}
    assert ("anna@" in question, "shop-77" in question) == (True, False)
    assert not re.search("anna@|shop-77", str(model.requests))


@pytest.mark.parametrize("rule", [{"bound": {"email": "contact.email"}}, {"requires_verified": 1}])
def test_a_claim_proves_nothing(admin, backend, model, rule):
    booking_tool(admin, backend, **rule)
    model.will(BOOK, says("Please sign in."))

    entries = admin.chat(ANNA | {"verified": False}).say("For 2")

    assert (of_kind(entries, "tool_result", "outcome"), backend.requests) == (["refused"], [])


@pytest.mark.parametrize("rule", [{"bound": {"e": "contact.emial"}}, {"grounded": ["gests"]}])
def test_a_misspelt_rule_is_refused(admin, backend, rule):
    tool = booking_tool(admin, backend)
    refusal = admin.patch(f"/tools/{tool['id']}", json=rule)

    assert (refusal.status_code, refusal.json()["field"].split(".")[0]) == (422, *rule)


@pytest.mark.parametrize(
    ("value", "text", "grounded"),
    [
        ("5521", "order #5521.", True),
        ("5521", "order 55210", False),
        ("sn-48213", "(SN-48213)", True),
        ("48213", "SN-48213", False),
        (20, "at 20:00", False),
        ("24", "for 2, 4 pm", False),
        (12.5, "12,50 €", True),
        (-15, "refund 15", False),
        ("+493023125101", "call +49 30 2312-5101", True),
        ("+493023125101", "call +49 30 231251012", False),
        ("+380501234567", "050 123 45 67", True),
        ("+380501234567", "for 4 (050) 123-45-67, please", True),
        ("+380501234567", "00380 50 123 4567", True),
        ("+380501234567", "380501234567", True),
        ("0501234567", "+380 50 123 45 67", True),
        ("+493023125101", "+49 (0)30 / 231 251 01", True),
        ("+14155550123", "(415) 555.0123", True),
        ("+390612345678", "06 1234 5678", True),
        ("+380501234567", "050 123 45 68", False),
        ("+380501234567", "123 45 67", False),
        ("+380501234567", "+49 50 1234567", False),
        ("0501234567", "501234567", False),
        ("anna@example.com", "jo.anna@example.com", False),
        ("5521", "注文5521です", True),
        ("Anna Berg", "I'm anna  berg", True),
    ],
)
def test_a_value_must_appear_as_whole_tokens(value, text, grounded):
    log = [Entry(1, None, Message("customer", text))]
    ungrounded = find_ungrounded(["it"], {"it": value}, log, ContactDetails())
    assert ungrounded == ([] if grounded else ["it"])


def test_an_invented_value_becomes_a_question_and_an_echo_does_not_ground_it(admin, backend, model):
    order_tool(admin, backend, grounded=["id"])
    order_tool(admin, backend, slug="find")
    backend.answer = json_answer({"asked": "999", "orders": [5521, 5522]})
    steps = [("order_status", "999"), ("find", "999"), ("order_status", "999")]
    steps += [("order_status", "5522"), ("order_status", "77")]
    model.will(*(calls(call(tool, {"id": id})) for tool, id in steps), says("There."))

    outcomes = of_kind(admin.chat().say("Where is 77?"), "tool_result", "outcome")

    assert outcomes == ["invalid", "ok", "invalid", "ok", "ok"]


@pytest.mark.parametrize(
    ("contact", "text", "outcome"),
    [
        (None, "050 123 45 67", "ok"),
        ({"phone": "+380 50 123 45 67", "verified": True}, "My own number", "ok"),
        ({"phone": "+380501234567"}, "My own number", "invalid"),
    ],
)
def test_a_phone_number_is_grounded_in_any_notation_and_by_proof(
    admin, backend, model, contact, text, outcome
):
    schema = {"properties": {"id": {"type": "string", "pattern": r"^\+[1-9]\d{7,14}$"}}}
    order_tool(admin, backend, param_schema=None, parameters=schema, grounded=["id"])
    model.will(calls(call("order_status", {"id": "+380501234567"})), says("There."))

    assert of_kind(admin.chat(contact).say(text), "tool_result", "outcome") == [outcome]


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (422, {"detail": "No table for Anna@Example.com (u-1) at shop-77"}),
        (422, {"detail": "No table", "input": {"email": "anna@example.com", "who": "u-1"}}),
        (404, "No table at /b?email=anna%40example.com&shop=shop-77"),
        (200, {"error": "No table for anna@example.com"}),
        (200, {"note": "No table by the window", "guest": {"mail": "anna@example.com"}}),
    ],
)
def test_an_echo_of_a_bound_value_is_hidden_from_the_model(admin, backend, model, status, body):
    bound = {"email": "contact.email", "who": "contact.identifier", "shop": {"constant": "shop-77"}}
    booking_tool(admin, backend, bound=bound)
    backend.answer = json_answer(body, status)
    model.will(BOOK, says("There."))
    chat = admin.chat(ANNA)
    chat.say("For 2")
    chat.say("yes")

    assert "No table" in str(model.requests)
    assert not re.search("anna(@|%40)|u-1|shop-77", str(model.requests), re.IGNORECASE)
    assert "anna" in admin.items("/calls")[0]["attempts"][0]["response"]["body"].lower()


def test_hiding_costs_no_fact_and_a_template_shows_what_the_admin_wants(admin, backend, model):
    bound = {"n": "contact.id", "state": "open", "email": "contact.email"}
    order_tool(admin, backend, bound=bound)
    order_tool(admin, backend, bound=bound, slug="mine", response_template="Sent to {{ r.to }}")
    link = "https://a.example/?anna@example.com"
    order = {"n": 1, "left": 1, "state": "open", "to": "anna@example.com", "link": link}
    backend.answer = json_answer(order)
    model.will(calls(call("order_status", {"id": "7"})), calls(call("mine", {"id": "7"})))
    model.will(says("There."))

    assert of_kind(admin.chat(ANNA).say("Where?"), "tool_result", "text") == [
        f'{{"n":"[hidden]","left":1,"state":"open","to":"[hidden]","link":"{link}"}}',
        "Sent to anna@example.com",
    ]


class TestByCode:
    @pytest.fixture
    def server_settings(self, mailbox):
        return mailbox.settings

    @pytest.fixture
    def chat(self, admin, backend, model):
        booking_tool(admin, backend, requires_verified=True, bound={"email": "contact.email"})
        model.will(BOOK)
        chat = admin.chat({"identifier": "u-1", "phone": "+4930123"})
        assert "e-mail address" in chat.say("For 2")[-1]["text"]
        return chat

    def code(self, chat, mailbox, text="It's Anna@example.com."):
        assert "code to anna@example.com" in chat.say(text)[-1]["text"]
        assert mailbox.mails[-1]["To"] == "anna@example.com"
        return re.search(r"\d{6}", mailbox.mails[-1].get_content())[0]

    @pytest.mark.parametrize(
        ("address", "gap"), [("anna@example.com", ""), ("anna at example dot com", " ")]
    )
    def test_the_right_code_proves_the_address_alone(
        self, chat, mailbox, backend, model, address, gap
    ):
        code = gap.join(self.code(chat, mailbox, address))
        model.will(says("Booked."))

        assert "Please confirm" in chat.say(f"The code is {code}")[-1]["text"]
        assert chat.say("yes")[-1]["text"] == "Booked."
        assert [kind for kind, _ in notices(chat)] == ["done"]

        (sent,) = backend.requests
        assert sent.json["email"] == sent.headers["X-Chatwoot-Contact-Email"] == "anna@example.com"
        assert sent.headers["X-Chatwoot-Contact-Inbox-Verified"] == "true"
        assert "X-Chatwoot-Contact-Phone" not in sent.headers
        assert "X-Deskhand-Contact-Identifier" not in sent.headers
        assert code not in str(model.requests)

    def test_a_start_tool_that_lacked_the_address_runs_before_the_models_next_step(
        self, admin, mailbox, backend, model
    ):
        order_tool(admin, backend, requires_verified=True)
        booking_tool(admin, backend, trigger="conversation_start", bound={"to": "contact.email"})
        model.will(calls(call("order_status", {"id": "7"})), says("Shipped."), says("Bye."))
        chat = admin.chat()
        chat.say("Where is order 7?")

        assert chat.say(self.code(chat, mailbox))[-1]["text"] == "Shipped."
        chat.say("Thanks")
        assert [request.path for request in backend.requests] == ["/bookings", "/orders/7"]

    def test_the_code_does_not_revive_what_was_taken_back(self, admin, chat, mailbox, model):
        code = self.code(chat, mailbox)
        model.will(says("All right."), says("Anything else?"))
        chat.say("Forget the table")

        assert chat.say(code)[-1]["text"] == "Anything else?"
        assert admin.items("/approvals") == []

    def test_five_wrong_tries_end_it(self, chat, mailbox):
        code = self.code(chat, mailbox)
        for offset in range(1, 6):
            chat.say(f"{(int(code) + offset) % 10**6:06}")

        assert "no longer valid" in chat.say(code)[-1]["text"]
        assert not chat.state()["contact"]["verified"]

    @pytest.mark.parametrize("minutes", [11, -60])
    def test_it_expires_also_if_the_clock_is_set_back(self, chat, mailbox, later, minutes):
        code = self.code(chat, mailbox)

        with later(minutes=minutes):
            assert "no longer valid" in chat.say(code)[-1]["text"]

    def test_codes_are_rate_limited(self, chat, mailbox):
        for _ in range(3):
            self.code(chat, mailbox)

        assert "can't send a code" in chat.say("anna@example.com")[-1]["text"]
        assert len(mailbox.mails) == 3

    def test_a_mail_server_that_fails_is_named_to_staff(self, chat, mailbox):
        mailbox.refusing = True
        entries = chat.say("anna@example.com")

        assert "451" in of_kind(entries, "note", "text")[0]
        assert "can't send a code" in entries[-1]["text"]


@pytest.mark.parametrize(
    "said",
    [
        "write to me at anna dot berg at example dot com",
        "anna punkt berg ät example punkt com",
        "anna крапка berg собачка example крапка com",
        "es anna punto berg arroba example punto com",
        "oui et c'est anna point berg arobase example point com",
        "anna punto berg chiocciola example punto com",
        "anna ponto berg arroba example ponto com",
        "anna punt berg apenstaartje example punt com",
        "Anna kropka Berg małpa example kropka com",
        "anna nokta berg et example nokta com",
    ],
)
def test_an_address_can_be_spoken_in_each_language(said):
    assert find_address(said) == "anna.berg@example.com"
