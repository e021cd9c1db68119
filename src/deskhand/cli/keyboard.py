"""Reads stdin without holding up the event loop, or the end of the process."""

import asyncio
import sys
import threading
from concurrent.futures import Future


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
