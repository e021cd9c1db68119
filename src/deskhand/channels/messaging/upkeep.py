"""Keeps each messenger connected: checks it after every change, and runs its own work."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

import sqlalchemy as sa

from deskhand.base import clock, retry
from deskhand.base.errors import Conflict, Unauthenticated, UpstreamError
from deskhand.base.logs import log_bug
from deskhand.channels import store
from deskhand.channels.messaging.adapters import MESSENGERS, messenger_for
from deskhand.channels.messaging.intake import take_in
from deskhand.channels.messaging.messenger import Messenger
from deskhand.channels.store import Channel
from deskhand.services import Services

_LOOK_AGAIN_SECONDS = 5  # for changes by another process
_LONGEST_PAUSE = retry.CHANNEL_CONNECTION.pauses[-1]
_AFTER_REFUSAL_SECONDS = 300
_VERDICT_SECONDS = 7  # longer than Telegram's first poll
_WRONG_SIGNATURE = (
    "The last request to the webhook URL had a wrong signature. Check this channel's secret."
)


async def keep_channels_up(app: Services) -> None:
    """Until cancelled."""
    running: dict[tuple[int, datetime], asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as group:
        with app.db.signals.listen(store.TOPIC) as changes:
            while True:
                try:
                    found = await app.db.read(store.of_kinds, app.vault, list(MESSENGERS))
                except sa.exc.SQLAlchemyError as error:
                    log_bug(error)
                else:
                    wanted = {(channel.id, channel.updated_at): channel for channel in found}
                    for version in running.keys() - wanted.keys():
                        running.pop(version).cancel()
                    for version in wanted.keys() - running.keys():
                        running[version] = group.create_task(_keep_up(app, wanted[version]))
                await changes.take(_LOOK_AGAIN_SECONDS)


async def check(app: Services, channel: Channel) -> None:
    """Raises UpstreamError. Either way, the channel's health says how it went."""
    try:
        name = await messenger_for(app, channel).connect()
    except UpstreamError as error:
        await app.db.write(store.note_health, channel.id, error.message, known_as=None)
        raise
    await app.db.write(store.note_health, channel.id, None, known_as=name)


async def check_on_request(app: Services, account_id: int, id: int) -> Channel:
    """Check a channel, and return it with its new health.

    Good credentials do not clear a standing problem, so the work that failed is tried again too.
    """

    async def load() -> Channel:
        return await app.db.read(store.get_channel, app.vault, account_id, id)

    channel, began = await load(), clock.now()
    if channel.kind not in MESSENGERS:
        raise Conflict("This kind of channel has nothing to check.")
    if not channel.enabled:  # checking registers a webhook, which would lead nowhere
        raise Conflict("This channel is switched off.")
    with suppress(UpstreamError, TimeoutError):
        await check(app, channel)
        if channel.problem == _WRONG_SIGNATURE:
            return await load()  # only the platform's next request can tell
        with app.db.signals.listen(store.health_topic(id)) as news:
            app.db.signals.broadcast(_retry_topic(id))
            async with asyncio.timeout(_VERDICT_SECONDS):
                while (at := (await load()).standing_problem_at) and at < began:
                    await news.take(1)
    return await load()


async def verify(messenger: Messenger, headers: Mapping[str, str], body: bytes) -> None:
    """Check a webhook request's signature. A wrong secret shows nowhere else, so it is noted."""
    db, channel = messenger.app.db, messenger.channel
    try:
        messenger.verify(headers, body)
    except Unauthenticated:
        if not channel.standing_problem_at:
            await db.write(store.note_standing_problem, channel.id, _WRONG_SIGNATURE)
        raise
    if channel.problem == _WRONG_SIGNATURE:
        await db.write(store.note_standing_problem, channel.id, None)


def _retry_topic(channel_id: int) -> str:
    return f"retry channel:{channel_id}"


async def _keep_up(app: Services, channel: Channel) -> None:
    failures, seconds = 0, asyncio.get_running_loop().time
    while True:
        started = seconds()
        try:
            await _run(app, channel)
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


async def _run(app: Services, channel: Channel) -> None:
    """A failed check stops neither polling nor a token's renewal, and is repeated meanwhile."""
    while True:
        try:
            await check(app, channel)
            break
        except UpstreamError:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_PAUSE):
                    await _work(app, channel)  # if it fails too, the check has named the cause
                    raise
    try:
        await _work(app, channel)
    except UpstreamError as error:
        await app.db.write(store.note_standing_problem, channel.id, error.message)
        raise


async def _work(app: Services, channel: Channel) -> None:
    await messenger_for(app, channel).keep_running(
        lambda events: app.db.write(take_in, channel, events)
    )
