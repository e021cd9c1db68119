"""Converts between the tool editor's form and a tool's fields."""

from starlette.datastructures import QueryParams

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.console.shell.filled import named_under
from deskhand.console.shell.translation import N_
from deskhand.console.tools.fillers import read_fillers
from deskhand.console.tools.parameter_table import read_table
from deskhand.console.tools.places import read_places

_TEXTS = (
    "title",
    "slug",
    "description",
    "http_method",
    "endpoint_url",
    "request_template",
    "body_format",
    "response_template",
    "auth_type",
    "secret",
    "send_chat_id",
    "timeout_seconds",
    "trigger",
    "approval",
    "approval_minutes",
    "receipt_template",
    "max_calls",
)
_CHECKBOXES = (
    "enabled",
    "send_context",
    "send_arguments",
    "read_only",
    "idempotent",
    "requires_verified",
)


def read_changes(form: QueryParams) -> JsonObject:
    """Return the changes in the form. A field that the form does not have stays as saved."""
    table = read_table(form)
    secrets = {name: named_under(f"{name}.", form) for name in ("query_secrets", "body_secrets")}
    return {
        **{name: keys for name, keys in secrets.items() if keys},
        "send_chat_id": None,  # a checkbox for an MCP tool, and absent unless it is ticked
        **{name: form[name] for name in _TEXTS if name in form},
        **{name: name in form for name in _CHECKBOXES},
        **table.as_fields(),
        **read_fillers(form, table),
        "placement": read_places(form, table),
        "auth_config": named_under("auth_config.", form),
        "headers": read_headers(form.get("headers", "")),
    }


def read_headers(text: str) -> dict[str, str]:
    headers = {}
    for line in filter(str.strip, text.splitlines()):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if not colon or name in headers:
            message = N_("Write each header once, on a line of its own, as Name: value.")
            raise Invalid(message, field="headers")
        headers[name] = value
    return headers
