"""Seeded inputs for a model, whose names tell what they hold: ids, a mask, bytes, or else float32."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Tensors = dict[str, NDArray[Any]]


def inputs_at(shapes: Mapping[str, Sequence[int | str]], sizes: Mapping[str, int], words: int = 50) -> Tensors:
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
