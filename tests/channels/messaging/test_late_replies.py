import time
from datetime import UTC, datetime

import pytest

from tests.channels.chatwoot.fake import Chatwoot
from tests.channels.facebook.fake import Messenger
from tests.channels.telegram.fake import Telegram
from tests.channels.whatsapp.fake import WhatsApp
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import booking_tool


@pytest.fixture(params=[Telegram, WhatsApp, Messenger, Chatwoot])
def platform(request):
    with request.param() as entered:
        yield entered


@pytest.fixture
def server_settings(platform, backend):
    return {"allow_hosts": f"{backend.host},{platform.host}"}


def say_yes(platform, seconds_ago):
    at = time.time() - seconds_ago
    match platform:
        case Telegram():
            event = platform.message(text="yes", date=int(at))
        case Chatwoot():
            event = platform.message("yes", created_at=datetime.fromtimestamp(at, UTC).isoformat())
        case WhatsApp():
            event = platform.batch(platform.text("yes") | {"timestamp": str(int(at))})
        case Messenger():
            event = platform.batch(platform.text("yes") | {"timestamp": int(at * 1000)})
    platform.deliver(event)


def test_a_yes_older_than_the_question_is_asked_again_and_a_slow_clock_is_then_allowed_for(
    platform, server, admin, backend, model
):
    def shown(text):
        return sum(text in each.text for each in platform.shown())

    platform.create_channel(server, admin.create("/assistants", name="Ada")["id"])
    booking_tool(admin, backend, approval="customer")
    model.will(calls(call("book", {"guests": 2})), says("Booked."))
    platform.say("A table for two")
    eventually(lambda: shown("Book a table"))

    say_yes(platform, 600)
    eventually(lambda: shown("Book a table") == 2)
    say_yes(platform, 900)
    eventually(lambda: shown("Book a table") == 3)
    assert backend.requests == []

    say_yes(platform, 900)
    eventually(lambda: shown("Booked."))
    assert len(backend.requests) == 1
