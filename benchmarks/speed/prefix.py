"""How much of each prompt repeats the start of the one before it."""

import json
from itertools import pairwise
from os.path import commonprefix

from benchmarks.speed.testbed import open_testbed

SHORT, LONG = 5, 250  # turns; the long one is trimmed several times


async def measure():
    async with open_testbed("watched") as testbed:
        await testbed.account("shop").visit(turns=LONG)
        prompts = [_as_a_model_reads_it(body) for body in await testbed.prompts()]
    pairs = [(len(commonprefix(pair)), len(pair[1])) for pair in pairwise(prompts)]  # noqa: RUF071
    cuts = [kept / size for kept, size in pairs if kept / size < 0.9]
    print(f"{len(cuts)} of {len(pairs)} requests kept less than 90%:", *(f"{c:.0%}" for c in cuts))
    for turns in (SHORT, LONG):
        print(f"Unchanged share over {turns} turns: {_share(pairs[: 2 * turns - 1]):.1%}")


def _as_a_model_reads_it(body):
    return "".join(json.dumps(part) for part in (*body["tools"], *body["messages"]))


def _share(pairs):
    return sum(kept for kept, _ in pairs) / sum(size for _, size in pairs)
