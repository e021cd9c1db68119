"""A suggested reply: the assistant reads for staff under a turn's checks, and changes nothing."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import knowledge
from tests.support.loopback import json_answer
from tests.support.orders import LIMIT, Orders, cancel, identify
from tests.support.scripted import call, calls, fails, says
from tests.support.shop import Gate

OWN_ORDER = {"require": "response.customer_id == vars.customer_id", "message": "Not their order."}


@pytest.fixture
def orders(admin, backend):
    return Orders(admin, backend)


def get_order(id):
    return call("get_order", {"id": id})


def with_staff(chat, text="Where is my order 1?"):
    chat.change(owner="staff")
    chat.send(text)
    return chat


def suggest(chat, client=None):
    response = (client or chat.client).post(f"{chat.path}/suggestion")
    assert response.status_code == 200, response.text
    return response.json()


def refusal(chat, client=None):
    response = (client or chat.client).post(f"{chat.path}/suggestion")
    return response.status_code, response.json()["detail"]


def results(request):
    return [each["content"] for each in request["messages"] if each["role"] == "tool"]


def skipped(suggestion):
    return {each["tool"]: each["reason"] for each in suggestion["skipped"]}


def test_it_reads_names_its_sources_and_leaves_the_conversation_as_it_was(
    server, admin, model, orders
):
    document = knowledge.add(admin, title="Shipping", text="Pending orders ship in two days.")
    orders.change(orders.get, rules=[OWN_ORDER], grounded=["id"])
    orders.orders["2"] |= {"next": "1"}
    model.will(calls(call("turnOffAiMode", {"reason": "Upset"})))
    chat = admin.chat()
    chat.say("I am anna. When does order 2 ship, and the one after it?")
    admin.post(f"{chat.path}/notes", json={"text": "A difficult person"})
    server.settle()
    before, entries = chat.state(), chat.entries()
    model.will(
        calls(get_order("2")),
        identify(),
        calls(get_order("2"), call("searchKnowledge", {"query": "pending orders ship"})),
        calls(get_order("1")),  # only an earlier read of this suggestion gave that number
        says("Both ship in **two days**."),
    )

    suggestion = suggest(chat, server.client("operator"))

    assert (suggestion["text"], suggestion["skipped"]) == ("Both ship in two days.", [])
    sources = [(each["title"], each["document_id"]) for each in suggestion["sources"]]
    assert sources[:3] == [
        ("Find customer", None),
        ("Get order", None),
        ("Shipping", document["id"]),
    ]
    trace = admin.get(f"/calls/{suggestion['sources'][-1]['call_id']}").json()
    assert (trace["conversation_id"], trace["call_seq"]) == (chat.id, None)
    assert trace["arguments"] == {"id": "1"}
    turn, *steps = model.requests
    assert "Call find_customer first" in results(steps[1])[-1]
    assert "Tent" in results(steps[-1])[-1]
    assert "difficult" not in str(steps)
    for earlier, later in zip(model.requests, steps, strict=False):
        assert later["tools"] == turn["tools"]
        assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
    server.settle()
    after = chat.state()
    assert after.pop("usage")["input_tokens"] == before.pop("usage")["input_tokens"] + 500
    assert (after, chat.entries()) == (before, entries)


def test_nothing_is_written_sent_or_asked_whatever_the_model_calls(
    server, admin, backend, model, orders
):
    orders.add_cancel(approval="none")
    orders.change(orders.find, approval="customer")
    orders.add_refund(http_method="GET", lookups={}, rules=[LIMIT])
    chat = orders.annas_chat()
    model.will(says("Hello"))
    chat.say("Hi")
    entries = chat.entries()
    wanted = [
        cancel("1"),
        call("find_customer", {"name": "anna"}),
        call("refund_order", {"order_id": "1", "amount": 500}),
        call("sendImage", {"query": "map"}),
        call("withdrawRequest", {"which": "all"}),
        call("turnOffAiMode", {"reason": "Why not"}),
    ]
    model.will(calls(*wanted, text="It is cancelled."), says("I will look into it."))

    suggestion = suggest(chat)

    assert (suggestion["text"], suggestion["sources"]) == ("I will look into it.", [])
    assert skipped(suggestion) == {each.tool: "read_only" for each in wanted[:-1]}
    assert ["only a draft" in each for each in results(model.requests[-1])] == [True] * 6
    server.settle()
    assert (backend.requests, admin.items("/approvals"), admin.items("/actions")) == ([], [], [])
    assert (chat.entries(), chat.state()["owner"]) == (entries, "assistant")


@pytest.mark.slow
def test_reads_are_judged_for_the_customer_and_use_up_none_of_their_calls(
    admin, backend, model, orders
):
    def attempt(chat, made):
        model.will(calls(made), says("Well."))
        return skipped(suggest(chat)), results(model.requests[-1])[-1]

    orders.change(orders.get, rules=[OWN_ORDER | {"otherwise": "handoff"}], max_calls=1)
    chat = with_staff(orders.annas_chat())
    found, seen = attempt(chat, get_order("3"))
    assert found == {"get_order": "refused"}
    assert "Not their order." in seen
    assert "Secret gift" not in seen
    assert "too often" in attempt(chat, get_order("1"))[1]
    model.will(calls(get_order("1")), says("It is pending."))
    chat.change(owner="assistant")
    chat.say("Well?")
    assert chat.entries("tool_result")[0]["outcome"] == "ok"

    orders.change(orders.find, bound={"name": "contact.identifier"})
    made = call("find_customer", {"name": "ben"})
    claimed = with_staff(admin.chat({"identifier": "anna"}))
    assert attempt(claimed, made)[0] == {"find_customer": "unproven"}
    proven = with_staff(admin.chat({"identifier": "anna", "verified": True}))
    proven.change(status="closed")
    assert attempt(proven, made)[0] == {}
    assert [each.path for each in backend.requests] == ["/orders/3", "/orders/1", "/customers/anna"]

    backend.answer = json_answer({}, 500)
    model.will(calls(*[made] * 6), says("Well."))
    assert skipped(suggest(proven)) == {"find_customer": "failed"}
    assert "keeps failing" in results(model.requests[-1])[-1]


def test_a_start_tool_that_no_turn_has_called_is_read_first(admin, model, orders):
    bound = {"name": "contact.identifier"}
    orders.change(orders.find, trigger="conversation_start", bound=bound)
    orders.change(orders.get, rules=[OWN_ORDER])
    chat = with_staff(admin.chat({"identifier": "anna", "verified": True}))
    model.will(calls(get_order("1")), says("It is pending."))

    assert [each["tool"] for each in suggest(chat)["sources"]] == ["find_customer", "get_order"]
    assert chat.state()["variables"] == {}


def test_a_turn_that_waits_for_its_backend_is_not_disturbed(server, backend, model, orders):
    backend.answer = gate = Gate(json_answer({"status": "pending"}))
    chat = orders.annas_chat()
    model.will(calls(get_order("1")), says("One moment."), says("It is pending."))
    chat.send("Where is my order 1?")
    gate.wait()

    assert suggest(chat)["text"] == "One moment."
    assert "still under way" in results(model.requests[-1])[0]
    gate.open()
    server.settle()
    assert (chat.texts("assistant"), len(backend.requests)) == (["It is pending."], 1)


class TestWithMail:
    @pytest.fixture
    def server_settings(self, mailbox):
        return mailbox.settings

    def test_no_code_is_offered_and_none_reaches_the_model(self, server, model, orders, mailbox):
        orders.change(orders.get, requires_verified=True)
        chat = orders.annas_chat()
        model.will(calls(get_order("1")))
        chat.say("Where is my order 1?")
        chat.say("anna@example.com")
        server.settle()
        code = re.search(r"\d{6}", mailbox.mails[0].get_content())[0]
        entries = with_staff(chat, code).entries()
        model.will(calls(get_order("1")), says("Well."))

        assert skipped(suggest(chat)) == {"get_order": "unproven"}
        assert code not in str(model.requests)
        assert (chat.entries(), len(mailbox.mails)) == (entries, 1)


def test_who_may_ask_and_when(server, admin, model):
    chat = admin.chat()
    assert refusal(chat) == (409, "The customer has not written anything yet.")
    with_staff(chat).send("Let me see.", author="staff")
    assert refusal(chat, server.client("backend"))[0] == 403
    assert refusal(chat, server.add_account("eve@example.org")[1])[0] == 404
    model.always(says("Here it is."))

    for _ in range(10):
        suggest(chat)
    assert re.search("Let me see.*has not written since", str(model.requests[0]["messages"][-1]))
    assert (refusal(chat)[0], len(model.requests)) == (429, 10)
    assert suggest(chat, server.client("operator"))["text"] == "Here it is."
    admin.delete(f"/assistants/{chat.created['assistant_id']}")
    assert refusal(chat) == (409, "This conversation's assistant was deleted.")


def test_a_model_that_fails_or_never_stops_calling_gives_an_error(admin, model):
    chat = with_staff(admin.chat(max_steps=2))
    entries = chat.entries()
    model.will(fails(401, "Bad key"))
    status, detail = refusal(chat)
    assert (status, detail.startswith("The assistant could not suggest a reply. ")) == (502, True)

    model.always(calls(call("searchKnowledge", {"query": "order"})))
    assert "kept calling tools" in refusal(chat)[1]
    assert chat.state()["usage"]["input_tokens"] == 300
    assert chat.entries() == entries


@pytest.mark.slow
@pytest.mark.parametrize("server_settings", [{"model_timeout": 1}])
def test_a_slow_model_is_given_up(admin, model):
    model.always(gate := Gate(says("Late")))

    assert refusal(with_staff(admin.chat()))[1].endswith("It took longer than 1 seconds.")
    gate.open()


@pytest.mark.parametrize("server_settings", [{"account_daily_tokens": 100}])
def test_its_tokens_count_toward_the_limit(server, model):
    chat = with_staff(server.add_account("eve@example.org")[1].chat())
    model.will(calls(call("searchKnowledge", {"query": "order"})))

    status, detail = refusal(chat)

    assert (status, "used up its tokens" in detail) == (409, True)


def test_a_conversation_that_is_erased_meanwhile_is_not_found(admin, model):
    chat = with_staff(admin.chat())
    model.will(gate := Gate(says("Too late")))
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(refusal, chat)
        gate.wait()
        assert admin.delete(f"/contacts/{chat.created['contact']['id']}").is_success
        gate.open()

    assert answer.result()[0] == 404
