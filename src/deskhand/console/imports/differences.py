"""What an import changes in a tool, in the words of the editor."""

from dataclasses import dataclass
from typing import Any

from deskhand.base.jsontext import compact_json
from deskhand.console.shell.translation import marked
from deskhand.console.shell.visit import Visit
from deskhand.portability.parts import Difference

_FIELDS = {
    "title": marked("Name"),
    "description": marked("Description"),
    "enabled": marked("Assistants may use this tool"),
    "http_method": marked("Method"),
    "endpoint_url": marked("Endpoint URL"),
    "request_template": marked("Request template"),
    "response_template": marked("Response template"),
    "parameters": marked("Parameters"),
    "auth_type": marked("Authentication"),
    "auth_config": marked("Credentials of the API"),
    "secret": marked("Shared secret"),
    "headers": marked("Extra headers"),
    "query_secrets": marked("Credentials of the API"),
    "body_secrets": marked("Credentials of the API"),
    "trigger": marked("When it runs"),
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


@dataclass(frozen=True)
class Line:
    label: str
    name: str  # of the parameter or header, within the field
    old: str
    new: str


def lines_of(visit: Visit, differences: list[Difference]) -> list[Line]:
    lines = []
    for each in differences:
        field, _, name = each.field.partition(".")
        old, new = _shown(visit, each.old), _shown(visit, each.new)
        if each.secret:
            old, new = (text and "••••" for text in (old, new))
        lines.append(Line(visit._(_FIELDS.get(field, field)), name, old, new))
    return lines


def _shown(visit: Visit, value: Any) -> str:
    if isinstance(value, bool):
        return visit._("yes") if value else visit._("no")
    return "" if value is None else value if isinstance(value, str) else compact_json(value)
