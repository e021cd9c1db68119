import re
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sa
import time_machine

from deskhand.analytics.statistics import daily_statistics
from deskhand.conversations.tables import conversations, usage
from deskhand.tools.tables import calls as traces
from tests.support.console import Console, chromium, watched_page
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import Chat, eventually
from tests.support.shop import booking_tool, order_tool
from tests.support.tool_editor import add_calls
from tests.support.widget import Visitor, add_widget


def totals(html):
    return dict(re.findall(r'<h2 id="(\w+)">.*?class="total">(.*?)<', html, re.S))


def test_the_figures_count_customers_and_leave_trials_out(server, console, admin, backend, model):
    order_tool(admin, backend)
    backend.answer = json_answer({}, 404)
    model.will(*[calls(call("order_status", {"id": "1"})), says("Not found.")] * 2)
    alone = admin.chat()
    alone.say("Order 1?")
    admin.chat().send("I will help you.", author="staff")
    path = f"/assistants/{alone.created['assistant_id']}/playground"
    trial = console.submit(path, {"text": "Order 1?"}).json()["conversation"]
    eventually(lambda: Chat(admin, {"id": trial}).texts("assistant"))

    shown = totals(console.text("/overview", days=30))

    assert shown.pop("latency").endswith(" ms")
    assert shown == {"conversations": "2", "share": "50%", "failures": "1", "tokens": "220"}
    with Console(server, account_id=server.add_account("other@example.org")[0]) as stranger:
        assert totals(stranger.text("/overview")) == {}


def test_a_day_ends_at_the_businesss_midnight(server, admin):
    admin.chat().send("Hello", author="staff")
    late = conversations.update().values(created_at=datetime(2026, 3, 29, 22, 30, tzinfo=UTC))
    server.run(server.app.db.write(lambda conn: conn.execute(late).rowcount))

    with time_machine.travel(datetime(2026, 3, 31, tzinfo=UTC)):
        reading = server.app.db.read(
            daily_statistics, server.account_id, 7, ZoneInfo("Europe/Berlin")
        )
        days = server.run(reading).days

    assert [day for day, figures in days.items() if figures.conversations] == [date(2026, 3, 30)]


def test_the_first_steps_are_ticked_off(console, admin):
    assert console.text("/overview").count("This step is done.") == 0

    admin.create("/assistants", name="Ada")
    admin.create("/knowledge", text="Lamps")

    assert console.text("/overview").count("This step is done.") == 2


def bars(html, chart):
    figure = html.partition(f'<h2 id="{chart}">')[2].partition("</figure>")[0]
    return re.findall(r'aria-label=".*?: (.*?)"', figure)


