"""Direct messages. As on the platforms, each send is echoed, and before it returns."""

from tests.channels.meta.fake import Meta
from tests.channels.platform import Shown
from tests.support.loopback import Answer

ACCOUNT, CUSTOMER = "17841400000000001", "6000000000000001"


class Direct(Meta):
    node = ACCOUNT
    own_config = {"account_id": ACCOUNT}
    subscribed = None

    def item(self, sender=CUSTOMER, recipient=ACCOUNT, **content):
        id = next(self.ids)
        parties = {"sender": {"id": sender}, "recipient": {"id": recipient}}
        content = {name: {"mid": f"m_{id}"} | value for name, value in content.items()}
        return {**parties, "timestamp": id * 1000, **content}

    def text(self, text):
        return self.item(message={"text": text})

    def echo(self, text):
        return self.item(ACCOUNT, CUSTOMER, message={"text": text, "is_echo": True})

    def batch(self, *items, to=ACCOUNT):
        return {"object": self.object_name, "entry": [{"id": to, "messaging": list(items)}]}

    def press(self, label):
        replies = self.sent[-1]["message"]["quick_replies"]  # a later message removes them
        (payload,) = (each["payload"] for each in replies if each["title"] == label)
        pressed = self.item(message={"text": label, "quick_reply": {"payload": payload}})
        self.deliver(self.batch(pressed))

    def _route(self, request):
        if request.path in self.files:
            assert "Authorization" not in request.headers
            return Answer(body=self.files[request.path], headers={"Content-Type": "image/png"})
        return super()._route(request)

    def _other(self, request, path):
        if (request.method, path) == ("GET", "me"):
            return self._me(request.query["fields"])
        assert (request.method, path) == ("POST", f"{self.node}/subscribed_apps")
        self.subscribed = request.json["subscribed_fields"].split(",")
        return {"success": True}

    def _check_typing(self, recipient, sender_action):
        assert (recipient, sender_action) == ({"id": CUSTOMER}, "typing_on")

    def _message(self, recipient, message):
        assert recipient == {"id": CUSTOMER}
        shown = self._image(**message) if "attachment" in message else self._text(**message)
        content = {"text": shown.text} if shown.text else {"attachments": [message["attachment"]]}
        echo = self.item(ACCOUNT, CUSTOMER, message=content | {"is_echo": True})
        self.deliver(self.batch(echo))
        return shown, {"recipient_id": CUSTOMER, "message_id": echo["message"]["mid"]}

    def _text(self, text, quick_replies=()):
        assert text.strip()
        assert self._fits(text)
        for reply in quick_replies:
            assert reply.keys() == {"content_type", "title", "payload"}
            assert len(reply["title"]) <= 20
        return Shown(text, buttons=tuple(reply["title"] for reply in quick_replies))

    def _image(self, attachment):
        assert attachment["type"] == "image"
        image = self.http.get(attachment["payload"]["url"])
        assert image.headers["Content-Type"] in ("image/png", "image/jpeg")
        assert len(image.content) <= 8_000_000
        return Shown(images=(image.content,))
