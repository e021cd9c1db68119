"""Three-way merge of an imported tool into the account's tool. An admin's edits are kept."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.import_export.identity import split_origin
from deskhand.tools.arguments.parameters import complete_schema, list_to_schema
from deskhand.tools.compiled import ReadyTool, StoredTool
from deskhand.tools.definition import ToolDefinition, mark_as_written
from deskhand.tools.fields import credentials
from deskhand.tools.http.redaction import is_credential
from deskhand.tools.manage import prepare_tool

AUTH = "auth_config"  # with its type, since neither makes sense beside another's
_BY_NAME = ("headers", "query_secrets", "body_secrets")
_REGROUPED = {"slug", "param_schema", "parameters", "placement", "auth_type", *_BY_NAME}

_UNKNOWN = object()  # what a file said, where there is no record of it

# These parts only work together, so they are taken from one side as a whole.
_REQUEST = (
    *("http_method", "endpoint_url", "request_template", "parameters", "schema", "body_format"),
    *("send_arguments", "send_chat_id", "query_secrets", "body_secrets"),
)
_RULES = ("bound", "grounded", "trigger", "approval")


@dataclass(frozen=True)
class Difference:
    field: str  # such as description, parameters.zip.type or headers.X-Tenant
    old: Any  # None: absent
    new: Any
    secret: bool = False  # then a value that is there shows as ***


@dataclass(frozen=True)
class IncomingTool:
    """A tool as the file defines it."""

    definition: ToolDefinition
    origin: str
    has_samples: bool  # its credentials may be anybody's, as those of a cURL command
    given: frozenset[str] = frozenset()  # the parts that hold credentials given with the import


@dataclass(frozen=True)
class MergeResult:
    """The tool to save, and how it differs from before and from the file."""

    new: ReadyTool
    changes: list[Difference] = field(default_factory=list)
    kept: list[Difference] = field(default_factory=list)  # `old` stays, and `new` is the file's
    notes: list[str] = field(default_factory=list)


def new_tool(incoming: IncomingTool) -> MergeResult:
    """Return the result for a new tool, which stays switched off while it lacks credentials."""
    own = incoming.definition
    is_on = own.enabled and not own.missing_credentials
    return MergeResult(prepare_tool(own.model_dump() | {"enabled": is_on}))


def merge(
    old: StoredTool,
    incoming: IncomingTool,
    last_import: JsonObject | None,
    *,
    overwrite: bool,
    unedited: bool,
) -> MergeResult:
    """Merge the file's tool into `old`, with `last_import` as the common base.

    Without that base, every difference counts as an admin's edit, unless the tool is `unedited`.
    With `overwrite`, the file wins.
    """
    ours = to_parts(old.definition)
    theirs, notes = _incoming_parts(old, incoming), list[str]()
    merged = {}
    for key in ours | theirs:
        own, offered = ours.get(key), theirs.get(key)
        is_filled_in = own is not None and is_missing(key, own) and not is_missing(key, offered)
        is_own_base = is_filled_in or (unedited and not _is_a_sample(key, own, incoming))
        base = own if is_own_base else _base_value(key, own, old, incoming, last_import)
        merged[key] = _merge_value(base, own, offered)
    if overwrite:
        merged |= _explicit_parts(theirs, merged)
    if old.definition.missing_credentials:  # it is off for want of them, not by choice
        merged["enabled"] = theirs["enabled"]
    new = None
    if not _loses_a_rule(old, theirs, merged, last_import):
        # Keep a bound or grounded parameter that the file lacks, to notice a later rename.
        ruled = [*merged["bound"], *merged["grounded"]]
        had, has = ours["parameters"], merged["parameters"]
        dropped = {name: had[name] for name in ruled if name in had and name not in has}
        with suppress(Invalid):
            new = _build_tool(merged | {"parameters": has | dropped}, old, incoming)
            notes += (
                f"The file lacks {name}, which stays with its rule. If another parameter has "
                "taken its place, give that one the rule."
                for name in dropped
            )
    if new is None:
        merged = {key: value for key, value in merged.items() if not key.startswith(_REQUEST)}
        merged |= {key: ours[key] for key in ours if key.startswith(_REQUEST + _RULES)}
        new = _build_tool(merged, old, incoming)
        notes.append("The file's request does not fit this tool's settings, so it keeps its own.")
    wanted = to_parts(incoming.definition)[AUTH]
    if is_missing(AUTH, wanted) and any(v and merged[AUTH].get(k) != v for k, v in wanted.items()):
        notes.append("The file describes another authentication than the one that this tool keeps.")
    result, origin = to_parts(new.definition), split_origin(old.definition.endpoint_url)[0]
    withheld = _foreign_credentials(old, incoming, result)
    kept = _diff_parts(result, result | _explicit_parts(theirs, result) | withheld, origin)
    if withheld:
        notes.append("The file's credentials are for another host, so this tool keeps its own.")
    if kept:
        notes.append("It keeps values that differ from the file's, so it is not imported whole.")
    return MergeResult(new, _diff_parts(ours, result, origin), kept, notes)


def next_base(incoming: IncomingTool, result: ReadyTool, base: JsonObject | None) -> JsonObject:
    """Return the base for the next merge: the file's parts, with each credential hashed."""
    parts, saved = to_parts(incoming.definition), to_parts(result.definition)
    earlier = {key: value for key, value in (base or {}).items() if _is_secret(key)}
    for key, value in parts.items():
        if _is_secret(key) and value is not None:
            is_taken = saved.get(key) == value or key not in earlier
            parts[key] = _fingerprint(key, value) if is_taken else earlier[key]
    return earlier | {key: value for key, value in parts.items() if value is not None}


