import pytest

from tests.channels.twilio_voice.fake import Phone
from tests.support.server import Chat


@pytest.fixture
def phone(server):
    with Phone() as entered:
        yield entered


@pytest.fixture
def assistant_id(admin):
    return admin.create("/assistants", name="Ada")["id"]


@pytest.fixture
def chat(server, admin, phone, assistant_id):
    """The conversation of a call in progress."""
    phone.create_channel(server, assistant_id, transfer_to="+49 (0)30 123-456")
    return Chat(admin, admin.items("/conversations")[0])
