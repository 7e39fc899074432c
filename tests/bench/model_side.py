#!/usr/bin/env python3
"""One side of whole_model.py, in a process of its own so that its memory can be told apart.

It runs the model once and saves the output. Each line on standard input then gives a number of seconds; the answer is
a line of JSON with the time of every call made in them, and the memory used so far.
"""

import argparse
import ctypes
import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Tensor = NDArray[np.float32]
WARM_UP_CALLS = 2


def memory(kind: str) -> int:
    [kilobytes] = re.findall(rf"{kind}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(kilobytes) * 1024


def with_onnxruntime(model: Path, threads: int, image: Tensor) -> Callable[[], Tensor]:
    import onnxruntime

    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    settings.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model, settings, providers=["CPUExecutionProvider"])
    inputs = {session.get_inputs()[0].name: image}
    return lambda: session.run(None, inputs)[0]


def aligned(size: int) -> NDArray[np.uint8]:
    block = np.empty(size + 64, np.uint8)
    return block[-block.ctypes.data % 64 :][:size]


def with_export(folder: Path, threads: int, image: Tensor, output: Tensor) -> tuple[Callable[[], Tensor], int]:
    library = ctypes.CDLL(str(folder / "lib" / "libnet.so"))
    library.net_scratch_bytes.restype = library.net_packed_bytes.restype = ctypes.c_size_t
    weights, scratch = aligned(library.net_packed_bytes()), aligned(library.net_scratch_bytes())
    with (folder / "net.weights").open("rb", buffering=0) as file:
        file.readinto(weights.data)
    pools = ctypes.CDLL(str(folder / "pool.so"))
    pools.create_pool.restype = ctypes.c_void_p
    pool = ctypes.c_void_p(pools.create_pool(threads) if threads > 1 else None)
    inputs, outputs = ((ctypes.c_void_p * 1)(tensor.ctypes.data) for tensor in (image, output))

    def call() -> Tensor:
        library.net_run(inputs, outputs, weights.ctypes, scratch.ctypes, pool)
        return output

    return call, scratch.size


def time_calls(call: Callable[[], Tensor], seconds: float) -> list[float]:
    for _ in range(WARM_UP_CALLS):
        call()
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="an ONNX file, or the folder of an export named net")
    parser.add_argument("threads", type=int)
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--like", type=Path, help="for an export: a tensor of the output's shape")
    options = parser.parse_args()

    image = np.load(options.input)
    at_rest = memory("VmRSS")
    facts: dict[str, object] = {}
    if options.source.is_dir():
        output = np.full_like(np.load(options.like), np.nan)
        call, facts["scratch"] = with_export(options.source, options.threads, image, output)
    else:
        call = with_onnxruntime(options.source, options.threads, image)
    np.save(options.output, call())
    for line in sys.stdin:
        times = time_calls(call, float(line))
        used = {"peak": memory("VmHWM") - at_rest, "resident": memory("VmRSS") - at_rest}
        print(json.dumps({"times": times, **used, **facts}), flush=True)


if __name__ == "__main__":
    main()
