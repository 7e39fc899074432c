#!/usr/bin/env python3
"""Tunes the OpenCL example beside Kernel Tuner, for the same time on the same device, and races the two winners.

It needs a Python that has kernel_tuner and pyopencl.
"""

import argparse
import os
import statistics
import time
import tomllib
from pathlib import Path
from typing import Any

import harness
import numpy as np

KERNEL_FILE = harness.ROOT / "resources" / "examples" / "opencl_gemm" / "opencl_gemm.toml"
KERNEL = tomllib.loads(KERNEL_FILE.read_text())
Config = dict[str, int]


def tune_there(knobs: dict[str, list[int]], **options: object) -> list[dict[str, Any]]:
    """The correct trials of a call of tune_kernel that says what the kernel file says."""
    import kernel_tuner

    m, n, k = (np.int32(argument["value"]) for argument in KERNEL["args"][3:])
    random = np.random.default_rng(0)
    a, b = (random.uniform(-1, 1, shape).astype(np.float32) for shape in [(m, k), (k, n)])
    trials, _ = kernel_tuner.tune_kernel(
        KERNEL["entry"],
        (KERNEL_FILE.parent / KERNEL["source"]).read_text(),
        (int(n), int(m)),
        [np.zeros((m, n), np.float32), a, b, m, n, k],
        knobs,
        lang="OpenCL",
        block_size_names=KERNEL["launch"]["block"],
        grid_div_x=["BLOCK_X", "TILE_X"],
        grid_div_y=["BLOCK_Y", "TILE_Y"],
        restrictions=KERNEL["constraints"],
        answer=[a @ b, *[None] * 5],
        atol=1e-3,
        quiet=True,
        **options,
    )
    return [trial for trial in trials if isinstance(trial["time"], float)]


def run_theirs(folder: Path, seconds: float, strategy: str) -> tuple[float, Config]:
    start = time.monotonic()
    trials = tune_there(
        KERNEL["knobs"],
        strategy=strategy,
        strategy_options={"time_limit": seconds, "max_fevals": 10**6},
        cache=str(folder / "cache.json"),
    )
    best = min(trials, key=lambda trial: trial["time"])
    return len(trials) / (time.monotonic() - start), {knob: best[knob] for knob in KERNEL["knobs"]}


def run_ours(folder: Path, seconds: float) -> tuple[float, Config]:
    study = folder / "tuned.tw"
    start = time.monotonic()
    (best,) = harness.cli("tune", KERNEL_FILE, "--study", study, "--time", f"{seconds:g}s", "--device", "opencl:0")
    elapsed = time.monotonic() - start
    return sum(trial["status"] == "ok" for trial in harness.cli("trials", "--study", study)) / elapsed, best["config"]


def race(winners: list[Config]) -> list[float]:
    """Kernel Tuner times both in turn, so that neither side's own clock decides."""

    def milliseconds(config: Config) -> float:
        (trial,) = tune_there({knob: [value] for knob, value in config.items()}, iterations=32)
        return float(statistics.median(trial["times"]))

    rounds = [[milliseconds(winner) for winner in winners] for _ in range(5)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", type=float, default=60, help="seconds for each side (default: 60)")
    parser.add_argument("--strategy", default="genetic_algorithm", help="Kernel Tuner's (default: %(default)s)")
    options = parser.parse_args()

    harness.build(*harness.PROGRAMS)
    folder = harness.emptied(harness.WORK / "beside_kernel_tuner")
    our_rate, our_winner = run_ours(folder, options.time)
    # Both sides start with nothing compiled.
    os.environ.update(POCL_CACHE_DIR=str(folder / "pocl"), PYOPENCL_NO_CACHE="1")
    their_rate, their_winner = run_theirs(folder, options.time, options.strategy)
    ours, theirs = race([our_winner, their_winner])

    print(f"**{our_rate / their_rate:.2f} times** Kernel Tuner's correct trials a second,", end=" ")
    print(f"and a winner **{theirs / ours:.2f} times** as fast. CPU: {harness.cpu_name()}.\n")
    harness.print_table(
        ["", "Trials a second", "Winner", "Its time"],
        [
            ["Tunewright", f"{our_rate:.2f}", our_winner, f"{ours:.3f} ms"],
            ["Kernel Tuner", f"{their_rate:.2f}", their_winner, f"{theirs:.3f} ms"],
        ],
    )


if __name__ == "__main__":
    main()
