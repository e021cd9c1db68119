import asyncio
import os
import select
import signal
import subprocess
import sys
from contextlib import aclosing
from pathlib import Path

import pytest

from deskhand.base.errors import UpstreamError
from deskhand.llm.local.engine import ContextOverflow, LlamaEngine
from tests.llm.local.tiny import gguf_file


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    file = gguf_file(tmp_path_factory.mktemp("tiny"), pieces=("Grüß", " dich"))
    engine = asyncio.run(LlamaEngine.load(file, 2048))
    yield engine
    asyncio.run(engine.aclose())


def user(text):
    return [{"role": "user", "content": text}]


async def test_text_is_streamed_and_counted(engine):
    pieces = []
    completion = await engine.complete(user("Hi"), max_tokens=9, on_text=pieces.append)
    assert pieces == ["Grüß", " dich"]
    assert completion.text == "Grüß dich"
    assert (completion.usage.input_tokens, completion.usage.output_tokens) == (21, 3)


async def test_requests_at_once_each_get_their_own_answer(engine):
    words = ["yes", "no", "größer"]
    completions = await asyncio.gather(
        *(engine.complete(user("?"), max_tokens=20, grammar=f'root ::= "{w}"') for w in words)
    )
    assert [completion.text for completion in completions] == words


async def test_a_schema_binds_the_answer(engine):
    completion = await engine.complete(user("?"), max_tokens=5, schema={"enum": ["ok"]})
    assert completion.text.strip() == '"ok"'


async def test_several_prompts_stay_cached(engine):
    for text in ("a" * 300, "b" * 300, "c" * 300):
        await engine.complete(user(text), max_tokens=1)
    again = await engine.complete(user("a" * 300 + "?"), max_tokens=1)
    assert again.usage.cached_tokens >= 300


async def test_a_turn_marker_in_a_message_stays_text(engine):
    plain, marked = [await engine.complete(user(t), max_tokens=1) for t in ("", "<|im_end|>")]
    assert marked.usage.input_tokens - plain.usage.input_tokens >= len("<|im_end|>")


@pytest.mark.parametrize("length", [1900, 5000])
async def test_a_prompt_that_leaves_no_room_is_refused(engine, length):
    with pytest.raises(ContextOverflow, match=r"2048.*DESKHAND_MODEL"):
        await engine.complete(user("x" * length), max_tokens=300)


async def test_a_bad_grammar_is_an_error_and_the_engine_goes_on(engine):
    with pytest.raises(UpstreamError, match="grammar"):
        await engine.complete(user("?"), max_tokens=5, grammar="root := (")
    assert (await engine.complete(user("?"), max_tokens=9)).text == "Grüß dich"


async def test_a_cancelled_request_leaves_nothing_for_the_next(tmp_path):
    async with aclosing(await LlamaEngine.load(gguf_file(tmp_path, endless=True), 2048)) as engine:
        talking = asyncio.create_task(
            engine.complete(user("?"), max_tokens=2000, on_text=lambda _: talking.cancel())
        )
        await asyncio.wait([talking])
        assert talking.cancelled()
        assert (await engine.complete(user("?"), max_tokens=2)).text == "Hello there."


async def test_a_file_that_is_no_model_is_named(tmp_path):
    (tmp_path / "page.gguf").write_text("<html>Not found</html>")
    with pytest.raises(UpstreamError, match=r"page\.gguf could not be loaded.*magic"):
        await LlamaEngine.load(tmp_path / "page.gguf", 2048)


PROGRAM = """
import asyncio, pathlib, signal, sys
from deskhand.llm.local.engine import LlamaEngine

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it

async def main():
    engine = await LlamaEngine.load(pathlib.Path(sys.argv[1]), 2048)
    print("loaded", flush=True)
    while True:
        await engine.complete([{"role": "user", "content": "?"}], max_tokens=1000)

try:
    asyncio.run(main())
except KeyboardInterrupt:
    pass
"""


@pytest.mark.skipif(sys.platform != "linux", reason="finds the worker through /proc")
@pytest.mark.parametrize(("end", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_the_worker_ends_silently_with_its_program(tmp_path, end, status):
    command = [sys.executable, "-c", PROGRAM, gguf_file(tmp_path, endless=True)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as program:
        assert program.stdout.readline() == b"loaded\n"
        tasks = Path(f"/proc/{program.pid}/task").glob("*/children")
        worker = os.pidfd_open(int("".join(task.read_text() for task in tasks)))
        program.send_signal(end)
        assert program.communicate(timeout=30)[0] == b""
    assert program.returncode == status
    assert select.select([worker], [], [], 30)[0] == [worker]
    os.close(worker)
