"""Plays the sample week through the real turn, with the clock set back.

Only the model and the search follow the script. Rules, confirmations, calls to the backend and
handoffs are the server's own, so the logs are as real ones would be, and are counted like them.
"""

from dataclasses import replace
from datetime import datetime, timedelta

import sqlalchemy as sa
from aiohttp import web
from aiohttp.typedefs import Handler

from deskhand.accounts.roles import Actor
from deskhand.actions import approvals
from deskhand.actions.decisions import Decision, decide
from deskhand.assistants.toolbox import tool_finder
from deskhand.assistants.turn import take_turn
from deskhand.base import clock
from deskhand.base.jobs.queue import jobs
from deskhand.base.spans.interface import Tracer
from deskhand.channels.rating_questions import ask_for_ratings
from deskhand.channels.store import Channel
from deskhand.channels.widget import visitors
from deskhand.channels.widget.identity import SetUserArguments
from deskhand.conversations import log, store
from deskhand.conversations.contacts import Sender
from deskhand.conversations.entries import Note
from deskhand.conversations.messages import NewMessage, post_message
from deskhand.conversations.ownership import ConversationChange, apply_change
from deskhand.conversations.ratings import post_rating
from deskhand.demo.sample_week.script import (
    ZONE,
    CustomerStep,
    SampleConversation,
    Script,
    StaffStep,
)
from deskhand.demo.sample_week.stand_ins import OneModel, ScriptedModel, ScriptedSearch
from deskhand.demo.servers import DemoBackend
from deskhand.knowledge.document import IngestDue
from deskhand.services import Services

LABEL = "This conversation is invented. It belongs to the demo's sample week."
_TO_READ = timedelta(seconds=8)
_TO_TYPE_A_CHARACTER = timedelta(seconds=0.25)
_FOR_A_MODEL_STEP = timedelta(seconds=0.6)
_TO_WRITE_A_CHARACTER = timedelta(seconds=0.006)


class SampleWeek:
    """The week's player. The backend must use its `middleware`."""

    def __init__(self, backend: DemoBackend) -> None:
        self._script = script = Script.read()
        backend.add_records(script.machines, script.customers, script.orders)
        self._model, self._search = ScriptedModel(), ScriptedSearch()
        self._playing: SampleConversation | None = None
        self._now = clock.now()

    @web.middleware
    async def middleware(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Let the backend live at the time of the conversation that is played."""
        if self._playing is None:
            return await handler(request)
        if self._playing.backend_fails:
            raise web.HTTPServiceUnavailable(headers={"Retry-After": "1800"})
        with clock.starting_at(self._now):
            return await handler(request)

    async def play(self, real: Services, widget: Channel) -> None:
        """Store the week. No server may run yet, or its model would answer these customers too."""
        app = replace(real, models=OneModel(self._model), knowledge=self._search, tracer=Tracer())
        now = clock.now()
        for sample in sorted(self._script.conversations, key=lambda each: each.when.resolve(now)):
            self._playing, self._now = sample, sample.when.resolve(now)
            await self._play_conversation(app, widget, sample)
        self._playing = None
        await app.db.write(_drop_jobs)
        real.has_sample_week = True

    async def _play_conversation(
        self, app: Services, widget: Channel, sample: SampleConversation
    ) -> None:
        with clock.starting_at(self._now):
            id = await app.db.write(_begin, widget, sample)
        for step in sample.steps:
            if isinstance(step, CustomerStep):
                await self._customer_writes(app, id, step)
            else:
                await self._staff_act(app, id, step)
        if sample.stays_open:
            return
        with clock.starting_at(self._advance(_TO_READ)):
            await app.db.write(apply_change, id, ConversationChange(status="closed"))
            await ask_for_ratings(app.db)
        if sample.rating:
            with clock.starting_at(self._advance(_TO_READ)):
                await app.db.write(post_rating, id, sample.rating)

    async def _customer_writes(self, app: Services, id: int, step: CustomerStep) -> None:
        with clock.starting_at(self._advance(_TO_READ + len(step.customer) * _TO_TYPE_A_CHARACTER)):
            await app.db.write(post_message, id, NewMessage(text=step.customer))
        tomorrow = self._now.astimezone(ZONE).date() + timedelta(days=1)
        self._model.follow(step, tomorrow.isoformat())
        self._search.headings = step.finds or []
        latency = len(self._model.replies) * _FOR_A_MODEL_STEP
        latency += len(step.assistant or "") * _TO_WRITE_A_CHARACTER
        with clock.starting_at(self._advance(latency)):
            await take_turn(app, id)
        assert not self._model.replies, f"The model was not asked for all of {step}"

    async def _staff_act(self, app: Services, id: int, step: StaffStep) -> None:
        with clock.starting_at(self._advance(timedelta(minutes=step.after_minutes))):
            if step.approves:
                await app.db.write(_approve, app, id, step.staff)
                self._model.say(step.assistant)
                await take_turn(app, id)
            if step.writes:
                message = NewMessage(text=step.writes, author="staff")
                await app.db.write(post_message, id, message, step.staff)

    def _advance(self, by: timedelta) -> datetime:
        self._now += by
        return self._now


def _begin(conn: sa.Connection, widget: Channel, sample: SampleConversation) -> int:
    user = SetUserArguments(name=sample.name, email=sample.email)
    token, _ = visitors.admit(conn, widget, "", user, network="sample week")
    visitor = visitors.authenticate(conn, widget, token)
    parties = widget.account_id, widget.assistant_id, visitor.person.contact
    id = store.create_conversation(conn, *parties, "channel", Sender(widget.id, visitor.address)).id
    log.append(conn, id, Note("system", LABEL))
    return id


def _approve(conn: sa.Connection, app: Services, conversation_id: int, name: str) -> None:
    actor = Actor(store.load(conn, conversation_id).account_id, "operator", name)
    (approval,) = approvals.list_pending(conn, conversation_id)
    decide(conn, tool_finder(app), actor, approval.id, Decision(decision="approve"))


def _drop_jobs(conn: sa.Connection) -> None:
    """Delete the week's jobs. Its turns are taken, and only the documents remain to be read."""
    conn.execute(jobs.delete().where(jobs.c.kind != IngestDue.kind))
