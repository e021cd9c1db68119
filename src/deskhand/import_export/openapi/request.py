"""Reads an operation's request: its server, path, authentication, parameters and body."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, urljoin

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import validated
from deskhand.import_export.openapi.document import Operation, as_list, as_object, as_text, is_true
from deskhand.import_export.openapi.schemas import Flattener
from deskhand.tools.arguments.parameters import MAX_PARAMETERS
from deskhand.tools.fields.placement import Place, check_place, wire_key

_VARIABLE = re.compile(r"\{([^{}]+)\}")
_COLON_VARIABLE = re.compile(r"(?<=/):([A-Za-z_][\w-]*)(?=/|$|\.\w+$)")
_ABSOLUTE = re.compile(r"https?://[^/?#{}\s]+(?P<path>/[^?#{}]*)?", re.IGNORECASE)
_GIVE_ONE = "Give a base URL, such as https://api.example.com."

_COLLECTION_STYLES = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
_CREDENTIAL = re.compile(r"authorization|(x-)?(api-?key|(access|auth|api)-?token)")

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
_OTHER_JSON = re.compile(r"[\w.-]+/([\w.-]+\+)?json", re.ASCII)


def checked_base_url(base_url: str | None) -> str | None:
    url = (base_url or "").strip().rstrip("/")
    if url and not _ABSOLUTE.fullmatch(url):
        raise Invalid("Write it as https://api.example.com/v1, with no query.", field="base_url")
    return url or None


def choose_server(operation: Operation, base_url: str | None) -> str:
    """Return the server's URL, or `base_url`. A bare host there completes a relative server."""
    urls = _declared_servers(operation)
    usable = [url for url in urls if _ABSOLUTE.fullmatch(url)]
    if base_url:
        has_no_path = base_url.count("/") == 2
        if has_no_path and urls and not usable and "//" not in urls[0] and "{" not in urls[0]:
            return f"{base_url}/{urls[0].lstrip('./')}".rstrip("/")
        return base_url
    if usable:
        return min(usable, key=lambda url: not url.lower().startswith("https")).rstrip("/")
    if any(urls):
        raise Invalid(f"The server '{urls[0][:200]}' is not a full address. {_GIVE_ONE}")
    raise Invalid(f"The description names no server. {_GIVE_ONE}")


def operation_path(operation: Operation) -> str:
    """Return the path with `/:id` as `/{id}`. Drop a `#fragment`, which lets a route repeat."""
    path = "/" + operation.path.partition("#")[0].removeprefix("/")
    return _COLON_VARIABLE.sub(r"{\1}", path)


def url_template(server: str, path: str, parameters: Mapping[str, str]) -> str:
    """Return the URL as a template. Only our own parameter names become Liquid."""
    pieces = _VARIABLE.split(path)
    pieces[::2] = [quote(text, safe="%/:@!$&'()*+,;=?") for text in pieces[::2]]
    pieces[1::2] = ["{{ " + parameters[name] + " }}" for name in pieces[1::2]]
    return server + "".join(pieces)


def _declared_servers(operation: Operation) -> list[str]:
    if not operation.document.is_swagger:
        return [_expand_variables(as_object(server)) for server in operation.inherited("servers")]
    root, schemes = operation.document.root, operation.inherited("schemes")
    scheme = "http" if "http" in schemes and "https" not in schemes else "https"
    host, path = as_text(root.get("host")), as_text(root.get("basePath"))
    return [f"{scheme}://{host}/{path.lstrip('/')}" if host else path]


def _expand_variables(server: Mapping[str, object]) -> str:
    variables = as_object(server.get("variables"))

    def default(found: re.Match[str]) -> str:
        value = as_object(variables.get(found[1])).get("default")
        return found[0] if value is None else as_text(value)

    url = _VARIABLE.sub(default, as_text(server.get("url")))
    return f"https:{url}" if url.startswith("//") else url


@dataclass(frozen=True)
class AuthScheme:
    kind: str = "none"
    config: dict[str, str] = field(default_factory=dict)
    caveats: tuple[str, ...] = ()
    carriers: frozenset[tuple[str, str]] = frozenset()  # where the keys travel


def choose_auth(operation: Operation, server: str) -> AuthScheme:
    """Return the operation's authentication: the alternative that leaves the admin least to do."""
    document = operation.document
    given = operation.own.get("security", document.root.get("security"))
    alternatives = [as_object(each) for each in as_list(given)]
    components = as_object(document.root.get("components"))
    schemes = as_object(document.root.get("securityDefinitions", components.get("securitySchemes")))
    usable = []
    for together in filter(None, alternatives):
        found = [
            _map_scheme(document.resolve(schemes.get(name)), as_list(scopes), server)
            for name, scopes in together.items()
        ]
        if all(found):
            usable.append(_combine([auth for auth in found if auth], list(together)))
    if not alternatives or not all(alternatives):
        return AuthScheme(carriers=frozenset(key for auth in usable for key in auth.carriers))
    if not usable:
        names = ", ".join(alternatives[0])[:200]
        raise Invalid(f"Its security scheme ({names}) is not defined, or is not supported.")
    return min(usable, key=lambda auth: len(auth.caveats))


