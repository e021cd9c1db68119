"""Two servers on one database."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import httpx2
import pytest

from deskhand.base.postgres.database import PostgresDatabase
from tests.support.cluster import Cluster
from tests.support.loopback import json_answer
from tests.support.postgres import SECRET_KEY, new_database
from tests.support.scripted import call, calls, chunk, event_stream, says
from tests.support.server import PATIENCE, Chat, Client, Server, eventually
from tests.support.shop import Gate, booking_tool

pytestmark = pytest.mark.full


def test_a_reply_is_streamed_by_each_server_whichever_writes_it(tmp_path, model):
    with ExitStack() as stack:
        settings = stack.enter_context(new_database())
        settings |= {"model": "scripted", "model_url": model.url, "embedder": "none"}
        first, second = stack.enter_context(Server(**settings)), Server(**settings)
        second.start()
        stack.callback(second.stop)
        here = first.admin.chat()
        there = Chat(stack.enter_context(Client(second.url, first.admin.token)), here.created)
        words, seen = "Größe " * 3000, threading.Event()

        def slowly():
            yield from event_stream(chunk({"content": words})).body
            seen.wait(PATIENCE)
            yield from event_stream(chunk({}, "stop")).body

        model.will(replace(event_stream(), body=slowly()))
        with here.events() as near, there.events() as far:
            here.send("Hello")
            for events in (near, far):
                assert next(data for name, data in events if name == "delta") == {"text": words}
            seen.set()
            assert [next(events)[1]["author"] for events in (near, far)] == ["assistant"] * 2


def test_work_that_must_run_alone_passes_on_when_its_server_stops():
    async def compete(databases):
        running, done = [], asyncio.Event()

        async def work(number):
            running.append(number)
            await done.wait()

        tasks = [
            asyncio.create_task(db.run_exclusively("poll", partial(work, n)))
            for n, db in enumerate(databases)
        ]
        await asyncio.sleep(1)
        (winner,) = running
        tasks[winner].cancel()
        done.set()
        await tasks[1 - winner]
        return running

    with new_database() as settings:
        databases = [PostgresDatabase(settings["database_url"]) for _ in range(2)]
        assert sorted(asyncio.run(compete(databases))) == [0, 1]


def test_first_conversations_and_edits_at_the_same_moment_all_count():
    with (
        new_database() as settings,
        Server(embedder="none", **settings) as server,
        ThreadPoolExecutor(6) as pool,
    ):
        admin = server.admin
        id = admin.create("/assistants", name="Ada")["id"]
        chats = pool.map(lambda _: admin.chat(assistant_id=id), range(6))
        assert sorted(chat.created["display_id"] for chat in chats) == [1, 2, 3, 4, 5, 6]

        edits = {"name": "Bo", "greeting": "Hi", "instructions": "Be brief", "max_steps": 3}
        list(pool.map(lambda e: admin.patch(f"/assistants/{id}", json=dict([e])), edits.items()))
        assert edits.items() <= admin.get(f"/assistants/{id}").json().items()


def test_an_outage_gives_errors_and_then_loses_nothing_not_even_an_outcome(model, backend):
    settings = {"model": "scripted", "model_url": model.url, "allow_hosts": backend.host}
    with (
        Cluster() as cluster,
        Server(
            database_url=cluster.url, secret_key=SECRET_KEY, embedder="none", **settings
        ) as server,
    ):
        booking_tool(server.admin, backend, approval="none")
        backend.answer = writing = Gate(json_answer({"booking": "B-1"}))
        model.will(calls(call("book", {"guests": 2}))).always(says("Booked."))
        chat = server.admin.chat()
        chat.send("For 2")
        writing.wait()

        cluster.stop()
        writing.open()
        refused = server.admin.post(f"{chat.path}/messages", json={"text": "Hello?"})
        assert [refused.status_code, httpx2.get(f"{server.url}/readyz").status_code] == [503, 503]
        cluster.start()

        assert eventually(lambda: chat.texts("assistant")) == ["Booked."]
        assert [entry["outcome"] for entry in chat.entries("tool_result")] == ["ok"]
        assert len(backend.requests) == 1
