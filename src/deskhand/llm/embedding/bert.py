"""A BERT sentence encoder in numpy, which spares users a deep learning framework."""

import json
import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from deskhand.llm.embedding.interface import Vectors, normalized
from deskhand.llm.safetensors import map_tensors

_LONGEST_TOKEN = 32  # in characters; text past what the window can hold is not even tokenized


class Bert:
    """A loaded encoder. Its methods block, and several threads may call them at once."""

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        pooling = json.loads((folder / "1_Pooling/config.json").read_bytes())
        kind = config["model_type"], config["hidden_act"], pooling["pooling_mode_mean_tokens"]
        if kind != ("bert", "gelu", True):
            raise ValueError("it is not a BERT model with mean pooling")
        self._layers: int = config["num_hidden_layers"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        limits = json.loads((folder / "sentence_bert_config.json").read_bytes())
        self.window: int = limits["max_seq_length"] - 2  # a marker stands at each end
        # Mapped, not read: most of the file is rows for tokens that a business never uses.
        self._weights = map_tensors(folder / "model.safetensors")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Embed texts. Their tokens stand end to end in one matrix, so that nothing is padded."""
        tokens = [self._tokens(text) for text in texts]
        spans = [slice(*ends) for ends in pairwise(accumulate(map(len, tokens), initial=0))]
        positions = np.concatenate([np.arange(len(ids)) for ids in tokens])
        state = self._weights["embeddings.word_embeddings.weight"][np.concatenate(tokens)]
        state += self._weights["embeddings.position_embeddings.weight"][positions]
        state += self._weights["embeddings.token_type_embeddings.weight"][0]
        state = self._norm(state, "embeddings")
        for number in range(self._layers):
            state = self._layer(state, spans, f"encoder.layer.{number}")
        return normalized(np.stack([state[span].mean(axis=0) for span in spans]))

    def _tokens(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text[: self.window * _LONGEST_TOKEN]).ids
        return ids[:-1][: self.window + 1] + ids[-1:]

    def _layer(self, state: Vectors, spans: list[slice], name: str) -> Vectors:
        query, key, value = (
            self._dense(state, f"{name}.attention.self.{part}").reshape(len(state), self._heads, -1)
            for part in ("query", "key", "value")
        )
        attended = np.concatenate([_attend(query[s], key[s], value[s]) for s in spans])
        state = state + self._dense(attended, f"{name}.attention.output.dense")
        state = self._norm(state, f"{name}.attention.output")
        inner = _gelu(self._dense(state, f"{name}.intermediate.dense"))
        return self._norm(state + self._dense(inner, f"{name}.output.dense"), f"{name}.output")

    def _dense(self, state: Vectors, name: str) -> Vectors:
        result = state @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _norm(self, state: Vectors, name: str) -> Vectors:
        state -= state.mean(axis=1, keepdims=True)
        state /= np.sqrt((state * state).mean(axis=1, keepdims=True) + self._epsilon)
        state *= self._weights[f"{name}.LayerNorm.weight"]
        state += self._weights[f"{name}.LayerNorm.bias"]
        return state


def _attend(query: Vectors, key: Vectors, value: Vectors) -> Vectors:
    weights = query.transpose(1, 0, 2) @ key.transpose(1, 2, 0) / math.sqrt(query.shape[2])
    weights = np.exp(weights - weights.max(axis=2, keepdims=True))
    weights /= weights.sum(axis=2, keepdims=True)
    mixed: Vectors = weights @ value.transpose(1, 0, 2)
    return mixed.transpose(1, 0, 2).reshape(len(query), -1)


def _gelu(x: Vectors) -> Vectors:
    """Compute GELU in its tanh form, since numpy has no erf."""
    gate = np.tanh(x * (0.7978845608 + 0.0356774081 * x * x))
    return np.asarray(0.5 * x * (1 + gate), np.float32)
