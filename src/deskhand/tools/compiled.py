"""Compiles a tool's definition: checks its schema, and parses its templates."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from deskhand.base.errors import Invalid, errors_in_field
from deskhand.base.jsontext import JsonObject
from deskhand.llm.interface import ToolSpec
from deskhand.tools.arguments.parameters import (
    complete_schema,
    list_to_schema,
    parameter_names,
    without_parameter,
)
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.fields.placement import Place, check_places, wire_key
from deskhand.tools.interface import ToolPolicy
from deskhand.tools.rules.compiled import CompiledRules, compile_rules, scope_names
from deskhand.tools.templates import BodyTemplate, TextTemplate, UrlTemplate

CHAT_ID = "chatId"
TRANSCRIPT = "transcript"
_RESPONSE_NAMES = ("response", "r", "status", "arguments")


@dataclass(frozen=True)
class CompiledTool:
    schema: JsonObject  # as the model sees it
    names: tuple[str, ...]
    url: UrlTemplate
    body: BodyTemplate | None
    response: TextTemplate | None
    sends_chat_id: bool
    receipt: TextTemplate | None
    properties: JsonObject  # of all parameters, the hidden ones too
    places: dict[str, Place]
    rules: CompiledRules


@dataclass(frozen=True)
class ReadyTool:
    """A tool that can be called, saved or not. Its definition has the credentials in clear."""

    slug: str
    definition: ToolDefinition
    compiled: CompiledTool

    @cached_property
    def spec(self) -> ToolSpec:
        own = self.definition
        return ToolSpec(self.slug, own.title, own.description, self.compiled.schema, own.writes)

    @cached_property
    def policy(self) -> ToolPolicy:
        own, compiled = self.definition, self.compiled
        return ToolPolicy(own, own.approval_in_force, compiled.properties, compiled.rules)

    @property
    def addresses(self) -> dict[str, str]:
        """The addresses that a call connects to, by the field that holds each."""
        token_url = self.definition.auth_config.get("token_url")
        urls = {"endpoint_url": self.compiled.url.origin, "auth_config.token_url": token_url}
        return {field: url for field, url in urls.items() if url}


@dataclass(frozen=True)
class StoredTool(ReadyTool):
    id: int
    revision: int
    request_revision: int
    created_at: datetime
    updated_at: datetime

    @cached_property
    def policy(self) -> ToolPolicy:
        own, compiled = self.definition, self.compiled
        stored = self.id, self.revision, self.request_revision
        return ToolPolicy(own, own.approval_in_force, compiled.properties, compiled.rules, *stored)


def compile_tool(definition: ToolDefinition) -> CompiledTool:
    """Compile a definition, or raise Invalid. It can be slow, so keep it off the event loop."""
    with errors_in_field("parameters" if definition.parameters else "param_schema"):
        if definition.parameters:
            schema = complete_schema(definition.parameters)
        else:
            schema = list_to_schema(definition.param_schema or [])
        names = parameter_names(schema)
    names = [*names, *(name for name in definition.bound if name not in names)]
    if definition.trigger == "conversation_end" and TRANSCRIPT not in names:
        names.append(TRANSCRIPT)
    if definition.trigger != "model" and definition.approval_in_force != "none":
        raise Invalid("A tool that runs by itself cannot wait for approval.", field="approval")
    for name in definition.grounded:
        if name not in names or name in definition.bound:
            raise Invalid(f"The model fills no parameter named {name}.", field="grounded")
    variables = [*names, CHAT_ID] if definition.send_chat_id else names
    body = response = receipt = None
    with errors_in_field("endpoint_url"):
        url = UrlTemplate(definition.url_with_keys, variables)
    # Captain keeps the template when a tool is switched to GET, and ignores it.
    if definition.request_template and definition.http_method != "GET":
        with errors_in_field("request_template"):
            body = BodyTemplate(definition.request_template, variables)
    if definition.response_template:
        with errors_in_field("response_template"):
            response = TextTemplate(definition.response_template, _RESPONSE_NAMES)
    if definition.receipt_template:
        with errors_in_field("receipt_template"):
            visible = {*_RESPONSE_NAMES, *scope_names(definition, names)}
            receipt = TextTemplate(definition.receipt_template, sorted(visible))
    rules = compile_rules(definition, names, definition.writes)
    properties = schema["properties"]
    for name in definition.bound:
        schema = without_parameter(schema, name)
    sends_chat_id = definition.send_chat_id
    if sends_chat_id is None:
        sends_chat_id = url.is_static and body is None and definition.send_arguments
    if sends_chat_id:
        schema = without_parameter(schema, CHAT_ID)
    sent = [*names, CHAT_ID] if sends_chat_id else names
    # The editor leaves the place of a removed parameter behind.
    places = {name: definition.placement[name] for name in sent if name in definition.placement}
    _check_placement(definition, places, [n for n in sent if n not in url.variables], body)
    return CompiledTool(
        schema, tuple(names), url, body, response, sends_chat_id, receipt, properties, places, rules
    )


def _check_placement(
    definition: ToolDefinition,
    places: dict[str, Place],
    outside_url: list[str],
    template: BodyTemplate | None,
) -> None:
    if template and definition.body_format == "form":
        raise Invalid(
            "A request template writes JSON. Remove it to send a form.", field="body_format"
        )
    if not places:
        return
    method, config = definition.http_method, definition.auth_config
    if method == "GET" and any(place.location == "body" for place in places.values()):
        raise Invalid("A GET request has no body. Place these in the query.", field="placement")
    fixed = {wire_key("header", name) for name in definition.headers}
    if definition.auth_type == "api_key":
        fixed.add(wire_key(config.get("location", "header"), config.get("name", "")))
    automatic = Place.model_validate({"in": "query" if method in ("GET", "DELETE") else "body"})
    others = outside_url if definition.send_arguments and not template else []
    check_places(dict.fromkeys(others, automatic) | places, fixed)
