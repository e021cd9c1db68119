"""A remote model that costs nothing until it is used. The providers' SDKs take seconds to load."""

import asyncio
import threading
from typing import TYPE_CHECKING

from deskhand.llm.interface import ModelReply, ModelRequest, OnText
from deskhand.llm.providers.endpoint import Endpoint

if TYPE_CHECKING:
    from deskhand.llm.providers.exchange import Exchange
    from deskhand.llm.providers.transport import HttpClients


class Connections:
    """Owns the sockets of all remote models, so that a model can be dropped while it is in use."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._clients: HttpClients | None = None
        self._loading = threading.Lock()

    def open(self, endpoint: Endpoint) -> "Exchange":
        """Blocks: call it in a thread."""
        with self._loading:
            # Imported late because they load pydantic-ai.
            from deskhand.llm.providers.dialects import dialect_for
            from deskhand.llm.providers.exchange import Exchange
            from deskhand.llm.providers.transport import HttpClients

            self._clients = self._clients or HttpClients(self._timeout)
            dialect = dialect_for(endpoint, self._clients.to(endpoint))
            return Exchange(endpoint, dialect, self._timeout)

    async def aclose(self) -> None:
        if self._clients:
            await self._clients.aclose()


class ProviderModel:
    def __init__(self, endpoint: Endpoint, connections: Connections) -> None:
        self._endpoint = endpoint
        self._connections = connections
        self._exchange: Exchange | None = None
        self._opening = asyncio.Lock()  # keeps a burst of first turns from filling the thread pool

    @property
    def name(self) -> str:
        return self._endpoint.name

    async def prepare(self) -> "Exchange":
        """Loads the provider's SDK. Sends nothing."""
        async with self._opening:
            if self._exchange is None:
                self._exchange = await asyncio.to_thread(self._connections.open, self._endpoint)
            return self._exchange

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        return await (await self.prepare()).respond(request, on_text)
