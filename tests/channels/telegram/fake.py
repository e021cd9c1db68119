"""Telegram's Bot API for one bot and one customer.

With DESKHAND_TEST_DATA set, every request is also checked against Telegram's own method list.
"""

import io
import itertools
import json
import os
import re
import threading
import time
import traceback
from functools import cache
from pathlib import Path

import httpx2
from PIL import Image

from tests.channels.platform import Platform, SentFile, Shown, form_of
from tests.support.loopback import DROP, Answer, Loopback, json_answer
from tests.support.server import eventually

TOKEN = "7000000001:AAH-made_up_for_these_tests"
ANNA = {"id": 5_000_000_001, "is_bot": False, "first_name": "Anna", "last_name": "Berg"}
CHAT = {"id": ANNA["id"], "type": "private"}
SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
_PLAIN_TYPES = {"Integer": int, "String": str, "Boolean": bool, "InputFile": SentFile}


@cache
def _specification():
    folder = os.environ.get("DESKHAND_TEST_DATA")
    return folder and json.loads((Path(folder) / "telegram" / "api.json").read_bytes())


def has_fields(value, described):
    fields = {field["name"]: field for field in described.get("fields", ())}
    required = {name for name, field in fields.items() if field["required"]}
    return (
        isinstance(value, dict)
        and required <= value.keys() <= fields.keys()
        and all(any(_is(value[name], kind) for kind in fields[name]["types"]) for name in value)
    )


def _is(value, kind):
    if kind.startswith("Array of "):
        return isinstance(value, list) and all(_is(each, kind[9:]) for each in value)
    if kind in _PLAIN_TYPES:
        return type(value) is _PLAIN_TYPES[kind]
    return has_fields(value, _specification()["types"][kind])


def _fields_of(request):
    content_type = request.headers["Content-Type"]
    if content_type == "application/json":
        return request.json
    form = form_of(request)
    return form | {"chat_id": int(form["chat_id"])}


def error(status, description, **parameters):
    body = {"ok": False, "error_code": status, "description": description}
    return json_answer(body | {"parameters": parameters}, status)


