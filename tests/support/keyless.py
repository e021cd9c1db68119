"""A conversation with the guided model, a scripted engine for it, and tools to offer."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

from deskhand.keyless.english_or_german import guess_language
from deskhand.keyless.model import GuidedModel
from deskhand.llm.interface import (
    AssistantCalled,
    AssistantSaid,
    CallResult,
    CustomerSaid,
    ModelReply,
    ModelRequest,
    ServerSaid,
    SuggestionWanted,
    ToolSpec,
    Usage,
)

NOW = datetime(2026, 10, 24, 0, 30, tzinfo=ZoneInfo("Europe/Berlin"))  # a Saturday


def tool(name, title="Title", description="", /, *, writes=False, optional=(), **properties):
    properties = {
        key: {"type": "string", "description": value} if isinstance(value, str) else value
        for key, value in properties.items()
    }
    required = [key for key in properties if key not in optional]
    schema = {"type": "object", "properties": properties, "required": required}
    return ToolSpec(name, title, description, schema, writes)


TOOLS = [
    tool(
        "custom_warranty_lookup",
        "Warranty lookup",
        "Check whether a product is still under warranty, by its serial number.",
        serial_number="The product's serial number",
    ),
    tool(
        "custom_service_area_check",
        "Service area check",
        "Check whether we serve the customer's area, by postal code.",
        postal_code="Postal code",
    ),
    tool(
        "lookup_customer",
        "Customer lookup",
        "Find a customer's account by phone number.",
        phone="The customer's phone number",
    ),
    tool(
        "create_reservation",
        "Reservations",
        "Reserve a table for the customer.",
        writes=True,
        time="Date and time in ISO 8601",
        guests={"type": "integer", "description": "Number of guests"},
        phone="The customer's phone number",
    ),
]
BUILT_IN = [
    tool("searchKnowledge", "Search the knowledge base", query="The question"),
    tool("searchPreviousConversations", "Search earlier conversations", query="Words"),
    tool("sendImage", "Send an image", query="What it shows"),
    tool("turnOffAiMode", "Hand over to a person", reason="Why", summary="What happened"),
]


class ScriptedEngine:
    """Each step is a tool's label or a quote. A surplus request fails."""

    def __init__(self):
        self.script = []
        self.requests = []

    async def complete(self, messages, *, max_tokens, grammar=None, schema=None, on_text=None):
        self.requests.append(messages)
        assert self.script, f"An unexpected request: {messages}"
        return ModelReply(self.script.pop(0), usage=Usage(10, 2, 1))


class Chat:
    def __init__(self, engine=None, tools=TOOLS, embedder=None):
        self.engine = engine or ScriptedEngine()
        self.model = GuidedModel(self.engine, "keyless", embedder)
        self.tools = tools
        self.history = []

    async def say(self, text, *script, files=()):
        self.history += [
            CustomerSaid(text, files),
            ServerSaid("It is Saturday, 2026-10-24, 00:30."),
        ]
        if script:
            self.engine.script = list(script)
        reply = await self._respond()
        assert not getattr(self.engine, "script", None), "A scripted step was not used."
        return reply

    async def suggest(self, *questions):
        self.history.append(ServerSaid("Draft a reply.", SuggestionWanted(questions)))
        return await self._respond()

    def record(self, reply, text, outcome="ok", prose=False, **facts):
        [call] = reply.calls
        result = CallResult(call.id, call.tool, outcome, text, prose, **facts)
        self.history.append(AssistantCalled((call,), (result,), reply.opaque))

    async def finish(self, reply, text, outcome="ok", prose=False, **facts):
        self.record(reply, text, outcome, prose, **facts)
        return await self._respond()

    async def _respond(self):
        said = [item.text for item in self.history if isinstance(item, CustomerSaid)]
        request = ModelRequest("", list(self.history), self.tools, NOW, guess_language(said, "en"))
        pieces = []
        reply = await self.model.respond(request, pieces.append)
        assert "".join(pieces) == reply.text
        assert bool(reply.text) != bool(reply.calls)
        if reply.text:
            self.history.append(AssistantSaid(reply.text, json.loads(json.dumps(reply.opaque))))
        return reply


def called(reply):
    [call] = reply.calls
    return call.tool, call.arguments
