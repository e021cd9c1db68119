"""Builds a tool from each cURL command, with parameters whose types follow its sample values."""

import json
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.import_export.candidates import (
    NO_DESCRIPTION,
    Candidate,
    ParsedTools,
    Skipped,
    short_title,
    unique_name,
)
from deskhand.import_export.curl.command import START, CurlRequest, curl_commands, parse_command
from deskhand.import_export.curl.fields import (
    TRACKING,
    extract_auth,
    has_login,
    is_fixed,
    is_optional,
    is_variable,
    take_credentials,
)
from deskhand.import_export.curl.xml_sample import XmlSample
from deskhand.tools.arguments.files import ONE_FILE
from deskhand.tools.arguments.parameters import MAX_PARAMETERS
from deskhand.tools.fields import placeholders, url_keys
from deskhand.tools.http.redaction import is_credential
from deskhand.tools.templates.limits import MAX_SOURCE

MAX_CHARACTERS = 2_000_000
_PREAMBLE = re.compile(r"#|```|(\$ +)?(export +|set +)?\w+=")

_AMOUNT = re.compile(r"amount|price|total|weight|cost|betrag|preis|gewicht", re.IGNORECASE)
_KIND = re.compile(r"type|typ|kind|mode|report|service|v", re.IGNORECASE)
_WORD = re.compile(r"[A-Za-z][A-Za-z_./-]{0,59}")
_PRIVATE = re.compile(r"pass|secret|token|key|card|cvc|iban|\bpin", re.IGNORECASE)
_LIQUID_WORDS = {"true", "false", "nil", "null", "empty", "blank", "and", "or", "not", "contains"}
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_MAX_EXAMPLE = 60

_SAMPLE_ID = re.compile(r"[0-9]+|.*[0-9]{3}.*|[A-Z]{4,}")
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
# Postman's {{id}}, and the ISSUE_NUMBER of many docs.
_VARIABLE = re.compile(r"\{\{\s*([\w-]+)\s*\}\}|(?<=/)([A-Z]+(?:_[A-Z]+)+)(?=/|$)")
_ENCODED_BRACKET = re.compile(r"%(7[BD]|3[CE])", re.IGNORECASE)
_UNQUOTED_VARIABLE = re.compile(r'"(?>(?:[^"\\]|\\.)*)"?|(\$\{?\w+\}?|\{\{\w+\}\}|<[\w -]+>)')
_PROTOCOL_FIELDS = ("jsonrpc", "query", "format", "output", "alt", "version", "api-version")


def is_curl(text: str) -> bool:
    """Return whether the text begins with `curl`, after any comments, fence or assignments."""
    lines = (line.strip() for line in text[:10_000].splitlines())
    first = next((line for line in lines if line and not _PREAMBLE.match(line)), "")
    return bool(START.match(first))


def parse_curl(text: str) -> ParsedTools:
    if len(text) > MAX_CHARACTERS:
        raise Invalid(f"cURL commands may have at most {MAX_CHARACTERS:,} characters together.")
    found, taken = ParsedTools([], []), set[str]()
    for number, words in enumerate(curl_commands(text), 1):
        try:
            candidate = _build_candidate(parse_command(words), taken)
        except Invalid as error:
            found.skipped.append(Skipped(f"curl {number}", error.message))
        else:
            taken.add(candidate.values["slug"])
            found.candidates.append(candidate)
    return found


