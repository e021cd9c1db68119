"""Cursor pagination. A cursor is a position, so a page costs the same however deep it lies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import sqlalchemy as sa

T = TypeVar("T")
U = TypeVar("U")

DEFAULT_PAGE_SIZE = 100
MAX_PAGE_SIZE = 200


@dataclass(frozen=True)
class PageRequest:
    cursor: int | None = None
    limit: int = DEFAULT_PAGE_SIZE


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None

    def map(self, convert: Callable[[T], U]) -> "Page[U]":
        return Page([convert(item) for item in self.items], self.next)


def fetch_page(
    conn: sa.Connection,
    query: sa.Select[*tuple[Any, ...]],
    position: sa.Column[int],
    window: PageRequest,
    *,
    newest_first: bool = False,
) -> Page[sa.Row[*tuple[Any, ...]]]:
    """Run a query for one page, ordered by the column `position`."""
    if window.cursor is not None:
        query = query.where(position < window.cursor if newest_first else position > window.cursor)
    query = query.order_by(position.desc() if newest_first else position)
    rows = list(conn.execute(query.limit(window.limit + 1)))
    shown = rows[: window.limit]
    return Page(shown, str(shown[-1]._mapping[position]) if len(rows) > len(shown) else None)
