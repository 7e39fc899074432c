#!/usr/bin/env python3
"""Tunes and exports whole models, then checks and times each beside ONNX Runtime at full optimisation.

The two take turns, and the one that waits is frozen, so that its spinning threads take nothing from the other.
It needs numpy and onnxruntime. A model has one input, of a fixed shape; its first output is compared.
"""

import argparse
import json
import signal
import subprocess
import sys
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import harness
import numpy as np
import onnxruntime

MODELS = [harness.CACHE / "models" / f"{name}.onnx" for name in ("resnet18", "arcface34", "resnet50", "mobilenetv2")]
TURN_SECONDS = 0.25


class Side:
    def __init__(self, *arguments: object) -> None:
        command = [sys.executable, str(Path(__file__).with_name("model_side.py")), *map(str, arguments)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.facts: dict[str, Any] = {}
        self.take_turn()

    def take_turn(self) -> float:
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        print(TURN_SECONDS, file=self.process.stdin, flush=True)
        self.facts = json.loads(self.process.stdout.readline() or sys.exit("A side has failed."))
        self.process.send_signal(signal.SIGSTOP)
        return float(median(self.facts["times"]))

    def __enter__(self) -> "Side":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()


def tuned_export(model: Path, threads: int, folder: Path, options: argparse.Namespace) -> tuple[Path, float]:
    """The export's folder, and the model's time as the study estimates it."""
    study, export = folder / "tuned.tw", folder / "export"
    if not (options.reuse and study.exists()):
        harness.progress(f"Tuning {model.name} for {threads} thread(s)")
        harness.emptied(folder)
        budget = ["--time", f"{options.time:g}s"] if options.time else ["--trials-per-task", "1"]
        harness.cli("tune", model, "--study", study, "--threads", threads, *budget)
    harness.cli("export", "--study", study, "--format", "model", "--name", "net", "--out", export)
    harness.build_pool(export)
    return export, harness.cli("evaluate", "--study", study)["estimated_seconds"]


def compare(model: Path, threads: int, options: argparse.Namespace) -> list[object]:
    folder = options.work.resolve() / f"{model.stem}_{threads}"
    export, estimate = tuned_export(model, threads, folder, options)
    image, expected, found = (folder / f"{name}.npy" for name in ("input", "expected", "found"))
    shape = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"]).get_inputs()[0].shape
    np.save(image, np.random.default_rng(0).standard_normal(shape, np.float32))

    with Side(model, threads, image, expected) as peer, Side(export, threads, image, found, "--like", expected) as ours:
        rounds = [(peer.take_turn(), ours.take_turn()) for _ in range(options.rounds)]
    error = np.abs(np.load(found) - np.load(expected)).max() / np.abs(np.load(expected)).max()
    peer_seconds, our_seconds = map(median, zip(*rounds, strict=True))
    low, ratio, high = quantiles([theirs / mine for theirs, mine in rounds])
    return [
        model.stem,
        threads,
        f"{peer_seconds * 1e3:.2f}",
        f"{our_seconds * 1e3:.2f}",
        f"{ratio:.2f}x ({low:.2f} to {high:.2f})",
        f"{estimate / our_seconds - 1:+.0%}",
        f"{error:.1e}" + ("" if error <= 1e-4 else " WRONG"),
        f"{ours.facts['scratch'] / 1e6:.1f}",
        *(f"{side.facts['peak'] / 1e6:.0f} / {side.facts['resident'] / 1e6:.0f}" for side in (peer, ours)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, default=MODELS, help="default: those of make_models.py")
    parser.add_argument("--time", type=float, default=300, help="seconds of tuning; 0 for none (default: 300)")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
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
        [compare(model, threads, options) for model in options.models for threads in options.threads],
    )
    print(f"ONNX Runtime {onnxruntime.__version__}. CPU: {harness.cpu_name()}.")


if __name__ == "__main__":
    main()
