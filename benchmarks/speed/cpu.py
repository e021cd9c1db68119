"""CPU for a stored one-tool turn on both databases, beside LangGraph and Agno.

Deskhand and LangGraph each have a PostgreSQL of their own, whose processes count as theirs.
"""

import asyncio
from statistics import median

from benchmarks.speed.load import at_a_time
from benchmarks.speed.peers.process import install, peer
from benchmarks.speed.testbed import MeasuredCluster, open_testbed
from deskhand.base.jobs.periodic import INTERVAL_SECONDS

AT_ONCE = 50
WARM_UP = 200
ROUNDS = 5
TURNS = 600  # in each round
RATIOS = (
    ("Deskhand on SQLite", "Agno"),
    ("Deskhand on SQLite", "LangGraph on SQLite"),
    ("Deskhand on PostgreSQL", "LangGraph on PostgreSQL"),
    ("Deskhand on PostgreSQL", "Deskhand on SQLite"),
)


async def measure():
    install()
    with MeasuredCluster() as ours, MeasuredCluster() as theirs:
        async with (
            open_testbed() as on_sqlite,
            open_testbed(database_url=ours.url) as on_postgres,
            peer("langgraph", on_sqlite.upstream) as langgraph,
            peer("langgraph", on_sqlite.upstream, theirs.url) as langgraph_on_postgres,
            peer("agno", on_sqlite.upstream) as agno,
        ):
            stacks = {
                "Deskhand on SQLite": (_deskhand(on_sqlite), None),
                "LangGraph on SQLite": (langgraph, None),
                "Deskhand on PostgreSQL": (_deskhand(on_postgres), ours),
                "LangGraph on PostgreSQL": (langgraph_on_postgres, theirs),
                "Agno": (agno, None),
            }
            for stack in stacks.values():
                await _cost(*stack, WARM_UP)
            rounds = [
                {name: await _cost(*stack, TURNS) for name, stack in stacks.items()}
                for _ in range(ROUNDS)
            ]
    for name, (_, cluster) in stacks.items():
        totals, in_database = zip(*(each[name] for each in rounds), strict=True)
        share = f", of which {median(in_database):.1f} in the database" if cluster else ""
        spread = f"{min(totals):.1f} to {max(totals):.1f}"
        print(f"{name}: {median(totals):.1f} ms a turn ({spread}){share}")
    for one, other in RATIOS:
        print(f"{one} / {other}: {median(each[one][0] / each[other][0] for each in rounds):.2f}")


def _deskhand(testbed):
    account = testbed.account("shop")

    async def take_turns(turns, at_once):
        before = testbed.server.cpu_seconds()
        await at_a_time(at_once, turns, account.visit)
        await asyncio.sleep(INTERVAL_SECONDS + 2)  # indexing the messages belongs to their cost
        return testbed.server.cpu_seconds() - before

    return take_turns


async def _cost(take_turns, cluster, turns):
    """Return the milliseconds of one turn in all, and those of them in the database."""
    before = cluster.cpu_seconds() if cluster else 0
    in_program = await take_turns(turns, AT_ONCE)
    in_database = cluster.cpu_seconds() - before if cluster else 0
    return (in_program + in_database) / turns * 1000, in_database / turns * 1000
