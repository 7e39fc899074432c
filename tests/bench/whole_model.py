#!/usr/bin/env python3
"""Tunes and exports whole models, then checks and times each beside ONNX Runtime at full optimisation, and OpenVINO.

The sides take turns, and those that wait are frozen, so that their spinning threads take nothing from the others.
It needs numpy, onnx, onnxruntime and openvino. With --rounds 0 nothing is tuned or timed, and only the outputs are
compared. A float32 model's error is its largest difference from ONNX Runtime. A quantised or float16 model's is its
Euclidean distance from ONNX Runtime without optimisations. The share of the FMA peak counts all taps of the direct
algorithm, so Winograd and taps that are left out can take it beyond 100%.
"""

import argparse
import json
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean, median, quantiles
from typing import Any

import harness
import numpy as np
import onnx
from model_inputs import Tensors, inputs_at, samples_in

CONVOLUTIONAL = ["resnet18", "resnet50", "mobilenetv3", "efficientnet", "convnext", "yolo", "deeplab"]
MODELS = [harness.CACHE / "models" / f"{name}.onnx" for name in (*CONVOLUTIONAL, "vit", "whisper", "minilm")]
TURN_SECONDS = 0.25
PEERS = {"onnxruntime": "ONNX Runtime", "openvino": "OpenVINO"}


class SideFailed(Exception):
    """Its reason is on standard error."""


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
        if not (answer := self.process.stdout.readline()):
            raise SideFailed(self.process.args)
        self.facts = json.loads(answer)
        self.process.send_signal(signal.SIGSTOP)
        return float(median(self.facts["times"] or [0]))

    def __enter__(self) -> "Side":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()


def input_types(graph: onnx.GraphProto) -> dict[str, onnx.TypeProto.Tensor]:
    weights = {tensor.name for tensor in graph.initializer}
    return {tensor.name: tensor.type.tensor_type for tensor in graph.input if tensor.name not in weights}


def input_shapes(graph: onnx.GraphProto) -> dict[str, list[int | str]]:
    types = input_types(graph)
    return {name: [size.dim_param or size.dim_value for size in one.shape.dim] for name, one in types.items()}


def save_inputs(file: Path, graph: onnx.GraphProto, tensors: Tensors) -> None:
    """In the model's order and types."""
    types = {name: onnx.helper.tensor_dtype_to_np_dtype(one.elem_type) for name, one in input_types(graph).items()}
    ordered: dict[str, Any] = {name: tensors[name].astype(kind) for name, kind in types.items()}
    np.savez(file, **ordered)


def family_file(model: Path, kind: str) -> Path:
    """One of the sample files that narrow_models.py writes."""
    return model.with_name(f"{model.stem.partition('_')[0]}_{kind}.npz")


def fair_inputs(model: Path, seeded: Tensors) -> Tensors:
    """Noise is no fair input for a calibrated model, so a real sample is taken where there is one."""
    if (file := family_file(model, "unseen")).exists():
        sample = samples_in(file)[0]
        if all(name in sample and sample[name].shape == tensor.shape for name, tensor in seeded.items()):
            return sample
        harness.progress(f"{file.name} has other shapes, so {model.name} gets seeded inputs")
    return seeded


def export_of(study: Path) -> Path:
    export = study.with_name(f"{study.stem}_export")
    harness.cli("export", "--study", study, "--format", "model", "--name", "net", "--out", export)
    harness.build_pool(export)
    return export


def tuned_export(
    model: Path, threads: int, dims: list[str], options: argparse.Namespace, suffix: str = "", more: Sequence[str] = ()
) -> Path:
    """The export's folder, beside which lies the study, tuned.tw."""
    folder: Path = options.work.resolve() / f"{model.stem}_{threads}{suffix}"
    study = folder / "tuned.tw"
    shape = ["--threads", str(threads), *(word for dim in dims for word in ("--dim", dim))]
    if not (options.reuse and study.exists()):
        harness.emptied(folder)
        harness.progress(f"Tuning {model.name} for {threads} thread(s)")
        budget = ["--time", f"{options.time:g}s"] if options.time else ["--trials-per-task", "1"]
        harness.cli("tune", model, "--study", study, *shape, *(budget if options.rounds else ["--trials", "1"]), *more)
    return export_of(study)


