#!/usr/bin/env python3
"""Times a model as this build exports it, beside the export of another build, with the same configs on one thread.

The other build tunes, so it must be the older one. It needs numpy. A model has one input and one output.
"""

import argparse
import shutil
from pathlib import Path
from statistics import median, quantiles

import harness
import model_side
import numpy as np
from numpy.typing import NDArray

TURN_SECONDS = 0.04
# Where a buffer happens to lie in memory is worth a percent or so, for as long as it lives.
TURNS_PER_LOAD = 10


def exported(cli: Path, study: Path, folder: Path) -> Path:
    copy = shutil.copy(study, harness.emptied(folder))
    harness.run(cli, "export", "--study", copy, "--format", "model", "--name", "net", "--out", folder / "export")
    harness.build_pool(folder / "export")
    return folder / "export"


def compare(exports: list[Path], image: NDArray[np.float32], options: argparse.Namespace) -> list[str]:
    outputs = [np.empty(options.output_size, np.float32) for _ in exports]
    turns: list[tuple[float, float]] = []
    for load in range(options.loads):
        order = (0, 1) if load % 2 else (1, 0)
        calls = {side: model_side.with_export(exports[side], 1, [image], [outputs[side]])[0] for side in order}
        for _ in range(TURNS_PER_LOAD):
            seconds = {side: min(model_side.time_calls(calls[side], TURN_SECONDS)) for side in order}
            turns.append((seconds[0], seconds[1]))
    low, ratio, high = (value - 1 for value in quantiles([ours / theirs for theirs, ours in turns]))
    return [
        *(f"{median(side) * 1e3:.2f}" for side in zip(*turns, strict=True)),
        f"{ratio:+.1%} ({low:+.1%} to {high:+.1%})",
        f"{np.abs(outputs[1] - outputs[0]).max() / np.abs(outputs[0]).max():.1e}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other build's tunewright-cli")
    parser.add_argument("model", type=Path)
    parser.add_argument("inputs", nargs="+", type=Path, help=".npy files of the model's input")
    parser.add_argument("--output-size", type=int, default=1000, help="floats in the model's output (default: 1000)")
    parser.add_argument("--cli", type=Path, default=harness.BUILD / "bin" / "tunewright-cli")
    parser.add_argument("--target", help="default: the best that the processor runs")
    parser.add_argument("--time", type=float, default=0, help="seconds of tuning (default: 0, for the baselines)")
    parser.add_argument("--loads", type=int, default=10, help="of both exports, ten turns each (default: 10)")
    parser.add_argument("--work", type=Path, default=harness.WORK / "beside_build")
    options = parser.parse_args()

    work = harness.emptied(options.work)
    budget = ["--time", f"{options.time:g}s"] if options.time else ["--trials-per-task", "1"]
    target = ["--target", options.target] if options.target else []
    harness.run(options.other, "tune", options.model, "--study", work / "tuned.tw", *budget, *target)
    exports = [
        exported(cli, work / "tuned.tw", work / name) for cli, name in [(options.other, "other"), (options.cli, "ours")]
    ]
    harness.print_table(
        ["Input", "Its ms", "Our ms", "Our extra time (quartiles)", "Difference of outputs"],
        [[path.stem, *compare(exports, np.load(path), options)] for path in options.inputs],
    )
    print(f"CPU: {harness.cpu_name()}.")


if __name__ == "__main__":
    main()
