"""From settings to services, and from each kind of job to its handler."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from deskhand.assistants.handoff import hand_over_if_asked
from deskhand.assistants.timers import run_timers
from deskhand.assistants.turn import take_turn
from deskhand.base.egress import Egress
from deskhand.base.installation import open_installation
from deskhand.base.jobs.chores import Chore
from deskhand.base.jobs.worker import Handlers
from deskhand.base.settings import Settings
from deskhand.conversations.ownership import HandoffAsked, TurnDue
from deskhand.llm.models import Models
from deskhand.services import Services


@asynccontextmanager
async def open_services(settings: Settings) -> AsyncIterator[Services]:
    """Any number of commands can have one data folder open at once."""
    async with AsyncExitStack() as stack:
        egress = Egress(settings.allow_hosts)
        stack.push_async_callback(egress.aclose)
        models = Models(settings, egress)
        stack.push_async_callback(models.aclose)
        db, vault = await asyncio.to_thread(open_installation, settings)
        stack.callback(db.close)
        yield Services(settings, db, vault, egress, models)


def job_handlers(app: Services) -> Handlers:
    return {
        TurnDue: lambda job: take_turn(app, job.conversation_id),
        HandoffAsked: lambda job: app.db.write(hand_over_if_asked, job.conversation_id),
    }


def chores(app: Services) -> list[Chore]:
    return [lambda: run_timers(app.db)]
