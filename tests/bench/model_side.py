#!/usr/bin/env python3
"""One side of whole_model.py, in a process of its own so that its memory can be told apart.

It runs the model once and saves the outputs. Each line on standard input then gives a number of seconds; the answer is
a line of JSON with the time of every call made in them, and the memory used so far.
"""

import argparse
import ctypes
import json
import re
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from model_inputs import Tensors
from numpy.typing import NDArray

List = Sequence[NDArray[Any]]
Call = Callable[[], List]
WARM_UP_CALLS = 2


def memory(kind: str) -> int:
    [kilobytes] = re.findall(rf"{kind}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(kilobytes) * 1024


def with_onnxruntime(model: Path, threads: int, inputs: Tensors, optimised: bool) -> Call:
    import onnxruntime

    settings = onnxruntime.SessionOptions()
    levels = onnxruntime.GraphOptimizationLevel
    settings.graph_optimization_level = levels.ORT_ENABLE_ALL if optimised else levels.ORT_DISABLE_ALL
    settings.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model, settings, providers=["CPUExecutionProvider"])
    return lambda: session.run(None, inputs)


def with_openvino(source: Path, threads: int, inputs: Tensors, fixed: bool) -> Call:
    import openvino

    core = openvino.Core()
    model = core.read_model(source)
    if fixed:
        model.reshape({name: list(tensor.shape) for name, tensor in inputs.items()})
    # Left to itself, it lowers float32 to bfloat16 where the CPU has that.
    settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32"}
    compiled = core.compile_model(model, "CPU", settings)
    if compiled.get_property("INFERENCE_NUM_THREADS") < threads:
        # The latency hint leaves out the second thread of each core.
        compiled = core.compile_model(model, "CPU", settings | {"ENABLE_HYPER_THREADING": True})
    request = compiled.create_infer_request()
    return lambda: request.infer(inputs, share_inputs=True, share_outputs=True).to_tuple()


def aligned(size: int) -> NDArray[np.uint8]:
    block = np.empty(size + 64, np.uint8)
    return block[-block.ctypes.data % 64 :][:size]


def with_export(folder: Path, threads: int, inputs: List, outputs: List, sizes: Sequence[int] = ()) -> tuple[Call, int]:
    library = ctypes.CDLL(str(folder / "lib" / "libnet.so"))
    library.net_scratch_bytes.restype = library.net_packed_bytes.restype = ctypes.c_size_t
    weights, scratch = aligned(library.net_packed_bytes()), aligned(library.net_scratch_bytes())
    with (folder / "net.weights").open("rb", buffering=0) as file:
        file.readinto(weights.data)
    pools = ctypes.CDLL(str(folder / "pool.so"))
    pools.create_pool.restype = ctypes.c_void_p
    pool = ctypes.c_void_p(pools.create_pool(threads) if threads > 1 else None)
    tables = [(ctypes.c_void_p * len(group))(*(one.ctypes.data for one in group)) for group in (inputs, outputs)]
    first = [(ctypes.c_int64 * len(sizes))(*sizes)] if sizes else []
    function = library["net_run_sized" if sizes else "net_run"]

    def call() -> List:
        function(*first, *tables, weights.ctypes, scratch.ctypes, pool)
        return outputs

    return call, scratch.size


def time_calls(call: Call, seconds: float) -> list[float]:
    for _ in range(WARM_UP_CALLS if seconds else 0):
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
    parser.add_argument("inputs", type=Path, help="an .npz file, in the model's order")
    parser.add_argument("outputs", type=Path)
    parser.add_argument("sizes", type=int, nargs="*", help="the sizes that the export leaves open")
    parser.add_argument("--peer", choices=["onnxruntime", "unoptimised", "openvino"], default="onnxruntime")
    parser.add_argument("--like", type=Path, help="for an export: tensors like its outputs")
    options = parser.parse_args()

    inputs = dict(np.load(options.inputs))
    at_rest = memory("VmRSS")
    facts: dict[str, object] = {}
    if options.source.is_dir():
        outputs = [np.full_like(tensor, -1) for tensor in np.load(options.like).values()]
        given = list(inputs.values())
        call, facts["scratch"] = with_export(options.source, options.threads, given, outputs, options.sizes)
    elif options.peer == "openvino":
        call = with_openvino(options.source, options.threads, inputs, fixed=not options.sizes)
    else:
        call = with_onnxruntime(options.source, options.threads, inputs, optimised=options.peer != "unoptimised")
    np.savez(options.outputs, *call())
    for line in sys.stdin:
        times = time_calls(call, float(line))
        used = {"peak": memory("VmHWM") - at_rest, "resident": memory("VmRSS") - at_rest}
        print(json.dumps({"times": times, **used, **facts}), flush=True)


if __name__ == "__main__":
    main()
