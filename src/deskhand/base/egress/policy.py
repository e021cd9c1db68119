"""Decides which URLs may be called, as far as their text can tell."""

import re
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from yarl import URL

from deskhand.base.errors import Invalid

SETTING = "DESKHAND_ALLOW_HOSTS"

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_HOST_NAME = re.compile(r"(?=.{1,253}$)([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
# Resolvers read 2130706433, 0x7f.1 and 0177.0.0.1 as addresses. No real name ends in a number.
_ENDS_IN_NUMBER = re.compile(r"(^|\.)(\d+|0x[0-9a-f]*)$")
_LOCAL_SUFFIXES = ("localhost", "local")  # RFC 6761, RFC 6762


@dataclass(frozen=True)
class Destination:
    """An admitted URL. One that is `listed` in DESKHAND_ALLOW_HOSTS may lead to any address."""

    url: URL
    host: str
    port: int
    listed: bool

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def refusal(self, cause: str) -> str:
        return f"{cause} If this server is your own, add {self} to {SETTING} and restart Deskhand."

    def address_refusal(self, reason: str) -> str:
        # The address itself is left out: it would map the operator's network for any account.
        return self.refusal(f"{self.host} leads to {reason}, and only public ones are called.")


class HostPolicy:
    def __init__(self, allow_hosts: str) -> None:
        entries = (entry.strip() for entry in allow_hosts.split(","))
        self._listed = {_parse_entry(entry) for entry in entries if entry}

    def admit(self, url: str) -> Destination:
        """Return the URL's destination, or raise Invalid with the reason against it."""
        target, host, port = _parse_url(url)
        listed = (host, port) in self._listed or (host, None) in self._listed
        destination = Destination(target, host, port, listed)
        if not listed and (cause := _why_not_allowed(target.scheme, host)):
            raise Invalid(destination.refusal(cause))
        return destination


def _why_not_allowed(scheme: str, host: str) -> str | None:
    if _is_address(host):
        return "The URL must have a host name, not an IP address."
    if host.rpartition(".")[2] in _LOCAL_SUFFIXES:
        return f"{host} is a local name, and only public hosts are called."
    if scheme != "https":
        return "The URL must start with https://."
    return None


def _is_address(host: str) -> bool:
    return ":" in host or bool(_ENDS_IN_NUMBER.search(host))


def _parse_url(url: str) -> tuple[URL, str, int]:
    if _CONTROL.search(url):
        raise Invalid("The URL holds a line break or another control character. Remove it.")
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https"):
            raise Invalid("The URL must start with https://.")
        if "@" in parts.netloc:
            raise Invalid(
                "The URL must not hold a user name or password. Set them as authentication."
            )
        # Only the origin is normalised, and what was judged is what is dialled.
        origin = URL(f"{parts.scheme}://{parts.netloc}")
        host = _normalize_host(origin)
        query = f"?{parts.query}" if parts.query else ""
        target = URL(f"{origin}{parts.path}{query}", encoded=True)
    except ValueError:
        raise Invalid(
            "The URL has no valid host and port. Write it like https://api.example.com/orders."
        ) from None
    assert origin.port is not None  # both schemes have a default
    return target, host, origin.port


def _parse_entry(entry: str) -> tuple[str, int | None]:
    bare_ipv6 = entry.count(":") > 1 and not entry.startswith("[")
    try:
        if re.search(r"[/?#@\s]|:$", entry):
            raise ValueError("more than a host and a port")
        origin = URL(f"//[{entry}]" if bare_ipv6 else f"//{entry}")
        host = _normalize_host(origin)
        if _is_address(host):
            ip_address(host)
    except ValueError:
        shown = entry.rpartition("@")[2].partition("?")[0]
        raise Invalid(
            f'"{shown}" is not a valid entry. Separate entries with commas, and write each as '
            "host or host:port, such as shop-api:8000, with no scheme, user, path or wildcard.",
            field=SETTING,
        ) from None
    return host, origin.explicit_port


def _normalize_host(origin: URL) -> str:
    host = (origin.raw_host or "").removesuffix(".")
    if origin.explicit_port == 0:
        raise ValueError("not a port")
    if ":" in host:
        return str(ip_address(host))
    if not _HOST_NAME.fullmatch(host):
        raise ValueError("not a host name")
    return host
