import socket
import ssl
from contextlib import aclosing

import pytest
import trustme
from aiohttp.abc import AbstractResolver

from deskhand.accounts.roles import Actor
from deskhand.accounts.signup import NewAccount, create_account
from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.base.installation import open_installation
from deskhand.base.settings import Settings
from deskhand.operations.tool_test import probe_tool
from deskhand.tools.editor.probe import Probe
from deskhand.tools.manage import create_tool, update_tool
from tests.support.loopback import Loopback


class Names(AbstractResolver):
    """Knows the given names alone, and each leads to this machine."""

    def __init__(self, *known):
        self.known = set(known)

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if host not in self.known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        place = {"hostname": host, "host": "127.0.0.1", "port": port}
        return [{**place, "family": socket.AF_INET, "proto": 0, "flags": 0}]

    async def close(self):
        pass


class Shop:
    def __init__(self, db, vault, account_id):
        self.db, self.vault, self.account_id = db, vault, account_id
        self.by = Actor(account_id, "admin", "test")
        self.allowed, self.names = "", Names()

    async def _run(self, action, *arguments, **named):
        async with aclosing(Egress(self.allowed, self.names)) as egress:
            return await action(self.db, self.vault, egress, *arguments, **named)

    async def create(self, url):
        values = {"title": "Orders", "description": "Lists orders.", "endpoint_url": url}
        return await self._run(create_tool, self.by, values, max_tools=15)

    async def update(self, tool, **changes):
        return await self._run(update_tool, self.by, tool.id, changes)

    async def probe(self, tool):
        return await self._run(probe_tool, self.account_id, Probe(tool_id=tool.id))


@pytest.fixture
async def shop(tmp_path):
    db, vault = open_installation(Settings(data_dir=tmp_path))
    new = NewAccount(account="Shop", email="admin@example.com", password="correct horse")
    yield Shop(db, vault, await create_account(db, new))
    db.close()


async def test_an_own_backend_is_refused_until_it_is_listed(shop, backend):
    shop.names = Names("shop-api")
    for origin in ("http://shop-api", "https://shop-api", "https://127.0.0.1", "https://a.local"):
        with pytest.raises(Invalid, match="DESKHAND_ALLOW_HOSTS") as caught:
            await shop.create(f"{origin}:{backend.port}/orders")
        assert caught.value.field == "endpoint_url"
    shop.allowed = f"shop-api:{backend.port}"
    tool = await shop.create(f"http://shop-api:{backend.port}/orders")
    assert (await shop.probe(tool)).ok
    assert [request.path for request in backend.requests] == ["/orders"]


async def test_a_tool_whose_host_is_no_longer_listed_can_be_switched_off(shop, backend):
    shop.allowed = backend.host
    tool = await shop.create(backend.url)
    shop.allowed = ""
    assert not (await shop.update(tool, enabled=False)).definition.enabled


async def test_a_name_is_judged_again_when_it_is_dialled(shop, backend):
    tool = await shop.create(f"https://shop.example:{backend.port}/orders")
    assert "DNS" in (await shop.probe(tool)).hint
    shop.names = Names("shop.example")
    assert "loopback address" in (await shop.probe(tool)).hint
    assert backend.requests == []


async def test_the_connection_test_explains_an_untrusted_certificate(shop):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with Loopback(tls=tls) as secure:
        shop.allowed = secure.host
        report = await shop.probe(await shop.create(secure.url))
    assert not report.ok
    assert "TLS certificate" in report.hint
