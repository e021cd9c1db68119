"""Passes a backend's update on to the customer, whoever owns the conversation, and if it is closed.

This is no turn. The model only words the update, and none of its calls is made, so nothing in the
text can set anything off. Where the model cannot, the customer gets the text word for word.
"""

import re
from collections.abc import Callable
from contextlib import suppress

import sqlalchemy as sa

from deskhand.assistants.budget import check_budget
from deskhand.assistants.model_step import Proposal, propose, record_proposal_usage
from deskhand.assistants.spans import agent_span
from deskhand.assistants.turn import load_turn, take_turn
from deskhand.assistants.turn_state import TurnState, load_state
from deskhand.base.errors import CallerError, NotFound, UpstreamError
from deskhand.base.logs import log_bug
from deskhand.base.write_probe import write_when_possible
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, ModelStep, Note, Update
from deskhand.conversations.ownership import flag_for_staff
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.language.detection import evident_language
from deskhand.services import Services

_LINK = re.compile(r"https?://[^\s<>\"']*[^\s<>\"'.,;:!?)\]]")
# Says why no message can reach the customer. The package `channels`, above us, knows.
ObstacleFinder = Callable[[sa.Connection, Conversation], str | None]


async def pass_on_update(
    app: Services, conversation_id: int, seq: int, find_obstacle: ObstacleFinder
) -> None:
    """Give the update at `seq` exactly one message, or else put it before staff."""
    with suppress(NotFound):  # erased meanwhile
        state = await app.db.read(load_state, conversation_id)
        if await app.db.read(log.find_seq, conversation_id, Update.passed_on(seq)):
            return
        if _is_busy(state) and state.conversation.origin != "terminal":
            await take_turn(app, conversation_id)  # its own job waits behind this one
        update = (await app.db.read(log.entry_at, conversation_id, seq)).body
        assert isinstance(update, Update)
        conversation = await app.db.read(store.load, conversation_id)
        proposal, saw = None, conversation.last_seq
        if not await app.db.read(find_obstacle, conversation):
            proposal = await _ask_model(app, conversation_id, seq, update)
        await write_when_possible(
            app.db, _commit, conversation_id, seq, update, proposal, saw, find_obstacle
        )


def _is_busy(state: TurnState) -> bool:
    return bool(state.open_calls) or state.conversation.awaits_assistant


async def _ask_model(
    app: Services, conversation_id: int, seq: int, update: Update
) -> Proposal | None:
    """Return the model's wording, or None if it has to stay silent or cannot answer."""
    try:
        setup, state = await app.db.read(load_turn, app, conversation_id)
        conversation = state.conversation
        if conversation.owner == "staff" or _is_busy(state):
            return None
        if await check_budget(app, setup.assistant, conversation):
            return None
        with agent_span(app, setup, conversation, "update"):
            return await propose(app, setup, state, None, news=(seq, update))
    except (UpstreamError, CallerError):
        return None
    except sa.exc.OperationalError:
        raise  # the job runs again
    except Exception as error:
        log_bug(error)
        return None


def _commit(
    conn: sa.Connection,
    id: int,
    seq: int,
    update: Update,
    proposal: Proposal | None,
    saw: int,
    find_obstacle: ObstacleFinder,
) -> None:
    conversation = store.lock(conn, id)
    if proposal:
        record_proposal_usage(conn, proposal)
    if log.find_seq(conn, id, Update.passed_on(seq)):
        return
    if obstacle := find_obstacle(conn, conversation):
        log.append(conn, id, Note("system", obstacle, alarming=True), Update.passed_on(seq))
        flag_for_staff(conn, conversation)
        return
    if proposal and conversation.owner == "assistant" and _is_usable(proposal, update):
        message = Message("assistant", proposal.reply.text, step=proposal.step, update_seq=seq)
    else:
        language = evident_language(update.text)
        news = {language: update.text} if language else update.text
        book = load_phrasebook(conn, id).for_message("update", texts=[news])
        text = f"{book.say('update')}\n{update.text}"
        # A step puts it into the model's history, where it must not follow an open message.
        is_clear = not (conversation.awaits_assistant and conversation.due_seq <= saw)
        message = Message("system", text, step=ModelStep(saw) if is_clear else None, update_seq=seq)
    log.append(conn, id, message, Update.passed_on(seq))


def _is_usable(proposal: Proposal, update: Update) -> bool:
    """Return whether a reply can stand for the update: it calls nothing, and keeps every link."""
    reply = proposal.reply
    has_links = all(link in reply.text for link in _LINK.findall(update.text))
    return bool(reply.text.strip()) and not reply.calls and has_links
