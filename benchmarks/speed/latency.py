"""How long a turn takes, and in how much memory, with 1,000 open event streams."""

import asyncio
from collections import deque

from benchmarks.speed.customers import conversations
from benchmarks.speed.load import at_a_rate, percentile
from benchmarks.speed.testbed import open_testbed

MODEL_MS = 500
TURN_SECONDS = 2 * MODEL_MS / 1000  # the backend answers at once
STREAMS = 1000
PER_SECOND = 15
SECONDS = 120


async def measure():
    async with open_testbed(MODEL_MS) as testbed, asyncio.TaskGroup() as group:
        account, idle, streams = testbed.account("shop"), deque(), []
        for id in await conversations(account, STREAMS):
            opened, answered = asyncio.Event(), asyncio.Event()
            streams.append(group.create_task(account.follow(id, opened, answered.set)))
            await opened.wait()
            idle.append((id, answered))

        async def turn():
            id, answered = conversation = idle.popleft()
            answered.clear()
            assert await account.send(id) == 202
            await answered.wait()
            idle.append(conversation)

        await turn()
        before = testbed.server.cpu_seconds()
        took = await at_a_rate(PER_SECOND, SECONDS, turn)
        busy = (testbed.server.cpu_seconds() - before) / SECONDS
        peak = testbed.server.megabytes(peak=True)
        for stream in streams:
            stream.cancel()
    shares = ", ".join(f"p{p} {percentile(took, p) * 1000:.0f} ms" for p in (50, 95, 99, 100))
    print(f"{len(took)} turns: {shares}. The server used {busy:.0%} of a core.")
    print(f"p95 / model and tool time: {percentile(took, 95) / TURN_SECONDS:.2f}")
    print(f"Peak memory: {peak:.0f} MB")
