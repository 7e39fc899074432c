#!/usr/bin/env python3
"""Runs Kernel Tuner or TVM's MetaSchedule for a few trials, to give Tunewright a real file to follow.

It needs a Python that has the tuner; tests/actions/import/test_ui_importing.cpp starts it.
"""

import argparse
import os
from pathlib import Path

import numpy as np

# With `broken` set, it does not compile, in one of the ways that Kernel Tuner records and survives.
SUM_KERNEL = """
#include <time.h>
#if broken
#error uses too much shared data
#endif
float total(float* out, float* in, int n) {
    clock_t start = clock();
    float sums[lanes] = {0};
    for (int repeat = 0; repeat < 20; ++repeat)
        for (int i = 0; i < n; i += lanes * stride)
            for (int lane = 0; lane < lanes; ++lane) sums[lane] += in[i + lane];
    for (int lane = 0; lane < lanes; ++lane) out[0] += sums[lane];
    return 1e-3f + 1e3f * (clock() - start) / CLOCKS_PER_SEC;
}
"""


def run_kernel_tuner(folder: Path, trials: int) -> None:
    import kernel_tuner

    size = 1 << 16
    arguments = [np.zeros(1, np.float32), np.ones(size, np.float32), np.int32(size)]
    knobs = {"lanes": [1, 2, 4, 8, 16, 32], "stride": [1, 2, 4, 8], "broken": [0, 1]}
    kernel_tuner.tune_kernel(
        "total",
        SUM_KERNEL,
        size,
        arguments,
        knobs,
        restrictions=["broken == 0 or lanes == 32"],
        lang="C",
        compiler_options=["-O2"],
        cache=str(folder / "cache.json"),
        strategy="random_sample",
        strategy_options={"max_fevals": trials},
        quiet=True,
    )


def run_tvm(folder: Path, trials: int) -> None:
    import tvm
    from tvm import te, topi
    from tvm.s_tir import meta_schedule as ms
    from tvm_side import skip_foreign_intrinsics

    # TVM's builders are other processes, which must find that function too.
    os.environ["PYTHONPATH"] = str(Path(__file__).parent)
    skip_foreign_intrinsics()
    data, weight = te.placeholder((64, 128), name="data"), te.placeholder((96, 128), name="weight")
    function = te.create_prim_func([data, weight, topi.nn.dense(data, weight)])
    ms.tune_tir(
        function,
        tvm.target.Target({"kind": "llvm", "num-cores": 1}),
        str(folder),
        trials,
        num_trials_per_iter=max(1, trials // 3),
        builder=ms.builder.LocalBuilder(max_workers=1, timeout_sec=300, initializer=skip_foreign_intrinsics),
        runner=ms.runner.LocalRunner(timeout_sec=300),
        cost_model="random",
        strategy="replay-trace",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tuner", choices=["kernel_tuner", "tvm"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=24)
    options = parser.parse_args()
    (run_tvm if options.tuner == "tvm" else run_kernel_tuner)(options.folder, options.trials)


if __name__ == "__main__":
    main()
