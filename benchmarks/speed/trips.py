"""A turn's statements and round trips on PostgreSQL, and turns a second at a distance from it.

A proxy counts the protocol's messages. The turns are those of `cpu`, each in a new conversation.
"""

import asyncio
import socket
import threading
import time
from collections import Counter

import uvloop
from yarl import URL

from benchmarks.speed.load import at_a_time
from benchmarks.speed.testbed import open_testbed
from tests.support.cluster import Cluster

DELAY_SECONDS = 0.002  # added to each round trip, for the last figure
_STATEMENTS, _ROUND_TRIPS = b"EQ", b"SQ"  # Execute or Sync, and a simple Query


class Proxy:
    def __init__(self, port):
        self._port = port
        self.sent = Counter()
        self.delay = 0

    def start(self):
        """Serve from a thread, as starting a server blocks this one. Return the port."""
        listener = socket.create_server(("127.0.0.1", 0))

        async def run():
            await (await asyncio.start_server(self._serve, sock=listener)).serve_forever()

        threading.Thread(target=uvloop.run, args=(run(),), daemon=True).start()
        return listener.getsockname()[1]

    async def _serve(self, from_client, to_client):
        from_database, to_database = await asyncio.open_connection("127.0.0.1", self._port)
        await asyncio.gather(
            self._count(from_client, to_database),
            self._delay(from_database, to_client),
            return_exceptions=True,
        )

    async def _count(self, reader, writer):
        kind, unread = 0, b""  # the first message has no byte for its kind
        while data := await reader.read(1 << 16):
            writer.write(data)
            unread += data
            while len(unread) >= kind + 4:
                if len(unread) < (end := kind + int.from_bytes(unread[kind : kind + 4])):
                    break
                self.sent[unread[0]] += 1
                kind, unread = 1, unread[end:]
        writer.close()

    async def _delay(self, reader, writer):
        while data := await reader.read(1 << 16):
            await asyncio.sleep(self.delay)
            writer.write(data)
        writer.close()


async def measure():
    with Cluster() as cluster:
        proxy = Proxy(URL(cluster.url).port)
        url = (
            URL(cluster.url)
            .with_port(proxy.start())
            .with_query(sslmode="disable", gssencmode="disable")
        )
        async with open_testbed(database_url=str(url)) as testbed:
            account = testbed.account("shop")
            await at_a_time(50, 200, account.visit)
            for at_once, turns in ((1, 200), (50, 1000)):
                proxy.sent.clear()
                await at_a_time(at_once, turns, account.visit)
                statements, trips = (
                    sum(proxy.sent[kind] for kind in kinds) / turns
                    for kinds in (_STATEMENTS, _ROUND_TRIPS)
                )
                print(
                    f"{at_once} at a time: {statements:.1f} statements in {trips:.1f} round trips"
                )
            for proxy.delay in (0, DELAY_SECONDS):
                began = time.monotonic()
                await at_a_time(50, 500, account.visit)
                rate = 500 / (time.monotonic() - began)
                print(f"With {proxy.delay * 1000:.0f} ms added: {rate:.0f} turns a second")
