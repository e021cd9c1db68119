"""Files from the model hub, downloaded once and resumably into the cache folder.

    if not result.exists():
        async with exclusive(folder, on_progress):
            if not result.exists():  # another process may have made it meanwhile
                await download(await list_files(repo), folder, on_progress)

A file gets its name only when it is whole and its checksum is right, so a caller that finds what
it needs has no reason to touch the network.
"""

import asyncio
import hashlib
import os
import re
import shutil
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal
from urllib.parse import quote

import aiohttp
from filelock import FileLock, Timeout

from deskhand.base.errors import UpstreamError

_REPO = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=20, sock_read=300)
_WRITE_BYTES = 4 << 20
_LOCK_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Progress:
    """`waiting` is for another process that prepares the same model. It has no size."""

    stage: Literal["waiting", "downloading", "converting", "loading"]
    done_bytes: int = 0
    total_bytes: int = 0


OnProgress = Callable[[Progress], None]


@dataclass(frozen=True)
class HubFile:
    repo: str
    path: str
    size: int
    checksum: str  # SHA-256 for large files, Git's object id for small ones


def is_repo_name(text: str) -> bool:
    return _REPO.fullmatch(text) is not None


def repo_folder(cache_dir: Path, repo: str) -> Path:
    return cache_dir / "models" / repo.replace("/", "--")


def readable_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


@asynccontextmanager
async def exclusive(folder: Path, on_progress: OnProgress) -> AsyncIterator[None]:
    """Creates the folder and keeps other processes out. The lock dies with its process."""
    lock = FileLock(folder / ".lock", thread_local=False)
    try:
        await asyncio.to_thread(folder.mkdir, parents=True, exist_ok=True)
        while not _try_to_acquire(lock):
            on_progress(Progress("waiting"))
            await asyncio.sleep(_LOCK_POLL_SECONDS)
        yield
    except OSError as error:
        raise UpstreamError(
            f"Cannot write to {folder}: {error.strerror or error}. "
            "Set DESKHAND_CACHE_DIR to a folder that is writable and has room.",
            permanent=True,
        ) from error
    finally:
        lock.release()


