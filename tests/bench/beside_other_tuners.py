#!/usr/bin/env python3
"""Tunes programs with many knobs beside OpenTuner and Optuna's TPE, and compares each one's best after equal trials.

An objective is `valleys`, `switches`, or a C file, whose code gcc's flags should make small. `cost` measures what a
trial costs beyond the program itself. It needs a Python that has opentuner and optuna.
"""

import argparse
import json
import logging
import math
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness

Config = dict[str, Any]


@dataclass
class Range:
    low: float
    high: float
    default: float


@dataclass
class Objective:
    """Less is better. A list's first value, or a range's default, is the baseline, which every tuner is given first."""

    knobs: dict[str, Range | list[str]]
    score: Callable[[Config], float]

    def baseline(self) -> Config:
        return {name: knob.default if isinstance(knob, Range) else knob[0] for name, knob in self.knobs.items()}


def valleys() -> Objective:
    """Levy's function in 30 dimensions, with its optimum moved off the centre."""
    dice = random.Random(1)
    shifts = {f"X{index}": dice.uniform(-4, 4) for index in range(30)}

    def score(config: Config) -> float:
        w = [1 + (config[name] - shift) / 4 for name, shift in shifts.items()]
        middle = sum((x - 1) ** 2 * (1 + 10 * math.sin(math.pi * x + 1) ** 2) for x in w[:-1])
        last = (w[-1] - 1) ** 2 * (1 + math.sin(2 * math.pi * w[-1]) ** 2)
        return float(1 + math.sin(math.pi * w[0]) ** 2 + middle + last)

    return Objective({name: Range(-10.0, 10.0, -10.0) for name in shifts}, score)


def switches() -> Objective:
    """A hundred switches, of which 25 change the time by some percent alone, and 15 pairs do so together."""
    dice = random.Random(2)
    names = [f"S{index}" for index in range(100)]
    effects = [(dice.sample(names, 1 if index < 25 else 2), dice.gauss(0, 0.08)) for index in range(40)]

    def score(config: Config) -> float:
        return 100 * math.exp(sum(effect for group, effect in effects if all(config[one] == "on" for one in group)))

    return Objective({name: ["off", "on"] for name in names}, score)


def code_size(source: Path) -> Objective:
    """The bytes of code after -O2, with each of the first hundred flags that the levels set left alone or reversed."""

    def states(level: str) -> dict[str, str]:
        listing = harness.run("gcc", level, "-Q", "--help=optimizers")
        return dict(re.findall(r"^ +-f([\w-]+)\s+\[(enabled|disabled)\]", listing, re.MULTILINE))

    none, usual, most = states("-O0"), states("-O2"), states("-O3")
    flags = [flag for flag in usual if len({none[flag], usual[flag], most[flag]}) > 1][:100]
    reversed_flags = {flag: f"-fno-{flag}" if usual[flag] == "enabled" else f"-f{flag}" for flag in flags}
    output = harness.WORK / f"size-{os.getpid()}.o"

    def score(config: Config) -> float:
        harness.run("gcc", "-O2", "-w", *filter(None, config.values()), "-c", source, "-o", output)
        sizes = re.findall(r"^\.text\S*\s+(\d+)", harness.run("size", "-A", output), re.MULTILINE)
        output.unlink()
        return sum(map(int, sizes))

    return Objective({re.sub(r"\W", "_", flag): ["", other] for flag, other in reversed_flags.items()}, score)


def objective_named(name: str) -> Objective:
    return valleys() if name == "valleys" else switches() if name == "switches" else code_size(Path(name).resolve())


def kernel_file(folder: Path, objective: Objective, command: str) -> Path:
    def knob_text(knob: Range | list[str]) -> str:
        if isinstance(knob, Range):
            return f"{{ range = [{knob.low}, {knob.high}], default = {knob.default} }}"
        return json.dumps(knob)

    file = folder / "program.toml"
    knobs = "".join(f"{name} = {knob_text(knob)}\n" for name, knob in objective.knobs.items())
    file.write_text(f"[knobs]\n{knobs}[command]\n{command}\n")
    return file


def server(name: str) -> list[str]:
    return [sys.executable, __file__, "--serve", name]


def serving(name: str) -> str:
    return "serve = " + json.dumps(server(name))


def ours(name: str, objective: Objective, trials: int, seed: int) -> float:
    """The winner that the study names."""
    folder = harness.emptied(harness.WORK / "beside_other_tuners")
    file = kernel_file(folder, objective, serving(name if name in ("valleys", "switches") else os.path.abspath(name)))
    (best,) = harness.cli("tune", file, "--study", folder / "tuned.tw", "--trials", trials, "--seed", seed)
    return objective.score(best["config"])


