"""A model that stalls or fails for a while, and the fallback model that answers meanwhile."""

import threading
import time

import pytest
import sqlalchemy as sa

from deskhand.conversations.tables import usage
from tests.llm.providers import streams
from tests.llm.providers.vendors import BY_NAME, point_providers_at
from tests.support.loopback import DROP, Loopback
from tests.support.outages import LONGER, deltas, silent, stalls, trickles
from tests.support.scripted import ScriptedModel, call, calls, chunk, event_stream, fails, says
from tests.support.server import Server, eventually
from tests.support.shop import Gate, booking_tool, order_tool, text_of

pytestmark = pytest.mark.slow

STALLS = {
    "before the headers": silent,
    "after the headers": stalls,
    "in mid-stream": lambda model: stalls(model, *deltas({"content": "We open at "})),
    "with comments": lambda model: stalls(model, ping=b": PROCESSING\n\n"),
    "with empty deltas": lambda model: stalls(model, ping=deltas({"content": ""})[0]),
}
BLIPS = {
    "503": [fails(503)] * 2,
    "529": [fails(529, "Overloaded")],
    "429": [fails(429, headers={"Retry-After": "1"})],
    "no response": [DROP],
    "dropped stream": [event_stream(chunk({"content": "We open"}))],
}


@pytest.fixture
def second():
    with ScriptedModel() as scripted:
        yield scripted
    scripted.assert_done()


@pytest.fixture
def server_settings(backend, second):
    return {
        "model_stall_seconds": 0.3,
        "model_retry_seconds": 30,
        "account_daily_tokens": 200,
        "allow_hosts": f"{backend.host},{second.host}",
    }


@pytest.fixture
def spare(second):
    return {"fallback_model": "spare", "fallback_model_url": second.url, "fallback_model_key": "k2"}


def models_used(server):
    query = sa.select(usage.c.model).order_by(usage.c.id)
    return server.run(server.app.db.read(lambda conn: conn.scalars(query).all()))


@pytest.mark.parametrize("stall", STALLS)
def test_a_model_that_stalls_is_asked_again(admin, model, stall):
    model.will(STALLS[stall](model), says("At nine."))
    assert [entry["text"] for entry in admin.chat().say("When?")] == ["When?", "At nine."]


@pytest.mark.parametrize("blip", BLIPS)
def test_a_blip_is_ridden_out(admin, model, blip):
    model.will(*BLIPS[blip], says("At nine."))
    chat = admin.chat()
    assert [entry["text"] for entry in chat.say("When?")] == ["When?", "At nine."]
    assert chat.state()["owner"] == "assistant"


@pytest.mark.storage
def test_a_model_that_is_slow_to_begin_is_left_running(admin, model):
    first = Gate(says("Worth the wait."))
    model.will(first).always(silent(model))
    chat = admin.chat()
    chat.send("Hi")
    eventually(lambda: len(model.requests) >= 3)
    first.open()
    assert eventually(lambda: chat.texts("assistant")) == ["Worth the wait."]


def test_the_words_of_a_stalled_reply_are_taken_back(admin, model):
    model.will(says("Hello."), STALLS["in mid-stream"](model), says("At nine."))
    chat, shown = admin.chat(), ""
    chat.say("Hi")
    with chat.events(**{"Last-Event-ID": "2"}) as events:
        chat.send("When?")
        for name, data in events:
            shown = "" if name == "discard" else shown + (data["text"] if name == "delta" else "")
            if data.get("author") == "assistant":
                break
    assert shown == "At nine."


class TestWithMorePatience:
    @pytest.fixture
    def server_settings(self):
        return {"model_stall_seconds": 1}

    def test_reasoning_and_the_pieces_of_a_call_are_progress(self, admin, model):
        opening = {"index": 0, "id": "c1", "function": {"name": "turnOffAiMode", "arguments": "{"}}
        pieces = [{"index": 0, "function": {"arguments": each}} for each in '"reason":"A"}']
        events = [{"reasoning_content": "Hm."}] * 12 + [
            {"tool_calls": [e]} for e in [opening, *pieces]
        ]
        answer = event_stream(*map(chunk, events), chunk(finish_reason="tool_calls"))
        model.will(trickles(answer, 0.1))
        assert admin.chat().say("A person, please")[-2]["owner"] == "staff"
        assert len(model.requests) == 1


