"""Checks what a tool's rules expect of the account's other tools: lookups, and variables."""

from collections.abc import Iterator, Mapping

from deskhand.base.errors import Invalid
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.rules.judge import MAX_NESTING
from deskhand.tools.rules.lookups import can_be_looked_up, unusable_lookup


def check_lookups(tool: ReadyTool, others: Mapping[str, ReadyTool]) -> None:
    """Refuse a lookup that could never be made. `others` are the account's tools, by slug."""
    tools = {**others, tool.slug: tool}
    for name, lookup in tool.definition.lookups.items():
        where = f"lookups.{name}"
        if (target := tools.get(lookup.tool)) is None:
            slugs = ", ".join(slug for slug, each in others.items() if can_be_looked_up(each))
            raise Invalid(
                f"There is no tool named {lookup.tool}. These can be looked up: {slugs or '-'}.",
                field=f"{where}.tool",
            )
        _check_chain((tool.slug, lookup.tool), tools, f"{where}.tool", set())
        if not can_be_looked_up(target):
            raise Invalid(unusable_lookup(name, lookup.tool), field=f"{where}.tool")
        schema = target.compiled.schema
        if parameter := next((p for p in lookup.arguments if p not in schema["properties"]), None):
            raise Invalid(
                f"{lookup.tool} takes no value for {parameter}. "
                f"These exist: {', '.join(schema['properties']) or '-'}.",
                field=f"{where}.arguments.{parameter}",
            )
        for parameter in schema.get("required", ()):
            if parameter not in lookup.arguments:
                message = f"{lookup.tool} needs a value for {parameter}."
                raise Invalid(message, field=f"{where}.arguments")


def _check_chain(
    chain: tuple[str, ...], tools: Mapping[str, ReadyTool], where: str, seen: set[tuple[str, int]]
) -> None:
    """Follow the lookups of a tool that is looked up, since its rules are judged as well."""
    if chain[-1] in chain[:-1]:
        raise Invalid(
            f"These lookups form a cycle: {' → '.join(chain)}. To check what a read returns, "
            "give it a rule on response.",
            field=where,
        )
    if len(chain) > MAX_NESTING + 1:
        raise Invalid(f"Lookups can be nested at most {MAX_NESTING} levels deep.", field=where)
    if chain[-1] in tools and (place := (chain[-1], len(chain))) not in seen:
        seen.add(place)
        for lookup in tools[chain[-1]].definition.lookups.values():
            _check_chain((*chain, lookup.tool), tools, where, seen)


def reference_warnings(tool: ReadyTool, tools: Mapping[str, ReadyTool]) -> Iterator[str]:
    """Yield a warning for each reason why the other tools, as they are now, stop this one."""
    for name, lookup in tool.definition.lookups.items():
        target = tools.get(lookup.tool)
        if not (target and target.definition.enabled and can_be_looked_up(target)):
            yield unusable_lookup(name, lookup.tool)
    for root, *steps in tool.compiled.rules.needed:
        if root == "vars" and steps:
            enabled = (each.definition for each in tools.values() if each.definition.enabled)
            if not any(steps[0] in each.remember for each in enabled):
                yield (
                    f"No tool remembers the variable {steps[0]}, so calls are refused unless "
                    "the conversation was started with it."
                )