def test_a_week_adds_up_day_by_day(server, console, admin, backend, model):
    """Each answer of the model costs 110 tokens."""
    order_tool(admin, backend)
    booking_tool(admin, backend)
    booking_tool(admin, backend, slug="refund", approval="staff")
    order, book = call("order_status", {"id": "1"}), call("book", {"guests": 2})
    search = call("searchKnowledge", {"query": "hours"})
    noon = datetime.now(UTC).replace(hour=12)

    def chat_on(days_ago, steps, *texts, took=()):
        model.will(*steps)
        chat = admin.chat()
        for text in texts:
            chat.say(text)
        at, id = noon - timedelta(days=days_ago), chat.created["display_id"]

        def move(conn):
            conn.execute(conversations.update().filter_by(id=id).values(created_at=at))
            for table in (traces, usage):
                conn.execute(table.update().filter_by(conversation_id=id).values(at=at))
            sent = sa.select(traces.c.id).filter_by(conversation_id=id, sent=True)
            for trace, ms in zip(conn.scalars(sent.order_by("id")).all(), took, strict=True):
                conn.execute(traces.update().filter_by(id=trace).values(duration_ms=ms))

        server.run(server.app.db.write(move))

    chat_on(7, [calls(order), says("Sent.")], "Order 1?", took=[900])
    chat_on(6, [calls(order), calls(order), says("Sent.")], "Order 1?", took=[7, 17])
    chat_on(
        6,
        [calls(search, search, search), calls(call("turnOffAiMode", {"reason": "Hours"}))],
        "Hours?",
    )
    chat_on(4, [calls(book), says("Booked.")], "For 2", "yes", took=[40])
    chat_on(4, [calls(book)], "For 2", "no")
    chat_on(3, [calls(call("refund", {"guests": 2}))], "A refund")
    chat_on(2, [calls(call("order_status", {}), call("made_up", {})), says("Which?")], "Order?")
    backend.answer = json_answer({}, 404)
    chat_on(0, [calls(order), says("Not found.")], "Order 1?", took=[100])
    admin.post("/tools/test", json={"tool_id": 1, "arguments": {"id": "1"}})

    page = console.text("/overview")

    assert bars(page, "conversations") == ["2", "0", "2", "1", "1", "0", "1"]
    assert bars(page, "share") == ["50%", "–", "100%", "0%", "100%", "–", "100%"]
    assert bars(page, "failures") == ["0"] * 6 + ["1"]
    assert bars(page, "latency") == ["12 ms", "–", "40 ms", "–", "–", "–", "100 ms"]
    assert bars(page, "tokens") == ["550", "0", "330", "110", "220", "0", "220"]
    assert list(totals(page).values()) == ["7", "71%", "1", "28 ms", "1,430"]
    assert re.findall(r"(?:your tools|were sent): (\d+)", page) == ["5", "4"]
    assert totals(console.text("/overview", days=30))["latency"] == "40 ms"


def test_a_request_that_never_left_is_a_failure_without_a_latency(console, admin, backend, model):
    order_tool(admin, backend)
    backend.__exit__(None, None, None)
    model.will(calls(call("order_status", {"id": "1"})), says("Sorry."))
    admin.chat().say("Order 1?")

    shown = totals(console.text("/overview"))

    assert (shown["failures"], shown["latency"]) == ("1", "–")
    assert " ms<" not in console.text("/tools") + console.text("/calls")


def test_the_tools_list_looks_past_any_number_of_trials(server, console, admin, backend, model):
    order_tool(admin, backend)
    path = f"/assistants/{admin.chat().created['assistant_id']}/playground"
    model.will(says("Hello."))
    trial = console.submit(path, {"text": "Hello"}).json()["conversation"]
    eventually(lambda: Chat(admin, {"id": trial}).texts("assistant"))
    add_calls(server, 1, "order_status", ms=40)
    add_calls(server, 2, "order_status", "failed", ms=9000, times=310)

    assert re.findall(r">(\d+%|\d+ calls?|\d+ ms)<", console.text("/tools")) == [
        "100%",
        "1 call",
        "40 ms",
    ]


@pytest.mark.full
def test_a_chat_in_the_widgets_preview_reaches_the_inbox_and_no_figure(
    server, console, admin, backend, model
):
    order_tool(admin, backend)
    model.will(calls(call("order_status", {"id": "1"})), says("It was sent."))
    with chromium() as browser, watched_page(browser, server) as page:
        page.goto(add_widget(admin)["preview_url"])
        frame = page.frame_locator("iframe")
        frame.get_by_role("textbox").fill("Order 1?")
        frame.get_by_role("textbox").press("Enter")
        frame.get_by_text("It was sent.").first.wait_for()

    assert admin.items("/conversations")[0]["id"] in console.text("/inbox", view="all")
    assert totals(console.text("/overview")) == {}
    assert "1 call" not in console.text("/tools")


@pytest.mark.parametrize("preview", [True, False])
def test_erasing_a_contact_leaves_the_tokens_as_they_were(server, console, admin, model, preview):
    model.always(says("Hello."))
    Visitor(server, add_widget(admin)).send("Hi", preview=preview)
    eventually(lambda: Chat(admin, admin.items("/conversations")[0]).texts("assistant"))
    (visitor,) = admin.items("/contacts")
    admin.chat().say("Hi")
    before = totals(console.text("/overview"))["tokens"]

    admin.delete(f"/contacts/{visitor['id']}").raise_for_status()

    assert totals(console.text("/overview"))["tokens"] == before
