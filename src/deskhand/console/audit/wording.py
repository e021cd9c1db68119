"""An audit entry in sentences."""

from dataclasses import dataclass

from deskhand.accounts.audit import AuditEntry
from deskhand.base.jsontext import compact_json
from deskhand.console.shell.translation import marked
from deskhand.console.shell.visit import Visit

_EVENTS = {
    "tool.created": marked("{who} created the tool “{tool}”"),
    "tool.updated": marked("{who} changed the tool “{tool}”"),
    "tool.deleted": marked("{who} deleted the tool “{tool}”"),
    "configuration.applied": marked("{who} applied a configuration file"),
    "contact.erased": marked("{who} erased contact {tool}"),
    "approval.approved": marked("{who} approved a call of “{tool}”"),
    "approval.declined": marked("{who} declined a call of “{tool}”"),
    "action.done": marked("{who} marked an unclear call of “{tool}” as done"),
    "action.not_done": marked("{who} marked an unclear call of “{tool}” as not done"),
    "action.resend": marked("{who} had an unclear call of “{tool}” sent again"),
}
_FIELDS = {
    "title": marked("Name"),
    "slug": marked("Name for the model"),
    "description": marked("Description"),
    "enabled": marked("Assistants may use this tool"),
    "http_method": marked("Method"),
    "endpoint_url": marked("Endpoint URL"),
    "request_template": marked("Request template"),
    "response_template": marked("Response template"),
    "param_schema": marked("Parameters"),
    "parameters": marked("Parameters"),
    "auth_type": marked("Authentication"),
    "auth_config": marked("Credentials of the API"),
    "secret": marked("Shared secret"),
    "headers": marked("Extra headers"),
    "query_secrets": marked("Credentials of the API"),
    "mcp": marked("Description"),
    "trigger": marked("When it runs"),
    "placement": marked("Parameters"),
    "body_format": marked("Request template"),
    "send_context": marked("Say who is asking"),
    "send_arguments": marked("Send the parameters that the URL does not use"),
    "send_chat_id": marked("Send the conversation's id as chatId"),
    "timeout_seconds": marked("Timeout in seconds"),
    "read_only": marked("This request changes nothing"),
    "idempotent": marked("The API honours Idempotency-Key"),
    "approval": marked("Who must agree first"),
    "approval_minutes": marked("Minutes to decide"),
    "requires_verified": marked("Only for customers who have proven who they are"),
    "bound": marked("Filled by Deskhand"),
    "grounded": marked("Only from the customer's words or a result"),
    "receipt_template": marked("Receipt for the customer"),
    "max_calls": marked("Most calls in one conversation a day"),
}
_APPROVERS = {
    "none": marked("Nobody"),
    "customer": marked("The customer"),
    "staff": marked("Someone from your team"),
}


@dataclass(frozen=True)
class Line:
    entry: AuditEntry
    sentence: str
    details: list[str]


def line_of(visit: Visit, entry: AuditEntry) -> Line:
    details = entry.details
    pattern = _EVENTS.get(entry.event, f"{{who}}: {entry.event}, {{tool}}")
    sentence = visit._(pattern, who=entry.actor, tool=details.get("title", entry.subject))
    shown = [
        f"{_label(visit, name)}: {_value(visit, name, value)}"
        for name, value in details.get("settings", {}).items()
    ]
    for name in details.get("changed", ()):
        if change := details["values"].get(name):
            old, new = (_value(visit, name, change[side]) for side in ("old", "new"))
            shown.append(f"{_label(visit, name)}: {old} → {new}")
        else:
            shown.append(_label(visit, name))
    return Line(entry, sentence, list(dict.fromkeys(shown)))


def _label(visit: Visit, name: str) -> str:
    return visit._(_FIELDS.get(name, name))


def _value(visit: Visit, name: str, value: object) -> str:
    if name == "approval":
        return visit._(_APPROVERS[str(value)])
    if isinstance(value, bool):
        return visit._("yes") if value else visit._("no")
    if isinstance(value, dict):
        value = [f"{key} = {_binding(each)}" for key, each in value.items()]
    return (", ".join(value) if isinstance(value, list) else str(value or "")) or "–"


def _binding(binding: object) -> str:
    if isinstance(binding, dict):
        return compact_json(binding["constant"])
    return binding if isinstance(binding, str) else compact_json(binding)
