#!/usr/bin/env python3
"""Writes a study's trials in each format, and requires that the memory this takes does not grow with their number."""

import argparse
import json
import os
import resource
import subprocess
import tempfile
from pathlib import Path

from product import Cli, add_programs_option, require

MOST_BYTES_FOR_A_TRIAL = 150


def study_of(cli: Cli, folder: Path, trials: int) -> Path:
    log, study = folder / "log.json", folder / f"{trials}.tw"
    with log.open("w") as file:
        for number in range(trials):
            knobs = [[f"tile_{axis}", "sp", [-1, number % size]] for axis, size in enumerate((7, 11, 13, 997))]
            record = {"input": ["llvm", "f", [8], {}], "config": {"entity": knobs}, "result": [[1 + number], 0, 1, 1]}
            print(json.dumps(record), file=file)
    cli.json("import", log, "--study", study)
    return study


def peak_bytes(cli: Cli, words: list[str], out: Path) -> int:
    with out.open("wb") as file:
        process = subprocess.Popen([cli.program, *words], stdout=file)
    _, status, usage = os.wait4(process.pid, 0)
    require(status == 0, f"{words} succeeds")
    return usage.ru_maxrss * 1024


def require_plain_words_without_memory(cli: Cli, study: Path) -> None:
    """The table for people is held whole, for the widths of its columns."""
    limit = 32 << 20
    result = subprocess.run(
        [cli.program, "trials", "--study", study],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
        capture_output=True,
        text=True,
        check=False,
    )
    require(result.returncode == 1 and "not enough memory" in result.stderr, f"memory is blamed: {result.stderr}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_programs_option(parser)
    parser.add_argument("--trials", type=int, default=60_000, help="(default: 60000)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cli, out = Cli(options.programs, folder), folder / "table"
        few = 10_000
        small, large = (study_of(cli, folder, count) for count in (few, options.trials))
        commands = {"trials --json": (["trials", "--json"], out)}
        for name in ("csv", "json", "t4"):
            commands[f"export --format {name}"] = (["export", "--format", name, "--out", str(out)], folder / "said")
        print("| Command | MB of memory | MB written |\n| --- | --- | --- |")
        for name, (words, output) in commands.items():
            before, after = (peak_bytes(cli, [*words, "--study", str(study)], output) for study in (small, large))
            print(f"| `{name}` | {after >> 20} | {out.stat().st_size >> 20} |")
            with out.open("rb") as file:
                require(1 <= sum(1 for _ in file) - options.trials <= 2, f"{name} has a line for each trial")
            require(after - before < MOST_BYTES_FOR_A_TRIAL * (options.trials - few), f"{name} holds few rows at once")
        require_plain_words_without_memory(cli, large)


if __name__ == "__main__":
    main()