def optuna_tpe(_name: str, objective: Objective, trials: int, seed: int) -> float:
    import optuna

    def score(trial: Any) -> float:
        def suggest(name: str, knob: Range | list[str]) -> Any:
            if isinstance(knob, Range):
                return trial.suggest_float(name, knob.low, knob.high)
            return trial.suggest_categorical(name, knob)

        return objective.score({name: suggest(name, knob) for name, knob in objective.knobs.items()})

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial(objective.baseline())
    study.optimize(score, n_trials=trials)
    return float(study.best_value)


def open_tuner(_name: str, objective: Objective, trials: int, seed: int) -> float:
    """With its default ensemble. A config that it asks for twice costs it no trial."""
    import numpy
    import opentuner
    from opentuner.api import TuningRunManager
    from opentuner.measurement.interface import DefaultMeasurementInterface
    from opentuner.search import manipulator

    random.seed(seed)
    numpy.random.seed(seed)
    space = manipulator.ConfigurationManipulator()
    for name, knob in objective.knobs.items():
        space.add_parameter(
            manipulator.FloatParameter(name, knob.low, knob.high)
            if isinstance(knob, Range)
            else manipulator.EnumParameter(name, knob)
        )
    os.chdir(harness.emptied(harness.WORK / "opentuner"))
    arguments = opentuner.default_argparser().parse_args(["--database", "sqlite://", "--no-dups", "--quiet"])
    interface = DefaultMeasurementInterface(args=arguments, manipulator=space, project_name="bench")
    interface.seed_configurations = lambda: [objective.baseline()]
    tuner = TuningRunManager(interface, arguments)
    logging.disable(logging.CRITICAL)
    scores: list[float] = []
    while len(scores) < trials:
        if wanted := tuner.get_next_desired_result():
            scores.append(objective.score(wanted.configuration.data))
            tuner.report_result(wanted, opentuner.Result(time=scores[-1]))
    tuner.finish()
    os.chdir(harness.ROOT)
    return min(scores)


def print_cost(trials: int) -> None:
    """A whole run's time for each trial, less the program's: a bare start, or a server's answer to piped questions."""
    folder = harness.emptied(harness.WORK / "beside_other_tuners")
    start = time.perf_counter()
    for _ in range(trials):
        os.waitpid(os.posix_spawn("/bin/true", ["true"], os.environ), 0)
    spawning = (time.perf_counter() - start) / trials
    rows = []
    for name in ("valleys", "switches"):
        objective = objective_named(name)
        questions = (json.dumps({"config": objective.baseline()}) + "\n") * trials
        start = time.perf_counter()
        subprocess.run(server(name), input=questions, text=True, capture_output=True, check=True)
        answering = (time.perf_counter() - start) / trials
        for kind, command, bare in [("run", 'run = ["/bin/true"]', spawning), ("serve", serving(name), answering)]:
            study = folder / f"{name}-{kind}.tw"
            harness.cli("tune", kernel_file(folder, objective, command), "--study", study, "--trials", trials)
            (run,) = harness.cli("runs", "--study", study)
            rows.append([name, kind, f"{1000 * (run['elapsed_seconds'] / run['trials'] - bare):.2f}"])
    harness.print_table(["Knobs of", "Kind", f"Milliseconds a trial, over {trials}"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("objectives", nargs="+")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        score = objective_named(options.objectives[0]).score
        for line in sys.stdin:
            print("tunewright:", json.dumps({"score": score(json.loads(line)["config"])}), flush=True)
        return

    harness.build(*harness.PROGRAMS)
    harness.WORK.mkdir(parents=True, exist_ok=True)
    rows = []
    for name in options.objectives:
        if name == "cost":
            print_cost(10 * options.trials)
            continue
        objective = objective_named(name)
        row = [f"{Path(name).name}, {len(objective.knobs)} knobs", f"{objective.score(objective.baseline()):.1f}"]
        for tuner in (ours, open_tuner, optuna_tpe):
            harness.progress(f"{name}: {tuner.__name__}")
            bests = [tuner(name, objective, options.trials, seed) for seed in range(options.seeds)]
            row.append(f"{statistics.mean(bests):.1f} ± {statistics.stdev(bests) / math.sqrt(len(bests)):.1f}")
        rows.append(row)
    if rows:
        print(f"The mean of {options.seeds} seeds' best, with its standard error. CPU: {harness.cpu_name()}.\n")
        harness.print_table(["Objective", "Baseline", "Tunewright", "OpenTuner", "Optuna's TPE"], rows)


if __name__ == "__main__":
    main()