def _build_candidate(command: CurlRequest, taken: Collection[str]) -> Candidate:
    """Return the tool for a command, with a slug that is not among `taken`."""
    url, builder = _split_url(command.url), _TemplateBuilder(command)
    if url.username is not None:
        command.user = f"{unquote(url.username)}:{unquote(url.password or '')}"
    pieces = [each for each in "&".join([url.query, *command.query]).split("&") if each]
    query = _parse_query("&".join(each for each in pieces if "=" in each))
    query = _check_count({k: v for k, v in query.items() if not TRACKING.fullmatch(k)})
    keys = builder.credentials(query)
    values = extract_auth(command, keys) | builder.body()
    keys = {quote(name, safe="[]"): quote(key, safe="") for name, key in keys.items()}
    address = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{builder.path(url.path)}"
    written = [quote(unquote(each), safe="/") for each in pieces if "=" not in each]  # as `?wsdl`
    written += builder.query(query) + [f"{name}={url_keys.MASK}" for name in keys]
    purpose = [str(each) for name, each in builder.fixed.items() if name not in _PROTOCOL_FIELDS]
    name = " ".join([command.method, url.path or "/", *purpose])
    site = (url.hostname or "").split(".")[-2:][0]
    words = f"{site if site[:1].isalpha() else ''} {name}".lower()
    values |= {
        "slug": unique_name(words, taken, "a-z0-9"),
        "title": short_title(name),
        "description": f"Sends {name} to {url.hostname}.",
        "http_method": command.method,
        "endpoint_url": f"{address}?{'&'.join(written)}" if written else address,
        "query_secrets": keys,
        "parameters": builder.parameters.schema,
        "send_chat_id": False,
    }
    headers = [text for key, text in values["headers"].items() if not is_credential(key, text)]
    traits = (*builder.parameters.words, *builder.fixed.values(), *sorted(headers))
    notes = [*command.notes, NO_DESCRIPTION]
    return Candidate(name, values, notes, traits=traits)


@dataclass
class _SampleParameters:
    """A tool's parameters, whose types are inferred from the command's sample values."""

    properties: JsonObject = field(default_factory=dict)
    required: list[str] = field(default_factory=list)
    fixed: JsonObject = field(default_factory=dict)  # no parameters, but sent with them
    words: list[str] = field(default_factory=list)  # samples that may choose what the API does

    def add(self, name: str, sample: Any, *, required: bool = True) -> None:
        is_telling = _WORD.fullmatch(str(sample)) or _KIND.fullmatch(name)
        if is_telling and type(sample) in (str, int) and _example(name, sample):
            self.words.append(str(sample))
        self.properties[name] = _infer_schema(name, sample)
        if required and sample is not None:
            self.required.append(name)

    def variable(self, name: str, sample: Any) -> str:
        """Add a parameter under a name that a template can use, and return that name."""
        name = unique_name(name, {*self.properties, *self.fixed, *_LIQUID_WORDS}, "A-Za-z0-9_")
        self.add(name, sample)
        return name

    @property
    def schema(self) -> JsonObject:
        return {"type": "object", "properties": self.properties, "required": self.required}


def _parse_query(query: str) -> JsonObject:
    """Read a query or a form. Digits stay text, as they may be a postcode. A repeat is a list."""
    lists: dict[str, list[Any]] = {}
    for name, text in parse_qsl(query, keep_blank_values=True):
        lists.setdefault(name, []).append({"true": True, "false": False}.get(text, text))
    return {name: each if len(each) > 1 else each[0] for name, each in lists.items()}


def _infer_schema(name: str, sample: Any) -> JsonObject:
    if isinstance(sample, dict):
        properties = {key: _infer_schema(key, value) for key, value in sample.items()}
        return {"type": "object", "properties": properties}
    if isinstance(sample, list):
        if sample and all(isinstance(each, dict) for each in sample):
            sample = [{key: value for each in sample for key, value in each.items()}]
        alike = len(set(map(type, sample))) == 1
        return {"type": "array", "items": _infer_schema(name, sample[0]) if alike else {}}
    if sample is None:
        return {}
    # A sample of 15 euros must not rule out 15.50.
    kind = "number" if type(sample) is int and _AMOUNT.search(name) else _TYPES[type(sample)]
    example = _example(name, sample)
    return {"type": kind} | ({"description": f"For example: {example}"} if example else {})


def _example(name: str, sample: Any) -> str:
    example = compact_json(sample)
    is_shown = sample != "" and len(example) <= _MAX_EXAMPLE and not is_variable(sample)
    return example if is_shown and not _PRIVATE.search(name) else ""


