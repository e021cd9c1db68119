import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.llm.fake_hub import REPO, serve_hub
from tests.llm.local.tiny import repository
from tests.support.process import run_deskhand
from tests.support.scripted import ScriptedModel, call, calls, says
from tests.support.shop import booking_tool, order_tool

pytestmark = [pytest.mark.slow, pytest.mark.sqlite]

MANUAL = Path(__file__).parents[2] / "docs" / "scenarios.md"
HELLO = "name: Greets\nconversation:\n  - customer: Hi\n    expect: {contains: Hello}\n"
CONFIGURATION = "version: 1\nassistants:\n  - name: Ada\n    instructions: Sell ${GOODS}.\n"


@pytest.fixture
def env(tmp_path, model):
    return {
        "DESKHAND_DATA_DIR": tmp_path / "data",
        "DESKHAND_MODEL": "scripted",
        "DESKHAND_MODEL_URL": model.url,
    }


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "scenarios"
    folder.mkdir()
    (folder / "shop.yaml").write_text(CONFIGURATION)
    (folder / "a.yaml").write_text("configuration: shop.yaml\nvariables: {GOODS: tea}\n" + HELLO)
    return folder


def test_the_manuals_example_passes_on_an_account(admin, backend, model, env, tmp_path):
    admin.create("/assistants", name="Ada")
    order_tool(admin, backend)
    booking_tool(admin, backend)
    file = tmp_path / "example.yaml"
    file.write_text(re.search(r"```yaml\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    model.will(says("Which order?"), calls(call("order_status", {"id": "A-17"})), says("Monday."))
    model.will(calls(call("book", {"guests": 4})), says("Your table is booked."))

    done = run_deskhand("test", file, "--account", 1, env=env)

    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.startswith("[1/2] pass  The order number is asked for")
    assert done.stdout.endswith("Scenarios that passed: 2/2 (100%).\n")


def test_models_are_compared_and_a_failure_is_explained_in_inert_text(folder, model, env, tmp_path):
    model.always(says("Hello"))
    report = tmp_path / "out" / "report.xml"
    with ScriptedModel() as provider:
        provider.will(says("Hello"), says("[red]<&]]>\x1b[2J\ufffe\nBye"))
        env |= {"OLLAMA_BASE_URL": provider.url, "DESKHAND_MODEL_KEY": "for-the-url"}
        options = ("--model", "bare", "--model", "ollama:other", "--repeat", 2, "--junit", report)
        done = run_deskhand("test", folder, *options, env=env)

    assert done.returncode == 1, done.stderr
    assert [request["model"] for request in model.requests] == ["bare", "bare"]
    assert "Sell tea." in json.dumps(model.requests[0])
    assert [request["model"] for request in provider.requests] == ["other", "other"]
    assert "for-the-url" in model.received[0].headers["Authorization"]
    assert "for-the-url" not in str(provider.received[0].headers)
    assert re.search(r'expected: "Hello"\n +actual: +\[red\]<&\]\]>\\x1b\[2J', done.stdout)
    assert re.search(r"Transcript:\n +customer: +Hi\n", done.stdout)
    assert "Failed 1 of 2 times: Greets" in done.stdout
    assert re.search(r"\nbare +2/2 \(100%\) +1/1 \(100%\) +[\d.]+ s +200 +20\n", done.stdout)
    assert re.search(r"\nollama:other +1/2 \(50%\) +0/1 \(0%\) ", done.stdout)
    suites = ElementTree.parse(report).getroot()
    assert [(s.get("name"), s.get("failures")) for s in suites] == [
        ("bare", "0"),
        ("ollama:other", "1"),
    ]
    assert r"<&]]>\x1b[2J\ufffe" in suites.find(".//failure").text
    assert not env["DESKHAND_DATA_DIR"].exists()


def test_a_misspelt_tool_in_the_last_file_stops_all_with_its_line(folder, env):
    wrong = "scenarios:\n  - name: B\n    conversation:\n      - customer: Hi\n        expect:\n"
    (folder / "z.yml").write_text(wrong + "          not_called: bok\n")
    done = run_deskhand("test", folder, "--config", folder / "shop.yaml", env=env | {"GOODS": "x"})
    assert (done.returncode, done.stdout) == (2, "")
    assert "z.yml, line 6, scenarios[0].conversation[0].expect.not_called" in done.stderr
    assert "There is no tool bok." in done.stderr


def test_the_demos_scenarios_fit_its_configuration_and_are_chosen_by_tag(model, env):
    model.will(calls(call("sendImage", {"query": "map"})), says("Here."), says("I have none."))
    done = run_deskhand("test", "--demo", "--tag", "images", "--repeat", 2, env=env)
    assert done.returncode == 1, done.stderr
    assert "[1/2] pass  The map is sent" in done.stdout
    assert "[2/2] FAIL  The map is sent" in done.stdout
    assert "expected: image" in done.stdout


@pytest.mark.full
def test_a_local_models_preparation_is_shown(folder, tmp_path, backend, monkeypatch, env):
    serve_hub(backend, monkeypatch).files = repository()
    env["DESKHAND_CACHE_DIR"] = tmp_path / "cache"
    done = run_deskhand("test", folder, "--model", f"local:{REPO}", env=env)
    stages = ["Downloading the model: 1 MB", "Downloading: 100%", "Converting", "Loading"]
    assert sorted(stages, key=done.stderr.index) == stages


@pytest.mark.full
@pytest.mark.alone
def test_the_embedded_model_passes_the_demos_smoke_scenarios():
    env = {"DESKHAND_EMBEDDER": ""}
    done = run_deskhand("test", "--demo", "--tag", "smoke", env=env, timeout=3600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "4/4 (100%)" in done.stdout