def error_between(found: Path, expected: Path, norm: float = 2) -> float:
    """The largest over the outputs, each as a fraction of its own norm."""
    sides = ([one.astype(float).ravel() for one in np.load(file).values()] for file in (found, expected))
    pairs = zip(*sides, strict=True)
    return float(np.max([np.linalg.norm(ours - theirs, norm) / np.linalg.norm(theirs, norm) for ours, theirs in pairs]))


def narrow_tolerance(graph: onnx.GraphProto) -> float | None:
    """The Euclidean distance that is always allowed; none for a float32 model."""
    if any(word in node.op_type for node in graph.node for word in ("uantize", "QLinear", "Integer", "NBits")):
        return 0.02
    halves = (onnx.TensorProto.FLOAT16, onnx.TensorProto.BFLOAT16)
    return 0.005 if any(tensor.data_type in halves for tensor in graph.initializer) else None


def error_cell(outputs: dict[str, Path], peers: list[str], tolerance: float | None) -> str:
    if tolerance is None:
        error = error_between(outputs["ours"], outputs["onnxruntime"], np.inf)
        return f"{error:.1e}" + ("" if error <= 1e-4 else " WRONG")
    # A rounding that falls the other way grows through later layers, in ONNX Runtime's own optimised run too.
    errors = {name: error_between(outputs[name], outputs["unoptimised"]) for name in ("ours", *peers)}
    mark = "" if errors["ours"] <= max(tolerance, 2 * errors["onnxruntime"]) else " WRONG"
    return f"{errors['ours']:.1e}{mark} ({', '.join(f'{PEERS[name]} {errors[name]:.1e}' for name in peers)})"


def times_in_turn(sides: dict[str, Side], rounds: int) -> dict[str, Sequence[float]]:
    turns = [[side.take_turn() for side in sides.values()] for _ in range(rounds)]
    return {name: [turn[at] for turn in turns] for at, name in enumerate(sides)}


def time_cell(times: Sequence[float]) -> str:
    return f"{median(times) * 1e3:.2f}" if times else ""


def ratios(theirs: Sequence[float], ours: Sequence[float]) -> list[float]:
    return [their / our for their, our in zip(theirs, ours, strict=True)]


def ratio_cell(theirs: Sequence[float], ours: Sequence[float]) -> str:
    if not theirs:
        return ""
    low, ratio, high = quantiles(ratios(theirs, ours))
    return f"{ratio:.2f}x ({low:.2f} to {high:.2f})"


def memory_cell(side: Side | None) -> str:
    return f"{side.facts['peak'] / 1e6:.0f} / {side.facts['resident'] / 1e6:.0f}" if side else ""


