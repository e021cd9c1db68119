"""Snapshots of tool calls (the request and the result) and of knowledge searches.

A recording stores a snapshot, and a run takes it again. Both build a call's with the tool's own
code, but with fixed ids and a fixed time, so that only an edit of the tool makes two differ.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qs
from uuid import UUID

from deskhand.base.egress import EgressError
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.conversation import Contact, Conversation, Details
from deskhand.scenarios.canned import as_reported, response_of
from deskhand.scenarios.definition import Answer, ExpectedCall, Request
from deskhand.scenarios.fingerprints import Fingerprints, inline_secrets
from deskhand.tools.compiled import TRANSCRIPT, compile_tool
from deskhand.tools.http import sending
from deskhand.tools.http.building import build_request
from deskhand.tools.http.redaction import REDACTED, Redactor
from deskhand.tools.http.response import report
from deskhand.tools.interface import CallContext, Result
from deskhand.tools.safety import bound_value
from deskhand.tools.stored import ReadyTool
from deskhand.tools.templates import RenderError

_FIXED_TIME = datetime(2030, 1, 31, 19, 30, tzinfo=UTC)
# Recordings hold what is made of this and of `sample_conversation`, so neither may ever change.
_TRANSCRIPT = [
    {"author": "customer", "text": "Hello", "at": "2030-01-31T19:30:00Z"},
    {"author": "assistant", "text": "Goodbye", "at": "2030-01-31T19:30:05Z"},
]
_TEMPLATES = ("endpoint_url", "request_template", "response_template", "receipt_template")
_NOW = re.compile(r"""(["'])(?:now|today)\1(?=\s*\|\s*date\b)""")
_CONTEXT_HEADER = re.compile(r"x-(chatwoot|deskhand)-", re.I)
_NO_ANSWER = EgressError("", kind="connect", sent=False)


def sample_conversation(played: NewContact) -> Conversation:
    """Return a conversation whose ids are the same every time, and differ from one another."""
    details = Details(played.identifier, played.email, played.phone)
    proven = details if played.verified else Details()
    return Conversation(
        id=1001,
        uuid=UUID("00000000-0000-4000-8000-000000000000"),
        display_id=1002,
        account_id=1,
        assistant_id=1,
        contact=Contact(1003, 1004, played.name, played.verified, proven, details),
        origin="terminal",
        channel_id=None,
        owner="assistant",
        status="open",
        last_seq=0,
        due_seq=0,
        answered_seq=0,
        history_from=0,
        assignee_id=None,
        waiting_since=None,
        created_at=_FIXED_TIME,
        updated_at=_FIXED_TIME,
    )


@dataclass(frozen=True)
class Snapshots:
    """Takes snapshots of tool calls, without sending anything."""

    fingerprints: Fingerprints
    conversation: Conversation
    now: datetime | None

    def take(self, tool: ReadyTool, arguments: JsonObject, answer: Answer | None) -> ExpectedCall:
        """Return a call with its snapshot. Without an answer, that ends with the request."""
        definition = tool.definition
        tool = _with_fixed_time(tool, self.now or _FIXED_TIME)
        bound = {name: bound_value(v, self.conversation) for name, v in definition.bound.items()}
        ending = {TRANSCRIPT: _TRANSCRIPT} if definition.trigger == "conversation_end" else {}
        values = arguments | ending | bound
        call = ExpectedCall(
            tool=tool.slug,
            arguments=arguments,
            approval=definition.approval_in_force if definition.trigger == "model" else None,
            credentials=self.fingerprints.of(definition) or None,
        )
        context = CallContext(self.conversation.account_id, self.conversation, REDACTED)
        try:
            request = build_request(tool, values, context)
        except RenderError as error:
            return with_result(tool, call, Result("invalid", error.message))
        response = response_of(answer) if answer else _NO_ANSWER
        result = report(tool, values, request, [sending.Sent(response, 0)])
        call = call.model_copy(update={"request": as_request(tool, result.attempts[-1].request)})
        return with_result(tool, call, as_reported(answer, result)) if answer else call


def with_result(tool: ReadyTool, call: ExpectedCall, result: Result) -> ExpectedCall:
    seen = {"model_sees": result.text, "receipt": result.receipt}
    return call.model_copy(update={"outcome": result.outcome, **without_secrets(tool, seen)})


def templates_of(tool: ReadyTool) -> dict[str, str]:
    """Return the templates that read a tool's answer, with an empty text for one that it lacks."""
    own = tool.definition.model_dump(include={"response_template", "receipt_template"})
    texts = {name: (text or "").replace("\r\n", "\n").strip() for name, text in own.items()}
    return {name: without_secrets(tool, text) for name, text in texts.items()}


def is_played_back(call: ExpectedCall, tool: ReadyTool) -> bool:
    """Return whether a call's recorded result stands in for what its canned answer gives."""
    now = templates_of(tool)
    return bool(call.templates) and all(
        text.strip() == now[name] for name, text in (call.templates or {}).items()
    )


def as_request(tool: ReadyTool, traced: JsonObject) -> Request:
    """Return a trace's request, whose credentials are redacted, as a scenario holds it."""
    body = _parse_body(traced["body"], tool.definition.body_format)
    if link := tool.definition.mcp:  # without the protocol's frame
        body = {"name": link.name, "arguments": body}
    shown = {"url": traced["url"], "headers": _stable_headers(traced["headers"]), "body": body}
    return Request(method=traced["method"], **without_secrets(tool, shown))


def without_secrets(tool: ReadyTool, value: Any) -> Any:
    found = inline_secrets(tool.definition).values()
    return Redactor(secret for secrets in found for secret in secrets).value(value)


def _stable_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Replace the headers that vary by call. Of context headers, only the presence counts."""
    steady = {}
    for name, value in headers.items():
        if _CONTEXT_HEADER.match(name):
            steady["X-Chatwoot-*"] = "[context]"
        else:
            steady[str(name)] = REDACTED if name in ("X-Signature", "Idempotency-Key") else value
    return steady


def _parse_body(body: str | None, body_format: str) -> Any:
    if body and body_format == "form":
        fields = parse_qs(body, keep_blank_values=True)
        return {name: values if values[1:] else values[0] for name, values in fields.items()}
    with suppress(Invalid):
        return body and parse_json(body)
    return body


def _with_fixed_time(tool: ReadyTool, moment: datetime) -> ReadyTool:
    """Return the tool with this moment in place of Liquid's "now", which reads the real clock."""
    fixed = {
        name: _NOW.sub(rf"\g<1>{moment:%Y-%m-%dT%H:%M:%S}\g<1>", text)
        for name in _TEMPLATES
        if _NOW.search(text := getattr(tool.definition, name) or "")
    }
    if not fixed:
        return tool
    definition = tool.definition.model_copy(update=fixed)
    return replace(tool, definition=definition, compiled=compile_tool(definition))
