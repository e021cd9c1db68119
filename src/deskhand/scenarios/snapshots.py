"""Snapshots of tool calls (the request and the result) and of knowledge searches.

A recording stores a snapshot, and a run takes it again. Both build a call's with the tool's own
code, but with fixed ids and a fixed time, so that only an edit of the tool makes two differ.
"""

import hmac
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from typing import Any
from urllib.parse import parse_qs
from uuid import UUID

from deskhand.actions.verdicts import withhold
from deskhand.assistants.store import Assistant
from deskhand.assistants.toolbox import EXTRA, PASSAGES
from deskhand.base.egress import EgressError
from deskhand.base.errors import Invalid, NotFound
from deskhand.base.files import load_file
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.conversation import Contact, ContactDetails, Conversation
from deskhand.conversations.entries import Attachment
from deskhand.language.localized import choose, map_texts, variants
from deskhand.scenarios.assertions import Mismatch
from deskhand.scenarios.definition import (
    CannedAnswer,
    ExpectedCall,
    RequestSnapshot,
    SearchSnapshot,
    SourceSnapshot,
)
from deskhand.scenarios.mock_backend import as_mcp_error, build_response
from deskhand.scenarios.recorder.masks import SECRET_NAME
from deskhand.services import Services
from deskhand.tools.compiled import TRANSCRIPT, ReadyTool, compile_tool
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.fields import credentials
from deskhand.tools.fields.safety import binding_sources, bound_constants, resolve_binding
from deskhand.tools.http import client
from deskhand.tools.http.redaction import REDACTED, Redactor
from deskhand.tools.http.request import build_request
from deskhand.tools.http.response import build_result
from deskhand.tools.interface import CallContext, Result
from deskhand.tools.rules.expression import Scope
from deskhand.tools.rules.judge import judge_result
from deskhand.tools.rules.ruling import Ruling
from deskhand.tools.templates import RenderError

_NOT_SECRET = ("auth_config.name", "auth_config.location")  # they say where the key goes
_RANDOM = re.compile(
    r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{16,}"
    r"|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
)
_FIXED_ELEMENT = re.compile(r"<([\w:.-]{1,100})(?: [^<>]{0,500})?>([^<{]+)(?=</)")
_FIXED_FIELD = re.compile(r'"([^"]{1,100})"\s*:\s*"([^"{]+)"')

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


@dataclass(frozen=True)
class Fingerprints:
    """Makes HMACs by which a scenario notices a changed credential without holding it.

    The key is random and sealed in the installation, so nobody can test guesses against them.
    """

    key: bytes = field(repr=False)
    account_id: int

    def of(self, definition: ToolDefinition) -> dict[str, str]:
        """Return a fingerprint for each credential and fixed header, by its field."""
        secrets = {**dict(_credentials(definition)), **_inline_secrets(definition)}
        return {name: f"{self._key_id}-{self._mac(value)[:12]}" for name, value in secrets.items()}

    def can_check(self, fingerprint: str) -> bool:
        """Return whether a fingerprint was made for this account of this installation."""
        return fingerprint.startswith(f"{self._key_id}-")

    @property
    def _key_id(self) -> str:
        return f"k{self._mac(None)[:7]}"

    def _mac(self, value: object) -> str:
        text = compact_json([self.account_id, value])
        return hmac.digest(self.key, text.encode(), "sha256").hex()


def _inline_secrets(definition: ToolDefinition) -> dict[str, list[str]]:
    """Return what looks like a key in the fields that are not sealed, such as a webhook's path."""
    path = definition.endpoint_url.partition("//")[2].partition("/")[2]
    template = definition.request_template or ""
    fixed = {name: str(value) for name, value in bound_constants(definition.bound).items()}
    fields = [*_FIXED_FIELD.findall(template), *_FIXED_ELEMENT.findall(template)]
    found = {
        "endpoint_url": _RANDOM.findall(path),
        "request_template": _RANDOM.findall(template)
        + [value for name, value in fields if value.strip() and SECRET_NAME.search(name)],
        "bound": [v for name, v in fixed.items() if SECRET_NAME.search(name) or _RANDOM.search(v)],
    }
    return {name: sorted(set(values)) for name, values in found.items() if values}


