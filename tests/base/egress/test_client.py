import asyncio
import contextlib
import gzip
import itertools
import threading
import traceback
import tracemalloc
from importlib.metadata import version

import pytest

from deskhand.base.egress import EgressError, OutboundRequest
from tests.support.loopback import DROP, Answer


async def failure(egress, *request, **options):
    with pytest.raises(EgressError) as caught:
        await egress.send(OutboundRequest(*request, **options))
    return caught.value


@contextlib.asynccontextmanager
async def answering(raw):
    """A server that writes these bytes, valid HTTP or not, and hangs up."""

    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(raw)
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"


async def test_a_request_arrives_exactly_as_given(egress, backend):
    target = "/a/%2E%2E/RE%2F26%20%237/%7e?q=a+b%2Bc&empty=&x=%41"
    await egress.send(OutboundRequest("PUT", backend.url + target, {"X-Key": "k"}, b"\x00\xff"))
    [got] = backend.requests
    assert (got.method, got.target, got.body) == ("PUT", target, b"\x00\xff")
    assert got.headers["X-Key"] == "k"
    assert got.headers["User-Agent"] == f"Deskhand/{version('deskhand')}"
    assert "Content-Type" not in got.headers


async def test_headers_cannot_change_the_host_or_the_framing(egress, backend):
    headers = {"host": "other.test", "Content-Length": "1", "Transfer-Encoding": "chunked"}
    await egress.send(OutboundRequest("POST", backend.url, headers, b"whole"))
    [got] = backend.requests
    assert (got.headers["Host"], got.body) == (backend.host, b"whole")


@pytest.mark.parametrize(
    ("path", "headers"),
    [("/", {"X-Key": "hunter2\r\nX-More: 1"}), ("/", {"Key: hunter2": ""}), ("/?hunter2 ä", {})],
)
async def test_a_malformed_request_is_not_sent(egress, backend, path, headers):
    error = await failure(egress, "GET", backend.url + path, headers)
    assert (error.kind, error.sent, backend.requests) == ("protocol", False, [])
    assert "hunter2" not in error.message


async def test_a_response_is_decompressed_and_described(egress, backend):
    body = "Käsespätzle".encode("latin-1")
    headers = {"Content-Type": "Text/Plain; charset=ISO-8859-1", "Content-Encoding": "gzip"}
    backend.answer = Answer(409, gzip.compress(body), headers)
    response = await egress.send(OutboundRequest("GET", backend.url))
    assert (response.status, response.reason, response.body) == (409, "Conflict", body)
    assert (response.content_type, response.charset) == ("text/plain", "ISO-8859-1")
    assert response.headers["content-ENCODING"] == "gzip"


async def test_a_head_that_is_not_utf8_becomes_storable_text(egress):
    async with answering(b"HTTP/1.1 200 Sch\xf6n\r\nX-Dish: K\xe4se\r\n\r\n") as url:
        response = await egress.send(OutboundRequest("GET", url))
    assert (response.reason, response.headers["X-Dish"]) == ("Sch\ufffdn", "K\ufffdse")
    assert (response.content_type, response.charset) == ("", None)


async def test_a_long_response_header_is_accepted(egress, backend):
    backend.answer = Answer(headers={"Content-Security-Policy": "a" * 20_000})
    assert (await egress.send(OutboundRequest("GET", backend.url))).status == 200


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
async def test_a_redirect_is_returned_and_not_followed(egress, backend, status):
    backend.answer = Answer(status, headers={"Location": "/elsewhere"})
    response = await egress.send(OutboundRequest("GET", backend.url))
    assert (response.status, response.headers["Location"]) == (status, "/elsewhere")
    assert len(backend.requests) == 1


async def test_cookies_are_not_kept(egress_allowing, resolver, backend):
    resolver.names["shop.test"] = ["127.0.0.1"]
    backend.answer = Answer(headers={"Set-Cookie": "customer=ann"})
    egress = egress_allowing("shop.test")
    for _ in range(2):
        await egress.send(OutboundRequest("GET", f"http://shop.test:{backend.port}/"))
    assert "Cookie" not in backend.requests[1].headers


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "PATCH", "DELETE"])
async def test_a_dropped_request_is_not_sent_again(egress, backend, method):
    await egress.send(OutboundRequest(method, backend.url))
    backend.answer = DROP
    error = await failure(egress, method, backend.url)
    assert (error.kind, error.sent, error.status) == ("dropped", True, None)
    assert len(backend.requests) == 2


@pytest.fixture
def forgetful(backend):
    """Drops every connection on its second use, as a proxy does that has timed it out."""
    connection = threading.local()

    def answer(_):
        stale = hasattr(connection, "used")
        connection.used = True
        return DROP if stale else Answer()

    backend.answer = answer
    return backend