@dataclass
class _TemplateBuilder:
    """Turns the parts of one request into templates and parameters."""

    command: CurlRequest
    parameters: _SampleParameters = field(default_factory=_SampleParameters)
    fixed: dict[str, str] = field(default_factory=dict)

    def credentials(self, fields: JsonObject) -> dict[str, str]:
        return take_credentials(fields, self.command.notes, has_login=has_login(self.command))

    def path(self, path: str) -> str:
        variables: dict[str, str] = {}

        def replace(written: str, name: str) -> str:
            if written[0] == "$" and "{" not in written and name.islower() and "_" not in name:
                return written  # as OData's /$count
            if name not in variables:
                variables[name] = self.parameters.variable(name, "")
            if url_keys.is_key(name, ""):
                self._note(f"The model would fill in {name}. If it is a key, put in the real one.")
            return f"\0{variables[name]}\0"

        path = _ENCODED_BRACKET.sub(lambda found: unquote(found[0]), path.replace("\0", ""))
        path = _VARIABLE.sub(r"{\1\2}", path).replace("{{", "%7B%7B").replace("{%", "%7B%")
        pieces = placeholders.replace_in_url(f"//{path}", replace)[len("//") :].split("\0")
        for segment in "/".join(pieces[::2]).split("/"):
            if _SAMPLE_ID.fullmatch(segment[:100]):
                self._note(f"{segment} stays fixed in the address. If it varies, write :id.")
        pieces[::2] = (quote(each, safe="/%!$&'()*+,;=:@") for each in pieces[::2])
        pieces[1::2] = map(placeholders.as_liquid, pieces[1::2])
        return "".join(pieces)

    def query(self, fields: JsonObject) -> list[str]:
        """Return the pairs to write into the URL. The others travel as automatic arguments."""
        automatic = self.command.method in ("GET", "DELETE") and not self.command.has_body
        fixed, written = self._take_fixed(fields, in_query=True), []
        for name, sample in fields.items():
            if automatic and _PLAIN_NAME.fullmatch(name) and name not in self.parameters.properties:
                self.parameters.add(name, sample, required=not is_optional(name, sample))
                continue
            key, variable = quote(name, safe=""), self.parameters.variable(name, sample)
            repeat = f" | join: '&{key}='" if isinstance(sample, list) else ""
            written.append(f"{key}={{{{ {variable}{repeat} }}}}")
        return [f"{quote(k, safe='')}={quote(v, safe='/:')}" for k, v in fixed.items()] + written

    def body(self) -> JsonObject:
        text, is_multipart = (
            "&".join(self.command.data).strip(),
            self.command.form or self.command.files,
        )
        if not (text or is_multipart):
            return {}
        if self.command.method == "GET":
            raise Invalid("It is a GET request with a body, which tools do not send.")
        if is_multipart and text:
            raise Invalid("It has both a form and another body, which cURL refuses too.")
        if is_multipart:
            return self._multipart()
        if text.startswith("<"):
            return self._xml_body(text)
        is_json = text.startswith(("{", "["))
        if not is_json and not re.match(r"[\w.%$:+\[\]-]+=", text):
            raise Invalid("Its body is not JSON, XML or a form.")
        sample = _parse_body(text) if is_json else _parse_query(text)
        if isinstance(sample, list):
            items = self.parameters.variable("items", sample)
            return {"request_template": placeholders.as_liquid(items)}
        keys = self.credentials(_check_count(sample))
        fixed = self._take_fixed(sample, in_query=False)
        values = self._json_body(sample, fixed) if is_json else self._form(sample, fixed)
        return values | {"body_secrets": keys}

    def _json_body(self, sample: JsonObject, fixed: dict[str, str]) -> JsonObject:
        is_plain = all(map(_PLAIN_NAME.fullmatch, sample))
        if is_plain and not fixed and self.command.method != "DELETE":
            for name, value in sample.items():
                self.parameters.add(name, value)
            return {}
        members = [f"{_json_string(k)}: {_json_string(v)}" for k, v in fixed.items()]
        for name, value in sample.items():
            variable = self.parameters.variable(name, value)
            members.append(f"{_json_string(name)}: {placeholders.as_liquid(variable)}")
        return {"request_template": f"{{ {', '.join(members)} }}"}

    def _xml_body(self, text: str) -> JsonObject:
        sample = XmlSample(text, {*self.parameters.properties, *_LIQUID_WORDS}, MAX_PARAMETERS)
        fields = sample.values
        keys = self.credentials(fields)
        for name, value in list(fields.items()):
            is_own = sample.is_protocol(name) or is_fixed(name, fields, in_query=False)
            if is_own and value and not is_variable(value):
                del fields[name]
                self._note(f"{name} is always sent as it is here. If it varies, write :{name}.")
        variables = {name: self.parameters.variable(name, value) for name, value in fields.items()}
        template = sample.template(variables | {name: name for name in keys})
        return {"body_format": "xml", "request_template": template, "body_secrets": keys}

    def _form(self, sample: JsonObject, fixed: dict[str, str]) -> JsonObject:
        if self.command.method == "DELETE":
            raise Invalid("It is a DELETE request with a form, which tools do not send.")
        self.parameters.fixed = {name: {"constant": value} for name, value in fixed.items()}
        # Plain names come first, so that a mapped one does not take the place of one.
        for name in filter(_PLAIN_NAME.fullmatch, sample):
            self.parameters.add(name, sample[name])
        placement = {
            self.parameters.variable(name, value): {"in": "body", "name": name}
            for name, value in sample.items()
            if not _PLAIN_NAME.fullmatch(name)
        }
        return {"body_format": "form", "placement": placement, "bound": self.parameters.fixed}

    def _multipart(self) -> JsonObject:
        sample = _parse_query(urlencode(self.command.form))
        counts = Counter(self.command.files)
        _check_count(sample | dict(counts))
        keys = self.credentials(sample)
        objects = {name: _as_object(text) for name, text in sample.items()}
        sample |= {name: value for name, value in objects.items() if value}
        values = self._form(sample, self._take_fixed(sample, in_query=False))
        for name, count in counts.items():
            variable = self.parameters.variable(name, "")
            is_list = count > 1 or name.endswith("[]")
            schema = {"type": "array", "items": dict(ONE_FILE)} if is_list else dict(ONE_FILE)
            self.parameters.properties[variable] = schema
            if variable != name:
                values["placement"][variable] = {"in": "body", "name": name}
        return values | {"body_format": "multipart", "body_secrets": keys}

    def _take_fixed(self, fields: JsonObject, *, in_query: bool) -> dict[str, str]:
        names = [name for name in fields if is_fixed(name, fields, in_query=in_query)]
        fixed = {name: fields.pop(name) for name in names}
        self.fixed |= fixed
        for name in fixed:
            self._note(f"{name} is always sent as it is here. If it varies, write <{name}>.")
        return fixed

    def _note(self, note: str) -> None:
        self.command.notes.append(note)


