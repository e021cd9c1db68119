"""The real server on a loopback port, in a thread of the test's process."""

import asyncio
import json
import secrets
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace

import httpx2
from argon2 import PasswordHasher
from fastapi import FastAPI

from deskhand.accounts.roles import Actor
from deskhand.accounts.signup import NewAccount, insert_account
from deskhand.accounts.tokens import NewToken, issue_token
from deskhand.app.server import create_site, run_server
from deskhand.app.wiring import open_services
from deskhand.base.installation import DATABASE_FILE, KEY_FILE, empty_database
from deskhand.base.jobs.queue import count_jobs
from deskhand.base.settings import Settings

PASSWORD = "correct horse battery"
_QUICK_HASH = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1).hash(PASSWORD)
_USUAL_KEY = secrets.token_urlsafe(48) + "\n"
PATIENCE = 30  # seconds; only a failing test waits this long


def eventually(look, patience=PATIENCE):
    """Poll `look()`, and return its first truthy value."""
    began = time.monotonic()
    while not (found := look()):
        waited = time.monotonic() - began
        assert waited < patience, "it never happened"
        time.sleep(min(0.01 + waited / 5, 0.1))  # looking takes time from what is awaited
    return found


class Client(httpx2.Client):
    """A client of the REST API. Paths are relative to /api/v1."""

    def __init__(self, url, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(
            base_url=f"{url}/api/v1", headers=headers, timeout=2 * PATIENCE, verify=False
        )
        self.token = token

    def create(self, path, **body):
        response = self.post(path, json=body)
        assert response.status_code == 201, response.text
        return response.json()

    def items(self, path, **query):
        response = self.get(path, params=query)
        assert response.status_code == 200, response.text
        return response.json()["items"]

    def chat(self, contact=None, assistant_id=None, **assistant):
        """Begin a conversation, by default with a new assistant that has the given fields."""
        if assistant_id is None:
            assistant_id = self.create("/assistants", **{"name": "Ada", **assistant})["id"]
        return Chat(self, self.create("/conversations", assistant_id=assistant_id, contact=contact))


class Chat:
    """One conversation, as a customer's program uses it."""

    def __init__(self, client, created):
        self.client = client
        self.created = created
        self.id = created["id"]
        self.path = f"/conversations/{self.id}"

    def send(self, text, **fields):
        response = self.client.post(f"{self.path}/messages", json={"text": text, **fields})
        assert response.status_code == 202, response.text
        return response.json()["seq"]

    def say(self, text, **fields):
        """Send a message and wait for the assistant. Return the entries from that message on."""
        response = self.client.post(
            f"{self.path}/messages", params={"wait": PATIENCE}, json={"text": text, **fields}
        )
        assert response.status_code == 200, response.text
        return response.json()["items"]

    def entries(self, kind=None, **fields):
        wanted = {"kind": kind, **fields} if kind else fields
        found = self.client.items(f"{self.path}/entries")
        return [entry for entry in found if wanted.items() <= entry.items()]

    def texts(self, author):
        return [entry["text"] for entry in self.entries("message", author=author)]

    def state(self):
        return self.client.get(self.path).json()

    def change(self, **fields):
        response = self.client.patch(self.path, json=fields)
        assert response.status_code == 200, response.text
        return response.json()

    @contextmanager
    def events(self, **headers):
        with self.client.stream("GET", f"{self.path}/events", headers=headers) as response:
            assert response.status_code == 200
            yield server_sent_events(response)


def the_chat(admin):
    """Wait for the account's only conversation, which a channel begins."""
    (conversation,) = eventually(lambda: admin.items("/conversations"))
    return Chat(admin, conversation)


def server_sent_events(response):
    fields = {}
    for line in response.iter_lines():
        name, _, value = line.partition(": ")
        fields[name] = value
        if not line and "event" in fields:
            yield fields["event"], json.loads(fields["data"])
            fields = {}


_IDLE_SITES = []


@contextmanager
def _reused_site(app):
    """Lend the routes of an earlier server. Building them takes longer than most tests do."""
    site = _IDLE_SITES.pop() if _IDLE_SITES else create_site(app)
    for each in (site, *(getattr(route, "app", None) for route in site.routes)):
        if isinstance(each, FastAPI):
            each.state.services = app
    yield site
    _IDLE_SITES.append(site)


def add_usual_key(folder):
    """Give a data folder the key of earlier tests. Deriving a new one is a third of a start."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (file := folder / KEY_FILE).exists():
        file.touch(mode=0o600)
        file.write_text(_USUAL_KEY)


class Server:
    """A running server. `admin` is a client of its first account, and `run` uses its loop."""

    def __init__(self, *, models=None, **settings):
        self.settings = Settings(**settings)
        self._models = models  # for a model that no setting can name
        self._given = settings
        self._clients = []

    def __enter__(self):
        file = self.settings.data_dir / DATABASE_FILE
        if not (self.settings.database_url or file.exists()):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(empty_database())
        self.start()
        self.account_id, self.admin = self.add_account("admin@example.com")
        return self

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        self.stop()

    @property
    def env(self):
        """The variables with which a command works on the same data."""
        names = ("data_dir", "database_url", "secret_key")
        return {
            f"DESKHAND_{name.upper()}": self._given[name] for name in names & self._given.keys()
        }

    def start(self, port=0):
        started = Future()
        self._thread = threading.Thread(target=asyncio.run, args=(self._serve(port, started),))
        self._thread.start()
        self.url = started.result(PATIENCE)

    def stop(self):
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    def restart(self):
        self.stop()
        self.start(httpx2.URL(self.url).port)

    async def _serve(self, port, started):
        self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
        try:
            async with open_services(self.settings) as app:
                self.app = replace(app, models=self._models) if self._models else app
                with _reused_site(self.app) as site:
                    async with run_server(self.app, "127.0.0.1", port, site) as url:
                        started.set_result(url)
                        await self._stopping.wait()
        except Exception as error:
            started.set_exception(error)

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def settle(self):
        """Wait until no job is left."""
        eventually(lambda: not self.run(self.app.db.read(count_jobs)))

    def add_account(self, email):
        new = NewAccount(account=email.partition("@")[2], email=email, password=PASSWORD)
        account_id = self.run(self.app.db.write(insert_account, new, _QUICK_HASH))
        return account_id, self.client("admin", account_id)

    def client(self, role, account_id=None):
        """Return a client with a token of that role. With None, it has no token."""
        token = None
        if role:
            new = NewToken(name=f"test {role}", role=role)
            by = Actor(account_id or self.account_id, "admin", "deskhand token")
            issuing = self.app.db.write(issue_token, by, new)
            token = self.run(issuing).token
        self._clients.append(Client(self.url, token))
        return self._clients[-1]
