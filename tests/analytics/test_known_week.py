"""Plays a week in Berlin, in which the clocks go back on Sunday, and compares every figure."""

import html
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import time_machine

from tests.support.console import Console
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.shop import booking_tool, order_tool

pytestmark = pytest.mark.slow

BERLIN = ZoneInfo("Europe/Berlin")
ORDER, BOOK = calls(call("order_status", {"id": "1"})), calls(call("book", {"guests": 2}))
BOOK_TOO_MANY = calls(call("book", {"guests": 20}))
SEARCH = calls(call("searchKnowledge", {"query": "vegan menu"}))
HAND_OVER = calls(call("turnOffAiMode", {"reason": "A refund"}))
# Each request reads 100 tokens, 40 of them cached, and writes 10. OpenAI lists gpt-4o at $2.50,
# $1.25 and $10 a million.
PRICE = (60 * 2.5 + 40 * 1.25 + 10 * 10) / 1e6


def october(day, time):
    return datetime.fromisoformat(f"2026-10-{day} {time}").replace(tzinfo=BERLIN)


@pytest.fixture
def clock():
    with time_machine.travel(october(20, "09:00").timestamp(), tick=False) as traveller:
        yield traveller


@pytest.fixture
def week(clock, admin, backend, model):
    """Play from Tuesday the 20th to Tuesday the 27th. Return the conversations' ids by name."""
    order_tool(admin, backend)
    booking_tool(admin, backend, rules=[{"require": "arguments.guests <= 8", "message": "Max 8."}])
    ada = admin.create("/assistants", name="Ada", timezone="Europe/Berlin", model="gpt-4o")["id"]
    bob = admin.create("/assistants", name="Bob")["id"]
    chats = {}

    def after(seconds, step):
        return lambda _: clock.shift(timedelta(seconds=seconds)) or step

    def play(name, moment, texts, *steps, assistant=ada, rating=None, staff_after=None):
        clock.move_to(moment.timestamp())
        model.will(*steps)
        chat = chats[name] = admin.chat(assistant_id=assistant)
        for text in texts:
            chat.say(text)
        if staff_after:
            clock.shift(timedelta(minutes=staff_after))
            chat.send("We will sort it out.", author="staff")
        if rating:
            admin.post(f"{chat.path}/rating", json={"score": rating}).raise_for_status()

    where, vegan = ["Where is order 1?"], ["Do you have a vegan menu?"]
    sent = says("It was sent on Monday.")
    play("too early", october(20, "23:59"), where, ORDER, after(50, sent), rating="bad")
    play("order", october(21, "00:01"), where, ORDER, after(2, sent), rating="good")
    no_idea = after(4, says("I do not know.")), says("I am sorry.")
    play("vegan", october(21, "12:00"), [*vegan, "useless bot"], SEARCH, *no_idea)
    play("hello", october(22, "08:00"), ["Hello"], after(1, says("Hello! How can I help?")))
    booked = after(3, BOOK), says("See you then.")
    play("booked", october(22, "19:00"), ["A table for 2", "yes"], *booked, rating="good")
    refused = after(5, BOOK_TOO_MANY), says("Sorry, we seat at most 8.")
    play("refused", october(23, "10:00"), ["A table for 20"], *refused)
    play("midnight", october(24, "23:59:57"), where, ORDER, after(6, sent))
    # These ten minutes end at 02:05, after the clocks have gone back.
    play("person", october(25, "02:55"), ["/human"], staff_after=10)
    refund = ["Can I get a refund for my cake?"]
    play("refund", october(25, "23:30"), refund, after(7, HAND_OVER), staff_after=40)
    backend.answer = json_answer({}, 404)
    play("failed", october(26, "15:00"), where, ORDER, after(8, says("That did not work.")))
    opens = after(9, says("We open at nine."))
    play("wrong", october(27, "09:00"), ["When do you open?"], opens, assistant=bob, rating="bad")
    clock.move_to(october(27, "23:59").timestamp())
    return {name: chat.id for name, chat in chats.items()}


