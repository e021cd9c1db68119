"""The address of a platform's API, where an admin may name another."""

import re
from typing import Annotated

from pydantic import AfterValidator

from deskhand.base.fields import Line


def _root(address: str) -> str:
    """Paths are appended to it, and it is shown to staff, so it holds no query and no password."""
    if not re.fullmatch(r"https?://[^\s?#@/][^\s?#@]*", address, re.IGNORECASE):
        raise ValueError("Give an address such as https://proxy.example.com, without ?, # or @.")
    return address.rstrip("/")


ApiUrl = Annotated[Line, AfterValidator(_root)]
