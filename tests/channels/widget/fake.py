"""The widget's frame, as a platform for the contract suite."""

from uuid import uuid4

import httpx2

from tests.channels.platform import Platform, SentFile, Shown
from tests.support.widget import Visitor


def _buttons(message):
    if rating := message.get("rating"):
        return rating["good"], rating["bad"]
    return ("Yes", "No") if "approval" in message else ()


class WidgetFrame(Platform):
    has_outbox = False
    has_typing = False  # a state of the stream, which leaves nothing to look back on

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def create_channel(self, server, assistant_id):
        channel = server.admin.create("/channels", kind="widget", assistant_id=assistant_id)
        self._admin, self._visitor = server.admin, Visitor(server, channel)
        return channel

    def say(self, text):
        self.delivery(text)()

    def attach(self, file, caption):
        self._visitor.attach({file.name: file.content}, text=caption).raise_for_status()

    def delivery(self, text):
        client_id = str(uuid4())
        return lambda: self._visitor.send(text, client_id=client_id).raise_for_status()

    def forge(self, text):
        headers = {"Authorization": "Bearer made-up"}
        return self._visitor.http.post("messages", json={"text": text}, headers=headers).status_code

    def press(self, label):
        *_, asked = filter(_buttons, self._messages())
        if "rating" in asked:
            score = "good" if label == asked["rating"]["good"] else "bad"
            self._visitor.http.post("rating", json={"score": score}).raise_for_status()
            return
        id = asked["approval"]["id"]
        decision = {"decision": "approve" if label == "Yes" else "decline"}
        self._visitor.http.post(f"approvals/{id}", json=decision).raise_for_status()

    def shown(self):
        return [
            Shown(
                each["text"],
                tuple(self._fetch(file) for file in each["attachments"]),
                _buttons(each),
            )
            for each in self._messages()
            if each["author"] != "customer"
        ]

    def _fetch(self, file):
        http = self._visitor.http
        fetched = http.get(httpx2.URL(http.base_url).join(file["url"])).raise_for_status()
        return SentFile(file["name"], fetched.headers["Content-Type"], fetched.content)

    def _messages(self):
        """The stream has no end, so the API says how far to read it."""
        (conversation,) = self._admin.items("/conversations")
        entries = self._admin.items(f"/conversations/{conversation['id']}/entries")
        count = sum(entry["kind"] == "message" for entry in entries)
        with self._visitor.events() as events:
            messages = (data for name, data in events if name == "message")
            return [next(messages) for _ in range(count)]
