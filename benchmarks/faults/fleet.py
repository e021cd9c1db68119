"""The server processes, and a client that keeps trying while they are down."""

import random
import re
import threading
import time
from contextlib import ExitStack

import httpx2

from tests.support.process import ServerProcess
from tests.support.server import PATIENCE, Client


class Restored(Exception):
    """A backup was restored, so what the caller knows of its conversations no longer holds."""


class Fleet(ExitStack):
    """The servers. Several need a DESKHAND_DATABASE_URL and a DESKHAND_SECRET_KEY in `env`."""

    def __init__(self, env, size=1):
        super().__init__()
        self.env = env
        self.servers = [ServerProcess(env) for _ in range(size)]
        self.restored = []  # when each backup began that has been restored
        self.restoring = threading.Lock()

    def start(self):
        for server in self.servers:
            self.enter_context(server)
        self.admin = self.servers[0].init()
        token = self.admin.token
        self.clients = [self.enter_context(Client(each.url, token)) for each in self.servers]

    def once(self, method, path, body=None, **query):
        """Ask any one server. Return None if the connection broke or the database is away."""
        try:
            response = random.choice(self.clients).request(method, path, json=body, params=query)
        except httpx2.TransportError:
            response = None
        if response is None or response.status_code == 503:
            time.sleep(0.2)
            return None
        if response.status_code == 500:
            error_id = re.search(r"has it as (\w+)", response.text)[1]
            time.sleep(0.5)  # for the line to come through the pipe
            lines = (line for each in self.servers for line in each.output.splitlines())
            raise RuntimeError(next((line for line in lines if error_id in line), response.text))
        if response.status_code != 409:
            response.raise_for_status()
        return response


class Line:
    """One person's access to the fleet. After a restore, it raises Restored until `reconnect`."""

    def __init__(self, fleet):
        self._fleet, self._restores = fleet, len(fleet.restored)

    def reconnect(self):
        """Return when the earliest backup began that was restored since the last call."""
        with self._fleet.restoring:
            missed = self._fleet.restored[self._restores :]
        self._restores += len(missed)
        return missed[0]

    @property
    def is_outdated(self):
        return len(self._fleet.restored) > self._restores

    def once(self, method, path, body=None, **query):
        if self.is_outdated:
            raise Restored
        return self._fleet.once(method, path, body, **query)

    def ask(self, method, path, body=None, **query):
        deadline = time.monotonic() + 2 * PATIENCE
        while (response := self.once(method, path, body, **query)) is None:
            if time.monotonic() > deadline:
                raise TimeoutError(f"No server answers {method} {path}.")
        return response

    def items(self, path, **query):
        return self.ask("GET", path, **query).json()["items"]
