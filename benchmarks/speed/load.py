"""Two ways to offer work, and a percentile. The peers' environment imports this too."""

import asyncio
import math
import random


async def at_a_time(at_once, count, work):
    """Run `work` `count` times, with `at_once` of them under way."""
    remaining = iter(range(count))

    async def lane():
        for _ in remaining:
            await work()

    await asyncio.gather(*(lane() for _ in range(at_once)))


async def at_a_rate(per_second, seconds, work):
    """Start `work` at random moments, whatever is under way. Return the seconds that each took.

    Time counts from when the work was due, so that a slow driver cannot hide a slow server.
    """
    loop, dice = asyncio.get_running_loop(), random.Random(1)
    began = loop.time()

    async def timed(due):
        await work()
        return loop.time() - due

    # Each task is made when it is due. Thousands at once would stall this process, not the server.
    started = []
    for due in sorted(began + dice.uniform(0, seconds) for _ in range(per_second * seconds)):
        await asyncio.sleep(due - loop.time())
        started.append(asyncio.create_task(timed(due)))
    return await asyncio.gather(*started)


def percentile(values, share):
    return sorted(values)[math.ceil(share / 100 * len(values)) - 1]
