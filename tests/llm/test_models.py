import subprocess
import sys

import pytest

from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.base.settings import load_settings
from deskhand.llm.local.model import EMBEDDED
from deskhand.llm.models import MAX_REMOTE_MODELS, ModelChoice, Models
from tests.support.scripted import ScriptedModel, says

URL = "https://llm.example.com/v1"


def models_with(**settings):
    return Models(load_settings(**settings), Egress(""))


def test_with_nothing_set_the_embedded_model_answers():
    models = models_with()
    assert models.local.name == f"local:{EMBEDDED}"
    assert models.get(ModelChoice()) is models.local
    assert models.get(ModelChoice(f"local:{EMBEDDED}")) is models.local


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"model": " OpenAI:gpt-5 ", "model_key": "key\n"}, "openai:gpt-5"),
        ({"model": "ollama:hf.co/team/model:Q8_0"}, "ollama:hf.co/team/model:Q8_0"),
        ({"model": "qwen3:8b", "model_url": f"{URL}/chat/completions"}, "qwen3:8b"),
    ],
)
def test_a_remote_default_is_not_local(settings, name):
    models = models_with(**settings)
    assert (models.get(ModelChoice()).name, models.local) == (name, None)


@pytest.mark.parametrize(
    ("settings", "variable", "cure"),
    [
        ({"model": "opneai:gpt-5"}, "DESKHAND_MODEL", "openai:, anthropic:"),
        ({"model": "gpt-5"}, "DESKHAND_MODEL", "DESKHAND_MODEL_URL"),
        ({"model": "openai:"}, "DESKHAND_MODEL", "openai:NAME"),
        ({"model": "local:"}, "DESKHAND_MODEL", "GGUF"),
        ({"model": "openai:gpt-5"}, "DESKHAND_MODEL_KEY", "OPENAI_API_KEY"),
        ({"model_url": URL}, "DESKHAND_MODEL", "own name"),
        ({"model_key": "key"}, "DESKHAND_MODEL", "set DESKHAND_MODEL"),
        ({"model": "m", "model_url": "https://a:b@example.com"}, "DESKHAND_MODEL_URL", "login"),
        ({"model": "m", "model_url": URL, "model_key": "Bearer k"}, "DESKHAND_MODEL_KEY", "space"),
    ],
)
def test_a_bad_setting_is_named_with_its_cure(settings, variable, cure):
    with pytest.raises(Invalid, match=cure) as raised:
        models_with(**settings)
    assert raised.value.field == variable


@pytest.mark.parametrize(
    ("choice", "field", "cure"),
    [
        (ModelChoice("gpt-5"), "model", "model_url"),
        (ModelChoice("local:some/file.gguf"), "model", "only local models"),
        (ModelChoice("google:x/../../files", key="key"), "model", "google:NAME"),
        (ModelChoice("anthropic:claude"), "model_key", "ANTHROPIC_API_KEY"),
        (ModelChoice("m", URL, "schlüssel"), "model_key", "Copy it again"),
        (ModelChoice("m", "llm.example.com"), "model_url", "full address"),
        (ModelChoice("m", "http://llm:8000/v1"), "model_url", "DESKHAND_ALLOW_HOSTS"),
        (ModelChoice(url=URL), "model", "own name"),
    ],
)
def test_an_assistants_bad_choice_is_named_with_its_cure(choice, field, cure):
    with pytest.raises(Invalid, match=cure) as raised:
        models_with().check(choice)
    assert raised.value.field == field


def test_an_assistant_may_name_the_servers_own_local_model():
    models = models_with(model="local:team/model")
    assert models.get(ModelChoice("local:team/model")) is models.local


def test_models_are_kept_up_to_a_limit_and_never_shared_between_keys():
    models = models_with()
    choice = ModelChoice("openai:gpt-5", key="the-secret")
    first = models.get(choice)
    assert models.get(choice) is first
    for number in range(MAX_REMOTE_MODELS):
        assert models.get(ModelChoice("openai:gpt-5", key=f"key-{number}")) is not first
    assert models.get(choice) is not first
    assert "the-secret" not in repr(choice)


FRESH_PROCESS = """
import asyncio, sys
from deskhand.base import clock
from deskhand.base.egress import Egress
from deskhand.base.settings import load_settings
from deskhand.llm.models import ModelChoice, Models
from deskhand.llm.interface import CustomerSaid, ModelRequest

def watch(event, arguments):
    if event == "socket.connect":
        reached.add(arguments[1][0])
    elif event == "socket.getaddrinfo":
        reached.add(arguments[0])

async def main():
    models = Models(load_settings(model="m", model_url=sys.argv[1]), Egress(""))
    model = models.get(ModelChoice())
    assert not {"pydantic_ai", "openai"} & sys.modules.keys()
    await models.prepare()
    assert not reached
    request = ModelRequest("Be brief.", [CustomerSaid("hi")], [], clock.now(), "en")
    await model.respond(request, len)
    await models.aclose()
    assert not {"anthropic", "google.genai"} & sys.modules.keys()

reached = set()
sys.addaudithook(watch)
asyncio.run(main())
print(*reached)
"""


@pytest.mark.slow
def test_an_sdk_loads_only_when_needed_and_reaches_nobody_but_the_model():
    with ScriptedModel().will(says("Hello.")) as scripted:
        command = [sys.executable, "-c", FRESH_PROCESS, scripted.url]
        run = subprocess.run(command, capture_output=True, text=True)
    assert (run.stderr, run.stdout) == ("", "127.0.0.1\n")
