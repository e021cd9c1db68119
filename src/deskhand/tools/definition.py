"""Defines a tool as an admin describes it, under the field names of Chatwoot's Captain."""

from collections.abc import Collection, Iterable, Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Line, validated
from deskhand.tools.arguments.parameters import ParameterList, lower_case
from deskhand.tools.fields import credentials, url_keys
from deskhand.tools.fields.labels import LabelFields
from deskhand.tools.fields.mistakes import find_mistakes
from deskhand.tools.fields.placement import Place
from deskhand.tools.fields.safety import Approver, SafetyFields
from deskhand.tools.fields.slugs import validate_slug
from deskhand.tools.mcp.link import McpLink

MAX_TITLE = 55
MAX_DESCRIPTION = 4_000
MAX_TIMEOUT = 30
_MAX_WAIT_AT_START = 5
_AS_WRITTEN = "as written"  # among a tool's values: the fields that are neither fixed nor refused
_BY_LANGUAGE = ("label", "receipt_template", "confirmation_template")

# What Captain or Deskhand adds when it shows a tool.
_READ_ONLY = frozenset(
    {"id", "account_id", "assistant_id", "created_at", "updated_at", "revision", "warnings"}
    | {"settings", "source_metadata", "failing", "needs_review"}
)


def _upper_case(value: Any) -> Any:
    return value.strip().upper() if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    """Turn a number into text, since a PIN or API version is often written without quotes."""
    return "" if value is None else str(value) if type(value) is int else value


def _check_title_length(title: str) -> str:
    if len(title) > MAX_TITLE:
        raise ValueError(f"A title may have at most {MAX_TITLE} characters.")
    return title


Text = Annotated[str, BeforeValidator(_as_text)]
Method = Annotated[Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(_upper_case)]
BodyFormat = Annotated[Literal["json", "form", "multipart", "xml"], BeforeValidator(lower_case)]
AuthType = Annotated[
    Literal["none", "bearer", "basic", "api_key", "oauth2"], BeforeValidator(lower_case)
]


class OpenFields(LabelFields, SafetyFields):
    """All fields of a tool except its credentials."""

    title: Annotated[Line, AfterValidator(_check_title_length)]
    slug: Annotated[str, AfterValidator(validate_slug)] | None = None
    description: Annotated[
        str, StringConstraints(strip_whitespace=True, max_length=MAX_DESCRIPTION)
    ]
    enabled: bool = True
    http_method: Method = "GET"
    endpoint_url: Annotated[str, StringConstraints(strip_whitespace=True)]
    request_template: str | None = None
    response_template: str | None = None
    param_schema: ParameterList | None = None
    parameters: JsonObject | None = None
    placement: dict[str, Place] = Field(default_factory=dict)
    body_format: BodyFormat = "json"
    auth_type: AuthType = "none"
    send_context: bool = True
    send_arguments: bool = True
    send_chat_id: bool | None = None  # None: when neither URL nor body is a template
    timeout_seconds: int = Field(default=MAX_TIMEOUT, ge=1, le=MAX_TIMEOUT)
    mcp: McpLink | None = None  # `endpoint_url` and the credentials are then an MCP server's

    @property
    def writes(self) -> bool:
        return self.http_method != "GET" and not self.read_only

    @property
    def writes_for_model(self) -> bool:
        return self.writes and self.trigger == "model"

    @property
    def approval_in_force(self) -> Approver:
        return self.approval or ("customer" if self.writes_for_model else "none")


