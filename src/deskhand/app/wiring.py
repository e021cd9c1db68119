"""The composition root: builds the services, and lists the job handlers and periodic tasks."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from deskhand.accounts.links import forget_expired_links
from deskhand.accounts.logins import forget_expired_logins
from deskhand.actions.decisions import end_overdue
from deskhand.actions.triggers import retry_failed_end_tools
from deskhand.assistants.handoff import hand_over_if_asked
from deskhand.assistants.timers import run_timers
from deskhand.assistants.turn import check_withdrawal, end_conversation, take_turn
from deskhand.base.egress import Egress
from deskhand.base.installation import open_installation
from deskhand.base.jobs.chores import Chore
from deskhand.base.jobs.worker import Handlers, Worker
from deskhand.base.settings import Settings
from deskhand.base.throttle import forget_old_counts
from deskhand.channels.messaging import outbox
from deskhand.channels.messaging.intake import forget_old_arrivals
from deskhand.channels.messaging.jobs import EchoCame, FailureCame, IntakeDue, TypingDue
from deskhand.channels.messaging.media import fetch_and_store
from deskhand.channels.messaging.upkeep import keep_channels_up
from deskhand.channels.widget.visitors import forget_expired_visitors
from deskhand.console.shell.submissions import forget_old_submissions
from deskhand.conversations.events import EventRaised
from deskhand.conversations.log import DeliveryDue
from deskhand.conversations.ownership import CheckWithdrawal, HandoffAsked, RunEndTools, TurnDue
from deskhand.keyless.model import KeylessModel
from deskhand.knowledge.document import IngestDue
from deskhand.knowledge.index import Index
from deskhand.knowledge.ingest import Ingester
from deskhand.knowledge.library import Library
from deskhand.knowledge.manage import refresh_due_documents
from deskhand.llm.embedding import Embedder, open_embedder
from deskhand.llm.models import Models
from deskhand.notices.deliveries import forget_old_notices
from deskhand.notices.fanout import fan_out
from deskhand.notices.outbox import NoticesDue, send_due, wake_for_retries
from deskhand.operations.retention import apply_retention
from deskhand.scenarios.suite import SuiteDue, run_suite
from deskhand.services import Services
from deskhand.tools.store import seal_url_keys


@asynccontextmanager
async def open_services(settings: Settings) -> AsyncIterator[Services]:
    """Build the services. Any number of commands can have one data folder open at once."""
    async with AsyncExitStack() as stack:
        egress = Egress(settings.allow_hosts)
        stack.push_async_callback(egress.aclose)
        if embedder := open_embedder(settings):
            stack.push_async_callback(embedder.aclose)
        models = build_models(settings, egress, embedder)
        stack.push_async_callback(models.aclose)
        db, vault = await asyncio.to_thread(open_installation, settings)
        stack.callback(db.close)
        if await db.write(seal_url_keys, vault):
            await db.drop_leftovers()
        yield Services(settings, db, vault, egress, models, Library(db, Index(db, embedder)))


def build_models(settings: Settings, egress: Egress, embedder: Embedder | None) -> Models:
    return Models(settings, egress, without_tools=partial(KeylessModel, embedder=embedder))


def job_handlers(app: Services) -> Handlers:
    return {
        TurnDue: lambda job: take_turn(app, job.conversation_id),
        IngestDue: Ingester(app.db, app.egress, app.knowledge.index).run,
        IntakeDue: lambda job: fetch_and_store(app, job),
        DeliveryDue: lambda job: outbox.deliver(app, job.conversation_id),
        TypingDue: lambda job: outbox.show_typing(app, job.conversation_id),
        EchoCame: lambda job: app.db.write(outbox.judge_echo, job),
        FailureCame: lambda job: app.db.write(outbox.note_failure, job),
        EventRaised: lambda job: app.db.write(fan_out, job, app.public_url),
        NoticesDue: lambda job: send_due(app, job),
        SuiteDue: lambda job: run_suite(app, job),
        RunEndTools: lambda job: end_conversation(app, job.conversation_id, job.last_seq),
        CheckWithdrawal: lambda job: check_withdrawal(app, job.conversation_id),
        HandoffAsked: lambda job: app.db.write(hand_over_if_asked, job.conversation_id),
    }


def job_runners(app: Services) -> list[Chore]:
    """Return the loops that run jobs and, on PostgreSQL, relay signals."""
    if not app.db.shared:
        return [Worker(app.db, job_handlers(app)).run]
    # These need the extra.
    from deskhand.base.postgres.database import PostgresDatabase
    from deskhand.base.postgres.jobs import SharedWorker
    from deskhand.base.postgres.relay import Relay

    assert isinstance(app.db, PostgresDatabase)
    relay = Relay(app.db)
    return [SharedWorker(app.db, job_handlers(app)).run, relay.send, relay.receive]


def chores(app: Services) -> list[Chore]:
    return [
        lambda: app.db.run_alone("channels", lambda: keep_channels_up(app)),
        lambda: app.db.write(forget_old_arrivals),
        lambda: app.db.write(wake_for_retries),
        lambda: app.db.write(forget_old_notices),
        lambda: apply_retention(app.db, app.settings),
        lambda: run_timers(app.db),
        lambda: end_overdue(app.db),
        lambda: retry_failed_end_tools(app.db),
        lambda: app.db.write(forget_old_counts),
        lambda: app.db.write(forget_expired_visitors),
        lambda: app.db.write(forget_expired_links),
        lambda: app.db.write(forget_expired_logins),
        lambda: app.db.write(forget_old_submissions),
        lambda: refresh_due_documents(app.db),
        app.knowledge.reindex_stale,
    ]
