"""What a model or embedder reports while it is downloaded, converted and loaded."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Progress:
    """How far a model's preparation is. `waiting` is for another process that prepares it."""

    stage: Literal["waiting", "downloading", "converting", "loading"]
    done_bytes: int = 0
    total_bytes: int = 0  # 0 for a stage that has no size


OnProgress = Callable[[Progress], None]


def readable_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"
