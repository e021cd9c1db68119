import re
from dataclasses import replace
from itertools import product
from uuid import UUID

import pytest

from deskhand.base.pagination import PageRequest
from deskhand.tools.traces import TraceFilter, deleted_tools, list_calls
from tests.support.console import MARKUP, Console
from tests.support.loopback import Answer, json_answer
from tests.support.scripted import call, calls, says
from tests.support.shop import order_tool
from tests.support.tool_editor import add_calls


def test_a_call_shows_every_attempt_as_text_and_without_secrets(server, admin, model, backend):
    tool = {"title": "Orders", "description": "Finds one.", "param_schema": [{"name": "id"}]}
    admin.create("/tools", endpoint_url=backend.url, secret="hush-secret", **tool)
    answers = iter([Answer(503, MARKUP.encode()), json_answer({"echo": "hush-secret"})])
    backend.answer = lambda _: next(answers)
    model.will(calls(call("custom_orders", {"id": MARKUP})), says("Sent."))
    chat = admin.chat()
    chat.say("Where is it?")

    with Console(server, "operator") as operator:
        listed, shown = operator.text("/calls"), operator.text("/calls/1")

    assert re.findall(r'badge (\w+)">HTTP (\d+)', shown) == [("bad", "503"), ("good", "200")]
    for page in (listed, shown):
        assert f"/console/inbox/{chat.id}" in page
        assert "&lt;img" in page
        assert "<img src=x" not in page
        assert "hush" not in page
    with Console(server, account_id=server.add_account("a@other.example")[0]) as stranger:
        assert stranger.get("/calls/1").status_code == 404
        assert "No calls yet" in stranger.text("/calls")


def test_the_log_is_filtered_and_paged(server, console):
    add_calls(server, None, "a", "failed")
    add_calls(server, None, "b", "failed")
    add_calls(server, None, "a", "ok", times=51)

    def ids(**query):
        return re.findall(r'href="/console/calls/(\d+)"', console.text("/calls", **query))

    assert ids(outcome="failed", tool="") == ["2", "1"]
    assert ids(outcome="failed", tool="a") == ["1"]
    assert "?tool=a&amp;cursor=4" in console.text("/calls", tool="a")
    assert ids(tool="a", cursor=4) == ["3", "1"]


@pytest.mark.sqlite
def test_no_filter_makes_the_database_work_more_in_a_longer_log(server, admin, backend):
    order_tool(admin, backend, slug="a")
    order_tool(admin, backend, slug="c")
    chat = admin.chat()
    admin.chat()
    options = product(
        (None, "a", "b", "c"), (None, "ok", "failed", "unknown"), (None, UUID(chat.id))
    )
    filters = [TraceFilter(*each) for each in options]
    filters += [replace(each, tool=None, tool_id=2) for each in filters]
    filters.append(TraceFilter(waited=True))

    def steps(conn, only):
        counted = []
        driver = conn.connection.driver_connection
        driver.set_progress_handler(lambda: counted.append(1), 1)
        list_calls(conn, server.account_id, only, PageRequest(limit=5))
        deleted_tools(conn, server.account_id)
        driver.set_progress_handler(None, 1)
        return len(counted)

    def grown_by(times):
        add_calls(server, 2, "a", "ok", times=times)
        add_calls(server, 2, "b", "failed", times=times)
        return [server.run(server.app.db.read(steps, only)) for only in filters]

    add_calls(server, 1, "a")
    for only, short, long in zip(filters, grown_by(10), grown_by(300), strict=True):
        assert 0 < long <= 2 * short, only
