"""Each test makes a backup, lets something go out, and then restores that backup."""

import re
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest
import time_machine

from deskhand.actions.triggers import retry_failed_end_tools
from deskhand.assistants.outages import schedule_probes
from deskhand.assistants.timers import run_timers
from deskhand.base.installation import DATABASE_FILE, empty_database, open_installation
from deskhand.base.jobs.queue import count_jobs
from deskhand.base.settings import Settings
from deskhand.channels.rating_questions import ask_for_ratings
from deskhand.conversations.ownership import ConversationChange, apply_change
from deskhand.operations.backup import back_up, restore
from tests.actions.test_file_arguments import NOISE, claim, claims
from tests.channels.telegram.fake import Telegram
from tests.support.console import Console
from tests.support.forms import parse_form
from tests.support.loopback import Loopback, json_answer
from tests.support.orders import Orders, cancel
from tests.support.postgres import SECRET_KEY, new_database
from tests.support.process import run_deskhand
from tests.support.scripted import call, calls, fails, says
from tests.support.server import Chat, eventually
from tests.support.shop import (
    TWO,
    Gate,
    booking_tool,
    decide,
    direct_booking_tool,
    keys,
    notices,
    order_tool,
)
from tests.support.vision import chat_with
from tests.support.widget import Visitor, add_widget

pytestmark = pytest.mark.slow

ANNA = {"identifier": "u-1", "verified": True}
APOLOGY = "Sorry, we had a technical problem"


class Backups:
    """Backs the server up, and later replaces it with a restored one at the same address."""

    def __init__(self, server, folder, stack):
        self.server, self.file, self._stack = server, folder / "backup", stack

    def make(self):
        back_up(self.server.settings, self.file)

    def restore(self, by_command=False, on_postgres=None, **options):
        """Return what was held back, or what the command printed."""
        server, folder = self.server, self.file.with_suffix(".data")
        server.stop()
        shared = server.app.db.shared if on_postgres is None else on_postgres
        place = self._stack.enter_context(new_database()) if shared else {"database_url": None}
        server.settings = Settings(**server.settings.model_dump() | place | {"data_dir": folder})
        folder.mkdir()
        (folder / DATABASE_FILE).write_bytes(empty_database())
        if by_command:
            env = {"DESKHAND_DATA_DIR": folder, "DESKHAND_SECRET_KEY": SECRET_KEY}
            env |= {"DESKHAND_DATABASE_URL": place["database_url"]} if shared else {}
            held = run_deskhand("restore", self.file, env=env).stdout
        else:
            held = restore(server.settings, self.file, **options)[1]
        server.start(int(server.url.rpartition(":")[2]))
        self.wait_for_jobs()
        return held

    def wait_for_jobs(self):
        eventually(lambda: not self.server.app.db.read_sync(count_jobs))

    def run_later(self, task, **time):
        with time_machine.travel(datetime.now(UTC) + timedelta(**time)):
            self.server.run(task(self.server.app.db))
            self.wait_for_jobs()


@pytest.fixture
def databases():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def server_settings(databases):  # so that they outlast the server
    return {"secret_key": SECRET_KEY}


@pytest.fixture
def backups(server, tmp_path, databases):
    return Backups(server, tmp_path, databases)


def back_up_during(backups, gate):
    gate.wait()
    backups.make()
    gate.open()
    backups.wait_for_jobs()


def send_again(backups, admin):
    """Order each unknown write to be sent, oldest first."""
    for action in reversed(admin.items("/actions", outcome="unknown")):
        admin.post(f"/actions/{action['id']}", json={"resolution": "resend"}).raise_for_status()
        backups.wait_for_jobs()


def notes(chat):
    return " ".join(entry["text"] for entry in chat.entries("note"))


