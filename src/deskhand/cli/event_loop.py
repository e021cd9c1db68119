"""Runs a command's coroutine, and turns SIGINT and SIGTERM into an orderly stop."""

import asyncio
import signal
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

import typer

T = TypeVar("T")

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run(work: Coroutine[Any, Any, T], *, until_stopped: bool = False) -> T:
    """Run a coroutine until it ends or a signal cancels it. A second signal kills.

    With `until_stopped`, a signal is the normal end and gives status 0.
    """
    received: list[int] = []

    async def stoppable() -> T:
        task = asyncio.create_task(work)

        def stop(number: int, _frame: object) -> None:
            received.append(number)
            for each in _STOP_SIGNALS:
                signal.signal(each, signal.SIG_DFL)
            if not task.done():
                task.get_loop().call_soon_threadsafe(task.cancel)

        for each in _STOP_SIGNALS:
            signal.signal(each, stop)
        return await task

    try:
        with asyncio.Runner(loop_factory=_new_loop) as runner:
            return runner.run(stoppable())
    except asyncio.CancelledError:
        if not received:
            raise
        raise typer.Exit(0 if until_stopped else 128 + received[0]) from None


async def forever() -> None:
    await asyncio.Event().wait()


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop  # there is none for Windows

    return uvloop.new_event_loop()
