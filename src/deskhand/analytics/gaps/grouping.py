"""Puts new questions into gaps, in the background or just before somebody reads them.

While the embedder is slow or fails, questions are grouped by their words, so that none goes
missing. `Regrouper` groups them again when it is back, as it does when the embedder is changed.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import sqlalchemy as sa

from deskhand.accounts.store import account_names
from deskhand.analytics import counting
from deskhand.analytics.gaps.placement import plan_places, replace_vectors, store_places
from deskhand.analytics.gaps.repeats import find_originals, place_repeats
from deskhand.analytics.gaps.summary import lock_gaps, summarize
from deskhand.analytics.gaps.tables import gap_questions, gaps
from deskhand.analytics.gaps.vectors import BY_WORDS, Encoding, encode, method_of
from deskhand.assistants.assignable import assistant_names
from deskhand.assistants.store import get_assistant_fields
from deskhand.base import retry
from deskhand.base.db import Database
from deskhand.base.errors import UpstreamError
from deskhand.base.logs import logger
from deskhand.llm.embedding.local import LocalEmbedder
from deskhand.services import Services

_BATCH = 32
_ATTEMPTS = 3
_MAX_PAUSE_SECONDS = 2
_MAX_AWAITED = 500  # questions that a reader waits for. More are left to the background.
_READER_SECONDS = 8  # for the embedder, and as much again for the rest
_RETRY_SECONDS = 1  # for an embedder that has not yet made up for its last failure
_BACKGROUND_SECONDS = 30  # for the embedder, with one batch

_q = gap_questions.c
_Questions = dict[int, str]  # texts by id
_ANSWER_DELETED = gaps.c.document_id.is_(None) & (gaps.c.closed_as == "answered")


async def catch_up(app: Services, account_id: int) -> bool:
    """Group what is new, before gaps are read. Return False if too much is left."""
    is_counted = await counting.catch_up(app.db, account_id)
    waiting, has_lost_answers, words_stand_in = await app.db.read(_find_work, account_id)
    if has_lost_answers:
        await app.db.write(_reopen_unanswered, account_id)
    if waiting >= _MAX_AWAITED:
        return False
    patience_ends = time.monotonic() + (_RETRY_SECONDS if words_stand_in else _READER_SECONDS)
    # On a busy server, something is always new. What was waiting at the start is enough.
    while waiting > 0 and (done := await _group_new(app, account_id, patience_ends)):
        waiting -= done
        if time.monotonic() > patience_ends + _READER_SECONDS:
            return False
    return is_counted


async def group_in_background(app: Services) -> None:
    async def group(account_id: int) -> int:
        return await _group_new(app, account_id, time.monotonic() + _BACKGROUND_SECONDS)

    await _work_off(app.db, group)


class Regrouper:
    """Groups again the questions whose vectors are not those of the server's embedder."""

    def __init__(self, app: Services) -> None:
        self._app = app
        self._failures = 0

    async def run(self) -> None:
        try:
            await _work_off(self._app.db, self._regroup)
            self._failures = 0
        except UpstreamError as error:
            logger.warning("gaps are grouped by words", cause=str(error).partition("\n")[0])
            await asyncio.sleep(retry.GAP_REGROUPING.pause(self._failures, error.retry_after))
            self._failures += 1

    async def _regroup(self, account_id: int) -> int:
        db, embedder = self._app.db, self._app.knowledge.index.embedder
        questions = await db.read(_read_stale, account_id, method_of(embedder))
        if not questions or await _is_unwanted_download(self._app, account_id):
            return 0
        encoding = await encode(embedder, list(questions.values()))
        await db.write(replace_vectors, account_id, list(questions), encoding)
        await _place(db, account_id, list(questions), encoding)
        return len(questions)


async def _work_off(db: Database, do_batch: Callable[[int], Awaitable[int]]) -> None:
    """Give each account a batch in turn, until none has any left."""
    busy = list(await db.read(account_names))
    while busy:
        began = time.monotonic()
        if busy := [account_id for account_id in busy if await do_batch(account_id) == _BATCH]:
            # A backlog must leave room for turns.
            await asyncio.sleep(min(time.monotonic() - began, _MAX_PAUSE_SECONDS))