def compare(model: Path, threads: int, options: argparse.Namespace, leads: list[float]) -> Iterator[list[object]]:
    """Adds each call's ratio to the faster peer to `leads`."""
    graph = onnx.load(model, load_external_data=False).graph
    shapes, tolerance = input_shapes(graph), narrow_tolerance(graph)
    names = {size for shape in shapes.values() for size in shape}
    dims = {name: size for name, _, size in (dim.rpartition("=") for dim in options.dim) if name in names}
    words = [f"{name}={size}" for name, size in dims.items()]
    export = tuned_export(model, threads, words, options)
    exports = {"ours": export}
    if options.rounds:
        untuned = argparse.Namespace(**vars(options) | {"rounds": 0})
        exports["untuned"] = tuned_export(model, threads, words, untuned, "_untuned")
    opened = sorted(name for name, size in dims.items() if ".." in size)
    tasks = harness.cli("tasks", model, *(part for word in words for part in ("--dim", word)))["tasks"]
    flop = sum(task["flop"] * task["count"] for task in tasks)
    given = export.with_name("inputs.npz")
    outputs = {name: export.with_name(f"{name}.npz") for name in (*exports, "unoptimised", *PEERS)}

    def start(name: str, open_sizes: list[int]) -> Side:
        like = outputs["onnxruntime"]
        source, *more = (exports[name], "--like", like) if name in exports else (model, "--peer", name)
        return Side(source, threads, given, outputs[name], *open_sizes, *more)

    for call in options.at if opened else [""]:
        sizes = {name: int(size) for name, size in dims.items() if name not in opened}
        sizes |= {name: int(size) for name, _, size in (part.partition("=") for part in call.split(",") if part)}
        open_sizes = [sizes[name] for name in opened]
        save_inputs(given, graph, fair_inputs(model, inputs_at(shapes, sizes)))
        with ExitStack() as stack:
            if tolerance:
                stack.enter_context(start("unoptimised", open_sizes))
            sides = {name: stack.enter_context(start(name, open_sizes)) for name in ("onnxruntime", *exports)}
            with suppress(SideFailed):
                sides["openvino"] = stack.enter_context(start("openvino", open_sizes))
            times = times_in_turn(sides, options.rounds)
        share = ""
        if options.rounds:
            leads.append(min(median(ratios(times[name], times["ours"])) for name in PEERS if name in sides))
            if not opened and not tolerance:
                share = f"{flop / median(times['ours']) / 1e9 / threads / harness.core_peak(floats=True):.0%}"
        yield [
            " ".join([model.stem, *(f"{name}={sizes[name]}" for name in opened)]),
            threads,
            time_cell(times.get("untuned", [])),
            *(time_cell(times[name]) if name in sides else "refused" for name in ("ours", *PEERS)),
            *(ratio_cell(times.get(name, []), times["ours"]) for name in PEERS),
            share,
            error_cell(outputs, [name for name in PEERS if name in sides], tolerance),
            f"{(export / 'net.weights').stat().st_size / 1e6:.0f}",
            f"{sides['ours'].facts['scratch'] / 1e6:.1f}",
            *(memory_cell(sides.get(name)) for name in ("ours", *PEERS)),
        ]


def add_tuning_options(parser: argparse.ArgumentParser, work: str) -> None:
    parser.add_argument("--time", type=float, default=300, help="seconds of tuning; 0 for none (default: 300)")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=20, help="turns of each side (default: 20)")
    parser.add_argument("--work", type=Path, default=harness.WORK / work)
    parser.add_argument("--reuse", action="store_true", help="keep the studies that the work folder holds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, default=MODELS, help="default: those of make_models.py")
    parser.add_argument("--dim", action="append", default=[], help="as for tune, for each model that has that size")
    parser.add_argument("--at", nargs="+", default=[], metavar="NAME=SIZE,...", help="the calls, where sizes are open")
    add_tuning_options(parser, "whole_model")
    options = parser.parse_args()
    for model in options.models:
        if not model.exists():
            parser.error(f"{model} is missing. Name a model, or run make_models.py.")
    # Asked first, so that a peer that is not installed is not taken for one that refuses.
    versions = ", ".join(f"{title} {version(package)}" for package, title in PEERS.items())

    harness.build(*harness.PROGRAMS)
    sides = ["Our", *PEERS.values()]
    header = ["Model", "Threads", "Untuned ms", *(f"{side} ms" for side in sides)]
    header += [f"Ratio to {peer} (quartiles)" for peer in PEERS.values()]
    header += ["Of the FMA peak", "Error", "Weights, MB", "Scratch, MB"]
    leads: dict[int, list[float]] = {threads: [] for threads in options.threads}
    harness.print_table(
        [*header, *(f"{side} MB, peak / running" for side in sides)],
        (row for model in options.models for n in options.threads for row in compare(model, n, options, leads[n])),
    )
    for threads, each in leads.items():
        if each:
            print(f"Geometric mean over the faster peer, on {threads} thread(s): {geometric_mean(each):.2f}x")
    print(f"{versions}. CPU: {harness.cpu_name()}.")


if __name__ == "__main__":
    main()
