"""How far an exchange got, which decides what its failure means."""

from dataclasses import dataclass
from types import SimpleNamespace

import aiohttp


@dataclass
class Progress:
    reused_connection: bool = False
    sent: bool = False
    status: int | None = None


def progress_tracing() -> aiohttp.TraceConfig:
    """Fills in the Progress that a request passes as `trace_request_ctx`."""
    tracing = aiohttp.TraceConfig()
    tracing.on_connection_reuseconn.append(_note_reuse)
    tracing.on_request_headers_sent.append(_note_sending)  # fires before the first byte is written
    return tracing


async def _note_reuse(_session: object, context: SimpleNamespace, _event: object) -> None:
    context.trace_request_ctx.reused_connection = True


async def _note_sending(_session: object, context: SimpleNamespace, _event: object) -> None:
    context.trace_request_ctx.sent = True
