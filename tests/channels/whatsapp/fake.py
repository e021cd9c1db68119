"""WhatsApp's Cloud API for one number."""

import io

from PIL import Image

from tests.channels.meta.fake import Meta, units
from tests.channels.platform import Shown, form_of
from tests.support.loopback import Answer

NUMBER, PHONE, BSUID = "1122334455667", "4915112345678", "DE.13491208655302741918"
_OFFICE = "application/vnd.openxmlformats-officedocument."
_DOCUMENTS = {"text/plain", "application/pdf", "application/msword", "application/vnd.ms-excel"}
_DOCUMENTS |= {"application/vnd.ms-powerpoint", f"{_OFFICE}wordprocessingml.document"}
_DOCUMENTS |= {f"{_OFFICE}spreadsheetml.sheet", f"{_OFFICE}presentationml.presentation"}
# developers.facebook.com/docs/whatsapp/cloud-api/reference/media
_MEDIA = {
    "image": ({"image/jpeg", "image/png"}, 5_000_000),
    "audio": ({"audio/aac", "audio/amr", "audio/mpeg", "audio/mp4", "audio/ogg"}, 16_000_000),
    "video": ({"video/3gpp", "video/mp4"}, 16_000_000),
    "document": (_DOCUMENTS, 100_000_000),
}


class WhatsApp(Meta):
    kind, node = "whatsapp", NUMBER
    own_config = {"phone_number_id": NUMBER}
    media_host = None

    def __init__(self):
        super().__init__()
        self.uploads = {}

    def attach(self, file, caption):
        self.files[id := str(next(self.ids))] = file.content
        content = {"id": id, "mime_type": file.content_type, "caption": caption}
        message = self.message("document", content | {"filename": file.name})
        if file.content_type.startswith("image/"):
            message = self.message("image", content)
        self.deliver(self.batch(message))

    def message(self, type, content, phone=PHONE, user_id=BSUID):
        id = next(self.ids)
        sender = {"from": phone, "from_user_id": user_id}
        message = {"id": f"wamid.{id}", "timestamp": str(id), "type": type, type: content}
        return message | {name: value for name, value in sender.items() if value}

    def text(self, text, **sender):
        return self.message("text", {"body": text}, **sender)

    def echo(self, text):
        return self.text(text, phone="4930123456", user_id=None) | {"to": PHONE}

    def batch(self, *items, to=NUMBER):
        changes = {}
        for item in items:
            name = "message_echoes" if "to" in item else "messages"
            changes.setdefault("statuses" if "status" in item else name, []).append(item)
        value = {"messaging_product": "whatsapp", "metadata": {"phone_number_id": to}}
        fields = {"message_echoes": "smb_message_echoes"}
        listed = [
            {"field": fields.get(name, "messages"), "value": value | {name: items}}
            for name, items in changes.items()
        ]
        return {"object": "whatsapp_business_account", "entry": [{"id": "1", "changes": listed}]}

    def press(self, label):
        *_, asked = (each["interactive"] for each in self.sent if "interactive" in each)
        replies = [button["reply"] for button in asked["action"]["buttons"]]
        (reply,) = (each for each in replies if each["title"] == label)
        pressed = self.message("interactive", {"type": "button_reply", "button_reply": reply})
        self.deliver(self.batch(pressed))

    def _other(self, request, path):
        if path == f"{NUMBER}/media":
            return self._upload(request)
        assert request.method == "GET"
        if path == NUMBER:
            return {"id": NUMBER, "display_phone_number": "+49 30 123456"}
        if path in self.files:
            return {"id": path, "url": f"{self.media_host or self.url}/v26.0/content/{path}"}
        content = self.files[path.removeprefix("content/")]
        return Answer(body=content, headers={"Content-Type": "image/png"})

    def _upload(self, request):
        form = form_of(request)
        assert form.keys() == {"messaging_product", "type", "file"}
        _, content_type, content = form["file"]
        assert content_type == form["type"]
        (limit,) = (limit for types, limit in _MEDIA.values() if content_type in types)
        assert len(content) <= limit
        assert content_type != "audio/ogg" or b"OpusHead" in content
        if content_type.startswith("image/"):  # it must be 8-bit RGB or RGBA
            image = Image.open(io.BytesIO(content))
            assert image.mode in ("RGB", "RGBA")
            assert image.format != "PNG" or content[24] == 8
            assert image.get_format_mimetype() == content_type
        self.uploads[id := str(next(self.ids))] = form["file"]
        return {"id": id}

    def _check_typing(self, messaging_product, status, message_id, typing_indicator):
        assert (messaging_product, status) == ("whatsapp", "read")
        assert typing_indicator == {"type": "text"}
        assert message_id.startswith("wamid.")

    def _message(self, messaging_product, recipient_type, type, **rest):
        assert (messaging_product, recipient_type) == ("whatsapp", "individual")
        shown = getattr(self, f"_{type}")(**rest.pop(type))
        assert rest in ({"to": PHONE}, {"recipient": BSUID})
        return shown, {"messages": [{"id": f"wamid.sent{len(self.sent)}"}]}

    def _text(self, body, preview_url):
        assert 0 < units(body) <= 4096
        return Shown(body)

    def _image(self, id, caption=""):
        return self._media("image", self.uploads[id], caption)

    def _video(self, id, caption=""):
        return self._media("video", self.uploads[id], caption)

    def _audio(self, id):
        return self._media("audio", self.uploads[id], "")

    def _document(self, id, filename, caption=""):
        return self._media("document", self.uploads[id]._replace(name=filename), caption)

    def _media(self, type, file, caption):
        assert file.content_type in _MEDIA[type][0]
        assert units(caption) <= 1024
        return Shown(caption, (file,))

    def _interactive(self, type, body, action):
        labels = tuple(button["reply"]["title"] for button in action["buttons"])
        assert type == "button"
        assert 0 < units(body["text"]) <= 1024
        assert len(labels) <= 3
        assert all(len(label) <= 20 for label in labels)
        return Shown(body["text"], buttons=labels)