def _api_key(location: str, name: str) -> AuthScheme:
    carriers = frozenset([wire_key(location, name)])
    if location == "cookie":
        caveat = f"The key travels as a cookie, so write it as {name}=VALUE."
        return AuthScheme("api_key", {"name": "Cookie", "location": "header"}, (caveat,), carriers)
    return AuthScheme("api_key", {"name": name, "location": location}, (), carriers)


def _combine(auths: list[AuthScheme], names: list[str]) -> AuthScheme:
    further = [f"It also needs the credential {name}. Add it under headers." for name in names[1:]]
    carriers = frozenset(key for auth in auths for key in auth.carriers)
    return replace(auths[0], caveats=(*auths[0].caveats, *further), carriers=carriers)


def _map_scheme(scheme: JsonObject, scopes: list[object], server: str) -> AuthScheme | None:
    kind = as_text(scheme.get("type")).lower()
    if kind == "http":
        kind = as_text(scheme.get("scheme")).lower()
    if kind in ("basic", "bearer"):
        return AuthScheme(kind)
    if kind == "apikey":
        return _api_key(as_text(scheme.get("in")), as_text(scheme.get("name")))
    if kind not in ("oauth2", "openidconnect"):
        return None
    flow = as_object(as_object(scheme.get("flows")).get("clientCredentials"))
    if scheme.get("flow") == "application":
        flow = scheme
    if not (token_url := as_text(flow.get("tokenUrl"))):
        caveat = "The API signs people in with OAuth. Use a token that lasts: it is not renewed."
        return AuthScheme("bearer", caveats=(caveat,))
    try:
        config = {"token_url": urljoin(f"{server}/", token_url)}
    except ValueError:
        raise Invalid(f"The token URL '{token_url[:200]}' is not valid.") from None
    scope = {"scope": " ".join(map(as_text, scopes))} if scopes else {}
    return AuthScheme("oauth2", config | scope)


@dataclass(frozen=True)
class Argument:
    """One value that the model supplies, and its place in the request."""

    name: str  # the API's
    schema: Any
    required: bool
    place: JsonObject


def undeclared_auth(operation: Operation) -> AuthScheme | None:
    """Return the API key that an operation lists as a parameter, which no model could fill in."""
    for parameter in operation.parameters():
        location, name = parameter["in"], parameter["name"]
        is_needed = is_true(parameter.get("required")) and location in ("header", "query")
        if is_needed and _CREDENTIAL.fullmatch(wire_key("header", name)[1]):
            return _api_key(location, name)
    return None


def read_arguments(operation: Operation, auth: AuthScheme, notes: list[str]) -> Iterator[Argument]:
    """Yield the arguments outside the body, except credentials and reserved headers."""
    parameters = operation.parameters()
    in_path = {each["name"]: each for each in parameters if each["in"] == "path"}
    for name in dict.fromkeys(_VARIABLE.findall(operation_path(operation))):
        undeclared = {"name": name, "in": "path", "type": "string"}
        yield _argument(operation, in_path.get(name, undeclared) | {"required": True}, "path")
    for parameter in parameters:
        location, name = parameter["in"], parameter["name"]
        if location in ("path", "body", "formData") or wire_key(location, name) in auth.carriers:
            continue
        if location not in ("query", "header", "cookie") or not name:
            raise Invalid("One of its parameters lacks a name, or a known place under 'in'.")
        found = _argument(operation, parameter, location)
        if location == "header" and _is_reserved_header(name):
            notes.append(f"The header {name} is left out, as the model may not set it.")
        else:
            yield found


def _argument(operation: Operation, parameter: JsonObject, location: str) -> Argument:
    place: JsonObject = {"in": location}
    if content := as_object(parameter.get("content")):
        media_type, media = next(iter(content.items()))
        schema = as_object(media).get("schema")
        place |= {"style": "json"} if "json" in media_type else {}
    elif operation.document.is_swagger:
        schema = parameter.get("schema", parameter)
        place |= _collection_style(parameter, location)
    else:
        schema = parameter.get("schema", {"type": "string"})
        place |= _style(parameter)
    beside = {key: parameter[key] for key in ("description", "example") if parameter.get(key)}
    described = {"allOf": [schema], "readOnly": False, **beside}
    return Argument(parameter["name"], described, is_true(parameter.get("required")), place)


