import numpy as np
import pytest
from gguf import GGUFReader, dequantize

from tests.llm.local.tiny import WIDTH, gguf_file


def tensors(file):
    return {t.name: dequantize(t.data, t.tensor_type) for t in GGUFReader(file).tensors}


def test_weights_keep_their_values_and_heads_are_reordered(tmp_path):
    found = tensors(gguf_file(tmp_path))
    assert np.allclose(found["token_embd.weight"], np.eye(WIDTH), atol=0.01)
    assert found["blk.0.attn_q.weight"][:4, 0].round().tolist() == [0, 32, 1, 33]


def test_llama_3_slows_only_its_long_wavelengths(tmp_path):
    scaling = {
        "rope_type": "llama3",
        "factor": 32,
        "low_freq_factor": 1,
        "high_freq_factor": 4,
        "original_max_position_embeddings": 8192,
    }
    file = gguf_file(tmp_path, rope_scaling=scaling, rope_theta=500_000)
    factors = tensors(file)["rope_freqs.weight"].tolist()
    assert factors[:15] == [1] * 15
    assert 1 < factors[15] < factors[16] < factors[17] < 32
    assert factors[18:] == [32] * 14


def test_a_stopped_conversion_leaves_nothing_behind(tmp_path):
    def stop(progress):
        if progress.done_bytes:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        gguf_file(tmp_path, stop)
    assert not list(tmp_path.glob("tiny.*"))
