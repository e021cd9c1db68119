"""Turns a Llama model's safetensors into one 8-bit GGUF file, a tensor at a time."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from gguf import MODEL_ARCH, GGMLQuantizationType, GGUFWriter, get_tensor_name_map
from gguf.quants import quant_shape_to_byte_shape, quantize
from numpy.typing import NDArray

from deskhand.llm.local.description import Description
from deskhand.llm.progress import OnProgress, Progress
from deskhand.llm.safetensors import StoredTensor, list_tensors

_Q8 = GGMLQuantizationType.Q8_0
_Q8_BLOCK = 32
_ROWS_AT_A_TIME = 256


def convert(source: Path, target: Path, on_progress: OnProgress) -> None:
    """Blocks. `target` appears whole or not at all; `on_progress` may raise to stop the work."""
    description = Description.read(source)
    tensors = _named_tensors(source, description)
    unfinished = target.with_suffix(".converting")
    writer = GGUFWriter(unfinished, "llama")
    try:
        description.write(writer)
        _write(writer, tensors, description, on_progress)
        writer.close()
        with unfinished.open("ab") as content:
            os.fsync(content.fileno())
        unfinished.replace(target)
    finally:
        writer.close()
        unfinished.unlink(missing_ok=True)


def _named_tensors(source: Path, description: Description) -> dict[str, StoredTensor]:
    names = get_tensor_name_map(MODEL_ARCH.LLAMA, description.config["num_hidden_layers"])
    tensors = {}
    for file in sorted(source.glob("*.safetensors")):
        for tensor in list_tensors(file):
            if tensor.name.endswith("rotary_emb.inv_freq"):  # llama.cpp computes these
                continue
            name = names.get_name(tensor.name, try_suffixes=(".weight", ".bias"))
            if name is None:
                raise ValueError(f"its tensor {tensor.name} is not part of a Llama model")
            tensors[name] = tensor
    return tensors


def _write(
    writer: GGUFWriter,
    tensors: dict[str, StoredTensor],
    description: Description,
    on_progress: OnProgress,
) -> None:
    for name, tensor in tensors.items():
        if _is_quantized(tensor):
            shape = quant_shape_to_byte_shape(tensor.shape, _Q8)
            writer.add_tensor_info(name, shape, np.dtype(np.uint8), int(np.prod(shape)), _Q8)
        else:
            size = 4 * int(np.prod(tensor.shape))
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size)
    factors = description.rope_factors()
    if factors is not None:
        writer.add_tensor_info("rope_freqs.weight", factors.shape, factors.dtype, factors.nbytes)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()

    done, total = 0, sum(tensor.size for tensor in tensors.values())

    def advance(size: int) -> None:
        nonlocal done
        done += size
        on_progress(Progress("converting", done, total))

    advance(0)
    for name, tensor in tensors.items():
        rows = _converted(tensor, advance)
        if ".attn_q." in name or ".attn_k." in name:
            rows = _paired(rows, description.head_size)
        writer.write_tensor_data(rows)
    if factors is not None:
        writer.write_tensor_data(factors)


def _is_quantized(tensor: StoredTensor) -> bool:
    return len(tensor.shape) == 2 and tensor.shape[1] % _Q8_BLOCK == 0


def _converted(tensor: StoredTensor, advance: Callable[[int], None]) -> NDArray[Any]:
    if not _is_quantized(tensor):
        advance(tensor.size)
        return tensor.read_rows()
    result = np.empty(quant_shape_to_byte_shape(tensor.shape, _Q8), np.uint8)
    for start in range(0, len(result), _ROWS_AT_A_TIME):
        rows = tensor.read_rows(start, _ROWS_AT_A_TIME)
        result[start : start + len(rows)] = quantize(rows, _Q8)
        advance(tensor.size // len(result) * len(rows))
    return result


def _paired(rows: NDArray[Any], head_size: int) -> NDArray[Any]:
    """Transformers rotates a head's first half against its second; llama.cpp, neighbours."""
    halves = rows.reshape(-1, 2, head_size // 2, *rows.shape[1:])
    return halves.swapaxes(1, 2).reshape(rows.shape)
