"""Reads tensors from safetensors files, for the embedder and the converter.

The `safetensors` package cannot hand bfloat16 to numpy, and that is what models are published in.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


@dataclass(frozen=True)
class StoredTensor:
    """Where a tensor is in its file."""

    name: str
    shape: tuple[int, ...]
    dtype: str
    file: Path
    offset: int
    size: int  # in bytes

    def read_rows(self, start: int = 0, count: int | None = None) -> NDArray[np.float32]:
        """Read some rows, or all, as 32 bit floats."""
        if self.dtype not in _STORED_AS:
            raise ValueError(f"{self.name} is stored as {self.dtype}, not as 16 or 32 bit floats")
        stored = np.dtype(_STORED_AS[self.dtype])
        width = math.prod(self.shape[1:])
        count = min(count or self.shape[0], self.shape[0] - start)
        offset = self.offset + start * width * stored.itemsize
        values = np.fromfile(self.file, stored, count * width, offset=offset)
        if self.dtype == "BF16":  # the upper half of a float32
            values = (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32, copy=False).reshape(count, *self.shape[1:])


def list_tensors(file: Path) -> list[StoredTensor]:
    """Read a file's header, and none of its values."""
    with file.open("rb") as content:
        length = int.from_bytes(content.read(8), "little")
        if length > file.stat().st_size:
            raise ValueError(f"{file.name} is not a safetensors file")
        header = json.loads(content.read(length))
    header.pop("__metadata__", None)
    tensors = []
    for name, entry in header.items():
        start, end = entry["data_offsets"]
        shape = tuple(entry["shape"])
        tensors.append(
            StoredTensor(name, shape, entry["dtype"], file, 8 + length + start, end - start)
        )
    return tensors


def map_tensors(file: Path) -> dict[str, NDArray[np.float32]]:
    """Map a file's tensors of 32 bit floats, so that only the rows in use take memory."""
    content = np.asarray(np.memmap(file, mode="r"))
    mapped = {}
    for tensor in list_tensors(file):
        if tensor.dtype == "F32":
            values = content[tensor.offset : tensor.offset + tensor.size].view(np.float32)
            mapped[tensor.name] = np.require(values.reshape(tensor.shape), requirements="A")
    return mapped
