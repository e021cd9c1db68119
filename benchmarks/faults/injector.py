"""The faults that hit a whole installation: kills, restores, full disks, outages, clock jumps."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import httpx2
import psycopg
from yarl import URL

from benchmarks.faults.backend import Backend
from benchmarks.faults.clock import ServerClock
from benchmarks.faults.fleet import Fleet
from benchmarks.faults.model import ModelServer
from benchmarks.faults.records import Records
from tests.support.cluster import Cluster
from tests.support.process import ServerProcess, run_deskhand
from tests.support.server import PATIENCE, eventually

# Far shorter than the defaults, so that a long outage takes seconds.
MODEL_SETTINGS = {
    "DESKHAND_MODEL_RETRY_SECONDS": 4,
    "DESKHAND_MODEL_STALL_SECONDS": 2,
    "DESKHAND_DELAY_NOTICE_SECONDS": 3,
}
_OUTAGES = [
    ("503", "long", 7),
    ("refused connections", "short", 2),
    ("stalls", "long", 9),
    ("503", "short", 2),
    ("refused connections", "long", 7),
    ("stalls", "short", 3),
]
# Hours, and whether the servers are down meanwhile. They add up to 0.
_JUMPS = [(-1, True), (2, False), (-1, False), (1, True), (-25, False), (24, True)]
_FULL_SECONDS = 4  # after the servers have noticed
_ON_ITS_WAY_SECONDS = 0.5  # for a model request that began just before they noticed


@dataclass
class Injector:
    """Each public method injects its kind's fault number `n`, and returns once that is over."""

    rng: random.Random
    fleet: Fleet
    backend: Backend
    model: ModelServer
    clock: ServerClock
    cluster: Cluster | None
    folder: Path
    records: Records

    def kill(self, n):
        """Kill a server, and every other time with a write in flight. A database crashes too."""
        server = self.rng.choice(self.fleet.servers)
        time.sleep(self.rng.uniform(0, 0.2))
        with self._write_in_flight() if n % 2 == 0 else nullcontext():
            hit = self.backend.in_flight
            server.kill()
        self.records.happened("kill -9")
        if hit:
            self.records.happened("kill -9 with a write in flight")
        server.start()
        if self.cluster and n % 5 == 0:
            self.cluster.stop()
            self.cluster.start()
            self.records.happened("database crashed and restarted")

    def restore(self, n):
        """Back up beside the servers, let them go on, and replace them with that backup."""
        file, env = self.folder / f"{n}.backup", self.fleet.env
        began = datetime.now(UTC)
        _run("backup", file, env=env)
        time.sleep(self.rng.uniform(0.5, 2))
        with self.fleet.restoring:
            self._kill_all()
            self.fleet.restored.append(began)
            env["DESKHAND_DATA_DIR"] = self.folder / f"restored-{n}"
            if self.cluster:
                self._tell_database(f"CREATE DATABASE restored_{n}")
                env["DESKHAND_DATABASE_URL"] = URL(self.cluster.url).with_path(f"restored_{n}")
            _run("restore", file, env=env)
            self.backend.wait_until_idle()
            self._start_all()
        self.records.happened("restore")

    def fill_disk(self, n):
        """Let no write succeed for a while. Every other time, turns are retrying their model."""
        with ExitStack() as stack:
            if n % 2 == 0:
                stack.enter_context(self.model.outage("503"))
                time.sleep(0.5)
            stack.enter_context(self._full_disk())
            self._await_refused_write()
            time.sleep(_ON_ITS_WAY_SECONDS)
            asked = len(self.model.received)
            time.sleep(_FULL_SECONDS)
            self._expect_readiness(503, 0)
            for _ in self.model.received[asked:]:
                self.records.breach("unstorable", f"full disk {n + 1}")
        self._expect_readiness(200, PATIENCE)
        self.records.happened("full disk")

    def stop_model(self, n):
        how, length, seconds = _OUTAGES[n % len(_OUTAGES)]
        with self.model.outage(how):
            time.sleep(seconds)
        self.records.happened("model outage")
        self.records.happened(f"model outage: {how}, {length}")

    def jump_clock(self, n):
        hours, at_restart = _JUMPS[n % len(_JUMPS)]
        with self._write_in_flight():
            if at_restart:
                self._kill_all()
            self.clock.jump(hours)
        if at_restart:
            self._start_all()
        way, when = "back" if hours < 0 else "forward", "a restart" if at_restart else "run time"
        self.records.happened("clock jump")
        self.records.happened(f"clock jump: {way}, at {when}")

    @contextmanager
    def _write_in_flight(self):
        """Wait until the backend has a write, and keep it unanswered."""
        self.backend.flowing.clear()
        deadline = time.monotonic() + PATIENCE
        while not self.backend.in_flight and time.monotonic() < deadline:
            time.sleep(0.005)
        try:
            yield
        finally:
            self.backend.flowing.set()

    @contextmanager
    def _full_disk(self):
        self._set_full(True)
        try:
            yield
        finally:
            self._set_full(False)

    def _set_full(self, is_full):
        if self.cluster:  # as hosted databases do when they run out of space
            setting = f"ALTER SYSTEM SET default_transaction_read_only = {is_full}"
            self._tell_database(setting, "SELECT pg_reload_conf()")
        else:
            self.fleet.servers[0].limit_file_size(0 if is_full else None)

    def _await_refused_write(self):
        """Wait until each server has noticed, which it cannot before a write has failed."""
        for client in self.fleet.clients:
            eventually(lambda: client.post("/assistants", json={"name": "Bo"}).status_code == 503)  # noqa: B023

    def _expect_readiness(self, status, within):
        deadline = time.monotonic() + within
        for server in self.fleet.servers:
            url = f"{server.url}/readyz"
            while httpx2.get(url, timeout=PATIENCE, verify=False).status_code != status:
                if time.monotonic() > deadline:
                    self.records.breach("readiness", f"not {status}")
                    break
                time.sleep(0.1)

    def _tell_database(self, *statements):
        with psycopg.connect(self.cluster.url, autocommit=True) as conn:
            for statement in statements:
                conn.execute(statement)

    def _kill_all(self):
        for server in self.fleet.servers:
            server.kill()

    def _start_all(self):
        with ThreadPoolExecutor() as pool:
            list(pool.map(ServerProcess.start, self.fleet.servers))


def _run(*command, env):
    done = run_deskhand(*command, env=env)
    assert done.returncode == 0, done.stderr
