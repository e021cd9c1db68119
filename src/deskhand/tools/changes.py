"""Compares two versions of a tool: for its history, the audit log and the calls that wait."""

import math

from deskhand.accounts import audit
from deskhand.base.jsontext import JsonObject
from deskhand.tools.compiled import ReadyTool, StoredTool
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.fields import credentials
from deskhand.tools.fields.safety import MAX_WRITES, SafetyFields, bound_constants
from deskhand.tools.fields.url_keys import MASK, may_be_a_word
from deskhand.tools.http.redaction import is_credential
from deskhand.versions.store import Snapshot

# Other fields may hold credentials, so the audit log only names them.
_AUDITED_VALUES = (*SafetyFields.model_fields, "enabled", "http_method")


def tool_snapshot(tool: StoredTool) -> Snapshot:
    own = tool.definition
    fields = own.model_dump(mode="json", exclude=credentials.FIELDS)
    fields |= {"approval": own.approval_in_force, "grounded": sorted(own.grounded)}
    secrets = own.model_dump(mode="json", include=credentials.FIELDS)
    return Snapshot("tool", tool.id, tool.updated_at, fields, secrets, {"approval": own.approval})


def creation_details(definition: ToolDefinition) -> JsonObject:
    settings = definition.model_dump(include=set(_AUDITED_VALUES), exclude_defaults=True)
    if definition.writes_for_model:
        settings["approval"] = definition.approval_in_force
    return {"title": definition.title, "settings": _mask_constants(settings)}


def change_details(old: ToolDefinition, new: ToolDefinition, changed: list[str]) -> JsonObject:
    before, after = (_mask_constants(each.as_shown()) for each in (old, new))
    if before["approval"] == after["approval"]:  # then only the choice of the default can differ
        before["approval"], after["approval"] = old.approval, new.approval
    return {"title": new.title, **audit.diff(before, after, changed, _AUDITED_VALUES)}


def _mask_constants(fields: JsonObject) -> JsonObject:
    """Mask the bound constants. One may be a password, and an audit entry is never rewritten."""
    if "bound" not in fields:
        return fields
    masked = dict.fromkeys(bound_constants(fields["bound"]), MASK)
    return fields | {"bound": fields["bound"] | masked}


def loosened_fields(old: ToolDefinition, new: ToolDefinition) -> list[str]:
    """Return the fields in which `new` lets through what `old` does not."""

    def call_limit(tool: ToolDefinition) -> float:
        return tool.max_calls or (MAX_WRITES if new.writes else math.inf)

    strictness = ("none", "customer", "staff").index
    loosened = {
        "enabled": new.enabled and not old.enabled,
        "approval": strictness(new.approval_in_force) < strictness(old.approval_in_force),
        "read_only": old.writes and new.read_only,
        # What changed nothing as a POST may well do so as a DELETE.
        "http_method": old.read_only
        and new.read_only
        and new.http_method not in ("GET", old.http_method),
        "idempotent": new.writes and new.idempotent and not old.idempotent,
        "requires_verified": old.requires_verified and not new.requires_verified,
        "bound": any(new.bound.get(name) != source for name, source in old.bound.items()),
        "grounded": bool(set(old.grounded) - {*new.grounded, *new.bound}),
        "max_calls": call_limit(new) > call_limit(old),
        "rules": bool(_conditions(old) - _conditions(new)),
        "lookups": any(new.lookups.get(name) != each for name, each in old.lookups.items()),
        "remember": any(new.remember.get(name) != each for name, each in old.remember.items()),
        "confirmation_template": bool(old.confirmation_template and not new.confirmation_template),
        "success_when": old.success_when not in (None, new.success_when),
    }
    return [name for name, is_looser in loosened.items() if is_looser]


def _conditions(tool: ToolDefinition) -> set[tuple[str, str]]:
    return {(rule.require, rule.otherwise) for rule in tool.rules}


def changes_request(old: ReadyTool, new: ReadyTool) -> bool:
    """Return whether arguments that fitted `old` could now make another request, or none.

    A changed credential does not count, so that waiting approvals survive a new key.
    """
    before, after = old.compiled, new.compiled
    required = set(after.schema.get("required", ())) - set(before.schema.get("required", ()))
    return (
        _request_shape(old) != _request_shape(new)
        or bool(required)
        or any(_parameter_shape(old, name) != _parameter_shape(new, name) for name in before.names)
    )


def _request_shape(tool: ReadyTool) -> tuple[object, ...]:
    own, compiled = tool.definition, tool.compiled
    return (
        (own.http_method, own.endpoint_url, own.mcp and own.mcp.name, own.trigger),
        (compiled.body and compiled.body.source.replace("\r\n", "\n").strip(), own.body_format),
        (own.send_arguments, compiled.sends_chat_id, own.bound),
        own.send_context and tool.slug,  # it goes out in a header
        {name: value for name, value in own.headers.items() if not is_credential(name, value)},
        {name: value for name, value in own.query_secrets.items() if may_be_a_word(name, value)},
    )


def _parameter_shape(tool: ReadyTool, name: str) -> tuple[object, ...]:
    compiled = tool.compiled
    schema = compiled.properties.get(name)
    kind = schema.get("type") if isinstance(schema, dict) else None
    return name in compiled.names, kind, name in compiled.files, compiled.places.get(name)
