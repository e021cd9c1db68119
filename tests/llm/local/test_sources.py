import asyncio

import pytest

from deskhand.base.errors import UpstreamError
from deskhand.llm.local.sources import ensure_gguf
from tests.llm.fake_hub import REPO
from tests.llm.local.tiny import repository

GGUFS = [
    "mmproj-Q4_K_M.gguf",
    "tiny-Q2_K.gguf",
    "tiny.q4_k_m.gguf",
    "tiny-bf16.gguf",
    "tiny-f16.gguf",
    "Q8_0/tiny-Q8_0-00002-of-00002.gguf",
    "Q8_0/tiny-Q8_0-00001-of-00002.gguf",
]


def ignore(_):
    pass


async def test_safetensors_are_converted_once_and_then_removed(hub, tmp_path):
    hub.files = repository() | {"README.md": b"unneeded"}
    seen = []
    file = await ensure_gguf(REPO, tmp_path, seen.append)
    assert (seen[0].done_bytes, seen[0].total_bytes) == (0, sum(map(len, repository().values())))
    assert (seen[-1].stage, seen[-1].done_bytes) == ("converting", seen[-1].total_bytes)
    assert list(file.parent.glob("[!.]*")) == [file]

    hub.server.requests.clear()
    assert await ensure_gguf(REPO, tmp_path, ignore) == file
    assert not hub.server.requests


async def test_two_at_once_download_each_file_once(hub, tmp_path):
    hub.files = repository()
    first, second = await asyncio.gather(*(ensure_gguf(REPO, tmp_path, ignore) for _ in range(2)))
    assert first == second
    assert len(hub.downloads) == len(hub.files)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model_type": "qwen2"}, "architecture is qwen2"),
        ({"template": None}, "no chat template"),
        ({"rope_scaling": {"type": "yarn"}}, "scales positions"),
    ],
)
async def test_another_kind_of_model_is_refused_before_its_weights(hub, tmp_path, options, cause):
    hub.files = repository(**options)
    with pytest.raises(UpstreamError, match=cause):
        await ensure_gguf(REPO, tmp_path, ignore)
    assert all(request.path.endswith(".json") for request in hub.downloads)


@pytest.mark.parametrize(
    ("suffix", "fetched"),
    [
        ("", ["tiny.q4_k_m.gguf"]),
        (":q2_k", ["tiny-Q2_K.gguf"]),
        (":F16", ["tiny-f16.gguf"]),
        (":tiny-bf16.gguf", ["tiny-bf16.gguf"]),
        (":Q8_0", ["Q8_0/tiny-Q8_0-00001-of-00002.gguf", "Q8_0/tiny-Q8_0-00002-of-00002.gguf"]),
    ],
)
async def test_one_model_of_a_gguf_repository_is_fetched_once(hub, tmp_path, suffix, fetched):
    hub.files = dict.fromkeys(GGUFS, b"GGUF")
    file = await ensure_gguf(REPO + suffix, tmp_path, ignore)
    assert file.as_posix().endswith(fetched[0])
    assert [request.path.split("/main/")[1] for request in hub.downloads] == fetched

    hub.server.requests.clear()
    assert await ensure_gguf(REPO + suffix, tmp_path, ignore) == file
    assert not hub.server.requests


@pytest.mark.parametrize(
    ("suffix", "note", "name"),
    [("", ".chosen-", "converted-Q8_0.gguf"), (":Q2_K", ".chosen-q2_k", "tiny-Q2_K.gguf")],
)
async def test_the_cache_of_release_0_1_needs_no_request(hub, tmp_path, suffix, note, name):
    folder = tmp_path / "models" / "acme--tiny"
    folder.mkdir(parents=True)
    (folder / name).write_bytes(b"GGUF")
    (folder / note).write_text(name)
    assert await ensure_gguf(REPO + suffix, tmp_path, ignore) == folder / name
    assert not hub.server.requests


async def test_a_missing_quantisation_lists_those_on_offer(hub, tmp_path):
    hub.files = dict.fromkeys(GGUFS, b"GGUF")
    with pytest.raises(UpstreamError, match=r"no GGUF file for Q3_K.*tiny-Q2_K\.gguf"):
        await ensure_gguf(f"{REPO}:Q3_K", tmp_path, ignore)


@pytest.mark.parametrize("source", ["models/gone.gguf", "./gone", "", "a/b/c", "~nobody-here/x"])
async def test_a_missing_file_is_not_looked_for_on_the_hub(hub, tmp_path, source):
    with pytest.raises(UpstreamError, match="no model file"):
        await ensure_gguf(source, tmp_path, ignore)
    assert not hub.server.requests
