import asyncio
import sys
import threading
from dataclasses import replace

import pytest

from deskhand.base.errors import UpstreamError
from deskhand.llm.hub import download, list_files, lock_folder
from deskhand.llm.preparation import Progress
from tests.llm.fake_hub import REPO, entry, serve_hub
from tests.support.loopback import Answer, Loopback, json_answer

WEIGHTS = bytes(range(256)) * 400


@pytest.fixture
def hub(backend, monkeypatch):
    hub = serve_hub(backend, monkeypatch)
    hub.files = {"config.json": b"{}", "big/weights #1.bin": WEIGHTS}
    return hub


def ignore(_):
    pass


async def test_the_size_is_told_before_the_first_byte(hub, tmp_path):
    seen = []
    await download(
        await list_files(REPO), tmp_path, lambda now: seen.append((now, len(hub.downloads)))
    )
    total = len(WEIGHTS) + 2
    assert seen[0] == (Progress("downloading", 0, total), 0)
    assert seen[-1][0] == Progress("downloading", total, total)
    assert (tmp_path / "big/weights #1.bin").read_bytes() == WEIGHTS


@pytest.mark.parametrize("honours_ranges", [True, False])
async def test_an_interrupted_download_continues(hub, tmp_path, honours_ranges):
    files = (await list_files(REPO))[1:]
    hub.server.answer = Answer(200, WEIGHTS[:1000])
    with pytest.raises(UpstreamError, match="continues where it stopped") as failure:
        await download(files, tmp_path, ignore)
    assert not failure.value.permanent
    assert not (tmp_path / files[0].path).exists()

    hub.server.answer = hub.answer if honours_ranges else Answer(200, WEIGHTS)
    await download(files, tmp_path, ignore)
    assert hub.downloads[-1].headers["Range"] == "bytes=1000-"
    assert (tmp_path / files[0].path).read_bytes() == WEIGHTS


@pytest.mark.parametrize("damaged", [WEIGHTS[::-1], WEIGHTS * 2], ids=["changed", "longer"])
async def test_a_damaged_file_is_not_kept(hub, tmp_path, damaged):
    files = (await list_files(REPO))[1:]
    hub.server.answer = Answer(200, damaged)
    with pytest.raises(UpstreamError, match="damaged"):
        await download(files, tmp_path, ignore)
    assert not list(tmp_path.iterdir())


async def test_a_disk_that_is_too_small_is_noticed_first(hub, tmp_path):
    huge = replace((await list_files(REPO))[1], size=10**17)
    with pytest.raises(UpstreamError, match=r"Make room.*DESKHAND_CACHE_DIR"):
        await download([huge], tmp_path, ignore)
    assert not hub.downloads


async def test_the_token_does_not_follow_a_redirect(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    files = (await list_files(REPO))[1:]
    with Loopback(Answer(200, WEIGHTS)) as storage:
        hub.server.answer = Answer(302, headers={"Location": storage.url})
        await download(files, tmp_path, ignore)
    assert hub.downloads[0].headers["Authorization"] == "Bearer made-up"
    assert "Authorization" not in storage.requests[0].headers


async def test_the_hub_is_asked_for_the_model_alone_and_told_nothing(hub, tmp_path):
    await download(await list_files(REPO), tmp_path, ignore)
    assert len(hub.server.requests) == 1 + len(hub.files)
    usual = {"host", "accept", "accept-encoding", "connection", "user-agent"}
    for request in hub.server.requests:
        assert {name.lower() for name in request.headers} <= usual
        assert request.headers["User-Agent"] == "Deskhand"
    assert "hf_xet" not in sys.modules


async def test_a_cancelled_download_writes_no_more(hub, tmp_path):
    files, cancelled = (await list_files(REPO))[1:], threading.Event()

    def in_two_pieces():
        yield WEIGHTS[:1000]
        cancelled.wait()
        yield WEIGHTS[1000:]

    hub.server.answer = Answer(200, in_two_pieces())
    others = set(threading.enumerate())
    task = asyncio.create_task(
        download(files, tmp_path, lambda now: now.done_bytes and task.cancel())
    )
    await asyncio.wait([task])
    [thread] = [each for each in set(threading.enumerate()) - others if each.name == "hub"]
    cancelled.set()
    await asyncio.to_thread(thread.join)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [WEIGHTS[:1000]]


async def test_a_listing_is_read_to_its_last_page(hub):
    folder = {"type": "directory", "path": "d", "oid": "0"}
    link = {"Link": f'<{hub.server.url}/more>; rel="next"'}
    hub.server.answer = lambda request: (
        json_answer([entry("b", b"")])
        if request.path == "/more"
        else json_answer([entry("a", b""), folder], headers=link)
    )
    assert [file.path for file in await list_files(REPO)] == ["a", "b"]


@pytest.mark.parametrize(
    ("answer", "cause", "permanent"),
    [
        (Answer(404), "Check the name", True),
        (Answer(401), "HF_TOKEN", True),
        (Answer(503), "status 503", False),
        (Answer(200, b"<html>Sign in to the Wi-Fi"), "unreadable", False),
        (json_answer([entry("../outside", b"")]), "unreadable", False),
    ],
)
async def test_a_refusal_names_its_cause(hub, answer, cause, permanent):
    hub.server.answer = answer
    with pytest.raises(UpstreamError, match=cause) as failure:
        await list_files(REPO)
    assert failure.value.permanent == permanent


async def test_being_offline_is_explained(monkeypatch):
    with Loopback() as gone:
        serve_hub(gone, monkeypatch)
    with pytest.raises(UpstreamError, match="needs the internet"):
        await list_files(REPO)


async def test_offline_mode_sends_nothing(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(UpstreamError, match="HF_HUB_OFFLINE"):
        await list_files(REPO)
    assert not hub.server.requests


async def test_a_second_holder_waits_and_says_so(tmp_path):
    reports = asyncio.Queue()

    async def second():
        async with lock_folder(tmp_path, reports.put_nowait):
            return "entered"

    async with lock_folder(tmp_path, ignore):
        waiting = asyncio.create_task(second())
        assert await reports.get() == Progress("waiting")
        assert not waiting.done()
    assert await waiting == "entered"


async def test_an_unusable_cache_folder_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UpstreamError, match="DESKHAND_CACHE_DIR"):
        async with lock_folder(tmp_path / "file" / "models", ignore):
            pass
