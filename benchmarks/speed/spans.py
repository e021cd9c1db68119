"""CPU for a stored one-tool turn, with and without OpenTelemetry spans."""

from statistics import median

from benchmarks.speed.load import at_a_time
from benchmarks.speed.testbed import open_testbed
from tests.support.collector import Collector

AT_ONCE = 50
ROUNDS = 10
TURNS = 100  # in each round, and to warm up


async def measure():
    with Collector() as collector:
        variables = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url}
        async with open_testbed() as plain, open_testbed(variables=variables) as traced:
            stacks = [(each.server, each.account("shop")) for each in (plain, traced)]
            _, *rounds = [[await _cost(*stack) for stack in stacks] for _ in range(ROUNDS + 1)]
            traced.server.terminate()
        print(f"{len(collector.traces())} traces of {(ROUNDS + 1) * TURNS} turns")
    without, with_spans = map(median, zip(*rounds, strict=True))
    print(f"Without spans: {without:.2f} ms a turn. With spans: {with_spans:.2f} ms.")
    print(f"With / without: {median(on / off for off, on in rounds):.2f}")


async def _cost(server, account):
    before = server.cpu_seconds()
    await at_a_time(AT_ONCE, TURNS, account.visit)
    return (server.cpu_seconds() - before) / TURNS * 1000
