"""CPU for a first turn, and for one with a full prompt after 500 entries and after 5,000.

The history grows, is halved and grows again. So long ones are measured over whole cycles of that.
"""

from functools import partial
from itertools import pairwise
from statistics import mean

from benchmarks.speed.customers import conversations
from benchmarks.speed.load import at_a_time
from benchmarks.speed.testbed import MeasuredCluster, open_testbed

SHORT, LONG = 500, 5000
ENTRIES_IN_A_TURN = 4
CYCLES = 4
FULLEST = 3  # turns at the end of each cycle


async def measure():
    print("On SQLite")
    await _measure()
    with MeasuredCluster() as cluster:
        print("On PostgreSQL, whose own time is included")
        await _measure(cluster)


async def _measure(cluster=None):
    async with open_testbed(database_url=cluster.url if cluster else "") as testbed:

        def cpu_seconds():
            return testbed.server.cpu_seconds() + (cluster.cpu_seconds() if cluster else 0)

        async def cost(id):
            before = cpu_seconds()
            await account.turn(id)
            return (cpu_seconds() - before) * 1000

        account = testbed.account("shop")  # the first, which has no limit on its tokens
        cycle, fullest = await _find_cycle(testbed)
        long, *shorts = await conversations(account, 1 + CYCLES)
        for id, entries in {long: LONG, **dict.fromkeys(shorts, SHORT)}.items():
            await at_a_time(1, entries // ENTRIES_IN_A_TURN, partial(account.turn, id))
        costs = {"first": [], SHORT: [], LONG: []}
        for short in shorts:
            for new in await conversations(account, cycle):
                for name, id in (("first", new), (SHORT, short), (LONG, long)):
                    costs[name].append(await cost(id))
    at_peak = [ms for turn, ms in enumerate(costs[SHORT]) if turn % cycle in fullest]
    first, short, long, peak = map(mean, (*costs.values(), at_peak))
    print(f"  A first turn: {first:.1f} ms")
    print(f"  From {SHORT} entries, over {CYCLES} cycles of {cycle} turns: {short:.1f} ms")
    print(f"  From {LONG} entries: {long:.1f} ms")
    print(f"  With the fullest prompts: {peak:.1f} ms")
    print(f"  Fullest prompts / first turn: {peak / first:.2f}")
    print(f"  {LONG} entries / {SHORT}: {long / short:.2f}")


async def _find_cycle(testbed):
    """Return a cycle's turns, and those with the longest prompts in the one after SHORT entries."""
    account, turns = testbed.account("watched", own_model="watched"), SHORT // ENTRIES_IN_A_TURN
    await account.visit(turns=2 * turns)
    sizes = [len(prompt["messages"]) for prompt in (await testbed.prompts())[1::2]]
    cuts = [turn for turn, (before, after) in enumerate(pairwise(sizes)) if after < before]
    cycle = cuts[1] - cuts[0]
    return cycle, sorted(range(cycle), key=lambda turn: sizes[turns + turn])[-FULLEST:]
