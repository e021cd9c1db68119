"""Moves work off the event loop, unless it is less than the cost of the move."""

import asyncio
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


async def to_thread_unless(
    is_little: bool, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
) -> T:
    return work(*args, **kwargs) if is_little else await asyncio.to_thread(work, *args, **kwargs)
