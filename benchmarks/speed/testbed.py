"""A real `deskhand serve` and the scripted upstream, each in its own process."""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import aiohttp

from benchmarks.speed import script
from benchmarks.speed.customers import Account
from deskhand.tools.fields.slugs import BUILT_IN
from tests.support.cluster import Cluster
from tests.support.postgres import SECRET_KEY
from tests.support.process import ServerProcess


class MeasuredServer(ServerProcess):
    """A server process whose CPU time and memory can be read. Linux only."""

    def cpu_seconds(self):
        return _cpu_seconds(self._process.pid)

    def megabytes(self, peak=False):
        """Resident, in millions of bytes."""
        name = "VmHWM" if peak else "VmRSS"
        return int(re.search(rf"{name}:\s+(\d+)", self._proc("status"))[1]) * 1024 / 1e6

    def _proc(self, name):
        return Path(f"/proc/{self._process.pid}/{name}").read_text()


class MeasuredCluster(Cluster):
    """A PostgreSQL with its default settings, whose CPU time can be read. Linux only."""

    def cpu_seconds(self):
        """User and system time of all its processes, those that have ended included."""
        postmaster = (self._folder / "data" / "postmaster.pid").read_text().split()[0]
        while True:
            ended = _ticks_of_ended_children(postmaster)
            children = Path(f"/proc/{postmaster}/task/{postmaster}/children").read_text().split()
            with suppress(OSError):  # one has ended meanwhile
                running = sum(_cpu_seconds(int(pid)) for pid in (postmaster, *children))
                if ended == _ticks_of_ended_children(postmaster):
                    return running + ended / os.sysconf("SC_CLK_TCK")


def _cpu_seconds(pid):
    """User and system time of all threads. /proc has it only in steps of 10 ms."""
    return time.clock_gettime(~pid << 3 | 2)  # as clock_getcpuclockid(3) gives


def _ticks_of_ended_children(pid):
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]))


class Testbed:
    def __init__(self, server, http, upstream, second_upstream):
        self.server = server
        self.http = http
        self.upstream = upstream
        self._second_upstream = second_upstream

    def account(self, name, *, own_model=None, stalled=False):
        """Add an account with ten tools. `own_model` is a pace, as upstream.py names them."""
        admin = self.server.init(f"admin@{name}.example")
        backend = f"{self._second_upstream}/stalled" if stalled else f"{self.upstream}/shop"
        parameter = {"name": "number", "type": "string", "description": script.PARAMETER}
        for slug, description in script.TOOLS.items():
            admin.create(
                "/tools",
                title=slug,
                slug=slug,
                description=description,
                endpoint_url=f"{backend}/{slug}/{{{{ number }}}}",
                param_schema=[parameter | {"required": True}],
            )
        fields = {"instructions": script.INSTRUCTIONS, "disabled_builtins": sorted(BUILT_IN)}
        if own_model:
            fields |= {"model": "scripted", "model_url": f"{self.upstream}/{own_model}/v1"}
        assistant = admin.create("/assistants", name="Ada", **fields)
        return Account(self.http, self.server.url, admin.token, assistant["id"])

    async def prompts(self):
        """Return what the watched model was sent since the last call."""
        async with self.http.get(f"{self.upstream}/prompts") as response:
            return await response.json()

    async def release(self):
        """Let the stalled backend answer. Return how many requests it held."""
        async with self.http.post(f"{self.upstream}/release") as response:
            return await response.json()


@asynccontextmanager
async def open_testbed(pace=0, database_url="", variables=None):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with _upstream() as hosts, tempfile.TemporaryDirectory() as folder:
        env = {
            "DESKHAND_DATA_DIR": folder,
            "DESKHAND_DATABASE_URL": database_url,
            "DESKHAND_SECRET_KEY": SECRET_KEY,
            "DESKHAND_MODEL": "scripted",
            "DESKHAND_MODEL_URL": f"http://{hosts[0]}/{pace}/v1",
            "DESKHAND_ALLOW_HOSTS": ",".join(hosts),
            **(variables or {}),
        }
        with MeasuredServer(env) as server:
            async with aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=60),
                timeout=aiohttp.ClientTimeout(sock_read=300),
            ) as http:
                yield Testbed(server, http, *(f"http://{host}" for host in hosts))


@contextmanager
def _upstream():
    command = [sys.executable, "-m", "benchmarks.speed.upstream"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield [f"127.0.0.1:{port}" for port in process.stdout.readline().split()]
        finally:
            process.kill()
