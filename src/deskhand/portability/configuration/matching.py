"""Which stored thing each entry of the file stands for."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.portability.configuration.reading import Entry
from deskhand.portability.configuration.sections.seam import Section, Thing


@dataclass(frozen=True)
class Matches:
    pairs: list[tuple[Entry, Thing[Any] | None]]
    others: list[Thing[Any]]  # stored, and not in the file


def match(section: Section[Any], entries: list[Entry]) -> Matches:
    """Things of one name are matched in the order in which they were made."""
    things = section.things()
    waiting: dict[tuple[str, str], list[Thing[Any]]] = defaultdict(list)
    for thing in things:
        waiting[thing.kind, thing.name].append(thing)
    identities = [_identity(section, entry) for entry in entries]
    wanted = Counter(identities)
    found: list[Thing[Any] | None] = []
    for entry, identity in zip(entries, identities, strict=True):
        twins = waiting[identity]
        if len(twins) > wanted[identity]:
            raise entry.source.fault(
                f'The account has {len(twins)} {section.noun}s named "{identity[1]}" and the file '
                "has fewer, so it is unclear which is meant. Rename or delete one in the console.",
                *entry.place,
            )
        wanted[identity] -= 1
        found.append(twins.pop(0) if twins else None)
    others = [thing for twins in waiting.values() for thing in twins]
    for at, (_, name) in enumerate(identities):
        if found[at] is None:
            found[at] = next((each for each in others if name in section.other_names(each)), None)
            others = [each for each in others if each is not found[at]]
    return Matches(list(zip(entries, found, strict=True)), others)


def _identity(section: Section[Any], entry: Entry) -> tuple[str, str]:
    if section.key == "knowledge" and entry.unset:
        return "", ""  # it holds no secret, so `require_variables` will refuse it
    with entry.blamed():
        return section.identity(entry)


def require_variables(file_name: str, pairs: list[tuple[Entry, Thing[Any] | None]]) -> None:
    """Only a secret that is stored already can do without its variable."""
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
