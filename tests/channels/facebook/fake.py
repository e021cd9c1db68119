import json

from tests.channels.meta.fake import units
from tests.channels.meta.fake_direct import ACCOUNT, Direct
from tests.channels.platform import form_of


class Messenger(Direct):
    kind, object_name = "messenger", "page"

    def _fits(self, text):
        return units(text) <= 2000

    def _me(self, fields):
        assert fields == "id,name"
        return {"id": ACCOUNT, "name": "The Shop"}

    def _body_of(self, request):
        if request.headers.get_content_type() == "application/json":
            return request.json
        form = form_of(request)
        return form | {name: json.loads(form[name]) for name in ("recipient", "message")}

    def _file(self, type, payload, filedata):
        assert "url" not in payload
        return filedata

    def _message(self, messaging_type, **body):
        assert messaging_type == "RESPONSE"
        return super()._message(**body)