@pytest.mark.parametrize(
    "server_settings",
    [{"model_stall_seconds": 0.1, "model_retry_seconds": 0.5, "model_timeout": 1}],
)
def test_a_model_that_always_stalls_ends_with_staff(admin, model):
    model.always(silent(model))
    chat = admin.chat()
    assert "colleague" in chat.say("Hi")[-1]["text"]
    assert "DESKHAND_MODEL_TIMEOUT" in chat.entries("note")[0]["text"]


@pytest.mark.parametrize("status", [400, 401, 404])
def test_a_permanent_error_is_not_retried(admin, model, status):
    model.will(fails(status))
    assert "colleague" in admin.chat().say("Hi")[-1]["text"]


def test_empty_replies_are_not_paid_for_without_end(admin, model):
    model.will(says(""), says(""), says(""))
    assert "colleague" in admin.chat().say("Hi")[-1]["text"]


@pytest.mark.storage
def test_retries_stop_when_staff_take_over(admin, model):
    model.will(held := Gate(fails(503)), says("Again."))
    chat = admin.chat()
    chat.send("Hi")
    held.wait()
    chat.send("Anna here", author="staff")
    held.open()
    chat.send("Thanks")
    chat.change(owner="assistant")
    assert eventually(lambda: chat.texts("assistant")) == ["Again."]
    assert "Anna here" in text_of(model.requests[1])


@pytest.mark.parametrize(
    "name", ["openai:gpt-6.1-sol", "anthropic:claude-sonnet-5", "google:gemini-3-flash"]
)
def test_an_sdks_pings_are_no_progress(name, backend, tmp_path, monkeypatch):
    point_providers_at(backend.url, monkeypatch)
    with BY_NAME[name]() as vendor:
        vendor.will(says("At nine."))
        ping = b": ping\n\n" if name.startswith("openai") else b""
        first = ()
        if name.startswith("anthropic"):
            first, ping = streams.message().body[:1], b'event: ping\ndata: {"type": "ping"}\n\n'
        answers = iter([stalls(backend, *first, ping=ping)])
        backend.answer = lambda request: next(answers, vendor.answer)(request)
        settings = {"model": name, "model_stall_seconds": 0.3, "model_retry_seconds": 30}
        with Server(data_dir=tmp_path, **settings) as server:
            vendor.will(says("At nine."))  # loading the SDK can count as a stall too
            assert server.admin.chat().say("When?")[-1]["text"] == "At nine."


class TestTheNotice:
    @pytest.fixture
    def server_settings(self):
        return {"delay_notice_seconds": 0.3, "model_retry_seconds": 30}

    @staticmethod
    def after(chat, step, notices=1):
        """Hold a step back until the customer has had the notice."""
        return lambda _: eventually(lambda: len(chat.entries(interim=True)) >= notices) and step

    def test_it_comes_once_and_the_answer_follows(self, admin, model, backend):
        order_tool(admin, backend)
        chat = admin.chat()
        lookup = calls(call("order_status", {"id": "7"}))
        model.will(self.after(chat, lookup), fails(503), says("Morgen."))

        entries = chat.say("Wo ist meine Bestellung 7?")

        _, notice, answer = (entry for entry in entries if entry["kind"] == "message")
        assert (notice["author"], notice["interim"]) == ("system", True)
        assert ("länger" in notice["text"], answer["text"]) == (True, "Morgen.")
        assert "länger" not in str(model.requests)

    def test_each_question_gets_its_own_in_the_assistants_words(self, admin, model):
        chat = admin.chat(sentences={"taking_longer": "Hang on."})
        model.will(self.after(chat, says("One.")), self.after(chat, says("Two."), 2))
        said = [entry["text"] for text in "AB" for entry in chat.say(text)]
        assert said == ["A", "Hang on.", "One.", "B", "Hang on.", "Two."]

    def test_a_yes_still_counts_after_it(self, admin, model, backend):
        booking_tool(admin, backend)
        chat = admin.chat()
        model.will(self.after(chat, calls(call("book", {"guests": 4}))), says("Booked."))
        chat.say("A table for 4")
        assert chat.say("yes")[-1]["text"] == "Booked."
        assert (len(backend.requests), chat.texts("system")[0]) == (1, LONGER)

    def test_none_comes_once_staff_have_stepped_in(self, admin, model):
        chat, done = admin.chat(), threading.Event()

        def staff_reply(_):
            chat.send("Anna here", author="staff")
            time.sleep(0.6)
            done.set()
            return says("Too late.")

        model.will(staff_reply)
        chat.send("Hi")
        done.wait()
        assert chat.entries()[-1]["text"] == "Anna here"


