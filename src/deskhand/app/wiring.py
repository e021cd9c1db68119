"""The composition root: builds the services, and lists the job handlers and periodic tasks."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from deskhand.accounts.links import delete_expired_links
from deskhand.accounts.logins import delete_expired_logins
from deskhand.actions.decisions import expire_requests
from deskhand.actions.triggers import retry_failed_end_tools
from deskhand.analytics.counting import count_in_background
from deskhand.analytics.gaps.grouping import Regrouper, group_in_background
from deskhand.assistants.handoff import hand_over_if_asked
from deskhand.assistants.outages import ProbeDue, schedule_probes
from deskhand.assistants.probe import probe_model
from deskhand.assistants.timers import run_timers
from deskhand.assistants.turn import check_message_to_staff, end_conversation, take_turn
from deskhand.assistants.updates import pass_on_update
from deskhand.base.batch_delete import until_done
from deskhand.base.egress import Egress
from deskhand.base.installation import open_installation
from deskhand.base.jobs.periodic import PeriodicTask
from deskhand.base.jobs.worker import Handlers, Worker
from deskhand.base.rate_limits import delete_expired_counts
from deskhand.base.settings import Settings
from deskhand.base.spans.environment import open_tracer
from deskhand.channels.messaging import outbox
from deskhand.channels.messaging.downloads import fetch_and_store
from deskhand.channels.messaging.intake import (
    HandleEcho,
    IntakeDue,
    RecordDeliveryFailure,
    TypingDue,
    delete_old_arrivals,
    handle_echo,
    record_delivery_failure,
)
from deskhand.channels.messaging.supervisor import supervise_channels
from deskhand.channels.rating_questions import ask_for_ratings
from deskhand.channels.reachability import find_obstacle
from deskhand.channels.widget.reply_mail import mail_unseen_replies, offer_mail
from deskhand.channels.widget.visitors import delete_expired_visitors
from deskhand.console.shell.submissions import delete_old_submissions
from deskhand.conversations.cover import MailReplies, OfferMail
from deskhand.conversations.events import EventRaised
from deskhand.conversations.log import DeliveryDue
from deskhand.conversations.ownership import (
    CheckWithdrawal,
    HandoffAsked,
    RunEndTools,
    TurnDue,
    UpdateDue,
)
from deskhand.conversations.search_index import index_queued_texts
from deskhand.keyless.model import GuidedModel
from deskhand.knowledge.document import IngestDue
from deskhand.knowledge.index import Index
from deskhand.knowledge.ingest import Ingester
from deskhand.knowledge.knowledge_base import KnowledgeBase
from deskhand.knowledge.manage import refresh_due_documents
from deskhand.knowledge.reread import Rereader
from deskhand.llm.embedding import Embedder, open_embedder
from deskhand.llm.models import Models
from deskhand.notifications.fanout import fan_out
from deskhand.notifications.outbox import (
    NotificationsDue,
    delete_old_notifications,
    schedule_retries,
    send_due,
)
from deskhand.operations.retention import apply_retention
from deskhand.scenarios.suite import SuiteDue, run_suite
from deskhand.services import Services
from deskhand.tools.store import seal_url_keys


@asynccontextmanager
async def open_services(settings: Settings) -> AsyncIterator[Services]:
    """Build the services. Any number of commands can have one data folder open at once."""
    async with AsyncExitStack() as stack:
        tracer = open_tracer()
        stack.push_async_callback(tracer.aclose)
        egress = Egress(settings.allow_hosts)
        stack.push_async_callback(egress.aclose)
        if embedder := open_embedder(settings):
            stack.push_async_callback(embedder.aclose)
        models = build_models(settings, egress, embedder)
        stack.push_async_callback(models.aclose)
        db, vault = await asyncio.to_thread(open_installation, settings)
        stack.callback(db.close)
        if await db.write(seal_url_keys, vault):
            await db.purge_erased_rows()
        knowledge = KnowledgeBase(db, Index(db, embedder))
        yield Services(settings, db, vault, egress, models, knowledge, tracer)


def build_models(settings: Settings, egress: Egress, embedder: Embedder | None) -> Models:
    return Models(settings, egress, without_tools=partial(GuidedModel, embedder=embedder))


def job_handlers(app: Services) -> Handlers:
    return {
        TurnDue: lambda job: take_turn(app, job.conversation_id),
        IngestDue: Ingester(app.db, app.egress, app.knowledge.index).run,
        IntakeDue: lambda job: fetch_and_store(app, job),
        DeliveryDue: lambda job: outbox.deliver(app, job.conversation_id),
        TypingDue: lambda job: outbox.show_typing(app, job.conversation_id),
        HandleEcho: lambda job: app.db.write(handle_echo, job),
        RecordDeliveryFailure: lambda job: app.db.write(record_delivery_failure, job),
        EventRaised: lambda job: app.db.write(fan_out, job, app.public_url),
        NotificationsDue: lambda job: send_due(app, job),
        SuiteDue: lambda job: run_suite(app, job),
        RunEndTools: lambda job: end_conversation(app, job.conversation_id, job.last_seq),
        UpdateDue: lambda job: pass_on_update(app, job.conversation_id, job.seq, find_obstacle),
        CheckWithdrawal: lambda job: check_message_to_staff(app, job.conversation_id),
        ProbeDue: lambda job: probe_model(app, job),
        OfferMail: lambda job: offer_mail(app, job.conversation_id),
        MailReplies: lambda job: mail_unseen_replies(app, job.conversation_id),
        HandoffAsked: lambda job: app.db.write(hand_over_if_asked, job.conversation_id),
    }


def job_runners(app: Services) -> list[PeriodicTask]:
    """Return the loops that run jobs and, on PostgreSQL, relay signals."""
    if not app.db.shared:
        return [Worker(app.db, job_handlers(app)).run]
    # These need the extra.
    from deskhand.base.postgres.database import PostgresDatabase
    from deskhand.base.postgres.relay import SignalRelay
    from deskhand.base.postgres.worker import PostgresWorker

    assert isinstance(app.db, PostgresDatabase)
    relay = SignalRelay(app.db)
    return [PostgresWorker(app.db, job_handlers(app)).run, relay.send, relay.receive]


def periodic_tasks(app: Services) -> list[PeriodicTask]:
    return [
        lambda: app.db.run_exclusively("channels", lambda: supervise_channels(app)),
        lambda: until_done(app.db, delete_old_arrivals),
        lambda: app.db.write(schedule_retries),
        lambda: app.db.write(delete_old_notifications),
        lambda: apply_retention(app.db, app.settings),
        lambda: index_queued_texts(app.db),
        lambda: count_in_background(app.db),
        lambda: group_in_background(app),
        Regrouper(app).run,
        lambda: run_timers(app.db),
        lambda: ask_for_ratings(app.db),
        lambda: schedule_probes(app.db),
        lambda: expire_requests(app.db),
        lambda: retry_failed_end_tools(app.db),
        lambda: until_done(app.db, delete_expired_counts),
        lambda: until_done(app.db, delete_expired_visitors),
        lambda: app.db.write(delete_expired_links),
        lambda: app.db.write(delete_expired_logins),
        lambda: until_done(app.db, delete_old_submissions),
        lambda: refresh_due_documents(app.db),
        app.knowledge.reindex_stale,
        app.knowledge.index.sweep,
        Rereader(app.db, app.egress, app.knowledge.index).run,
    ]
