"""Starts the child process in worker.py, and talks to it over its pipes."""

import asyncio
import contextlib
import itertools
import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import AsyncGenerator, Callable
from pathlib import Path

from deskhand.base.errors import UpstreamError
from deskhand.base.jsontext import JsonObject
from deskhand.llm.progress import report_progress

_WORKER = Path(__file__).with_name("worker.py")
_Event = JsonObject | UpstreamError | None  # a chunk, the worker's death, or the answer's end
_MAX_THREADS = 16  # beyond this, memory is the limit
_STUCK_SECONDS = 120  # a slow CPU reports only after each batch of a prompt


class WorkerProcess:
    """A running worker. Threads serve its pipes, as asyncio's subprocesses fail on some loops."""

    def __init__(
        self, model: Path, context_tokens: int, stuck_seconds: float = _STUCK_SECONDS
    ) -> None:
        self._stuck_seconds = stuck_seconds
        self._heard_at = 0.0
        self._model = model
        self._context_tokens = context_tokens
        self._numbers = itertools.count(1)
        self._listeners: dict[int, Callable[[_Event], object]] = {}
        self._outbox: queue.SimpleQueue[JsonObject | None] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._supervise, name="model", daemon=True)
        self._child: subprocess.Popen[bytes] | None = None
        self._stopping = False
        self._exit_cause: str | None = None

    @property
    def alive(self) -> bool:
        return self._exit_cause is None

    async def start(self) -> JsonObject:
        """Load the model, and return what llama.cpp says about it."""
        events = self._listen(0)
        self._reader.start()
        try:
            properties = await events.get()
            if not isinstance(properties, dict):
                raise UpstreamError(
                    f"The model {self._model} could not be loaded ({self._exit_cause}). Check that "
                    "it is a whole GGUF chat model and that there is enough free memory.",
                    permanent=True,
                )
        except BaseException:
            await self.stop()
            raise
        finally:
            del self._listeners[0]
        return properties

    async def ask(self, body: JsonObject) -> AsyncGenerator[JsonObject, None]:
        """Yield a request's chunks. Closing the generator cancels it, whether it waits or runs."""
        number = next(self._numbers)
        events = self._listen(number)
        loop, asked_at = asyncio.get_running_loop(), time.monotonic()
        watchdog: asyncio.TimerHandle

        def kill_if_stuck() -> None:
            """Go by the whole worker's silence, since a request may wait behind others."""
            nonlocal watchdog
            left = max(asked_at, self._heard_at) + self._stuck_seconds - time.monotonic()
            if left > 0:
                watchdog = loop.call_later(left, kill_if_stuck)
            elif self._child:
                self._child.kill()  # the next request starts a new one

        watchdog = loop.call_later(self._stuck_seconds, kill_if_stuck)
        try:
            if not self.alive:
                raise self._stopped_error()
            self._outbox.put({"id": number, "body": body})
            while (event := await events.get()) is not None:
                if isinstance(event, UpstreamError):
                    raise event
                report_progress()
                yield event
        finally:
            watchdog.cancel()
            del self._listeners[number]
            self._outbox.put({"id": number})

    async def stop(self) -> None:
        self._stopping = True
        if self._child:
            self._child.kill()  # it holds nothing that needs saving
        await asyncio.to_thread(self._reader.join)

    def _listen(self, number: int) -> asyncio.Queue[_Event]:
        loop = asyncio.get_running_loop()
        events: asyncio.Queue[_Event] = asyncio.Queue()
        self._listeners[number] = lambda event: loop.call_soon_threadsafe(events.put_nowait, event)
        return events

    def _notify(self, number: int, event: _Event) -> None:
        if listener := self._listeners.get(number):
            with contextlib.suppress(RuntimeError):  # its loop has closed
                listener(event)

    def _stopped_error(self) -> UpstreamError:
        return UpstreamError(f"The local model stopped ({self._exit_cause}).")

    def _supervise(self) -> None:
        cause = "an internal error"
        try:
            cause = self._run()
        except OSError as error:
            cause = str(error)
        finally:
            self._exit_cause = "it was shut down" if self._stopping else cause
            self._outbox.put(None)
            for number in list(self._listeners):
                self._notify(number, self._stopped_error())

    def _run(self) -> str:
        """Relay the worker's answers until it ends, and return why it did."""
        arguments = [self._model.absolute(), self._context_tokens, model_threads()]
        with tempfile.TemporaryFile() as log:
            child = self._child = subprocess.Popen(
                [sys.executable, "-P", _WORKER, *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                # Threads that spin while they wait starve each other on a busy machine.
                env={"OMP_WAIT_POLICY": "passive", **os.environ},
                start_new_session=True,  # Ctrl-C is for us; the worker ends with its pipe
            )
            assert child.stdout
            threading.Thread(target=self._write, args=(child,), daemon=True).start()
            if self._stopping:
                child.kill()
            loaded = False
            with child.stdout:
                for line in child.stdout:
                    if line.endswith(b"\n"):
                        message = json.loads(line)
                        self._notify(message["id"], message.get("chunk"))
                        loaded, self._heard_at = True, time.monotonic()
            status = child.wait()
            log.seek(0)
            # Later errors could quote a conversation.
            first_error = b"" if loaded else log.readline(400).strip()
        return first_error.decode(errors="replace") or f"exit status {status}"

    def _write(self, child: subprocess.Popen[bytes]) -> None:
        assert child.stdin
        with contextlib.suppress(OSError), child.stdin:  # the reader reports a dead worker
            while (message := self._outbox.get()) is not None:
                child.stdin.write(json.dumps(message).encode() + b"\n")
                child.stdin.flush()


def model_threads(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """Return how many threads a model should compute on.

    Threads wait for each other at every step, so one too many is far worse than one too few.
    """
    affinity = getattr(os, "sched_getaffinity", None)
    cpus = len(affinity(0)) if affinity else os.cpu_count() or 1
    cores = cpus if cpus <= 4 else max(4, cpus // 2)  # the rest are often hyperthreads
    return min(cores, _cgroup_cpu_limit(cgroup) or cores, _MAX_THREADS)


def _cgroup_cpu_limit(cgroup: Path) -> int | None:
    """Return a container's share of the CPUs. It sees all of its host's, whatever its share."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroup / n).read_text() for n in names).split())
        except (OSError, ValueError):  # no such file, or "max"
            continue
        if quota > 0:
            return max(1, quota // period)
    return None
