"""Compiles a tool's lookups, rules and other expressions, and refuses what could never work."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from deskhand.base.errors import Invalid, errors_in_field
from deskhand.tools.fields.rules import Consequence, Lookup, Rule
from deskhand.tools.fields.safety import CONTACT_FIELDS, SafetyFields, bound_sources
from deskhand.tools.rules.expression import Expression
from deskhand.tools.rules.parser import Names, Path
from deskhand.tools.templates import TextTemplate
from deskhand.tools.templates.confirmation import ConfirmationTemplate
from deskhand.tools.templates.localized import LocalizedTemplate

RESPONSE_NAMES: Names = {"response": None, "status": ()}


@dataclass(frozen=True)
class CompiledLookup:
    name: str
    tool: str
    each: Expression | None
    arguments: dict[str, Expression]


@dataclass(frozen=True)
class CompiledRule:
    require: Expression
    message: TextTemplate
    otherwise: Consequence

    @property
    def is_on_response(self) -> bool:
        return not self.require.names.isdisjoint(RESPONSE_NAMES)


@dataclass(frozen=True)
class CompiledRules:
    lookups: tuple[CompiledLookup, ...] = ()
    rules: tuple[CompiledRule, ...] = ()
    confirmation: LocalizedTemplate | None = None
    success_when: Expression | None = None
    remember: dict[str, Expression] = field(default_factory=dict)
    needed: tuple[Path, ...] = ()  # variables and proofs without which no call can pass

    @property
    def read_response(self) -> bool:
        """Whether a rule or a variable waits for the call's response."""
        return bool(self.remember) or any(rule.is_on_response for rule in self.rules)


def scope_names(fields: SafetyFields, parameters: Collection[str]) -> Names:
    """Return the names that a tool's rules and its confirmation see."""
    own = {"arguments": parameters, "vars": None, "contact": CONTACT_FIELDS}
    return own | {"channel": (), "now": ()} | dict.fromkeys(fields.lookups)


def compile_rules(fields: SafetyFields, parameters: Collection[str], writes: bool) -> CompiledRules:
    names = scope_names(fields, parameters)
    after = {**names, **RESPONSE_NAMES}
    lookups = tuple(_compile_lookups(fields.lookups, names))
    rules = tuple(
        _compile_rule(f"rules.{index}", rule, after, fields, writes)
        for index, rule in enumerate(fields.rules)
    )
    confirmation = success_when = None
    if fields.confirmation_template:
        confirmation = LocalizedTemplate(
            fields.confirmation_template, "confirmation_template", names, ConfirmationTemplate
        )
    if fields.success_when:
        success_when = _compile("success_when", fields.success_when, after)
    remember = {
        name: _compile(f"remember.{name}", source, after)
        for name, source in fields.remember.items()
    }
    return CompiledRules(
        lookups, rules, confirmation, success_when, remember, _needed(fields, rules)
    )


def _compile(where: str, source: str, names: Names) -> Expression:
    with errors_in_field(where):
        return Expression(source, names)


def _compile_lookups(lookups: dict[str, Lookup], names: Names) -> Iterator[CompiledLookup]:
    later = set(lookups)
    for name, lookup in lookups.items():
        where, with_item = f"lookups.{name}", {**names, "item": None} if lookup.each else names
        each = _compile(f"{where}.each", lookup.each, names) if lookup.each else None
        arguments = {
            parameter: _compile(f"{where}.arguments.{parameter}", source, with_item)
            for parameter, source in lookup.arguments.items()
        }
        parts = {"each": each} | {f"arguments.{key}": value for key, value in arguments.items()}
        for part, expression in parts.items():
            for reference in expression.references if expression else ():
                if reference.path[0] in later:
                    raise Invalid(
                        f"“{reference.path[0]}” at {reference.position} is not looked up yet. "
                        "A lookup can only use those above it, so that there is no cycle.",
                        field=f"{where}.{part}",
                    )
        later.remove(name)
        yield CompiledLookup(name, lookup.tool, each, arguments)


def _compile_rule(
    where: str, rule: Rule, names: Names, fields: SafetyFields, writes: bool
) -> CompiledRule:
    require = _compile(f"{where}.require", rule.require, names)
    with errors_in_field(f"{where}.message"):
        # The model reads it, so it can show nothing but what the model gave.
        message = TextTemplate(rule.message, ["arguments"])
    compiled = CompiledRule(require, message, rule.otherwise)
    if compiled.is_on_response and writes:
        first = next(each for each in require.references if each.path[0] in RESPONSE_NAMES)
        raise Invalid(
            f"“{first.path[0]}” at {first.position} comes too late for a rule, as this tool has "
            "then changed something. Use a lookup.",
            field=f"{where}.require",
        )
    if rule.otherwise == "staff" and (compiled.is_on_response or fields.trigger != "model"):
        raise Invalid(
            "Staff cannot approve a response, or a tool that runs by itself.",
            field=f"{where}.otherwise",
        )
    return compiled


def _needed(fields: SafetyFields, rules: tuple[CompiledRule, ...]) -> tuple[Path, ...]:
    bound = [tuple(source.split(".")) for source in bound_sources(fields.bound).values()]
    read = [
        reference.path[:2]
        for rule in rules
        for reference in rule.require.references
        if reference.is_certain and reference.path[0] in ("vars", "contact")
    ]
    return tuple(dict.fromkeys([*bound, *read]))
