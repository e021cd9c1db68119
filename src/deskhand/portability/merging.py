"""One tool of a file, put together with the credentials given and the tool that it updates."""

from dataclasses import dataclass

from deskhand.base.jsontext import JsonObject
from deskhand.portability.found import Candidate
from deskhand.tools.definition import ToolDefinition, is_blank
from deskhand.tools.manage import ready_tool
from deskhand.tools.safety import SafetyFields
from deskhand.tools.stored import ReadyTool, StoredTool

_ADMINS_OWN = {*SafetyFields.model_fields, "enabled", "send_context", "timeout_seconds"}
_SECRET_KEYS = {
    "bearer": ("token",),
    "api_key": ("key",),
    "basic": ("username", "password"),
    "oauth2": ("client_id", "client_secret"),
}


@dataclass(frozen=True)
class Merged:
    name: str
    new: ReadyTool
    old: StoredTool | None
    notes: list[str]

    @property
    def is_unchanged(self) -> bool:
        return bool(self.old and self.old.definition.as_shown() == self.values)

    @property
    def values(self) -> JsonObject:
        return self.new.definition.as_shown()


def lacks_credentials(definition: ToolDefinition) -> bool:
    return bool(definition.missing_credentials)


def merge(
    candidate: Candidate, old: StoredTool | None, credentials: str | None, *, is_export: bool
) -> Merged:
    """An export has real credentials and a real on/off. The other formats have samples."""
    # Switched off, a tool may lack its credentials.
    read = ready_tool(candidate.values | {"enabled": False})
    values, notes = read.definition.model_dump(), list(candidate.notes)
    values["enabled"] = candidate.values.get("enabled") is not False or not is_export
    if old and old.revision > 1:
        values |= _settings_to_keep(old.definition, read.definition, notes)
    elif old and old.definition.writes_for_model and not candidate.values.get("approval"):
        values["approval"] = old.definition.approval
    if old and old.compiled.url.origin == read.compiled.url.origin:
        values |= _credentials_to_keep(old.definition, read.definition)
    elif old and (old.definition.auth_config or old.definition.secret or old.definition.headers):
        notes.append("Its host changes, so the credentials that it had are not carried over.")
    if credentials and not (is_export and not lacks_credentials(read.definition)):
        keys = _SECRET_KEYS.get(values["auth_type"], ())
        given = dict(zip(keys, [*credentials.split(":", len(keys) - 1), ""], strict=False))
        values["auth_config"] = values["auth_config"] | given
    definition = ToolDefinition.model_validate(values)
    if lacks_credentials(definition) and not credentials:
        values["enabled"] = False
    return Merged(candidate.name, ready_tool(values), old, notes)


def _settings_to_keep(old: ToolDefinition, new: ToolDefinition, notes: list[str]) -> JsonObject:
    kept = old.model_dump(include=_ADMINS_OWN)
    if "trigger" in new.model_fields_set:
        del kept["trigger"]
    if lacks_credentials(old):
        del kept["enabled"]  # it was off for want of them, not by choice
    if not old.writes_for_model and old.approval in (None, "none"):
        del kept["approval"]
    if old.response_template:
        kept["response_template"] = old.response_template
        if new.response_template not in (None, old.response_template):
            notes.append("It keeps its response template, which differs from the file's.")
    return kept


def _credentials_to_keep(old: ToolDefinition, new: ToolDefinition) -> JsonObject:
    named = {name.lower() for name in new.headers}
    headers = {name: value for name, value in old.headers.items() if name.lower() not in named}
    kept = {"secret": new.secret or old.secret, "headers": headers | new.headers}
    keys = new.query_secrets.items()
    kept["query_secrets"] = {name: key or old.query_secrets.get(name, "") for name, key in keys}
    if (is_blank(new.auth_config) or lacks_credentials(new)) and (
        old.auth_config and not lacks_credentials(old)
    ):
        return kept | old.model_dump(include={"auth_type", "auth_config"})
    return kept
