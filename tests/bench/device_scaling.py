#!/usr/bin/env python3
"""Trials a second with one simulated device and with many, and the rate at which the builders become the limit.

The runners only wait. All else is real: the tuner, the builders, the study, and modules sent as bytes.
"""

import argparse
import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass

import harness


@dataclass
class Rate:
    trials_a_second: float
    # Shares of the time, as means over the workers.
    devices_busy: float
    builders_busy: float
    builds_a_second_at_most: float


def rate_in(database: sqlite3.Connection, devices: int) -> Rate:
    """Leaves out the first and the last fifth of the search, in which the pipeline fills and drains."""
    first, last = database.execute("SELECT min(finished_at), max(finished_at) FROM trials").fetchone()
    steady = "finished_at BETWEEN ? AND ?"
    trials, start, end = database.execute(
        f"SELECT count(*), min(finished_at), max(finished_at) FROM trials WHERE {steady} AND status = 'ok'",
        (first + (last - first) / 5, last - (last - first) / 5),
    ).fetchone()
    if trials < 2:
        raise SystemExit("Too few trials were made for a rate; raise --time.")
    # The study keeps only the latest spans.
    since = max(start, database.execute("SELECT min(ended_at) FROM worker_spans").fetchone()[0])

    def spans(of_builders: bool) -> tuple[int, float, int]:
        row: tuple[int, float, int] = database.execute(
            "SELECT count(*), total(min(ended_at, ?2) - max(started_at, ?1)), count(DISTINCT worker) FROM worker_spans "
            "WHERE ended_at > ?1 AND started_at < ?2 AND (work = 'build') = ?3",
            (since, end, of_builders),
        ).fetchone()
        return row

    builds, building, builders = spans(of_builders=True)
    return Rate(
        (trials - 1) / (end - start),
        spans(of_builders=False)[1] / devices / (end - since),
        building / builders / (end - since),
        builders * builds / building,
    )


def tune(options: argparse.Namespace, devices: int, wait: float) -> Rate:
    harness.progress(f"{devices} simulated devices at {wait:g} s a trial")
    folder = harness.emptied(harness.WORK / "device_scaling")
    command = json.dumps([str(harness.BUILD / "bin" / "simulated-runner"), f"wait={wait}"])
    settings = folder / "settings.toml"
    settings.write_text(f'[[device]]\nkey = "farm"\nkind = "command"\ncount = {devices}\ncommand = {command}\n')
    study = folder / "tuned.tw"
    arguments = ["--settings", settings, "--device", "farm", "--tuner", options.tuner, "--time", f"{options.time:g}s"]
    harness.cli("tune", options.spec, "--study", study, *arguments)
    with closing(sqlite3.connect(study)) as database:
        return rate_in(database, devices)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", nargs="?", default="dense:m=256,n=256,k=256")
    parser.add_argument("--devices", type=int, default=32)
    parser.add_argument("--tuner", default="auto")
    parser.add_argument("--time", type=float, default=60, help="seconds for each row (default: 60)")
    parser.add_argument(
        "--waits", type=float, nargs="+", default=[2, 1, 0.25, 0.1], help="seconds that a simulated trial takes"
    )
    options = parser.parse_args()

    harness.build(*harness.PROGRAMS, "simulated-runner")
    one = tune(options, 1, options.waits[0])
    rows = [
        (1, options.waits[0], one),
        *((options.devices, w, tune(options, options.devices, w)) for w in options.waits),
    ]

    print(f"**Simulated devices**, whose runners only wait. `{options.spec}`, tuner `{options.tuner}`.", end=" ")
    print(f"Builders' CPU: {harness.cpu_name()}.\n")
    harness.print_table(
        ["Devices", "Seconds a trial", "Trials a second", "Were they never idle", "Devices busy", "Builders busy"],
        (
            [n, f"{w:g}", f"{r.trials_a_second:.1f}", f"{n / w:.1f}", f"{r.devices_busy:.0%}", f"{r.builders_busy:.0%}"]
            for n, w, r in rows
        ),
    )
    print(f"{options.devices} devices give **{rows[1][2].trials_a_second / one.trials_a_second:.1f} times**", end=" ")
    print("one device's rate, which includes its controls.")
    fastest = max((rate for _, _, rate in rows), key=lambda rate: rate.trials_a_second)
    print(f"The builders become the limit at **{fastest.builds_a_second_at_most:.0f} trials a second**,", end=" ")
    print(f"by their time for a build in the fastest row, which made {fastest.trials_a_second:.0f}.")


if __name__ == "__main__":
    main()
