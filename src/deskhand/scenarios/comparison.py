"""Compares a scenario's recorded snapshots with what the tools and the knowledge give now."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any

from deskhand.base.jsontext import compact_json
from deskhand.base.yamltext import Path
from deskhand.scenarios.assertions import Mismatch, ObservedCall, pair_calls
from deskhand.scenarios.definition import Expectation, ExpectedCall, RequestSnapshot, dump
from deskhand.scenarios.snapshots import (
    CallSnapshots,
    Fingerprints,
    SearchSnapshots,
    apply_rules,
    result_templates,
    with_result,
)
from deskhand.tools.compiled import StoredTool
from deskhand.tools.rules.expression import Scope

RECORDED_VALUE, OTHER_VALUE = "the recorded value", "another value"
_CONTEXT = 120  # characters that are shown on each side of a difference
_TRIGGERS = {"at_start": "conversation_start", "at_end": "conversation_end"}
_Fields = Iterator[tuple[str, str, str]]  # each with its name, its expected and its actual text


@dataclass
class Comparison:
    """Compares the snapshots of one run, and collects the `updates` that would accept them."""

    tools: Mapping[str, StoredTool]
    snapshots: CallSnapshots
    knowledge: SearchSnapshots
    zone: tzinfo
    updates: dict[Path, Any] = field(default_factory=dict)
    unchecked: bool = False  # there were fingerprints from elsewhere
    inexact: set[str] = field(default_factory=set)  # the tools of the calls that have `templates`

    def is_played_back(self, call: ExpectedCall) -> bool:
        """Return whether a call's recorded result stands in for what its canned answer gives."""
        if not (call.templates and call.tool in self.tools):
            return False
        now = result_templates(self.tools[call.tool])
        return all(text.strip() == now[name] for name, text in call.templates.items())

    async def compare_step(
        self, index: int, expect: Expectation, calls: list[ObservedCall]
    ) -> list[Mismatch]:
        """Return how the calls and searches after one message differ from their snapshots."""
        place, found = ("conversation", index, "expect"), []
        for n, (wanted, sent) in enumerate(pair_calls(expect.calls, calls, self.zone)):
            mismatches, updated = await self._compare_call(wanted, sent) if sent else ([], wanted)
            if mismatches:
                found += mismatches
                self.updates[*place, "calls", n] = dump(updated)
        for n, search in enumerate(expect.searches):
            mismatches, now = await self.knowledge.compare(search)
            if mismatches:
                found += mismatches
                self.updates[*place, "searches", n] = dump(now)
        return found

    async def compare_triggers(
        self, when: str, expected: list[ExpectedCall], calls: list[ObservedCall]
    ) -> list[Mismatch]:
        """Compare the calls "at_start" or "at_end" with `expected`, which must list them all."""
        triggers = {slug: tool.definition.trigger for slug, tool in self.tools.items()}
        left = [call for call in calls if triggers.get(call.tool) == _TRIGGERS[when]]
        found, updated = [], []
        for wanted, sent in list(pair_calls(expected, left, self.zone)):
            if sent:
                left.remove(sent)
                mismatches, now = await self._compare_call(wanted, sent)
                found += mismatches
                updated.append(now)
            else:
                found.append(Mismatch(when, wanted.tool, ""))
        for sent in left:
            found.append(Mismatch(when, "", sent.tool))
            tool = self.tools[sent.tool]
            updated.append(await asyncio.to_thread(self.snapshots.take, tool, {}, None, sent.scope))
        if found:
            self.updates[when,] = [dump(each) for each in updated]
        return found

    async def _compare_call(
        self, wanted: ExpectedCall, sent: ObservedCall
    ) -> tuple[list[Mismatch], ExpectedCall]:
        """Return how the call's snapshot differs, and the call that would expect it as it is."""
        if not wanted.has_snapshot:
            return [], wanted
        tool, fingerprints = self.tools[sent.tool], self.snapshots.fingerprints
        by_model = tool.definition.trigger == "model"
        own = tool.policy.without_bound(sent.arguments) if by_model else {}
        spelt = _align_spelling(wanted.arguments, own)
        now = await asyncio.to_thread(self.snapshots.take, tool, spelt, sent.answer, sent.scope)
        if sent.real_result:
            now = with_result(
                tool, now, apply_rules(tool, sent.scope or Scope({}), sent.real_result)
            )
        if sent.waits_for_staff:  # which a rule can decide, whatever the tool's own approval
            now = now.model_copy(update={"approval": "staff"})
        if wanted.templates:
            self.inexact.add(sent.tool)
            now = now.model_copy(update={"templates": result_templates(tool)})
        if sent.recorded:
            now = now.model_copy(update=wanted.model_dump(include={"outcome", "model_sees"}))
        self.unchecked |= not all(map(fingerprints.can_check, (wanted.credentials or {}).values()))
        mismatches = [
            Mismatch(kind, *_excerpts(expected, actual), subject=sent.tool)
            for kind, expected, actual in _compared_fields(wanted, now, fingerprints)
            if expected != actual
        ]
        return mismatches, _updated(wanted, now, has_answer=sent.canned)


