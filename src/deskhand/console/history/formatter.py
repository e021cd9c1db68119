"""Formats the fields of tools, assistants and documents with the labels of their editors."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from babel.dates import get_day_names
from babel.numbers import format_decimal

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.console.shell.by_language import language_name
from deskhand.console.shell.context import RequestContext
from deskhand.console.shell.translation import N_
from deskhand.conversations.opening_hours import DAYS
from deskhand.language.localized import Localized
from deskhand.tools.fields.rules import Lookup, Rule
from deskhand.tools.fields.safety import is_source

LABELS: dict[str, dict[str, str]] = {
    "tool": {
        "title": N_("Name"),
        "description": N_("Description"),
        "trigger": N_("When it runs"),
        "enabled": N_("Assistants may use this tool"),
        "param_schema": N_("Parameters"),
        "parameters": N_("Parameters"),
        "placement": N_("Place in the request"),
        "http_method": N_("Method"),
        "endpoint_url": N_("Endpoint URL"),
        "mcp": N_("Accepted from the MCP server"),
        "request_template": N_("Request template"),
        "body_format": N_("Format of the body"),
        "auth_type": N_("Authentication"),
        "auth_config": N_("Credentials of the API"),
        "query_secrets": N_("Credentials of the API"),
        "body_secrets": N_("Credentials of the API"),
        "response_template": N_("Response template"),
        "read_only": N_("This request changes nothing"),
        "idempotent": N_("The API honours Idempotency-Key"),
        "approval": N_("Who must agree first"),
        "approval_minutes": N_("Minutes to decide"),
        "requires_verified": N_("Only for customers who have proven who they are"),
        "bound": N_("Filled by Deskhand"),
        "grounded": N_("Only from the customer's words or a result"),
        "label": N_("Name for customers"),
        "parameter_labels": N_("Parameters' names for customers"),
        "value_labels": N_("Values' names for customers"),
        "receipt_template": N_("Receipt for the customer"),
        "max_calls": N_("Most calls in one conversation a day"),
        "lookups": N_("Lookups"),
        "rules": N_("Rules"),
        "confirmation_template": N_("Confirmation"),
        "remember": N_("Remember"),
        "success_when": N_("It has succeeded if"),
        "slug": N_("Name for the model"),
        "timeout_seconds": N_("Timeout in seconds"),
        "secret": N_("Shared secret"),
        "headers": N_("Extra headers"),
        "send_context": N_("Say who is asking"),
        "send_arguments": N_("Send the parameters that the URL does not use"),
        "send_chat_id": N_("Send the conversation's id as chatId"),
    },
    "assistant": {
        "name": N_("Name"),
        "instructions": N_("Instructions"),
        "greeting": N_("Greeting"),
        "language": N_("Language"),
        "timezone": N_("Time zone"),
        "tool_ids": N_("Tools"),
        "disabled_builtins": N_("What it may not do"),
        "opening_hours": N_("Opening hours"),
        "hand_back_after_minutes": N_("Hand back after (minutes)"),
        "close_after_minutes": N_("Close after (minutes)"),
        "ask_for_rating": N_("Ask customers for a rating"),
        "model": N_("Model"),
        "model_url": N_("Address of the model"),
        "model_key": N_("Key for the model"),
        "fallback_model": N_("Fallback model"),
        "fallback_model_url": N_("Address of the fallback model"),
        "fallback_model_key": N_("Key for the fallback model"),
        "daily_token_budget": N_("Tokens a day"),
        "max_steps": N_("Rounds of calls for one reply"),
        "sentences": N_("Fixed sentences"),
    },
    "document": {
        "title": N_("Title"),
        "text": N_("Text"),
        "file": N_("File"),
        "url": N_("Web address"),
        "sitemap": N_("Sitemap"),
        "description": N_("Description"),
        "refresh_hours": N_("Fetch again every (hours)"),
        "max_pages": N_("Most pages of a sitemap"),
        "assistant_ids": N_("Who may use it"),
    },
}
_CHOICES: dict[str, dict[object, str]] = {
    "approval": {
        None: N_("The customer, if it changes something"),
        "none": N_("Nobody"),
        "customer": N_("The customer"),
        "staff": N_("Someone from your team"),
    },
    "trigger": {
        "model": N_("When the assistant needs it"),
        "conversation_start": N_("At the start of each conversation"),
        "conversation_end": N_("When a conversation is closed"),
    },
    "auth_type": {
        "none": N_("No authentication"),
        "bearer": N_("Bearer token"),
        "basic": N_("User name and password"),
        "api_key": N_("API key"),
        "oauth2": N_("OAuth2 client credentials"),
    },
    "body_format": {
        "json": "JSON",
        "form": N_("A form (URL-encoded)"),
        "multipart": N_("A form with files (multipart)"),
        "xml": N_("XML or SOAP"),
    },
    "send_chat_id": {
        None: N_("If neither URL nor body is a template"),
        True: N_("Always"),
        False: N_("Never"),
    },
    "disabled_builtins": {
        "turnOffAiMode": N_("Hand over to your team when it sees fit"),
        "searchPreviousConversations": N_("Remember the same customer's earlier conversations"),
        "searchKnowledge": N_("Search the documents"),
        "sendImage": N_("Send images from the documents"),
    },
    "model": {None: N_("The server's model")},
    "refresh_hours": {None: N_("Never")},
    "tool_ids": {None: N_("All tools")},
    "assistant_ids": {None: N_("All assistants")},
}
_BY_LANGUAGE = dict.fromkeys(("label", "greeting", "receipt_template", "confirmation_template"), 0)
_BY_LANGUAGE |= {"sentences": 1, "parameter_labels": 1, "value_labels": 2}
_DELETED = {"tool_ids": N_("A deleted tool"), "assistant_ids": N_("A deleted assistant")}
_SOURCES = {
    "contact.email": N_("Deskhand: the customer's proven e-mail address"),
    "contact.phone": N_("Deskhand: the customer's proven phone number"),
    "contact.identifier": N_("Deskhand: the customer's proven ID in your system"),
    "contact.name": N_("Deskhand: the verified customer's name"),
    "contact.id": N_("Deskhand: the contact's number"),
    "conversation.id": N_("Deskhand: the conversation's ID"),
    "conversation.display_id": N_("Deskhand: the conversation's number"),
}
_CONSEQUENCES = {
    "refuse": N_("Refuse the call"),
    "staff": N_("Ask your team"),
    "handoff": N_("Hand off to your team"),
}
_TYPES = {
    "string": N_("Text"),
    "integer": N_("Whole number"),
    "number": N_("Decimal number"),
    "boolean": N_("Yes or no"),
    "array": N_("List"),
    "object": N_("Object"),
}
_PLACES = {
    "path": N_("The URL's path"),
    "query": N_("The URL's query"),
    "header": N_("A header"),
    "cookie": N_("A cookie"),
    "body": N_("The body"),
}


@dataclass(frozen=True)
class FieldFormatter:
    """Formats the fields of one kind ("tool", "assistant", "document") in the user's language."""

    ctx: RequestContext
    kind: str
    names: Mapping[int, str] = field(default_factory=dict)  # of the ids that a field lists

    def label(self, name: str) -> str:
        return self.ctx._(LABELS.get(self.kind, {}).get(name, name))

    def labels(self, names: list[str]) -> str:
        return ", ".join(dict.fromkeys(map(self.label, names)))

    def line(self, name: str, value: Any) -> str:
        """Return a field's value on one line."""
        return self.value(name, value).replace("\n", ", ") or "–"

    def changes(self, names: list[str], old: JsonObject, new: JsonObject) -> list[str]:
        """Return a text for each of these fields, from its old value to its new one."""
        return [self._change(name, old[name], new[name]) for name in names]

    def _change(self, name: str, old: Any, new: Any) -> str:
        if name not in ("rules", "lookups"):
            return f"• {self.label(name)}: {self.line(name, old)} → {self.line(name, new)}"
        # These items hold commas and whole sentences, so each gets a line.
        sides = ("−", self.value(name, old)), ("+", self.value(name, new))
        lines = (f"  {sign} {line}" for sign, text in sides for line in text.splitlines())
        return "\n".join([f"• {self.label(name)}:", *lines])

    def expiry_warning(self, count: int) -> str:
        return self.ctx._(
            "Requests that wait for approval: {count}. They will lapse, and their customers "
            "will be asked to try again.",
            count=count,
        )

    def value(self, name: str, value: Any) -> str:
        """Return a field's value as text, with a line for each of its items."""
        _ = self.ctx._
        if name in ("text", "file", "mcp") and isinstance(value, dict):
            return self._fingerprint(value)
        if name == "parameters" and value:
            return "\n".join(self._schema(value))
        if name in _BY_LANGUAGE and isinstance(value, dict):
            return "\n".join(self._texts(value, _BY_LANGUAGE[name]))
        if isinstance(value, dict):
            return "\n".join(self._entry(name, *entry) for entry in value.items())
        if isinstance(value, list):
            return "\n".join(self._item(name, item) for item in value)
        if choice := _CHOICES.get(name, {}).get(value):
            return _(choice)
        if isinstance(value, bool):
            return _("yes") if value else _("no")
        if isinstance(value, int):
            return format_decimal(value, locale=self.ctx.language)
        return str(value or "")

    def by_language(self, text: Localized) -> str:
        return text if isinstance(text, str) else "\n".join(self._texts(text, 0))

    def _texts(self, value: Any, depth: int, where: tuple[str, ...] = ()) -> Iterator[str]:
        """Yield a line for each text. Its languages lie `depth` levels below other keys."""
        if not isinstance(value, dict):
            yield f"{' · '.join(where)}: {value}"
            return
        for key, each in value.items():
            step = key if depth else language_name(key, self.ctx.language)
            yield from self._texts(each, depth - 1, (*where, step))

    def _item(self, name: str, item: Any) -> str:
        if name in _DELETED:
            return self.names.get(item) or self.ctx._(_DELETED[name])
        if name == "param_schema":
            part = {key: item[key] for key in ("type", "description")}
            return self._parameter(item["name"], item["required"], part)
        if name == "rules":
            rule = Rule.model_construct(**item)  # the audit log leaves defaults out
            otherwise = f"{self.ctx._('Otherwise')}: {self.ctx._(_CONSEQUENCES[rule.otherwise])}"
            return " · ".join(filter(None, [rule.require, otherwise, rule.message]))
        return self.value(name, item)

    def _entry(self, name: str, key: str, value: Any) -> str:
        _ = self.ctx._
        if name == "opening_hours":
            days = get_day_names("wide", locale=self.ctx.language)
            day = days[DAYS.index(key)] if key in DAYS else key
            return f"{day}: {', '.join(value) or _('Away all day')}"
        if name == "placement":
            rest = [
                f"{k} = {compact_json(v)}"
                for k, v in value.items()
                if k != "in" and v is not None and (k, v) != ("whole", False)
            ]
            return ", ".join([f"{key}: {_(_PLACES[value['in']])}", *rest])
        if name == "bound" and isinstance(value, str) and value in _SOURCES:
            return f"{key} = {_(_SOURCES[value]).removeprefix('Deskhand: ')}"
        if name == "lookups":
            lookup = Lookup.model_construct(**value)
            given = ", ".join(f"{k}: {source}" for k, source in lookup.arguments.items())
            each = _("for each item of {list}", list=lookup.each) if lookup.each else ""
            return f"{key} = {lookup.tool}({given}) {each}".rstrip()
        if name == "remember" or (name == "bound" and is_source(value)):
            return f"{key} = {value}"
        if name == "bound" and isinstance(value, dict):
            value = value.get("constant", value)
        return f"{key} = {compact_json(value)}"

    def _schema(self, schema: JsonObject) -> list[str]:
        """Return a line for each parameter of a JSON Schema, and the rest of it as JSON."""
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
            traits.append(self.ctx._(_TYPES[rest.pop("type")]))
        traits += [self.ctx._("Required")] if required else []
        text = f"{name} ({', '.join(traits)})" if traits else name
        if description := rest.pop("description", None):
            text += f": {description}"
        return f"{text} {json.dumps(rest, ensure_ascii=False)}" if rest else text

    def _fingerprint(self, content: JsonObject) -> str:
        """Return a name, size and short hash for content that cannot be shown."""
        parts = [content.get("name"), "#" + (content.get("sha256") or content["digest"])[:8]]
        if content.get("size") is not None:
            parts.insert(1, self.ctx._("{size} bytes", size=self.value("size", content["size"])))
        return " · ".join(filter(None, parts))
