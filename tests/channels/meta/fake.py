"""What the fakes of Meta's platforms share: the Graph API's manners and signed webhooks."""

import hmac
import itertools
import json
import traceback

import httpx2

from deskhand.channels.store import get_channel
from tests.channels.platform import Platform
from tests.support.loopback import Answer, Loopback, json_answer
from tests.support.server import Chat, eventually

SECRET = "made-up-app-secret"
VERIFY_TOKEN = "grüß dich"


def graph_error(code, message="No.", status=400, **more):
    return json_answer({"error": {"message": message, "code": code, **more}}, status)


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Meta(Platform):
    """`trouble` is the answer to every message, while it is set."""

    token = "EAAmadeUp"
    names_photos = False

    def __init__(self):
        self._server = Loopback(self._answer)
        self.host, self.url = self._server.host, self._server.url
        self.requests = self._server.requests
        self.ids = itertools.count(1_800_000_000)
        self.sent, self.typing, self.files = [], [], {}
        self.trouble = None
        self._shown, self._faults, self._failed = [], [], 0

    def __enter__(self):
        self._server.__enter__()
        self.http = httpx2.Client(verify=False, timeout=30)
        return self

    def __exit__(self, *exception):
        self.http.close()
        self._server.__exit__(*exception)
        assert not self._faults, "\n".join(self._faults)

    def create_channel(self, server, assistant_id):
        config = {"access_token": self.token, "app_secret": SECRET, "verify_token": VERIFY_TOKEN}
        config |= {"api_url": self.url, **self.own_config}
        self.server = server
        self.channel = server.admin.create(
            "/channels", kind=self.kind, assistant_id=assistant_id, config=config
        )
        self.webhook = self.channel["webhook_url"]
        assert self.handshake(VERIFY_TOKEN).text == "1158201444"
        eventually(lambda: self.stored().known_as)
        return self.channel

    def stored(self):
        app = self.server.app
        reading = app.db.read(get_channel, app.vault, self.server.account_id, self.channel["id"])
        return self.server.run(reading)

    def chats(self):
        admin = self.server.admin
        found = sorted(admin.items("/conversations"), key=lambda each: each["display_id"])
        return [Chat(admin, each) for each in found]

    def staffed_chat(self):
        """A conversation in which the assistant stays silent."""
        self.deliver(self.batch(self.echo("Hello from staff")))
        (chat,) = self.chats()
        eventually(lambda: chat.texts("staff"))
        return chat

    def handshake(self, token):
        query = {"hub.mode": "subscribe", "hub.verify_token": token, "hub.challenge": "1158201444"}
        return self.http.get(self.webhook, params=query)

    def post(self, body, signed=None, secret=SECRET):
        signature = hmac.digest(secret.encode(), signed or body, "sha256").hex()
        headers = {"X-Hub-Signature-256": f"sha256={signature}"}
        return self.http.post(self.webhook, content=body, headers=headers).status_code

    def deliver(self, payload):
        assert self.post(json.dumps(payload).encode()) == 200

    def delivery(self, text):
        payload = self.batch(self.text(text))
        return lambda: self.deliver(payload)

    def say(self, text):
        self.delivery(text)()

    def forge(self, text):
        return self.post(json.dumps(self.batch(self.text(text))).encode(), secret="guessed")

    def shown(self):
        return list(self._shown)

    def saw_typing(self):
        return bool(self.typing)

    def go_down(self):
        self.trouble = graph_error(613, "Calls to this api have exceeded the rate limit.")

    def refuse(self):
        self.trouble = graph_error(551, "This person isn't available right now.")

    def recover(self):
        self.trouble = None

    def failed_sends(self):
        return self._failed

    def _answer(self, request):
        try:
            answer = self._route(request)
        except Exception:
            self._faults.append(traceback.format_exc())
            return graph_error(100, "Invalid parameter")
        return answer if isinstance(answer, Answer) else json_answer(answer)

    def _route(self, request):
        if request.headers["Authorization"] != f"Bearer {self.token}":
            return graph_error(190, f"Malformed access token {request.headers['Authorization']}")
        _, version, path = request.path.split("/", 2)
        assert version == "v26.0"
        if not path.endswith("/messages"):
            return self._other(request, path)
        assert (request.method, path) == ("POST", f"{self.node}/messages")
        body = self._body_of(request)
        if body.keys() & {"sender_action", "typing_indicator"}:
            self._check_typing(**body)
            self.typing.append(body)
            return {"success": True}
        if trouble := self.trouble:
            self._failed += 1
            return trouble
        shown, answer = self._message(**body)
        self.sent.append(body)
        self._shown.append(shown)
        return answer

    def _body_of(self, request):
        return request.json
