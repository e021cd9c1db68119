"""TLS, the guard on the dialled address, and the pools. Every name leads to our own server."""

import asyncio
import socket
import ssl

import pytest
import trustme

from deskhand.base.egress import EgressError, OutboundRequest
from deskhand.base.egress.connections import MAX_CONNECTIONS_PER_HOST
from deskhand.base.fairness import current_account
from tests.support.loopback import Answer, Loopback


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def shop(authority, resolver):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("shop.test").configure_cert(context)
    resolver.names = {"shop.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]}
    with Loopback(Answer(body=b"hello"), tls=context) as server:
        yield server


@pytest.fixture
def trusted(authority, monkeypatch):
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        yield


async def failure(egress, url):
    with pytest.raises(EgressError) as caught:
        await egress.send(OutboundRequest("POST", url))
    assert caught.value.sent is False
    return caught.value


async def test_a_private_authority_is_trusted_through_ssl_cert_file(egress_allowing, shop, trusted):
    request = OutboundRequest("GET", f"https://shop.test:{shop.port}/")
    assert (await egress_allowing("shop.test").send(request)).body == b"hello"


async def test_a_private_authority_is_trusted_through_ssl_cert_dir(
    egress_allowing, resolver, tmp_path, monkeypatch
):
    authority = trustme.CA(organization_name="Shop", organization_unit_name="Tests")
    authority.cert_pem.write_to_path(tmp_path / "5f6f9684.0")  # OpenSSL's hash of that subject
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with Loopback(tls=context) as server:
        response = await egress_allowing(server.host).send(OutboundRequest("GET", server.url))
    assert response.status == 200


async def test_an_unknown_authority_is_explained(egress_allowing, shop):
    error = await failure(egress_allowing("shop.test"), f"https://shop.test:{shop.port}/")
    assert error.kind == "tls"
    assert "SSL_CERT_FILE" in error.message
    assert shop.requests == []


async def test_a_certificate_for_another_name_is_refused(egress_allowing, shop, trusted):
    error = await failure(egress_allowing("other.test"), f"https://other.test:{shop.port}/")
    assert error.kind == "tls"
    assert "mismatch" in error.message


async def test_https_to_a_plain_port_is_a_tls_failure(egress):
    async def answer_plainly(reader, writer):
        await reader.read(1)
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(answer_plainly, "127.0.0.1", 0) as server:
        error = await failure(egress, f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}/")
    assert error.kind == "tls"
    assert "serves HTTPS" in error.message


@pytest.mark.parametrize("addresses", [["127.0.0.1"], ["127.0.0.1", "::ffff:127.0.0.1"]])
async def test_a_name_that_turns_private_after_saving_is_not_dialled(
    egress_allowing, resolver, shop, trusted, addresses
):
    egress, url = egress_allowing(""), f"https://shop.test:{shop.port}/"
    resolver.names = {}
    await egress.check_resolved(url)
    resolver.names = {"shop.test": addresses}
    error = await failure(egress, url)
    assert error.kind == "refused"
    assert "a loopback address" in error.message
    assert f"add shop.test:{shop.port} to DESKHAND_ALLOW_HOSTS" in error.message
    assert shop.requests == []


async def test_listing_one_name_does_not_open_its_address_to_others(egress_allowing, shop, trusted):
    egress = egress_allowing("shop.test")
    await egress.send(OutboundRequest("GET", f"https://shop.test:{shop.port}/", repeatable=True))
    assert (await failure(egress, f"https://other.test:{shop.port}/")).kind == "refused"


async def test_an_own_backend_is_refused_until_it_is_listed(egress_allowing, resolver, backend):
    resolver.names["shop-api"] = ["127.0.0.1"]
    entry = f"shop-api:{backend.port}"
    error = await failure(egress_allowing(""), f"http://{entry}/orders")
    assert error.kind == "refused"
    assert f"add {entry} to DESKHAND_ALLOW_HOSTS" in error.message
    await egress_allowing(entry).send(OutboundRequest("GET", f"http://{entry}/orders"))
    assert [request.path for request in backend.requests] == ["/orders"]


async def test_an_unknown_name_is_a_dns_failure(egress):
    error = await failure(egress, "https://unknown.test/")
    assert (error.kind, "unknown.test" in error.message) == ("dns", True)


async def test_a_closed_port_is_a_connect_failure(egress):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        error = await failure(egress, f"http://127.0.0.1:{reserved.getsockname()[1]}/")
    assert (error.kind, "Connection refused" in error.message) == ("connect", True)


async def test_a_proxy_in_the_environment_is_ignored(egress, backend, monkeypatch):
    with Loopback() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        await egress.send(OutboundRequest("GET", backend.url))
    assert (len(backend.requests), len(proxy.requests)) == (1, 0)


async def test_a_stalled_host_uses_up_only_its_own_connections(egress, backend):
    held = []
    full = asyncio.Event()

    def hold(_, writer):
        held.append(writer)
        if len(held) == MAX_CONNECTIONS_PER_HOST:
            full.set()

    async with await asyncio.start_server(hold, "127.0.0.1", 0, backlog=256) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        stalled = [
            asyncio.create_task(egress.send(OutboundRequest("POST", url)))
            for _ in range(MAX_CONNECTIONS_PER_HOST)
        ]
        await asyncio.wait_for(full.wait(), 20)

        assert (await egress.send(OutboundRequest("POST", backend.url))).status == 200
        with pytest.raises(EgressError) as queued:
            await egress.send(OutboundRequest("POST", url, timeout=0.1))
        assert (queued.value.kind, queued.value.sent) == ("timeout", False)

        current_account.set(2)  # another account has connections of its own
        with pytest.raises(EgressError) as unanswered:
            await egress.send(OutboundRequest("POST", url, timeout=1))
        assert unanswered.value.sent

        for writer in held:
            writer.close()
        await asyncio.gather(*stalled, return_exceptions=True)
