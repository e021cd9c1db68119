import asyncio
import json

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from deskhand.base.errors import UpstreamError
from deskhand.base.settings import Settings
from deskhand.llm.embedding import open_embedder
from tests.llm.fake_hub import REPO, serve_hub


def tiny_model():
    """A BERT without layers, whose vectors are its words' own."""
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "tea": 1, "milk": 2}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tensors = {
        "word_embeddings.weight": np.eye(3),
        "position_embeddings.weight": np.zeros((8, 3)),
        "token_type_embeddings.weight": np.zeros((1, 3)),
        "LayerNorm.weight": np.ones(3),
        "LayerNorm.bias": np.zeros(3),
    }
    header, values = {}, b""
    for name, tensor in tensors.items():
        span = [len(values), len(values) + 4 * tensor.size]
        header[f"embeddings.{name}"] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": span}
        values += tensor.astype("<f4").tobytes()
    head = json.dumps(header).encode()
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"num_hidden_layers": 0, "num_attention_heads": 1}
    return {
        "config.json": json.dumps(config).encode(),
        "sentence_bert_config.json": b'{"max_seq_length": 8}',
        "1_Pooling/config.json": b'{"pooling_mode_mean_tokens": true}',
        "tokenizer.json": tokenizer.to_str().encode(),
        "model.safetensors": len(head).to_bytes(8, "little") + head + values,
    }


@pytest.fixture
def hub(backend, monkeypatch):
    served = serve_hub(backend, monkeypatch)
    served.files = tiny_model()
    return served


@pytest.fixture
async def embedder(hub, tmp_path):
    opened = open_embedder(Settings(embedder=f"local:{REPO}", cache_dir=tmp_path))
    yield opened
    await opened.aclose()


async def test_the_model_is_downloaded_once_on_first_use_with_progress(embedder, hub):
    assert hub.server.requests == []
    seen = []
    await asyncio.gather(embedder.embed_query("tea"), embedder.prepare(seen.append))
    assert {progress.stage for progress in seen} == {"downloading", "loading"}
    assert len(hub.downloads) == len(hub.files)
    assert (embedder.window, embedder.count_tokens("tea tea milk")) == (6, 3)
    passages = await embedder.embed_passages(["milk", "tea " * 100])
    assert passages @ await embedder.embed_query("tea") == pytest.approx([-0.5, 1])


async def test_the_cache_of_release_0_1_needs_no_request(embedder, hub, tmp_path):
    folder = tmp_path / "models" / "acme--tiny"
    (folder / "1_Pooling").mkdir(parents=True)
    for path, content in hub.files.items():
        (folder / path).write_bytes(content)
    assert len(await embedder.embed_query("tea")) == 3
    assert not hub.server.requests


async def test_a_query_does_not_wait_for_a_long_document(embedder):
    await embedder.prepare()
    document = asyncio.create_task(embedder.embed_passages(["milk"] * 100_000))
    await embedder.embed_query("tea")
    assert not document.done()
    document.cancel()


async def test_a_failed_download_names_its_cause_and_is_tried_again(embedder, hub):
    weights = hub.files.pop("model.safetensors")
    with pytest.raises(UpstreamError, match=r"lacks model\.safetensors"):
        await embedder.prepare()
    hub.files["model.safetensors"] = weights
    assert len(await embedder.embed_query("tea")) == 3
