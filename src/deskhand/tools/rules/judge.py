"""Judges a call by its tool's rules: fetches the lookups, evaluates, and words the confirmation.

It fails closed. Whatever goes wrong on the way becomes the ruling's objection.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from functools import partial
from itertools import starmap
from typing import Any, TypeVar

from deskhand.base import clock
from deskhand.base.jsontext import JsonObject, compact_json, named_leaves
from deskhand.conversations import variables
from deskhand.language.localized import variants
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.http.outcome import is_bare_no, mentions_failure
from deskhand.tools.http.response_text import parse_body
from deskhand.tools.interface import CallContext, Result, Tool
from deskhand.tools.rules.compiled import (
    RESPONSE_NAMES,
    CompiledLookup,
    CompiledRule,
    CompiledRules,
)
from deskhand.tools.rules.expression import Expression, RuleError, Scope
from deskhand.tools.rules.lookups import (
    Fetched,
    Fetcher,
    build_arguments,
    can_be_looked_up,
    find_failure_in_body,
    is_not_found_text,
    unusable_lookup,
)
from deskhand.tools.rules.ruling import (
    LookupFailed,
    RuleBroken,
    RuleVerdict,
    Ruling,
    lacks,
)
from deskhand.tools.templates import RenderError
from deskhand.tools.templates.confirmation import Gap, on_one_line
from deskhand.tools.templates.localized import LocalizedTemplate

T = TypeVar("T")

LOOKUP_SECONDS = 45
MAX_CONFIRMATION = 8_000
MAX_NESTING = 5
_AT_ONCE = 8
_MAX_BORROWED_VERDICTS = 10
_NO_RECORDS = ("arguments", "vars", "contact", "channel", "now")
_SAID_NO = "The response reads as a no. If it is a success, give the tool a condition for that."


def build_scope(
    sources: JsonObject,
    arguments: JsonObject,
    channel: str,
    zone: tzinfo,
    language: str | None = None,
) -> Scope:
    """Return the scope of a call before its lookups. `sources` come from `binding_sources`."""
    values = {**sources, "arguments": arguments, "channel": channel, "now": clock.now()}
    return Scope(values, zone, language)


async def judge_call(
    tool: Tool, scope: Scope, lookup_tools: Mapping[str, Tool], context: CallContext
) -> Ruling:
    """Judge a call that is about to be made, on facts that are fetched now."""
    fetcher = Fetcher(context)
    try:
        async with asyncio.timeout(LOOKUP_SECONDS):
            ruling = await _Judge(lookup_tools, fetcher).judge(tool, scope, MAX_NESTING)
    except TimeoutError:
        too_slow = LookupFailed(f"The lookups took longer than {LOOKUP_SECONDS} seconds.")
        ruling = Ruling(scope, objection=too_slow)
    ruling = replace(ruling, lookups=fetcher.traces)
    if (template := tool.policy.rules.confirmation) and not ruling.objection:
        return await asyncio.to_thread(_add_confirmation, template, ruling)
    return ruling


def judge_result(tool: Tool | ReadyTool, ruling: Ruling, result: Result) -> Ruling:
    """Add the verdicts of the rules on the response and, if they hold, the values to remember."""
    if ruling.scope is None or result.outcome != "ok":
        return ruling
    response, arguments = parse_body(result.body or ""), ruling.scope.values["arguments"]
    scope = ruling.scope.with_values(response=response, status=result.status)
    ruling = _judge_response(tool, scope, ruling)
    failed = (
        None
        if tool.spec.writes
        else find_failure_in_body(tool.spec.name, tool, arguments, response)
    )
    if ruling.objection:
        is_unjudged = failed and not isinstance(ruling.objection, RuleBroken)
        return replace(ruling, objection=failed) if is_unjudged else ruling
    if not (rules := tool.policy.rules).remember:
        return ruling
    remembered, error = _remember(rules, scope, result, is_error=bool(failed))
    return replace(ruling, remembered=remembered, remember_error=error)


def _remember(
    rules: CompiledRules, scope: Scope, result: Result, *, is_error: bool
) -> tuple[JsonObject, str | None]:
    """Return the values to remember, and why one is unset. A no in a 2xx must identify nobody."""
    response, arguments = scope.values["response"], scope.values["arguments"]
    remembered, error = dict.fromkeys(rules.remember), None
    may_say_no = bool((result.body or "").strip()) and not rules.success_when
    has_error = is_not_found_text(response) or mentions_failure(arguments, response)
    if is_error or (may_say_no and has_error):
        return remembered, _SAID_NO
    is_no = may_say_no and is_bare_no(arguments, response)
    for name, expression in rules.remember.items():
        try:
            value = expression.value(scope)
            if is_no and _is_mere_claim(expression, value, arguments):
                raise RuleError(_SAID_NO)
            if variables.is_too_large(value):
                raise RuleError(f"A variable can hold at most {variables.MAX_VALUE} characters.")
            remembered[name] = value
        except RuleError as failure:
            error = error or failure.message
    return remembered, error


def _is_mere_claim(expression: Expression, value: Any, arguments: JsonObject) -> bool:
    """Return whether a value rests on the call, and not on something that the response adds."""
    given = {str(leaf).lower() for _, leaf in named_leaves(arguments) if not isinstance(leaf, bool)}
    names = expression.names
    return "arguments" in names or names.isdisjoint(RESPONSE_NAMES) or str(value).lower() in given


def _judge_response(tool: Tool | ReadyTool, scope: Scope, ruling: Ruling) -> Ruling:
    rules = (rule for rule in tool.policy.rules.rules if rule.is_on_response)
    judged = _evaluate(tool, rules, scope)
    verdicts = ruling.verdicts + judged.verdicts
    return replace(ruling, verdicts=verdicts, objection=ruling.objection or judged.objection)


def _evaluate(tool: Tool | ReadyTool, rules: Iterable[CompiledRule], scope: Scope) -> Ruling:
    """Evaluate each rule. A refusal outweighs a handoff, and that outweighs staff's approval.

    Only the first refusal counts, since a later message could tell of another person's order.
    """
    verdicts, refusals, handoffs, reasons = [], list[RuleError](), list[RuleError](), []
    given = {"arguments": tool.policy.without_bound(scope.values["arguments"])}
    for rule in rules:
        require, values = rule.require.source, rule.require.values_read(scope)
        verdict = RuleVerdict(
            tool.spec.name, require, "held", rule.otherwise, rule.message.source, values
        )
        try:
            if not rule.require.holds(scope):
                message = _render(rule.message.render, given).strip()
                verdict = replace(verdict, verdict="broken", message=message)
                if rule.otherwise == "staff":
                    reasons.append(message or require)
                elif rule.otherwise == "handoff":
                    handoffs.append(RuleBroken(message, hands_off=True))
                else:
                    refusals.append(_describe_refusal(rule, message, scope))
        except RuleError as error:
            verdict = replace(verdict, verdict="error", error=error.message)
            refusals.append(error)
        verdicts.append(verdict)
    objection = next(iter(refusals + handoffs), None)
    return Ruling(scope, tuple(verdicts), objection=objection, staff_reasons=tuple(reasons))


def _describe_refusal(rule: CompiledRule, message: str, scope: Scope) -> RuleBroken:
    paths = (each.path[:2] for each in rule.require.references if each.path[0] == "vars")
    unset = next((path for path in paths if path[1:] and path[1] not in scope.values["vars"]), ())
    fields = {each.path[1:] for each in rule.require.references if each.path[0] not in _NO_RECORDS}
    return RuleBroken(message, unset, fields=frozenset(fields))


def _add_confirmation(template: LocalizedTemplate, ruling: Ruling) -> Ruling:
    """Render the confirmation. One with a gap is an objection, as nobody can consent to that."""
    assert ruling.scope
    values = {k: v for k, v in ruling.scope.for_templates().items() if k in template.variables}
    try:
        text = _render(partial(template.render, assistants_language=ruling.scope.language), values)
        lengths = [len(each) for each in variants(text).values()] or [0]
        if min(lengths) == 0 or max(lengths) > MAX_CONFIRMATION:
            raise RuleError(f"A confirmation must have 1 to {MAX_CONFIRMATION} characters.")
    except RuleError as error:
        return replace(ruling, objection=error)
    return replace(ruling, confirmation=text)


def _render(render: Callable[[JsonObject], T], values: JsonObject) -> T:
    try:
        return render(_normalize(values))
    except Gap as gap:
        if gap.is_missing:
            raise lacks(tuple(gap.where.split("."))) from None
        raise RuleError(f"The filter {gap.where} got a value of the wrong type.") from None
    except RenderError as error:
        # Its reason may quote a value.
        raise RuleError(f"{error.message.partition(':')[0]}.") from None


def _normalize(value: Any) -> Any:
    """Put each text on one line, and write 100.0 as 100."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, dict):
        return {name: _normalize(child) for name, child in value.items()}
    if isinstance(value, list):
        return [_normalize(child) for child in value]
    return on_one_line(value) if isinstance(value, str) else value


