"""Makes the requests of a call's lookups, within limits. `judge` decides which are made."""

import asyncio
import re
from dataclasses import dataclass, field, replace
from typing import Any

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.logs import log_bug
from deskhand.tools.arguments.validation import InvalidArguments, validate_arguments
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.fields.safety import resolve_binding
from deskhand.tools.http.outcome import reports_failure
from deskhand.tools.http.response_text import parse_body, status_line
from deskhand.tools.interface import CallContext, Result, Tool
from deskhand.tools.rules.compiled import CompiledLookup
from deskhand.tools.rules.expression import RuleError, Scope
from deskhand.tools.rules.ruling import LookupFailed, LookupTrace
from deskhand.tools.spans import record_result, tool_span

MAX_REQUESTS = 200
_MAX_CHARACTERS = 4_000_000  # of all responses, each as often as a list holds it
_TRACED_IN_FULL = 10
_MAX_ERROR_TEXT = 200
_NOT_FOUND = re.compile(
    r"not.?found|no such|no [\w ]{1,30} found|(not|n.t).exist|could.?n.t (be )?f(ou|i)nd"
    r"|nicht gefunden|kein[\w ]{1,30} gefunden|existiert nicht|nicht vorhanden",
    re.IGNORECASE,
)


def can_be_looked_up(tool: Tool | ReadyTool) -> bool:
    """Return whether the server may call a tool without asking anyone."""
    is_plain_read = not tool.spec.writes and tool.policy.approval == "none"
    return is_plain_read and tool.policy.safety.trigger != "conversation_end"


def unusable_lookup(name: str, slug: str) -> str:
    return (
        f"The lookup {name} needs a tool named {slug} that is switched on, only reads, "
        "and asks nobody for approval."
    )


def build_arguments(lookup: CompiledLookup, tool: Tool, scope: Scope) -> list[JsonObject]:
    """Return the arguments of each request of a lookup, with the tool's bound values."""
    scopes = [scope]
    if lookup.each:
        if not isinstance(items := lookup.each.value(scope), list):
            raise RuleError(f"{lookup.each.source} is not a list.")
        _check_count(len(items))
        scopes = [scope.with_values(item=item) for item in items]
    bindings = tool.policy.safety.bound
    bound = {name: resolve_binding(source, scope.values) for name, source in bindings.items()}
    try:
        given = (_given(lookup, tool, each) for each in scopes)
        return [validate_arguments(tool.spec, each, scope.zone) | bound for each in given]
    except InvalidArguments:
        message = f"The arguments of the lookup {lookup.name} do not fit {lookup.tool}."
        raise LookupFailed(message) from None


def _given(lookup: CompiledLookup, tool: Tool, scope: Scope) -> JsonObject:
    """Evaluate a lookup's arguments. An optional one may stay as absent as the call's own."""
    given, required = {}, tool.spec.parameters.get("required", ())
    for name, expression in lookup.arguments.items():
        try:
            given[name] = expression.value(scope)
        except RuleError as error:
            if name in required or not error.lacks_argument:
                raise
    return tool.policy.without_bound(given)


def find_failure_in_body(
    name: str, tool: Tool | ReadyTool, arguments: JsonObject, response: Any
) -> LookupFailed | None:
    """Find the error in a read's 2xx. A rule could otherwise take it for a record."""
    if tool.policy.rules.success_when or not reports_failure(arguments, response):
        return None
    found_nothing = bool(_NOT_FOUND.search(compact_json(response)))
    return LookupFailed(f"The response for {name} reports an error.", found_nothing)


def has_found_nothing(result: Result) -> bool:
    """Return whether a failed read says that there is no such record."""
    # A 401 or 403 with these words speaks of the credentials.
    may_say_so = result.error_in_body or result.status in (400, 422)
    return result.status in (404, 410) or (may_say_so and bool(_NOT_FOUND.search(result.text)))


def is_not_found_text(response: Any) -> bool:
    """Return whether a body is a short text such as "User not found"."""
    is_short = isinstance(response, str) and len(response) <= _MAX_ERROR_TEXT
    return is_short and bool(_NOT_FOUND.search(response))


def _describe_failure(name: str, result: Result) -> LookupFailed:
    if (status := result.status or 0) >= 300:
        message = f"The lookup {name} failed: {status_line(status)}."
    elif result.error_in_body and not result.condition_error:
        message = f"The response for {name} reports an error."
    else:
        message = f"The lookup {name} got no usable answer."
    return LookupFailed(message, has_found_nothing(result))


def _check_count(requests: int) -> None:
    if requests > MAX_REQUESTS:
        raise LookupFailed(f"The lookups of one call can make at most {MAX_REQUESTS} requests.")


@dataclass(frozen=True)
class Fetched:
    response: Any
    status: int | None
    size: int


@dataclass
class Fetcher:
    """Sends the requests for one call, each distinct one only once, and keeps their traces."""

    context: CallContext
    _traces: dict[int, LookupTrace] = field(default_factory=dict)  # by the request's number
    _fetched: dict[tuple[str, str], Fetched] = field(default_factory=dict)
    _requests: int = 0
    _size: int = 0

    @property
    def traces(self) -> tuple[LookupTrace, ...]:
        """The requests in the order in which they were sent."""
        return tuple(self._traces[number] for number in sorted(self._traces))

    async def fetch(self, name: str, tool: Tool, scope: Scope) -> Fetched:
        """Call a tool with the scope's arguments, or raise LookupFailed."""
        arguments = scope.values["arguments"]
        if (key := (tool.spec.name, compact_json(arguments))) not in self._fetched:
            self._requests += 1
            _check_count(self._requests)
            result = await self._send(name, tool, scope)
            if result.body is None:
                raise _describe_failure(name, result)
            response = await asyncio.to_thread(parse_body, result.body)
            self._fetched[key] = Fetched(response, result.status, len(result.body))
        self.count(self._fetched[key])
        return self._fetched[key]

    def count(self, fetched: Fetched) -> None:
        """Count one use of a response, since each takes its own memory in an expression."""
        self._size += fetched.size
        if self._size > _MAX_CHARACTERS:
            raise LookupFailed("The lookups of one call can fetch at most 4 MB.")

    async def _send(self, name: str, tool: Tool, scope: Scope) -> Result:
        arguments, slug, number = scope.values["arguments"], tool.spec.name, self._requests
        context = replace(self.context, scope=scope, is_lookup=True)
        with tool_span(tool, "lookup") as span:
            try:
                result = await tool.run(arguments, context)
            except Exception as error:
                result = Result("failed", f"error {log_bug(error, tool=slug)}")
            record_result(span, result)
        in_full = number <= _TRACED_IN_FULL or result.body is None
        attempt = result.attempts[-1] if result.attempts and in_full else None
        self._traces[number] = LookupTrace(name, slug, arguments, result.outcome, attempt)
        return result
