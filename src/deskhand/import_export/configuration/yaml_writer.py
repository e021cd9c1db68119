"""Writes readable YAML: indented lists, blocks for long text, quotes around ambiguous values."""

import re
from typing import Any

import yaml

_WIDTH = 96
_NUMBER_LIKE = re.compile(r"[-+.]?\d[\w.+-]*")
# Readers take these for line breaks, and would change them.
_UNICODE_BREAKS = re.compile("[\x85\u2028\u2029]")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    style = None
    if _UNICODE_BREAKS.search(text) or _NUMBER_LIKE.fullmatch(text):
        style = '"'
    elif "\n" in text:
        style = "|"
    elif len(text) > _WIDTH:
        style = ">"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _represent_text)


def to_yaml(value: Any) -> str:
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=_WIDTH)
