"""Checks by something that we did not write: pywa's sample webhooks, and its requests."""

import json

import httpx
import pywa

from deskhand.channels.interface import Button, Outgoing
from deskhand.channels.messaging.events import ButtonPress, CustomerMessage, DeliveryFailure
from deskhand.channels.whatsapp.adapter import WhatsAppAdapter
from deskhand.channels.whatsapp.incoming import parse_events
from tests.channels.platform import SentFile, Shown
from tests.channels.whatsapp.fake import BSUID, NUMBER, PHONE, WhatsApp

EXPECTED = {
    "callback_button": {"button": "pressed callback_data", "quick_reply": "title"}
    | {"quick_reply_without_context": "title"},
    "message_status": {"failed": "undelivered to +972987654321"},
    "outgoing_message": {"text": "echo Test message"},
    "message": dict.fromkeys(("image", "media_with_url", "audio"), "file ")
    | dict.fromkeys(("static_sticker", "animated_sticker"), "file ")
    | dict.fromkeys(("video", "document"), "file caption")
    | dict.fromkeys(("unsupported", "unsupported_with_type", "interactive_message_with_err"), "")
    | {
        "text": "Body Text",
        "voice": "voice ",
        "current_location": "[location] 12.25089, 43.90539",
        "chosen_location": "[location] Facebook HQ; 1 Hacker Way, Menlo Park, CA 94025; "
        "37.4611978, -122.2164385",
        "contacts": "[contact] Chandler Bing; +1 555-555-5555\n[contact] Monica; +1 666-666-6666\n"
        "[contact] Rachel Green; +1 777-777-7777",
        "order": "[order] 3 x HAMBURGER; 2 x FRENCH_FRIES; 2 x SODA",
        "reply": "replied text",
        "forwarded": "forwarded text",
        "forwarded_many_times": "text forwarded many times",
        "referral": "BODY",
    },
}


def gist(event):
    match event:
        case CustomerMessage(customer=customer, media=media):
            assert (customer.contact.phone, customer.contact.verified) == ("+972987654321", True)
            return "".join("voice " if each.is_voice else "file " for each in media) + event.text
        case ButtonPress():
            return f"pressed {event.value}"
        case DeliveryFailure():
            return f"undelivered to {event.thread}"
    return f"echo {event.text}"


def test_every_sample_webhook_is_read_or_knowingly_ignored(public_data):
    found = {}
    for path in (public_data / "whatsapp").glob("*.json"):
        for name, body in json.loads(path.read_bytes()).items():
            number = body["entry"][0]["changes"][0]["value"]["metadata"]["phone_number_id"]
            for event in parse_events(body, number, "EAA"):
                found.setdefault(path.stem, {})[name] = gist(event)
    assert found == EXPECTED


def test_our_bodies_are_pywas_and_the_fake_takes_them():
    with WhatsApp() as fake, httpx.Client() as session:
        fake.uploads["77"] = SentFile("a.jpg", "image/jpeg", b"a photo")
        fake.uploads["78"] = bill = SentFile("März.pdf", "application/pdf", b"a bill")
        answer = fake._message
        contacts = {"contacts": [{"input": PHONE, "wa_id": PHONE, "user_id": BSUID}]}
        fake._message = lambda **body: ((sent := answer(**body))[0], sent[1] | contacts)
        client = pywa.WhatsApp(phone_id=NUMBER, token=fake.token, session=session)
        session.base_url = f"{fake.url}/v26.0"
        client.send_message(PHONE, "Grüße")
        client.send_message(BSUID, "Book?", buttons=[pywa.types.Button("Yes", "approve:1")])
        client.send_image(PHONE, "77")
        client.send_document(PHONE, "78", filename="März.pdf", caption="Your bill")
        client.indicate_typing("wamid.1")

    (text,) = WhatsAppAdapter.text_format.render(Outgoing("Grüße", False))
    (asking,) = WhatsAppAdapter.text_format.render(
        Outgoing("Book?", False, buttons=(Button("Yes", "approve:1"),))
    )
    envelope = {"messaging_product": "whatsapp", "recipient_type": "individual"}
    assert fake.sent[:2] == [
        envelope | {"to": PHONE} | text.payload,
        envelope | {"recipient": BSUID} | asking.payload,
    ]
    assert fake.shown()[2].images == (b"a photo",)
    assert fake.shown()[3] == Shown("Your bill", (bill,))
    assert fake.saw_typing()


def test_a_long_question_is_split_and_only_its_end_has_the_buttons():
    question = Outgoing("**Größe** " * 200, True, buttons=(Button("Yes", "approve:1"),))
    first, last = WhatsAppAdapter.text_format.render(question)
    assert (first.payload["type"], last.payload["type"]) == ("text", "interactive")
    assert len(last.text) <= 1024
    assert f"{first.text} {last.text}".split() == ["*Größe*"] * 200