def _credentials(definition: ToolDefinition) -> Iterator[tuple[str, object]]:
    for name, value in definition.model_dump(include=credentials.FIELDS).items():
        for key, secret in value.items() if isinstance(value, dict) else [("", value)]:
            place = f"{name}.{key.lower() if name == 'headers' else key}".rstrip(".")
            if secret and place not in _NOT_SECRET:
                yield place, secret


def sample_conversation(played: NewContact) -> Conversation:
    """Return a conversation whose ids are the same every time, and differ from one another."""
    details = ContactDetails(played.identifier, played.email, played.phone)
    proven = details if played.verified else ContactDetails()
    attributes = played.attributes or {}
    return Conversation(
        id=1001,
        uuid=UUID("00000000-0000-4000-8000-000000000000"),
        display_id=1002,
        account_id=1,
        assistant_id=1,
        contact=Contact(1003, 1004, played.name, played.verified, proven, details, attributes),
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
class CallSnapshots:
    """Takes snapshots of tool calls, without sending anything."""

    fingerprints: Fingerprints
    conversation: Conversation
    now: datetime | None

    def take(
        self,
        tool: ReadyTool,
        arguments: JsonObject,
        answer: CannedAnswer | None,
        seen: Scope | None = None,
    ) -> ExpectedCall:
        """Return a call with its request and, if there is a canned answer, its result.

        The variables and the lookups are taken from `seen`, the scope of the call's rules.
        """
        definition = tool.definition
        tool = _with_fixed_time(tool, self.now or _FIXED_TIME)
        scope = self._steady_scope(seen or Scope({}))
        bound = {name: resolve_binding(v, scope.values) for name, v in definition.bound.items()}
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
        response = build_response(answer) if answer else _NO_ANSWER
        scope = scope.with_values(arguments=values)
        result = build_result(tool, values, request, [client.RawAttempt(response, 0)], scope)
        call = call.model_copy(update={"request": as_request(tool, result.attempts[-1].request)})
        if not answer:
            return call
        return with_result(tool, call, apply_rules(tool, scope, as_mcp_error(answer, result)))

    def _steady_scope(self, seen: Scope) -> Scope:
        """Return a scope with this conversation's ids and time, which do not vary by run."""
        own = binding_sources(self.conversation)
        values = own | dict(seen.values) | {name: own[name] for name in ("contact", "conversation")}
        if self.now:
            values["now"] = self.now.replace(tzinfo=self.now.tzinfo or seen.zone).astimezone(UTC)
        return Scope(values, seen.zone)


def apply_rules(tool: ReadyTool, scope: Scope, result: Result) -> Result:
    """Return a result as the model gets it, which is withheld if it breaks a rule."""
    return withhold(tool, result, judge_result(tool, Ruling(scope), result), [])


def with_result(tool: ReadyTool, call: ExpectedCall, result: Result) -> ExpectedCall:
    seen = {"model_sees": result.text, "receipt": result.receipt and choose(result.receipt)}
    return call.model_copy(update={"outcome": result.outcome, **without_secrets(tool, seen)})


def result_templates(tool: ReadyTool) -> dict[str, str]:
    """Return the templates that read a tool's answer, with an empty text for one that it lacks."""
    own = tool.definition.model_dump(include={"response_template", "receipt_template"})
    joined = {name: "\n".join(variants(text).values()) for name, text in own.items()}
    texts = {name: text.replace("\r\n", "\n").strip() for name, text in joined.items()}
    return {name: without_secrets(tool, text) for name, text in texts.items()}


def as_request(tool: ReadyTool, traced: JsonObject) -> RequestSnapshot:
    """Return a trace's request, whose credentials are redacted, as a scenario holds it."""
    body = _parse_body(traced["body"], tool.definition.body_format)
    if link := tool.definition.mcp:  # without the protocol's frame
        body = {"name": link.name, "arguments": body}
    shown = {"url": traced["url"], "headers": _stable_headers(traced["headers"]), "body": body}
    return RequestSnapshot(method=traced["method"], **without_secrets(tool, shown))


def without_secrets(tool: ReadyTool, value: Any) -> Any:
    found = _inline_secrets(tool.definition).values()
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
    fix = partial(_NOW.sub, rf"\g<1>{moment:%Y-%m-%dT%H:%M:%S}\g<1>")
    texts = {name: getattr(tool.definition, name) or "" for name in _TEMPLATES}
    fixed = {name: new for name, text in texts.items() if (new := map_texts(fix, text)) != text}
    if not fixed:
        return tool
    definition = tool.definition.model_copy(update=fixed)
    return replace(tool, definition=definition, compiled=compile_tool(definition))


@dataclass(frozen=True)
class SearchSnapshots:
    """Takes and compares snapshots of one assistant's knowledge searches.

    The model words its search anew in every run. So the recorded query is searched again, and a
    difference is one in the knowledge.
    """

    app: Services
    assistant: Assistant

    async def search(self, query: str, *, image: bool) -> SearchSnapshot:
        library, account_id, id = self.app.knowledge, self.assistant.account_id, self.assistant.id
        sources = []
        if not image:
            passages = await library.search(account_id, query, limit=PASSAGES, assistant_id=id)
            sources = [SourceSnapshot(title=e.title, url=e.source, text=e.text) for e in passages]
        elif found := await library.find_image(account_id, query, assistant_id=id):
            sources = [await self._image(found.title, found.description, found.token)]
        return SearchSnapshot(query=query, image=image, sources=sources)

    async def sources_in(self, seen: str, sent: list[Attachment]) -> list[SourceSnapshot] | None:
        """Return a past search's sources, if still known. Its image is taken out of `sent`."""
        try:
            result = parse_json(seen)
        except Invalid:  # it was shortened
            return None
        if not result.get("sent"):
            return [
                SourceSnapshot(title=e.get("title", ""), url=e.get("url"), text=e.get("text", ""))
                for e in result.get("passages", ())
                if not e.get(EXTRA)  # the recorded query would not find it again
            ]
        if not (file := next((each for each in sent if each.name == result["title"]), None)):
            return None
        sent.remove(file)
        token = file.url.rpartition("/")[2]
        return [await self._image(result["title"], result["description"], token)]

    async def compare(self, recorded: SearchSnapshot) -> tuple[list[Mismatch], SearchSnapshot]:
        """Return how a recorded search differs, and the search as it is now."""
        now = await self.search(recorded.query, image=recorded.image)
        return list(_source_mismatches(recorded, now.sources)), now

    async def _image(self, title: str, description: str | None, token: str) -> SourceSnapshot:
        try:
            file = await (self.app.real_db or self.app.db).read(load_file, token)
            digest = sha256(file.content).hexdigest()[:12]
        except NotFound:
            digest = "deleted"
        return SourceSnapshot(title=title, text=f"[image {digest}] {description or ''}".strip())


def _source_mismatches(recorded: SearchSnapshot, now: list[SourceSnapshot]) -> Iterator[Mismatch]:
    """Yield the passages that differ. Order is ignored: each new document shifts scores."""
    gone, new = _not_among(recorded.sources, now), _not_among(now, recorded.sources)
    titles = {each.title for each in recorded.sources}
    for source in gone:
        successors = [each for each in new if each.text == source.text]
        successors += [each for each in new if each.title == source.title]
        successors += [each for each in new if each.title not in titles]
        successor = next(iter(successors), None)
        new = [each for each in new if each is not successor]
        yield Mismatch("sources", _as_text(source), _as_text(successor), subject=recorded.query)
    for source in new:
        yield Mismatch("sources", "", _as_text(source), subject=recorded.query)


def _not_among(sources: list[SourceSnapshot], others: list[SourceSnapshot]) -> list[SourceSnapshot]:
    known = {tuple(_as_text(each).split()) for each in others}
    return [each for each in sources if tuple(_as_text(each).split()) not in known]


def _as_text(source: SourceSnapshot | None) -> str:
    return "\n".join(filter(None, [source.title, source.url, source.text])) if source else ""
