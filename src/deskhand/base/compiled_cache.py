"""Shares compiled SQL among all engines of a process.

SQLAlchemy keeps a cache for each engine. A PostgreSQL database has three engines, and each run of a
scenario opens a database of its own, so each would compile the same statements again.
"""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.util import LRUCache

_Key = tuple[Any, ...]


class _SharedCache(LRUCache[_Key, Any]):
    """Tells dialects apart by their class, since every engine has its own instance."""

    def get(self, key: _Key, default: Any = None) -> Any:
        return super().get(_for_any_engine(key), default)

    def __setitem__(self, key: _Key, value: Any) -> None:
        super().__setitem__(_for_any_engine(key), value)


def _for_any_engine(key: _Key) -> _Key:
    return (type(key[0]), *key[1:]) if isinstance(key[0], sa.Dialect) else key


COMPILED_CACHE = _SharedCache(capacity=1500)
