"""CPU for a stored one-tool turn, beside LangGraph with SQLite and Agno."""

from statistics import median

from benchmarks.speed.load import at_a_time
from benchmarks.speed.peers.process import install, peer
from benchmarks.speed.testbed import open_testbed

AT_ONCE = 50
WARM_UP = 100
ROUNDS = 5
TURNS = 300  # in each round


async def measure():
    install()
    async with (
        open_testbed() as testbed,
        peer("langgraph", testbed.upstream) as langgraph,
        peer("agno", testbed.upstream) as agno,
    ):
        account = testbed.account("shop")

        async def deskhand(turns, at_once):
            before = testbed.server.cpu_seconds()
            await at_a_time(at_once, turns, account.visit)
            return testbed.server.cpu_seconds() - before

        stacks = {"Deskhand": deskhand, "LangGraph": langgraph, "Agno": agno}
        for cost in stacks.values():
            await cost(WARM_UP, AT_ONCE)
        rounds = [
            {name: await cost(TURNS, AT_ONCE) / TURNS * 1000 for name, cost in stacks.items()}
            for _ in range(ROUNDS)
        ]
    for name in stacks:
        costs = [each[name] for each in rounds]
        print(f"{name}: {median(costs):.1f} ms a turn ({min(costs):.1f} to {max(costs):.1f})")

    def ratio(other):
        return median(each["Deskhand"] / each[other] for each in rounds)

    print(f"Deskhand / Agno, which stores nothing: {ratio('Agno'):.2f}")
    print(f"Deskhand / LangGraph with SQLite: {ratio('LangGraph'):.2f}")
