import signal

import pytest

from tests.llm.fake_hub import REPO, serve_hub
from tests.support.loopback import Answer
from tests.support.process import ServerProcess, run_deskhand
from tests.support.scripted import says

pytestmark = [pytest.mark.slow, pytest.mark.sqlite]


def test_a_server_answers_and_stops_in_order(env, model):
    model.will(says("Hello!"))
    with ServerProcess(env) as process:
        assert process.init().chat().say("Hi")[-1]["text"] == "Hello!"
        assert process.terminate() == 0
    assert "embedded" not in process.output
    assert "Traceback" not in process.output


def test_the_embedded_model_is_explained_and_not_fetched_at_the_start(
    tmp_path, backend, monkeypatch
):
    serve_hub(backend, monkeypatch)
    env = {"DESKHAND_DATA_DIR": tmp_path / "data", "DESKHAND_CACHE_DIR": tmp_path / "cache"}
    with ServerProcess(env) as process:
        process.wait_for(r"(?s)for trying Deskhand out.*DESKHAND_MODEL")
        assert process.terminate(signal.SIGINT) == 0
    assert backend.requests == []


def test_a_download_is_logged_with_its_size_and_does_not_hold_up_a_stop(
    tmp_path, backend, monkeypatch
):
    hub = serve_hub(backend, monkeypatch)
    hub.files["model.gguf"] = bytes(2_000_000)
    env = {
        "DESKHAND_DATA_DIR": tmp_path / "data",
        "DESKHAND_CACHE_DIR": tmp_path / "cache",
        "DESKHAND_MODEL": f"local:{REPO}",
    }

    def half_of_it():
        process.wait_for("Downloading the model: 2 MB")
        yield bytes(1_000_000)
        backend.closing.wait()

    backend.answer = lambda request: (
        Answer(200, half_of_it()) if "/resolve/" in request.path else hub.answer(request)
    )
    with ServerProcess(env) as process:
        process.init().chat().send("Hi")
        process.wait_for("Downloading: 50%")
        assert process.terminate() == 0


def test_a_second_server_on_the_folder_is_refused(server, env):
    done = run_deskhand("serve", "--port", 0, env=env)
    assert done.returncode == 1
    assert "already running" in done.stderr


def test_a_busy_port_is_named(env, backend):
    done = run_deskhand("serve", "--port", backend.port, env=env)
    assert done.returncode == 1
    assert f"Cannot listen on {backend.host}" in done.stderr
