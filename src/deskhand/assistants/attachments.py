"""Fills a history's files with their text and images, as far as the budget for them goes.

A file is read once, when a model is first to see it. The same history always gets the same content.
"""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from deskhand.assistants.history_budget import fair_share
from deskhand.base.errors import NotFound
from deskhand.base.files import load_file
from deskhand.base.write_probe import write_when_possible
from deskhand.conversations.extracts import (
    MAX_FILES,
    StoredExtract,
    load_extracts,
    load_images,
    save_extract,
)
from deskhand.knowledge.readers.isolation import extract_in_child
from deskhand.llm.interface import (
    AssistantSaid,
    CustomerFile,
    CustomerSaid,
    HistoryItem,
    Image,
    ModelRequest,
)
from deskhand.services import Services

MAX_IMAGES = 10
MAX_CHARACTERS = 40_000
_READERS_A_TURN = 2
_AUDIO = "You cannot listen to it. If it is a voice note, the customer's message is its transcript."
_VIDEO = "You cannot watch it."
_GONE = "You cannot open it."
_LEFT_OUT = "Its content is left out here, to make room for other files."

_Burst = list[str]  # the tokens of files that came with no answer between them


async def with_file_contents(app: Services, request: ModelRequest) -> ModelRequest:
    """Return the request with the content of its most recent files."""
    if not request.files:
        return request
    bursts = list(_find_bursts(request.history))
    opened = _keep_recent([dict.fromkeys(burst[-MAX_FILES:], 1) for burst in bursts], MAX_FILES)
    extracts = await _extract(app, list(opened))
    bursts = [[token for token in burst if token in extracts] for burst in bursts]
    lengths = _keep_recent([_share_text(burst, extracts) for burst in bursts], MAX_CHARACTERS)
    shown = _keep_recent([_share_images(burst, extracts) for burst in bursts], MAX_IMAGES)
    images = await app.db.read(load_images, list(shown)) if shown else {}

    def fill(file: CustomerFile) -> CustomerFile:
        if note := _why_unopened(file):
            return replace(file, note=note)
        if (extract := extracts.get(file.token)) is None:
            return replace(file, note=_GONE if file.token in opened else _LEFT_OUT)
        text = extract.text[: lengths.get(file.token, 0)]
        seen = tuple(map(Image, images.get(file.token, ())))
        if not (text or seen) and (extract.text or extract.image_count):
            return replace(file, note=_LEFT_OUT)
        is_cut = extract.is_cut or len(text) < len(extract.text)
        unseen = bool(extract.image_count and not seen)
        return replace(
            file, text=text, is_cut=is_cut, images=seen, lacks_images=unseen, note=extract.note
        )

    return request.with_files(fill)


def _why_unopened(file: CustomerFile) -> str | None:
    return {"audio": _AUDIO, "video": _VIDEO}.get(file.content_type.partition("/")[0])


def _find_bursts(history: Sequence[HistoryItem]) -> Iterator[_Burst]:
    burst: _Burst = []
    for item in history:
        if isinstance(item, CustomerSaid):
            burst += [file.token for file in item.files if not _why_unopened(file)]
        elif isinstance(item, AssistantSaid) and not item.unasked and burst:
            yield burst
            burst = []
    yield burst


def _keep_recent(bursts: list[dict[str, int]], room: int) -> dict[str, int]:
    """Return the sizes of the files that stay, by token. Each burst must fit by itself.

    Old bursts go half the room at once, to spare the provider's cache.
    """
    kept: list[dict[str, int]] = []

    def used() -> int:
        return sum(sum(burst.values()) for burst in kept)

    for burst in filter(None, bursts):
        kept.append(burst)
        if used() > room:
            while len(kept) > 1 and used() > room // 2:
                del kept[0]
    return {token: size for burst in kept for token, size in burst.items()}


def _share_text(burst: _Burst, extracts: dict[str, StoredExtract]) -> dict[str, int]:
    """Return how many characters each document of a burst gets. The longest are cut."""
    lengths = {token: len(extracts[token].text) for token in burst if extracts[token].text}
    if sum(lengths.values()) <= MAX_CHARACTERS:
        return lengths
    share = fair_share(list(lengths.values()), MAX_CHARACTERS)
    return {token: min(length, share) for token, length in lengths.items()}


def _share_images(burst: _Burst, extracts: dict[str, StoredExtract]) -> dict[str, int]:
    """Return the number of images of each file of a burst that still fits, from the newest."""
    counts: dict[str, int] = {}
    for token in reversed(burst):
        if 0 < (count := extracts[token].image_count) <= MAX_IMAGES - sum(counts.values()):
            counts[token] = count
    return counts


async def _extract(app: Services, tokens: list[str]) -> dict[str, StoredExtract]:
    """Return the files' extracts, and first read those files that have none yet."""
    extracts = await app.db.read(load_extracts, tokens) if tokens else {}
    unread = [token for token in tokens if token not in extracts]
    if not unread:
        return extracts

    async def read_some() -> None:
        while unread:
            await _read(app, unread.pop())

    readers = [asyncio.create_task(read_some()) for _ in range(_READERS_A_TURN)]
    try:
        await asyncio.gather(*readers)  # a TaskGroup would hide an error's type from the turn
    finally:
        for reader in readers:
            reader.cancel()
    return await app.db.read(load_extracts, tokens)


async def _read(app: Services, token: str) -> None:
    with suppress(NotFound):
        async with app.file_readers:
            file = await app.db.read(load_file, token)
            found = await extract_in_child(file.content, file.name or "", file.content_type)
        await write_when_possible(
            app.db, save_extract, token, found.text, found.is_cut, found.note, found.images
        )
