import os
import pty
import subprocess
import threading

import pytest

from tests.llm.fake_hub import REPO, serve_hub
from tests.llm.local.tiny import repository
from tests.support.loopback import Answer, json_answer
from tests.support.process import COMMAND, environment, run_deskhand
from tests.support.scripted import call, calls, chunk, event_stream, fails, says
from tests.support.server import PATIENCE, eventually

pytestmark = [pytest.mark.slow, pytest.mark.sqlite]


def test_calls_and_replies_are_shown_as_plain_text_beside_a_server(admin, env, model, backend):
    tool = {"title": "Stock", "slug": "stock", "description": "Stock of an item."}
    admin.create("/tools", **tool, endpoint_url=backend.url, param_schema=[{"name": "item"}])
    backend.answer = json_answer({"left": 3})
    reply = "[bold]Three[/nope] :smile: \x1b[2J\x9b\rleft."
    model.will(calls(call("stock", {"item": "Tür"}), text="One moment."), says(reply))

    done = run_deskhand("chat", "--ask", "Any [red]doors?", env=env)

    assert done.returncode == 0
    assert done.stdout.splitlines() == [
        "You: Any [red]doors?",
        '  → stock {"item": "Tür"}',
        '  ← stock ok: {"left":3}',
        r"Assistant: [bold]Three[/nope] :smile: \x1b[2J\x9b\rleft.",
    ]
    assert "assistant 1 was added" in done.stderr


def test_a_piped_chat_goes_on_after_a_hand_over_and_after_a_refused_line(admin, env, model):
    admin.create("/assistants", name="Ada")
    second = admin.create("/assistants", name="Bo")
    model.will(fails(401, "Wrong key"), says("Back again."))

    lines = f"Hello\n\n{'x' * 40_000}\nStill there?"
    done = run_deskhand("chat", "--assistant", second["id"], env=env, input=lines)

    assert done.returncode == 1
    assert "Note for staff: The assistant could not answer." in done.stdout
    assert "DESKHAND_MODEL_KEY" in done.stdout
    assert "at most 32 KB" in done.stderr
    assert done.stdout.endswith("You: Still there?\nBo: Back again.\n")


def test_several_accounts_are_listed_to_choose_from(server, env):
    server.add_account("admin@other.example")
    done = run_deskhand("chat", env=env)
    assert done.returncode == 1
    assert "--account" in done.stderr
    assert "1 (example.com), 2 (other.example)" in done.stderr


def test_a_local_model_is_downloaded_with_its_size_said_first(
    server, tmp_path, backend, monkeypatch
):
    serve_hub(backend, monkeypatch).files = repository()
    env = {
        "DESKHAND_DATA_DIR": server.settings.data_dir,
        "DESKHAND_CACHE_DIR": tmp_path / "cache",
        "DESKHAND_MODEL": f"local:{REPO}",
    }
    done = run_deskhand("chat", env=env)
    assert done.returncode == 0, done.stderr
    stages = ["Downloading the model: 1 MB", "Downloading: 100%", "Converting", "Loading"]
    assert sorted(stages, key=done.stderr.index) == stages


def test_a_terminal_sees_the_reply_while_it_is_written(server, env, model):
    screen = bytearray()

    def slowly():
        yield from event_stream(chunk({"role": "assistant", "content": "First half"})).body
        eventually(lambda: b"First half" in screen)
        yield from event_stream(chunk({"content": ", second."}, "stop"), "[DONE]").body

    def watch():
        try:
            while data := os.read(ours, 4096):
                screen.extend(data)
        except OSError:  # Linux's way to say that the other side is closed
            pass

    model.will(Answer(200, slowly(), {"Content-Type": "text/event-stream"}))
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    env = environment(env | {"TERM": "xterm"})
    process = subprocess.Popen([*COMMAND, "chat"], env=env, **streams)
    os.close(theirs)
    threading.Thread(target=watch, daemon=True).start()
    try:
        os.write(ours, b"Hello\n")
        eventually(lambda: b"First half, second." in screen and screen.count(b"You: ") == 2)
        process.terminate()  # while it waits for a line
        assert process.wait(PATIENCE) == 143
    finally:
        process.kill()
        os.close(ours)
