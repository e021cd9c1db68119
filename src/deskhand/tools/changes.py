"""What the audit log says about a tool. Other fields may hold credentials, so are only named."""

from deskhand.base.jsontext import JsonObject
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.safety import SafetyFields

_WITH_VALUES = (*SafetyFields.model_fields, "enabled", "http_method")


def creation_details(definition: ToolDefinition) -> JsonObject:
    settings = definition.model_dump(include=set(_WITH_VALUES), exclude_defaults=True)
    return {"title": definition.title, "settings": settings}


def change_details(old: ToolDefinition, new: ToolDefinition) -> JsonObject:
    before, after = old.model_dump(), new.model_dump()
    changed = [name for name in after if before[name] != after[name]]
    values = {
        name: {"old": before[name], "new": after[name]} for name in changed if name in _WITH_VALUES
    }
    return {"title": new.title, "changed": changed, "values": values}
