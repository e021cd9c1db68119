"""Compiles a tool's definition: checks its schema, and parses its templates."""

import codecs
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from email.message import Message
from functools import cached_property, lru_cache

from deskhand.base.errors import Invalid, errors_in_field
from deskhand.base.jsontext import JsonObject
from deskhand.llm.interface import ToolSpec
from deskhand.tools.arguments.files import as_file_schema, offer_as_ids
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
from deskhand.tools.templates import BodyTemplate, TextTemplate, UrlTemplate, XmlTemplate
from deskhand.tools.templates.localized import LocalizedTemplate

CHAT_ID = "chatId"
TRANSCRIPT = "transcript"
_RESPONSE_NAMES = ("response", "r", "status", "arguments")


@dataclass(frozen=True)
class CompiledTool:
    schema: JsonObject  # as the model sees it
    names: tuple[str, ...]
    url: UrlTemplate
    body: BodyTemplate | XmlTemplate | None
    response: TextTemplate | None
    sends_chat_id: bool
    receipt: LocalizedTemplate | None
    properties: JsonObject  # of all parameters, the hidden ones too
    places: dict[str, Place]
    rules: CompiledRules
    files: tuple[str, ...]  # the parameters that take a customer's file, or several

    @property
    def encoding(self) -> str:
        """The encoding of the request's body."""
        return self.body.encoding if isinstance(self.body, XmlTemplate) else "utf-8"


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
        shared = own, own.approval_in_force, compiled.properties, compiled.rules, own
        return ToolPolicy(*shared, files=compiled.files)

    @cached_property
    def runs_no_code(self) -> bool:
        """Whether a call only fills in values, so that its work is bounded by their size."""
        own, compiled = self.definition, self.compiled
        has_code = "{%" in own.endpoint_url or "|" in own.endpoint_url or own.success_when
        return not (
            has_code or compiled.body or compiled.response or compiled.receipt or compiled.files
        )

    @property
    def addresses(self) -> dict[str, str]:
        """The addresses that a call connects to, by the field that holds each."""
        token_url = self.definition.auth_config.get("token_url")
        urls = {"endpoint_url": self.compiled.url.origin, "auth_config.token_url": token_url}
        return {name: url for name, url in urls.items() if url}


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
        shared = own, own.approval_in_force, compiled.properties, compiled.rules, own
        stored = self.id, self.revision, self.request_revision
        return ToolPolicy(*shared, *stored, files=compiled.files)


@dataclass(frozen=True)
class _Source:
    text: str = field(repr=False)  # equal for definitions that compile alike
    definition: ToolDefinition = field(compare=False)


def compile_tool(definition: ToolDefinition) -> CompiledTool:
    """Compile a definition, or raise Invalid. It can be slow, so keep it off the event loop.

    The latest results are kept, so that the transaction that saves a tool need not compile it.
    """
    return _compile(_Source(repr(definition.model_dump(exclude={"slug"})), definition))


@lru_cache(maxsize=256)
def _compile(source: _Source) -> CompiledTool:
    definition = source.definition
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
    response = receipt = None
    with errors_in_field("endpoint_url"):
        url = UrlTemplate(definition.url_with_keys, variables)
    body = _compile_body(definition, variables)
    if definition.response_template:
        with errors_in_field("response_template"):
            response = TextTemplate(definition.response_template, _RESPONSE_NAMES)
    if definition.receipt_template:
        visible = sorted({*_RESPONSE_NAMES, *scope_names(definition, names)})
        receipt = LocalizedTemplate(definition.receipt_template, "receipt_template", visible)
    rules = compile_rules(definition, names, definition.writes)
    properties = schema["properties"]
    is_multipart = definition.body_format == "multipart"
    files = tuple(name for name in properties if is_multipart and as_file_schema(properties[name]))
    if files:
        schema = offer_as_ids(schema, files)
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
        schema,
        tuple(names),
        url,
        body,
        response,
        sends_chat_id,
        receipt,
        properties,
        places,
        rules,
        files,
    )


def _compile_body(
    definition: ToolDefinition, variables: list[str]
) -> BodyTemplate | XmlTemplate | None:
    source = definition.request_template
    if definition.http_method == "GET":
        return None  # Captain keeps the template when a tool is switched to GET, and ignores it
    if definition.body_format != "xml":
        return _compile_json(source, variables) if source else None
    if not source:
        raise Invalid("An XML body needs a request template.", field="request_template")
    with errors_in_field("request_template"):
        template = XmlTemplate(source, [*variables, *definition.body_secrets])
    _check_charset(definition.headers, template.encoding)
    return template


def _compile_json(source: str, variables: list[str]) -> BodyTemplate:
    try:
        return BodyTemplate(source, variables)
    except Invalid as error:
        if source.lstrip().startswith("<"):
            message = "The request template is XML. Choose that as the format of the body."
            raise Invalid(message, field="body_format") from None
        raise Invalid(error.message, field="request_template") from None


def _check_charset(headers: dict[str, str], encoding: str) -> None:
    """Refuse a fixed Content-Type by which the backend would misread the body."""
    parsed = Message()
    for name, value in headers.items():
        parsed[name] = value
    charset = parsed.get_content_charset(encoding)
    with suppress(LookupError):
        if codecs.lookup(charset).name == codecs.lookup(encoding).name:
            return
    raise Invalid(
        f"The header Content-Type says {charset}, but the body is sent in {encoding}. "
        "Name the same encoding in the XML declaration.",
        field="headers",
    )


def _check_placement(
    definition: ToolDefinition,
    places: dict[str, Place],
    outside_url: list[str],
    template: BodyTemplate | XmlTemplate | None,
) -> None:
    if template and definition.body_format in ("form", "multipart"):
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