def _try_to_acquire(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True


async def list_files(repo: str) -> list[HubFile]:
    files: list[HubFile] = []
    address = f"{_endpoint()}/api/models/{repo}/tree/main?recursive=true"
    with _explained(repo):
        async with _session() as session:
            while address:
                async with session.get(address) as response:
                    response.raise_for_status()
                    entries = await response.json(content_type=None)
                    files += [_as_file(repo, e) for e in entries if e["type"] == "file"]
                    following = response.links.get("next")
                    address = str(following["url"]) if following else ""
    return files


def _as_file(repo: str, entry: Any) -> HubFile:
    file = HubFile(repo, entry["path"], int(entry["size"]), entry.get("lfs", entry)["oid"])
    path = PurePosixPath(file.path.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts:
        raise ValueError("The path leaves the repository.")
    return file


async def download(
    files: Sequence[HubFile], folder: Path, on_progress: OnProgress, *, spare_bytes: int = 0
) -> None:
    """Call it inside `exclusive`. `spare_bytes` is the room the caller needs afterwards."""
    total = sum(file.size for file in files)
    present = await asyncio.to_thread(lambda: {f: _bytes_present(f, folder) for f in files})
    await asyncio.to_thread(_check_room, folder, total - sum(present.values()) + spare_bytes)
    on_progress(Progress("downloading", sum(present.values()), total))

    def advance(file: HubFile, size: int) -> None:
        present[file] = size
        on_progress(Progress("downloading", sum(present.values()), total))

    async with _session() as session:
        for file in files:
            if await asyncio.to_thread(_is_whole, file, folder):
                continue
            part = _part(file, folder)
            if present[file] < file.size or not file.size:
                with _explained(file.repo):
                    await _fetch(session, file, part, present[file], advance)
            await _verify(file, part)
            await asyncio.to_thread(_publish, part, folder / file.path)


def _part(file: HubFile, folder: Path) -> Path:
    # Named by content, so that a file that changed on the hub never continues an older one.
    return folder / f"{quote(file.checksum, safe='')}.part"


def _is_whole(file: HubFile, folder: Path) -> bool:
    target = folder / file.path
    return target.is_file() and target.stat().st_size == file.size


def _bytes_present(file: HubFile, folder: Path) -> int:
    if _is_whole(file, folder):
        return file.size
    part = _part(file, folder)
    return part.stat().st_size if part.exists() else 0


def _check_room(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise UpstreamError(
            f"The model needs {readable_size(needed)} in {folder}, and {readable_size(free)} is "
            "free. Make room, or set DESKHAND_CACHE_DIR to a folder on another disk.",
            permanent=True,
        )


async def _fetch(
    session: aiohttp.ClientSession,
    file: HubFile,
    part: Path,
    start: int,
    advance: Callable[[HubFile, int], None],
) -> None:
    address = f"{_endpoint()}/{file.repo}/resolve/main/{quote(file.path)}"
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    async with session.get(address, headers=headers) as response:
        response.raise_for_status()
        size = start if response.status == 206 else 0  # a mirror may ignore the range
        with await asyncio.to_thread(part.open, "ab" if size else "wb") as output:
            async for chunk in response.content.iter_chunked(_WRITE_BYTES):
                size += await asyncio.to_thread(output.write, chunk)
                if size > file.size:
                    return  # not the file that was listed; the checksum will say so
                advance(file, size)
    if size < file.size:
        raise aiohttp.ClientPayloadError("the connection ended early")


async def _verify(file: HubFile, part: Path) -> None:
    digest = hashlib.sha256()
    if len(file.checksum) != 2 * digest.digest_size:
        digest = hashlib.sha1(b"blob %d\0" % file.size, usedforsecurity=False)
    with await asyncio.to_thread(part.open, "rb") as content:
        while block := await asyncio.to_thread(content.read, _WRITE_BYTES):
            await asyncio.to_thread(digest.update, block)
    if digest.hexdigest() != file.checksum:
        await asyncio.to_thread(part.unlink)
        raise UpstreamError(
            f"{file.path} of {file.repo} arrived damaged and was removed. Try again."
        )


def _publish(part: Path, target: Path) -> None:
    with part.open("ab") as content:
        os.fsync(content.fileno())
    target.parent.mkdir(parents=True, exist_ok=True)
    part.replace(target)


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _session() -> aiohttp.ClientSession:
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise UpstreamError(
            "The model is not in the cache folder, and HF_HUB_OFFLINE forbids downloading it.",
            permanent=True,
        )
    token = os.environ.get("HF_TOKEN", "").strip()
    return aiohttp.ClientSession(
        timeout=_TIMEOUT,
        trust_env=True,  # for HTTPS_PROXY
        read_bufsize=_WRITE_BYTES,
        headers={"Authorization": f"Bearer {token}"} if token else None,
    )


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    """Messages leave out the address of the request: after a redirect it holds a signature."""
    try:
        yield
    except aiohttp.ClientResponseError as error:
        if error.status in (401, 403, 404):
            raise UpstreamError(
                f"The model hub does not offer {repo} (status {error.status}). Check the name. "
                "For a private or gated model, set HF_TOKEN.",
                permanent=True,
            ) from None
        raise UpstreamError(
            f"The model hub answered with status {error.status} for {repo}. Try again later."
        ) from None
    except aiohttp.ClientConnectorError as error:
        raise UpstreamError(
            f"Cannot reach {error.host} to download {repo}: {error.os_error}. The first start "
            "needs the internet. Check the connection, or choose another with "
            "DESKHAND_MODEL or DESKHAND_EMBEDDER."
        ) from None
    except (aiohttp.ClientError, TimeoutError):
        raise UpstreamError(
            f"The download of {repo} was interrupted. Try again: it continues where it stopped."
        ) from None
    except (ValueError, KeyError, TypeError):
        raise UpstreamError(
            f"The model hub's answer about {repo} is unreadable. Check HF_ENDPOINT and any proxy."
        ) from None
