"""Sends one request until a model answers: retries, stalls and the switch to the fallback model.

A request that makes no progress may be stuck, or its model may just be slow. So it is hedged: it is
left running while another one is sent, and the first complete reply wins.

The first attempt runs in the caller's task, under one timer. Only when it fails or that timer runs
out does `_supervise` start, and with it any other task.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import sqlalchemy as sa

from deskhand.assistants.delay_notice import DelayNotice
from deskhand.assistants.reply_stream import ReplyStream
from deskhand.assistants.spans import respond_in_span
from deskhand.base import metrics, retry
from deskhand.base.db import Database
from deskhand.base.errors import UpstreamError
from deskhand.base.logs import logger
from deskhand.base.write_probe import wait_until_writable
from deskhand.llm.health import ModelHealth
from deskhand.llm.interface import Model, ModelReply, ModelRequest
from deskhand.llm.local.model import LocalModel
from deskhand.llm.progress import ProgressClock
from deskhand.llm.providers.errors import EmptyReply

_MAX_EMPTY_REPLIES = 3  # they cost tokens, and waiting seldom cures them
_STILL_WRITING_SECONDS = 3
_NOTICEABLE_WAIT_SECONDS = 0.5


class ModelOutage(UpstreamError):
    """No model answered in time, for a cause that may pass by itself."""


class Overtaken(Exception):
    """The conversation has moved on, so that the reply is no longer wanted."""


@dataclass(frozen=True)
class RetryPolicy:
    seconds: float  # no attempt starts later than this after the first failure or stall
    attempts: float = math.inf  # with each model
    is_wanted: Callable[[], Awaitable[bool]] | None = None  # is asked before each retry
    notice: DelayNotice | None = None


@dataclass(eq=False)
class Candidate:
    """A model that may be asked, and how it has done with this request."""

    model: Model
    health: ModelHealth
    check_allowed: Callable[[], Awaitable[None]] | None = None  # raises UpstreamError
    attempts: int = 0
    stalls: int = 0
    empty_replies: int = 0
    ready_at: float = 0  # for the next attempt
    error: UpstreamError | None = None  # the latest


@dataclass(eq=False)
class _Attempt:
    candidate: Candidate
    stream: ReplyStream | None
    stall_limit: float
    progress: ProgressClock = field(default_factory=ProgressClock)
    task: asyncio.Task[None] | None = None  # None for the first
    noted_stall: float | None = None  # the `stalls_at` that has been dealt with

    @property
    def stalls_at(self) -> float:
        return self.progress.last + self.stall_limit

    @property
    def is_stalled(self) -> bool:
        return self.noted_stall == self.stalls_at


@dataclass(frozen=True)
class Answer:
    model: Model
    reply: ModelReply
    stream: ReplyStream | None


class Failover:
    """One request to the candidates, of which the first is preferred. Call `run` once.

    No attempt starts while `db` could not store its reply.
    """

    def __init__(
        self,
        db: Database,
        candidates: Sequence[Candidate],
        request: ModelRequest,
        policy: RetryPolicy,
        stall_seconds: float,
        new_stream: Callable[[Model], ReplyStream | None],
    ) -> None:
        self._db = db
        self._candidates = candidates
        self._request = request
        self._policy = policy
        self._stall_seconds = stall_seconds
        self._new_stream = new_stream
        self._notice_at = policy.notice.due_at() if policy.notice else math.inf
        self._deadline = math.inf
        self._running: list[_Attempt] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._supervisor: asyncio.Task[None] | None = None
        self._writer: _Attempt | None = None  # the one whose text the customer sees
        self._outcome: Answer | Exception | None = None
        self._changed = asyncio.Event()

    async def run(self) -> Answer:
        """Return the first complete reply. Raises ModelOutage, Overtaken or a permanent error."""
        await wait_until_writable(self._db)
        preferred = self._candidates[0]
        is_skipped = len(self._candidates) > 1 and not preferred.health.admit()
        first = self._begin(self._candidates[1] if is_skipped else preferred)
        try:
            with suppress(TimeoutError):  # the supervisor has come to an end without it
                async with asyncio.timeout(None) as scope:
                    self._watch(first, scope)
                    try:
                        await self._perform(first)
                    finally:
                        self._timer.cancel()
            if self._supervisor:
                await self._supervisor
            elif self._outcome is None:
                await self._supervise()
        finally:
            for task in self._tasks:
                task.cancel()
            if self._tasks:
                await asyncio.gather(*self._tasks, return_exceptions=True)
        if isinstance(self._outcome, Answer):
            return self._outcome
        raise self._outcome or self._final_error()

    def _watch(self, first: _Attempt, scope: asyncio.Timeout) -> None:
        """Start the supervisor if a stall or the notice is due, and else look again then."""

        def interrupt(_: object) -> None:
            if first in self._running:
                scope.reschedule(0)

        wait = min(first.stalls_at, self._notice_due_at()) - time.monotonic()
        self._timer = asyncio.get_running_loop().call_later(wait, self._watch, first, scope)
        if wait <= 0:
            self._timer.cancel()
            self._supervisor = asyncio.create_task(self._supervise())
            self._supervisor.add_done_callback(interrupt)
            self._tasks.append(self._supervisor)

    async def _supervise(self) -> None:
        """Start attempts and send the notice, until there is an outcome or nothing left to try."""
        while self._outcome is None:
            self._changed.clear()
            now = time.monotonic()
            for attempt in list(self._running):
                if attempt.stalls_at <= now and not attempt.is_stalled:
                    self._note_stall(attempt)
            stall_times = [each.stalls_at for each in self._running if not each.is_stalled]
            following = None if stall_times else self._next_candidate()
            if not (following or self._running):
                return
            if self._policy.notice and self._notice_due_at() <= now:
                self._notice_at = math.inf
                with suppress(sa.exc.OperationalError):  # not worth a reply that is on its way
                    await self._policy.notice.send()
            elif following and following.ready_at <= now:
                await self._retry(following)
            else:
                ready_at = following.ready_at if following else math.inf
                # A stalled attempt that goes on wakes nobody, and may stall again.
                wake_at = min(ready_at, self._notice_due_at(), now + self._stall_seconds)
                with suppress(TimeoutError):
                    async with asyncio.timeout(min([wake_at, *stall_times]) - now):
                        await self._changed.wait()

    def _notice_due_at(self) -> float:
        """Return when to send the notice. It does not cut into a reply that is appearing."""
        if (writer := self._writer) and writer.stream and writer.stream.has_shown_text:
            return max(self._notice_at, writer.progress.last + _STILL_WRITING_SECONDS)
        return self._notice_at

    def _next_candidate(self) -> Candidate | None:
        # A local model answers one request at a time, and restarts by itself when it is stuck.
        busy = [e.candidate for e in self._running if isinstance(e.candidate.model, LocalModel)]
        able = (
            each
            for each in self._candidates
            if each not in busy
            and each.attempts < self._policy.attempts
            and not (each.error and each.error.permanent)
            and (not each.attempts or each.ready_at < self._deadline)
        )
        return min(able, key=lambda each: each.ready_at, default=None)

    async def _retry(self, candidate: Candidate) -> None:
        began = time.monotonic()
        await wait_until_writable(self._db)
        if (waited := time.monotonic() - began) > _NOTICEABLE_WAIT_SECONDS:
            self._deadline += waited  # the model had no chance in that time
        if not await self._is_wanted():
            self._outcome = self._outcome or Overtaken()
        if self._outcome is None:
            attempt = self._begin(candidate)
            attempt.task = asyncio.create_task(self._perform(attempt))
            self._tasks.append(attempt.task)

    async def _is_wanted(self) -> bool:
        with suppress(sa.exc.OperationalError):  # the commit will find out
            return not self._policy.is_wanted or await self._policy.is_wanted()
        return True

    def _begin(self, candidate: Candidate) -> _Attempt:
        candidate.attempts += 1
        limit = candidate.health.stall_limit(self._stall_seconds) * 2**candidate.stalls
        self._running.append(_Attempt(candidate, self._new_stream(candidate.model), limit))
        return self._running[-1]

    async def _perform(self, attempt: _Attempt) -> None:
        """Make one attempt, and record how it ended."""
        candidate, has_won = attempt.candidate, False

        def on_text(piece: str) -> None:
            if attempt.stream and self._writer in (None, attempt):
                self._writer = attempt
                attempt.stream.add(piece)
            else:
                attempt.stream = None  # it has lost a piece, so its reply comes whole

        try:
            if candidate.check_allowed:
                await candidate.check_allowed()
            is_fallback = candidate is not self._candidates[0]
            with attempt.progress, metrics.MODEL_SECONDS.time():
                reply = await respond_in_span(
                    candidate.model, self._request, on_text, attempt.progress, is_fallback
                )
            candidate.health.record_success(attempt.progress.longest_gap)
            if has_won := self._outcome is None:
                self._outcome = Answer(candidate.model, reply, attempt.stream)
        except UpstreamError as error:
            self._note_failure(candidate, error)
            self._end_hedges(attempt)
        except Exception as error:
            self._outcome = self._outcome or error
        finally:
            if attempt.stream:
                attempt.stream.cancel_timer()
            if not has_won:
                self._retract(attempt)
            if attempt in self._running:
                self._running.remove(attempt)
            self._changed.set()

    def _retract(self, attempt: _Attempt) -> None:
        """Take back what the customer has seen of an attempt."""
        if self._writer is attempt and attempt.stream:
            attempt.stream.cancel_timer()
            attempt.stream.discard()
            self._writer = attempt.stream = None

    def _note_stall(self, attempt: _Attempt) -> None:
        """Make way for another attempt. Of each model's stalled ones, only the oldest goes on."""
        candidate, now = attempt.candidate, time.monotonic()
        metrics.MODEL_FAILURES.labels("stall").inc()
        logger.warning("model stalled", model=candidate.model.name)
        attempt.noted_stall = attempt.stalls_at
        candidate.stalls += 1
        candidate.ready_at = max(candidate.ready_at, now)
        candidate.health.record_stall()
        self._deadline = min(self._deadline, now + self._policy.seconds)
        self._retract(attempt)
        oldest = next(each for each in self._running if each.candidate is candidate)
        if attempt is not oldest:
            self._cancel(attempt)

    def _end_hedges(self, failed: _Attempt) -> None:
        """Once the time is up, do not wait for later attempts, unless they are replying."""
        if failed in self._running and (now := time.monotonic()) >= self._deadline:
            for later in self._running[self._running.index(failed) + 1 :]:
                is_replying = (
                    later.progress.longest_gap and now < later.progress.last + self._stall_seconds
                )
                if later.candidate is failed.candidate and not is_replying:
                    self._cancel(later)

    def _cancel(self, attempt: _Attempt) -> None:
        if attempt.task:
            self._running.remove(attempt)
            attempt.task.cancel()

    def _note_failure(self, candidate: Candidate, error: UpstreamError) -> None:
        now = time.monotonic()
        metrics.MODEL_FAILURES.labels("permanent" if error.permanent else "temporary").inc()
        if candidate.error is None:
            logger.warning("model failed", cause=error.message.partition("\n")[0])
        if isinstance(error, EmptyReply):
            candidate.empty_replies += 1
            error.permanent = candidate.empty_replies >= _MAX_EMPTY_REPLIES
        elif not error.permanent:
            candidate.health.record_failure(error.retry_after)
        candidate.error = error
        self._deadline = min(self._deadline, now + self._policy.seconds)
        pause = retry.MODEL_REQUEST.pause(candidate.attempts - 1)
        # The last pause is cut short, so that the whole time is used.
        last_chance = math.nextafter(self._deadline, 0)
        candidate.ready_at = max(min(now + pause, last_chance), now + (error.retry_after or 0))

    def _final_error(self) -> UpstreamError:
        errors = [each.error for each in self._candidates if each.error]
        for error in errors:
            if not error.permanent:
                return ModelOutage(error.message, retry_after=error.retry_after)
        return errors[0]
