"""Every provider carries a whole conversation, through the real server and its turn."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
import time_machine

from deskhand.base.installation import DATABASE_FILE, open_installation
from deskhand.base.settings import Settings
from tests.llm.providers.vendors import BY_ADDRESS, BY_NAME, Azure, point_providers_at
from tests.released.installation import Release
from tests.support.documents import pdf
from tests.support.loopback import Loopback, json_answer
from tests.support.postgres import SECRET_KEY
from tests.support.scripted import call, calls, says
from tests.support.server import Chat, Client, Server, eventually
from tests.support.shop import booking_tool, order_tool
from tests.support.vision import assert_has_photo_and_document, chat_with, phone_photo

CASES = [pytest.param((name, kind), id=name) for name, kind in BY_NAME.items()]
CASES += [
    pytest.param(
        (None, kind),
        id=f"{kind.__name__} by address",
        marks=[pytest.mark.slow] if kind in BY_NAME.values() else [],
    )
    for kind in BY_ADDRESS
]
ODD_PARAMETERS = {
    "type": "object",
    "properties": {"filter[status]": {"type": "string"}, "box": {"$ref": "#/$defs/box"}},
    "anyOf": [{"required": ["filter[status]"]}, {"required": ["box"]}],
    "$defs": {"box": {"type": "object", "properties": {"größe": {"type": "integer"}}}},
}


@pytest.fixture(params=CASES)
def provider(request, monkeypatch):
    name, kind = request.param
    with kind() as running:
        point_providers_at(running.url, monkeypatch)
        url = None if name else running.url + running.base
        running.settings = {"model": name or "support", "model_url": url}
        yield running
    assert not running.steps, running.refused
    # What it has to learn, it learns once. Only Azure's name says nothing about its model.
    assert len(running.refused) <= (0 if name and kind is not Azure else 1), running.refused


def test_a_start_tool_a_confirmed_write_news_and_a_handoff_and_back(provider, backend, tmp_path):
    backend.answer = json_answer({"plan": "gold"})
    with Server(data_dir=tmp_path, allow_hosts=backend.host, **provider.settings) as server:
        admin = server.admin
        start = {"trigger": "conversation_start", "param_schema": []}
        order_tool(admin, backend, endpoint_url=f"{backend.url}/customer", **start)
        booking_tool(admin, backend, param_schema=[], parameters=ODD_PARAMETERS)
        chat = admin.chat()
        booking = call("book", {"filter_status": "open", "box": {"grosse": 2}})
        provider.will(says("Hello."), calls(booking), says("It is booked."))

        chat.say("Hi")
        chat.say("A table, please")
        assert [request.path for request in backend.requests] == ["/customer"]
        chat.say("yes")

        provider.will(says("Your table is ready."))
        admin.post(f"{chat.path}/updates", json={"text": "The table is ready."}).raise_for_status()
        eventually(lambda: len(chat.texts("assistant")) == 3)

        provider.will(calls(call("turnOffAiMode", {"reason": "Asks", "summary": "A refund."})))
        chat.say("I want my money back")
        assert chat.state()["owner"] == "staff"
        chat.send("It is on its way.", author="staff")
        chat.send("When?")
        provider.will(says("Soon."))
        chat.change(owner="assistant")
        eventually(lambda: len(chat.texts("assistant")) == 4)

        said = chat.texts("assistant")
    assert said == ["Hello.", "It is booked.", "Your table is ready.", "Soon."]
    [_, write] = backend.requests
    assert write.json == {"filter[status]": "open", "box": {"größe": 2}, "chatId": chat.id}
    last = json.dumps(provider.accepted[-1])
    assert all(words in last for words in ("gold", "receiveUpdate", "on its way"))
    assert last.count("filter_status") > last.count("filter[status]")


@pytest.mark.slow
def test_a_photo_and_a_pdf_reach_the_model_in_every_step(provider, backend, tmp_path):
    with Server(data_dir=tmp_path, allow_hosts=backend.host, **provider.settings) as server:
        order_tool(server.admin, backend)
        chat = server.admin.chat()
        provider.will(calls(call("order_status", {"id": "BK-4471"})), says("I am sorry."))
        files = ("box.jpg", phone_photo()), ("invoice.pdf", pdf(["Order BK-4471"]))
        chat_with(chat, "It came like this.", *files)
        assert chat.texts("assistant") == ["I am sorry."]
    for body in provider.accepted:
        assert_has_photo_and_document(body, "invoice.pdf", "Order BK-4471")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A release's database, built and migrated once, and the backend that its tools call."""
    with Loopback() as backend, Loopback() as others:
        release = Release("38ce822", backend=backend.host, hooks=others.host, telegram=others.host)
        file = tmp_path_factory.mktemp("released") / DATABASE_FILE
        release.build(f"sqlite:///{file}")
        open_installation(Settings(data_dir=file.parent, secret_key=SECRET_KEY))[0].close()
        yield release, file, backend