async def test_a_write_is_not_lost_to_a_stale_connection(egress, forgetful):
    await egress.send(OutboundRequest("GET", forgetful.url, repeatable=True))
    for _ in range(2):
        assert (await egress.send(OutboundRequest("POST", forgetful.url))).status == 200
    assert len(forgetful.requests) == 3


@pytest.mark.parametrize("method", ["GET", "POST"])
async def test_a_repeatable_request_survives_a_stale_connection(egress, forgetful, method):
    for body in (b"1", b"2"):
        request = OutboundRequest(method, forgetful.url, body=body, repeatable=True)
        assert (await egress.send(request)).status == 200
    assert [request.body for request in forgetful.requests] == [b"1", b"2", b"2"]


async def test_a_drop_on_a_new_connection_is_left_to_the_caller(egress, backend):
    backend.answer = DROP
    assert (await failure(egress, "GET", backend.url, repeatable=True)).kind == "dropped"
    assert len(backend.requests) == 1


@pytest.mark.parametrize(
    ("raw", "kind", "status"),
    [
        (b"", "dropped", None),
        (b"SSH-2.0-hunter2\r\n\r\n", "protocol", None),
        (b"HTTP/1.1 201 Created\r\nContent-Length: 9\r\n\r\nhalf", "dropped", 201),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n", "dropped", 200),
        (b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nplain text", "protocol", 200),
    ],
)
async def test_a_broken_response_is_named_without_secrets(egress, raw, kind, status):
    secret = "hunter2"
    async with answering(raw) as url:
        error = await failure(egress, "GET", f"{url}/?key={secret}", {"X-Key": secret})
    assert (error.kind, error.sent, error.status) == (kind, True, status)
    assert secret not in "".join(traceback.format_exception(error))


async def test_the_size_limit_is_exact(egress, backend):
    backend.answer = Answer(body=bytes(1_048_576))
    assert len((await egress.send(OutboundRequest("GET", backend.url))).body) == 1_048_576
    backend.answer = Answer(201, bytes(1_048_577))
    error = await failure(egress, "POST", backend.url)
    assert (error.kind, error.sent, error.status) == ("too_large", True, 201)


async def test_an_endless_body_is_cut_off(egress, backend):
    backend.answer = Answer(body=itertools.repeat(bytes(8192)))
    assert (await failure(egress, "GET", backend.url)).kind == "too_large"


async def test_a_gzip_bomb_stays_small(egress, backend):
    backend.answer = Answer(200, gzip.compress(bytes(64 << 20)), {"Content-Encoding": "gzip"})
    tracemalloc.start()
    try:
        error = await failure(egress, "GET", backend.url)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert error.kind == "too_large"
    assert peak < 8 << 20


async def test_a_silent_server_times_out_after_the_request_was_sent(egress, backend):
    backend.answer = lambda _: backend.closing.wait() and DROP
    error = await failure(egress, "POST", backend.url, timeout=0.5)
    assert (error.kind, error.sent, error.status) == ("timeout", True, None)
    assert error.message == f"{backend.host} did not answer within 0.5 s."


async def test_a_trickle_does_not_extend_the_deadline(egress, backend):
    def trickle():
        while not backend.closing.wait(0.02):
            yield b"."

    backend.answer = Answer(body=trickle())
    error = await failure(egress, "GET", backend.url, timeout=1)
    assert (error.kind, error.status) == ("timeout", 200)


async def test_a_stream_yields_each_chunk_as_it_arrives(egress, backend):
    first_was_read = threading.Event()

    def events():
        yield b"one"
        first_was_read.wait(30)
        yield b"two"

    backend.answer = Answer(body=events(), headers={"Content-Type": "text/event-stream"})
    async with egress.stream(OutboundRequest("POST", backend.url)) as response:
        assert (response.status, response.headers["content-type"]) == (200, "text/event-stream")
        chunks = response.chunks()
        assert await anext(chunks) == b"one"
        first_was_read.set()
        assert [chunk async for chunk in chunks] == [b"two"]


async def test_leaving_a_stream_hangs_up_and_keeps_the_readers_own_error(egress, backend):
    hung_up = threading.Event()

    def endless():
        try:
            while not backend.closing.wait(0.01):
                yield b"."
        finally:
            hung_up.set()

    backend.answer = lambda _: Answer(body=endless())
    with pytest.raises(TimeoutError):
        async with egress.stream(OutboundRequest("GET", backend.url, repeatable=True)):
            raise TimeoutError
    assert await asyncio.to_thread(hung_up.wait, 10)