def _updated(wanted: ExpectedCall, now: ExpectedCall, *, has_answer: bool) -> ExpectedCall:
    """Return the updated expectation: a recorded call whole, else only the fields it names."""
    values = dict(now) | {"arguments": wanted.arguments}
    if not (wanted.request and wanted.request.headers is not None):
        values = {name: v for name, v in values.items() if getattr(wanted, name) is not None}
    if not has_answer or wanted.outcome is wanted.model_sees is None:
        values |= dict.fromkeys(("outcome", "model_sees", "receipt"))
    return ExpectedCall(**values)


def _align_spelling(expected: Any, actual: Any) -> Any:
    """Return arguments that fit the expected ones in the spelling and the order of those.

    A model writes "a-17" in one run and "A-17" in the next, and that is no edit of the tool.
    """
    if isinstance(expected, dict) and isinstance(actual, dict):
        known = {k: _align_spelling(v, actual[k]) for k, v in expected.items() if k in actual}
        return known | {k: v for k, v in actual.items() if k not in known}
    if isinstance(expected, list) and isinstance(actual, list):
        return [_align_spelling(*pair) for pair in zip(expected, actual, strict=True)]
    numbers = {type(expected), type(actual)} == {int, float}
    return expected if type(expected) is type(actual) or numbers else actual


def _compared_fields(wanted: ExpectedCall, now: ExpectedCall, keys: Fingerprints) -> _Fields:
    if wanted.request:
        yield from _request_fields(wanted.request, now.request or RequestSnapshot())
    if wanted.credentials is not None:
        old, new = _credential_changes(wanted.credentials, now.credentials or {}, keys)
        yield "credentials", old, new
    for field_name, template in (wanted.templates or {}).items():
        yield field_name, template.strip(), (now.templates or {})[field_name]
    for name in ("approval", "outcome", "model_sees", "receipt"):
        if (expected := getattr(wanted, name)) is not None:
            yield name, expected.strip(), (getattr(now, name) or "").strip()


def _request_fields(wanted: RequestSnapshot, now: RequestSnapshot) -> _Fields:
    if wanted.method is not None:
        yield "method", wanted.method.upper(), now.method or ""
    if wanted.url is not None and _sorted_query(wanted.url) != _sorted_query(now.url or ""):
        yield "url", wanted.url, now.url or ""
    if wanted.headers is not None:
        old, new = wanted.headers, now.headers
        yield "headers", _extra_headers(old, new), _extra_headers(new, old)
    if wanted.body is not None:
        yield "body", _body(wanted.body), _body(now.body)


def _sorted_query(url: str) -> tuple[str, list[str]]:
    """Sort a URL's query by name. The order of one name's values matters, and is kept."""
    address, _, query = url.partition("?")
    return address, sorted(query.split("&"), key=lambda pair: pair.partition("=")[0])


def _extra_headers(own: Mapping[str, str] | None, others: Mapping[str, str] | None) -> str:
    """Return the lines of the headers that the other side does not have."""
    same = {(name.lower(), value) for name, value in (others or {}).items()}
    return "\n".join(f"{k}: {v}" for k, v in (own or {}).items() if (k.lower(), v) not in same)


def _body(body: Any) -> str:
    return "" if body is None else body if type(body) is str else compact_json(body, sort_keys=True)


def _credential_changes(
    wanted: Mapping[str, str], now: Mapping[str, str], fingerprints: Fingerprints
) -> tuple[str, str]:
    """List the credentials that differ. Of a foreign fingerprint, only the presence counts."""
    changed = [
        name
        for name in {**wanted, **now}
        if name not in wanted.keys() & now.keys()
        or (wanted[name] != now[name] and fingerprints.can_check(wanted[name]))
    ]
    return (
        "\n".join(f"{name}: {RECORDED_VALUE}" for name in changed if name in wanted),
        "\n".join(f"{name}: {OTHER_VALUE}" for name in changed if name in now),
    )


def _excerpts(expected: str, actual: str) -> tuple[str, str]:
    """Leave out what two long texts share at either end."""
    start = max(_common_prefix(expected, actual) - _CONTEXT, 0)
    end = max(_common_prefix(expected[start:][::-1], actual[start:][::-1]) - 2 * _CONTEXT, 0)

    def excerpt(text: str) -> str:
        return f"{'…' * bool(start)}{text[start : len(text) - end]}{'…' * bool(end)}"

    return excerpt(expected), excerpt(actual)


def _common_prefix(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