@dataclass
class _Findings:
    """What the lookups for one tool's rules have turned up, beside their values."""

    failure: RuleError | None = None  # the first lookup that failed
    borrowed: list[Ruling] = field(default_factory=list)  # by the looked-up tools' own rules


@dataclass(frozen=True)
class _Judge:
    """Judges a tool by its rules, and each tool that it looks up by that one's rules too."""

    tools: Mapping[str, Tool]
    fetcher: Fetcher

    async def judge(self, tool: Tool, scope: Scope, levels_left: int) -> Ruling:
        unmet = _find_unmet_need(tool, scope)
        found, stop = _Findings(), unmet
        for lookup in tool.policy.rules.lookups:
            try:
                value = stop or await self._look_up(lookup, scope, found, levels_left)
            except RuleError as error:
                value = error
                if not error.lacks_argument:  # the model may leave out an optional one
                    stop, found.failure = error, found.failure or error
            scope = scope.with_values(**{lookup.name: value})
        before = [rule for rule in tool.policy.rules.rules if not rule.is_on_response]
        own = await asyncio.to_thread(_evaluate, tool, before, scope) if before else Ruling(scope)
        not_held = [v for each in found.borrowed for v in each.verdicts if v.verdict != "held"]
        return replace(
            own,
            verdicts=(*own.verdicts, *not_held[:_MAX_BORROWED_VERDICTS]),
            objection=_choose_objection(own.objection, unmet, found),
        )

    async def _look_up(
        self, lookup: CompiledLookup, scope: Scope, found: _Findings, levels_left: int
    ) -> Any:
        tool = self.tools.get(lookup.tool)
        if tool is None or not can_be_looked_up(tool):
            raise LookupFailed(unusable_lookup(lookup.name, lookup.tool))
        if not levels_left:
            raise LookupFailed(f"Lookups can be nested at most {MAX_NESTING} levels deep.")
        wanted = await asyncio.to_thread(build_arguments, lookup, tool, scope)
        keys = [compact_json(arguments) for arguments in wanted]
        slots, fetched, errors = asyncio.Semaphore(_AT_ONCE), {}, list[RuleError]()

        async def read(key: str, arguments: JsonObject) -> None:
            async with slots:
                try:
                    if not errors:
                        own = scope.with_values(arguments=arguments)
                        fetched[key] = await self._read(lookup.name, tool, own, found, levels_left)
                except RuleError as error:
                    errors.append(error)

        await asyncio.gather(*starmap(read, dict(zip(keys, wanted, strict=True)).items()))
        if errors:
            raise errors[0]
        for key in (Counter(keys) - Counter(fetched.keys())).elements():
            self.fetcher.count(fetched[key])
        responses = [fetched[key].response for key in keys]
        return responses if lookup.each else responses[0]

    async def _read(
        self, name: str, tool: Tool, scope: Scope, found: _Findings, levels_left: int
    ) -> Fetched:
        """Call a tool for a lookup. Its own rules hold here too, so no tool can get round them."""
        ruling = await self.judge(tool, scope, levels_left - 1)
        if objection := ruling.objection or next(map(RuleBroken, ruling.staff_reasons), None):
            found.borrowed.append(replace(ruling, objection=objection))
            raise objection
        assert ruling.scope
        fetched = await self.fetcher.fetch(name, tool, ruling.scope)
        if failure := find_failure_in_body(name, tool, scope.values["arguments"], fetched.response):
            found.failure = found.failure or failure
        elif tool.policy.rules.rules:
            after = ruling.scope.with_values(response=fetched.response, status=fetched.status)
            found.borrowed.append(await asyncio.to_thread(_judge_response, tool, after, ruling))
        return fetched


def _choose_objection(
    own: RuleError | None, unmet: RuleError | None, found: _Findings
) -> RuleError | None:
    """Choose the one objection that the model hears of. It must not betray a withheld record."""
    broken = own if isinstance(own, RuleBroken) and not own.hands_off else None
    if unmet:  # an admin's own words for "identify first" are better than ours
        return broken if broken and broken.missing else unmet
    if borrowed := next((each.objection for each in found.borrowed if each.objection), None):
        # Two rules on the same field, such as the order's owner, tell the same.
        withheld = borrowed.fields if isinstance(borrowed, RuleBroken) else set()
        return broken if broken and broken.fields and broken.fields <= withheld else borrowed
    return broken or found.failure or own


def _find_unmet_need(tool: Tool, scope: Scope) -> RuleError | None:
    """Find a variable or proof that is missing, so that nothing is fetched for a stranger."""
    if tool.policy.safety.requires_verified and not scope.values["contact"]["verified"]:
        address = "contact", "email"  # a phone number would verify them, but not be enough
        return lacks(address if address in tool.policy.rules.needed else ("contact", "verified"))
    for path in tool.policy.rules.needed:
        try:
            scope.find(path)
        except LookupError:
            return lacks(path)
    return None
