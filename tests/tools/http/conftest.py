from datetime import UTC, datetime
from uuid import UUID

import pytest

from deskhand.base.egress import Egress
from deskhand.conversations.conversation import Contact, ContactDetails, Conversation
from deskhand.tools.http.tool import HttpTool
from deskhand.tools.interface import CallContext
from deskhand.tools.manage import prepare_tool


def context_for(contact):
    moment = datetime(2026, 5, 18, tzinfo=UTC)
    conversation = Conversation(
        id=21,
        uuid=UUID("7b0c1f4e-52a1-4c53-9d2e-0a4f6c1d8e90"),
        display_id=5,
        account_id=3,
        assistant_id=8,
        contact=contact,
        origin="api",
        channel_id=None,
        assignee_id=None,
        waiting_since=None,
        owner="assistant",
        status="open",
        last_seq=1,
        due_seq=1,
        answered_seq=0,
        history_from=1,
        created_at=moment,
        updated_at=moment,
    )
    return CallContext(3, conversation, "action-1")


@pytest.fixture
async def call(backend):
    """Runs a tool against the backend. Its parameters are the arguments' names by default."""
    egress = Egress("127.0.0.1")

    async def run(path="/x", arguments=None, contact=None, url=None, **fields):
        arguments = arguments or {}
        values = {
            "title": "Orders",
            "description": "Finds an order.",
            "endpoint_url": (url or backend.url) + path,
            "parameters": {"properties": {name: {} for name in arguments}},
        }
        contact = contact or Contact(11, 12, None, False, ContactDetails(), ContactDetails())
        tool = HttpTool(prepare_tool(values | fields), egress)
        return await tool.run(arguments, context_for(contact))

    yield run
    await egress.aclose()
