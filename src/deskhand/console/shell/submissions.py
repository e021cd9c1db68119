"""Middleware that makes form submissions idempotent: each is carried out only once.

The page's script gives each submission a random id, and repeats it after a double click or a lost
answer. A repeat gets the first answer. That may hold a secret, such as a new token, so it is
encrypted under the id, of which only a digest is stored.
"""

import asyncio
import base64
import hashlib
from datetime import timedelta

import sqlalchemy as sa
from cryptography.fernet import Fernet
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deskhand.accounts import logins
from deskhand.base import clock
from deskhand.base.batch_delete import delete_batch
from deskhand.base.db import Database
from deskhand.base.errors import Conflict
from deskhand.base.schema import metadata, moment, upsert
from deskhand.base.secrets import digest
from deskhand.console.shell.context import COOKIE, RequestContext
from deskhand.console.shell.errors import error_response
from deskhand.console.shell.translation import N_

submissions = sa.Table(
    "submissions",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("answer", sa.Text),  # none while it is being carried out
    moment("created_at"),
    sa.Index(None, "created_at"),
)

_KEPT = timedelta(days=1)
_ABANDONED_AFTER = timedelta(minutes=2)
_MAX_POLLS, _PAUSE_SECONDS = 100, 0.1

_UNDER_WAY = N_("This is still being saved. Try again in a moment.")
_IN_DOUBT = N_(
    "The server stopped while it was saving this. Look in another tab whether it is there, and "
    "send it again only if it is not."
)


class SubmitOnce:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope) if scope["type"] == "http" else None
        if request and (secret := await _submission_secret(request)):
            await self._once(request, secret, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _once(self, request: Request, secret: str, receive: Receive, send: Send) -> None:
        scope = request.scope
        db, key = RequestContext(request).db, digest(secret)
        cipher = Fernet(base64.urlsafe_b64encode(hashlib.sha256(f"key:{secret}".encode()).digest()))
        try:
            earlier = await _claim_or_wait(db, key)
        except Conflict as error:
            await error_response(request, error.status, error.message)(scope, receive, send)
            return
        if "x-submission-query" in request.headers:  # only asks whether it was carried out
            if not earlier:
                await db.write(_finish, key, None)
            await JSONResponse({"done": bool(earlier)})(scope, receive, send)
            return
        if earlier:
            repeat = Response(cipher.decrypt(earlier), media_type="application/json")
            await repeat(scope, receive, send)
            return

        # Held back until it is stored, so that whoever has the answer finds it stored.
        messages: list[Message] = []
        answer = None

        async def hold(message: Message) -> None:
            messages.append(message)

        try:
            await self._app(scope, receive, hold)
            if messages[0]["status"] == 200:
                answer = cipher.encrypt(b"".join(each.get("body", b"") for each in messages))
        finally:
            await db.write(_finish, key, answer)
        for message in messages:
            await send(message)


async def _submission_secret(request: Request) -> str | None:
    """Return what names this submission, if it has an id and comes from someone signed in."""
    id = request.headers.get("x-submission-id")
    if not id or request.method != "POST":
        return None
    login = await RequestContext(request).db.read(logins.find, request.cookies.get(COOKIE, ""))
    return f"{login.staff_id}:{request.url.path}:{id}" if login else None


async def _claim_or_wait(db: Database, key: str) -> str | None:
    """Return the stored answer, or None if this request is the one to carry out the form."""
    for _ in range(_MAX_POLLS):
        if await db.write(_claim, key):
            return None
        first = await db.read(lambda c: c.execute(submissions.select().filter_by(key=key)).first())
        if first and first.answer:
            return str(first.answer)
        if first and first.created_at < clock.now() - _ABANDONED_AFTER:
            await db.write(_finish, key, None)
            raise Conflict(_IN_DOUBT)
        await asyncio.sleep(_PAUSE_SECONDS)
    raise Conflict(_UNDER_WAY)


def _claim(conn: sa.Connection, key: str) -> bool:
    insert = upsert(conn, submissions).values(key=key).on_conflict_do_nothing()
    return conn.execute(insert.returning(submissions.c.key)).first() is not None


def _finish(conn: sa.Connection, key: str, answer: bytes | None) -> None:
    """Store the answer. A submission that was refused has none, and may come again."""
    if answer is None:
        conn.execute(submissions.delete().filter_by(key=key))
    else:
        conn.execute(submissions.update().filter_by(key=key).values(answer=answer.decode()))


def delete_old_submissions(conn: sa.Connection) -> bool:
    return delete_batch(conn, submissions, submissions.c.created_at < clock.now() - _KEPT)
