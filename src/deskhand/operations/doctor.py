"""Checks an installation. It sends no write to any backend."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Literal

import aiohttp
from yarl import URL

from deskhand.accounts.store import account_names
from deskhand.assistants.store import list_assistants
from deskhand.base.egress import EgressError, OutboundRequest
from deskhand.base.errors import Invalid, UpstreamError
from deskhand.base.jobs.queue import count_jobs
from deskhand.base.pagination import PageRequest
from deskhand.channels.store import list_channels
from deskhand.llm.embedding import open_embedder
from deskhand.llm.models import ModelChoice
from deskhand.scenarios.model_check import check_model
from deskhand.services import Services
from deskhand.tools.compiled import StoredTool
from deskhand.tools.editor.probe import explain_result
from deskhand.tools.http.tool import HttpTool
from deskhand.tools.interface import CallContext
from deskhand.tools.store import enabled_tools

_TIMEOUT_SECONDS = 10
_MIN_FREE_BYTES = 500 * 1024**2
_READY = b'{"status":"ok"}'
_ALL = PageRequest(limit=10_000)

Severity = Literal["ok", "warning", "failed"]


@dataclass(frozen=True)
class Diagnosis:
    verdict: Severity
    subject: str
    text: str  # says how to fix a problem


async def diagnose(app: Services) -> AsyncIterator[Diagnosis]:
    """Check the database, models, embedder, public URL, tools and channels, one by one."""
    yield await _check_database(app)
    yield await _check_model(app, "Model", None, ModelChoice())
    yield await _check_embedder(app)
    yield await _check_public_url(app.settings.public_url)
    for account_id in await app.db.read(account_names):
        for each in (await app.db.read(list_assistants, app.vault, account_id, _ALL)).items:
            if each.definition.model_choice != ModelChoice():
                subject = f"Model of {each.definition.name}"
                yield await _check_model(app, subject, account_id, each.model_choice)
            if choice := each.fallback_choice:
                subject = f"Fallback model of {each.definition.name}"
                yield await _check_model(app, subject, account_id, choice)
        tools = await app.db.read(enabled_tools, app.vault, account_id)
        for finding in await asyncio.gather(
            *(_check_tool(app, account_id, tool) for tool in tools)
        ):
            yield finding
        for channel in (await app.db.read(list_channels, app.vault, account_id, _ALL)).items:
            if channel.enabled and channel.problem:
                advice = f"{channel.problem} Check it again in the console."
                yield Diagnosis("warning", f"Channel {channel.name}", advice)


async def _check_database(app: Services) -> Diagnosis:
    folder = app.settings.data_dir
    if not app.db.shared and (free := shutil.disk_usage(folder).free) < _MIN_FREE_BYTES:
        return Diagnosis("warning", "Database", f"{folder} has {free >> 20} MB left. Make room.")
    if not await app.db.read(account_names):
        return Diagnosis("warning", "Database", "It has no account yet. Run `deskhand init`.")
    kind = "PostgreSQL" if app.db.shared else f"SQLite in {folder}"
    waiting = await app.db.read(count_jobs)
    return Diagnosis("ok", "Database", f"{kind}. The key fits, and {waiting} jobs wait.")


async def _check_model(
    app: Services, subject: str, account_id: int | None, choice: ModelChoice
) -> Diagnosis:
    try:
        check = await check_model(app, account_id, choice)
    except Invalid as error:
        return Diagnosis("failed", subject, error.message)
    advice = " See DESKHAND_MODEL." if check.verdict == "warning" and not choice.model else ""
    return Diagnosis(check.verdict, subject, check.text + advice)


async def _check_embedder(app: Services) -> Diagnosis:
    embedder = open_embedder(app.settings)
    if embedder is None:
        return Diagnosis("ok", "Embedder", "It is switched off, so search goes by keywords alone.")
    try:
        await embedder.embed_query("Hello")
    except UpstreamError as error:
        return Diagnosis("failed", "Embedder", f"{error.message} See DESKHAND_EMBEDDER.")
    finally:
        await embedder.aclose()
    return Diagnosis("ok", "Embedder", "It answers.")


async def _check_public_url(url: str | None) -> Diagnosis:
    subject = "Public URL"
    if url is None:
        return Diagnosis("warning", subject, "Set DESKHAND_PUBLIC_URL for channels and the widget.")
    if URL(url).path != "/":
        advice = "Give Deskhand a host name of its own, and take the path from DESKHAND_PUBLIC_URL."
        return Diagnosis("failed", subject, advice)
    try:
        timeout = aiohttp.ClientTimeout(_TIMEOUT_SECONDS)
        async with aiohttp.request("GET", f"{url}/readyz", timeout=timeout) as response:
            cause = None if response.status == 200 else f"status {response.status}"
            if not cause and await response.content.read(100) != _READY:
                cause = "another site answers there"
    except (aiohttp.ClientError, TimeoutError) as error:
        cause = str(error) or "no answer in time"
    if cause:
        advice = "Start the server, and check DESKHAND_PUBLIC_URL and your proxy."
        return Diagnosis("failed", subject, f"{url} is not ready ({cause}). {advice}")
    if not url.startswith("https:"):
        return Diagnosis("warning", subject, "Put it behind HTTPS, which messengers insist on.")
    return Diagnosis("ok", subject, f"{url} answers.")


async def _check_tool(app: Services, account_id: int, tool: StoredTool) -> Diagnosis:
    subject, definition = f"Tool {tool.slug}", tool.definition
    if definition.writes or definition.mcp or definition.trigger != "model":
        try:
            await app.egress.send(
                OutboundRequest("HEAD", tool.compiled.url.origin, timeout=_TIMEOUT_SECONDS)
            )
        except EgressError as error:
            return Diagnosis("failed", subject, f"{error.message} Check its endpoint_url.")
        return Diagnosis("ok", subject, "Its host answers. The tool itself was not called.")
    http, context = HttpTool(tool, app.egress), CallContext(account_id)
    result = await http.call({}, context, retrying=False, allow_empty=True)
    left_empty = bool(tool.compiled.names)
    if result.outcome == "ok" or (left_empty and result.status in (400, 404, 422)):
        return Diagnosis("ok", subject, f"It answers with status {result.status}.")
    return Diagnosis("failed", subject, explain_result(definition, result, left_empty=left_empty))
