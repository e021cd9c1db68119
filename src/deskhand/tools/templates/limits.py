"""Sets and enforces every limit on a template. docs/templates.md states them."""

import time

from deskhand.tools.templates.errors import RenderError

MAX_SOURCE = 32_000
MAX_NESTING = 30
MAX_STEPS = 300_000
MAX_SECONDS = 2
MAX_RANGE = 100_000
MAX_TEXT = 2_000_000
MAX_ITEMS = 500_000
MAX_PIECES = 100_000
MAX_HELD = 16_000_000
MAX_DIGITS = 300
MAX_DATE_TEXT = 200
MAX_URL = 64_000

# What an item of a list counts for among the characters held in variables.
ITEM_WEIGHT = 16


def require(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise RenderError(f"The template went over its limit of {limit:,} {unit}.")


def require_text(length: int) -> None:
    require(length, MAX_TEXT, "characters in a value")


def require_items(count: int) -> None:
    require(count, MAX_ITEMS, "items in a list")


class Budget:
    def __init__(self) -> None:
        self._steps = 0
        self._held: dict[str, int] = {}
        self._held_total = 0
        self._cpu_at_start = time.thread_time()
        self._earliest_end = time.monotonic() + MAX_SECONDS

    def step(self) -> None:
        self._steps += 1
        require(self._steps, MAX_STEPS, "loop rounds and branches")
        self.check_time()

    def check_time(self) -> None:
        # Processor time decides, so that a busy server fails no template. The other clock is
        # cheaper to read.
        if (
            time.monotonic() > self._earliest_end
            and time.thread_time() - self._cpu_at_start > MAX_SECONDS
        ):
            raise RenderError(f"The template went over its limit of {MAX_SECONDS} seconds.")

    def hold(self, name: str, size: int) -> None:
        self._held_total += size - self._held.get(name, 0)
        self._held[name] = size
        require(self._held_total, MAX_HELD, "characters in all its variables")
