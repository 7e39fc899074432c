#!/usr/bin/env python3
"""Kills tuners, builders, runners and exports at random moments, fills the disk, and audits the study each time.

The seed fixes the victims and the delays; what a program is doing at that moment also depends on the machine.
The full disk is a real one: a small tmpfs, in a mount namespace that needs no root.
"""

import argparse
import contextlib
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from audit import Audit, require_loadable
from product import (
    MIXED_KERNEL,
    PATIENCE_SECONDS,
    Cli,
    Running,
    add_programs_option,
    adopt_orphans,
    descendants,
    eventually,
    program_of,
    require,
)

OPERATOR = "dense:m=16,n=64,k=64"
TRIALS = 80
KILLED, STOPPED = -signal.SIGKILL, 130
NAMESPACE = ["unshare", "--user", "--map-root-user", "--mount"]


def fill_disk(folder: Path, spare_bytes: int) -> Path:
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as file:
        with contextlib.suppress(OSError):
            while file.write(bytes(1 << 20)):
                pass
        file.truncate(max(0, file.tell() - spare_bytes))
    return ballast


def contents_of(folder: Path) -> dict[Path, bytes]:
    """Without the hidden folder in which an export is staged."""
    files = [file.relative_to(folder) for file in folder.rglob("*") if file.is_file()]
    return {file: (folder / file).read_bytes() for file in files if not file.parts[0].startswith(".")}


