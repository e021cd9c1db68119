"""Resident memory over 20,000 turns."""

from functools import partial

from benchmarks.speed.load import at_a_time
from benchmarks.speed.testbed import open_testbed

AT_ONCE = 50
TURNS = 20_000
STEP = 2000
TURNS_IN_A_VISIT = 4


async def measure():
    async with open_testbed() as testbed:
        visit, sizes = partial(testbed.account("shop").visit, TURNS_IN_A_VISIT), []
        for done in range(STEP, TURNS + 1, STEP):
            await at_a_time(AT_ONCE, STEP // TURNS_IN_A_VISIT, visit)
            sizes.append(testbed.server.megabytes())
            print(f"{done:6} turns: {sizes[-1]:.1f} MB", flush=True)
    print(f"After {TURNS} turns / after {STEP}: {sizes[-1] / sizes[0]:.2f}")
