"""A call keeps the assistant's language."""

import pytest

from deskhand.conversations.sentences import standard_sentences
from tests.channels.twilio_voice.fake import twiml
from tests.support.scripted import says
from tests.support.shop import TWO, booking_tool

TAGS = "en-US de-DE uk-UA es-ES fr-FR it-IT pt-BR nl-NL pl-PL tr-TR"


@pytest.mark.slow
def test_each_language_has_its_code_its_greeting_and_a_voice_for_the_farewell(server, admin, phone):
    assistant = admin.create("/assistants", name="Ada")
    phone.add_channel(server, assistant["id"])

    for tag in TAGS.split():
        admin.patch(f"/assistants/{assistant['id']}", json={"language": tag[:2]})
        phone.sid, sentences = f"CA{tag[:2]}", standard_sentences(tag[:2])
        relay = phone.ring()
        farewell = twiml(phone.post(f"{phone.url}/dialled", DialCallStatus="busy")).find("Say")

        assert (relay.get("language"), farewell.get("language")) == (tag, tag)
        assert relay.get("welcomeGreeting") == sentences["call_greeting"].format(name="Ada")
        assert farewell.text == sentences["call_unanswered"]
        assert ("voice" in farewell.attrib) == (tag[:2] in ("uk", "pt", "nl", "pl", "tr"))


def test_the_server_keeps_to_it_whatever_the_caller_speaks(server, admin, backend, model, phone):
    booking_tool(admin, backend)
    model.will(TWO, says("Do zobaczenia."))
    phone.create_channel(server, admin.create("/assistants", name="Ada", language="pl")["id"])

    phone.say("Hello, I would like to book a table for two people")
    phone.wait_for("nacisnąć 1")
    phone.type("1#")
    phone.wait_for("Operacja „Book a table” została wykonana.")

    assert phone.shown()[0].text.startswith("Proszę potwierdzić:")
