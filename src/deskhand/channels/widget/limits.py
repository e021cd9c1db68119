"""Rate limits for one visitor, and for one network address."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

from deskhand.base.errors import RateLimited
from deskhand.base.rate_limits import RateLimit

MESSAGES_OF_VISITOR = RateLimit("widget messages of a visitor", 20, timedelta(minutes=1))
MESSAGES_OF_NETWORK = RateLimit("widget messages of a network", 300, timedelta(minutes=10))
VISITORS_OF_NETWORK = RateLimit("widget visitors of a network", 100, timedelta(minutes=10))
STREAMS_OF_VISITOR = 10
STREAMS_OF_NETWORK = 200

_open_streams: Counter[str] = Counter()  # of this process, whose sockets they take


def network_key(host: str) -> str:
    """Return the address to count under. One IPv6 customer has a whole /64 to choose from."""
    try:
        address = ip_address(host)
    except ValueError:
        return host
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return host


@contextmanager
def open_stream(who: str, most: int) -> Iterator[None]:
    if _open_streams[who] >= most:
        raise RateLimited("The chat is open too many times. Close some tabs.", retry_after=15)
    _open_streams[who] += 1
    try:
        yield
    finally:
        _open_streams[who] -= 1
        if not _open_streams[who]:
            del _open_streams[who]
