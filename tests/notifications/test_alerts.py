import pytest

from tests.support.files import attach, picture
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls
from tests.support.server import eventually

TOKEN = "123456:very-secret"
WORDS = "<b>*Hilfe*</b>\r\nBcc: thief@example.com"


@pytest.fixture
def server_settings(mailbox):
    return mailbox.settings


def telegram(admin, backend):
    config = {"bot_token": TOKEN, "chat_id": -100123, "api_url": backend.url}
    return admin.create("/alerts", kind="telegram", config=config)


def test_staff_hear_of_a_handoff_but_not_of_their_own_takeover(admin, backend, model, mailbox):
    backend.answer = json_answer({"ok": True})
    admin.create("/alerts", kind="email", config={"to": "team@shop.example"}, language="de")
    telegram(admin, backend)
    admin.chat().change(owner="staff")
    model.will(calls(call("turnOffAiMode", {"reason": "PRIVATE"})))
    chat = admin.chat()
    chat.say(WORDS)

    (mail,), (request,) = eventually(lambda: mailbox.mails), eventually(lambda: backend.requests)
    assert (mail["Subject"], mail["Bcc"]) == ("Gespräch #2 wartet auf Ihr Team", None)
    assert request.path == f"/bot{TOKEN}/sendMessage"
    assert request.json["chat_id"] == "-100123"
    assert "parse_mode" not in request.json
    for text in (mail.get_content(), request.json["text"]):
        assert f"/console/inbox/{chat.id}" in text
        assert "<b>*Hilfe*</b> Bcc: thief@example.com" in text
        assert "PRIVATE" not in text


def test_a_mail_that_was_put_off_is_sent_again(admin, model, mailbox):
    alert = admin.create("/alerts", kind="email", config={"to": "team@shop.example"})
    mailbox.refusing = True
    model.will(calls(call("turnOffAiMode", {"reason": "Asked"})))
    admin.chat().say("Help")

    assert "451" in eventually(lambda: admin.items(f"/alerts/{alert['id']}/deliveries"))[0]["error"]
    mailbox.refusing = False
    assert eventually(lambda: mailbox.mails)[0]["To"] == "team@shop.example"


def test_the_token_is_kept_by_a_change_and_shown_nowhere(admin, backend):
    alert = telegram(admin, backend)
    path = f"/alerts/{alert['id']}"
    backend.answer = json_answer({"ok": False, "description": f"No chat for {TOKEN}"}, 400)

    assert admin.patch(path, json=alert | {"language": "de"}).status_code == 200
    tested = admin.post(f"{path}/test")
    assert "No chat for" in tested.json()["error"]
    assert TOKEN in backend.requests[0].path
    assert "very-secret" not in tested.text + admin.get(path).text


def test_the_token_does_not_follow_to_another_address(admin, backend):
    path, moved = f"/alerts/{telegram(admin, backend)['id']}", {"api_url": f"{backend.url}/other"}

    refusal = admin.patch(path, json={"config": moved})

    assert (refusal.status_code, refusal.json()["field"]) == (422, "config.bot_token")
    assert admin.patch(path, json={"config": moved | {"bot_token": TOKEN}}).status_code == 200


def test_bad_settings_name_their_field(admin):
    for kind, config, field in [
        ("email", {"to": "a@shop.example,b@shop.example"}, "config.to"),
        ("email", {"to": "a@shop.example\nBcc: b@shop.example"}, "config.to"),
        ("telegram", {"bot_token": "1:a/../b", "chat_id": 1}, "config.bot_token"),
        ("telegram", {"bot_token": TOKEN, "chat_id": "Our group"}, "config.chat_id"),
    ]:
        response = admin.post("/alerts", json={"kind": kind, "config": config})
        assert (response.status_code, response.json()["field"]) == (422, field)


def test_an_alert_names_the_files_of_a_message_without_text(admin, backend, model):
    backend.answer = json_answer({"ok": True})
    telegram(admin, backend)
    model.will(calls(call("turnOffAiMode", {"reason": "Damage"})))

    attach(admin.chat(), ("dent.jpg", picture()), ("door.jpg", picture()))

    (request,) = eventually(lambda: backend.requests)
    assert "Last message: “📎 dent.jpg, door.jpg”" in request.json["text"]
