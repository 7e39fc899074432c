#!/usr/bin/env python3
"""Tunes and exports whole models, then checks and times each beside ONNX Runtime at full optimisation.

The two take turns, and the one that waits is frozen, so that its spinning threads take nothing from the other.
It needs numpy, onnx and onnxruntime. With --rounds 0 nothing is tuned or timed, and only the outputs are compared.
"""

import argparse
import json
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import harness
import numpy as np
import onnx
import onnxruntime
from model_inputs import inputs_at

MODELS = [harness.CACHE / "models" / f"{name}.onnx" for name in ("resnet18", "arcface34", "resnet50", "mobilenetv2")]
TURN_SECONDS = 0.25


class Side:
    def __init__(self, *arguments: object) -> None:
        command = [sys.executable, str(Path(__file__).with_name("model_side.py")), *map(str, arguments)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.facts: dict[str, Any] = {}
        self.take_turn(0)

    def take_turn(self, seconds: float = TURN_SECONDS) -> float:
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        print(seconds, file=self.process.stdin, flush=True)
        self.facts = json.loads(self.process.stdout.readline() or sys.exit("A side has failed."))
        self.process.send_signal(signal.SIGSTOP)
        return float(median(self.facts["times"] or [0]))

    def __enter__(self) -> "Side":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()


def input_shapes(model: Path) -> dict[str, list[int | str]]:
    graph = onnx.load(model, load_external_data=False).graph
    weights = {tensor.name for tensor in graph.initializer}
    inputs = (tensor for tensor in graph.input if tensor.name not in weights)
    return {one.name: [size.dim_param or size.dim_value for size in one.type.tensor_type.shape.dim] for one in inputs}


def tuned_export(model: Path, threads: int, dims: list[str], options: argparse.Namespace) -> tuple[Path, float | None]:
    """The export's folder, and the model's time as the study estimates it."""
    folder = options.work.resolve() / f"{model.stem}_{threads}"
    study, export = folder / "tuned.tw", folder / "export"
    shape = ["--threads", str(threads), *(word for dim in dims for word in ("--dim", dim))]
    if not (options.reuse and study.exists()):
        harness.emptied(folder)
        harness.progress(f"Tuning {model.name} for {threads} thread(s)")
        budget = ["--time", f"{options.time:g}s"] if options.time else ["--trials-per-task", "1"]
        harness.cli("tune", model, "--study", study, *shape, *(budget if options.rounds else ["--trials", "1"]))
    harness.cli("export", "--study", study, "--format", "model", "--name", "net", "--out", export)
    harness.build_pool(export)
    has_estimate = options.rounds and not any(".." in dim for dim in dims)
    return export, harness.cli("evaluate", "--study", study)["estimated_seconds"] if has_estimate else None


def error_between(found: Path, expected: Path) -> float:
    """The largest over the outputs, each as a fraction of its own largest value."""
    pairs = zip(np.load(found).values(), np.load(expected).values(), strict=True)
    return float(np.max([np.abs(ours - theirs).max() / np.abs(theirs).max() for ours, theirs in pairs]))


def compare(model: Path, threads: int, options: argparse.Namespace) -> Iterator[list[object]]:
    shapes = input_shapes(model)
    names = {size for shape in shapes.values() for size in shape}
    dims = {name: size for name, _, size in (dim.rpartition("=") for dim in options.dim) if name in names}
    export, estimate = tuned_export(model, threads, [f"{name}={size}" for name, size in dims.items()], options)
    opened = sorted(name for name, size in dims.items() if ".." in size)
    given, expected, found = (export.with_name(f"{name}.npz") for name in ("inputs", "expected", "found"))
    for call in options.at if opened else [""]:
        sizes = {name: int(size) for name, size in dims.items() if name not in opened}
        sizes |= {name: int(size) for name, _, size in (part.partition("=") for part in call.split(",") if part)}
        tensors: dict[str, Any] = inputs_at(shapes, sizes)
        np.savez(given, **tensors)
        with (
            Side(model, threads, given, expected) as peer,
            Side(export, threads, given, found, *(sizes[name] for name in opened), "--like", expected) as ours,
        ):
            rounds = [(peer.take_turn(), ours.take_turn()) for _ in range(options.rounds)]
        error = error_between(found, expected)
        times = ["", "", "", ""]
        if rounds:
            peer_seconds, our_seconds = map(median, zip(*rounds, strict=True))
            low, ratio, high = quantiles([theirs / mine for theirs, mine in rounds])
            times = [f"{peer_seconds * 1e3:.2f}", f"{our_seconds * 1e3:.2f}", f"{ratio:.2f}x ({low:.2f} to {high:.2f})"]
            times.append(f"{estimate / our_seconds - 1:+.0%}" if estimate else "")
        yield [
            " ".join([model.stem, *(f"{name}={sizes[name]}" for name in opened)]),
            threads,
            *times,
            f"{error:.1e}" + ("" if error <= 1e-4 else " WRONG"),
            f"{ours.facts['scratch'] / 1e6:.1f}",
            *(f"{side.facts['peak'] / 1e6:.0f} / {side.facts['resident'] / 1e6:.0f}" for side in (peer, ours)),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, default=MODELS, help="default: those of make_models.py")
    parser.add_argument("--time", type=float, default=300, help="seconds of tuning; 0 for none (default: 300)")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--dim", action="append", default=[], help="as for tune, for each model that has that size")
    parser.add_argument("--at", nargs="+", default=[], metavar="NAME=SIZE,...", help="the calls, where sizes are open")
    parser.add_argument("--rounds", type=int, default=20, help="turns of each side (default: 20)")
    parser.add_argument("--work", type=Path, default=harness.WORK / "whole_model")
    parser.add_argument("--reuse", action="store_true", help="keep the studies that the work folder holds")
    options = parser.parse_args()
    for model in options.models:
        if not model.exists():
            parser.error(f"{model} is missing. Name a model, or run make_models.py.")

    harness.build(*harness.PROGRAMS)
    header = ["Model", "Threads", "Its ms", "Our ms", "Ratio (quartiles)", "Estimate", "Error", "Scratch, MB"]
    harness.print_table(
        [*header, "Its MB, peak / running", "Our MB, peak / running"],
        (row for model in options.models for threads in options.threads for row in compare(model, threads, options)),
    )
    print(f"ONNX Runtime {onnxruntime.__version__}. CPU: {harness.cpu_name()}.")


if __name__ == "__main__":
    main()
