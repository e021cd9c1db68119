from tests.channels.meta.fake import units
from tests.channels.meta.fake_direct import ACCOUNT, Direct


class Messenger(Direct):
    kind, object_name = "messenger", "page"

    def _fits(self, text):
        return units(text) <= 2000

    def _me(self, fields):
        assert fields == "id,name"
        return {"id": ACCOUNT, "name": "The Shop"}

    def _message(self, messaging_type, **body):
        assert messaging_type == "RESPONSE"
        return super()._message(**body)
