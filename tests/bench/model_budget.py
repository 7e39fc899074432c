#!/usr/bin/env python3
"""Shows how near a short run on a model comes to a long one, to other tuners' best, and how far from the baselines.

Every run's winners are exported and timed again in turn, task by task, with cold weights as in the model.
Runs that the work folder already holds are reused, so the benchmark can be run in pieces.
"""

import argparse
import os
from pathlib import Path

import harness

BASELINES = "baselines"


def tuned_study(model: Path, label: str, arguments: list[object], work: Path) -> Path:
    folder = work / harness.folder_name(f"{model.stem} {label}")
    study = folder / "tuned.tw"
    if not (folder / "finished").exists():
        harness.progress(f"Tuning: {label}")
        harness.emptied(folder)
        harness.cli("tune", model, "--study", study, *arguments)
        (folder / "finished").touch()
    return study


def retime(model: Path, studies: dict[str, Path], seconds: float) -> list[dict[str, float]]:
    """For each task, the time that it adds to the model with each run's winner."""
    libraries = {label: harness.export(study) for label, study in studies.items()}
    tasks = harness.cli("tasks", model)["tasks"]
    times = []
    for task in tasks:
        suffix = f"_{task['id']}" if len(tasks) > 1 else ""
        kernels = {label: library + suffix for label, library in libraries.items()}
        _, timings = harness.contest(task["spec"], kernels, "--one-peer", "--cold-weights", "--seconds", seconds)
        times.append({label: task["count"] * timing.seconds for label, timing in harness.ours(timings).items()})
    return times


def main() -> None:
    data = Path(os.environ.get("TUNEWRIGHT_TEST_DATA", "."))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", type=Path, default=data / "onnx" / "light_resnet50.onnx")
    parser.add_argument("--short", type=float, default=120, help="seconds of the short run (default: 120)")
    parser.add_argument("--long", type=float, default=1200, help="seconds of the long run (default: 1200)")
    parser.add_argument("--tuners", nargs="*", default=["xgb", "ga", "random"], help="others, each given a short run")
    parser.add_argument("--compare", type=float, default=2, help="seconds of timing for each task (default: 2)")
    parser.add_argument("--work", type=Path, default=harness.WORK / "model_budget")
    parser.add_argument("--fresh", action="store_true", help="forget the work folder's runs")
    harness.add_peers_option(parser)
    options = parser.parse_args()
    if not options.model.exists():
        parser.error(f"{options.model} is missing. Name a model, or set TUNEWRIGHT_TEST_DATA.")

    harness.build_with_peers(options.peers)
    if options.fresh:
        harness.emptied(options.work)
    # Each run has its own seed, so that the long one does not begin as a copy of the short one.
    timed = [("auto", options.short), ("auto", options.long), *((tuner, options.short) for tuner in options.tuners)]
    runs: dict[str, list[object]] = {BASELINES: ["--trials-per-task", 1]}
    for seed, (tuner, seconds) in enumerate(timed):
        runs[f"{tuner} for {seconds:g} s"] = ["--tuner", tuner, "--time", f"{seconds:g}s", "--seed", seed]
    studies = {label: tuned_study(options.model, label, arguments, options.work) for label, arguments in runs.items()}

    times = retime(options.model, studies, options.compare)
    totals = {label: sum(task[label] for task in times) for label in studies}
    trials = {label: len(harness.cli("trials", "--study", study)) for label, study in studies.items()}
    best = totals["each task's best of all runs"] = sum(min(task.values()) for task in times)
    long = totals[f"auto for {options.long:g} s"]
    harness.print_table(
        ["Run", "Trials", "Estimated time, ms", "Gain over the baselines", "Above the long run", "Above the best"],
        (
            [label, trials.get(label, ""), f"{total * 1e3:.3f}", f"{totals[BASELINES] / total:.3f}x"]
            + [f"{total / other - 1:+.1%}" for other in (long, best)]
            for label, total in totals.items()
        ),
    )
    print(f"{options.model.name}: an estimate is the sum of {len(times)} tasks' times, each times its count.")
    print(f"CPU: {harness.cpu_name()}.")


if __name__ == "__main__":
    main()
