import re
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import time_machine

from deskhand.assistants.figures import last_days
from deskhand.conversations.tables import conversations
from tests.support.console import Console
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import Chat, eventually
from tests.support.shop import order_tool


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
        reading = server.app.db.read(last_days, server.account_id, 7, ZoneInfo("Europe/Berlin"))
        days = server.run(reading).days

    assert [day for day, figures in days.items() if figures.conversations] == [date(2026, 3, 30)]


def test_the_first_steps_are_ticked_off(console, admin):
    assert console.text("/overview").count("This step is done.") == 0

    admin.create("/assistants", name="Ada")
    admin.create("/knowledge", text="Lamps")

    assert console.text("/overview").count("This step is done.") == 2
