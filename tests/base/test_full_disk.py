"""While nothing can be stored, nothing is paid for or sent. Afterwards all goes on by itself."""

from contextlib import contextmanager

import httpx2
import pytest
import sqlalchemy as sa

from deskhand.conversations.tables import usage
from tests.channels.telegram.fake import Telegram
from tests.support import knowledge
from tests.support.embedder import ScriptedEmbedder
from tests.support.full_disk import full_disk
from tests.support.loopback import json_answer
from tests.support.process import ServerProcess
from tests.support.scripted import USAGE, call, calls, fails, says
from tests.support.server import eventually
from tests.support.shop import Gate, direct_booking_tool, notices

NOTED = says("Noted.")


def readiness(server):
    return httpx2.get(f"{server.url}/readyz").status_code


def await_probes(server, count=2):
    """Wait until the server has found, so many times, that it still cannot write."""
    for _ in range(count):
        before = server.app.db.probed_at
        eventually(lambda: server.app.db.probed_at > before)  # noqa: B023


@contextmanager
def filling_up_at(gate, server, probes=2):
    """Fill the disk while something waits at the gate, and let that through."""
    gate.wait()
    with full_disk(server):
        assert server.admin.post("/assistants", json={"name": "Bo"}).status_code == 503
        gate.open()
        await_probes(server, probes)
        yield


def replies_counted(server):
    total = sa.select(sa.func.sum(usage.c.output_tokens))
    return (
        server.run(server.app.db.read(lambda conn: conn.scalar(total))) / USAGE["completion_tokens"]
    )


def five_waiting(admin, model):
    chats = [admin.chat() for _ in range(5)]
    for chat in chats:
        chat.send("Hello")
    eventually(lambda: len(model.requests) == 5)
    return chats


def assert_answered_once(chats):
    for chat in chats:
        assert eventually(lambda: chat.texts("assistant")) == ["Noted."]  # noqa: B023


@pytest.mark.sqlite
def test_a_full_disk_refuses_messages_and_loses_none_that_was_acknowledged(server, admin, model):
    """A cap on the file's pages makes SQLite fail as it does on a full disk."""
    model.always(says("Noted."))
    chat, pages = admin.chat(), [1]
    sa.event.listen(
        server.app.db.engine,
        "checkout",
        lambda connection, *_: connection.execute(f"PRAGMA max_page_count={pages[0]}"),
    )
    texts = [f"{number} " + "words " * 2000 for number in range(5)]

    statuses = [admin.post(f"{chat.path}/messages", json={"text": t}).status_code for t in texts]
    pages[0] = 1_000_000

    assert 503 in statuses
    assert set(statuses) <= {202, 503}
    assert chat.say("Room again")[-1]["text"] == "Noted."
    stored = [text for text, status in zip(texts, statuses, strict=True) if status == 202]
    assert chat.texts("customer") == [*stored, "Room again"]


@pytest.mark.slow
class TestATurn:
    @pytest.fixture
    def server_settings(self):
        return {"model_retry_seconds": 60}

    def test_replies_that_were_paid_for_are_kept_and_counted(self, server, admin, model):
        model.always(gate := Gate(NOTED))
        chats = five_waiting(admin, model)
        with filling_up_at(gate, server):
            refused = admin.post(f"{chats[0].path}/messages", json={"text": "Anyone?"})
            assert (readiness(server), refused.status_code) == (503, 503)

        assert_answered_once(chats)
        assert (len(model.requests), replies_counted(server)) == (5, 5)
        assert readiness(server) == 200

    @pytest.mark.parametrize("first", [fails(503), says("See https://made-up.example/form")])
    def test_the_model_is_not_asked_again(self, server, admin, model, first):
        model.will(gate := Gate(first)).always(NOTED)
        (chat := admin.chat()).send("Hello")
        with filling_up_at(gate, server):
            assert len(model.requests) == 1

        assert_answered_once([chat])

    def test_a_write_is_sent_once_and_its_outcome_told(self, server, admin, backend, model):
        direct_booking_tool(admin, backend)
        backend.answer = gate = Gate(json_answer({}))
        model.will(calls(call("book", {"guests": 2})), NOTED)
        (chat := admin.chat()).send("For two")
        with filling_up_at(gate, server, probes=1):
            assert len(model.requests) == 1

        assert_answered_once([chat])
        assert ([kind for kind, _ in notices(chat)], len(backend.requests)) == (["done"], 1)

    def test_a_server_starts_on_it_and_asks_nothing(self, server, admin, model, database):
        if not database:
            pytest.skip("SQLite has a test with real write failures")
        model.always(Gate(NOTED))
        chats = five_waiting(admin, model)
        model.always(NOTED)
        server.stop()
        with full_disk(server):
            server.start(httpx2.URL(server.url).port)
            eventually(lambda: readiness(server) == 503)
            eventually(lambda: readiness(server) and server.app.db.probed_at > 0)
            assert len(model.requests) == 5

        assert_answered_once(chats)
        assert len(model.requests) == 10


