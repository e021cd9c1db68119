"""Twilio's side of a call. Its own package makes the signatures and names TwiML's attributes."""

import inspect
import json
import re
import threading
from contextlib import ExitStack, suppress
from uuid import uuid4
from xml.etree.ElementTree import fromstring

import httpx2
from twilio.request_validator import RequestValidator
from twilio.twiml.voice_response import Connect, ConversationRelay, VoiceResponse
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.channels.platform import Platform, Shown
from tests.support.server import PATIENCE, eventually

AUTH_TOKEN = "0123456789abcdef0123456789abcdef"
CALLER = "+4915112345678"
_VERBS = {
    "Connect": VoiceResponse.connect,
    "Say": VoiceResponse.say,
    "Dial": VoiceResponse.dial,
    "Hangup": VoiceResponse.hangup,
    "ConversationRelay": Connect.conversation_relay,
    "Parameter": ConversationRelay.parameter,
}
_FRAMES = {"text": {"token": str, "last": bool}, "end": {"handoffData": str}}


def twiml(response):
    assert (response.status_code, response.headers["content-type"][:8]) == (200, "text/xml")
    root = fromstring(response.text)
    for verb in root.iterfind(".//*"):
        used = {re.sub("([A-Z])", r"_\1", name).lower() for name in verb.attrib}
        assert used <= set(inspect.signature(_VERBS[verb.tag]).parameters)
    return root


class Phone(Platform):
    has_buttons = has_files = has_typing = has_outbox = redelivers = keeps_symbols = False
    has_staff_replies = False  # not after a handoff, which transfers the call

    def __init__(self):
        self.sid = f"CA{uuid4().hex}"
        self.frames, self._faults = [], []
        self._stack = ExitStack()

    def __enter__(self):
        self._http = self._stack.enter_context(httpx2.Client(timeout=PATIENCE, verify=False))
        return self

    def __exit__(self, *_):
        self._stack.close()
        assert not self._faults

    def create_channel(self, server, assistant_id, **config):
        channel = self.add_channel(server, assistant_id, **config)
        self.pick_up(self.ring())
        return channel

    def add_channel(self, server, assistant_id, **config):
        config = {"auth_token": AUTH_TOKEN, **config}
        channel = server.admin.create(
            "/channels", kind="twilio_voice", assistant_id=assistant_id, config=config
        )
        self._server, self.url = server, channel["webhook_url"]
        return channel

    def _local(self, url):
        """As a proxy would: whatever the public address, it is this test's server."""
        return self._server.url + url[url.index("/voice/") :]

    def post(self, url, key=AUTH_TOKEN, algorithm=None, **fields):
        form = {"CallSid": self.sid, "From": CALLER, "CallStatus": "in-progress", "ToCity": ""}
        form |= {"CallerName": "Jörg & Söhne", **fields}
        signature = RequestValidator(key).compute_signature(url, form, algorithm)
        headers = {"X-Twilio-Signature": signature}
        if algorithm:
            headers["X-Twilio-Webhooks-Signature-Settings"] = f"key=k1,algorithm={algorithm}"
        return self._http.post(self._local(url), data=form, headers=headers)

    def ring(self):
        verb = twiml(self.post(self.url, CallStatus="ringing")).find("Connect")
        self.action = verb.get("action")
        return verb.find("ConversationRelay")

    def open(self, relay, key=AUTH_TOKEN, **setup):
        url = relay.get("url")
        headers = {"X-Twilio-Signature": RequestValidator(key).compute_signature(url, {})}
        local = self._local(url).replace("http", "ws", 1)
        socket = self._stack.enter_context(connect(local, additional_headers=headers, proxy=None))
        given = {each.get("name"): each.get("value") for each in relay}
        frame = {"type": "setup", "callSid": self.sid, "customParameters": given}
        socket.send(json.dumps(frame | setup))
        return socket

    def pick_up(self, relay):
        self.socket = self.open(relay)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        with suppress(ConnectionClosed):
            for text in self.socket:
                frame = json.loads(text)
                shape = {name: type(value) for name, value in frame.items() if name != "type"}
                if shape != _FRAMES.get(frame["type"]):
                    self._faults.append(frame)
                self.frames.append(frame)
                if frame["type"] == "end":
                    self.socket.close()

    def send(self, type, **fields):
        self.socket.send(json.dumps({"type": type, **fields}))

    def say(self, text):
        self.send("prompt", voicePrompt=text, lang="en-US", last=True)

    def interrupt(self, heard):
        self.send("interrupt", utteranceUntilInterrupt=heard, durationUntilInterruptMs=900)

    def type(self, keys):
        for key in keys:
            self.send("dtmf", digit=key)

    def forge(self, text):
        return self.post(self.url, key="another", CallSid="CAforged").status_code

    def shown(self):
        texts = (f["token"] + "\n" * f["last"] for f in list(self.frames) if f["type"] == "text")
        return [Shown(text) for text in "".join(texts).splitlines()]

    def heard(self):
        """Without the filler, which depends on the machine's speed."""
        return [each.text for each in self.shown() if each.text != "One moment, please."]

    def wait_for(self, text, times=1):
        eventually(lambda: "\n".join(each.text for each in self.shown()).count(text) >= times)

    def after_the_end(self):
        eventually(lambda: any(frame["type"] == "end" for frame in self.frames))
        return twiml(self.post(self.action, SessionStatus="ended", HandoffData="handoff"))