class ToolDefinition(OpenFields):
    """Null and empty values count as absent."""

    auth_config: dict[str, Text] = Field(default_factory=dict, repr=False)
    secret: str | None = Field(default=None, repr=False)
    headers: dict[str, Text] = Field(default_factory=dict, repr=False)
    query_secrets: dict[str, Text] = Field(
        default_factory=dict,
        repr=False,
        description="By name, the values that endpoint_url shows as ***. A key that is written "
        "into the URL moves here.",
    )
    body_secrets: dict[str, Text] = Field(
        default_factory=dict,
        repr=False,
        description="Credentials that are added to the JSON or form body, by field name. "
        "An XML request template prints them as variables.",
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_blank_and_read_only(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        kept = {
            name: value
            for name, value in values.items()
            if name not in _READ_ONLY and not (name in cls.model_fields and is_blank(value))
        }
        for name in _BY_LANGUAGE:
            if isinstance(texts := kept.get(name), dict) and all(map(is_blank, texts.values())):
                del kept[name]
        if isinstance(values.get(_AS_WRITTEN), frozenset):
            del kept[_AS_WRITTEN]
        if "account_id" in values and "title" in kept:
            kept.setdefault("description", kept["title"])  # Captain does not require one
        return kept

    @property
    def effective_timeout(self) -> int:
        """The seconds that a call gets. A start tool gets few, as the first answer waits."""
        at_start = self.trigger == "conversation_start"
        return min(self.timeout_seconds, _MAX_WAIT_AT_START if at_start else MAX_TIMEOUT)

    @property
    def url_with_keys(self) -> str:
        return url_keys.unmask_keys(self.endpoint_url, self.query_secrets)

    @property
    def missing_credentials(self) -> list[str]:
        """The fields to fill in before the tool can be called."""
        keys = [f"query_secrets.{name}" for name, key in self.query_secrets.items() if not key]
        keys += [f"body_secrets.{name}" for name, key in self.body_secrets.items() if not key]
        return [*credentials.missing_auth(self.auth_type, self.auth_config), *keys]

    def as_shown(self) -> JsonObject:
        """Return all fields, with the approval that is in force."""
        return self.model_dump() | {"approval": self.approval_in_force}


def is_blank(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], {})


def parse_definition(values: JsonObject) -> ToolDefinition:
    """Validate a tool's fields. `compile_tool` then checks its schema and templates."""
    as_written = values.get(_AS_WRITTEN, ())
    definition = _fix_mistakes(validated(ToolDefinition, values), as_written)
    if definition.param_schema and definition.parameters:
        raise Invalid("Give either param_schema or parameters, not both.", field="parameters")
    if definition.auth_config and "auth_type" not in definition.model_fields_set:
        raise Invalid(
            "Say what auth_config is for: bearer, basic, api_key or oauth2.", field="auth_type"
        )
    credentials.check_auth_keys(definition.auth_type, definition.auth_config, as_written)
    if definition.mcp:
        definition = _as_mcp(definition)
    if definition.body_secrets and (definition.http_method == "GET" or definition.mcp):
        raise Invalid(
            "This request has no body of its own, so it cannot carry credentials there.",
            field="body_secrets",
        )
    secret = definition.secret
    url, keys = url_keys.mask_keys(definition.endpoint_url, definition.query_secrets)
    return definition.model_copy(
        update={
            "approval": _chosen_approval(definition),
            "endpoint_url": url,
            "query_secrets": credentials.validate_query_secrets(keys, complete=definition.enabled),
            "body_secrets": credentials.validate_body_secrets(
                definition.body_secrets, complete=definition.enabled
            ),
            "auth_config": credentials.validate_auth(
                definition.auth_type, definition.auth_config, complete=definition.enabled
            ),
            "secret": secret and credentials.validate_header_value(secret, "secret"),
            "headers": credentials.validate_headers(definition.headers),
        }
    )


def mark_as_written(values: JsonObject, fields: Iterable[str] | None = None) -> JsonObject:
    """Mark these fields, or else all, as saved before, so that their requests stay the same."""
    return values | {_AS_WRITTEN: frozenset(values if fields is None else fields)}


def _fix_mistakes(definition: ToolDefinition, exempt: Collection[str]) -> ToolDefinition:
    fixed: JsonObject = {}
    for mistake in find_mistakes(definition):
        field = mistake.field.partition(".")[0]
        if field in exempt or mistake.field in exempt:
            continue
        if mistake.fixed is None:
            raise Invalid(mistake.message, field=mistake.field)
        if field in _BY_LANGUAGE and (language := mistake.field.partition(".")[2]):
            fixed[field] = fixed.get(field, getattr(definition, field)) | {language: mistake.fixed}
        else:
            fixed[field] = mistake.fixed
    return definition.model_copy(update=fixed)


def _chosen_approval(definition: ToolDefinition) -> Approver | None:
    """Drop `none` from a read: it is no choice about writes, should the method change."""
    unchosen = definition.approval == "none" and not definition.writes_for_model
    return None if unchosen else definition.approval


def _as_mcp(definition: ToolDefinition) -> ToolDefinition:
    """Set the fields that MCP prescribes. As a POST, the tool writes unless `read_only`."""
    for field in ("endpoint_url", "request_template"):
        if "{" in (getattr(definition, field) or ""):
            raise Invalid("The request of an MCP tool cannot be a template.", field=field)
    fixed: JsonObject = {"http_method": "POST", "request_template": None, "send_arguments": True}
    fixed |= {"placement": {}, "body_format": "json"}
    return definition.model_copy(update={**fixed, "send_chat_id": bool(definition.send_chat_id)})


def apply_changes(definition: ToolDefinition, changes: JsonObject) -> JsonObject:
    """Apply a patch. It replaces fields whole, and one form of parameters replaces the other."""
    saved = definition.model_dump()
    values = dict(saved)
    if changes.get("param_schema") or changes.get("parameters"):
        values |= {"param_schema": None, "parameters": None}
    values |= changes
    if is_blank(values["slug"]):
        values["slug"] = definition.slug
    return mark_as_written(values, _unchanged_fields(saved, values))


def _unchanged_fields(saved: JsonObject, values: JsonObject) -> Iterator[str]:
    for field, old in saved.items():
        new = values[field]
        if isinstance(old, dict) and isinstance(new, dict):
            yield from (f"{field}.{key}" for key in old if old[key] == new.get(key))
        elif str(old).split() == str(new).split():  # a form changes line ends
            yield field
