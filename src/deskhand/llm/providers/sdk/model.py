"""A provider's model that loads its SDK only when it is first used."""

import asyncio
import threading
from typing import TYPE_CHECKING

from deskhand.llm.clients import HttpClients
from deskhand.llm.interface import ModelReply, ModelRequest, OnText
from deskhand.llm.preparation import OnProgress, Preparation
from deskhand.llm.providers.endpoint import Endpoint
from deskhand.llm.providers.vision import Vision

if TYPE_CHECKING:
    from deskhand.llm.providers.sdk.client import SdkClient

LOADING = threading.Lock()  # models share their imports and their HTTP clients


class SdkModel:
    def __init__(self, endpoint: Endpoint, clients: HttpClients) -> None:
        self.name = endpoint.name
        self.endpoint = endpoint
        self._clients = clients
        self._preparation = Preparation(lambda _: asyncio.to_thread(self._open))
        self._vision = Vision(self.name)

    async def prepare(self, on_progress: OnProgress | None = None) -> "SdkClient":
        """Load the provider's SDK. This sends nothing."""
        return await self._preparation.run()

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        return await self._vision.respond((await self.prepare()).respond, request, on_text)

    def _open(self) -> "SdkClient":
        with LOADING:
            from deskhand.llm.providers.sdk.client import SdkClient  # loads pydantic-ai

            return SdkClient(self.endpoint, self._clients)
