#!/usr/bin/env python3
"""Exports in mid-run while another process loads the timing core in bursts, and sees how good the export is.

The tuner and the load share one core, so the runner has none to flee to. Even runs are paused for the export, and odd
ones go on. Afterwards, on the idle machine, this script times the export in turn with every trial that had finished
when it was asked for. The kernel is a matrix product whose configs differ tenfold.
"""

import argparse
import ctypes
import itertools
import multiprocessing
import os
import random
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import harness

# Calls shorter and longer than a time slice, whose samples a burst spoils in different ways.
SIDES = [192, 384, 576]
CORE = {max(os.sched_getaffinity(0))}

SOURCE = """
void product(float* restrict c, const float* restrict a, const float* restrict b) {
    for (int row = 0; row < SIDE; row += ROWS)
        for (int column = 0; column < SIDE; column += COLUMNS) {
            float sums[ROWS][COLUMNS] = {0};
            for (int k = 0; k < SIDE; ++k)
#pragma GCC unroll 8
                for (int i = 0; i < ROWS; ++i)
                    for (int j = 0; j < COLUMNS; ++j)
                        sums[i][j] += a[(row + i) * SIDE + k] * b[k * SIDE + column + j];
            for (int i = 0; i < ROWS; ++i)
                for (int j = 0; j < COLUMNS; ++j)
                    c[(row + i) * SIDE + column + j] = sums[i][j];
        }
}
"""


def write_kernel(folder: Path, side: int) -> Path:
    (folder / "product.c").write_text(f"#define SIDE {side}\n{SOURCE}")
    lines = ['source = "product.c"', 'entry = "product"', "[knobs]"]
    lines += ["ROWS = [1, 2, 3, 4, 6, 8, 12, 16, 24]", "COLUMNS = [8, 2, 3, 4, 6, 12, 16, 24, 32, 48, 64, 96, 192]"]
    for name, role in [("c", "output"), ("a", "input"), ("b", "input")]:
        lines += ["[[args]]", f'name = "{name}"', 'type = "f32"', f"size = {side * side}", f'role = "{role}"']
    (folder / "product.toml").write_text("\n".join(lines))
    return folder / "product.toml"


def load_in_bursts(seed: int) -> None:
    os.sched_setaffinity(0, CORE)
    lengths = random.Random(seed)
    while True:
        end = time.monotonic() + lengths.uniform(0.02, 0.4)
        while time.monotonic() < end:
            pass
        time.sleep(lengths.uniform(0.02, 0.4))


def trial_count(study: Path) -> int:
    if not study.exists():
        return 0
    with closing(sqlite3.connect(f"file:{study}?mode=ro", uri=True)) as database:
        return int(database.execute("SELECT count(*) FROM trials").fetchone()[0])


def export_in_mid_run(workload: Path, study: Path, seed: int) -> tuple[Path, int]:
    """The library, and the number of trials that it had to choose from."""
    load = multiprocessing.Process(target=load_in_bursts, args=[seed], daemon=True)
    load.start()
    command = ["taskset", "-c", max(CORE), harness.BUILD / "bin" / "tunewright-cli", "tune", workload, "--study", study]
    command += ["--trials", 110, "--seed", seed, "--tuner", "auto" if seed % 4 < 2 else "random"]
    tuner = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wanted = random.Random(seed).randint(20, 45)
    while trial_count(study) < wanted:
        time.sleep(0.01)
    if seed % 2 == 0:
        harness.cli("control", "--study", study, "pause")
        while harness.cli("control", "--study", study, "status")["progress"]["activity"] != "paused":
            time.sleep(0.05)
    trials = trial_count(study)
    library = Path(harness.export(study).rpartition(":")[0])
    tuner.terminate()
    tuner.wait()
    load.kill()
    load.join()
    return library, trials


def least_seconds(libraries: dict[int, Path], side: int) -> dict[int, float]:
    storage = [(ctypes.c_float * (side * side + 16))() for _ in range(3)]
    buffers = [ctypes.c_void_p(-(-ctypes.addressof(array) // 64) * 64) for array in storage]
    for array in storage:
        array[:] = [1.0] * len(array)
    kernels = {trial: ctypes.CDLL(str(path)).product for trial, path in libraries.items()}
    least = dict.fromkeys(kernels, float("inf"))
    # For long enough that each meets the host at its calmest.
    end = time.monotonic() + 4
    for turn in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
        for trial, kernel in kernels.items():
            if turn < 3 or trial == 0 or least[trial] < 2 * min(least.values()):
                start = time.perf_counter()
                kernel(*buffers)
                least[trial] = min(least[trial], time.perf_counter() - start)
    return least


def measure(seed: int) -> tuple[list[object], float]:
    side = SIDES[seed % len(SIDES)]
    study = harness.emptied(harness.WORK / "mid_run" / str(seed)) / "tuned.tw"
    library, count = export_in_mid_run(write_kernel(study.parent, side), study, seed)
    trials = [trial for trial in harness.cli("trials", "--study", study)[:count] if trial["status"] == "ok"]
    seconds = least_seconds({0: library, **{trial["id"]: study.parent / trial["module"] for trial in trials}}, side)
    exported = seconds.pop(0)
    fastest = min(seconds.values())
    excess = exported / fastest - 1
    return [seed, side, count, f"{fastest * 1e3:.3f}", f"{seconds[1] / fastest - 1:+.0%}", f"{excess:+.1%}"], excess


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    options = parser.parse_args()

    harness.build(*harness.PROGRAMS)
    results = [measure(seed) for seed in range(options.runs)]
    header = ["Run", "Side", "Trials", "Fastest, ms", "Baseline over it", "Export over it"]
    harness.print_table(header, [row for row, _ in results])
    close = sum(excess <= 0.15 for _, excess in results)
    print(f"Within 15% of the fastest trial: {close} of {options.runs}. CPU: {harness.cpu_name()}.")


if __name__ == "__main__":
    main()
