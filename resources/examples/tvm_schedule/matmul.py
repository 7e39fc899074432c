"""A matrix product in TVM, whose schedule is made from the config. It needs `pip install apache-tvm`."""

from typing import Any

import numpy as np
import tvm
from tvm import s_tir, te, topi

N = 512
A, B = (np.random.default_rng(seed).random((N, N), dtype=np.float32) for seed in (1, 2))
TARGET = tvm.target.Target({"kind": "llvm", "mcpu": tvm.target.codegen.llvm_get_system_cpu()})


def measure(config: dict[str, Any]) -> float:
    a, b = te.placeholder((N, N)), te.placeholder((N, N))
    schedule = s_tir.Schedule(te.create_prim_func([a, b, topi.matmul(a, b)]))
    block = schedule.get_sblock("T_matmul")
    i, j, k = schedule.get_loops(block)
    i0, i1 = schedule.split(i, [None, config["ROWS"]], disable_predication=not config["GUARD"])
    j0, j1 = schedule.split(j, [None, config["COLUMNS"]])
    k0, k1 = schedule.split(k, [None, config["DEPTH"]])
    schedule.reorder(j0, i0, k0, k1, i1, j1)
    schedule.unroll(k1)
    schedule.unroll(i1)
    schedule.vectorize(j1)
    schedule.decompose_reduction(block, k0)
    kernel = tvm.compile(schedule.mod, TARGET).jit()

    tensors = [tvm.runtime.tensor(array) for array in (A, B, np.zeros_like(A))]
    seconds = kernel.time_evaluator("main", tvm.cpu(), number=3)(*tensors).median
    assert np.allclose(tensors[2].numpy(), A @ B, rtol=1e-4)
    return float(2e-9 * N**3 / seconds)
