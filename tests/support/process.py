"""The real `deskhand` command as a subprocess. An `env` is laid over the test's own."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
import threading

import httpx2

from tests.support import sql_coverage
from tests.support.server import PASSWORD, PATIENCE, Client, eventually

COMMAND = (sys.executable, "-m", "deskhand")
_STYLING = ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE", "GITHUB_ACTIONS", "PY_COLORS")
_PROCESS_PATIENCE = 4 * PATIENCE  # on a busy machine, its imports alone can outlast PATIENCE
_DEFAULTS = {"PYTHONUTF8": "1", "DESKHAND_EMBEDDER": "none"}


def environment(env):
    inherited = {name: value for name, value in os.environ.items() if name not in _STYLING}
    return inherited | _DEFAULTS | {name: str(value) for name, value in env.items()}


def run_deskhand(*args, env, input=None, timeout=_PROCESS_PATIENCE):
    """Run a command, and return its CompletedProcess. Its stdin is never a terminal."""
    sql_coverage.note(" ".join(["deskhand", *map(str, args[:1])]))
    return subprocess.run(
        [*COMMAND, *map(str, args)],
        env=environment(env),
        input=input or "",
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )


class ServerProcess:
    """`deskhand serve`, or another command that serves. As a context manager it starts and dies."""

    def __init__(self, env, command="serve"):
        self.env = env
        self.url = None
        self._command = command
        self._process = None
        self._file_size_limit = None
        self._lines = []
        self._clients = []

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        self.kill()

    @property
    def output(self):
        """Both streams, of every start so far."""
        return "".join(self._lines)

    def start(self):
        """Start on a free port the first time, and on the same one after that."""
        port = httpx2.URL(self.url).port if self.url else 0
        earlier = len(self.output)
        self._process = subprocess.Popen(
            [*COMMAND, *self._command.split(), "--port", str(port)],
            env=environment(self.env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        if self._file_size_limit is not None:
            self.limit_file_size(self._file_size_limit)
        self._reader = threading.Thread(target=self._read, args=(self._process,), daemon=True)
        self._reader.start()
        try:
            self.url = self.wait_for(r"(http://127\.0\.0\.1:\d+)/docs", earlier)[1]
            httpx2.get(f"{self.url}/healthz", timeout=PATIENCE, verify=False).raise_for_status()
        except BaseException:
            self.kill()
            raise
        return self

    def wait_for(self, pattern, start=0):
        """Wait until the output matches the pattern, and return the match."""

        def look():
            running = self._reader.is_alive()
            found = re.search(pattern, self.output[start:])
            assert found or running, f"The process ended:\n{self.output}"
            return found

        return eventually(look, _PROCESS_PATIENCE)

    def limit_file_size(self, size):
        """Make its writes past that many bytes of a file fail, also after a restart. None: none."""
        self._file_size_limit, (_, most) = size, resource.getrlimit(resource.RLIMIT_FSIZE)
        if self._process.poll() is None:
            limits = most if size is None else size, most
            resource.prlimit(self._process.pid, resource.RLIMIT_FSIZE, limits)

    def kill(self):
        return self.terminate(signal.SIGKILL)

    def terminate(self, how=signal.SIGTERM):
        """Signal the process, and return its exit status."""
        self._process.send_signal(how)
        status = self._process.wait(PATIENCE)
        self._reader.join(PATIENCE)
        return status

    def init(self, email="admin@example.com"):
        """Add an account to the started server, and return its admin's client."""
        env = {"DESKHAND_ADMIN_PASSWORD": PASSWORD, **self.env}
        done = run_deskhand("init", "--email", email, "--json", env=env)
        assert done.returncode == 0, done.stderr
        self._clients.append(Client(self.url, json.loads(done.stdout)["token"]))
        return self._clients[-1]

    def _read(self, process):
        with process.stdout as lines:
            for line in lines:
                self._lines.append(line)
