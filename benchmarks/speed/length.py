"""CPU for a turn in a conversation of 5,000 entries, beside one of 500.

The history grows, is halved and grows again. So both are measured over whole cycles of that.
"""

from functools import partial
from itertools import pairwise

from benchmarks.speed.customers import conversations
from benchmarks.speed.load import at_a_time
from benchmarks.speed.testbed import open_testbed

SHORT, LONG = 500, 5000
ENTRIES_IN_A_TURN = 4
CYCLES = 4


async def measure():
    async with open_testbed() as testbed:
        cycle = await _turns_in_a_cycle(testbed)
        account = testbed.account("shop")
        long, *shorts = await conversations(account, 1 + CYCLES)
        for id, entries in {long: LONG, **dict.fromkeys(shorts, SHORT)}.items():
            await at_a_time(1, entries // ENTRIES_IN_A_TURN, partial(account.turn, id))
        spent = {SHORT: 0, LONG: 0}
        for short in shorts:
            for _ in range(cycle):
                for entries, id in ((SHORT, short), (LONG, long)):
                    before = testbed.server.cpu_seconds()
                    await account.turn(id)
                    spent[entries] += testbed.server.cpu_seconds() - before
    for entries, seconds in spent.items():
        each = seconds / (CYCLES * cycle) * 1000
        print(f"From {entries} entries: {each:.1f} ms a turn, over {CYCLES} cycles of {cycle}")
    print(f"{LONG} entries / {SHORT}: {spent[LONG] / spent[SHORT]:.2f}")


async def _turns_in_a_cycle(testbed):
    account = testbed.account("watched", own_model="watched")
    await account.visit(turns=SHORT // ENTRIES_IN_A_TURN)
    sizes = [len(prompt["messages"]) for prompt in (await testbed.prompts())[1::2]]
    cuts = [turn for turn, (before, after) in enumerate(pairwise(sizes)) if after < before]
    return cuts[1] - cuts[0]
