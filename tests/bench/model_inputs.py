"""Inputs for a model: samples from a file, or seeded ones whose names tell what they hold."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Tensors = dict[str, NDArray[Any]]


def inputs_at(shapes: Mapping[str, Sequence[int | str]], sizes: Mapping[str, int], words: int = 50) -> Tensors:
    """Ids, a mask, bytes, or else float32."""
    random = np.random.default_rng(0)
    tensors: Tensors = {}
    for name, declared in shapes.items():
        shape = [sizes[size] if isinstance(size, str) else size for size in declared]
        if name.endswith("_ids"):
            tensors[name] = random.integers(0, 2 if "type" in name else words, shape)
        elif name.endswith("_mask"):
            # Each later sample is shorter by one, and padded.
            tensors[name] = (np.arange(shape[1]) < np.maximum(shape[1] - np.arange(shape[0])[:, None], 1)).astype("i8")
        elif name.endswith("_bytes"):
            tensors[name] = random.integers(0, 256, shape, np.uint8)
        else:
            tensors[name] = random.standard_normal(shape, np.float32)
    return tensors


def samples_in(file: Path) -> list[Tensors]:
    """Each array has an input's name, and the shape [samples, the input's whole shape]."""
    arrays = dict(np.load(file))
    return [dict(zip(arrays, sample, strict=True)) for sample in zip(*arrays.values(), strict=True)]
