"""How far an exchange got, which decides what its failure means."""

from dataclasses import dataclass
from types import SimpleNamespace

import aiohttp


@dataclass
class TransferProgress:
    """How far a request got, which decides what its failure means."""

    reused_connection: bool = False
    sent: bool = False
    status: int | None = None


def progress_tracing() -> aiohttp.TraceConfig:
    """Return the hooks that fill in a request's `trace_request_ctx`, a TransferProgress."""
    tracing = aiohttp.TraceConfig()
    tracing.on_connection_reuseconn.append(_note_reuse)
    tracing.on_request_headers_sent.append(_note_sending)  # fires before the first byte is written
    return tracing


async def _note_reuse(_session: object, context: SimpleNamespace, _event: object) -> None:
    context.trace_request_ctx.reused_connection = True


async def _note_sending(_session: object, context: SimpleNamespace, _event: object) -> None:
    context.trace_request_ctx.sent = True
