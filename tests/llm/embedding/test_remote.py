import numpy as np
import pytest

from deskhand.base.errors import Invalid, UpstreamError
from deskhand.base.settings import Settings
from deskhand.llm.embedding import open_embedder
from tests.support.embedder import ScriptedEmbedder
from tests.support.loopback import Answer, json_answer


@pytest.fixture
def vectors():
    with ScriptedEmbedder() as server:
        yield server


@pytest.fixture
async def embedder(vectors):
    opened = open_embedder(Settings(**vectors.settings, embedder_key="sesame"))
    yield opened
    await opened.aclose()


async def test_passages_are_sent_in_batches_with_the_key(embedder, vectors):
    passages = await embedder.embed_passages([f"word{number}" for number in range(40)])
    assert [len(request.json["input"]) for request in vectors.requests] == [32, 8]
    assert vectors.requests[0].headers["Authorization"] == "Bearer sesame"
    assert passages[35] @ await embedder.embed_query("word35") == pytest.approx(1)


async def test_a_model_that_finds_all_texts_alike_is_recognised(embedder, vectors):
    plain = vectors.vector
    vectors.vector = lambda text: plain(text) / np.linalg.norm(plain(text)) + 0.1
    assert await embedder.unrelated_similarity() == pytest.approx(0.72, abs=0.05)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (json_answer({}, 401), "DESKHAND_EMBEDDER_KEY"),
        (json_answer({}, 404), "DESKHAND_EMBEDDER_URL"),
        (json_answer({"data": []}), "one vector for each text"),
        (Answer(200, b"<html>"), "one vector for each text"),
    ],
)
async def test_a_failure_names_its_cause(embedder, vectors, answer, cause):
    vectors.answer = answer
    with pytest.raises(UpstreamError, match=cause):
        await embedder.embed_query("tea")
    assert len(vectors.requests) == 1


async def test_google_is_told_that_a_text_is_a_query(backend, monkeypatch):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", backend.url)
    backend.answer = json_answer({"embeddings": [{"values": [3, 4]}]})
    settings = Settings(embedder="google:gemini-embedding-001", embedder_key="sesame")
    embedder = open_embedder(settings)
    assert await embedder.embed_query("tea") == pytest.approx([0.6, 0.8])
    assert backend.requests[0].json["requests"][0]["taskType"] == "RETRIEVAL_QUERY"
    await embedder.aclose()


@pytest.mark.parametrize("name", ["anthropic:claude", "minilm", "local:", "openai:no-key"])
def test_an_unusable_choice_is_refused_at_once(name):
    with pytest.raises(Invalid) as refusal:
        open_embedder(Settings(embedder=name))
    assert refusal.value.field.startswith("DESKHAND_EMBEDDER")
