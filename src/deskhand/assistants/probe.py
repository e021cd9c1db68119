"""Tries the model again for a conversation that an outage has sent to staff.

The probe is the request that the assistant would make if it had the conversation back. So nobody
sees a probe that fails, and one that succeeds is the answer.
"""

from contextlib import suppress
from dataclasses import replace

import sqlalchemy as sa

from deskhand.assistants import outages
from deskhand.assistants.budget import check_budget
from deskhand.assistants.failover import ModelOutage, RetryPolicy
from deskhand.assistants.model_step import (
    Proposal,
    check_limits,
    commit_step,
    propose,
    record_proposal_usage,
)
from deskhand.assistants.outages import ProbeDue
from deskhand.assistants.spans import agent_span
from deskhand.assistants.turn import FALLBACK_NOTE, load_turn
from deskhand.assistants.turn_state import TurnSetup, TurnState
from deskhand.base import clock
from deskhand.base.errors import CallerError, NotFound, UpstreamError
from deskhand.base.logs import log_bug
from deskhand.base.write_probe import write_when_possible
from deskhand.conversations import log, store
from deskhand.conversations.entries import Entry, Note, OwnerChange
from deskhand.conversations.ownership import enqueue_turn
from deskhand.conversations.unanswered import find_start_at_hand_back
from deskhand.services import Services

_ONCE = RetryPolicy(seconds=0, attempts=1)


async def probe_model(app: Services, job: ProbeDue) -> None:
    """Take the conversation back if the model answers, and if staff have not stepped in."""
    with suppress(NotFound):  # erased meanwhile
        try:
            await _probe(app, job)
        except ModelOutage as outage:
            if outage.retry_after:
                await app.db.write(outages.postpone, job.conversation_id, outage.retry_after)
        except (UpstreamError, CallerError) as error:
            await app.db.write(_give_up, job.conversation_id, f"{FALLBACK_NOTE} {error}")
        except sa.exc.OperationalError:
            raise  # the job runs again
        except Exception as error:
            log_bug(error)
            await app.db.write(outages.forget_outage, job.conversation_id)


async def _probe(app: Services, job: ProbeDue) -> None:
    loaded = await app.db.read(_load_as_if_taken_back, app, job)
    if loaded is None:
        await app.db.write(outages.forget_if_with_staff, job.conversation_id)
        return
    setup, state = loaded
    if state.open_calls or await check_budget(app, setup.assistant, state.conversation):
        return
    with (
        agent_span(app, setup, state.conversation, "probe"),
        app.admission.track_turn(state.conversation.account_id),
    ):
        proposal = await propose(app, setup, state, None, policy=_ONCE)
    # In these cases the turn has more to do than to store the step, so it asks for itself.
    is_special = state.awaits_code or state.reply_withheld
    is_usable = not (is_special or check_limits(setup.assistant.definition, proposal))
    await write_when_possible(app.db, _take_back, proposal, is_usable)
    await app.db.write(outages.probe_others, setup.assistant.id)


def _load_as_if_taken_back(
    conn: sa.Connection, app: Services, job: ProbeDue
) -> tuple[TurnSetup, TurnState] | None:
    conversation = store.load(conn, job.conversation_id)
    outage = outages.find_outage(conn, conversation)
    if outage is None or job.due_seq not in (None, conversation.due_seq):
        return None  # a newer message has a probe of its own
    setup, state = load_turn(conn, app, conversation.id)
    entries, seq = state.entries, state.conversation.last_seq + 1
    if state.awaits_code:  # a later message may hold the code, which no model may see
        entries = [entry for entry in entries if entry.seq <= outage.handoff_seq]
    open_after = find_start_at_hand_back(conn, state.conversation)
    change = Entry(seq, clock.now(), OwnerChange("assistant", "auto", open_after=open_after))
    back = replace(state.conversation, owner="assistant", last_seq=seq, due_seq=seq)
    return setup, TurnState(back, [*entries, change])


def _take_back(conn: sa.Connection, proposal: Proposal, is_usable: bool) -> None:
    seen = proposal.state.conversation
    conversation = store.lock(conn, seen.id)
    if outage := outages.find_outage(conn, conversation):
        outages.take_back(conn, conversation, outage)
    if outage and is_usable and conversation.last_seq + 1 == seen.last_seq:
        commit_step(conn, proposal, despite_messages=False)
    else:
        record_proposal_usage(conn, proposal)
    if outage:
        enqueue_turn(conn, store.load(conn, seen.id))


def _give_up(conn: sa.Connection, conversation_id: int, cause: str) -> None:
    """Leave the conversation with staff, since waiting will not cure this failure."""
    if outages.find_outage(conn, store.lock(conn, conversation_id)):
        log.append(conn, conversation_id, Note("system", cause, alarming=True))
        outages.forget_outage(conn, conversation_id)