def to_parts(tool: ToolDefinition) -> JsonObject:
    """Split a tool into a part for each field, parameter and header. The URL loses its origin."""
    values = tool.model_dump()
    parts = {name: value for name, value in values.items() if name not in _REGROUPED}
    schema = complete_schema(tool.parameters or list_to_schema(tool.param_schema or []))
    properties, required = schema.pop("properties"), schema.pop("required", [])
    places = {k: place.model_dump(exclude_defaults=True) for k, place in tool.placement.items()}
    parts["parameters"] = {
        name: {"required": name in required}
        | ({"schema": properties[name]} if name in properties else {})
        | ({"placement": places[name]} if name in places else {})
        for name in [*properties, *required, *places]
    }
    parts["schema"] = schema
    parts["endpoint_url"] = split_origin(tool.endpoint_url)[1]
    parts[AUTH] = {"type": tool.auth_type, **tool.auth_config}
    if parts[AUTH].get("location") == "header":  # the default
        del parts[AUTH]["location"]
    return parts | {f"{field}.{k}": v for field in _BY_NAME for k, v in values[field].items()}


def from_parts(parts: JsonObject, *like: ToolDefinition) -> JsonObject:
    """Join parts into a definition's values. The first of `like` gives the URL's origin.

    Parameters and credentials that one of `like` has are written as it writes them.
    """
    values: JsonObject = {field: {} for field in _BY_NAME}
    for key, value in parts.items():
        field, _, name = key.partition(".")
        values[field] = values[field] | {name: value} if name else value
    parameters, config = parts["parameters"].items(), dict(parts[AUTH])
    values |= {
        "endpoint_url": split_origin(like[0].endpoint_url)[0] + parts["endpoint_url"],
        "auth_type": config.pop("type"),
        "auth_config": config,
        "placement": {name: each["placement"] for name, each in parameters if "placement" in each},
        "parameters": {
            **values.pop("schema"),
            "properties": {n: each["schema"] for n, each in parameters if "schema" in each},
            "required": [name for name, each in parameters if each["required"]],
        },
    }
    for tool in reversed(like):
        own = to_parts(tool)
        if (own["parameters"], own["schema"]) == (parts["parameters"], parts["schema"]):
            values |= tool.model_dump(include={"param_schema", "parameters"})
        if own[AUTH] == parts[AUTH]:
            values[AUTH] = tool.auth_config
    return values


def _is_secret(key: str) -> bool:
    return key.partition(".")[0] in credentials.FIELDS


def is_missing(key: str, value: Any) -> bool:
    """Return whether this part is a credential that has yet to be filled in."""
    if key == AUTH:
        return bool(credentials.missing_auth(value["type"], value))
    return value == "" and key.startswith(("query_secrets.", "body_secrets."))


def _diff_parts(old: JsonObject, new: JsonObject, origin: str) -> list[Difference]:
    """Return how two sets of parts differ, with credentials masked."""
    found = []
    for key in old | new:
        before, after = old.get(key), new.get(key)
        if before == after:
            continue
        if key == "endpoint_url":
            found.append(Difference(key, f"{origin}{before}", f"{origin}{after}"))
        elif key == AUTH and old[key]["type"] != new[key]["type"]:
            found.append(Difference("auth_type", old[key]["type"], new[key]["type"]))
        elif _is_secret(key):
            found.append(Difference(key, _masked(key, before), _masked(key, after), secret=True))
        else:
            found += _diff_leaves("parameters.schema" if key == "schema" else key, before, after)
    return found


def _masked(key: str, value: Any) -> str | None:
    return "***" if value and not is_missing(key, value) else None


def _diff_leaves(field: str, old: Any, new: Any) -> Iterator[Difference]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            name = field if key == "schema" and "required" in old else f"{field}.{key}"
            yield from _diff_leaves(name, old.get(key), new.get(key))
    elif old != new:
        yield Difference(field, old, new)


