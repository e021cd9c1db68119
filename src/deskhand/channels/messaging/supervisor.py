"""Keeps messaging channels connected: checks each after a change, and runs its polling."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

import sqlalchemy as sa

from deskhand.base import clock, retry
from deskhand.base.errors import Conflict, Unauthenticated, UpstreamError
from deskhand.base.logs import log_bug
from deskhand.channels import store
from deskhand.channels.interface import ChannelAdapter
from deskhand.channels.messaging.intake import store_events
from deskhand.channels.registry import ADAPTERS, adapter_for
from deskhand.channels.store import Channel
from deskhand.services import Services

_RELOAD_SECONDS = 5  # for changes by another process
_LONGEST_PAUSE = retry.CHANNEL_CONNECTION.pauses[-1]
_AFTER_REFUSAL_SECONDS = 300
_RETRY_RESULT_SECONDS = 7  # longer than Telegram's first poll
_WRONG_SIGNATURE = (
    "The last request to the webhook URL had a wrong signature. Check this channel's secret."
)


async def supervise_channels(app: Services) -> None:
    """Keep one task running for each enabled channel, and restart it when the channel changes."""
    running: dict[tuple[int, datetime], asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as group:
        with app.db.signals.listen(store.TOPIC) as changes:
            while True:
                try:
                    found = await app.db.read(store.list_enabled, app.vault, list(ADAPTERS))
                except sa.exc.SQLAlchemyError as error:
                    log_bug(error)
                else:
                    wanted = {(channel.id, channel.updated_at): channel for channel in found}
                    for version in running.keys() - wanted.keys():
                        running.pop(version).cancel()
                    for version in wanted.keys() - running.keys():
                        running[version] = group.create_task(_supervise(app, wanted[version]))
                await changes.take(_RELOAD_SECONDS)


async def check_channel(app: Services, channel: Channel) -> None:
    """Connect to the platform, and record the channel's health. A failure is raised too."""
    try:
        name = await adapter_for(app, channel).register()
    except UpstreamError as error:
        await app.db.write(store.record_health, channel.id, error.message, known_as=None)
        raise
    await app.db.write(store.record_health, channel.id, None, known_as=name)


async def recheck_channel(app: Services, account_id: int, id: int) -> Channel:
    """Check a channel, and return it with its new health.

    Good credentials do not clear a standing problem, so the work that failed is tried again too.
    """

    async def load() -> Channel:
        return await app.db.read(store.get_channel, app.vault, account_id, id)

    channel, began = await load(), clock.now()
    if channel.kind not in ADAPTERS:
        raise Conflict("This kind of channel has nothing to check.")
    if not channel.enabled:  # checking registers a webhook, which would lead nowhere
        raise Conflict("This channel is switched off.")
    with suppress(UpstreamError, TimeoutError):
        await check_channel(app, channel)
        if channel.problem == _WRONG_SIGNATURE:
            return await load()  # only the platform's next request can tell
        with app.db.signals.listen(store.health_topic(id)) as updates:
            app.db.signals.broadcast(_retry_topic(id))
            async with asyncio.timeout(_RETRY_RESULT_SECONDS):
                while (at := (await load()).standing_problem_at) and at < began:
                    await updates.take(1)
    return await load()


async def verify_request(adapter: ChannelAdapter, headers: Mapping[str, str], body: bytes) -> None:
    """Check a webhook request's signature. A wrong secret shows nowhere else, so it is noted."""
    db, channel = adapter.app.db, adapter.channel
    try:
        adapter.verify(headers, body)
    except Unauthenticated:
        if not channel.standing_problem_at:
            await db.write(store.record_standing_problem, channel.id, _WRONG_SIGNATURE)
        raise
    if channel.problem == _WRONG_SIGNATURE:
        await db.write(store.record_standing_problem, channel.id, None)


def _retry_topic(channel_id: int) -> str:
    return f"retry channel:{channel_id}"


async def _supervise(app: Services, channel: Channel) -> None:
    """Run one channel, and restart it with backoff after each failure."""
    failures, seconds = 0, asyncio.get_running_loop().time
    while True:
        started = seconds()
        try:
            await _connect_and_run(app, channel)
            return
        except UpstreamError as error:
            least = _AFTER_REFUSAL_SECONDS if error.permanent else error.retry_after or 0
        except Exception as error:
            log_bug(error, channel=channel.id)
            least = 0
        failures = 0 if seconds() - started > _LONGEST_PAUSE else failures
        with app.db.signals.listen(_retry_topic(channel.id)) as asked:
            await asked.take(retry.CHANNEL_CONNECTION.pause(failures, least))
        failures += 1


async def _connect_and_run(app: Services, channel: Channel) -> None:
    """Check the channel and run its adapter, which also runs while a failed check is repeated."""
    while True:
        try:
            await check_channel(app, channel)
            break
        except UpstreamError:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_PAUSE):
                    await _run_adapter(app, channel)  # if it fails too, the check has said why
                    raise
    try:
        await _run_adapter(app, channel)
    except UpstreamError as error:
        await app.db.write(store.record_standing_problem, channel.id, error.message)
        raise


async def _run_adapter(app: Services, channel: Channel) -> None:
    await adapter_for(app, channel).keep_running(
        lambda events: app.db.write(store_events, channel, events)
    )
