"""Matches a file's tools to those that the account has. A tool without a sure match is new."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.secrets import digest
from deskhand.import_export.candidates import Candidate
from deskhand.import_export.formats import EXPORT_FORMATS, Format
from deskhand.tools.compiled import StoredTool
from deskhand.tools.fields import placeholders, url_keys
from deskhand.tools.fields.slugs import MAX_SLUG

_ORIGIN = re.compile(r"\s*[^/]*//[^/?#]*")
_OUTPUT = re.compile(r"\{\{[^{}]*\}\}")

# Where an unedited tool without an import record came from. "command": `deskhand import` wrote it.
# "unknown": it is older than the records, so an import may have.
Provenance = Literal["command", "unknown"]


@dataclass(frozen=True)
class Identity:
    """What is stored about an imported tool, so that a later import recognises it."""

    format: Format
    name: str  # in the file
    origin: str
    route: str  # the method and the URL, without keys and the names of variables
    title: str
    source_id: str
    created_at: str
    traits: str  # a digest


def identify(kind: Format, candidate: Candidate) -> Identity:
    values = candidate.values
    url = str(values.get("endpoint_url") or "")
    route = _route(str(values.get("http_method") or "GET"), url)
    # A command has no name of its own, so all that it sends must be the same.
    traits = [sorted(_parameter_names(values)), sorted(candidate.traits)] if kind == "curl" else []
    name = str(values["slug"]) if kind == "captain" else candidate.name
    origin = split_origin(url)[0].lower()
    source = str(values.get("title")), candidate.source_id, candidate.created_at
    return Identity(kind, name, origin, route, *source, digest(compact_json(traits)))


def split_origin(url: str) -> tuple[str, str]:
    """Split a URL, which may be a template, into its origin and the rest."""
    found = _ORIGIN.match(url)
    return (found[0].strip(), url[found.end() :]) if found else ("", url)


def match_tools(
    kind: Format,
    candidates: Sequence[Candidate],
    tools: Sequence[StoredTool],
    imported: Mapping[int, Identity],
    unedited: Mapping[int, Provenance],
) -> dict[int, StoredTool]:
    """Return the existing tool for each candidate, by position. No tool is matched twice."""
    identities = [identify(kind, each) for each in candidates]
    matches: dict[int, StoredTool] = {}
    # Those with a record choose first.
    for tool in sorted(tools, key=lambda tool: (tool.id not in imported, tool.id)):
        if tool.definition.mcp and tool.id not in imported:
            continue
        route = _route(tool.definition.http_method, tool.definition.url_with_keys)
        for index, (identity, candidate) in enumerate(zip(identities, candidates, strict=True)):
            if index not in matches and (
                _was_imported_as(imported[tool.id], route, identity)
                if tool.id in imported
                else (route == identity.route and _resembles(tool, kind, candidate))
                or _has_moved(tool, unedited.get(tool.id), identity, candidate)
            ):
                matches[index] = tool
                break
    return matches


def assign_slugs(
    candidates: Sequence[Candidate], matches: Mapping[int, StoredTool], taken: set[str]
) -> Iterator[str]:
    """Yield each candidate's slug: its tool's, else the file's, numbered if that is taken."""
    wanted = [str(each.values["slug"]) for each in candidates]
    used = taken | set(wanted)
    for index, slug in enumerate(wanted):
        if index in matches:
            yield matches[index].slug
        elif slug not in taken:
            yield slug
        else:
            numbered = (f"{slug[: MAX_SLUG - len(str(n)) - 1]}_{n}" for n in count(2))
            used.add(free := next(each for each in numbered if each not in used))
            yield free


def _was_imported_as(old: Identity, current_route: str, new: Identity) -> bool:
    """Return whether the record of a tool's last import describes this candidate."""
    if (old.format, old.name, old.traits) != (new.format, new.name, new.traits):
        return False
    if old.source_id and new.source_id:
        if (old.source_id, old.created_at) != (new.source_id, new.created_at):
            return False
        # Without the time of creation, an id may be that of another installation.
        is_alike = old.title == new.title or _method(old) == _method(new)
        if old.origin == new.origin and (new.created_at or is_alike):
            return True
    return new.route in (old.route, current_route)


def _has_moved(
    tool: StoredTool, provenance: Provenance | None, new: Identity, candidate: Candidate
) -> bool:
    """Return whether an unedited tool without a record is this export's, at another path."""
    own = tool.definition
    if not provenance or new.format not in EXPORT_FORMATS or tool.slug != candidate.values["slug"]:
        return False
    same_method = own.http_method == _method(new)
    is_alike = own.title == new.title or (provenance == "command" and same_method)
    return is_alike and split_origin(own.endpoint_url)[0].lower() == new.origin


def _method(identity: Identity) -> str:
    return identity.route.partition(" ")[0]


def _resembles(tool: StoredTool, kind: Format, candidate: Candidate) -> bool:
    """Return whether a tool with the same route, and no record of an import, is this one."""
    values, own = candidate.values, tool.definition
    if tool.slug != values["slug"] and own.title != values.get("title"):
        return False
    if kind != "curl":
        return True
    whole = own.model_dump_json()
    has_traits = all(compact_json(each)[1:-1] in whole for each in candidate.traits)
    return has_traits and set(tool.compiled.names) == _parameter_names(values)


def _parameter_names(values: JsonObject) -> set[str]:
    return {*values["parameters"]["properties"], *values.get("bound", ())}


def _route(method: str, url: str) -> str:
    origin, rest = split_origin(url.strip())
    rest = placeholders.replace_in_url(f"//{rest}", lambda *_: "{{}}")[len("//") :]
    masked = url_keys.mask_keys(_OUTPUT.sub("{}", rest), {})[0]
    return f"{method.strip().upper()} {origin.lower()}{masked}"
