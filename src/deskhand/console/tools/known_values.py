"""Collects what the editor knows of the values that a tool's rules can read.

From that come the fields to choose in a rule, and the samples that "Try it out" asks for.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import sqlalchemy as sa
from starlette.datastructures import QueryParams

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.base.secrets import Vault
from deskhand.console.shell.forms import fields_under
from deskhand.console.tools.form import form_bindings, read_source
from deskhand.console.tools.parameter_table import ParameterTable
from deskhand.tools import store
from deskhand.tools.compiled import StoredTool
from deskhand.tools.editor.rule_fields import (
    RuleField,
    fields_of_schema,
    fields_of_value,
    latest_responses,
    remembered_samples,
)
from deskhand.tools.fields.safety import bound_sources

_ALWAYS_THERE = (
    RuleField("contact.verified", "bool"),
    *(RuleField(f"contact.{name}", "string") for name in ("email", "phone", "identifier", "name")),
    RuleField("channel", "string", "widget"),
    RuleField("now", "date"),
)
_OF_CONVERSATION = re.compile(
    r"""(?<![\w."'])(?:channel\b|contact\.(?:verified|email|phone|identifier|name)\b"""
    r"""|(vars|contact\.attributes)(?:\.(\w+)|\[["']([\w-]+)["']\]))"""
)
_EXPRESSION_CONTROL = re.compile(
    r"(lookups|rules|remember):[^.]+\.(each|arguments\..*|require|value)"
    r"|(confirmation|receipt)_template(@\w+)?|success_when"
)


@dataclass(frozen=True)
class KnownValues:
    form: QueryParams
    tools: dict[str, StoredTool]  # the account's, by slug
    responses: JsonObject  # the latest of the tools that matter here, by slug
    variables: JsonObject  # those that tools remember, each with a sample or None

    @classmethod
    def load(cls, conn: sa.Connection, vault: Vault, account_id: int, form: QueryParams) -> Self:
        tools = {each.slug: each for each in store.all_tools(conn, vault, account_id)}
        slugs, own_id = _looked_up_slugs(form), form.get("tool_id")
        wanted = [
            each
            for each in tools.values()
            if each.definition.remember or each.slug in slugs or str(each.id) == own_id
        ]
        responses = latest_responses(conn, account_id, wanted)
        return cls(form, tools, responses, remembered_samples(tools.values(), responses))

    def fields(self, table: ParameterTable) -> JsonObject:
        """Return the fields to choose from, as `static/fields.js` reads them."""
        bound: JsonObject = {each.name: {} for each in form_bindings(self.form, table)}
        schema = {"properties": bound | table.schema.get("properties", {})}
        named = _paths_in(text for tool in self.tools.values() for text in _texts_of(tool))
        typed = self._typed_under("vars.")
        variables = dict.fromkeys(_names_under("vars.", named)) | self.variables | typed
        attributes = dict.fromkeys(_names_under("contact.attributes.", named))
        attributes |= self._typed_under("contact.attributes.")
        fields = [
            *fields_of_schema(schema, "arguments"),
            *fields_of_value(variables, "vars"),
            *_ALWAYS_THERE,
            *fields_of_value(attributes, "contact.attributes"),
        ]
        responses = {slug: self.responses.get(slug) for slug in _looked_up_slugs(self.form)}
        for tool in self.tools.values():
            if str(tool.id) == self.form.get("tool_id"):
                responses[""] = self.responses.get(tool.slug)
        return {"fields": list(map(vars, fields)), "responses": fields_by_tool(responses)}

    def needed_samples(self, table: ParameterTable) -> list[str]:
        """Return what the tool and its lookups read of a conversation, such as `vars.plan`."""
        form = self.form
        texts = [text for name, text in form.items() if _EXPRESSION_CONTROL.fullmatch(name)]
        for tool in self._looked_up_tools():
            texts += _texts_of(tool)
            texts += ["contact.email"] * tool.definition.requires_verified  # giving one verifies
        # A bound parameter has a sample of its own, which also stands for its source.
        bound = {read_source(form, each.key) for each in form_bindings(form, table)}
        return [path for path in _paths_in(texts) if path not in bound]

    def samples(self, table: ParameterTable) -> JsonObject:
        """Return a test's `variables`, `contact` and `channel` as the form gives them."""
        typed = fields_under("given.", self.form)
        given = {path: typed[path] for path in self.needed_samples(table) if path in typed}
        details: JsonObject = {
            name: given[f"contact.{name}"]
            for name in ("email", "phone", "identifier", "name")
            if f"contact.{name}" in given
        }
        if attributes := self._typed_under("contact.attributes."):
            details["attributes"] = attributes
        contact = details and {"verified": True, **details}
        if "contact.verified" in given:
            is_verified = given["contact.verified"] == "true"
            contact = {"verified": is_verified, **(details if is_verified else {})}
        return {
            "variables": self._typed_under("vars."),
            "contact": contact or None,
            "channel": given.get("channel", "api"),
        }

    def parse_sample(self, path: str, text: str) -> Any:
        """Return a typed sample as JSON, unless it is none, or the variable is known as text."""
        known = self.variables.get(path.removeprefix("vars.")) if path.startswith("vars.") else None
        with suppress(Invalid):
            if isinstance(value := parse_json(text), str) or not isinstance(known, str):
                return value
        return text

    def _typed_under(self, prefix: str) -> JsonObject:
        typed = fields_under(f"given.{prefix}", self.form)
        return {name: self.parse_sample(prefix + name, text) for name, text in typed.items()}

    def _looked_up_tools(self) -> Iterator[StoredTool]:
        """Yield the tools that the form looks up, and those that they look up in turn."""
        slugs = _looked_up_slugs(self.form)
        for slug in slugs:  # it grows on the way
            if tool := self.tools.get(slug):
                yield tool
                nested = dict.fromkeys(each.tool for each in tool.definition.lookups.values())
                slugs += [each for each in nested if each not in slugs]


def fields_by_tool(responses: Mapping[str, Any]) -> JsonObject:
    """Return the fields of each tool's response, by its slug. The edited tool's slug is empty."""
    known = {slug: response for slug, response in responses.items() if response is not None}
    return {slug: list(map(vars, fields_of_value(response))) for slug, response in known.items()}


def _looked_up_slugs(form: QueryParams) -> list[str]:
    return [slug for name, slug in form.items() if re.fullmatch(r"lookups:[^.]+\.tool", name)]


def _texts_of(tool: StoredTool) -> Iterator[str]:
    """Yield the texts by which a tool reads the conversation before its call."""
    own = tool.definition
    for source in bound_sources(own.bound).values():
        parent, _, name = source.rpartition(".")
        yield f'{parent}["{name}"]' if "-" in name else source
    yield from (rule.require for rule in own.rules)
    for lookup in own.lookups.values():
        yield from (lookup.each or "", *lookup.arguments.values())


def _paths_in(texts: Iterable[str]) -> list[str]:
    """Find the paths by their spelling, since an expression that is half typed cannot be parsed."""
    matches = (found for text in texts for found in _OF_CONVERSATION.finditer(text))
    return list(dict.fromkeys(f"{m[1]}.{m[2] or m[3]}" if m[1] else m[0] for m in matches))


def _names_under(prefix: str, paths: Iterable[str]) -> list[str]:
    return [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]
