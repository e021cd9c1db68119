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
    unmatched: list[Thing[Any]]  # stored, and not in the file


def match(section: Section[Any], entries: list[Entry]) -> Matches:
    """Pair each entry with its stored resource. Namesakes are paired in order of creation."""
    resources = section.resources()
    waiting: dict[tuple[str, str], list[Thing[Any]]] = defaultdict(list)
    for resource in resources:
        waiting[resource.kind, resource.name].append(resource)
    identities = [_identity(section, entry) for entry in entries]
    wanted = Counter(identities)
    found: list[Thing[Any] | None] = []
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
    return Matches(list(zip(entries, found, strict=True)), unmatched)


def _identity(section: Section[Any], entry: Entry) -> tuple[str, str]:
    if section.key == "knowledge" and entry.unset:
        return "", ""  # it holds no secret, so `require_variables` will refuse it
    with entry.locate_errors():
        return section.identity(entry)


def require_variables(file_name: str, pairs: list[tuple[Entry, Thing[Any] | None]]) -> None:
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
