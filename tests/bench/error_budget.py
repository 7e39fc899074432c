#!/usr/bin/env python3
"""Tunes float32 models plainly and under an error budget, then compares the two exports' speed, size and outputs.

It needs numpy, onnx and onnxruntime, and the two files that narrow_models.py writes beside a model. The search gets
FAMILY_samples.npz, and the error is measured on FAMILY_unseen.npz: the largest Euclidean distance from the float32
export, over samples and outputs.
"""

import argparse
from pathlib import Path

import harness
import numpy as np
import onnx
import whole_model
from model_inputs import samples_in
from whole_model import Side

MODELS = [harness.CACHE / "narrow_models" / f"{name}.onnx" for name in ("vit", "minilm", "resnet18")]
UNSEEN_MARGIN = 1.2


def compare(model: Path, threads: int, options: argparse.Namespace) -> list[object]:
    graph = onnx.load(model, load_external_data=False).graph
    unseen = samples_in(whole_model.family_file(model, "unseen"))
    shapes = whole_model.input_shapes(graph)
    sizes = (pair for name, shape in shapes.items() for pair in zip(shape, unseen[0][name].shape, strict=True))
    dims = sorted({f"{name}={size}" for name, size in sizes if isinstance(name, str)})
    budget = ["--max-error", str(options.max_error), "--samples", str(whole_model.family_file(model, "samples"))]
    exports = {
        "plain": whole_model.tuned_export(model, threads, dims, options),
        "mixed": whole_model.tuned_export(model, threads, dims, options, f"_within_{options.max_error}", budget),
    }
    given, like = (exports["plain"].with_name(f"{name}.npz") for name in ("inputs", "like"))
    outputs = {name: export.with_name("outputs.npz") for name, export in exports.items()}

    def start(name: str) -> Side:
        return Side(exports[name], threads, given, outputs[name], "--like", like)

    whole_model.save_inputs(given, graph, unseen[0])
    with Side(model, threads, given, like), start("plain") as plain, start("mixed") as mixed:
        times = whole_model.times_in_turn({"plain": plain, "mixed": mixed}, options.rounds)
    is_classifier = [output.ndim for output in np.load(like).values()] == [2]

    errors, changes = [], []
    for sample in unseen:
        whole_model.save_inputs(given, graph, sample)
        with start("plain"), start("mixed"):
            errors.append(whole_model.error_between(outputs["mixed"], outputs["plain"]))
        if is_classifier:
            before, after = (logits.argmax(1) for file in outputs.values() for logits in np.load(file).values())
            changes += list(before != after)
    error = np.max(errors)
    return [
        model.stem,
        threads,
        *map(whole_model.time_cell, times.values()),
        whole_model.ratio_cell(times["plain"], times["mixed"]),
        *(f"{(export / 'net.weights').stat().st_size / 1e6:.1f}" for export in exports.values()),
        f"{error:.2%}" + ("" if error <= UNSEEN_MARGIN * options.max_error else " OVER"),
        f"{np.mean(changes):.1%} ({sum(changes)} of {len(changes)})" if changes else "",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, default=MODELS, help="default: three of narrow_models.py")
    parser.add_argument("--max-error", type=float, default=0.05, help="as for tune (default: 0.05)")
    whole_model.add_tuning_options(parser, "error_budget")
    options = parser.parse_args()
    for model in options.models:
        for file in (model, *(whole_model.family_file(model, kind) for kind in ("samples", "unseen"))):
            if not file.exists():
                parser.error(f"{file} is missing. Name a model with its sample files, or run narrow_models.py.")

    harness.build(*harness.PROGRAMS)
    header = ["Model", "Threads", "Float32 ms", "Mix ms", "Ratio (quartiles)", "Float32 MB", "Mix MB"]
    harness.print_table(
        [*header, "Unseen error", "Top-1 changed"],
        (compare(model, threads, options) for model in options.models for threads in options.threads),
    )
    print(f"Budget: {options.max_error:.1%}. CPU: {harness.cpu_name()}.")


if __name__ == "__main__":
    main()
