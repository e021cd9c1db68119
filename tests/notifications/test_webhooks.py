from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa
import time_machine
from standardwebhooks import Webhook, WebhookVerificationError

from deskhand.base.jobs.queue import count_jobs, unfinished_jobs
from deskhand.conversations import log
from deskhand.conversations.entries import Message
from deskhand.conversations.tables import conversations
from deskhand.notifications.outbox import delete_old_notifications
from deskhand.notifications.tables import notifications, subscriptions
from tests.support.access import backdate
from tests.support.files import PDF, attach, with_staff
from tests.support.loopback import DROP, Answer, json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually


def subscribe(admin, backend, path="/hook", **fields):
    return admin.create("/webhooks", url=backend.url + path, **fields)


def arrived(backend, count, path="/hook"):
    def look():
        found = [each for each in backend.requests if each.path == path]
        return found if len(found) >= count else None

    return eventually(look)


def logged(admin, hook, count):
    path = f"/webhooks/{hook['id']}/deliveries"
    return eventually(lambda: found if len(found := admin.items(path)) >= count else None)


def execute(server, statement):
    server.run(server.app.db.write(lambda conn: conn.execute(statement).close()))


def rows(server, query):
    return server.run(server.app.db.read(lambda conn: conn.execute(query).all()))


def test_a_conversation_arrives_signed_and_without_its_notes(server, admin, backend, model):
    hook = subscribe(admin, backend)
    model.will(calls(call("turnOffAiMode", {"reason": "PRIVATE", "summary": "PRIVATE"})))
    chat = admin.chat()
    chat.say('Grüße "x"')
    chat.change(status="closed")
    admin.post(f"{chat.path}/rating", json={"score": "bad", "comment": "Slow"})

    requests = arrived(backend, 5)
    events = [Webhook(hook["secret"]).verify(each.body, dict(each.headers)) for each in requests]
    *before, rated = (e["type"] for e in events)
    assert before == ["message", "handoff", "message", "conversation_closed"]
    assert (rated, events[-1]["data"]["comment"]) == ("conversation_rated", "Slow")
    assert events[0]["data"]["text"] == 'Grüße "x"'
    assert {each["data"]["conversation"]["id"] for each in events} == {chat.id}
    assert "PRIVATE" in str(chat.entries("note"))
    assert "PRIVATE" not in str(events)
    assert hook["secret"] not in str(rows(server, subscriptions.select()))
    with pytest.raises(WebhookVerificationError):
        Webhook(hook["secret"]).verify(requests[0].body + b" ", dict(requests[0].headers))


def test_a_waiting_approval_and_an_unknown_outcome_are_events(admin, backend, model):
    subscribe(admin, backend, events=["approval.waiting", "action.unknown"])
    backend.answer = lambda request: DROP if request.path == "/refund" else Answer()
    tool = {"title": "Refund", "description": "Refunds.", "endpoint_url": f"{backend.url}/refund"}
    slug = admin.create("/tools", **tool, http_method="POST", approval="staff")["slug"]
    model.will(calls(call(slug, {})))
    model.always(says("One moment."))
    admin.chat().say("Refund me")

    asked = arrived(backend, 1)[0].json
    assert (asked["type"], asked["data"]["by"]) == ("approval_waiting", "staff")
    admin.post(f"/approvals/{asked['data']['approval_id']}", json={"decision": "approve"})

    unknown = arrived(backend, 2)[1].json
    assert unknown["type"] == "unknown_outcome"
    assert unknown["data"]["action_id"] == admin.items("/actions")[0]["id"]


def test_settings_are_checked_and_kept_from_others(server, admin, backend):
    hook = subscribe(admin, backend, events=["conversation.closed", "message.created", "message"])
    path = f"/webhooks/{hook['id']}"
    assert hook["events"] == ["message", "conversation_closed"]
    assert admin.patch(path, json=hook).json() == hook

    unknown = admin.patch(path, json={"events": ["note"]})
    assert unknown.status_code == 422
    assert "approval_waiting, unknown_outcome" in unknown.text
    unlisted = admin.post("/webhooks", json={"url": f"http://localhost:{backend.port}/"})
    assert unlisted.status_code == 422
    assert "DESKHAND_ALLOW_HOSTS" in unlisted.text
    assert server.client("operator").get(path).status_code == 403
    assert server.add_account("b@other.example")[1].get(f"{path}/deliveries").status_code == 404
    assert admin.get(f"/alerts/{hook['id']}").status_code == 404


