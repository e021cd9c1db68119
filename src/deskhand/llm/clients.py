"""Makes the HTTP clients for the server's own requests: models, embedders, transcriber and hub.

They go to addresses that the operator set, and so are trusted. An address that an account or a
customer chose goes through `base.egress` instead. Every client made here:

- uses the proxy in HTTP_PROXY or HTTPS_PROXY, except for the hosts in NO_PROXY;
- verifies TLS against the system's authorities, or those in SSL_CERT_FILE;
- gives up on connecting after ten seconds, and leaves the deadline of a request to its caller;
- has no limit on connections, so that no turn queues behind another.

Callers follow redirects only to files. A model's redirect is an error that names the setting.
"""

from functools import cache
from typing import Any
from urllib.request import getproxies

import aiohttp

USER_AGENT = "Deskhand"
_CONNECT_SECONDS = 10


def new_session() -> aiohttp.ClientSession:
    """Make a session for the requests that we write ourselves. Call it on the event loop."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4),  # servers drop at 5 s
        timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
        headers={"User-Agent": USER_AGENT},
        cookie_jar=aiohttp.DummyCookieJar(),
        trust_env=_has_proxy(),
    )


def httpx_options(read_seconds: float) -> dict[str, Any]:
    """Return the arguments of an httpx client, for a library that sends through nothing else."""
    import httpx2  # slow to load, and many servers never need it

    return {
        "timeout": httpx2.Timeout(read_seconds, connect=_CONNECT_SECONDS),
        "limits": httpx2.Limits(max_connections=None, max_keepalive_connections=100),
    }


@cache
def _has_proxy() -> bool:
    """Look for a proxy once. With `trust_env`, aiohttp looks at every request, in a thread."""
    return bool(getproxies().keys() & {"http", "https"})