def _style(described: JsonObject) -> JsonObject:
    return {key: described[key] for key in ("style", "explode") if key in described}


def _collection_style(parameter: JsonObject, location: str) -> JsonObject:
    written_as = as_text(parameter.get("collectionFormat"))
    if parameter.get("type") != "array" or written_as == "multi":
        return {}
    default = "simple" if location in ("path", "header") else "form"
    return {"style": _COLLECTION_STYLES.get(written_as, default), "explode": False}


def _is_reserved_header(header: str) -> bool:
    try:
        check_place(validated(Place, {"in": "header"}), header)
    except Invalid:
        return True
    key = wire_key("header", header)[1]
    return key == "accept" or bool(_CREDENTIAL.fullmatch(key))


@dataclass(frozen=True)
class RequestBody:
    media_type: str | None = None
    arguments: list[Argument] = field(default_factory=list)


def read_body(operation: Operation, shapes: Flattener, notes: list[str]) -> RequestBody:
    """Return the body's media type, and its fields as arguments (or the whole body as one)."""
    in_form = [each for each in operation.parameters() if each["in"] == "formData"]
    described = _request_body(operation)
    content = as_object(described.get("content"))
    if not content and not in_form:
        return RequestBody()
    if operation.method == "GET":
        if any(is_true(each.get("required")) for each in [described, *in_form]):
            raise Invalid("It needs a body, and a GET request has none.")
        schemas = (as_object(media).get("schema") for media in content.values())
        if in_form or any(shapes.flatten(schema).properties for schema in schemas):
            notes.append("Its optional body is left out, as a GET request has none.")
        return RequestBody()
    if in_form:
        return _swagger_form(operation, in_form)
    media_type, key = _choose_media_type(list(content))
    media = as_object(content[key])
    shape = shapes.flatten(media.get("schema"))
    is_open = bool(shape.keywords.get("additionalProperties")) and media_type != MULTIPART
    if shape.properties and not is_open:
        encodings = as_object(media.get("encoding")) if media_type in (FORM, MULTIPART) else {}
        # More than the budget has room for, unless they are required.
        kept = shape.fields[: len(shape.required) + 5 * MAX_PARAMETERS]
        places = {name: _field_place(as_object(encodings.get(name))) for name in kept}
        fields = [Argument(n, shape.properties[n], n in shape.required, places[n]) for n in kept]
        return RequestBody(media_type, fields)
    if shape.plain.get("type") == "object" and shape.keywords.get("additionalProperties") is False:
        return RequestBody(media_type)
    if media_type == MULTIPART:
        raise Invalid("Its body is a multipart form whose fields are not described.")
    required = is_true(described.get("required")) or bool(shape.required)
    whole = Argument("body", media.get("schema"), required, {"in": "body", "whole": True})
    return RequestBody(media_type, [whole])


def _request_body(operation: Operation) -> JsonObject:
    """Return the operation's request body as OpenAPI 3 describes one."""
    for parameter in operation.parameters():
        if parameter["in"] == "body":
            media_types = map(as_text, operation.inherited("consumes") or [JSON])
            return parameter | {"content": dict.fromkeys(media_types, parameter)}
    return operation.document.resolve(operation.own.get("requestBody"))


def _choose_media_type(offered: list[str]) -> tuple[str, str]:
    """Return the media type to send, and its key in the description."""
    keys = {key.partition(";")[0].strip().lower(): key for key in offered}
    others = [media_type for media_type in keys if _OTHER_JSON.fullmatch(media_type)]
    for media_type in (
        JSON,
        *others,
        FORM,
        "*/*",
        "application/*",
        "application/*+json",
        MULTIPART,
    ):
        if media_type in keys:
            return JSON if "*" in media_type else media_type, keys[media_type]
    raise _unsupported(offered)


def _swagger_form(operation: Operation, parameters: list[JsonObject]) -> RequestBody:
    offered = [as_text(each) for each in operation.inherited("consumes")]
    is_multipart = any("multipart" in each for each in offered) and FORM not in " ".join(offered)
    has_file = any(each.get("type") == "file" for each in parameters)
    fields = [_argument(operation, each, "body") for each in parameters]
    return RequestBody(MULTIPART if is_multipart or has_file else FORM, fields)


def _field_place(encoding: JsonObject) -> JsonObject:
    if style := _style(encoding):
        return {"in": "body", "style": "form", **style}
    return {"in": "body"} | ({"style": "json"} if encoding.get("contentType") == JSON else {})


def _unsupported(offered: list[str]) -> Invalid:
    named = ", ".join(offered)[:200]
    return Invalid(f"Its body is {named}, and the import reads only JSON or a form.")
