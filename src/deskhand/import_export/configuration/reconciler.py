"""Makes an account match a configuration file, in one transaction, and reports what changed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import unified_diff
from typing import Any, Literal

import sqlalchemy as sa

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.base.errors import CallerError, Invalid
from deskhand.base.jsontext import compact_json
from deskhand.base.yamltext import Path
from deskhand.import_export.configuration.loader import ConfigEntry, Configuration
from deskhand.import_export.configuration.sections import (
    IN_ORDER,
    ConfigSection,
    DeferredCheck,
    Resource,
    WriteContext,
)
from deskhand.import_export.configuration.yaml_writer import to_yaml
from deskhand.services import Services

_SHORT = 60  # characters
_MAX_LINES = 40
_Pairs = list[tuple[ConfigEntry, Resource | None]]


@dataclass(frozen=True)
class ResourceChange:
    """What applying does to one resource, in words that hold no secret."""

    action: Literal["add", "change", "delete", "keep"]  # keep: not in the file, and not pruned
    noun: str
    name: str
    details: tuple[str, ...] = ()


async def apply(
    app: Services,
    by: Actor,
    configuration: Configuration,
    *,
    prune: bool = False,
    dry_run: bool = False,
) -> list[ResourceChange]:
    """Apply a configuration to the account of `by`, and return the changes.

    It is first run and rolled back. So a dry run meets every rule that a real one does, and host
    names are looked up while no transaction is open. Documents are ingested afterwards, by a
    running server.
    """
    trial = _Reconciler(app, by, configuration, prune)
    await app.db.read(trial.prepare)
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
    checks: list[tuple[ConfigEntry, DeferredCheck]] = field(default_factory=list)
    cross_checks: list[tuple[ConfigEntry, Callable[[], None]]] = field(default_factory=list)

    def prepare(self, conn: sa.Connection) -> None:
        """Do each entry's slow work ahead. Errors are left to the run, which locates them."""
        with suppress(CallerError):
            for section_type, (pairs, _) in self._plan(conn).items():
                section = section_type(conn, self.app.vault, self.by.account_id)
                for entry, old in pairs:
                    section.prepare(entry, old)

    def _plan(self, conn: sa.Connection) -> dict[type[Any], tuple[_Pairs, list[Resource]]]:
        place, wanted = (conn, self.app.vault, self.by.account_id), self.configuration.sections
        plan = {s: _match(s(*place), wanted[s.key]) for s in IN_ORDER if s.key in wanted}
        pairs = [pair for pairs, _ in plan.values() for pair in pairs]
        _require_variables(self.configuration.name, pairs)
        return plan

    def dry_run(self, conn: sa.Connection) -> list[ResourceChange]:
        with conn.begin_nested() as savepoint:
            changes = self.run(conn)
            savepoint.rollback()
        return changes

    def run(self, conn: sa.Connection) -> list[ResourceChange]:
        place = conn, self.app.vault, self.by.account_id
        name, changes = self.configuration.name, []
        for section_type, (pairs, unmatched) in self._plan(conn).items():
            section = section_type(*place)
            # Removing comes first, which makes room under the limit of tools.
            changes += [self._prune(section, resource) for resource in unmatched]
            for entry, old in pairs:
                with entry.locate_errors():
                    changes += filter(None, [self._write(section, entry, old)])
        for entry, check in self.cross_checks:
            with entry.locate_errors():
                check()
        if made := [change for change in changes if change.action != "keep"]:
            listed = [{"action": c.action, "kind": c.noun, "name": c.name} for c in made]
            audit.record(conn, self.by, "configuration.applied", name, things=listed)
        return changes

    def _prune(self, section: ConfigSection[Any], resource: Resource) -> ResourceChange:
        if not self.prune:
            return ResourceChange("keep", section.noun, resource.name)
        context = WriteContext(self.app, self.by)
        section.remove(context, resource.record)
        return ResourceChange("delete", section.noun, resource.name, tuple(context.warnings))

    def _write(
        self, section: ConfigSection[Any], entry: ConfigEntry, old: Resource | None
    ) -> ResourceChange | None:
        """Write one entry and return the change. A write that changes nothing is undone.

        Only the feature knows how it normalises its input, so the comparison follows the write.
        """
        context = WriteContext(self.app, self.by)
        if old and section.is_unchanged(entry, old):
            return None
        with section.conn.begin_nested() as savepoint:
            new = section.resource(section.write(context, entry, old))
            self.cross_checks += [(entry, check) for check in context.cross_checks]
            if old and new.values == old.values:
                savepoint.rollback()
                return None
        self.checks += [(entry, check) for check in context.checks]
        if old is None:
            return ResourceChange("add", section.noun, new.name)
        hidden = {*old.secrets, *new.secrets, *entry.variables}  # a variable may hold a secret too
        lines = (*_diff_lines(old.values, new.values, (), hidden), *context.warnings)
        return ResourceChange("change", section.noun, new.name, lines)


