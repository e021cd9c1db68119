import pytest

from tests.support.scripted import call, calls, says
from tests.support.shop import direct_booking_tool


@pytest.fixture
def anna(admin, backend, model):
    """A conversation with a write, in an account that has a secret of each kind."""
    direct_booking_tool(admin, backend, auth_type="bearer", auth_config={"token": "tool-secret"})
    own = {"model": "m", "model_url": backend.url, "model_key": "model-key"}
    admin.create("/assistants", name="Own", **own, **{f"fallback_{k}": v for k, v in own.items()})
    admin.create("/webhooks", url=backend.url + "/hook", events=["handoff"])
    model.will(calls(call("book", {"guests": 90417})), says("Booked, Zyxwanna."))
    chat = admin.chat({"identifier": "u-1", "email": "zyxwanna@example.com", "verified": True})
    admin.create("/channels", kind="widget", assistant_id=chat.created["assistant_id"], config={})
    chat.say("Zyxwanna here, for 90417")
    return chat
