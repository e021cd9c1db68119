"""A Chatwoot with one inbox and one conversation. Like the real one, it echoes to its bot."""

import hmac
import json
import re
import time
from contextlib import suppress
from itertools import count
from urllib.parse import quote, unquote
from uuid import uuid4

import httpx2
import liquid

from tests.channels.displays import in_chatwoot
from tests.channels.platform import Platform, Shown, form_of
from tests.support.loopback import Answer, Loopback, json_answer

TOKEN, SECRET = "bot-token-0123", "webhook-secret-0123"
AGENT = {"id": 2, "name": "Anna", "type": "user"}
BOT = {"id": 1, "name": "Deskhand", "type": "agent_bot"}
_BASE = "/api/v1/accounts/3/conversations/"
_FIELDS = {"content", "message_type", "private", "content_type", "content_attributes"}


def rendered(content):
    guarded = re.sub(r"(?s)`(.*?)`", r"{% raw %}`\1`{% endraw %}", content)
    with suppress(liquid.exceptions.LiquidError):
        return liquid.render(guarded, agent={"email": "private@example.com"})
    return content


class Chatwoot(Platform):
    def __init__(self):
        self.server = Loopback(self._answer)
        self.host = self.server.host
        self.contact = {"id": 55, "name": "Kim", "email": None, "identifier": None}
        self.display_id, self.link_id, self.verified, self.status = 41, 77, False, "pending"
        self.messages, self.toggles, self.faults = [], [], []
        self._files, self._blobs = {}, {}
        self._ids, self._clock = count(100), count(1_700_000_000)
        self._failure, self._failed, self._typing = None, 0, False

    def __enter__(self):
        self.server.__enter__()
        self._http = httpx2.Client(verify=False, timeout=30)
        return self

    def __exit__(self, *_):
        self.server.__exit__()
        self._http.close()
        assert not self.faults

    def create_channel(self, server, assistant_id, **config):
        config = {"base_url": self.server.url, "access_token": TOKEN, "secret": SECRET} | config
        body = {"kind": "chatwoot", "assistant_id": assistant_id, "config": config}
        self._deskhand = server
        self.channel = server.admin.create("/channels", **body)
        return self.channel

    def conversation(self):
        return {
            "id": self.display_id,
            "inbox_id": 9,
            "status": self.status,
            "contact_inbox": {"id": self.link_id, "hmac_verified": self.verified},
            "meta": {"sender": dict(self.contact), "hmac_verified": self.verified},
            "updated_at": next(self._clock) + 0.5,
        }

    def message(self, content, **fields):
        return {
            "event": "message_created",
            "id": next(self._ids),
            "content": content,
            "content_type": "text",
            "content_attributes": {},
            "message_type": "incoming",
            "private": False,
            "sender": self.contact,
            "account": {"id": 3, "name": "Shop"},
            "conversation": self.conversation(),
        } | fields

    def change(self, status):
        """Gives the event, for the test to deliver when it likes."""
        self.status = status
        return {"event": "conversation_status_changed", **self.conversation()}

    def post(self, event, secret=SECRET, age=0):
        body, at = json.dumps(event).encode(), str(int(time.time()) - age)
        signature = hmac.digest(secret.encode(), f"{at}.".encode() + body, "sha256").hex()
        headers = {
            "X-Chatwoot-Delivery": str(uuid4()),
            "X-Chatwoot-Timestamp": at,
            "X-Chatwoot-Signature": f"sha256={signature}",
        }
        url = self._deskhand.url + httpx2.URL(self.channel["webhook_url"]).path
        return self._http.post(url, content=body, headers=headers).status_code

    def deliver(self, *events):
        assert [self.post(event) for event in events] == [200] * len(events)

    def say(self, text):
        self.deliver(self.message(text))

    def hosted(self, file):
        path = f"/rails/active_storage/blobs/redirect/{uuid4()}/{file.name}"
        self._blobs[path] = file.content
        file_type = "image" if file.content_type.startswith("image/") else "file"
        return {"file_type": file_type, "data_url": self.server.url + quote(path)}

    def attach(self, file, caption):
        self.deliver(self.message(caption, attachments=[self.hosted(file)]))

    def press(self, label):
        asked = next(m for m in reversed(self.messages) if m["content_type"] == "input_select")
        items = asked["content_attributes"]["items"]
        chosen = {"items": items, "submitted_values": [i for i in items if i["title"] == label]}
        update = {"event": "message_updated", "conversation": self.conversation()}
        self.deliver(asked | update | {"content_attributes": chosen})

    def forge(self, text):
        return self.post(self.message(text), secret="another")

    def delivery(self, text):
        event = self.message(text)
        return lambda: self.deliver(event)

    def shown(self):
        return [
            Shown(
                in_chatwoot(message["content"] or ""),
                self._files[message["id"]],
                tuple(item["title"] for item in message["content_attributes"].get("items", ())),
            )
            for message in self.messages
            if not message["private"]
        ]

    def saw_typing(self):
        return self._typing

    def go_down(self):
        self._failure = Answer(502, b"<html>Bad Gateway</html>")

    def refuse(self):
        self._failure = json_answer({"error": "Too many messages"}, 422)

    def recover(self):
        self._failure = None

    def failed_sends(self):
        return self._failed

    def _answer(self, request):
        if (path := unquote(request.path)) in self._blobs:
            return Answer(body=self._blobs[path])
        if request.headers.get("api_access_token") != TOKEN:
            return json_answer({"error": "Invalid Access Token"}, 401)
        if not request.path.startswith(_BASE):
            return json_answer({"error": "Access to this endpoint is not authorized for bots"}, 401)
        action = request.path.removeprefix(f"{_BASE}{self.display_id}/")
        if self._failure:
            self._failed += action == "messages"
            return self._failure
        try:
            assert request.method == "POST"
            return json_answer(getattr(self, f"_{action}")(request))
        except (AssertionError, AttributeError, KeyError) as error:
            self.faults.append((request, error))
            return json_answer({"error": "Invalid"}, 422)

    def _messages(self, request):
        if request.headers.get_content_type() == "multipart/form-data":
            fields = form_of(request)
            files = (fields.pop("attachments[]"),)
            assert len(files[0].content) <= 40 * 1024 * 1024
        else:
            fields, files = request.json, ()
        assert fields.keys() <= _FIELDS
        assert fields["message_type"] == "outgoing"
        assert files or fields["content"]
        assert len(fields.get("content", "")) <= 150_000
        fields["content"] = rendered(fields.get("content", "")) or None
        fields["attachments"] = [self.hosted(file) for file in files]
        message = self.message(**fields, sender=BOT)
        self._files[message["id"]] = files
        self._echo(message)
        self.messages.append(message)
        return {"id": message["id"]}

    def _toggle_status(self, request):
        assert request.json["status"] in ("open", "pending", "resolved")
        self._echo(self.change(request.json["status"]))
        self.toggles.append(self.status)
        return {"payload": {"success": None, "current_status": self.status}}

    def _toggle_typing_status(self, request):
        self._typing |= {"on": True, "off": False}[request.json["typing_status"]]
        return {}

    def _echo(self, event):
        with suppress(httpx2.TransportError):  # Deskhand may be stopping
            self.post(event)
