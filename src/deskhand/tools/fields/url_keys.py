"""Finds credentials in a URL's query, so that they can be stored encrypted.

The URL keeps `***` in each one's place. Putting them back gives the very text that was entered.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

MASK = "***"
# A query's name=value pair. A value that runs into {{ ... }} does not match.
_PAIR = re.compile(r"(?:(?<=[?&])|(?<=%\}))([\w.%\[\]-]+)=([^&#{\s]+)(?=[&#\s]|\{%|$)")
_KEY_NAME = re.compile(
    r"(x|.*api|.*auth|access|app|application|client|consumer|licen[cs]e|private|secret|subscription"
    r"|user|ws)key|(?!.*(page|next|sync)).*token|.*(secret|passwor[dt]|passwd|signature)"
    r"|pass|pwd?|kennwort|sig|jwt|appid|accessid"
)
_AMBIGUOUS_NAME = re.compile(r"k|key|auth|authorization")
_KEY_IF_RANDOM = re.compile(r".*(key|hash|auth|credentials?)|(access|api|auth)?code")
_RANDOM = re.compile(r"(?=.*(\d|[a-z][A-Z]))(?=.*[A-Za-z]).{16,}")
_VENDOR_KEY = re.compile(r"([sr]k[_-]|gh[pos]_|xox[abp]-|AIza|glpat-|shpat_)[\w-]{8,}")
_WORD = re.compile(r"[A-Za-z][a-z]{0,11}([_.-][a-z]{1,12})?|\d{1,7}|[A-Z]+-\d+")


def mask_keys(url: str, known: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """Return the URL with its keys masked, and the keys. `known` has those of earlier masks."""
    keys = {}

    def mask(label: str, name: str, value: str) -> str:
        if label not in known and not is_key(name, value):
            return value
        keys[label] = known.get(label, "") if value == MASK else value
        return MASK

    return _replace_values(url, mask), keys


def unmask_keys(url: str, keys: Mapping[str, str]) -> str:
    return _replace_values(url, lambda label, _, value: keys.get(label) or value)


def query_names(labels: Iterable[str]) -> list[str]:
    """Return the query's names for these keys. The second `key` of a URL has the label `key#2`."""
    return [label.partition("#")[0] for label in labels]


def may_be_a_word(label: str, value: str) -> bool:
    """Return whether a supposed key may be a plain word, as in `key=opening_hours`."""
    is_ticker = label.lower() == "token" and re.fullmatch(r"[A-Z]{2,5}", value)
    return bool(is_ticker or (_AMBIGUOUS_NAME.fullmatch(label.lower()) and _WORD.fullmatch(value)))


def is_key(name: str, value: str) -> bool:
    plain = re.sub(r"[^a-z]|v\d+$", "", name.lower())
    if _KEY_NAME.fullmatch(plain) or _AMBIGUOUS_NAME.fullmatch(plain) or is_vendor_key(value):
        return True
    return bool(_KEY_IF_RANDOM.fullmatch(plain) and looks_random(value))


def is_vendor_key(value: str) -> bool:
    return bool(_VENDOR_KEY.fullmatch(value))


def looks_random(value: str) -> bool:
    return bool(_RANDOM.fullmatch(value))


def _replace_values(url: str, value_for: Callable[[str, str, str], str]) -> str:
    seen: Counter[str] = Counter()

    def pair(found: re.Match[str]) -> str:
        name, value = found.groups()
        seen[name] += 1
        label = name if seen[name] == 1 else f"{name}#{seen[name]}"
        return f"{name}={value_for(label, name, value)}"

    start = url.find("?")
    return url if start < 0 else url[:start] + _PAIR.sub(pair, url[start:])
