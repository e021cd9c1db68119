"""Other people's programs in a provider's place: llama.cpp's server, and Mistral's validator."""

import json
import signal
from contextlib import contextmanager

import httpx2
import pytest

from deskhand.base.errors import UpstreamError
from deskhand.llm.interface import CustomerSaid
from tests.llm.local.tiny import TOOL_TEMPLATE, gguf_file
from tests.support.programs import find_program, free_ports, running
from tests.support.server import Server, eventually
from tests.support.shop import booking_tool, order_tool
from tests.support.vendor_rules import mistral_faults
from tests.support.vision import chat_with, phone_photo

pytestmark = pytest.mark.full

GUESTS = {
    "type": "object",
    "properties": {"party[size]": {"$ref": "#/$defs/count"}},
    "required": ["party[size]"],
    "$defs": {"count": {"type": "integer"}},
}
CALL = json.dumps({"name": "book", "arguments": {"party_size": 2}})


@contextmanager
def llama_server(folder, *pieces, context=8192, endless=False, started=lambda _: None):
    """Serve a tiny model that always says these pieces, and yield the settings that name it."""
    program = find_program("llama-server", "micromamba install -c conda-forge llama.cpp")
    folder.mkdir(exist_ok=True)
    weights = gguf_file(
        folder,
        pieces=pieces,
        template=TOOL_TEMPLATE,
        endless=endless,
        max_position_embeddings=context,
    )
    [port] = free_ports(1)
    options = f"--jinja --threads 1 --parallel 1 --temp 0 --predict 200 --ctx-size {context}"
    command = [program, "--model", weights, "--port", str(port), *options.split()]
    with running(command, folder, ("127.0.0.1", port)) as process:
        started(process)
        url = f"http://127.0.0.1:{port}"
        eventually(lambda: httpx2.get(f"{url}/health").is_success)
        yield {"model": "tiny", "model_url": f"{url}/v1"}


def test_llama_cpp_carries_a_start_tool_and_a_confirmed_write(tmp_path, backend):
    """One tiny model can only call and another only talk, so the assistant changes between them."""
    with (
        llama_server(tmp_path / "calls", "<tool_call>", f"\n{CALL}\n", "</tool_call>") as calling,
        llama_server(tmp_path / "talks", "It is", " booked.") as talking,
    ):
        hosts = f"{backend.host},{httpx2.URL(talking['model_url']).netloc.decode()}"
        with Server(data_dir=tmp_path / "data", allow_hosts=hosts, **calling) as server:
            admin, start = server.admin, {"trigger": "conversation_start", "param_schema": []}
            order_tool(admin, backend, endpoint_url=f"{backend.url}/customer", **start)
            booking_tool(admin, backend, param_schema=[], parameters=GUESTS)
            chat = admin.chat()
            chat.say("A table for 2, please")
            path = f"/assistants/{chat.created['assistant_id']}"
            admin.patch(path, json=talking).raise_for_status()

            chat.say("yes")

            assert chat.texts("assistant") == ["It is booked."]
    assert [request.path for request in backend.requests] == ["/customer", "/bookings"]
    assert backend.requests[1].json["party[size]"] == 2


async def test_llama_cpp_streams_counts_and_takes_the_last_step(tmp_path, connect):
    with llama_server(tmp_path, "Hello", " there.") as settings:
        pieces = []
        reply = await connect(**settings)(on_text=pieces.append, may_call=False)
    assert pieces == ["Hello", " there."]
    assert reply.usage.input_tokens > 100 > reply.usage.output_tokens > 0


def test_llama_cpp_without_eyes_and_with_a_small_context_answers_files(tmp_path):
    with (
        llama_server(tmp_path / "model", "I cannot", " see it.") as tiny,
        Server(data_dir=tmp_path / "data", **tiny) as server,
    ):
        chat = server.admin.chat()
        chat_with(chat, "Look.", ("box.jpg", phone_photo()), ("terms.txt", b"word " * 4_000))
        assert chat.texts("assistant") == ["I cannot see it."]


async def test_llama_cpps_limits_are_named(tmp_path, connect):
    with llama_server(tmp_path, "la", "li", context=2048, endless=True) as settings:
        ask = connect(**settings)
        with pytest.raises(UpstreamError, match="token limit"):
            await ask()
        with pytest.raises(UpstreamError, match="too long for the model's context"):
            await ask(CustomerSaid("word " * 1000))


@pytest.mark.parametrize(
    ("id", "last", "fault"),
    [
        ("call_1", [], "length of 9"),
        ("Ab1234567", [{"role": "user", "content": "?"}], "after role"),
    ],
)
def test_mistrals_validator_which_sees_every_scripted_request_does_refuse(id, last, fault):
    made = {"id": id, "type": "function", "function": {"name": "book", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "content": None, "tool_calls": [made]},
        {"role": "tool", "tool_call_id": id, "content": "Done."},
    ]
    [found] = mistral_faults({"messages": messages + last})
    assert fault in found


def test_a_paused_llama_cpp_is_waited_for_and_the_customer_is_told(tmp_path):
    processes, settings = [], {"model_stall_seconds": 0.3, "delay_notice_seconds": 1}
    with (
        llama_server(tmp_path / "model", "At", " nine.", started=processes.append) as tiny,
        Server(data_dir=tmp_path / "data", **tiny, **settings) as server,
    ):
        chat = server.admin.chat()
        processes[0].send_signal(signal.SIGSTOP)
        chat.send("When?")
        eventually(lambda: chat.entries(interim=True))
        processes[0].send_signal(signal.SIGCONT)
        assert eventually(lambda: chat.texts("assistant")) == ["At nine."]
