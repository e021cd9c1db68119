"""Writes to the terminal. Whoever wrote a text, it stays text: no markup, no control codes."""

import re

from rich.console import Console
from rich.text import Text

# Control characters but tab and line feed, and those that reorder the text around them.
_ACTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

stdout = Console(soft_wrap=True)
stderr = Console(soft_wrap=True, stderr=True)


def inert(text: str, style: str = "") -> Text:
    shown = _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
    return Text.assemble((shown, style))


def say(text: str = "", style: str = "") -> None:
    """What the command is run for."""
    stdout.print(inert(text, style))


def remark(text: str) -> None:
    """What is said on the side, and stays out of a pipe."""
    stderr.print(inert(text, "dim"))


def complain(text: str) -> None:
    stderr.print(inert("Error: ", "bold red") + inert(" ".join(text.splitlines())))
