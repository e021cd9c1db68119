"""Each question names what depends on the thing at the moment at which Delete is pressed."""

from contextlib import suppress

from deskhand.assistants.store import get_assistant
from deskhand.base.errors import NotFound
from deskhand.channels.store import get_channel
from deskhand.console.shell.visit import Visit
from deskhand.operations import dependents
from deskhand.scenarios.store import all_scenarios
from deskhand.tools.store import get_tool

_MOST_NAMES = 10


async def about_assistant(visit: Visit, id: int) -> str:
    db, account_id = visit.app.db, visit.account_id
    assistant = await db.read(get_assistant, visit.app.vault, account_id, id)
    its = await db.read(dependents.of_assistant, account_id, id)
    return _question(
        visit._("Delete the assistant “{name}”?", name=assistant.definition.name),
        its.channels
        and visit._(
            "Channels that it answers: {names}. Their customers go to your team until you choose "
            "another assistant there.",
            names=_listed(its.channels),
        ),
        its.open_conversations
        and visit._(
            "Open conversations, which go to your team: {count}.", count=its.open_conversations
        ),
        its.requests and _requests(visit, its.requests),
        its.documents
        and visit._("Documents that no other assistant reads: {count}.", count=its.documents),
        await _scenarios(visit, "assistants", id),
        visit._("Its conversations stay."),
    )


async def about_tool(visit: Visit, id: int) -> str:
    db, account_id = visit.app.db, visit.account_id
    tool = await db.read(get_tool, visit.app.vault, account_id, id)
    its = await db.read(dependents.of_tool, account_id, id)
    return _question(
        visit._("Delete the tool “{name}”?", name=tool.definition.title),
        its.assistants
        and tool.definition.enabled
        and visit._("Assistants that lose it: {names}.", names=_listed(its.assistants)),
        its.requests and _requests(visit, its.requests),
        its.unsettled_writes
        and visit._(
            "Unsettled actions, which can then not be sent again: {count}.",
            count=its.unsettled_writes,
        ),
        await _scenarios(visit, "tools", id),
        visit._("Its past calls stay in the log."),
    )


async def about_channel(visit: Visit, id: int) -> str:
    db, account_id = visit.app.db, visit.account_id
    channel = await db.read(get_channel, visit.app.vault, account_id, id)
    its = await db.read(dependents.of_channel, account_id, id)
    return _question(
        visit._("Delete the channel “{name}”?", name=channel.name),
        channel.kind == "widget"
        and visit._("The chat disappears from each website that has this widget."),
        its.open_conversations
        and visit._(
            "Open conversations, whose customers no reply will reach: {count}.",
            count=its.open_conversations,
        ),
        visit._("Its conversations stay."),
    )


async def _scenarios(visit: Visit, kind: str, id: int) -> str | None:
    with suppress(NotFound):
        if names := [
            each.name
            for each in await visit.app.db.read(all_scenarios, visit.account_id)
            if any(named["id"] == id for named in each.refs.get(kind, {}).values())
        ]:
            return visit._("Scenarios that name it: {names}.", names=_listed(names))
    return None


def _requests(visit: Visit, count: int) -> str:
    return visit._("Waiting requests, which can then not be carried out: {count}.", count=count)


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMES] + ["…"] * (len(names) > _MOST_NAMES))


def _question(*paragraphs: object) -> str:
    return "\n\n".join(each for each in paragraphs if isinstance(each, str))
