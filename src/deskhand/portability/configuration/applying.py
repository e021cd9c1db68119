"""Makes an account match a configuration file, in one transaction, and reports what changed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.portability.configuration.difference import Change, details
from deskhand.portability.configuration.matching import Matches, match, require_variables
from deskhand.portability.configuration.reading import Configuration, Entry
from deskhand.portability.configuration.sections.order import IN_ORDER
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
    """Apply a configuration to the account of `by`, and return the changes.

    It is first run and rolled back. So a dry run meets every rule that a real one does, and host
    names are looked up while no transaction is open. Documents are ingested afterwards, by a
    running server.
    """
    trial = _Reconciler(app, by, configuration, prune)
    changes = await app.db.write(trial.dry_run)
    for entry, check in trial.checks:
        with entry.locate_errors():
            await check()
    if dry_run:
        return changes
    return await app.db.write(_Reconciler(app, by, configuration, prune).run)


@dataclass
class _Reconciler:
    app: Services
    by: Actor
    configuration: Configuration
    prune: bool
    checks: list[tuple[Entry, Check]] = field(default_factory=list)

    def dry_run(self, conn: sa.Connection) -> list[Change]:
        with conn.begin_nested() as savepoint:
            changes = self.run(conn)
            savepoint.rollback()
        return changes

    def run(self, conn: sa.Connection) -> list[Change]:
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
            for change in self._apply_section(each(*place), matches)
        ]
        if made := [change for change in changes if change.action != "keep"]:
            listed = [{"action": c.action, "kind": c.noun, "name": c.name} for c in made]
            subject = self.configuration.name
            audit.record(conn, self.by, "configuration.applied", subject, things=listed)
        return changes

    def _apply_section(self, section: Section[Any], matches: Matches) -> Iterator[Change]:
        for resource in matches.unmatched:  # first, which makes room under the limit of tools
            context = Writing(self.app, self.by)
            if self.prune:
                section.remove(context, resource.record)
            warnings = tuple(context.warnings)
            yield Change("delete" if self.prune else "keep", section.noun, resource.name, warnings)
        for entry, old in matches.pairs:
            with entry.locate_errors():
                change = self._write(section, entry, old)
            if change:
                yield change

    def _write(self, section: Section[Any], entry: Entry, old: Thing[Any] | None) -> Change | None:
        """Write one entry and return the change. A write that changes nothing is undone.

        Only the feature knows how it normalises its input, so the comparison follows the write.
        """
        context = Writing(self.app, self.by)
        with section.conn.begin_nested() as savepoint:
            new = section.resource(section.write(context, entry, old))
            if old and new.values == old.values:
                savepoint.rollback()
                return None
        self.checks += [(entry, check) for check in context.checks]
        if old is None:
            return Change("add", section.noun, new.name)
        lines = (*details(old, new, entry.variables), *context.warnings)
        return Change("change", section.noun, new.name, lines)
