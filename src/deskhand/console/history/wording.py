"""The fields of tools, assistants and documents, and their values, in the screen's words."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from babel.dates import get_day_names
from babel.numbers import format_decimal

from deskhand.assistants.hours import DAYS
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.console.shell.translation import marked
from deskhand.console.shell.visit import Visit

LABELS: dict[str, dict[str, str]] = {
    "tool": {
        "title": marked("Name"),
        "description": marked("Description"),
        "trigger": marked("When it runs"),
        "enabled": marked("Assistants may use this tool"),
        "param_schema": marked("Parameters"),
        "parameters": marked("Parameters"),
        "placement": marked("Place in the request"),
        "http_method": marked("Method"),
        "endpoint_url": marked("Endpoint URL"),
        "mcp": marked("Accepted from the MCP server"),
        "request_template": marked("Request template"),
        "body_format": marked("Format of the body"),
        "auth_type": marked("Authentication"),
        "auth_config": marked("Credentials of the API"),
        "query_secrets": marked("Credentials of the API"),
        "body_secrets": marked("Credentials of the API"),
        "response_template": marked("Response template"),
        "read_only": marked("This request changes nothing"),
        "idempotent": marked("The API honours Idempotency-Key"),
        "approval": marked("Who must agree first"),
        "approval_minutes": marked("Minutes to decide"),
        "requires_verified": marked("Only for customers who have proven who they are"),
        "bound": marked("Filled by Deskhand"),
        "grounded": marked("Only from the customer's words or a result"),
        "receipt_template": marked("Receipt for the customer"),
        "max_calls": marked("Most calls in one conversation a day"),
        "slug": marked("Name for the model"),
        "timeout_seconds": marked("Timeout in seconds"),
        "secret": marked("Shared secret"),
        "headers": marked("Extra headers"),
        "send_context": marked("Say who is asking"),
        "send_arguments": marked("Send the parameters that the URL does not use"),
        "send_chat_id": marked("Send the conversation's id as chatId"),
    },
    "assistant": {
        "name": marked("Name"),
        "instructions": marked("Instructions"),
        "greeting": marked("Greeting"),
        "language": marked("Language"),
        "timezone": marked("Time zone"),
        "tool_ids": marked("Tools"),
        "disabled_builtins": marked("What it may not do"),
        "opening_hours": marked("Opening hours"),
        "hand_back_after_minutes": marked("Hand back after (minutes)"),
        "close_after_minutes": marked("Close after (minutes)"),
        "model": marked("Model"),
        "model_url": marked("Address of the model"),
        "model_key": marked("Key for the model"),
        "daily_token_budget": marked("Tokens a day"),
        "max_steps": marked("Rounds of calls for one reply"),
        "sentences": marked("Fixed sentences"),
    },
    "document": {
        "title": marked("Title"),
        "text": marked("Text"),
        "file": marked("File"),
        "url": marked("Web address"),
        "sitemap": marked("Sitemap"),
        "description": marked("Description"),
        "refresh_hours": marked("Fetch again every (hours)"),
        "max_pages": marked("Most pages of a sitemap"),
        "assistant_ids": marked("Who may use it"),
    },
}
_CHOICES: dict[str, dict[object, str]] = {
    "approval": {
        None: marked("The customer, if it changes something"),
        "none": marked("Nobody"),
        "customer": marked("The customer"),
        "staff": marked("Someone from your team"),
    },
    "trigger": {
        "model": marked("When the assistant needs it"),
        "conversation_start": marked("At the start of each conversation"),
        "conversation_end": marked("When a conversation is closed"),
    },
    "auth_type": {
        "none": marked("No authentication"),
        "bearer": marked("Bearer token"),
        "basic": marked("User name and password"),
        "api_key": marked("API key"),
        "oauth2": marked("OAuth2 client credentials"),
    },
    "body_format": {"json": "JSON", "form": marked("A form (URL-encoded)")},
    "send_chat_id": {
        None: marked("If neither URL nor body is a template"),
        True: marked("Always"),
        False: marked("Never"),
    },
    "disabled_builtins": {
        "turnOffAiMode": marked("Hand over to your team when it sees fit"),
        "searchPreviousConversations": marked("Remember the same customer's earlier conversations"),
        "searchKnowledge": marked("Search the documents"),
        "sendImage": marked("Send images from the documents"),
    },
    "model": {None: marked("The server's model")},
    "refresh_hours": {None: marked("Never")},
    "tool_ids": {None: marked("All tools")},
    "assistant_ids": {None: marked("All assistants")},
}
_DELETED = {"tool_ids": marked("A deleted tool"), "assistant_ids": marked("A deleted assistant")}
_SOURCES = {
    "contact.email": marked("Deskhand: the customer's proven e-mail address"),
    "contact.phone": marked("Deskhand: the customer's proven phone number"),
    "contact.identifier": marked("Deskhand: the customer's proven ID in your system"),
    "contact.name": marked("Deskhand: the verified customer's name"),
    "contact.id": marked("Deskhand: the contact's number"),
    "conversation.id": marked("Deskhand: the conversation's ID"),
    "conversation.display_id": marked("Deskhand: the conversation's number"),
}
_TYPES = {
    "string": marked("Text"),
    "integer": marked("Whole number"),
    "number": marked("Decimal number"),
    "boolean": marked("Yes or no"),
    "array": marked("List"),
    "object": marked("Object"),
}
_PLACES = {
    "path": marked("The URL's path"),
    "query": marked("The URL's query"),
    "header": marked("A header"),
    "cookie": marked("A cookie"),
    "body": marked("The body"),
}


@dataclass(frozen=True)
class Wording:
    visit: Visit
    kind: str
    names: Mapping[int, str] = field(default_factory=dict)  # of the ids that a field lists

    def label(self, name: str) -> str:
        return self.visit._(LABELS.get(self.kind, {}).get(name, name))

    def labels(self, names: list[str]) -> str:
        return ", ".join(dict.fromkeys(map(self.label, names)))

    def line(self, name: str, value: Any) -> str:
        return self.value(name, value).replace("\n", ", ") or "–"

    def changes(self, names: list[str], old: JsonObject, new: JsonObject) -> list[str]:
        """Return a line for each of these fields, from its old value to its new one."""
        return [
            f"• {self.label(name)}: {self.line(name, old[name])} → {self.line(name, new[name])}"
            for name in names
        ]

    def lapsing(self, count: int) -> str:
        return self.visit._(
            "Requests that wait for approval: {count}. They will lapse, and their customers "
            "will be asked to try again.",
            count=count,
        )

    def value(self, name: str, value: Any) -> str:
        """Return a field's value as text, with a line for each of its items."""
        _ = self.visit._
        if name in ("text", "file", "mcp") and isinstance(value, dict):
            return self._fingerprint(value)
        if name == "parameters" and value:
            return "\n".join(self._schema(value))
        if isinstance(value, dict):
            return "\n".join(self._entry(name, *entry) for entry in value.items())
        if isinstance(value, list):
            return "\n".join(self._item(name, item) for item in value)
        if choice := _CHOICES.get(name, {}).get(value):
            return _(choice)
        if isinstance(value, bool):
            return _("yes") if value else _("no")
        if isinstance(value, int):
            return format_decimal(value, locale=self.visit.language)
        return str(value or "")

    def _item(self, name: str, item: Any) -> str:
        if name in _DELETED:
            return self.names.get(item) or self.visit._(_DELETED[name])
        if name == "param_schema":
            return self._parameter(
                item["name"], item["required"], {k: item[k] for k in ("type", "description")}
            )
        return self.value(name, item)

    def _entry(self, name: str, key: str, value: Any) -> str:
        _ = self.visit._
        if name == "opening_hours":
            days = get_day_names("wide", locale=self.visit.language)
            day = days[DAYS.index(key)] if key in DAYS else key
            return f"{day}: {', '.join(value) or _('Away all day')}"
        if name == "placement":
            rest = [
                f"{k} = {compact_json(v)}" for k, v in value.items() if k != "in" and _set(k, v)
            ]
            return ", ".join([f"{key}: {_(_PLACES[value['in']])}", *rest])
        if name == "bound" and isinstance(value, str) and value in _SOURCES:
            return f"{key} = {_(_SOURCES[value]).removeprefix('Deskhand: ')}"
        if name == "bound" and isinstance(value, dict):
            value = value.get("constant", value)
        return f"{key} = {compact_json(value)}"

    def _schema(self, schema: JsonObject) -> list[str]:
        """Parameters read as those of a list do. What no list can say stays JSON."""
        rest = {k: v for k, v in schema.items() if k not in ("type", "properties", "required")}
        lines = [
            self._parameter(name, name in schema.get("required", ()), part)
            for name, part in schema.get("properties", {}).items()
        ]
        return lines + ([json.dumps(rest, indent=2, ensure_ascii=False)] if rest else [])

    def _parameter(self, name: str, required: bool, part: Any) -> str:
        if not isinstance(part, dict):
            return f"{name} {compact_json(part)}"
        rest, traits = dict(part), []
        if str(rest.get("type")) in _TYPES:
            traits.append(self.visit._(_TYPES[rest.pop("type")]))
        traits += [self.visit._("Required")] if required else []
        text = f"{name} ({', '.join(traits)})" if traits else name
        if description := rest.pop("description", None):
            text += f": {description}"
        return f"{text} {json.dumps(rest, ensure_ascii=False)}" if rest else text

    def _fingerprint(self, content: JsonObject) -> str:
        """Tells apart two contents that cannot be shown."""
        parts = [content.get("name"), "#" + (content.get("sha256") or content["digest"])[:8]]
        if content.get("size") is not None:
            parts.insert(1, self.visit._("{size} bytes", size=self.value("size", content["size"])))
        return " · ".join(filter(None, parts))


def _set(name: str, value: object) -> bool:
    return value is not None and (name, value) != ("whole", False)
