from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
import sqlalchemy as sa
import time_machine

from deskhand.analytics.counting import count_in_background
from deskhand.analytics.prices import list_price
from deskhand.analytics.tables import daily_counts
from deskhand.base import clock
from deskhand.conversations.tables import entries
from deskhand.llm.interface import Usage
from tests.support.scripted import call, calls, says
from tests.support.server import eventually, the_chat
from tests.support.shop import order_tool
from tests.support.widget import Visitor, add_widget

OUTCOMES = ("resolved", "unanswered", "handed_over", "no_request")


def outcomes(client):
    figures = client.get("/statistics").json()
    assert figures["conversations"] == sum(figures[name] for name in OUTCOMES)
    return {name: figures[name] for name in OUTCOMES if figures[name]}


def test_the_figures_follow_a_conversation_until_it_is_erased(server, admin, model):
    model.will(says("Hello!"), says("We open at nine."))
    chat = admin.chat()
    assert outcomes(admin) == {}

    chat.say("Hi")
    assert outcomes(admin) == {"no_request": 1}
    chat.say("When do you open?")
    assert outcomes(admin) == {"resolved": 1}
    admin.post(f"{chat.path}/rating", json={"score": "bad"})
    assert outcomes(admin) == {"unanswered": 1}
    assert outcomes(server.add_account("other@example.org")[1]) == {}

    admin.delete(f"/contacts/{admin.items('/contacts')[0]['id']}").raise_for_status()

    figures = admin.get("/statistics").json()
    assert (figures["conversations"], figures["ratings"]["bad"], figures["tokens"]) == (0, 0, 220)
    assert figures["first_answer_ms"] is None


def test_a_customer_who_comes_back_to_a_chat_a_day_later_counts_again(server, admin, model):
    model.will(says("I do not know."), says("At nine."), says("At five."))
    visitor = Visitor(server, add_widget(admin))
    start = clock.now()
    texts = "Do you have a vegan menu?", "When do you open?", "When do you close?"
    counted = []

    for replies, (hours, text) in enumerate(zip((0, 25, 48), texts, strict=True), 1):
        with time_machine.travel(start + timedelta(hours=hours)):
            visitor.send(text)
            eventually(lambda n=replies: len(the_chat(admin).texts("assistant")) == n)
            counted.append(outcomes(admin))

    assert counted == [{"unanswered": 1}, *[{"unanswered": 1, "resolved": 1}] * 2]


def test_the_background_counts_a_conversation_once_it_is_quiet(server, admin, model):
    model.will(says("We open at nine."))
    admin.chat().say("When do you open?")

    def counted():
        server.run(count_in_background(server.app.db))
        query = sa.select(daily_counts.c.counts)
        days = server.run(server.app.db.read(lambda conn: conn.scalars(query).all()))
        return [day["conversations"] for day in days if "conversations" in day]

    assert counted() == []
    with time_machine.travel(clock.now() + timedelta(minutes=2)):
        assert counted() == counted() == [{"resolved": 1}]


def test_the_conversations_behind_a_figure_come_in_pages(server, admin, model):
    model.always(says("We open at nine."))
    chats = [admin.chat() for _ in range(3)]
    for chat in chats:
        chat.say("When do you open?")

    for figure in ("conversations", "cost"):
        query = {"figure": figure, "limit": 2}
        first = admin.get("/statistics/conversations", params=query).json()
        rest = admin.items("/statistics/conversations", **query, cursor=first["next"])
        assert first["items"] + rest == [chat.id for chat in reversed(chats)]
    assert admin.items("/statistics/conversations", detail="unanswered") == []
    assert [admin.get("/statistics", params={"days": n}).status_code for n in (0, 367)] == [422] * 2
    assert server.client("backend").get("/statistics").status_code == 403


def test_a_damaged_log_counts_as_unanswered_and_holds_up_no_other(server, admin, model):
    model.always(says("We open at nine."))
    damaged, sound = admin.chat(), admin.chat()
    for chat in (damaged, sound):
        chat.say("When do you open?")
    server.settle()
    damage = entries.update().filter_by(conversation_id=1, seq=2).values(body='{"kind": "other"}')
    server.run(server.app.db.write(lambda conn: conn.execute(damage).rowcount))

    assert outcomes(admin) == {"resolved": 1, "unanswered": 1}
    assert admin.items("/statistics/conversations", detail="unanswered") == [damaged.id]


@pytest.mark.slow
def test_calls_on_two_days_list_their_conversation_once(server, admin, backend, model):
    order_tool(admin, backend)
    chat, start = admin.chat(), clock.now()
    for days in (0, 1):
        model.will(calls(call("order_status", {"id": "7"})), says("It has shipped."))
        with time_machine.travel(start + timedelta(days)):
            chat.say("Where is order 7?")

    with time_machine.travel(start + timedelta(1)):
        assert admin.get("/statistics").json()["calls"] == 2
        for query in ({}, {"day": start.date().isoformat()}):
            assert admin.items("/statistics/conversations", figure="calls", **query) == [chat.id]


@pytest.mark.slow
def test_the_sums_hold_while_several_readers_count_and_the_zone_changes(server, admin, model):
    model.always(says("We open at nine."))
    first = admin.create("/assistants", name="Ada", timezone="Pacific/Kiritimati")["id"]
    second = admin.create("/assistants", name="Ben", timezone="Pacific/Pago_Pago")["id"]

    def talk(number):
        admin.chat(assistant_id=second).say("When do you open?")
        zone = ("Pacific/Kiritimati", "UTC")[number % 2]
        admin.patch(f"/assistants/{first}", json={"timezone": zone}).raise_for_status()
        admin.get("/statistics").raise_for_status()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(talk, range(12)))
    admin.delete(f"/assistants/{first}").raise_for_status()
    figures = admin.get("/statistics").json()
    admin.delete(f"/assistants/{second}").raise_for_status()

    assert (figures["timezone"], figures["resolved"]) == ("Pacific/Pago_Pago", 12)
    assert outcomes(admin) == {"resolved": 12}
    (cost,) = admin.get("/statistics").json()["by_model"]
    assert (cost["assistant"], cost["input_tokens"] + cost["output_tokens"]) == ("Ben", 12 * 110)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "usage", "dollars"),
    [
        ("openai:gpt-4o", Usage(1_000_000, 100_000), "3.5"),
        # $3 for input, $0.30 from the cache, $3.75 into it, and $15 for output, each a million.
        ("anthropic:claude-sonnet-4-5", Usage(100_000, 1_000, 50_000, 40_000), "0.21"),
        ("local:embedded", Usage(1_000, 100), "0"),
        ("azure:my-deployment", Usage(1_000, 100), None),
        ("ollama:mistral-7b", Usage(1_000, 100), None),
        ("mistral-7b", Usage(1_000, 100), None),  # on a server of one's own
        ("GPT-OSS-20b", Usage(1_000, 100), None),
        ("gpt-4o", Usage(), None),
        ("gpt-4o", Usage(10, 10, 500), None),
    ],
)
def test_a_price_is_the_lists_or_unknown(model, usage, dollars):
    price = list_price(model, usage, datetime(2026, 10, 1, tzinfo=UTC))

    assert price == (dollars and Decimal(dollars))