_DEFAULTS = to_parts(ToolDefinition(title="-", description="-", endpoint_url="-"))


def _incoming_parts(old: StoredTool, incoming: IncomingTool) -> JsonObject:
    """Return the file's parts, with the tool's own credentials wherever the file has none."""
    ours, theirs = to_parts(old.definition), to_parts(incoming.definition)
    # Credentials are for the host that the file names, which an admin may have changed.
    is_elsewhere = old.compiled.url.origin != incoming.origin
    spelt = {key.lower(): key for key in ours if key.startswith("headers.")}
    theirs = {spelt.get(key.lower(), key): value for key, value in theirs.items()}
    for key in filter(_is_secret, ours | theirs):
        own, offered = ours.get(key), theirs.get(key)
        is_set = own not in (None, _DEFAULTS.get(key)) and not is_missing(key, own)
        is_lacking = offered in (None, _DEFAULTS.get(key)) or (is_set and is_missing(key, offered))
        if is_lacking or (is_elsewhere and key not in incoming.given):
            theirs[key] = own
    return theirs


def _foreign_credentials(old: StoredTool, incoming: IncomingTool, result: JsonObject) -> JsonObject:
    """Return the file's credentials that differ from the tool's and must not go to its host."""
    if old.compiled.url.origin == incoming.origin:
        return {}
    return {
        key: value
        for key, value in to_parts(incoming.definition).items()
        if _is_secret(key) and value not in (_DEFAULTS.get(key), result.get(key))
        if not is_missing(key, value)
    }


def _base_value(
    key: str, own: Any, old: StoredTool, incoming: IncomingTool, last_import: JsonObject | None
) -> Any:
    """Return this part as it was imported, as far as that is known."""
    if last_import is None:
        return own if key in incoming.given and old.revision == 1 else _UNKNOWN
    if not _is_secret(key) or key not in last_import:
        return last_import.get(key)
    if _is_a_sample(key, own, incoming):
        return _UNKNOWN  # a sample must never replace the real key
    return own if own is not None and _fingerprint(key, own) == last_import[key] else _UNKNOWN


def _is_a_sample(key: str, own: Any, incoming: IncomingTool) -> bool:
    """Return whether the file has only a sample for a key that the tool has."""
    is_key = _is_secret(key) and (not key.startswith("headers.") or is_credential(key, own or ""))
    is_given = key in incoming.given
    return incoming.has_samples and is_key and not is_given and own != _DEFAULTS.get(key)


def _merge_value(base: Any, ours: Any, theirs: Any) -> Any:
    """Merge one value three-way. Ours wins a conflict, and None stands for absent."""
    if ours == base:
        return theirs
    if all(isinstance(each, dict) for each in (base, ours, theirs)) and theirs != base:
        picks = {k: _merge_value(base.get(k), ours.get(k), theirs.get(k)) for k in ours | theirs}
        return {key: value for key, value in picks.items() if value is not None}
    return ours


def _explicit_parts(theirs: JsonObject, own: JsonObject) -> JsonObject:
    """Return what the file says beyond the defaults, and its request whole."""
    stated = {
        key: value
        for key, value in theirs.items()
        if (key in _REQUEST or value != _DEFAULTS.get(key))
        and not (key == AUTH and is_missing(key, value))
    }
    return stated | {"bound": own["bound"] | theirs["bound"]}


def _loses_a_rule(
    old: StoredTool, theirs: JsonObject, merged: JsonObject, last_import: JsonObject | None
) -> bool:
    """Return whether a bound or grounded parameter may come back under a name without its rule."""
    had = old.compiled.properties.keys()
    known = had | (last_import or {}).get("parameters", {}).keys()
    ruled = {*old.definition.bound, *old.definition.grounded} & known
    return bool(ruled - theirs["parameters"].keys() and merged["parameters"].keys() - had)


def _build_tool(parts: JsonObject, old: StoredTool, incoming: IncomingTool) -> ReadyTool:
    present = {key: value for key, value in parts.items() if value is not None}
    values = from_parts(present, old.definition, incoming.definition) | {"slug": old.slug}
    tool = prepare_tool(mark_as_written(values | {"enabled": False}))
    is_on = parts["enabled"] and not tool.definition.missing_credentials
    definition = tool.definition.model_copy(update={"enabled": is_on})
    return ReadyTool(tool.slug, definition, tool.compiled)


def _fingerprint(key: str, value: Any) -> str:
    return _slow_hash(compact_json([key, value], sort_keys=True))


@lru_cache(maxsize=256)  # the tools of one file share their credentials
def _slow_hash(text: str) -> str:
    """Hash with scrypt, because the text may hold a weak password."""
    return hashlib.scrypt(text.encode(), salt=b"deskhand import", n=2**14, r=8, p=1, dklen=16).hex()
