"""Finds common mistakes that leave a tool valid, and its requests wrong.

A mistake in a field that is being written is fixed or refused. One in a field that was saved before
is only pointed out, so that no request changes unasked.
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from deskhand.language.localized import variants
from deskhand.tools.fields import placeholders
from deskhand.tools.fields.credentials import MAX_VALUE
from deskhand.tools.fields.placeholders import Replace, as_liquid
from deskhand.tools.fields.safety import SOURCES, is_source
from deskhand.tools.templates.limits import MAX_SOURCE

if TYPE_CHECKING:
    from deskhand.tools.definition import ToolDefinition

_BEARER = re.compile(r"""["']?(?:authorization\s*:\s*)?(?:bearer(?::?\s+|$))+(.*?)["']?""", re.I)
_OTHER_SCHEME = re.compile(r"(?:authorization\s*:\s*)?(basic|token|api-?key|bot|oauth) +\S+", re.I)
_STEPS = r"(?:\.[\w-]+|\[\d+\])"
# `order.created` and `shop.example` are real constants, so a dot alone proves nothing.
_REFERENCE = re.compile(
    rf"\$?\{{\{{?\s*[A-Za-z_][\w-]*{_STEPS}*\s*\}}\}}?"
    rf"|\$?(?:[A-Za-z_][\w-]*\.)+(?:result|response|output)s?{_STEPS}*"
    rf"|\$?(?:\$|response|result|arguments|vars|steps|tools){_STEPS}+"
    rf"|(?:custom|find|get|fetch|look_?up|search|check|list|load)(?:_|(?=[A-Z]))\w+{_STEPS}+"
    r"|(?:user|customer|visitor)\.(?:id|e?mail|phone|phone_number|name|identifier)"
)


@dataclass(frozen=True)
class Mistake:
    field: str
    message: str
    fixed: Any = None  # the whole field's right value, if there is only one


def find_mistakes(tool: "ToolDefinition") -> Iterator[Mistake]:
    yield from _credential_mistakes(tool)
    for name, binding in tool.bound.items():
        if is_reference(binding) and not is_source(binding):
            yield Mistake(f"bound.{name}", _reference_message(name, binding))
    names = _parameter_names(tool)
    if not tool.mcp and len(tool.endpoint_url) <= MAX_SOURCE:
        yield from _url_mistakes(tool.endpoint_url, names)
    if tool.request_template and tool.http_method != "GET":
        replace_in = placeholders.replace_in_body
        if tool.body_format == "xml":
            replace_in, names = placeholders.replace_in_xml, names.union(tool.body_secrets)
        yield from _template_mistakes("request_template", tool.request_template, replace_in, names)
    for field in ("response_template", "receipt_template", "confirmation_template"):
        for where, source in variants(getattr(tool, field), field).items():
            yield from _template_mistakes(where, source, placeholders.replace_in_text)


def is_reference(value: Any) -> bool:
    """Return whether a constant reads like a value that is meant to be looked up."""
    return isinstance(value, str) and bool(_REFERENCE.fullmatch(value.strip()[:300]))


def _reference_message(name: str, text: str) -> str:
    return (
        f"{name} would be sent as the fixed text “{text}”: it cannot be bound to another tool's "
        f"result or to a template. Let the model fill it, or bind it to one of "
        f'{", ".join([*SOURCES, "vars.NAME"])}. For a fixed text, write {{"constant": "…"}}.'
    )


def _parameter_names(tool: "ToolDefinition") -> set[str]:
    listed = (tool.parameters or {}).get("properties")
    names = {*tool.bound, *(each.name for each in tool.param_schema or ())}
    return names.union(
        listed if isinstance(listed, dict) else (), ["chatId"] * bool(tool.send_chat_id)
    )


def _credential_mistakes(tool: "ToolDefinition") -> Iterator[Mistake]:
    config = tool.auth_config
    token, key = config.get("token", "").strip(), config.get("key", "").strip()
    if len(token) > MAX_VALUE:
        return  # it is refused for its length
    if tool.auth_type == "bearer" and (found := _BEARER.fullmatch(token)):
        message = "The token begins with Bearer, which Deskhand adds itself. Give only the token."
        yield Mistake("auth_config.token", message, config | {"token": found[1]})
    elif tool.auth_type == "bearer" and (found := _OTHER_SCHEME.fullmatch(token)):
        yield Mistake(
            "auth_config.token",
            f"This would be sent as “Bearer {found[1]} …”. To send it as it is, "
            "use an API key with the name Authorization.",
        )
    prefix = f"{config.get('name', '').strip().lower()}: "
    if tool.auth_type == "api_key" and key.lower().startswith(prefix):
        message = "The key begins with its own name, which Deskhand adds itself. Give only the key."
        yield Mistake("auth_config.key", message, config | {"key": key[len(prefix) :]})


def _url_mistakes(url: str, names: Collection[str]) -> Iterator[Mistake]:
    found: dict[str, str] = {}

    def replace(written: str, name: str) -> str:
        if name not in names and _may_be_api_syntax(written, url):
            return written
        found[written] = name
        return as_liquid(name)

    fixed = placeholders.replace_in_url(url, replace)
    for written, name in found.items():
        if name not in names:
            yield Mistake(
                "endpoint_url",
                f"{written} would be sent as it stands. Add a parameter named {name} to fill it "
                "in. If you mean these very characters, put them between {% raw %} and "
                "{% endraw %}.",
            )
            return
    if found:
        yield Mistake("endpoint_url", _placeholder_message(found), fixed)


def _may_be_api_syntax(written: str, url: str) -> bool:
    """Return whether this may be like OData's `/$count`, `ids=[a]` or `query={orders}`."""
    if written[0] == "$" and "{" not in written:
        return not written.isupper()
    return f"{'=' if written[0] in '[:' else 'query='}{written}" in url


def _template_mistakes(
    field: str,
    source: str,
    replace_in: Callable[[str, Replace], str],
    names: Collection[str] | None = None,
) -> Iterator[Mistake]:
    found: dict[str, str] = {}

    def replace(written: str, name: str) -> str:
        if names is not None and name not in names:
            return written
        found[written] = name
        return as_liquid(name)

    fixed = replace_in(source, replace)
    if found:
        yield Mistake(field, _placeholder_message(found), fixed)


def _placeholder_message(found: dict[str, str]) -> str:
    written, name = next(iter(found.items()))
    return f"{written} is not filled in, but stays as it is. Write {as_liquid(name)} in its place."
