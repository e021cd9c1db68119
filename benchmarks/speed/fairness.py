"""A calm account's turns beside a stalled backend and a busy account. Then, past capacity.

All accounts chose the same model server, so they share its connections too.
"""

import asyncio
import time
from collections import Counter, deque
from contextlib import asynccontextmanager

from benchmarks.speed import script
from benchmarks.speed.customers import conversations
from benchmarks.speed.load import at_a_rate, percentile
from benchmarks.speed.testbed import open_testbed

MODEL_MS = 500
CALM_PER_SECOND = 5
SECONDS = 15
ONSET_SECONDS = 5  # in which the server still stores all that a flood brings
STALLED_CALLS = 400
FLOOD_PER_SECOND = 200  # messages, each in a conversation that is not being answered
FLOODING_ACCOUNTS = 4
_DRAIN_SECONDS = 180


class Flood:
    """Messages that come whether or not the server keeps up."""

    def __init__(self, account, ids):
        self._account = account
        self._unused = deque(ids)
        self.stored = []
        self.refusals = []  # the status, and the seconds that it took

    async def send(self):
        id, began = self._unused.popleft(), time.monotonic()
        status = await self._account.send(id)
        if status == 202:
            self.stored.append(id)
        else:
            self.refusals.append((status, time.monotonic() - began))

    async def unanswered(self):
        """Return how many acknowledged messages still lack their answer after a long wait."""
        deadline, waiting = time.monotonic() + _DRAIN_SECONDS, deque(self.stored)
        while waiting and time.monotonic() < deadline:
            first, *later = await self._account.entries(waiting[0]) or [{}]
            answered = any(entry.get("author") == "assistant" for entry in later)
            if first.get("text") == script.QUESTION and answered:
                waiting.popleft()
            else:
                await asyncio.sleep(0.2)
        return len(waiting)


async def measure():
    async with open_testbed() as testbed:
        calm = testbed.account("calm", own_model=MODEL_MS)
        await calm.visit()
        ids = await conversations(calm, CALM_PER_SECOND * (3 * SECONDS + ONSET_SECONDS))
        alone = await _p95(calm, ids, "alone")
        async with _stalled_backend(testbed):
            stalled = await _p95(calm, ids, "beside a stalled backend")
        async with _floods(testbed, 1, ONSET_SECONDS + SECONDS + 2) as one:
            onset = await _p95(calm, ids, "as a flood begins", ONSET_SECONDS)
            busy = await _p95(calm, ids, "as it goes on")
        lost = await one[0].unanswered()
        async with _floods(testbed, FLOODING_ACCOUNTS, SECONDS) as several:
            pass
        lost += sum([await flood.unanswered() for flood in several])
    refusals = [each for flood in one + several for each in flood.refusals]
    statuses = Counter(status for status, _ in refusals)
    print(f"p95 beside a stalled backend / alone: {stalled / alone:.2f}")
    print(f"p95 as a flood begins / alone: {onset / alone:.2f}")
    print(f"p95 as it goes on / alone: {busy / alone:.2f}")
    print(f"Refusals by status: {dict(statuses)}")
    print(f"p95 of a refusal: {percentile([s for _, s in refusals], 95) * 1000:.0f} ms")
    print(f"Acknowledged and not answered: {lost}")
    assert statuses.keys() == {429, 503}, statuses
    assert lost == 0


async def _p95(calm, ids, label, seconds=SECONDS):
    took = await at_a_rate(CALM_PER_SECOND, seconds, lambda: calm.turn(ids.pop()))
    middle, slow = (percentile(took, p) for p in (50, 95))
    print(f"The calm account, {label}: p50 {middle * 1000:.0f} ms, p95 {slow * 1000:.0f} ms")
    return slow


@asynccontextmanager
async def _stalled_backend(testbed):
    account = testbed.account("stalled", own_model=MODEL_MS, stalled=True)
    flood = Flood(account, await conversations(account, STALLED_CALLS))
    await at_a_rate(STALLED_CALLS // 10, 10, flood.send)
    await asyncio.sleep(3)  # until all of them have come to their call
    yield
    print(f"{len(flood.stored)} turns waited for it. It held {await testbed.release()} requests.")
    assert await flood.unanswered() == 0


@asynccontextmanager
async def _floods(testbed, count, seconds):
    """Flood the server from `count` accounts. The block ends once all messages are sent."""
    rate, floods = FLOOD_PER_SECOND // count, []
    for number in range(count):
        account = testbed.account(f"busy-{number}-of-{count}", own_model=MODEL_MS)
        floods.append(Flood(account, await conversations(account, rate * seconds)))
    flooding = asyncio.gather(*(at_a_rate(rate, seconds, flood.send) for flood in floods))
    yield floods
    await flooding
    stored = sum(len(flood.stored) for flood in floods)
    refusals = [each for flood in floods for each in flood.refusals]
    print(
        f"{count} flooding: {stored} acknowledged, refused",
        dict(Counter(status for status, _ in refusals)),
        f"with a p95 of {percentile([s for _, s in refusals] or [0], 95) * 1000:.0f} ms",
    )