@pytest.mark.storage
def test_a_retry_keeps_its_id_across_a_restart_and_can_be_resent(server, admin, backend):
    hook = subscribe(admin, backend, events=["conversation_closed"])
    backend.answer = Answer(500)
    admin.chat().change(status="closed")
    failed = logged(admin, hook, 1)[-1]
    backend.answer = Answer(204)
    server.restart()

    assert eventually(lambda: logged(admin, hook, 2)[0]["ok"])
    again = admin.post(f"/webhooks/{hook['id']}/deliveries/{failed['id']}/resend").json()
    assert (failed["status"], again["status"], again["next_attempt_at"]) == (500, 204, None)
    assert {each.headers["webhook-id"] for each in backend.requests} == {failed["event_id"]}


@pytest.mark.parametrize("wait", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_retry_after_holds_back_later_events_too(server, admin, backend, wait):
    hook = subscribe(admin, backend, events=["conversation_closed"])
    backend.answer = json_answer({}, 429, {"Retry-After": wait})
    admin.chat().change(status="closed")
    first = logged(admin, hook, 1)[0]
    admin.chat().change(status="closed")

    eventually(
        lambda: (
            len(rows(server, notifications.select())) == 2
            and not server.app.db.read_sync(count_jobs)
        )
    )
    assert first["next_attempt_at"]
    assert len(backend.requests) == 1


def test_410_switches_the_webhook_off(admin, backend):
    hook = subscribe(admin, backend)
    backend.answer = Answer(410)
    admin.chat().change(status="closed")

    assert logged(admin, hook, 1)[0]["next_attempt_at"] is None
    assert admin.get(f"/webhooks/{hook['id']}").json()["enabled"] is False


def test_a_hanging_receiver_has_one_job_and_delays_nobody(server, admin, backend, model):
    def answer(request):
        if request.path == "/dead":
            backend.closing.wait()
        return Answer()

    backend.answer = answer
    subscribe(admin, backend, "/dead")
    subscribe(admin, backend)
    model.always(says("Hello"))
    chat = admin.chat()
    for _ in range(5):
        chat.say("Hi")

    arrived(backend, 10)
    eventually(lambda: server.app.db.read_sync(count_jobs) == 1)
    assert len(arrived(backend, 1, "/dead")) == 1


def test_an_entry_makes_no_job_unless_somebody_wants_it(server, admin, backend):
    def append(conn):
        seq = log.append(conn, conn.scalar(sa.select(conversations.c.id)), Message("staff", "Hi"))
        return sum(payload.get("seq") == seq for _, _, payload in unfinished_jobs(conn))

    def jobs_made():
        return server.run(server.app.db.write(append))

    admin.chat()
    subscribe(server.add_account("b@other.example")[1], backend)
    subscribe(admin, backend, events=["handoff"])
    assert jobs_made() == 0
    hook = subscribe(admin, backend)
    assert jobs_made() == 1
    for origin in ("playground", "terminal"):
        execute(server, conversations.update().values(origin=origin))
        assert jobs_made() == 0
    execute(server, conversations.update().values(origin="api"))
    admin.delete(f"/webhooks/{hook['id']}")
    assert jobs_made() == 0


def test_the_log_goes_with_its_conversation_or_with_age(server, admin, backend):
    hook = subscribe(admin, backend)
    admin.chat().change(status="closed")
    assert admin.post(f"/webhooks/{hook['id']}/test").json()["ok"]
    logged(admin, hook, 2)

    execute(server, conversations.delete())
    assert [each["event"] for each in logged(admin, hook, 1)] == ["test"]
    backdate(server, notifications.c.created_at, timedelta(days=31))
    server.run(server.app.db.write(delete_old_notifications))
    assert admin.items(f"/webhooks/{hook['id']}/deliveries") == []


def test_a_receiver_can_fetch_a_messages_file_for_a_day(server, admin, backend):
    hook, stranger = subscribe(admin, backend, events=["message"]), server.client(None)
    attach(with_staff(admin), ("bill.pdf", PDF))

    (request,) = arrived(backend, 1)
    event = Webhook(hook["secret"]).verify(request.body, dict(request.headers))
    (file,) = event["data"]["attachments"]
    assert (file["name"], stranger.get(file["url"]).content) == ("bill.pdf", PDF)
    assert "signature" not in str(rows(server, notifications.select()))
    (delivery,) = logged(admin, hook, 1)
    with time_machine.travel(datetime.now(UTC) + timedelta(hours=25)):
        assert stranger.get(file["url"]).status_code == 404
        admin.post(f"/webhooks/{hook['id']}/deliveries/{delivery['id']}/resend").raise_for_status()
        (again,) = arrived(backend, 2)[1].json["data"]["attachments"]
        assert stranger.get(again["url"]).content == PDF
