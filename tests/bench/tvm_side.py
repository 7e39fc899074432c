"""Tunes an operator with TVM's MetaSchedule, then checks and times the result in turn with a library of ours.

beside_tvm.py runs this in an environment that has TVM. It writes its figures to result.json in the work folder.
"""

import argparse
import ctypes
import json
import os
import platform
import sys
import time
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tvm
from numpy.typing import NDArray
from tvm import te, topi
from tvm.ir.utils import derived_object
from tvm.s_tir import meta_schedule as ms

Floats = NDArray[np.float32]
Run = Callable[[], object]


class Operator:
    """A dense layer or a convolution, from a spec with no epilogue."""

    def __init__(self, spec: str) -> None:
        kind, fields = spec.split(":")
        size = {key: int(value) for key, value in (field.split("=") for field in fields.split(","))}
        self.is_dense = kind == "dense"
        self.stride, self.pad = size.pop("stride", 1), size.pop("pad", 0)
        if size.keys() != {"dense": {"m", "n", "k"}, "conv2d": {"h", "w", "ci", "co", "k"}}.get(kind):
            raise SystemExit(f"{spec}: only a plain dense layer or convolution can be given to TVM here")
        if self.is_dense:
            shapes: list[tuple[int, ...]] = [(size["m"], size["k"]), (size["n"], size["k"])]
        else:
            shapes = [(1, size["h"], size["w"], size["ci"]), (size["co"], size["ci"], size["k"], size["k"])]
        random = np.random.default_rng(0)
        self.input, self.weights = (random.uniform(-1, 1, shape).astype(np.float32) for shape in shapes)

    def expected(self) -> NDArray[np.float64]:
        weights = self.weights.astype(np.float64)
        if self.is_dense:
            return self.input @ weights.T
        padded = np.pad(self.input, [(0, 0), (self.pad, self.pad), (self.pad, self.pad), (0, 0)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape[2:], axis=(1, 2))
        return np.tensordot(windows[:, :: self.stride, :: self.stride], weights, axes=([3, 4, 5], [1, 2, 3]))

    def tvm_weights(self) -> Floats:
        return self.weights if self.is_dense else np.ascontiguousarray(self.weights.transpose(2, 3, 1, 0))

    def tvm_function(self) -> Any:
        """TVM's own definition. Marking the weights as free of layout lets its tuner pack them ahead, as ours does."""
        x, w = te.placeholder(self.input.shape, name="x"), te.placeholder(self.tvm_weights().shape, name="w")
        y = topi.nn.dense(x, w) if self.is_dense else topi.nn.conv2d_nhwc(x, w, self.stride, self.pad, 1)
        return te.create_prim_func([x, w, y]).with_attr("layout_free_buffers", [1])


def skip_foreign_intrinsics() -> None:
    """The one departure from TVM's defaults, in its favour. For every batch its builders would spend about half a
    minute loading tensor intrinsics for GPUs and other CPUs, and often overrun their own timeout."""
    for name in ["cuda", "rocm", "hexagon", "riscv_cpu", "arm_cpu" if platform.machine() == "x86_64" else "x86"]:
        sys.modules[f"tvm.s_tir.tensor_intrin.{name}"] = types.ModuleType(name)


def tune(function: Any, target: Any, work: Path, seconds: float, batch: int) -> tuple[Any, float]:
    """TVM's budget is in trials, so a callback ends the search after the batch in which the time runs out."""
    skip_foreign_intrinsics()
    builder = ms.builder.LocalBuilder(max_workers=len(os.sched_getaffinity(0)), initializer=skip_foreign_intrinsics)
    start = time.monotonic()
    timed_out = False

    def end_if_late(*_: object) -> None:
        nonlocal timed_out
        timed_out = time.monotonic() - start >= seconds
        if timed_out:
            raise TimeoutError

    deadline = derived_object(type("Deadline", (ms.measure_callback.PyMeasureCallback,), {"apply": end_if_late}))
    callbacks = [*ms.MeasureCallback.create("default"), deadline()]
    try:
        ms.tune_tir(
            function, target, str(work), 10**6, num_trials_per_iter=batch, builder=builder, measure_callbacks=callbacks
        )
    except Exception:
        if not timed_out:
            raise
    return ms.database.JSONDatabase(work_dir=str(work)), time.monotonic() - start


def tvm_kernel(operator: Operator, schedule: Any, target: Any, shape: tuple[int, ...]) -> tuple[Run, Run]:
    """The call, and how to read its output. As in TVM's own timing, packing the weights is no part of the call."""
    weights = tvm.runtime.tensor(operator.tvm_weights())
    for instruction in schedule.trace.insts:
        if instruction.kind.name == "TransformLayout":
            weights = instruction.inputs[1].map_tensor(weights)
    module = tvm.s_tir.transform.RemoveWeightLayoutRewriteBlock(skip_tensor_rewrite=True)(schedule.mod)
    kernel = tvm.tirx.build(module, target=target)["main"]
    x, y = tvm.runtime.tensor(operator.input), tvm.runtime.tensor(np.full(shape, np.nan, np.float32))
    return lambda: kernel(x, weights, y), y.numpy


def aligned(count: int) -> Floats:
    block = np.full(count + 16, np.nan, np.float32)
    return block[-block.ctypes.data % 64 // 4 :][:count]


def our_kernel(operator: Operator, library: str, shape: tuple[int, ...]) -> tuple[Run, Run]:
    path, symbol = library.rsplit(":", 1)
    exported = ctypes.CDLL(path)

    def buffer_for(purpose: str) -> Floats:
        size = exported[f"{symbol}_{purpose}_bytes"]
        size.restype = ctypes.c_size_t
        return aligned(size() // 4 + 1)

    def list_of(array: Floats) -> Any:
        return (ctypes.c_void_p * 1)(array.ctypes.data)

    packed, scratch = buffer_for("packed"), buffer_for("scratch")
    x, y = aligned(operator.input.size), aligned(int(np.prod(shape)))
    x[:] = operator.input.ravel()
    exported[f"{symbol}_pack"](list_of(operator.weights), packed.ctypes)
    run, inputs, outputs = exported[f"{symbol}_run"], list_of(x), list_of(y)
    arguments = [inputs, outputs, packed.ctypes.data_as(ctypes.c_void_p), scratch.ctypes.data_as(ctypes.c_void_p), None]
    # The second function keeps x alive: `inputs` holds only its address.
    return lambda: run(*arguments), lambda _=x: y.reshape(shape)


def best_rounds(runs: dict[str, Run], seconds: float) -> dict[str, float]:
    """Seconds for one call. A round is a warm-up call and then at least 4 ms of calls."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    best = dict.fromkeys(runs, float("inf"))
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for name, run in runs.items():
            run()
            calls, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < 0.004:
                run()
                calls += 1
            best[name] = min(best[name], elapsed / calls)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec")
    parser.add_argument("library", help="our export, as PATH:SYMBOL")
    parser.add_argument("work", type=Path)
    parser.add_argument("--time", type=float, required=True)
    parser.add_argument("--batch", type=int, required=True)
    parser.add_argument("--compare", type=float, required=True)
    options = parser.parse_args()

    operator = Operator(options.spec)
    cpu = tvm.target.codegen.llvm_get_system_cpu()
    target = tvm.target.Target({"kind": "llvm", "mcpu": cpu, "num-cores": 1})
    function = operator.tvm_function()
    database, tuning_seconds = tune(function, target, options.work, options.time, options.batch)
    schedule = ms.tir_integration.compile_tir(database, function, target)
    if schedule is None:
        raise SystemExit(f"None of TVM's trials succeeded; see {options.work / 'logs'}")

    expected = operator.expected()
    kernels = {
        "tvm": tvm_kernel(operator, schedule, target, expected.shape),
        "tunewright": our_kernel(operator, options.library, expected.shape),
    }
    for name, (run, output) in kernels.items():
        run()
        if not np.abs(np.asarray(output()) - expected).max() <= 1e-4 * np.abs(expected).max():
            raise SystemExit(f"The output of {name} is wrong")
    result = {
        "seconds": best_rounds({name: run for name, (run, _) in kernels.items()}, options.compare),
        "version": f"{tvm.__version__}, -mcpu={cpu}",
        "tuning_seconds": tuning_seconds,
        "trials": len(database.get_all_tuning_records()),
    }
    (options.work / "result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main()
