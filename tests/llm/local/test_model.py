import asyncio
import subprocess
import sys
from contextlib import aclosing
from datetime import UTC, datetime

import pytest

from deskhand.base.errors import UpstreamError
from deskhand.base.settings import load_settings
from deskhand.llm.chat_format import chat_messages
from deskhand.llm.interface import (
    AssistantCalled,
    AssistantSaid,
    CallResult,
    CustomerSaid,
    ModelCall,
    ModelRequest,
    ServerSaid,
    ToolSpec,
)
from deskhand.llm.local.model import EMBEDDED, LocalModel
from tests.llm.fake_hub import REPO
from tests.llm.local.tiny import TOOL_TEMPLATE, gguf_file, repository
from tests.support.loopback import Answer

SERIAL = {"type": "object", "properties": {"serial": {"type": "string"}}, "required": ["serial"]}
WARRANTY = ToolSpec("warranty", "Warranty", "Looks up a warranty.", SERIAL)
LOOKED_UP = AssistantCalled(
    (ModelCall("c1", "warranty", {"serial": "SN-1"}), ModelCall("c2", "warranty", "{broken")),
    (CallResult("c1", "warranty", "ok", "valid"), CallResult("c2", "warranty", "invalid", "No.")),
)


def asking(*history, tools=()):
    return ModelRequest("Help.", history, tools, datetime(2026, 1, 1, tzinfo=UTC), "en")


def ignore(_):
    pass


def native(folder, **options):
    return aclosing(LocalModel(str(gguf_file(folder, template=TOOL_TEMPLATE, **options)), folder))


def test_importing_loads_no_heavy_library():
    program = "import sys, deskhand.llm.local.model; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"gguf", "xllamacpp", "huggingface_hub"} & set(modules)


async def test_callers_share_one_attempt_and_a_failed_one_can_be_repeated(hub, tmp_path):
    async with aclosing(LocalModel(REPO, tmp_path)) as model:
        with pytest.raises(UpstreamError, match="neither a GGUF file nor safetensors"):
            await model.prepare()
        assert (model.ready, model.progress) == (False, None)

        hub.files = repository()
        seen = []
        impatient = asyncio.create_task(model.prepare(lambda _: impatient.cancel()))
        await asyncio.gather(model.prepare(), model.prepare(seen.append))
        assert (model.ready, model.engine.supports_tools, model.progress) == (True, False, None)
        assert list(dict.fromkeys(p.stage for p in seen)) == [
            "downloading",
            "converting",
            "loading",
        ]
        assert len(hub.downloads) == len(hub.files)
    assert not model.ready


async def test_closing_ends_a_stalled_download(hub, tmp_path):
    hub.files = {"tiny.gguf": b"GGUF"}
    hub.server.answer = lambda request: (
        hub.server.closing.wait() and Answer() if "resolve" in request.path else hub.answer(request)
    )
    model, started = LocalModel(REPO, tmp_path), asyncio.Event()
    preparing = asyncio.create_task(model.prepare(lambda _: started.set()))
    await started.wait()
    await model.aclose()
    with pytest.raises(UpstreamError, match="shut down"):
        await preparing


async def test_a_template_with_tools_calls_them_natively(tmp_path):
    call = (
        "<tool_call>\n",
        '{"name": "warranty", "arguments": {"serial": "SN',
        '-2"}}\n</tool_call>',
    )
    async with native(tmp_path, pieces=("One", " moment.", *call)) as model:
        pieces = []
        history = (CustomerSaid("SN-1?"), LOOKED_UP, AssistantSaid("Yes."), CustomerSaid("SN-2?"))
        reply = await model.respond(asking(*history, tools=[WARRANTY]), pieces.append)
    assert model.engine.supports_tools
    assert pieces == ["One", " moment."]
    assert reply.text == "One moment."
    assert [(call.tool, call.arguments) for call in reply.calls] == [
        ("warranty", {"serial": "SN-2"})
    ]


def test_the_two_sides_take_turns_whatever_the_history():
    request = asking(
        AssistantSaid("Welcome."),
        ServerSaid("It is noon."),
        CustomerSaid("Hi"),
        CustomerSaid("SN-1?"),
        AssistantSaid("Wait."),
        LOOKED_UP,
    )
    messages = chat_messages(request, for_template=True)
    roles = ["system", "user", "assistant", "user", "assistant", "tool", "tool"]
    assert [message["role"] for message in messages] == roles
    assert messages[3]["content"].endswith("noon.\n</server_context>\n\nHi\n\nSN-1?")
    assert (messages[4]["content"], len(messages[4]["tool_calls"])) == ("Wait.", 2)
    assert messages[6]["content"] == "Outcome: invalid\nNo."
    assert messages[6]["name"] == "warranty"


async def test_old_turns_give_way_but_the_last_does_not(tmp_path):
    turn = (CustomerSaid("x" * 200), LOOKED_UP, AssistantSaid("Yes."))
    async with native(tmp_path) as model:
        reply = await model.respond(asking(*turn * 30, CustomerSaid("And?")), ignore)
        assert reply.text == "Hello there."
        assert 400 < reply.usage.input_tokens < 2048
        with pytest.raises(UpstreamError, match="no room to answer"):
            await model.respond(asking(*turn, CustomerSaid("x" * 3000), LOOKED_UP), ignore)


async def test_a_worker_that_ends_fails_its_request_and_is_replaced(tmp_path):
    async with native(tmp_path) as model:
        await model.prepare()
        engine = model.engine
        await engine.aclose()
        with pytest.raises(UpstreamError, match="stopped") as failure:
            await engine.complete([{"role": "user", "content": "?"}], max_tokens=1)
        assert not failure.value.permanent
        assert (await model.respond(asking(CustomerSaid("Hi")), ignore)).text == "Hello there."


@pytest.mark.full
@pytest.mark.alone
async def test_the_embedded_model_survives_its_conversion():
    async with aclosing(LocalModel(EMBEDDED, load_settings().cache_dir)) as model:
        await model.prepare()
        question = [{"role": "user", "content": "What is the capital of France?"}]
        assert "Paris" in (await model.engine.complete(question, max_tokens=12)).text
        assert not model.engine.supports_tools