class Telegram(Platform):
    """`trouble[method]` is a function from a request's fields to an answer, or to None."""

    mode = "webhook"
    names_photos = False
    keyboard = None  # the buttons in place of the customer's keys

    def __init__(self):
        self._server = Loopback(self._answer)
        self.host, self.url = self._server.host, self._server.url
        self.calls, self.sent, self.waiting = [], [], []
        self.files, self.trouble = {}, {}
        self.webhook, self.webhook_errors = None, {}
        self.ids = itertools.count(900)
        self._faults, self._failed = [], 0
        self._news = threading.Condition()

    def __enter__(self):
        self._server.__enter__()
        self._http = httpx2.Client(verify=False, timeout=30)
        return self

    def __exit__(self, *exception):
        self._http.close()
        self._server.__exit__(*exception)
        assert not self._faults, "\n".join(self._faults)

    def create_channel(self, server, assistant_id):
        config = {"bot_token": TOKEN, "api_url": self.url, "mode": self.mode}
        fields = {"kind": "telegram", "assistant_id": assistant_id, "config": config}
        channel = server.admin.create("/channels", **fields)
        eventually(lambda: self.webhook if self.mode == "webhook" else self.called("getUpdates"))
        return channel

    def message(self, **content):
        id = next(self.ids)
        message = {"message_id": id, "date": int(time.time()), "chat": CHAT, "from": ANNA}
        return {"update_id": id, "message": message | content}

    def deliver(self, *updates):
        if self.webhook:
            for update in updates:
                assert self._post(update, self.webhook["secret_token"]) == 200
            return
        with self._news:
            self.waiting += updates
            self._news.notify_all()

    def _post(self, update, secret):
        headers = {SECRET_HEADER: secret}
        return self._http.post(self.webhook["url"], json=update, headers=headers).status_code

    def say(self, text):
        self.deliver(self.message(text=text))

    def attach(self, file, caption, **more):
        self.files[id := f"file{next(self.ids)}"] = file.content
        content = {"document": {"file_id": id, "file_name": file.name}}
        if file.content_type.startswith("image/"):
            content = {"photo": [{"file_id": "thumb", "width": 90}, {"file_id": id, "width": 1280}]}
        self.deliver(self.message(caption=caption, **content, **more))

    def delivery(self, text):
        update = self.message(text=text)
        return lambda: self.deliver(update)

    def forge(self, text):
        return self._post(self.message(text=text), "guessed")

    def press(self, label):
        *_, asked = (each for each in self.sent if "reply_markup" in each)
        (data,) = (each["callback_data"] for each in _buttons(asked) if each["text"] == label)
        message = {"message_id": self.sent.index(asked), "date": int(time.time()), "chat": CHAT}
        id = next(self.ids)
        press = {"id": str(id), "from": ANNA, "chat_instance": "1", "message": message}
        self.deliver({"update_id": id, "callback_query": press | {"data": data}})
        eventually(lambda: {"callback_query_id": str(id)} in self.called("answerCallbackQuery"))

    def share_contact(self, user_id=ANNA["id"], **more):
        card = {"phone_number": "4915112345", "first_name": "Anna", "user_id": user_id}
        self.deliver(self.message(contact=card, **more))

    def called(self, method):
        return [fields for name, fields in self.calls if name == method]

    def shown(self):
        return [
            Shown(
                each.get("text", ""),
                tuple(
                    each[name] for name in ("photo", "video", "audio", "document") if name in each
                ),
                tuple(button["text"] for button in _buttons(each)),
            )
            for each in self.sent
        ]

    def saw_typing(self):
        return {"chat_id": CHAT["id"], "action": "typing"} in self.called("sendChatAction")

    def go_down(self):
        self.trouble["sendMessage"] = lambda _: Answer(502, b"<h1>Bad Gateway</h1>")

    def refuse(self):
        self.trouble["sendMessage"] = lambda _: error(403, "Forbidden: bot was blocked by the user")

    def recover(self):
        self.trouble.clear()

    def failed_sends(self):
        return self._failed

    def _answer(self, request):
        if request.path.startswith(f"/file/bot{TOKEN}/files/"):
            content = self.files[request.path.rpartition("/")[2]]
            return Answer(body=content(request) if callable(content) else content)
        if len(request.body) < int(request.headers["Content-Length"]):
            return DROP  # the server stopped in mid-request
        bot, _, method = request.path.rpartition("/")
        if bot != f"/bot{TOKEN}":
            return error(401, "Unauthorized")
        try:
            fields = _fields_of(request)
            if specification := _specification():
                assert has_fields(fields, specification["methods"][method]), fields
            self.calls.append((method, fields))
            if answer := self.trouble.get(method, lambda _: None)(fields):
                self._failed += method == "sendMessage"
                return answer
            result = getattr(self, f"_{method}")(**fields)
        except Exception:
            self._faults.append(f"{method}: {traceback.format_exc()}")
            return error(400, "Bad Request")
        return result if isinstance(result, Answer) else json_answer({"ok": True, "result": result})

    def _getMe(self):
        return {"id": 7000000001, "is_bot": True, "first_name": "Shop", "username": "shop_bot"}

    def _setWebhook(self, url, secret_token, allowed_updates):
        assert re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret_token)
        self.webhook = {"url": url, "secret_token": secret_token}
        return True

    def _getWebhookInfo(self):
        url = self.webhook["url"] if self.webhook else ""
        info = {"url": url, "has_custom_certificate": False, "pending_update_count": 0}
        return info | self.webhook_errors

    def _deleteWebhook(self):
        self.webhook = None
        return True

    def _getUpdates(self, timeout, allowed_updates, offset=0):
        if self.webhook:
            return error(409, "Conflict: can't use getUpdates method while webhook is active")
        with self._news:
            self.waiting = [each for each in self.waiting if each["update_id"] >= offset]
            self._news.wait_for(lambda: self.waiting, min(timeout, 0.2))
            return self.waiting[:100]

    def _getFile(self, file_id):
        if file_id not in self.files:
            return error(400, "Bad Request: file is too big")
        return {"file_id": file_id, "file_unique_id": "u", "file_path": f"files/{file_id}"}

    def _sendMessage(self, chat_id, text, entities=(), link_preview_options=None, **markup):
        units = len(text.encode("utf-16-le")) // 2
        assert text.strip()
        assert units <= 4096
        assert markup.keys() <= {"reply_markup"}
        assert all(len(each["callback_data"].encode()) <= 64 for each in _buttons(markup))
        for entity in entities:
            assert 0 <= entity["offset"] < entity["offset"] + entity["length"] <= units
            if "//localhost" in entity.get("url", ""):
                return error(400, "Bad Request: wrong HTTP URL")
        return self._show(chat_id, text=text, entities=entities, **markup)

    def _sendPhoto(self, chat_id, photo, **caption):
        assert len(photo.content) <= 10 * 1024 * 1024
        width, height = Image.open(io.BytesIO(photo.content)).size
        if width + height > 10_000 or not 1 / 20 <= width / height <= 20:
            return error(400, "Bad Request: PHOTO_INVALID_DIMENSIONS")
        return self._show_file(chat_id, "photo", photo, **caption)

    def _sendVideo(self, chat_id, video, **caption):
        assert video.content_type == "video/mp4"
        return self._show_file(chat_id, "video", video, **caption)

    def _sendAudio(self, chat_id, audio, **caption):
        assert audio.content_type in ("audio/mpeg", "audio/mp4")
        return self._show_file(chat_id, "audio", audio, **caption)

    def _sendDocument(self, chat_id, document, **caption):
        return self._show_file(chat_id, "document", document, **caption)

    def _show_file(self, chat_id, kind, file, caption=""):
        assert 0 < len(file.content) <= 50_000_000
        assert len(caption.encode("utf-16-le")) // 2 <= 1024
        return self._show(chat_id, **{kind: file}, **({"text": caption} if caption else {}))

    def _show(self, chat_id, **message):
        assert chat_id == CHAT["id"]
        if (markup := message.get("reply_markup", {})).keys() & {"keyboard", "remove_keyboard"}:
            self.keyboard = markup.get("keyboard")
        self.sent.append(message)
        return {"message_id": len(self.sent) - 1, "date": int(time.time()), "chat": CHAT}

    def _sendChatAction(self, chat_id, action):
        return True

    def _answerCallbackQuery(self, callback_query_id):
        return True

    def _editMessageReplyMarkup(self, chat_id, message_id):
        self.sent[message_id].pop("reply_markup", None)
        return True


def _buttons(message):
    rows = message.get("reply_markup", {}).get("inline_keyboard", ())
    return [button for row in rows for button in row]
