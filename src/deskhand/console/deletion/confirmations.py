"""Builds the question before a deletion, which names all that depends on the thing right now."""

from contextlib import suppress

from deskhand.assistants.store import get_assistant
from deskhand.base.errors import NotFound
from deskhand.channels.store import get_channel
from deskhand.console.shell.context import RequestContext
from deskhand.operations import dependents
from deskhand.scenarios.store import all_scenarios
from deskhand.tools.store import get_tool

_MAX_NAMES = 10


async def for_assistant(ctx: RequestContext, id: int) -> str:
    db, account_id = ctx.db, ctx.account_id
    assistant = await db.read(get_assistant, ctx.app.vault, account_id, id)
    affected = await db.read(dependents.of_assistant, account_id, id)
    return _join_paragraphs(
        ctx._("Delete the assistant “{name}”?", name=assistant.definition.name),
        affected.channels
        and ctx._(
            "Channels that it answers: {names}. Their customers go to your team until you choose "
            "another assistant there.",
            names=_name_list(affected.channels),
        ),
        affected.open_conversations
        and ctx._(
            "Open conversations, which go to your team: {count}.", count=affected.open_conversations
        ),
        affected.requests and _requests(ctx, affected.requests),
        affected.documents
        and ctx._("Documents that no other assistant reads: {count}.", count=affected.documents),
        await _scenarios(ctx, "assistants", id),
        ctx._("Its conversations stay."),
    )


async def for_tool(ctx: RequestContext, id: int) -> str:
    db, account_id = ctx.db, ctx.account_id
    tool = await db.read(get_tool, ctx.app.vault, account_id, id)
    affected = await db.read(dependents.of_tool, account_id, id)
    return _join_paragraphs(
        ctx._("Delete the tool “{name}”?", name=tool.definition.title),
        affected.assistants
        and tool.definition.enabled
        and ctx._("Assistants that lose it: {names}.", names=_name_list(affected.assistants)),
        affected.requests and _requests(ctx, affected.requests),
        affected.unsettled_writes
        and ctx._(
            "Unsettled actions, which can then not be sent again: {count}.",
            count=affected.unsettled_writes,
        ),
        await _scenarios(ctx, "tools", id),
        ctx._("Its past calls stay in the log."),
    )


async def for_channel(ctx: RequestContext, id: int) -> str:
    db, account_id = ctx.db, ctx.account_id
    channel = await db.read(get_channel, ctx.app.vault, account_id, id)
    affected = await db.read(dependents.of_channel, account_id, id)
    return _join_paragraphs(
        ctx._("Delete the channel “{name}”?", name=channel.name),
        channel.kind == "widget"
        and ctx._("The chat disappears from each website that has this widget."),
        affected.open_conversations
        and ctx._(
            "Open conversations, whose customers no reply will reach: {count}.",
            count=affected.open_conversations,
        ),
        ctx._("Its conversations stay."),
    )


async def _scenarios(ctx: RequestContext, kind: str, id: int) -> str | None:
    with suppress(NotFound):
        if names := [
            each.name
            for each in await ctx.db.read(all_scenarios, ctx.account_id)
            if any(named["id"] == id for named in each.refs.get(kind, {}).values())
        ]:
            return ctx._("Scenarios that name it: {names}.", names=_name_list(names))
    return None


def _requests(ctx: RequestContext, count: int) -> str:
    return ctx._("Waiting requests, which can then not be carried out: {count}.", count=count)


def _name_list(names: list[str]) -> str:
    return ", ".join(names[:_MAX_NAMES] + ["…"] * (len(names) > _MAX_NAMES))


def _join_paragraphs(*paragraphs: object) -> str:
    return "\n\n".join(each for each in paragraphs if isinstance(each, str))
