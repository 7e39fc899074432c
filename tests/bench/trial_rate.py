#!/usr/bin/env python3
"""Counts verified trials a second with default settings, beside an earlier commit, and shows where the time goes."""

import argparse
import json
import sqlite3
import statistics
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import harness

STAGES = {
    "start": "starting the workers and trying a known-good kernel",
    "propose": "choosing configs",
    "build": "compiling and linking, on all cores",
    "check": "loading and checking",
    "time": "timing",
    "control": "controls, and pairings with the leader",
    "store": "writing the study",
    "verify": "retiming the finalists",
    "wait": "waiting for another tuner",
}


@dataclass
class Side:
    name: str
    built: Path
    rates: list[float] = field(default_factory=list)
    trials: int = 0
    profile: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def tune(self, spec: str, budget: float) -> None:
        study = harness.emptied(harness.WORK / "trial_rate") / "tuned.tw"
        start = time.monotonic()
        harness.cli("tune", spec, "--study", study, "--time", f"{budget:g}s", built=self.built)
        seconds = time.monotonic() - start
        trials = harness.cli("trials", "--study", study, built=self.built)
        self.rates.append(sum(trial["status"] == "ok" for trial in trials) / seconds)
        self.trials += len(trials)
        with closing(sqlite3.connect(study)) as database:
            profile: dict[str, float] = json.loads(database.execute("SELECT profile FROM runs").fetchone()[0])
        profile["the program's own start and end"] = seconds - sum(profile.values())
        for stage, spent in profile.items():
            self.profile[stage] += spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", nargs="?", default="dense:m=256,n=256,k=256")
    parser.add_argument("--time", type=float, default=20, help="seconds of each tuning (default: 20)")
    parser.add_argument("--rounds", type=int, default=3, help="how often each side tunes, in turn (default: 3)")
    parser.add_argument("--against", default="bc5274c", metavar="COMMIT", help="(default: %(default)s)")
    options = parser.parse_args()

    harness.build(*harness.PROGRAMS)
    sides = [Side("This checkout", harness.BUILD), Side(options.against, harness.build_commit(options.against))]
    for _ in range(options.rounds):
        for side in sides:
            side.tune(options.spec, options.time)

    ours, theirs = (statistics.median(side.rates) for side in sides)
    print(f"`{options.spec}`: **{ours:.1f} verified trials a second**, {ours / theirs:.2f} times the", end=" ")
    print(f"{theirs:.1f} of {options.against}, by the medians. CPU: {harness.cpu_name()}.\n")
    stages = sorted({stage for side in sides for stage in side.profile}, key=lambda stage: -sides[0].profile[stage])
    harness.print_table(
        ["", *(side.name for side in sides)],
        [
            ["Trials a second, by round", *(", ".join(f"{rate:.1f}" for rate in side.rates) for side in sides)],
            *(
                [STAGES.get(stage, stage), *(f"{side.profile[stage] / side.trials * 1e3:.2f} ms" for side in sides)]
                for stage in stages
            ),
        ],
    )


if __name__ == "__main__":
    main()
