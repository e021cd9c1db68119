"""Builds the question before a deletion, which names all that depends on the thing right now."""

from collections.abc import Mapping
from contextlib import suppress

from deskhand.assistants.store import get_assistant
from deskhand.base.errors import NotFound
from deskhand.channels.store import get_channel
from deskhand.console.shell.context import RequestContext
from deskhand.console.shell.translation import N_
from deskhand.operations import dependents
from deskhand.scenarios.store import all_scenarios
from deskhand.tools.store import all_tools, get_tool

_MAX_NAMES = 10
_REQUESTS = N_("Waiting requests, which can then not be carried out: {count}.")
_SCENARIOS = N_("Scenarios that name it: {names}.")
_CHANNELS = N_(
    "Channels that it answers: {names}. Their customers go to your team until you choose "
    "another assistant there."
)


async def for_assistant(ctx: RequestContext, id: int) -> str:
    assistant = await ctx.db.read(get_assistant, ctx.app.vault, ctx.account_id, id)
    its = await ctx.db.read(dependents.of_assistant, ctx.account_id, id)
    facts = {
        _CHANNELS: its.channels,
        N_("Open conversations, which go to your team: {count}."): its.open_conversations,
        _REQUESTS: its.requests,
        N_("Documents that no other assistant reads: {count}."): its.documents,
        _SCENARIOS: await _scenarios(ctx, "assistants", id),
        N_("Its conversations stay."): True,
    }
    return _question(ctx, N_("Delete the assistant “{name}”?"), assistant.definition.name, facts)


async def for_tool(ctx: RequestContext, id: int) -> str:
    tool = (await ctx.db.read(get_tool, ctx.app.vault, ctx.account_id, id)).definition
    looking_up = [
        other.definition.title
        for other in await ctx.db.read(all_tools, ctx.app.vault, ctx.account_id)
        if any(lookup.tool == tool.slug for lookup in other.definition.lookups.values())
    ]
    its = await ctx.db.read(dependents.of_tool, ctx.account_id, id)
    facts = {
        N_("Assistants that lose it: {names}."): tool.enabled and its.assistants,
        N_("Tools that look it up, whose calls will all be refused: {names}."): looking_up,
        _REQUESTS: its.requests,
        N_("Unsettled actions, which can then not be sent again: {count}."): its.unsettled_writes,
        _SCENARIOS: await _scenarios(ctx, "tools", id),
        N_("Its past calls stay in the log."): True,
    }
    return _question(ctx, N_("Delete the tool “{name}”?"), tool.title, facts)


async def for_channel(ctx: RequestContext, id: int) -> str:
    channel = await ctx.db.read(get_channel, ctx.app.vault, ctx.account_id, id)
    count = (await ctx.db.read(dependents.of_channel, ctx.account_id, id)).open_conversations
    facts = {
        N_("The chat disappears from each website that has this widget."): channel.kind == "widget",
        N_("Open conversations, whose customers no reply will reach: {count}."): count,
        N_("Its conversations stay."): True,
    }
    return _question(ctx, N_("Delete the channel “{name}”?"), channel.name, facts)


async def _scenarios(ctx: RequestContext, kind: str, id: int) -> list[str]:
    with suppress(NotFound):
        stored = await ctx.db.read(all_scenarios, ctx.account_id)
        return [s.name for s in stored if id in (r["id"] for r in s.refs.get(kind, {}).values())]
    return []


def _question(ctx: RequestContext, text: str, name: str, facts: Mapping[str, object]) -> str:
    """Follow the question with each sentence whose count, names or condition is not empty."""
    paragraphs = [ctx._(text, name=name)]
    for sentence, value in facts.items():
        if isinstance(value, list):
            value = ", ".join(value[:_MAX_NAMES] + ["…"] * (len(value) > _MAX_NAMES))
        if value:
            paragraphs.append(ctx._(sentence, count=value, names=value))
    return "\n\n".join(paragraphs)
