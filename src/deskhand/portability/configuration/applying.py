"""Makes an account match a configuration, in one transaction."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.portability.configuration.difference import Change, details
from deskhand.portability.configuration.matching import Matches, match, require_variables
from deskhand.portability.configuration.reading import Configuration, Entry
from deskhand.portability.configuration.sections import IN_ORDER
from deskhand.portability.configuration.sections.seam import Check, Section, Thing, Writing
from deskhand.services import Services


async def apply(
    app: Services,
    by: Actor,
    configuration: Configuration,
    *,
    prune: bool = False,
    dry_run: bool = False,
) -> list[Change]:
    """Acts on the account of `by`. Documents are ingested afterwards, by a running server.

    It is first rehearsed and rolled back. So a dry run meets every rule that a real one does,
    and host names are looked up while no transaction is open.
    """
    rehearsal = _Run(app, by, configuration, prune)
    changes = await app.db.write(rehearsal.rehearse)
    for entry, check in rehearsal.checks:
        with entry.blamed():
            await check()
    if dry_run:
        return changes
    return await app.db.write(_Run(app, by, configuration, prune).perform)


@dataclass
class _Run:
    app: Services
    by: Actor
    configuration: Configuration
    prune: bool
    checks: list[tuple[Entry, Check]] = field(default_factory=list)

    def rehearse(self, conn: sa.Connection) -> list[Change]:
        with conn.begin_nested() as savepoint:
            changes = self.perform(conn)
            savepoint.rollback()
        return changes

    def perform(self, conn: sa.Connection) -> list[Change]:
        place = (conn, self.app.vault, self.by.account_id)
        wanted = self.configuration.sections
        plan = {
            each: match(each(*place), wanted[each.key]) for each in IN_ORDER if each.key in wanted
        }
        pairs = [pair for matches in plan.values() for pair in matches.pairs]
        require_variables(self.configuration.name, pairs)
        changes = [
            change
            for each, matches in plan.items()
            for change in self._section(each(*place), matches)
        ]
        if made := [change for change in changes if change.action != "keep"]:
            listed = [{"action": c.action, "kind": c.noun, "name": c.name} for c in made]
            subject = self.configuration.name
            audit.record(conn, self.by, "configuration.applied", subject, things=listed)
        return changes

    def _section(self, section: Section[Any], matches: Matches) -> Iterator[Change]:
        for thing in matches.others:  # first, which makes room under the limit of tools
            writing = Writing(self.app, self.by)
            if self.prune:
                section.remove(writing, thing.record)
            warnings = tuple(writing.warnings)
            yield Change("delete" if self.prune else "keep", section.noun, thing.name, warnings)
        for entry, old in matches.pairs:
            with entry.blamed():
                change = self._write(section, entry, old)
            if change:
                yield change

    def _write(self, section: Section[Any], entry: Entry, old: Thing[Any] | None) -> Change | None:
        """Only the feature knows what its input comes to. If to the same, the write is undone."""
        writing = Writing(self.app, self.by)
        with section.conn.begin_nested() as savepoint:
            new = section.thing(section.write(writing, entry, old))
            if old and new.values == old.values:
                savepoint.rollback()
                return None
        self.checks += [(entry, check) for check in writing.checks]
        if old is None:
            return Change("add", section.noun, new.name)
        lines = (*details(old, new, entry.variables), *writing.warnings)
        return Change("change", section.noun, new.name, lines)