@pytest.mark.slow
def test_a_conversation_that_a_release_stored_goes_on(provider, released, tmp_path):
    release, file, backend = released
    backend.requests.clear()
    shutil.copy(file, tmp_path)
    hosts = ",".join(release.facts["hosts"].values())
    server = Server(
        data_dir=tmp_path, secret_key=SECRET_KEY, allow_hosts=hosts, **provider.settings
    )
    provider.will(says("At nine."), says("It is booked again."))

    with time_machine.travel(datetime.fromisoformat(release.facts["at"])):
        server.start()
        try:
            with Client(server.url, release.facts["token"]) as admin:
                ids = release.facts["conversations"]
                queued, asked = (Chat(admin, {"id": ids[n]}) for n in ("queued", "asked again"))
                eventually(lambda: queued.texts("assistant"))
                asked.say("yes")
                assert asked.texts("assistant") == ["See you.", "It is booked again."]
        finally:
            server.stop()
    assert [request.json["guests"] for request in backend.requests] == [3]
    assert "B-7" in json.dumps(provider.accepted[-1])


async def test_in_the_last_step_the_provider_is_told_to_call_nothing(provider, connect):
    provider.will(says("Hello."), says("Hello."))
    ask = connect(**provider.settings)
    await ask(may_call=False)
    await ask()
    assert [provider.forbids_calls(body) for body in provider.accepted] == [True, False]


@pytest.mark.slow
def test_each_request_begins_with_the_last_one_through_a_night(provider, backend, tmp_path):
    hours = {"timezone": "UTC", "opening_hours": {"mon": ["09:00-17:00"]}}
    anna = {"identifier": "C-1", "name": "Anna", "verified": True, "attributes": {"tier": "gold"}}
    with (
        time_machine.travel(datetime(2026, 10, 26, 16, 50, tzinfo=UTC)) as clock,
        Server(data_dir=tmp_path, allow_hosts=backend.host, **provider.settings) as server,
    ):
        order_tool(server.admin, backend)
        chat = server.admin.chat(anna, **hours)
        status, hand_off = call("order_status", {"id": "7"}), call("turnOffAiMode", {"reason": "A"})
        provider.will(says("Hello."), calls(hand_off), calls(status), says("Sent."), says("Bye."))
        chat.say("Hi")
        chat.say("I want my money back")
        clock.shift(timedelta(minutes=20))
        chat.say("Where is order 7?")
        chat.say("Thanks")

    def without_marks(body):
        return json.loads(
            json.dumps(body),
            object_hook=lambda each: {k: v for k, v in each.items() if k != "cache_control"},
        )

    sent = [without_marks(body) for body in provider.accepted]
    key = next(key for key in ("messages", "contents", "input") if key in sent[0])
    assert "The team is away" in json.dumps(sent[2])
    for one, later in pairwise(sent):
        assert later | {key: later[key][: len(one[key])]} == one
