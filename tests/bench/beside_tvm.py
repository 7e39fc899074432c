#!/usr/bin/env python3
"""Compares a short Tunewright run with a long run of TVM's tuner, MetaSchedule, with its default settings.

Both kernels have one thread, and both tuners may use every core. The two results are checked and timed in one run.
"""

import argparse
import json
import os
import sys
import time
from pathlib import Path

import harness

SPECS = ["dense:m=128,n=768,k=768", "conv2d:h=56,w=56,ci=64,co=64,k=3,pad=1"]
# This TVM crashes with apache-tvm-ffi 0.1.16, which pip would choose.
TVM_PACKAGES = ["apache-tvm==0.27.0.post1", "apache-tvm-ffi==0.1.14.post0", "xgboost-cpu", "cloudpickle", "psutil"]


def python_with_tvm(environment: Path) -> Path:
    python = environment / "bin" / "python"
    if not python.exists():
        harness.progress(f"Installing TVM into {environment}")
        harness.run(sys.executable, "-m", "venv", environment)
    harness.run(python, "-m", "pip", "install", "--quiet", *TVM_PACKAGES)
    return python


def compare(spec: str, python: Path, options: argparse.Namespace) -> list[object]:
    folder = harness.emptied(options.work / harness.folder_name(spec))
    study = folder / "tuned.tw"
    start = time.monotonic()
    [best] = harness.cli("tune", spec, "--study", study, "--time", f"{options.time:g}s")
    our_seconds = time.monotonic() - start
    [task] = harness.cli("tasks", spec)["tasks"]

    harness.progress(f"TVM is tuning {spec}; its logs are in {folder}")
    budget = ["--time", options.tvm_time, "--batch", options.tvm_batch, "--compare", options.compare]
    harness.run(python, Path(__file__).with_name("tvm_side.py"), spec, harness.export(study), folder, *budget)
    result = json.loads((folder / "result.json").read_text())
    theirs, ours = result["seconds"]["tvm"], result["seconds"]["tunewright"]
    return [
        f"`{spec}`" + harness.indirect_mark(best["config"]),
        result["version"],
        f"{result['tuning_seconds']:.0f} s, {result['trials']} trials",
        f"{task['flop'] / theirs / 1e9:.1f}",
        f"{our_seconds:.1f} s, {len(harness.cli('trials', '--study', study))} trials",
        f"{task['flop'] / ours / 1e9:.1f}",
        f"{theirs / ours:.2f}x",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", default=SPECS, help="dense or conv2d operators without an epilogue")
    parser.add_argument("--time", type=float, default=10, help="seconds of our tuning (default: 10)")
    parser.add_argument("--tvm-time", type=float, default=300, help="seconds of TVM's, at least (default: 300)")
    parser.add_argument("--tvm-batch", type=int, default=64, help="TVM's trials in a batch (default: its own, 64)")
    parser.add_argument("--compare", type=float, default=5, help="seconds of timing (default: 5)")
    parser.add_argument("--venv", type=Path, default=harness.CACHE / "tvm", help="made if it is missing")
    parser.add_argument("--work", type=Path, default=harness.WORK / "tvm")
    options = parser.parse_args()

    harness.build(*harness.PROGRAMS)
    python = python_with_tvm(options.venv)
    os.environ |= {"TVM_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    rows = [compare(spec, python, options) for spec in options.specs]
    harness.print_table(["Operator", "TVM", "Its tuning", "Its GFLOPS", "Our tuning", "Our GFLOPS", "Ratio"], rows)
    print(f"{harness.INDIRECT_NOTE} CPU: {harness.cpu_name()}.")


if __name__ == "__main__":
    main()
