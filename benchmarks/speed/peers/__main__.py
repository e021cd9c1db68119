"""Runs in the peers' environment. For each line "TURNS AT_ONCE" it prints their CPU seconds."""

import asyncio
import sys
import time
from importlib import import_module

import aiohttp
import uvloop

from benchmarks.speed import script
from benchmarks.speed.load import at_a_time


def _function(http, upstream, name):
    async def find(number: str) -> str:
        async with http.get(f"{upstream}/shop/{name}/{number}") as response:
            return await response.text()

    find.__name__ = find.__qualname__ = name
    find.__doc__ = f"{script.TOOLS[name]}\n\nArgs:\n    number: {script.PARAMETER}\n"
    return find


async def _serve(peer, upstream, *options):
    open_agent = import_module(f"benchmarks.speed.peers.with_{peer}").open_agent
    async with aiohttp.ClientSession() as http:
        functions = [_function(http, upstream, name) for name in script.TOOLS]
        async with open_agent(f"{upstream}/0/v1", functions, *options) as ask:

            async def turn():
                answer = await ask(script.QUESTION)
                assert answer == script.ANSWER, answer

            while line := await asyncio.to_thread(sys.stdin.readline):
                turns, at_once = map(int, line.split())
                before = time.process_time()
                await at_a_time(at_once, turns, turn)
                print(time.process_time() - before, flush=True)


uvloop.run(_serve(*sys.argv[1:]))
