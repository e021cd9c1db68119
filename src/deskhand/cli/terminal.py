"""Reads from and writes to the terminal. Text stays text: no markup and no control codes."""

import asyncio
import re
import sys
import threading
from concurrent.futures import Future

from rich.console import Console
from rich.text import Text

# Control characters but tab and line feed, and those that reorder the text around them.
_ACTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

stdout = Console(soft_wrap=True)
stderr = Console(soft_wrap=True, stderr=True)


def safe_text(text: str, style: str = "") -> Text:
    """Return a styled text whose control characters are escaped."""
    shown = _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
    return Text.assemble((shown, style))


def echo(text: str = "", style: str = "") -> None:
    """Print a result to stdout."""
    stdout.print(safe_text(text, style))


def echo_note(text: str) -> None:
    """Print a side note to stderr, which keeps it out of a pipe."""
    stderr.print(safe_text(text, "dim"))


def echo_error(text: str) -> None:
    stderr.print(safe_text("Error: ", "bold red") + safe_text(" ".join(text.splitlines())))


def is_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


async def read_line() -> str | None:
    """Read a line of stdin without blocking the event loop. Return None at the end."""
    arrived: Future[bytes] = Future()
    arrived.set_running_or_notify_cancel()
    # Not the loop's executor, which would wait for Enter before it lets the process end.
    threading.Thread(target=lambda: arrived.set_result(_raw_line()), daemon=True).start()
    line = await asyncio.wrap_future(arrived)
    return line.decode(sys.stdin.encoding, "replace").rstrip("\r\n") if line else None


def _raw_line() -> bytes:
    if sys.stdin is None:
        return b""
    try:
        # Unbuffered, because Python aborts at exit if a thread holds a buffer's lock.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as raw:
            return raw.readline()
    except OSError:  # as under nohup, or when the terminal is gone
        return b""
