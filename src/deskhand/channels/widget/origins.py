"""Reads and matches the origins of the websites that may show a widget."""

import re
from fnmatch import fnmatchcase

from yarl import URL

_HOST = re.compile(r"(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*")
_ORIGIN = re.compile(r"https?://[a-z0-9.-]+(:[0-9]+)?")


def parse_origin(text: str) -> str:
    """Return the origin, as browsers write it, of whatever was copied out of the address bar."""
    if text == "*":
        return text
    refusal = ValueError(f"{text} is no website address. Write it like https://shop.example.com.")
    try:
        url = URL(text if "://" in text else f"https://{text}")
    except ValueError:
        raise refusal from None
    if url.scheme not in ("http", "https") or url.user or not _HOST.fullmatch(url.raw_host or ""):
        raise refusal
    return f"{url.scheme}://{url.raw_host}" + ("" if url.is_default_port() else f":{url.port}")


def is_allowed(origin: str, patterns: list[str]) -> bool:
    """Return whether this is one website's origin, and a pattern covers it."""
    return bool(_ORIGIN.fullmatch(origin)) and any(fnmatchcase(origin, each) for each in patterns)
