"""Tells what each field of a query or body is: a credential, a fixed value or a parameter."""

import re
from collections.abc import Collection
from typing import Any

from deskhand.base.jsontext import JsonObject
from deskhand.tools import url_keys

_VARIABLE = re.compile(
    r"\$\{?[A-Za-z_]\w*\}?|\$\(.*|%[A-Za-z_]\w+%|<.*>|\{\{?[^\"{}]*\}\}?|\[[\w -]+\]"
)
_NO_REAL_KEY = re.compile(
    r"(?i:your|(insert|replace)[-_ ]|.*[-_]here$|x{3,}$|.*[-_]x{4,}$|api[-_]?(key|token)$)"
    r"|([A-Z]+_)*(KEY|TOKEN|SECRET|PASSWORD|ID)$|.*([*•.]{3}|…)|$"
)
_ACCOUNT = re.compile(r"(client|app|application|api|partner|merchant)(id|user|username|login)")
_USER = re.compile(r"user|username|login")
_SELECTOR = re.compile(
    r"action|act|aktion|do|op|operation|operationname|cmd|command|function|func|fn|controller"
    r"|endpoint|wsfunction|restroute|wcapi|jsonrpc|granttype|apiversion"
)
# In a body, these are as often the customer's choice.
_SELECTOR_IN_QUERY = re.compile(
    r"method|module|route|r|task|option|view|format|output|alt|mode|version|resource"
)
_TOKEN = re.compile(r"[\w./:-]{1,80}")
_GRAPHQL = re.compile(r"\s*(\{|(query|mutation)\b[^{]*\{)\s*\w")
_PAGING = re.compile(r"limit|offset|page|perpage|pagesize|cursor|pagetoken|sort|sortby|orderby")
_TRACKING = re.compile(r"_|utm_\w+|gclid|fbclid|_ga|_gl")


def is_variable(sample: Any) -> bool:
    """Return whether a sample only holds a value's place, as `$ZIP` and `<zip>` do."""
    return isinstance(sample, str) and bool(_VARIABLE.fullmatch(sample))


def real_key(sample: str) -> str:
    """Return a credential, or "" for a placeholder such as `$TOKEN` or `YOUR_KEY`."""
    return "" if is_variable(sample) or _NO_REAL_KEY.match(sample[:500]) else sample


def take_credentials(fields: JsonObject, prefix: str = "") -> dict[str, str]:
    """Take the credentials out of `fields`. One inside an object is named as in `auth[token]`."""
    texts = {name: str(each) for name, each in fields.items() if type(each) in (str, int)}
    names = {name for name, text in texts.items() if _is_credential(name, text, fields)}
    has_password = any("pass" in name.lower() for name in names)
    for name in texts if names else ():
        if _ACCOUNT.fullmatch(_plain(name)) or (has_password and _USER.fullmatch(_plain(name))):
            names.add(name)
    found = {}
    for name, sample in list(fields.items()):
        label = f"{prefix}[{name}]" if prefix else name
        if name in names:
            found[label] = real_key(texts[name])
        elif isinstance(sample, dict) and (inner := take_credentials(sample, label)):
            found |= inner
        else:
            continue
        if name in names or not sample:
            del fields[name]
    return found


def _is_credential(name: str, text: str, siblings: Collection[str]) -> bool:
    if name == "key" and "value" in siblings:
        return False
    return url_keys.is_key(name.rpartition("[")[2] or name, text)


def is_fixed(name: str, fields: JsonObject, *, in_query: bool) -> bool:
    """Return whether a field chooses what the API does, so that the model must not set it."""
    sample, plain = fields[name], _plain(name)
    if not isinstance(sample, str):
        return False
    if plain == "query":
        return bool(_GRAPHQL.match(sample)) and not (in_query and is_variable(sample))
    is_rpc = plain == "method" and bool({"jsonrpc", "params"} & fields.keys())
    is_selector = _SELECTOR.fullmatch(plain) or (in_query and _SELECTOR_IN_QUERY.fullmatch(plain))
    return bool((is_selector or is_rpc) and _TOKEN.fullmatch(sample))


def is_optional(name: str, sample: Any) -> bool:
    return sample == "" or bool(_PAGING.fullmatch(_plain(name)))


def is_tracking(name: str) -> bool:
    return bool(_TRACKING.fullmatch(name))


def _plain(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.rpartition("[")[2].lower())
