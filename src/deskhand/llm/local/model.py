"""A model on this machine: fetched, loaded and asked in the way that its template allows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from deskhand.llm.interface import (
    CustomerFile,
    CustomerSaid,
    HistoryItem,
    Model,
    ModelReply,
    ModelRequest,
    OnText,
    ServerSaid,
)
from deskhand.llm.local.engine import ContextOverflow, LlamaEngine
from deskhand.llm.local.native import NativeModel
from deskhand.llm.local.sources import ensure_gguf, is_on_disk
from deskhand.llm.preparation import OnProgress, Preparation, Progress

EMBEDDED = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_EMBEDDED_CONTEXT_TOKENS = 8192  # all that it was trained for
_CONTEXT_TOKENS = 16_384

ModelFactory = Callable[[LlamaEngine, str], Model]  # takes an engine and the model's name


class LocalModel:
    """A model that runs on this machine. Nothing is read or started before `prepare`.

    `source` is what follows `local:`. `without_tools` makes the model that answers if the chat
    template has no tool calling.
    """

    def __init__(
        self, source: str, cache_dir: Path, without_tools: ModelFactory = NativeModel
    ) -> None:
        self._without_tools = without_tools
        self._source = source
        self._cache_dir = cache_dir
        self._engine: LlamaEngine | None = None
        self._preparation = Preparation(self._load)
        self.name = f"local:{source}"

    @property
    def progress(self) -> Progress | None:
        """How far the preparation is, or None unless one is under way."""
        return self._preparation.progress

    @property
    def ready(self) -> bool:
        return self._engine is not None and self._engine.alive

    @property
    def engine(self) -> LlamaEngine:
        if self._engine is None:
            raise RuntimeError("Await prepare() first.")
        return self._engine

    def is_on_disk(self) -> bool:
        return is_on_disk(self._source, self._cache_dir)

    async def prepare(self, on_progress: OnProgress | None = None) -> Model:
        """Download and load the model, unless it is running."""
        if not self.ready:
            self._preparation.result = None  # its worker may have died
        return await self._preparation.run(on_progress)

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        model = await self.prepare()
        if request.images:
            request = request.with_files(_without_images)
        while True:
            try:
                return await model.respond(request, on_text)
            except ContextOverflow:
                if shortened := request.shortened():
                    request = shortened
                elif history := _drop_older_turns(request.history):
                    request = replace(request, history=history)
                else:
                    raise

    async def aclose(self) -> None:
        await self._preparation.aclose()
        if self._engine:
            await self._engine.aclose()

    async def _load(self, report: OnProgress) -> Model:
        context = _EMBEDDED_CONTEXT_TOKENS if self._source == EMBEDDED else _CONTEXT_TOKENS
        file = await ensure_gguf(self._source, self._cache_dir, report)
        report(Progress("loading"))
        engine = self._engine = await LlamaEngine.load(file, context)
        factory: ModelFactory = NativeModel if engine.supports_tools else self._without_tools
        return factory(engine, self.name)


def _without_images(file: CustomerFile) -> CustomerFile:
    return replace(file, images=(), lacks_images=True) if file.images else file


def _drop_older_turns(history: Sequence[HistoryItem]) -> Sequence[HistoryItem] | None:
    """Drop the older half of the turns, but never the last. A turn starts with the customer."""
    asking = [isinstance(item, CustomerSaid | ServerSaid) for item in history]
    firsts = (n for n in range(1, len(history)) if asking[n] and not asking[n - 1])
    starts = [n for n in firsts if _customer_follows(history[n:])]
    return history[starts[(len(starts) - 1) // 2] :] if starts else None


def _customer_follows(items: Sequence[HistoryItem]) -> bool:
    spoken = (item for item in items if not isinstance(item, ServerSaid))
    return isinstance(next(spoken, None), CustomerSaid)
