"""Writes the TwiML that tells Twilio what to do with a call."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from babel.core import get_global
from fastapi import Response

from deskhand.channels.store import Channel
from deskhand.channels.twilio_voice.calls import Farewell

RING_SECONDS = 25
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def webhook_url(channel: Channel, public_url: str) -> str:
    return f"{public_url}/voice/{channel.token}"


def socket_url(channel: Channel, public_url: str) -> str:
    return "ws" + webhook_url(channel, public_url).removeprefix("http") + "/relay"


def connect(
    channel: Channel, public_url: str, greeting: str, language: str, socket_token: str
) -> Response:
    root = Element("Response")
    verb = SubElement(root, "Connect", action=f"{webhook_url(channel, public_url)}/after")
    relay = SubElement(
        verb,
        "ConversationRelay",
        url=socket_url(channel, public_url),
        welcomeGreeting=greeting,
        welcomeGreetingInterruptible="none",  # it says that this is an AI
        language=_with_region(language),
        interruptible="any",
        reportInputDuringAgentSpeech="any",
        dtmfDetection="true",
    )
    SubElement(relay, "Parameter", name="token", value=socket_token)
    return _twiml(root)


def say_farewell(channel: Channel, public_url: str, farewell: Farewell) -> Response:
    root = Element("Response")
    if farewell.words:
        SubElement(root, "Say", language=_with_region(farewell.language)).text = farewell.words
    if farewell.dial:
        action = f"{webhook_url(channel, public_url)}/dialled"
        SubElement(root, "Dial", action=action, timeout=str(RING_SECONDS)).text = farewell.dial
    else:
        SubElement(root, "Hangup")
    return _twiml(root)


def _with_region(language: str) -> str:
    """Add the likely region to a language, since Twilio wants de-DE for de."""
    if "-" in language:
        return language
    likely = get_global("likely_subtags").get(language)
    return f"{language}-{likely.rpartition('_')[2]}" if likely else language


def _twiml(root: Element) -> Response:
    return Response(_NOT_IN_XML.sub(" ", tostring(root, "unicode")), media_type="text/xml")
