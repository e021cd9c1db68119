"""Rate limits for one visitor, and for one network address."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

import sqlalchemy as sa

from deskhand.base.errors import RateLimited
from deskhand.base.files import File
from deskhand.base.rate_limits import RateLimit
from deskhand.conversations.attachments import kilobytes

MESSAGES_OF_VISITOR = RateLimit("widget messages of a visitor", 20, timedelta(minutes=1))
MESSAGES_OF_NETWORK = RateLimit("widget messages of a network", 300, timedelta(minutes=10))
REPORTS_OF_VISITOR = RateLimit("widget reports of a visitor", 60, timedelta(minutes=1))
VISITORS_OF_NETWORK = RateLimit("widget visitors of a network", 100, timedelta(minutes=10))
# A visitor's own files are counted where every customer's are, in `conversations/attachments.py`.
FILES_OF_NETWORK = RateLimit("widget files of a network", 300, timedelta(hours=1))
KB_OF_NETWORK = RateLimit("widget file size of a network", 1024 * 1024, timedelta(days=1))
STREAMS_OF_VISITOR = 10
STREAMS_OF_NETWORK = 200
TRANSFERS_OF_VISITOR = 6  # files on their way in or out
TRANSFERS_OF_NETWORK = 20

_open: Counter[str] = Counter()  # of this process, whose sockets and memory they take


def network_key(host: str) -> str:
    """Return the address to count under. One IPv6 customer has a whole /64 to choose from."""
    try:
        address = ip_address(host)
    except ValueError:
        return host
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return host


def spend_on_files(conn: sa.Connection, network: str, files: Sequence[File]) -> None:
    FILES_OF_NETWORK.spend(conn, network, len(files))
    KB_OF_NETWORK.spend(conn, network, kilobytes(files))


@contextmanager
def open_stream(visitor: str, network: str) -> Iterator[None]:
    refusal = RateLimited("The chat is open too many times. Close some tabs.", retry_after=15)
    with (
        _count(f"stream {visitor}", STREAMS_OF_VISITOR, refusal),
        _count(f"stream {network}", STREAMS_OF_NETWORK, refusal),
    ):
        yield


@contextmanager
def open_transfer(visitor: str, network: str) -> Iterator[None]:
    refusal = RateLimited("Too many files are on their way at once.", retry_after=3)
    with (
        _count(f"transfer {visitor}", TRANSFERS_OF_VISITOR, refusal),
        _count(f"transfer {network}", TRANSFERS_OF_NETWORK, refusal),
    ):
        yield


@contextmanager
def _count(what: str, most: int, refusal: RateLimited) -> Iterator[None]:
    if _open[what] >= most:
        raise refusal
    _open[what] += 1
    try:
        yield
    finally:
        _open[what] -= 1
        if not _open[what]:
            del _open[what]