class TestTheFallbackModel:
    @pytest.mark.parametrize("failure", [lambda _: fails(503), silent], ids=["503", "stall"])
    def test_it_takes_over_and_later_turns_do_not_wait(
        self, server, admin, model, second, spare, failure
    ):
        model.always(failure(model))
        second.always(says("From the spare."))
        chat = admin.chat(**spare)

        assert [chat.say("Hi")[-1]["text"] for _ in range(3)] == ["From the spare."] * 3

        assert len(model.requests) == 1
        assert models_used(server) == ["spare"] * 3
        assert second.received[0].headers["Authorization"] == "Bearer k2"

    def test_the_first_is_used_again_when_it_is_back(self, admin, model, second, spare):
        model.will(fails(503)).always(says("First."))
        second.always(says("Second."))
        assistant = admin.create("/assistants", name="Ada", **spare)["id"]

        def answer():
            return admin.chat(assistant_id=assistant).say("Hi")[-1]["text"]

        assert answer() == "Second."
        eventually(lambda: time.sleep(0.5) or answer() == "First.")
        assert answer() == "First."

    def test_a_wrong_key_of_its_own_does_not_end_the_retries(self, admin, model, second, spare):
        model.will(fails(503), says("First."))
        second.will(fails(401))
        assert admin.chat(**spare).say("Hi")[-1]["text"] == "First."

    def test_it_answers_when_the_firsts_quota_is_used_up(self, admin, model, second, spare):
        model.will(fails(402))
        second.will(says("Second."))
        assert admin.chat(**spare).say("Hi")[-1]["text"] == "Second."

    def test_on_the_servers_model_it_counts_toward_the_accounts_limit(self, server, model, second):
        other = server.add_account("boss@other.example")[1]
        model.always(says("The server's."))
        second.always(fails(401))
        chat = other.chat(model="own", model_url=second.url, fallback_model="scripted")
        answers = [chat.say("Hi")[-1]["text"] == "The server's." for _ in range(3)]
        assert answers == [True, True, False]

        refusal = other.post("/assistants", json={"name": "Bo", "fallback_model": "costly"})
        assert (refusal.status_code, refusal.json()["field"]) == (422, "fallback_model")


@pytest.mark.parametrize(
    ("first", "fallback"),
    [
        ("anthropic:claude-sonnet-5", "google:gemini-3-flash"),
        ("google:gemini-3-flash", "mistral:mistral-large-latest"),
        ("openai:gpt-6.1-sol", "deepseek:deepseek-flash"),
        ("deepseek:deepseek-flash", "anthropic:claude-sonnet-5"),
        ("mistral:mistral-large-latest", "openai:gpt-6.1-sol"),
    ],
)
def test_another_provider_finishes_the_turn(first, fallback, backend, tmp_path, monkeypatch):
    with BY_NAME[first]() as one, BY_NAME[fallback]() as other, Loopback() as front:
        point_providers_at(front.url, monkeypatch)

        def route(request):
            if first.partition(":")[2] not in request.target + request.body.decode():
                return other.answer(request)
            return one.answer(request) if one.steps else fails(503)

        front.answer = route
        one.will(calls(call("order_status", {"id": "7"})))
        other.will(calls(call("order_status", {"id": "8"})), says("Both have shipped."))
        settings = {"allow_hosts": backend.host, "model_stall_seconds": 60}
        with Server(data_dir=tmp_path, model=first, **settings) as server:
            order_tool(server.admin, backend)
            entries = server.admin.chat(fallback_model=fallback).say("Orders 7 and 8?")
            assert (entries[-1]["text"], other.refused) == ("Both have shipped.", [])
            assert models_used(server) == [first, fallback, fallback]
