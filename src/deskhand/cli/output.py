"""Reads from and writes to the terminal. Text stays text: no markup and no control codes."""

import re

from rich.console import Console
from rich.text import Text

# Control characters but tab and line feed, and those that reorder the text around them.
_ACTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

stdout = Console(soft_wrap=True)
stderr = Console(soft_wrap=True, stderr=True)


def inert(text: str, style: str = "") -> Text:
    """Return a styled text whose control characters are escaped."""
    shown = _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
    return Text.assemble((shown, style))


def say(text: str = "", style: str = "") -> None:
    """Print a result to stdout."""
    stdout.print(inert(text, style))


def remark(text: str) -> None:
    """Print a side note to stderr, which keeps it out of a pipe."""
    stderr.print(inert(text, "dim"))


def complain(text: str) -> None:
    stderr.print(inert("Error: ", "bold red") + inert(" ".join(text.splitlines())))
