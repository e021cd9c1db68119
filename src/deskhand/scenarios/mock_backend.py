"""A mock backend that gives tools a scenario's canned answers.

Only the network is replaced: requests are built, and results shaped, by the tools' own code.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from http.client import responses
from typing import cast

from deskhand.base.egress import Egress, EgressError, InboundResponse, OutboundRequest
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.llm.interface import ToolSpec
from deskhand.scenarios.assertions import ObservedCall, matches, matches_call
from deskhand.scenarios.definition import CannedAnswer, ExpectedCall
from deskhand.tools.compiled import StoredTool
from deskhand.tools.http.tool import HttpTool
from deskhand.tools.interface import CallContext, Result, Tool, ToolPolicy

TOOL_ERROR = "The tool reports an error."  # as the trace of an MCP call has it
_NOT_CANNED = CannedAnswer(status=404, body={"error": "Not found."})
_FAULTS = {
    "timeout": lambda: EgressError("No answer came in time.", kind="timeout", sent=True),
    "commit_then_stall": lambda: EgressError("The backend stalled.", kind="timeout", sent=True),
    "drop": lambda: EgressError("The connection broke.", kind="dropped", sent=True),
    "unreachable": lambda: EgressError("There is no connection.", kind="connect", sent=False),
}


def build_response(answer: CannedAnswer) -> InboundResponse | EgressError:
    """Return the HTTP response, or the network error, that a canned answer stands for."""
    if answer.fault:
        return _FAULTS[answer.fault]()
    plain = isinstance(answer.body, str | None)
    body = (answer.body or "") if plain else compact_json(answer.body)
    kind = "text/plain" if plain else "application/json"
    status = 400 if answer.is_error else answer.status
    return InboundResponse(status, responses.get(status, ""), {}, body.encode(), "utf-8", kind)


def as_mcp_error(answer: CannedAnswer | None, result: Result) -> Result:
    """Word an `is_error` answer's result as MCP does: a 400's body without the status line."""
    if answer and answer.is_error and not answer.fault:
        return replace(
            result, text=result.text.partition("\n")[2] or TOOL_ERROR, error_in_body=True
        )
    return result


@dataclass
class MockBackend:
    """Answers the tool calls of one run and records them in `sent`, with the lookups apart."""

    answers: Mapping[str, list[CannedAnswer]]
    zone: tzinfo
    sent: list[ObservedCall] = field(default_factory=list)
    looked_up: list[ObservedCall] = field(default_factory=list)
    egresses: dict[str | None, "_MockEgress"] = field(default_factory=dict)  # by Idempotency-Key
    played_back: list[ExpectedCall] = field(default_factory=list)  # recorded, not yet made
    _lookup_answers: dict[str, list[CannedAnswer]] = field(default_factory=dict)
    _uses: Counter[int] = field(default_factory=Counter)

    def stand_in(self, stored: StoredTool, real: Tool) -> Tool:
        """Return a tool that looks like the real one, and sends its requests here."""
        return _CannedTool(self, stored, real)

    def answer_to(self, spec: ToolSpec, arguments: JsonObject) -> ObservedCall:
        """Record a call with the first answer that fits it and is not used up."""
        answer = self._first_fitting(self.answers.get(spec.name, []), arguments) or _NOT_CANNED
        self._uses[id(answer)] += 1
        sent = ObservedCall(spec.name, arguments, spec.writes, answer is not _NOT_CANNED, answer)
        self.sent.append(sent)
        for call in self.played_back if sent.canned and not answer.real else ():
            if matches_call(call, sent, self.zone):
                sent.recorded = call
                self.played_back.remove(call)
                break
        return sent

    def add_lookup_answers(self, answers: Mapping[str, list[CannedAnswer]]) -> None:
        """Add answers for lookups alone, ahead of all earlier ones."""
        for slug, new in answers.items():
            self._lookup_answers[slug] = [*new, *self._lookup_answers.get(slug, ())]

    def answer_lookup(self, slug: str, arguments: JsonObject) -> ObservedCall:
        """Record a lookup. It shares the answers of the model's calls, but uses none of them up."""
        if answer := self._first_fitting(self._lookup_answers.get(slug, []), arguments):
            self._uses[id(answer)] += 1
        else:
            answer = self._first_fitting(self.answers.get(slug, []), arguments)
        lookup = ObservedCall(slug, arguments, canned=bool(answer), answer=answer or _NOT_CANNED)
        self.looked_up.append(lookup)
        return lookup

    def _first_fitting(
        self, answers: list[CannedAnswer], arguments: JsonObject
    ) -> CannedAnswer | None:
        left = (answer for answer in answers if self._uses[id(answer)] != answer.times)
        return next((answer for answer in left if matches(answer.when, arguments, self.zone)), None)


@dataclass(frozen=True)
class _CannedTool:
    backend: MockBackend
    stored: StoredTool
    real: Tool

    @property
    def spec(self) -> ToolSpec:
        return self.real.spec

    @property
    def policy(self) -> ToolPolicy:
        return self.real.policy

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        egresses, key = self.backend.egresses, context.idempotency_key
        if not context.is_retry:
            egresses[key] = _MockEgress(self.backend, self.spec, arguments, context)
        egress = egresses[key]
        # Fetching a token would be a real request.
        definition = self.stored.definition
        if definition.auth_type == "oauth2":
            definition = definition.model_copy(update={"auth_type": "none", "auth_config": {}})
        tool = HttpTool(replace(self.stored, definition=definition), cast(Egress, egress))
        try:
            result = await tool.run(arguments, context)
        except _UseRealBackend:
            assert egress.sent
            result = egress.sent.real_result = await self.real.run(arguments, context)
            return result
        if egress.sent and egress.sent.recorded:
            return _as_recorded(egress.sent.recorded, result)
        return as_mcp_error(egress.sent.answer if egress.sent else None, result)


def _as_recorded(call: ExpectedCall, result: Result) -> Result:
    outcome = call.outcome or result.outcome
    if outcome != result.outcome:
        result = replace(result, outcome=outcome, error_in_body=outcome == "failed", receipt=None)
    return replace(result, text=call.model_sees or result.text)


class _UseRealBackend(Exception):
    """Raised within a call whose canned answer says `real`."""


@dataclass
class _MockEgress:
    """Stands in for Egress during one call, whose retries get the same answer."""

    backend: MockBackend
    spec: ToolSpec
    arguments: JsonObject
    context: CallContext
    sent: ObservedCall | None = None

    async def send(self, _: OutboundRequest) -> InboundResponse:
        self.sent = self.sent or self._record()
        assert self.sent.answer
        if self.sent.answer.real:
            raise _UseRealBackend
        if isinstance(response := build_response(self.sent.answer), EgressError):
            raise response
        return response

    def _record(self) -> ObservedCall:
        if self.context.is_lookup:
            return self.backend.answer_lookup(self.spec.name, self.arguments)
        sent = self.backend.answer_to(self.spec, self.arguments)
        sent.scope = self.context.scope
        return sent
