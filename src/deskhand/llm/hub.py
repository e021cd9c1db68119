"""Downloads files from the model hub into the cache folder, once and resumably.

    if not result.exists():
        async with lock_folder(folder, on_progress):
            if not result.exists():  # another process may have made it meanwhile
                await download(await list_files(repo), folder, on_progress)

A file gets its name only when it is whole and its checksum is right, so a caller that finds what
it needs has no reason to touch the network. The requests themselves are in `hub_client`.
"""

import asyncio
import hashlib
import os
import re
import shutil
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from filelock import FileLock, Timeout

from deskhand.base.errors import UpstreamError
from deskhand.llm.preparation import OnProgress, Progress, readable_size

_REPO = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_LOCK_POLL_SECONDS = 0.2
_T = TypeVar("_T")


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


@asynccontextmanager
async def lock_folder(folder: Path, on_progress: OnProgress) -> AsyncIterator[None]:
    """Create the folder and keep other processes out. The lock dies with its process."""
    lock = FileLock(folder / ".lock", thread_local=False)
    try:
        await asyncio.to_thread(folder.mkdir, parents=True, exist_ok=True)
        while not lock.is_locked:
            try:
                lock.acquire(blocking=False)
            except Timeout:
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


async def list_files(repo: str) -> list[HubFile]:
    def work() -> list[HubFile]:
        from deskhand.llm import hub_client  # loads huggingface_hub

        return [HubFile(repo, *file) for file in hub_client.list_files(repo)]

    return await _in_daemon_thread(work)


async def download(
    files: Sequence[HubFile], folder: Path, on_progress: OnProgress, *, spare_bytes: int = 0
) -> None:
    """Download what the locked folder lacks. `spare_bytes` is the room needed afterwards."""
    total = sum(file.size for file in files)
    present = await asyncio.to_thread(lambda: {f: _bytes_present(f, folder) for f in files})
    await asyncio.to_thread(_check_room, folder, total - sum(present.values()) + spare_bytes)
    on_progress(Progress("downloading", sum(present.values()), total))
    loop, ended = asyncio.get_running_loop(), threading.Event()

    def show(file: HubFile, size: int) -> None:
        present[file] = size
        if not ended.is_set():
            on_progress(Progress("downloading", sum(present.values()), total))

    def report(file: HubFile, size: int) -> None:
        if ended.is_set():
            raise InterruptedError  # the lock is gone, so the thread must write no more
        loop.call_soon_threadsafe(show, file, size)

    try:
        for file in files:
            await _in_daemon_thread(partial(_download_file, file, folder, report))
    finally:
        ended.set()


async def _in_daemon_thread(work: Callable[[], _T]) -> _T:
    """Run work in a daemon thread, so that a stalled request cannot keep the process alive."""
    future: Future[_T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="hub", daemon=True).start()
    return await asyncio.wrap_future(future)


def _download_file(file: HubFile, folder: Path, report: Callable[[HubFile, int], None]) -> None:
    from deskhand.llm import hub_client  # loads huggingface_hub

    def before_write(chunk_size: int) -> None:
        if (size := output.tell() + chunk_size) > file.size:
            raise _discard_damaged(file, part)
        report(file, size)

    if _is_whole(file, folder):
        return
    part, target = _partial_path(file, folder), folder / file.path
    with part.open("ab", buffering=0) as output:
        if output.tell() < file.size:
            hub_client.fetch_rest(file.repo, file.path, file.size, output, before_write)
        os.fsync(output.fileno())
    if not _matches_checksum(file, part):
        raise _discard_damaged(file, part)
    report(file, file.size)
    target.parent.mkdir(parents=True, exist_ok=True)
    part.replace(target)


def _partial_path(file: HubFile, folder: Path) -> Path:
    # Named by content, so that a file that changed on the hub never continues an older one.
    return folder / f"{quote(file.checksum, safe='')}.part"


def _is_whole(file: HubFile, folder: Path) -> bool:
    target = folder / file.path
    return target.is_file() and target.stat().st_size == file.size


def _bytes_present(file: HubFile, folder: Path) -> int:
    if _is_whole(file, folder):
        return file.size
    part = _partial_path(file, folder)
    return part.stat().st_size if part.exists() else 0


def _check_room(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise UpstreamError(
            f"The model needs {readable_size(needed)} in {folder}, and {readable_size(free)} is "
            "free. Make room, or set DESKHAND_CACHE_DIR to a folder on another disk.",
            permanent=True,
        )


def _matches_checksum(file: HubFile, part: Path) -> bool:
    digest = hashlib.sha256()
    if len(file.checksum) != 2 * digest.digest_size:
        digest = hashlib.sha1(b"blob %d\0" % file.size, usedforsecurity=False)
    with part.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest() == file.checksum


def _discard_damaged(file: HubFile, part: Path) -> UpstreamError:
    part.unlink()
    return UpstreamError(f"{file.path} of {file.repo} arrived damaged and was removed. Try again.")