def _diff_lines(old: Any, new: Any, path: Path, hidden: set[Path]) -> Iterator[str]:
    """Yield lines that describe a change, without the values at the `hidden` paths."""
    if old == new:
        return
    name = ".".join(map(str, path))
    if isinstance(old or {}, dict) and isinstance(new or {}, dict) and (old or new):
        for key in (old or {}) | (new or {}):
            yield from _diff_lines((old or {}).get(key), (new or {}).get(key), (*path, key), hidden)
    elif any(each[: len(path)] == path for each in hidden):
        yield f"{name}: {'set' if old is None else 'removed' if new is None else 'changed'}"
    elif max(len(_brief(old)), len(_brief(new))) <= _SHORT:
        yield f"{name}: {_brief(old)} -> {_brief(new)}"
    else:
        yield f"{name}:"
        compared = list(unified_diff(_as_lines(old), _as_lines(new), n=0))[2:]
        changed = [f"  {line[0]} {line[1:]}" for line in compared if line[0] != "@"]
        yield from changed[:_MAX_LINES]
        if len(changed) > _MAX_LINES:
            yield f"  and {len(changed) - _MAX_LINES} more lines"


def _brief(value: Any) -> str:
    return "(default)" if value is None else compact_json(value)


def _as_lines(value: Any) -> list[str]:
    if value is None:
        return []
    return (value if isinstance(value, str) else to_yaml(value)).split("\n")


def _match(
    section: ConfigSection[Any], entries: list[ConfigEntry]
) -> tuple[_Pairs, list[Resource]]:
    """Pair entries with resources, namesakes in order of creation. Also return those left over."""
    waiting: dict[tuple[str, str], list[Resource]] = defaultdict(list)
    for resource in section.resources():
        waiting[resource.kind, resource.name].append(resource)
    identities = [_identity(section, entry) for entry in entries]
    wanted = Counter(identities)
    found: list[Resource | None] = []
    for entry, identity in zip(entries, identities, strict=True):
        same = waiting[identity]
        if len(same) > wanted[identity]:
            raise entry.source.error_at(
                f'The account has {len(same)} {section.noun}s named "{identity[1]}" and the file '
                "has fewer, so it is unclear which is meant. Rename or delete one in the console.",
                *entry.place,
            )
        wanted[identity] -= 1
        found.append(same.pop(0) if same else None)
    unmatched = [resource for same in waiting.values() for resource in same]
    for at, (_, name) in enumerate(identities):
        if found[at] is None:
            found[at] = next((each for each in unmatched if name in section.aliases(each)), None)
            unmatched = [each for each in unmatched if each is not found[at]]
    return list(zip(entries, found, strict=True)), unmatched


def _identity(section: ConfigSection[Any], entry: ConfigEntry) -> tuple[str, str]:
    if section.key == "knowledge" and entry.unset:
        return "", ""  # it holds no secret, so `_require_variables` will refuse it
    with entry.locate_errors():
        return section.identity(entry)


def _require_variables(file_name: str, pairs: _Pairs) -> None:
    """Refuse unset variables, except those that stand for a secret that is stored."""
    uses = sorted(
        (entry.source.document.line_of(*entry.place, *path), name)
        for entry, old in pairs
        for path, names in entry.unset.items()
        if not (old and path in old.secrets)
        for name in names
    )
    first_lines: dict[str, int] = {}
    for line, name in uses:
        first_lines.setdefault(name, line)
    if first_lines:
        listed = ", ".join(f"{name} (line {line})" for name, line in first_lines.items())
        raise Invalid(f"Set these environment variables: {listed}.", field=file_name)
