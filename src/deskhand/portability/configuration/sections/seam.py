"""The interface through which export and apply work on a section of the file."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel

from deskhand.accounts.roles import Actor
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.paging import Page, Window
from deskhand.base.secrets import Vault
from deskhand.base.yamltext import Path
from deskhand.portability.configuration.reading import Entry
from deskhand.portability.configuration.variables import texts_in
from deskhand.services import Services

R = TypeVar("R")

Check = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class Thing(Generic[R]):
    """A stored tool, assistant, channel or document in the file's form, with secrets in clear."""

    record: R = field(repr=False)
    name: str
    values: JsonObject = field(repr=False)
    secrets: Collection[Path] = ()
    kind: str = ""  # resources of different kinds are never the same


@dataclass(frozen=True)
class Writing:
    """Who writes one entry, and what the write leaves to check or to report."""

    app: Services
    by: Actor
    checks: list[Check] = field(default_factory=list)  # may wait for DNS, so they run later
    warnings: list[str] = field(default_factory=list)


class Section(ABC, Generic[R]):
    """Reads and writes one kind of resource.

    An instance lives for one step of a transaction, so it sees what the earlier steps wrote.
    """

    key: ClassVar[str]
    noun: ClassVar[str]

    def __init__(self, conn: sa.Connection, vault: Vault, account_id: int) -> None:
        self.conn, self.vault, self.account_id = conn, vault, account_id

    @abstractmethod
    def records(self) -> list[R]:
        """Return the account's records, the oldest first."""

    @abstractmethod
    def resource(self, record: R) -> Thing[R]: ...

    @abstractmethod
    def identity(self, entry: Entry) -> tuple[str, str]:
        """Return the kind and the name of the resource that an entry stands for."""

    def aliases(self, resource: Thing[R]) -> Collection[str]:
        return ()

    @abstractmethod
    def write(self, context: Writing, entry: Entry, old: Thing[R] | None) -> R:
        """Create or update a record. A field that is `unset` keeps the secret of `old`."""

    @abstractmethod
    def remove(self, context: Writing, record: R) -> None: ...

    def resources(self) -> list[Thing[R]]:
        return [self.resource(record) for record in self.records()]

    def all_pages(
        self, list_page: Callable[[sa.Connection, Vault, int, Window], Page[R]]
    ) -> list[R]:
        page_at = partial(list_page, self.conn, self.vault, self.account_id)
        pages = [page_at(Window())]
        while cursor := pages[-1].next:
            pages.append(page_at(Window(int(cursor))))
        return [item for page in pages for item in page.items]


def without_defaults(model: BaseModel, *first: str) -> JsonObject:
    values = model.model_dump(mode="json", exclude_defaults=True)
    return {name: values[name] for name in first if name in values} | values


def secrets_of(model: type[BaseModel], values: JsonObject, *prefix: str) -> set[Path]:
    """Return the paths of the secrets in `values`. A definition marks them with repr=False."""
    hidden = {name: value for name, value in values.items() if not model.model_fields[name].repr}
    return {path for path, text in texts_in(hidden, prefix) if text}


def names_of(ids: list[int], names: Mapping[int, str]) -> list[str]:
    """Return the names of these ids, without those that have been deleted."""
    return [names[id] for id in ids if id in names]


def id_of(name: Any, names: Mapping[int, str], noun: str, field: str) -> int:
    for id, known in names.items():
        if known == str(name):
            return id
    choice = f" Choose from: {', '.join(names.values())}." if names else ""
    raise Invalid(f'There is no {noun} "{name}".{choice}', field=field)


def ids_of(wanted: Any, names: Mapping[int, str], noun: str) -> list[int] | None:
    if wanted is None:
        return None
    if not isinstance(wanted, list):
        raise Invalid("Give a list, such as [first, second].", field=f"{noun}s")
    return [id_of(name, names, noun, f"{noun}s.{at}") for at, name in enumerate(wanted)]
