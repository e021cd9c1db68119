"""Offers a request's tools in their portable form, and maps the reply's calls back.

The log, the rules and the backend know only a tool's own names. The model sees only the aliases.
"""

import re
from dataclasses import replace
from functools import lru_cache

from deskhand.llm.interface import (
    AssistantCalled,
    CallResult,
    HistoryItem,
    ModelCall,
    ModelReply,
    ModelRequest,
    ToolSpec,
)
from deskhand.llm.providers.schemas import PortableSchema, portable_schema

_ALIAS_NOTE = "{name} is the parameter {alias}."
_QUOTED = r"(?<=['.])({names})(?=['.])"  # as the server quotes a name, or a path of names


@lru_cache(maxsize=2048)
def _make_portable(tool: ToolSpec) -> tuple[ToolSpec, PortableSchema]:
    schema = portable_schema(tool.parameters)
    description = "\n".join([tool.description, *schema.hints])
    return replace(tool, description=description, parameters=schema.offered), schema


class PortableRequest:
    """`request` is what a provider is sent, and `restore` converts its reply."""

    def __init__(self, original: ModelRequest) -> None:
        tools, self._renamed = [], {}
        for tool in original.tools:
            offered, schema = _make_portable(tool)
            tools.append(offered)
            if schema.aliases:
                self._renamed[tool.name] = schema
        history = list(map(self._convert, original.history)) if self._renamed else original.history
        self.request = replace(original, tools=tools, history=history)

    def restore(self, reply: ModelReply) -> ModelReply:
        if not self._renamed:
            return reply
        return replace(reply, calls=tuple(self._rename(call, back=True) for call in reply.calls))

    def _convert(self, item: HistoryItem) -> HistoryItem:
        if not isinstance(item, AssistantCalled):
            return item
        calls = tuple(self._rename(call, back=False) for call in item.calls)
        return replace(item, calls=calls, results=tuple(map(self._reword, item.results)))

    def _rename(self, call: ModelCall, *, back: bool) -> ModelCall:
        if not (schema := self._renamed.get(call.tool)) or isinstance(call.arguments, str):
            return call
        rename = schema.to_original if back else schema.to_offered
        return replace(call, arguments=rename(call.arguments))

    def _reword(self, result: CallResult) -> CallResult:
        """Use the aliases in the server's own refusals. A backend's words get a note instead."""
        if result.outcome == "ok" or not (schema := self._renamed.get(result.tool)):
            return result
        text, aliases = result.text, {name: alias for name, alias in schema.aliases.items() if name}
        if aliases and result.outcome in ("invalid", "refused"):
            names = "|".join(map(re.escape, sorted(aliases, key=len, reverse=True)))
            text = re.sub(_QUOTED.format(names=names), lambda found: aliases[found[0]], text)
        notes = [_ALIAS_NOTE.format(name=n, alias=a) for n, a in aliases.items() if n in text]
        return replace(result, text="\n".join([text, *notes]))
