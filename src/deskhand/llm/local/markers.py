"""Keeps text from being read as the markers that frame a chat's turns."""

import re
from typing import Any

_BREAK = "\u200b"  # invisible, and it keeps the tokenizer from matching a marker
_COMMON = r"<[|｜][^<>\s]{1,60}>|</?s>"
_IN_TEMPLATE = re.compile(r"</?[A-Za-z_:]{1,40}\|?>|\[/?[A-Z_]{2,40}\]")


class Markers:
    def __init__(self, chat_template: str) -> None:
        own = sorted(set(_IN_TEMPLATE.findall(chat_template)))
        self._pattern = re.compile("|".join([_COMMON, *map(re.escape, own)]))

    def defuse(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._pattern.sub(lambda found: found[0][0] + _BREAK + found[0][1:], value)
        if isinstance(value, dict):
            return {key: self.defuse(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.defuse(item) for item in value]
        return value


def restore(text: str) -> str:
    """A value that the model copied must reach a tool as the customer typed it."""
    return text.replace(f"<{_BREAK}", "<").replace(f"[{_BREAK}", "[")
