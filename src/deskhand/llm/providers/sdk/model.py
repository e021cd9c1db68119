"""A provider's model that loads its SDK only when it is first used."""

import asyncio
import threading
from typing import TYPE_CHECKING

from deskhand.llm.clients import HttpClients
from deskhand.llm.interface import ModelReply, ModelRequest, OnText
from deskhand.llm.providers.endpoint import Endpoint

if TYPE_CHECKING:
    from deskhand.llm.providers.sdk.client import SdkClient

_loading = threading.Lock()  # models share their imports and their HTTP clients


class SdkModel:
    def __init__(self, endpoint: Endpoint, clients: HttpClients) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._clients = clients
        self._client: SdkClient | None = None
        self._opening = asyncio.Lock()  # keeps a burst of first turns from filling the thread pool

    async def prepare(self) -> "SdkClient":
        """Load the provider's SDK. This sends nothing."""
        async with self._opening:
            if self._client is None:
                self._client = await asyncio.to_thread(self._open)
            return self._client

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        return await (await self.prepare()).respond(request, on_text)

    def _open(self) -> "SdkClient":
        with _loading:
            from deskhand.llm.providers.sdk.client import SdkClient  # loads pydantic-ai

            return SdkClient(self._endpoint, self._clients)
