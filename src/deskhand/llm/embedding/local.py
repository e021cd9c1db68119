"""An embedder that runs in this process, from weights that are downloaded on first use."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from deskhand.base.errors import UpstreamError
from deskhand.llm import hub
from deskhand.llm.embedding.bert import Bert
from deskhand.llm.embedding.interface import Vectors
from deskhand.llm.preparation import OnProgress, Preparation, Progress

EMBEDDED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_FILES = (
    "config.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
    "tokenizer.json",
    "model.safetensors",
)
_BATCH = 4


class LocalEmbedder:
    def __init__(self, repo: str, cache_dir: Path) -> None:
        self.identity = f"local:{repo}"
        self._repo = repo
        self._folder = hub.repo_folder(cache_dir, repo)
        self._preparation = Preparation(self._load)
        # A thread each, so that a customer's question never queues behind a long document.
        self._queries = ThreadPoolExecutor(1, "embed-query")
        self._passages = ThreadPoolExecutor(1, "embed-passages")

    @property
    def window(self) -> int:
        return self._bert.window

    def needs_download(self) -> bool:
        """Return whether any of its files is missing. This reads the disk."""
        return not all((self._folder / name).exists() for name in _FILES)

    def count_tokens(self, text: str) -> int:
        return self._bert.count_tokens(text)

    async def prepare(self, on_progress: OnProgress | None = None) -> None:
        await self._preparation.run(on_progress)

    async def embed_passages(self, texts: Sequence[str]) -> Vectors:
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        return np.concatenate([await self._embed(self._passages, batch) for batch in batches])

    async def embed_query(self, text: str) -> Vectors:
        return (await self._embed(self._queries, [text])).ravel()

    async def unrelated_similarity(self) -> float:
        return 0.0  # sentence-transformers are trained towards it

    async def aclose(self) -> None:
        await self._preparation.aclose()
        for thread in (self._queries, self._passages):
            thread.shutdown(wait=False, cancel_futures=True)

    @property
    def _bert(self) -> Bert:
        assert self._preparation.result, "prepare() comes first"
        return self._preparation.result

    async def _embed(self, thread: ThreadPoolExecutor, texts: Sequence[str]) -> Vectors:
        await self.prepare()
        return await asyncio.get_running_loop().run_in_executor(thread, self._bert.embed, texts)

    async def _load(self, report: OnProgress) -> Bert:
        if await asyncio.to_thread(self.needs_download):
            await self._download(report)
        report(Progress("loading"))
        try:
            return await asyncio.to_thread(Bert, self._folder)
        except Exception as error:  # the tokenizer raises nothing narrower
            raise UpstreamError(
                f"The embedder {self._repo} cannot be loaded: {error}. Check DESKHAND_EMBEDDER, "
                f"or delete {self._folder} to download it again.",
                permanent=True,
            ) from error

    async def _download(self, report: OnProgress) -> None:
        async with hub.lock_folder(self._folder, report):
            files = [f for f in await hub.list_files(self._repo) if f.path in _FILES]
            if missing := sorted(set(_FILES) - {file.path for file in files}):
                raise UpstreamError(
                    f"{self._repo} is not a sentence-transformers model: it lacks "
                    f"{', '.join(missing)}. Check DESKHAND_EMBEDDER.",
                    permanent=True,
                )
            await hub.download(files, self._folder, report)