async def _group_new(app: Services, account_id: int, patience_ends: float) -> int:
    """Group a batch of the questions that have no gap, and return how many that was."""
    if not (questions := await app.db.read(_read_questions, account_id, _q.method == "")):
        return 0
    if originals := await app.db.read(find_originals, questions.keys()):
        texts, patience = [questions[id] for id in originals], patience_ends - time.monotonic()
        embedder, encoding = app.knowledge.index.embedder, None
        if embedder and patience > 0 and not await _is_unwanted_download(app, account_id):
            with suppress(UpstreamError, TimeoutError):  # `Regrouper` meets it too, and reports it
                encoding = await asyncio.wait_for(encode(embedder, texts), patience)
        await _place(app.db, account_id, originals, encoding or await encode(None, texts))
    if len(originals) < len(questions):
        await app.db.write(place_repeats, account_id, questions.keys())
    return len(questions)


async def _is_unwanted_download(app: Services, account_id: int) -> bool:
    """Return whether the embedder would be downloaded for an account that uses no knowledge."""
    embedder = app.knowledge.index.embedder
    if not (
        isinstance(embedder, LocalEmbedder) and await asyncio.to_thread(embedder.needs_download)
    ):
        return False
    return not await app.db.read(_may_search_knowledge, account_id)


def _may_search_knowledge(conn: sa.Connection, account_id: int) -> bool:
    settings = (get_assistant_fields(conn, id) for id in assistant_names(conn, account_id))
    return any("searchKnowledge" not in each.disabled_builtins for each in settings)


async def _place(db: Database, account_id: int, ids: Sequence[int], encoding: Encoding) -> None:
    """Plan outside of a write. If others keep coming in between, plan under the lock."""

    def under_the_lock(conn: sa.Connection) -> None:
        lock_gaps(conn, account_id)
        store_places(conn, plan_places(conn, account_id, ids, encoding))

    for _ in range(_ATTEMPTS):
        if await db.write(store_places, await db.read(plan_places, account_id, ids, encoding)):
            return
    await db.write(under_the_lock)


def _read_questions(
    conn: sa.Connection, account_id: int, which: sa.ColumnElement[bool]
) -> _Questions:
    query = sa.select(_q.id, _q.text).where(_q.account_id == account_id, which)
    newest = query.order_by(_q.method.desc(), _q.id.desc()).limit(_BATCH)
    return dict(conn.execute(newest).all())


def _read_stale(conn: sa.Connection, account_id: int, method: str) -> _Questions:
    # As ranges, since an index cannot serve "unequal".
    before, after = (_q.method > "") & (_q.method < method), _q.method > method
    return _read_questions(conn, account_id, before) or _read_questions(conn, account_id, after)


def _find_work(conn: sa.Connection, account_id: int) -> tuple[int, bool, bool]:
    """Return how many questions wait, whether an answer is deleted, and whether words are used."""
    new = sa.select(_q.id).filter_by(account_id=account_id, method="").limit(_MAX_AWAITED)
    waiting = sa.select(sa.func.count()).select_from(new.subquery()).scalar_subquery()
    lost = sa.exists().where(gaps.c.account_id == account_id, _ANSWER_DELETED)
    by_words = sa.exists().where(_q.account_id == account_id, _q.method == BY_WORDS)
    count, has_lost_answers, words_stand_in = conn.execute(sa.select(waiting, lost, by_words)).one()
    return count, has_lost_answers, words_stand_in


def _reopen_unanswered(conn: sa.Connection, account_id: int) -> None:
    lock_gaps(conn, account_id)
    lost = gaps.update().where(gaps.c.account_id == account_id, _ANSWER_DELETED)
    reopening = lost.values(closed_as=None, closed_at=None).returning(gaps.c.id)
    summarize(conn, conn.scalars(reopening).all())