@pytest.mark.parametrize("on_postgres", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_customers_second_yes_sends_nothing(server, admin, backend, model, backups, on_postgres):
    booking_tool(admin, backend, idempotent=True)
    model.will(TWO, says("Booked."))
    chat = admin.chat(ANNA)
    chat.say("For 2")
    backups.make()
    chat.say("yes")

    printed = backups.restore(by_command=True, on_postgres=on_postgres)

    assert "Writes that staff have to settle, under Actions: 1" in printed
    model.will(TWO, says("Booked."), TWO, says("Booked."))
    assert chat.say("yes")[-1]["notice"] == "unknown"
    other = admin.chat(ANNA)
    assert other.say("For 2")[-1]["notice"] == "unknown"
    assert len(backend.requests) == 1
    with Console(server) as console:
        assert "does not show that the customer confirmed it" in console.text("/actions")
        assert "A backup was restored" in console.text(f"/inbox/{chat.id}/entries")

    model.always(says("Booked."))
    send_again(backups, admin)
    first, second = backend.requests
    assert (second.body, keys(backend)[1]) == (first.body, keys(backend)[0])
    assert UUID(keys(backend)[0]).version == 4
    assert notices(chat)[-1][0] == notices(other)[-1][0] == "done"


def test_staff_cannot_approve_again_even_after_the_request_has_expired(
    admin, backend, model, backups
):
    booking_tool(admin, backend, approval="staff", bound={"who": "contact.identifier"})
    model.will(TWO).always(says("Booked."))
    chat = admin.chat(ANNA)
    chat.say("For 2")
    backups.make()
    (approval,) = admin.items("/approvals")
    decide(admin, approval)
    backups.wait_for_jobs()
    lost = admin.chat().created

    with time_machine.travel(datetime.now(UTC) + timedelta(days=4)):
        backups.restore()
        refusal = decide(admin, approval)
        assert (refusal.status_code, "backup was restored" in refusal.text) == (409, True)
        assert [kind for kind, _ in notices(chat)] == ["waiting", "unknown"]
        send_again(backups, admin)

    assert len(backend.requests) == 2
    assert len({*keys(backend)}) == len({request.body for request in backend.requests}) == 1
    new = admin.chat().created
    assert new["display_id"] > lost["display_id"]
    assert new["contact"]["id"] > lost["contact"]["id"]


def test_a_list_with_a_wanted_repeat_keeps_each_key(admin, backend, model, backups):
    booking_tool(admin, backend)
    both = calls(call("book", {"guests": 2}), call("book", {"guests": 3}))
    model.will(TWO, says("Booked."), both).always(says("Booked."))
    chat = admin.chat()
    for text in ("For 2", "yes", "Once more, and for 3"):
        chat.say(text)
    backups.make()
    chat.say("yes")

    assert backups.restore().writes == 2
    send_again(backups, admin)

    assert len({*keys(backend)[:3]}) == 3
    assert keys(backend)[3:] == keys(backend)[1:3]


def test_a_turn_goes_to_staff_and_no_timer_gives_it_back(admin, backend, model, backups):
    direct_booking_tool(admin, backend)
    model.will(thinking := Gate(TWO), says("Booked."))
    chat = admin.chat(ANNA, hand_back_after_minutes=5)
    chat.send("For 2")
    back_up_during(backups, thinking)

    assert backups.restore().conversations == 1
    backups.run_later(run_timers, hours=1)

    assert (chat.state()["owner"], "backup was restored" in notes(chat)) == ("staff", True)
    assert chat.texts("system")[-1].startswith(APOLOGY)
    model.will(TWO, says("Sorry."))
    (other := admin.chat(ANNA)).say("For 2")
    assert "a colleague first has to check" in notices(other)[0][1]
    assert len(backend.requests) == 1

    model.will(TWO, says("Booked."))
    chat.change(owner="assistant")
    backups.wait_for_jobs()
    chat.say("yes")
    first, second = keys(backend)
    assert first == second


def test_writes_stay_blocked_if_the_new_clock_is_behind(admin, backend, model, backups):
    direct_booking_tool(admin, backend)
    model.will(fails(503, headers={"Retry-After": "600"}), TWO, says("Sorry."))
    admin.chat(ANNA).say("For 2")
    backups.make()

    with time_machine.travel(datetime.now(UTC) - timedelta(hours=1)):
        backups.restore()
        admin.chat(ANNA).say("For 2")

    assert backend.requests == []


def test_staff_learn_that_a_confirmation_was_yet_to_be_compared(admin, backend, model, backups):
    (shop := Orders(admin, backend)).add_cancel(confirmation_template="Cancel {{ order.item }}?")
    model.will(calls(cancel("1")), says("Cancelled."))
    (chat := shop.annas_chat()).say("Cancel order 1")
    usual, slow = backend.answer, Gate(json_answer(shop.orders["1"]))
    backend.answer = lambda request: (slow if request.method == "GET" else usual)(request)
    chat.send("yes")
    back_up_during(backups, slow)

    backups.restore()

    assert "its confirmation still held" in admin.items("/actions")[0]["restore_note"]


def test_a_model_that_is_back_does_not_take_a_turn_up_again(admin, backend, model, backups):
    direct_booking_tool(admin, backend)
    model.will(fails(503, headers={"Retry-After": "600"}))
    (chat := admin.chat()).say("For 2")
    backups.make()

    backups.restore()
    model.always(TWO)
    chat.say("Hello?")
    backups.run_later(schedule_probes, hours=1)

    assert (chat.state()["owner"], backend.requests) == ("staff", [])
    assert chat.texts("system")[-1].startswith(APOLOGY)


def test_a_write_in_flight_and_the_open_call_behind_it(admin, backend, model, backups):
    direct_booking_tool(admin, backend, idempotent=True)
    backend.answer = slow = Gate(json_answer({}))
    guests = (2, "3", "many", 2.0)
    model.will(calls(*(call("book", {"guests": each}) for each in guests)), says("Booked."))
    chat = admin.chat()
    chat.send("Tables, please")
    back_up_during(backups, slow)

    assert backups.restore().writes == len(backend.requests) == 2
    assert {kind for kind, _ in notices(chat)} == {"unknown"}
    send_again(backups, admin)

    assert keys(backend)[2:] == keys(backend)[:2]
    assert [request.json["guests"] for request in backend.requests] == [2, 3, 2, 3]


def test_a_resend_by_staff_is_not_repeated(admin, backend, model, backups):
    direct_booking_tool(admin, backend)
    backend.answer = json_answer({}, 504)
    model.will(TWO).always(says("Hm."))
    admin.chat().say("For 2")
    backend.answer = slow = Gate(json_answer({}))
    admin.post(f"/actions/{admin.items('/actions')[0]['id']}", json={"resolution": "resend"})
    back_up_during(backups, slow)

    backups.restore()

    (action,) = admin.items("/actions", outcome="unknown")
    assert (action["resolution"], len(backend.requests)) == (None, 2)
    assert "may have been sent" in action["restore_note"]


def test_a_planned_move_loses_nothing(admin, backend, model, backups):
    booking_tool(admin, backend)
    model.will(TWO, says("Booked."))
    chat = admin.chat()
    chat.say("For 2")
    backups.make()

    backups.restore(nothing_ran_since=True)

    assert chat.say("yes")[-1]["text"] == "Booked."
    assert admin.chat().created["display_id"] == 2


def test_an_update_is_not_passed_on_again(admin, model, backups):
    model.will(wording := Gate(says("It has shipped.")))
    chat = admin.chat()
    admin.post(f"{chat.path}/updates", json={"text": "Shipped"}).raise_for_status()
    back_up_during(backups, wording)

    assert backups.restore().updates == 1

    assert [entry["text"][:33] for entry in chat.entries("message")] == [APOLOGY]
    assert "does not pass it on again" in notes(chat)


def test_an_open_widget_that_is_ahead_of_the_log_gets_new_replies(server, admin, model, backups):
    model.always(says("Hello."))
    visitor = Visitor(server, add_widget(admin))
    visitor.say("One")
    backups.make()
    position = visitor.say("Two")["seq"]

    backups.restore()

    with visitor.events(position) as events:
        next(events)
        visitor.send("Three")
        assert next(data for name, data in events if name == "message")["text"] == "Three"


def test_a_restored_server_can_be_restored_again(admin, backend, model, backups):
    booking_tool(admin, backend)
    model.will(TWO).always(says("Booked."))
    (chat := admin.chat()).say("For 2")
    backups.make()
    chat.say("yes")
    backups.restore()
    backups.file = backups.file.with_name("second")
    backups.make()

    assert backups.restore().writes == 1

    assert [kind for kind, _ in notices(chat)] == ["unknown"]
    send_again(backups, admin)
    first, second = keys(backend)
    assert first == second


class TestACodeByMail:
    @pytest.fixture
    def server_settings(self, server_settings, mailbox):
        return server_settings | mailbox.settings

    def test_a_customer_who_was_asked_for_it_at_night_is_told(self, admin, backend, model, backups):
        order_tool(admin, backend, requires_verified=True)
        chat = admin.chat(opening_hours={"mon": []})
        chat.say("/human")
        model.will(calls(call("order_status", {"id": "7"})))
        chat.say("Where is order 7?")
        backups.make()

        backups.restore()

        assert chat.texts("system")[-1].startswith(APOLOGY)

    def test_it_sets_nothing_off_until_staff_hand_back(
        self, admin, backend, model, backups, mailbox
    ):
        direct_booking_tool(admin, backend, bound={"email": "contact.email"})
        model.will(TWO).always(says("Booked."))
        chat = admin.chat()
        chat.say("For 2")
        chat.say("anna@example.com")
        backups.make()
        chat.say(code := re.search(r"\d{6}", mailbox.mails[0].get_content())[0])

        backups.restore()
        chat.say(code)

        assert (len(backend.requests), len(mailbox.mails), notices(chat)) == (1, 1, [])
        assert chat.texts("system")[-1].startswith(APOLOGY)
        model.will(TWO)
        chat.change(owner="assistant")
        backups.wait_for_jobs()
        chat.say("yes")
        first, second = keys(backend)
        assert first == second


class TestTriggersAndWebhooks:
    @pytest.fixture
    def hooks(self):
        with Loopback() as running:
            yield running

    @pytest.fixture
    def server_settings(self, server_settings, backend, hooks):
        return server_settings | {"allow_hosts": f"{backend.host},{hooks.host}"}

    def test_a_timer_repeats_neither_an_end_tool_nor_its_event(
        self, admin, backend, model, backups, hooks
    ):
        booking_tool(admin, backend, trigger="conversation_end")
        admin.create("/webhooks", url=hooks.url, events=["conversation_closed"])
        model.always(says("Hello."))
        idle, active = (admin.chat(close_after_minutes=5) for _ in range(2))
        for chat in (idle, active):
            chat.say("Hi")
        backups.make()
        idle.say("This is lost")
        backups.run_later(run_timers, hours=1)

        assert backups.restore().transcripts == 2
        active.say("This is new")
        backups.run_later(run_timers, hours=1)

        (new,) = backend.requests[2:]
        assert [each["text"] for each in new.json["transcript"]] == ["This is new", "Hello."]
        assert [each.json["data"]["conversation"]["id"] for each in hooks.requests[2:]] == [
            active.id
        ]
        send_again(backups, admin)
        assert len({*keys(backend)}) == 3
        assert sorted(keys(backend)[3:]) == sorted(keys(backend)[:2])

    def test_an_event_that_was_not_yet_passed_on_is_held(self, server, admin, backups, hooks):
        hook = admin.create("/webhooks", url=hooks.url, events=["handoff"])
        admin.chat()
        server.stop()
        with closing(open_installation(server.settings)[0]) as db:
            db.write_sync(lambda conn: apply_change(conn, 1, ConversationChange(owner="staff")))
        backups.make()
        server.start(int(server.url.rpartition(":")[2]))
        backups.wait_for_jobs()

        assert backups.restore().notifications == len(hooks.requests) == 1
        assert [each["ok"] for each in admin.items(f"/webhooks/{hook['id']}/deliveries")] == [False]

    def test_retries_wait_for_staff(self, admin, backend, model, backups, hooks):
        booking_tool(admin, backend, trigger="conversation_end")
        hook = admin.create("/webhooks", url=hooks.url, events=["conversation_closed"])
        log = f"/webhooks/{hook['id']}/deliveries"
        backend.answer = json_answer({}, 429)
        hooks.answer = json_answer({}, 503, {"Retry-After": "600"})
        model.always(says("Hello."))
        (chat := admin.chat()).say("Hi")
        chat.change(status="closed")
        eventually(lambda: admin.items(log) and chat.entries("tool_result"))
        backups.make()
        backend.answer = hooks.answer = json_answer({})

        held = backups.restore()
        backups.run_later(retry_failed_end_tools, hours=1)

        assert (held.writes, held.notifications, len(backend.requests)) == (1, 1, 1)
        latest, _ = admin.items(log)
        assert (latest["next_attempt_at"], "backup was restored" in latest["error"]) == (None, True)
        admin.post(f"{log}/{latest['id']}/resend").raise_for_status()
        send_again(backups, admin)
        assert [each.headers["webhook-id"] for each in hooks.requests] == [latest["event_id"]] * 2
        assert keys(backend) == keys(backend)[:1] * 2

    def test_a_start_tool_is_not_called_again(self, admin, backend, model, backups):
        for slug in ("first", "second"):
            booking_tool(admin, backend, slug=slug, trigger="conversation_start")
        backend.answer = slow = Gate(json_answer({}))
        model.always(says("Hello."))
        admin.chat().send("Hi")
        back_up_during(backups, slow)

        assert backups.restore().writes == len(backend.requests) == 2
        send_again(backups, admin)

        assert keys(backend)[2:] == keys(backend)[:2]


class TestAMessenger:
    @pytest.fixture
    def telegram(self):
        with Telegram() as running:
            yield running

    @pytest.fixture
    def server_settings(self, server_settings, backend, telegram):
        return server_settings | {"allow_hosts": f"{backend.host},{telegram.host}"}

    @pytest.fixture(autouse=True)
    def channel(self, server, admin, telegram):
        telegram.create_channel(server, admin.create("/assistants", name="Ada")["id"])

    def test_a_reply_is_not_sent_again(self, server, admin, model, backups, telegram):
        telegram.trouble["sendMessage"] = slow = Gate(None)
        model.will(says("At nine."))
        telegram.say("When do you open?")
        back_up_during(backups, slow)

        assert backups.restore().replies == 1

        assert [each.text[:33] for each in telegram.shown()] == ["At nine.", APOLOGY]
        with Console(server) as console:
            page = console.text(f"/inbox/{admin.items('/conversations')[0]['id']}/entries")
        assert "does not send it again by itself" in page

    def test_a_rating_is_not_asked_for_again(self, model, backups, telegram):
        model.will(says("At nine."))
        telegram.say("When do you open?")
        eventually(telegram.shown)
        backups.wait_for_jobs()
        backups.make()
        backups.run_later(ask_for_ratings, hours=1)

        backups.restore()
        backups.run_later(ask_for_ratings, hours=1)

        assert [len(each.buttons) for each in telegram.shown()] == [0, 2]

    def test_a_message_whose_file_was_being_fetched_is_kept_for_staff(
        self, admin, model, backups, telegram
    ):
        telegram.files["f"] = slow = Gate(b"Order 7")
        model.will(says("Thanks."))
        document = {"file_id": "f", "file_unique_id": "u", "mime_type": "text/plain"}
        telegram.deliver(telegram.message(document=document, caption="Here"))
        back_up_during(backups, slow)

        backups.restore()

        assert Chat(admin, admin.items("/conversations")[0]).texts("customer") == ["Here"]
        assert [each.text[:33] for each in telegram.shown()] == ["Thanks.", APOLOGY]

    def test_a_restore_under_a_fast_clock_keeps_no_new_message_from_the_assistant(
        self, model, backups, telegram
    ):
        backups.make()
        with time_machine.travel(datetime.now(UTC) + timedelta(hours=1)):
            backups.restore()
        model.will(says("At nine."))

        telegram.deliver(
            telegram.message(text="When?", date=int(datetime.now(UTC).timestamp()) + 10)
        )

        assert eventually(telegram.shown)[0].text == "At nine."

    def test_a_message_that_is_delivered_again_goes_to_staff(
        self, admin, backend, model, backups, telegram
    ):
        direct_booking_tool(admin, backend)
        backups.make()
        model.will(TWO, says("Booked."))
        (deliver := telegram.delivery("For 2"))()
        backups.wait_for_jobs()

        backups.restore()
        deliver()
        backups.wait_for_jobs()

        chat = Chat(admin, admin.items("/conversations")[0])
        assert (chat.texts("customer"), chat.state()["owner"]) == (["For 2"], "staff")
        assert (len(backend.requests), telegram.shown()[-1].text[:33]) == (1, APOLOGY)

    @pytest.mark.parametrize(("known", "answer"), [(True, "I can't tell"), (False, APOLOGY)])
    def test_an_old_button_sends_nothing_and_gets_an_answer(
        self, admin, backend, model, backups, telegram, known, answer
    ):
        booking_tool(admin, backend)
        model.will(TWO)
        if not known:
            backups.make()
        telegram.say("For 2")
        backups.wait_for_jobs()
        if known:
            backups.make()

        backups.restore()
        before = len(telegram.shown())
        telegram.press("Yes")
        backups.wait_for_jobs()

        (shown,) = telegram.shown()[before:]
        assert (answer in shown.text, backend.requests) == (True, [])


@pytest.mark.parametrize("moment", ["asked", "sending"])
def test_a_held_claim_is_sent_again_with_its_file(admin, backend, model, backups, moment):
    admin.create("/tools", **claim(backend))
    model.will(claims("file_1_1")).always(says("Done."))
    chat = admin.chat(ANNA)
    chat_with(chat, "It is broken.", NOISE)
    if moment == "asked":
        backups.make()
        chat.say("yes")
    else:
        backend.answer = gate = Gate(json_answer({}))
        chat.send("yes")
        back_up_during(backups, gate)

    backups.restore()
    assert len(backend.requests) == 1
    send_again(backups, admin)

    first, second = backend.requests
    assert (second.body, keys(backend)[1]) == (first.body, keys(backend)[0])
    assert dict(parse_form(second))["photo"][2] == NOISE[1]
