"""Resident memory over 20,000 turns."""

from functools import partial

from benchmarks.speed.pacing import at_a_time
from benchmarks.speed.stage import staged
from benchmarks.speed.verdict import at_most

AT_ONCE = 50
TURNS = 20_000
STEP = 2000
TURNS_IN_A_VISIT = 4


async def measure():
    async with staged() as stage:
        visit, sizes = partial(stage.account("shop").visit, TURNS_IN_A_VISIT), []
        for done in range(STEP, TURNS + 1, STEP):
            await at_a_time(AT_ONCE, STEP // TURNS_IN_A_VISIT, visit)
            sizes.append(stage.server.megabytes())
            print(f"{done:6} turns: {sizes[-1]:.1f} MB", flush=True)
    return [at_most(f"after {TURNS} turns / after {STEP}", sizes[-1] / sizes[0], 1.05)]
