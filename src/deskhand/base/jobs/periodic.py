"""Runs periodic tasks. Every server runs them, so each must be safe to run twice."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from deskhand.base.logs import log_bug

PeriodicTask = Callable[[], Awaitable[object]]

INTERVAL_SECONDS = 5


async def run_periodically(tasks: Sequence[PeriodicTask], pause: float = INTERVAL_SECONDS) -> None:
    """Repeat each task until cancelled. A slow or broken one does not hold up the others."""
    async with asyncio.TaskGroup() as group:
        for task in tasks:
            group.create_task(_repeat(task, pause))


async def _repeat(task: PeriodicTask, pause: float) -> None:
    while True:
        try:
            await task()
        except Exception as error:
            log_bug(error)
        await asyncio.sleep(pause)