def _split_url(url: str) -> SplitResult:
    if url.startswith(("$", "{", "<")):
        raise Invalid("Its address starts with a variable. Put in the real address.")
    if len(url) > MAX_SOURCE:
        raise Invalid(f"Its address has more than {MAX_SOURCE:,} characters.")
    try:
        parts = urlsplit(url if "://" in url else f"https://{url}")
    except ValueError:
        raise Invalid("Its address cannot be read.") from None
    if set(parts.netloc.rpartition("@")[2]) & set("${<"):
        raise Invalid("Its host has a variable in it. Put in the real address.")
    return parts


def _check_count(fields: JsonObject) -> JsonObject:
    if len(fields) > MAX_PARAMETERS:
        raise Invalid(f"It has more than {MAX_PARAMETERS} values.")
    return fields


def _parse_body(text: str) -> Any:
    """Parse a JSON body. Docs and Postman leave the quotes off a variable for a number."""
    return parse_json(_UNQUOTED_VARIABLE.sub(lambda found: "1.0" if found[1] else found[0], text))


def _as_object(text: object) -> JsonObject | None:
    """Return the JSON object that a form's field holds, if it holds one."""
    with suppress(Invalid):
        if isinstance(text, str) and isinstance(value := parse_json(text), dict):
            return value
    return None


def _json_string(text: str) -> str:
    """Return a JSON string that holds no Liquid."""
    return re.sub(r"\{(?=[{%])", r"\\u007b", json.dumps(text, ensure_ascii=False))