class Campaign:
    def __init__(self, cli: Cli, folder: Path, seed: int) -> None:
        self.cli, self.folder, self.random = cli, folder, random.Random(seed)
        self.workloads = [MIXED_KERNEL, OPERATOR, Path(cli.program).parent / "examples" / "resnet_mini.onnx"]
        self.tally: Counter[str] = Counter()
        self.begin_study()

    def begin_study(self) -> None:
        number = self.tally["Studies finished"]
        self.workload = self.workloads[number % len(self.workloads)]
        self.audit = Audit(self.cli, self.folder / f"étude {number}.tw")

    def start_tuner(self) -> Running:
        study = self.audit.study
        if self.audit.count("runs"):
            return self.cli.start("resume", "--study", study)
        return self.cli.start("tune", self.workload, "--study", study, "--trials", TRIALS, "--seed", 1)

    def end_tuner(self, tuner: Running, *statuses: int) -> None:
        status = tuner.end(0, *statuses)
        self.audit.most_shown = max(self.audit.most_shown, tuner.trials_shown())
        self.audit.check()
        if status == 0:
            self.finish_study()

    def finish_study(self) -> None:
        # Once more, for trials that a kill cost in the last run.
        self.start_tuner().end(0)
        self.audit.check_finished(TRIALS, may_fail=self.workload == MIXED_KERNEL)
        self.tally["Studies finished"] += 1
        self.tally["Trials reported, and found again"] += len(self.audit.reported)
        self.tally["Best modules loaded"] += self.audit.modules_loaded
        shutil.rmtree(f"{self.audit.study}.modules")
        self.audit.study.unlink()
        self.begin_study()

    def let_run(self, tuner: Running) -> None:
        eventually(tuner.has_ended, self.random.uniform(0, self.random.choice([0.1, 1, 2])))
        if tuner.trials_shown():
            self.audit.take_report()

    def kill(self, victim: str) -> bool:
        """False if the run ended first."""
        tuner = self.start_tuner()
        self.let_run(tuner)

        def workers() -> list[int]:
            return [pid for pid in descendants(tuner.process.pid) if program_of(pid) == f"tunewright-{victim}"]

        if victim == "tuner":
            tuner.process.kill()
            hit = tuner.process.wait() == KILLED
            self.end_tuner(tuner, KILLED)
            return hit
        eventually(lambda: workers() or tuner.has_ended(), PATIENCE_SECONDS)
        hit, chance = False, self.random.random()
        with contextlib.suppress(ProcessLookupError):
            if candidates := workers():
                os.kill(candidates[int(chance * len(candidates))], signal.SIGKILL)
                hit = True
        eventually(tuner.has_ended, 0.3)
        tuner.process.send_signal(signal.SIGINT)
        self.end_tuner(tuner, STOPPED)
        return hit

    def kill_at_random(self) -> None:
        victim = self.random.choice(["tuner", "tuner", "builder", "runner"])
        while not self.kill(victim):
            pass
        self.tally[f"Kills of a {victim}"] += 1

    def fill_disk_once(self, ending: str) -> bool:
        """False if the run ended first."""
        tuner = self.start_tuner()
        eventually(lambda: tuner.trials_shown() or tuner.has_ended(), PATIENCE_SECONDS)
        time.sleep(self.random.uniform(0, 0.5))
        ballast = fill_disk(self.folder, self.random.choice([0, self.random.randrange(1 << 18)]))
        eventually(lambda: "the run is paused" in tuner.said or tuner.has_ended(), PATIENCE_SECONDS)
        paused = not tuner.has_ended()
        if ending == "stopped by control" and paused:
            study = self.audit.study
            waits = eventually(
                lambda: self.cli.json("control", "--study", study, "status")["progress"]["activity"] == "disk_full", 30
            )
            require(waits, "the status says that the run waits for room")
            self.cli.json("control", "--study", study, "stop")
            tuner.process.wait(PATIENCE_SECONDS)
        elif ending != "freed":
            tuner.process.send_signal(signal.SIGKILL if ending == "killed" else signal.SIGINT)
            tuner.process.wait(PATIENCE_SECONDS)
        ballast.unlink()
        self.end_tuner(tuner, *{"freed": [], "killed": [KILLED]}.get(ending, [STOPPED]))
        return paused

    def fill_disks(self, count: int) -> None:
        for number in range(count):
            ending = ["freed", "killed", "stopped", "stopped by control"][number % 4]
            while not self.fill_disk_once(ending):
                pass
            self.tally[f"Runs paused by a full disk, then {ending}"] += 1

    def break_exports(self, kills: int, fills_disk: bool) -> None:
        """Exports one study over another's export."""
        out = self.folder / "export"
        commands: list[list[object]] = []
        wholes = []
        for name, operator in (("new", OPERATOR), ("old", "dense:m=8,n=8,k=8")):
            study = self.folder / f"{name}.tw"
            self.cli.json("tune", operator, "--study", study, "--trials", 1)
            commands.append(["export", "--study", study, "--format", "library", "--name", "fc", "--out", out])
            started = time.monotonic()
            self.cli.json(*commands[-1])
            seconds = time.monotonic() - started
            wholes.append(contents_of(out))
        new, old = wholes
        while self.tally["Kills of an export"] < kills:
            export = self.cli.start(*commands[0])
            time.sleep(self.random.uniform(0, seconds))
            export.process.kill()
            self.tally["Kills of an export"] += export.end(0, KILLED) == KILLED
            found = contents_of(out)
            require(all(found[file] in (old[file], new[file]) for file in old), "each exported file is old or new")
            self.tally["Exports killed between two renames"] += found not in wholes
            require_loadable([out / "lib" / "libfc.so"])
            self.cli.json(*commands[1])
            require(contents_of(out) == old, "the next export is whole")
            require(not [*out.glob(".*")], "the next export clears up")
        if fills_disk:
            ballast = fill_disk(self.folder, 8192)
            self.cli.start(*commands[0]).end(1, 2)
            ballast.unlink()
            require(contents_of(out) == old, "an export to a full disk changes nothing")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_programs_option(parser)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kills", type=int, default=200, help="of tuners, builders and runners (default: 200)")
    parser.add_argument("--full-disks", type=int, default=12, help="(default: 12)")
    parser.add_argument("--export-kills", type=int, default=40, help="(default: 40)")
    parser.add_argument("--in-namespace", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.full_disks and not options.in_namespace:
        if subprocess.run([*NAMESPACE, "true"], check=False).returncode != 0:
            print("This system allows no user namespace, so no disk can be filled; give --full-disks 0.")
            sys.exit(77)
        os.execvp(NAMESPACE[0], [*NAMESPACE, sys.executable, *sys.argv, "--in-namespace"])

    adopt_orphans()
    scratch = Path(tempfile.mkdtemp(prefix="campaign-"))
    print(f"Seed {options.seed}. After a failure, the study stays in {scratch}.", file=sys.stderr)
    (scratch / "studies").mkdir()
    cli = Cli(options.programs, scratch)
    campaign = Campaign(cli, scratch / "studies", options.seed)
    for _ in range(options.kills):
        campaign.kill_at_random()
    campaign.end_tuner(campaign.start_tuner())
    if options.full_disks:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "none", campaign.folder], check=True)
        campaign.fill_disks(options.full_disks)
        campaign.end_tuner(campaign.start_tuner())
    campaign.break_exports(options.export_kills, fills_disk=options.full_disks > 0)
    if options.full_disks:
        subprocess.run(["umount", campaign.folder], check=True)
    shutil.rmtree(scratch)
    print("| What | Count |\n| --- | --- |")
    for what, count in sorted(campaign.tally.items()):
        print(f"| {what} | {count:,} |")


if __name__ == "__main__":
    main()
