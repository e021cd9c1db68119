"""A bot that polls, for the tests of Telegram and of what all messengers share."""

import pytest

from tests.channels.telegram.fake import Telegram
from tests.support.server import eventually


@pytest.fixture
def telegram():
    with Telegram() as fake:
        fake.mode = "polling"
        yield fake


@pytest.fixture
def server_settings(telegram, backend):
    return {"allow_hosts": f"{backend.host},{telegram.host}"}


@pytest.fixture
def channel(server, admin, telegram):
    return telegram.create_channel(server, admin.create("/assistants", name="Ada")["id"])


def texts(telegram, count):
    eventually(lambda: len(telegram.sent) >= count)
    return [each.text for each in telegram.shown()]
