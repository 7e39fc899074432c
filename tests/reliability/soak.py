#!/usr/bin/env python3
"""Makes one long run with failures mixed in and 256 descriptors, and prints what it used in each tenth of its trials.

It fails if descriptors or memory grow, or the module folder passes its cap. The time for a trial is only printed, and
wants an idle machine.
"""

import argparse
import contextlib
import os
import re
import resource
import statistics
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from audit import Audit
from product import MIXED_KERNEL, Cli, Running, add_programs_option, adopt_orphans, descendants, process_file, require

# The stated cap, and the trials between two prunings with their builds' files.
MOST_MODULE_FILES = 4000 + 600
MOST_MODULE_MEGABYTES = 256 * MOST_MODULE_FILES / 4000
# The tuner remembers which configs it has tried, and how they did.
MEGABYTES_PER_TRIAL = 0.001
SLACK_MEGABYTES = 16


@dataclass
class Sample:
    moment: float
    trials: int
    tuner_megabytes: float
    worker_megabytes: float
    descriptors: int
    module_files: int
    module_megabytes: float


def megabytes_of(pid: int) -> float:
    resident = re.search(r"VmRSS:\s*(\d+)", process_file(pid, "status"))
    return int(resident[1]) / 1024 if resident else 0


def sample_of(tuner: Running, modules: Path) -> Sample:
    pid = tuner.process.pid
    workers = [worker for worker in descendants(pid) if process_file(worker, "comm").startswith("tunewright")]
    sizes = []
    for entry in os.scandir(modules):
        with contextlib.suppress(FileNotFoundError):
            sizes.append(entry.stat().st_size)
    return Sample(
        time.monotonic(),
        tuner.trials_shown(),
        megabytes_of(pid),
        sum(map(megabytes_of, workers)),
        len(os.listdir(f"/proc/{pid}/fd")),
        len(sizes),
        sum(sizes) / (1 << 20),
    )


def summary_of(samples: list[Sample]) -> Sample:
    """Medians, since workers come and go; but the module folder at its largest."""
    return Sample(
        samples[-1].moment,
        samples[-1].trials,
        statistics.median(sample.tuner_megabytes for sample in samples),
        statistics.median(sample.worker_megabytes for sample in samples),
        statistics.median_low(sample.descriptors for sample in samples),
        max(sample.module_files for sample in samples),
        max(sample.module_megabytes for sample in samples),
    )


def report(samples: list[Sample], trials: int) -> None:
    parts = [[sample for sample in samples if 10 * sample.trials // trials == tenth] for tenth in range(10)]
    rows = [summary_of(part) for part in parts if part]
    require(len(rows) >= 4, "the run is long enough to show a trend")
    print("| Trials | ms a trial | Tuner, MB | Workers, MB | Descriptors | Module files | Modules, MB |")
    print("| --- " * 7 + "|")
    for before, row in zip([samples[0], *rows], rows, strict=False):
        pace = 1000 * (row.moment - before.moment) / max(1, row.trials - before.trials)
        print(
            f"| {row.trials:,} | {pace:.1f} | {row.tuner_megabytes:.0f} | {row.worker_megabytes:.0f} "
            f"| {row.descriptors} | {row.module_files:,} | {row.module_megabytes:.0f} |"
        )
    early, late = rows[2], rows[-1]
    require(late.descriptors <= max(row.descriptors for row in rows[:3]), "the descriptors stay flat")
    allowed = early.tuner_megabytes + SLACK_MEGABYTES + MEGABYTES_PER_TRIAL * (late.trials - early.trials)
    require(late.tuner_megabytes <= allowed, "the tuner's memory stays flat")
    require(late.worker_megabytes <= 1.5 * early.worker_megabytes, "the workers' memory stays flat")
    require(max(row.module_files for row in rows) <= MOST_MODULE_FILES, "the modules stay few")
    require(max(row.module_megabytes for row in rows) <= MOST_MODULE_MEGABYTES, "the modules stay small")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_programs_option(parser)
    parser.add_argument("--trials", type=int, default=20000, help="(default: 20000)")
    parser.add_argument("--workload", default=MIXED_KERNEL, help="(default: a C kernel that often fails)")
    options = parser.parse_args()
    adopt_orphans()
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    with tempfile.TemporaryDirectory(prefix="soak-") as scratch:
        cli, study = Cli(options.programs, Path(scratch)), Path(scratch, "soak.tw")
        brief = ["--number", 1, "--repeat", 3, "--run-timeout", "2s"]
        tuner = cli.start("tune", options.workload, "--study", study, "--trials", options.trials, *brief)
        samples = []
        while not tuner.has_ended():
            if 0 < tuner.trials_shown() < options.trials:
                with contextlib.suppress(OSError):  # It has just ended.
                    samples.append(sample_of(tuner, Path(f"{study}.modules")))
            time.sleep(0.5)
        tuner.end(0)
        statuses = Counter(trial["status"] for trial in cli.json("trials", "--study", study))
        print(", ".join(f"{count:,} {status}" for status, count in statuses.most_common()), end="\n\n")
        report(samples, options.trials)
        Audit(cli, study).check_finished(options.trials, may_fail=True)
        require(options.workload != MIXED_KERNEL or len(statuses) >= 4, "failures of several kinds are mixed in")


if __name__ == "__main__":
    main()
