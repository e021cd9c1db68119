"""What llama.cpp needs to know about a Llama model besides its weights."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gguf import GGUFWriter, LlamaFileType, TokenType
from numpy.typing import NDArray

from deskhand.base.jsontext import JsonObject

_LLAMA_3_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# How text is split before tokens are merged, and llama.cpp's name for it. With a wrong guess a
# model runs and is merely stupid, so anything else is refused.
_SPLITTERS = {
    ("Digits", "ByteLevel"): "smollm",
    ("ByteLevel",): "gpt-2",
    (_LLAMA_3_SPLIT, "ByteLevel"): "llama-bpe",
}


@dataclass(frozen=True)
class Description:
    config: JsonObject
    tokenizer: JsonObject
    tokenizer_config: JsonObject
    chat_template: str
    splitter: str

    @classmethod
    def read(cls, folder: Path) -> "Description":
        """Raises ValueError for a model that cannot be converted."""
        config, tokenizer, tokenizer_config = (
            json.loads((folder / f"{name}.json").read_bytes())
            for name in ("config", "tokenizer", "tokenizer_config")
        )
        if config.get("model_type") != "llama":
            raise ValueError(f"its architecture is {config.get('model_type')}, not llama")
        if _rope(config).get("rope_type", "default") not in ("default", "llama3"):
            raise ValueError("it scales positions in a way that Deskhand does not convert")
        template = _chat_template(folder, tokenizer_config)
        return cls(config, tokenizer, tokenizer_config, template, _splitter(tokenizer))

    @property
    def head_size(self) -> int:
        config = self.config
        return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])

    @property
    def rope_base(self) -> float:
        return float(_rope(self.config).get("rope_theta") or self.config.get("rope_theta", 10_000))

    def rope_factors(self) -> NDArray[np.float32] | None:
        """Llama 3 slows its long wavelengths, keeps its short ones and blends in between."""
        rope = _rope(self.config)
        if rope.get("rope_type") != "llama3":
            return None
        exponents = np.arange(0, self.head_size, 2) / self.head_size
        turns = rope["original_max_position_embeddings"] / (math.tau * self.rope_base**exponents)
        low, high = rope["low_freq_factor"], rope["high_freq_factor"]
        kept = np.clip((turns - low) / (high - low), 0, 1)
        return np.asarray(1 / ((1 - kept) / rope["factor"] + kept), np.float32)

    def write(self, writer: GGUFWriter) -> None:
        config = self.config
        heads = config["num_attention_heads"]
        writer.add_file_type(LlamaFileType.MOSTLY_Q8_0)
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(heads)
        writer.add_head_count_kv(config.get("num_key_value_heads") or heads)
        writer.add_key_length(self.head_size)
        writer.add_value_length(self.head_size)
        writer.add_rope_dimension_count(self.head_size)
        writer.add_rope_freq_base(self.rope_base)
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
        writer.add_vocab_size(config["vocab_size"])
        writer.add_chat_template(self.chat_template)
        self._write_vocabulary(writer)

    def _write_vocabulary(self, writer: GGUFWriter) -> None:
        model = self.tokenizer["model"]
        tokens = [f"[PAD{number}]" for number in range(self.config["vocab_size"])]
        kinds = [TokenType.UNUSED] * len(tokens)
        for text, number in model["vocab"].items():
            tokens[number], kinds[number] = text, TokenType.NORMAL
        for added in self.tokenizer.get("added_tokens", []):
            tokens[added["id"]] = added["content"]
            kinds[added["id"]] = TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(self.splitter)
        writer.add_token_list(tokens)
        writer.add_token_types(kinds)
        writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in model["merges"]])
        for name, add in (("bos", writer.add_bos_token_id), ("eos", writer.add_eos_token_id)):
            if token := self.tokenizer_config.get(f"{name}_token"):
                add(tokens.index(token if isinstance(token, str) else token["content"]))
        writer.add_add_bos_token(False)  # a chat template writes it where the model wants it


def _rope(config: JsonObject) -> JsonObject:
    rope: JsonObject = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return {"rope_type": rope["type"], **rope} if "type" in rope else rope


def _chat_template(folder: Path, tokenizer_config: JsonObject) -> str:
    own_file = folder / "chat_template.jinja"
    template: Any = tokenizer_config.get("chat_template")
    if own_file.exists():
        template = own_file.read_text(encoding="utf-8")
    elif isinstance(template, list):
        named = {entry["name"]: entry["template"] for entry in template}
        template = named.get("tool_use") or named.get("default")
    if not template:
        raise ValueError("it has no chat template, so it is not a chat model")
    return str(template)


def _splitter(tokenizer: JsonObject) -> str:
    first = tokenizer.get("pre_tokenizer") or {}
    steps = tuple(
        step.get("pattern", {}).get("Regex") or step.get("type")
        for step in first.get("pretokenizers", [first])
    )
    if tokenizer["model"].get("type") != "BPE" or steps not in _SPLITTERS:
        raise ValueError("its tokenizer is not of the SmolLM, Llama 3 or GPT-2 kind")
    return _SPLITTERS[steps]
