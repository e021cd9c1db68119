"""From one request to a tool that can send others like it."""

import json
import re
from collections.abc import Collection
from typing import Any
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.portability.curl.auth import KEY_FIELD, access_of
from deskhand.portability.curl.command import Command
from deskhand.portability.curl.samples import Parameters, typed_fields
from deskhand.portability.found import Candidate
from deskhand.portability.naming import free_name, short_title
from deskhand.tools.parameters import MAX_PARAMETERS

_PLACE = re.compile(r"(?:\{([\w-]+)\}|<([\w-]+)>|:([A-Za-z_]\w*))(\.\w+)?")
_SAMPLE_ID = re.compile(r"[0-9]+|.*[0-9]{3}.*|.*\{.*")
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")


def candidate_for(command: Command, taken: Collection[str]) -> Candidate:
    url = _split(command.url)
    if url.username is not None:
        command.user = f"{unquote(url.username)}:{unquote(url.password or '')}"
    pairs = parse_qsl("&".join([url.query, *command.query]), keep_blank_values=True)
    values, parameters = access_of(command, pairs), Parameters()
    values |= _body(command, parameters)
    address = f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
    address += "/".join(_segment(each, parameters, command) for each in url.path.split("/"))
    address += _query(_few(typed_fields(pairs)), parameters, command)
    name = f"{command.method} {url.path or '/'}"
    # With the host in it, the same path of another API does not replace this tool.
    site = (url.hostname or "").split(".")[-2:][0]
    words = f"{site if site[:1].isalpha() else ''} {name}".lower()
    values |= {
        "slug": free_name(words, taken, "a-z0-9"),
        "title": short_title(name),
        "description": f"Sends {name} to {url.hostname}.",
        "http_method": command.method,
        "endpoint_url": address,
        "parameters": parameters.schema,
        "send_chat_id": False,
    }
    notes = [*command.notes, "It has no description. Add one that says when to use it."]
    return Candidate(name, values, notes)


def _split(url: str) -> SplitResult:
    if url.startswith(("$", "{", "<")):
        raise Invalid("Its address starts with a variable. Put in the real address.")
    try:
        return urlsplit(url if "://" in url else f"https://{url}")
    except ValueError:
        raise Invalid("Its address cannot be read.") from None


def _few(fields: JsonObject) -> JsonObject:
    if len(fields) > MAX_PARAMETERS:
        raise Invalid(f"It has more than {MAX_PARAMETERS} values.")
    return fields


def _segment(segment: str, parameters: Parameters, command: Command) -> str:
    if place := _PLACE.fullmatch(unquote(segment)):
        name = parameters.variable(place[1] or place[2] or place[3], "")
        return f"{{{{ {name} }}}}{place[4] or ''}"
    if _SAMPLE_ID.fullmatch(segment[:100]):
        command.notes.append(f"{segment} stays fixed in the address. If it varies, write :id.")
    return quote(segment, safe="%!$&'()*+,;=:@")


def _query(fields: JsonObject, parameters: Parameters, command: Command) -> str:
    """What can travel as an automatic argument does, because that may be left out."""
    automatic = command.method in ("GET", "DELETE") and not command.data
    written = []
    for name, sample in fields.items():
        if automatic and _PLAIN_NAME.fullmatch(name) and name not in parameters.properties:
            parameters.add(name, sample, required=False)
            continue
        key, variable = quote(name, safe=""), parameters.variable(name, sample)
        repeat = f" | join: '&{key}='" if isinstance(sample, list) else ""
        written.append(f"{key}={{{{ {variable}{repeat} }}}}")
    return f"?{'&'.join(written)}" if written else ""


def _body(command: Command, parameters: Parameters) -> JsonObject:
    if not (text := "&".join(command.data).strip()):
        return {}
    if command.method == "GET":
        raise Invalid("It is a GET request with a body, which tools do not send.")
    sample, values = _sample(text)
    if isinstance(sample, list):
        return {"request_template": f"{{{{ {parameters.variable('items', sample)} }}}}"}
    for name in filter(KEY_FIELD.fullmatch, _few(sample)):
        command.notes.append(f"{name} looks like a credential, which the model cannot know.")
    if values and command.method == "DELETE":
        raise Invalid("It is a DELETE request with a form, which tools do not send.")
    if values or (command.method != "DELETE" and all(map(_PLAIN_NAME.fullmatch, sample))):
        # Plain names come first, so that a mapped one does not take the place of one.
        for name in filter(_PLAIN_NAME.fullmatch, sample):
            parameters.add(name, sample[name])
        placement = {
            parameters.variable(name, value): {"in": "body", "name": name}
            for name, value in sample.items()
            if not _PLAIN_NAME.fullmatch(name)
        }
        return values | {"placement": placement}
    members = (
        f"{_inert_key(name)}: {{{{ {parameters.variable(name, value)} }}}}"
        for name, value in sample.items()
    )
    return {"request_template": f"{{ {', '.join(members)} }}"}


def _sample(text: str) -> tuple[Any, JsonObject]:
    if text.startswith(("{", "[")):
        return parse_json(text), {}
    if not re.match(r"[\w.%$:+\[\]-]+=", text):
        raise Invalid("Its body is neither JSON nor a form.")
    return typed_fields(parse_qsl(text, keep_blank_values=True)), {"body_format": "form"}


def _inert_key(name: str) -> str:
    return json.dumps(name).replace("{", "\\u007b")
