import socket

import pytest
from aiohttp.abc import AbstractResolver

from deskhand.base.egress import Egress


class FakeResolver(AbstractResolver):
    """Knows only the names that a test gives it, so no test asks a real name server."""

    def __init__(self):
        self.names = {}

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [
            {
                "hostname": host,
                "host": address,
                "port": port,
                "family": socket.AF_INET6 if ":" in address else socket.AF_INET,
                "proto": 0,
                "flags": socket.AI_NUMERICHOST,
            }
            for address in self.names[host]
        ]

    async def close(self):
        pass


@pytest.fixture
def resolver():
    return FakeResolver()


@pytest.fixture
async def egress_allowing(resolver):
    made = []

    def make(allow_hosts):
        made.append(Egress(allow_hosts, resolver))
        return made[-1]

    yield make
    for egress in made:
        await egress.aclose()


@pytest.fixture
def egress(egress_allowing):
    return egress_allowing("127.0.0.1")
