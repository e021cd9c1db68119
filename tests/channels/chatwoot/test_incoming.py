"""What arrives from Chatwoot besides chat. The paths are in github.com/chatwoot/chatwoot."""

from contextlib import ExitStack

import pytest
import sqlalchemy as sa

from deskhand.console.shell.translation import translate_message
from tests.support.scripted import call, calls, says
from tests.support.server import eventually, the_chat
from tests.support.shop import order_tool, text_of


def mail(chatwoot, text, subject, **headers):
    # app/mailboxes/mailbox_helper.rb, and serialized_data in app/presenters/mail_presenter.rb
    email = {"subject": subject, "from": ["kim@example.com"], "auto_reply": False} | headers
    attributes = {"email": email}
    return chatwoot.message(text, content_type="incoming_email", content_attributes=attributes)


def test_automatic_mail_is_kept_for_staff_and_gets_no_answer(chatwoot, admin, model):
    report = "multipart/report; report-type=disposition-notification"
    automatic = [
        mail(chatwoot, "Back on Monday.", "Re: Order 7", auto_reply=True),
        mail(chatwoot, "Your message was read.", "Read: Order 7", content_type=report),
        mail(chatwoot, "No such user.", "Failure notice", **{"from": ["MAILER-DAEMON@a.example"]}),
        mail(chatwoot, None, "Automatische Antwort: Order 7"),
    ]
    chatwoot.deliver(*automatic, automatic[0])
    model.will(says("Of course."))
    form = {"from": ["no-reply@a.example"]}
    chatwoot.deliver(mail(chatwoot, "Deliver next week?", "Out of office until Monday", **form))
    eventually(chatwoot.shown)

    assert [each["content"] for each in chatwoot.messages] == ["Of course."]
    (request,) = model.requests
    assert "Back on Monday" not in text_of(request, "user")
    notes = [each["text"] for each in the_chat(admin).entries("note")]
    assert len(notes) == len(automatic)
    assert translate_message("de", notes[0]).endswith("beantwortet: Re: Order 7 Back on Monday.")


def test_a_subject_reaches_the_model_once_and_a_yes_by_mail_counts(chatwoot, admin, backend, model):
    def answered(text, subject, *steps):
        before = len(chatwoot.shown())
        model.will(*steps)
        chatwoot.deliver(mail(chatwoot, text, subject))
        eventually(lambda: chatwoot.shown()[before:])

    order_tool(admin, backend, http_method="DELETE", approval="customer")
    answered(None, "Order 7", says("What about it?"))
    answered("It is late.", "AW: Re:  order 7", says("Sorry."))
    answered("Do that.\nNow.", "Re: Cancel it", calls(call("order_status", {"id": "7"})))
    answered("Yes", "Re: [#41] New messages", says("Done."))

    assert "Order 7" in text_of(model.requests[0], "user")
    texts = ["Order 7", "It is late.", "> Re: Cancel it\n\nDo that.\nNow.", "Yes"]
    assert the_chat(admin).texts("customer") == texts
    assert [request.method for request in backend.requests] == ["DELETE"]


def test_locations_cards_and_links_reach_the_model_as_text(chatwoot, backend, model):
    # app/models/attachment.rb, and attach_contact in the incoming services of WhatsApp and Telegram
    point = {"file_type": "location", "coordinates_lat": 50.94, "coordinates_long": 6.96}
    card = {"file_type": "contact", "fallback_title": "+49 221 1234"}
    attachments = [
        point | {"fallback_title": "Depot", "data_url": f"{backend.url}/map"},
        point | {"coordinates_long": 0.0, "fallback_title": None, "data_url": None},
        card | {"meta": {"firstName": "Ida", "lastName": "Roth"}},
        card | {"meta": {"first_name": "Tom", "last_name": None}},
        {"file_type": "fallback", "fallback_title": "Lamp", "data_url": f"{backend.url}/lamp"},
    ]
    model.will(says("Thanks."))
    chatwoot.deliver(chatwoot.message(None, attachments=attachments))
    eventually(chatwoot.shown)

    lines = [
        "[location] Depot; 50.94, 6.96",
        "[location] 50.94, 0.0",
        "[contact] Ida Roth; +49 221 1234",
        "[contact] Tom; +49 221 1234",
        f"[link] Lamp; {backend.url}/lamp",
    ]
    assert "\n".join(lines) in text_of(model.requests[0], "user")
    assert backend.requests == []


# lib/webhooks/trigger.rb retries only 429 and 500, and app/jobs/agent_bots/webhook_job.rb stops
# after three attempts.
@pytest.mark.parametrize("by_others", [False, True], ids=["account", "server"])
def test_a_message_is_taken_and_answered_at_capacity(chatwoot, server, model, by_others):
    model.will(says("Hello."))
    with ExitStack() as turns:
        for _ in range(3 * server.app.settings.max_turns):
            turns.enter_context(server.app.admission.track_turn(server.account_id + by_others))
        chatwoot.say("Hi")

    assert eventually(chatwoot.shown)[0].text == "Hello."


@pytest.mark.sqlite
def test_a_failing_database_gives_a_status_that_chatwoot_retries(chatwoot, server, model):
    """A cap on the file's pages makes SQLite fail as it does on a full disk."""
    pages = [1]
    sa.event.listen(
        server.app.db.engine,
        "checkout",
        lambda connection, *_: connection.execute(f"PRAGMA max_page_count={pages[0]}"),
    )
    model.will(says("Hello."))
    event = chatwoot.message("words " * 5000)

    assert chatwoot.post(event) == 500
    pages[0] = 1_000_000
    chatwoot.deliver(event)
    assert eventually(chatwoot.shown)[0].text == "Hello."
