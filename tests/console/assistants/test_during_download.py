"""The demo's console and widget while its model is not there yet."""

import re

import pytest

from deskhand.llm.local.model import EMBEDDED
from tests.llm.fake_hub import REPO, entry, serve_hub
from tests.support.console import Console, open_page
from tests.support.loopback import Answer, json_answer
from tests.support.process import ServerProcess, run_deskhand
from tests.support.server import eventually

pytestmark = pytest.mark.slow

LINK = r"http\S+/console/demo/\S+"
EMBEDDER_FILES = ("config.json", "tokenizer.json", "model.safetensors")
EMBEDDER_FILES += ("1_Pooling/config.json", "sentence_bert_config.json")
HALF = bytes(2_000_000)


@pytest.fixture
def demo(tmp_path, backend, monkeypatch):
    """Not started yet. Its hub is the backend."""
    serve_hub(backend, monkeypatch)
    return ServerProcess({"DESKHAND_CACHE_DIR": tmp_path}, "demo")


def slow_hub(server, repo, *paths):
    """Has only this repository, and slows to a trickle halfway through each file."""

    def half():
        yield HALF
        while not server.closing.wait(0.1):
            yield bytes(100)

    def answer(request):
        if request.path == f"/api/models/{repo}/tree/main":
            return json_answer([entry(path, 2 * HALF) for path in paths])
        return Answer(body=half()) if repo in request.path else Answer(404)

    return answer


@pytest.mark.full
def test_the_console_and_the_shop_say_that_the_model_is_downloading(demo, backend, browser):
    backend.answer = slow_hub(backend, EMBEDDED, "model.gguf")
    with demo, open_page(browser) as page:
        page.goto(demo.wait_for(LINK)[0])
        page.get_by_text("The model is being downloaded").wait_for()
        page.goto(demo.wait_for(r"Sample shop +(\S+)")[1])
        page.get_by_label("Open the chat").click()
        page.frame_locator("iframe").get_by_text(re.compile(r"downloading \(\d\d%\)")).wait_for()


def test_a_download_that_fails_ends_the_demo_with_its_cause(demo):
    done = run_deskhand("demo", "--port", 0, env=demo.env)

    assert done.returncode == 1
    assert f"does not offer {EMBEDDED}" in " ".join(done.stderr.split())


def test_the_console_tells_of_an_early_failure_while_the_search_model_downloads(demo, backend):
    demo.env["DESKHAND_EMBEDDER"] = f"local:{REPO}"
    backend.answer = slow_hub(backend, REPO, *EMBEDDER_FILES)
    with demo, Console(demo, None) as console:
        demo.wait_for("Downloading the")
        console.get(demo.wait_for(LINK)[0])

        eventually(lambda: "The model could not be prepared" in console.text("/preparing"))
        eventually(lambda: "search model is being downloaded" in console.text("/preparing"))