@pytest.mark.slow
@pytest.mark.parametrize("server_settings", [{"delay_notice_seconds": 1}])
def test_a_delay_notice_that_cannot_be_stored_costs_no_reply(server, admin, model):
    model.will(gate := Gate(NOTED))
    (chat := admin.chat()).send("Hello")
    gate.wait()
    with full_disk(server):
        await_probes(server)
    gate.open()

    assert_answered_once([chat])


@pytest.mark.slow
@pytest.mark.parametrize("server_settings", [{"model_retry_seconds": 0}])
@pytest.mark.parametrize("route", ["messages", "updates"], ids=["probe", "update"])
def test_a_reply_outside_a_turn_is_kept(server, admin, model, route):
    model.will(fails(503) if route == "messages" else says("Hi."), gate := Gate(NOTED))
    (chat := admin.chat()).say("Hello")
    admin.post(f"{chat.path}/{route}", json={"text": "It has shipped."})
    with filling_up_at(gate, server, probes=1):
        pass

    eventually(lambda: "Noted." in chat.texts("assistant"))
    assert len(model.requests) == 2


@pytest.mark.slow
def test_a_webhook_is_sent_once(server, admin, backend):
    backend.answer = gate = Gate(json_answer({}))
    hook = admin.create("/webhooks", url=backend.url, events=["conversation_closed"])
    admin.chat().change(status="closed")
    with filling_up_at(gate, server, probes=1):
        pass

    (delivery,) = eventually(lambda: admin.items(f"/webhooks/{hook['id']}/deliveries"))
    assert (delivery["ok"], len(backend.requests)) == (True, 1)


@pytest.mark.slow
class TestOtherServices:
    @pytest.fixture
    def telegram(self):
        with Telegram() as fake:
            fake.mode = "polling"
            yield fake

    @pytest.fixture
    def embedder(self):
        with ScriptedEmbedder() as scripted:
            yield scripted

    @pytest.fixture
    def server_settings(self, telegram, embedder):
        return {"allow_hosts": telegram.host, **embedder.settings}

    def test_a_reply_reaches_a_messenger_once(self, server, admin, model, telegram):
        telegram.create_channel(server, admin.create("/assistants", name="Ada")["id"])
        telegram.trouble["sendMessage"] = gate = Gate(None)
        model.will(NOTED, says("Bye."))
        telegram.say("Hello")
        with filling_up_at(gate, server, probes=1):
            pass
        telegram.say("Thanks")

        eventually(lambda: telegram.shown()[-1].text == "Bye.")
        assert [each.text for each in telegram.shown()] == ["Noted.", "Bye."]

    def test_a_document_is_embedded_once(self, server, admin, embedder):
        gate = Gate(None)
        embedder.answer = lambda request: (
            ("Norway" in request.body.decode() and gate(request)) or embedder.embed(request)
        )
        document = admin.create("/knowledge", title="Shipping", text="We ship to Norway.")
        with filling_up_at(gate, server, probes=1):
            pass

        assert knowledge.settled(admin, document)["status"] == "ready"
        assert sum("Norway" in text for text in embedder.texts) == 1


@pytest.mark.slow
def test_with_real_write_failures_across_a_restart_the_log_stays_short(tmp_path, model):
    env = {"DESKHAND_DATA_DIR": tmp_path, "DESKHAND_MODEL": "scripted"}
    with ServerProcess(env | {"DESKHAND_MODEL_URL": model.url}) as server:
        model.always(Gate(NOTED))
        chats = five_waiting(admin := server.init(), model)
        model.always(NOTED)
        server.kill()
        server.limit_file_size(64 * 1024)  # the journal is longer, and its index is not
        server.start()

        for _ in range(20):
            assert admin.post(f"{chats[0].path}/messages", json={"text": "Hi"}).status_code == 503
        assert (readiness(server), len(model.requests)) == (503, 5)
        server.limit_file_size(None)

        assert_answered_once(chats)
        assert (len(model.requests), server.output.count("unexpected error")) == (10, 1)