def test_every_figure_equals_the_count_worked_out_beforehand(week, clock, server, admin):
    figures = admin.get("/statistics", params={"days": 7}).json()

    by_day = figures.pop("by_day")
    assert figures.pop("tool_latency_ms") is not None  # the one time that this clock does not set
    assert figures == {
        "timezone": "Europe/Berlin",
        "complete": True,
        "conversations": 10,
        "resolved": 3,
        "unanswered": 4,
        "handed_over": 2,
        "no_request": 1,
        "handoff_reasons": {
            "customer_asked": 1,
            "assistant_decided": 1,
            "rule": 0,
            "fault": 0,
            "staff_decision": 0,
            "staff_stepped_in": 0,
        },
        "ratings": {"good": 2, "bad": 1},
        "first_answer_ms": 5_500,  # of 1 to 6, 8 and 9 seconds, and two replies by staff
        "to_person_ms": 25 * 60_000,
        "calls": 4,
        "failed_calls": 1,
        "tokens": 16 * 110,
        "cost": None,
        "known_cost": pytest.approx(15 * PRICE),
        "by_model": [
            {"assistant_id": 1, "assistant": "Ada", "model": "gpt-4o", "detail": "1 gpt-4o"}
            | {"input_tokens": 1500, "output_tokens": 150, "cost": pytest.approx(15 * PRICE)},
            {"assistant_id": 2, "assistant": "Bob", "model": "scripted", "detail": "2 scripted"}
            | {"input_tokens": 100, "output_tokens": 10, "cost": None},
        ],
        "failing_tools": [
            {"tool_id": 1, "tool": "order_status", "failures": 1, "calls": 3, "detail": "1"}
        ],
        "refusing_rules": [
            {"tool_id": 2, "tool": "book", "require": "arguments.guests <= 8", "refusals": 1}
            | {"detail": "2 arguments.guests <= 8"}
        ],
    }
    expected = {
        "day": [f"2026-10-{day}" for day in range(21, 28)],
        "conversations": [2, 2, 1, 1, 2, 1, 1],
        "resolved": [1, 1, 0, 1, 0, 0, 0],
        "unanswered": [1, 0, 1, 0, 0, 1, 1],
        "handed_over": [0, 0, 0, 0, 2, 0, 0],
        "first_answer_ms": [3000, 2000, 5000, 6000, 25 * 60_000, 8000, 9000],
        "calls": [1, 1, 0, 1, 0, 1, 0],
        "tokens": [550, 330, 220, 110, 220, 220, 110],  # Saturday's last reply came on Sunday
        "cost": [*(pytest.approx(n * PRICE) for n in (5, 3, 2, 1, 2, 2)), None],
    }
    assert {name: [day[name] for day in by_day] for name in expected} == expected
    assert admin.get("/statistics", params={"days": 8}).json()["ratings"] == {"good": 2, "bad": 2}

    with Console(server) as console:
        page = console.text("/overview")
        totals = dict(re.findall(r'<h2 id="(\w+)">.*?class="total".*?>(.*?)<', page, re.S))
        del totals["latency"]
        assert totals == {
            "conversations": "10",
            "handoffs": "2",
            "ratings": "67%",
            "first_answer": "5.5 s",
            "to_person": "25 min",
            "failures": "1",
            "cost": "1,760",
        }
        assert "At least $0.0045" in page
        assert "Price unknown" in page
        links = set(map(html.unescape, re.findall(r'"/console(/overview/conv.*?)"', page)))

        def behind(query):
            (link,) = (each for each in links if each.endswith(query))
            listed = re.findall(r"/console/inbox/([\w-]{36})", console.get(link).text)
            return [name for id in listed for name in week if week[name] == id]

        assert behind("=resolved&days=7") == ["midnight", "booked", "order"]
        assert behind("=unanswered&days=7") == ["wrong", "failed", "refused", "vegan"]
        assert behind("=customer_asked&days=7") == ["person"]
        assert behind("=bad&days=7") == ["wrong"]
        assert behind("=to_person&detail=&days=7") == ["refund", "person"]
        assert behind("=failures&detail=&days=7") == ["failed"]
        assert behind("=2+scripted&days=7") == ["wrong"]
        assert behind("=conversations&detail=&days=7&day=2026-10-25") == ["refund", "person"]
        assert behind("=cost&detail=&days=7&day=2026-10-25") == ["refund", "midnight"]

    admin.patch("/assistants/1", json={"timezone": "UTC"}).raise_for_status()
    in_utc = admin.get("/statistics", params={"days": 8}).json()["by_day"]
    assert [day["conversations"] for day in in_utc] == [2, 1, 2, 1, 1, 2, 1, 1]
    assert [day["tokens"] for day in in_utc] == [440, 330, 330, 220, 220, 110, 220, 110]
