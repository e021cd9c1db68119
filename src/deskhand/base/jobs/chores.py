"""Work that is due by the clock. Every server does it, so a chore must bear being done twice."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from deskhand.base.logs import log_bug

Chore = Callable[[], Awaitable[object]]

PAUSE_SECONDS = 5


async def do_chores(chores: Sequence[Chore], pause: float = PAUSE_SECONDS) -> None:
    """Until cancelled. A slow or broken chore does not hold up the others."""
    async with asyncio.TaskGroup() as group:
        for chore in chores:
            group.create_task(_repeat(chore, pause))


async def _repeat(chore: Chore, pause: float) -> None:
    while True:
        try:
            await chore()
        except Exception as error:
            log_bug(error)
        await asyncio.sleep(pause)
