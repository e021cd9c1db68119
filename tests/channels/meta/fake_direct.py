"""Direct messages. As on the platforms, each send is echoed, and before it returns."""

from urllib.parse import quote, unquote

from tests.channels.meta.fake import Meta
from tests.channels.platform import Shown
from tests.support.loopback import Answer

ACCOUNT, CUSTOMER = "17841400000000001", "6000000000000001"


class Direct(Meta):
    node = ACCOUNT
    own_config = {"account_id": ACCOUNT}
    subscribed = None
    has_ascii_names = True

    def item(self, sender=CUSTOMER, recipient=ACCOUNT, **content):
        id = next(self.ids)
        parties = {"sender": {"id": sender}, "recipient": {"id": recipient}}
        content = {name: {"mid": f"m_{id}"} | value for name, value in content.items()}
        return {**parties, "timestamp": id * 1000, **content}

    def text(self, text):
        return self.item(message={"text": text})

    def echo(self, text):
        return self.item(ACCOUNT, CUSTOMER, message={"text": text, "is_echo": True})

    def hosted(self, file, type):
        """Put a file on Meta's servers. Only a document's address has its name."""
        path = f"/cdn/{next(self.ids)}" + (f"/{file.name}" if type == "file" else "")
        self.files[path] = file.content
        return {"type": type, "payload": {"url": f"{self.url}{quote(path)}?oh=00_Af"}}

    def attach(self, file, caption):
        attached = self.hosted(file, "image" if file.content_type.startswith("image/") else "file")
        self.deliver(self.batch(self.item(message={"text": caption, "attachments": [attached]})))

    def batch(self, *items, to=ACCOUNT):
        return {"object": self.object_name, "entry": [{"id": to, "messaging": list(items)}]}

    def press(self, label):
        replies = self.sent[-1]["message"]["quick_replies"]  # a later message removes them
        (payload,) = (each["payload"] for each in replies if each["title"] == label)
        pressed = self.item(message={"text": label, "quick_reply": {"payload": payload}})
        self.deliver(self.batch(pressed))

    def _route(self, request):
        if (path := unquote(request.path)) in self.files:
            assert "Authorization" not in request.headers
            return Answer(body=self.files[path])
        return super()._route(request)

    def _other(self, request, path):
        if (request.method, path) == ("GET", "me"):
            return self._me(request.query["fields"])
        assert (request.method, path) == ("POST", f"{self.node}/subscribed_apps")
        self.subscribed = request.json["subscribed_fields"].split(",")
        return {"success": True}

    def _check_typing(self, recipient, sender_action):
        assert (recipient, sender_action) == ({"id": CUSTOMER}, "typing_on")

    def _message(self, recipient, message, **upload):
        assert recipient == {"id": CUSTOMER}
        if attachment := message.get("attachment"):
            assert message.keys() == {"attachment"}
            shown = self._attachment(attachment["type"], self._file(**attachment, **upload))
            content = {"attachments": [self.hosted(*shown.files, attachment["type"])]}
        else:
            shown = self._text(**message)
            content = {"text": shown.text}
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

    def _attachment(self, type, file):
        assert file.name.isascii()
        assert len(file.content) <= (8_000_000 if type == "image" else 25 * 1024 * 1024)
        assert type == "file" or file.content_type.startswith(f"{type}/")
        return Shown(files=(file,))
