#!/usr/bin/env python3
"""Counts verified trials a second with default settings, and shows where a trial's time goes."""

import argparse
import json
import sqlite3
import time
from contextlib import closing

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", nargs="?", default="dense:m=256,n=256,k=256")
    parser.add_argument("--time", type=float, default=20, help="seconds of tuning (default: 20)")
    options = parser.parse_args()

    harness.build(*harness.PROGRAMS)
    study = harness.emptied(harness.WORK / "trial_rate") / "tuned.tw"
    start = time.monotonic()
    harness.cli("tune", options.spec, "--study", study, "--time", f"{options.time:g}s")
    seconds = time.monotonic() - start
    trials = harness.cli("trials", "--study", study)
    verified = sum(trial["status"] == "ok" for trial in trials)
    with closing(sqlite3.connect(study)) as database:
        profile: dict[str, float] = json.loads(database.execute("SELECT profile FROM runs").fetchone()[0])
    profile["the program's own start and end"] = seconds - sum(profile.values())

    print(f"`{options.spec}`: {verified} of {len(trials)} trials verified in {seconds:.1f} s,", end=" ")
    print(f"**{verified / seconds:.1f} a second**. CPU: {harness.cpu_name()}.\n")
    harness.print_table(
        ["Stage", "Milliseconds a trial", "Share"],
        (
            [STAGES.get(stage, stage), f"{spent / len(trials) * 1e3:.2f}", f"{spent / seconds:.1%}"]
            for stage, spent in sorted(profile.items(), key=lambda item: -item[1])
        ),
    )


if __name__ == "__main__":
    main()
