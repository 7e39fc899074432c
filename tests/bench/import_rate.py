#!/usr/bin/env python3
"""Times the import of a large AutoTVM log, beside a loop in which Python's json module only parses it."""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import harness

TASKS = 20


def write_log(path: Path, lines: int) -> None:
    """Records as TVM writes them for conv2d on x86, each with a config and times of its own; a tenth have failed."""
    draw = random.Random(0)
    with path.open("w") as log:
        for index in range(lines):
            channels = 16 * (1 + index * TASKS // lines)
            tiles = [1 << draw.randrange(7) for _ in range(3)]
            cost = draw.uniform(1e-4, 1e-2)
            result = "[1000000000.0], 4" if draw.random() < 0.1 else f"[{cost}, {cost * 1.01}, {cost * 1.02}], 0"
            log.write(
                f'{{"input": ["llvm -keys=cpu -mcpu=core-avx2", "conv2d_NCHWc.x86", [["TENSOR", [1, {channels}, 28, '
                f'28], "float32"], ["TENSOR", [128, {channels}, 3, 3], "float32"], [1, 1], [1, 1, 1, 1], [1, 1], '
                f'"NCHW", "NCHW", "float32"], {{}}], "config": {{"index": {index}, "code_hash": null, "entity": '
                f'[["tile_ic", "sp", [-1, {tiles[0]}]], ["tile_oc", "sp", [-1, {tiles[1]}]], ["tile_ow", "sp", '
                f'[-1, {tiles[2]}]], ["unroll_kw", "ot", true]]}}, "result": [{result}, {1 + cost}, '
                f'{1677368113 + index + cost}], "version": 0.2, "tvm_version": "0.10.0"}}\n'
            )


def timed_import(log: Path, study: Path) -> tuple[float, float, int]:
    """Its seconds, its peak megabytes, and how many records it added."""
    start = time.monotonic()
    command = [harness.BUILD / "bin" / "tunewright-cli", "import", log, "--study", study, "--json"]
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"The import failed: {output.decode()}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.monotonic() - start, megabytes, json.loads(output)["added"]


def python_seconds(log: Path) -> float:
    start = time.monotonic()
    with log.open() as lines:
        for line in lines:
            json.loads(line)
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--work", type=Path, default=harness.WORK / "import-rate", help="it is emptied first")
    options = parser.parse_args()
    harness.build("tunewright-cli")
    folder = harness.emptied(options.work)
    log = folder / "large.log"
    write_log(log, options.lines)
    peer = python_seconds(log)
    rows = []
    for name in ["Into a new study", "The same file again"]:
        seconds, megabytes, added = timed_import(log, folder / "large.tw")
        rows.append([name, added, f"{seconds:.1f}", f"{megabytes:.0f}", f"{seconds / peer:.2f}"])
    print(f"{options.lines} lines, {log.stat().st_size / 1e6:.0f} MB, on {harness.cpu_name()}\n")
    harness.print_table(["Import", "Added", "Seconds", "Peak MB", "Over Python's parsing alone"], rows)
    harness.emptied(folder)


if __name__ == "__main__":
    main()
