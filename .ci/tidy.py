#!/usr/bin/env python3
"""Runs clang-tidy over the build's units, or over those that hold the files given, skipping those that passed before.

A pass is remembered by a hash of the unit, the project headers that it includes, its flags, the checks and
clang-tidy's version. The checkout's path is left out, so all clones share what is remembered.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tunewright" / "tidy"
TIDY = ["clang-tidy-22", "--quiet", "--experimental-custom-checks", "--extra-arg=-Wno-unknown-warning-option"]
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def own_sources(unit: Path, build: Path) -> list[Path]:
    names = INCLUDE.findall(unit.read_bytes()) if unit.parent.name == "Unity" else []
    sources = [Path(os.fsdecode(name)).resolve() for name in names] or [unit]
    return [source for source in sources if source.is_relative_to(ROOT) and not source.is_relative_to(build)]


def compile_commands(build: Path) -> dict[Path, list[str]]:
    """The arguments for each unit: a source of ours, or a library of them. Generated code is left out."""
    commands: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        source = Path(entry["directory"], entry["file"]).resolve()
        if own_sources(source, build):
            commands.setdefault(source, []).extend(shlex.split(entry["command"]))
    return commands


def project_files(source: Path, arguments: list[str]) -> list[Path]:
    """The source and all that it may include from the checkout or its build folder."""
    folders = [Path(argument.removeprefix("-I")) for argument in arguments]
    folders = [folder for folder in folders if folder.is_relative_to(ROOT) and os.path.isdir(folder)]
    found = [source]
    for file in found:
        for name in INCLUDE.findall(file.read_bytes()):
            for folder in [file.parent, *folders]:
                header = (folder / os.fsdecode(name)).resolve()
                if header.is_file() and header not in found:
                    found.append(header)
    return found


def configs_for(source: Path) -> list[Path]:
    """The nearest comes first."""
    folders = [folder for folder in source.parents if folder.is_relative_to(ROOT)]
    return [folder / ".clang-tidy" for folder in folders if (folder / ".clang-tidy").exists()]


def fingerprint(source: Path, arguments: list[str], configs: list[Path], version: bytes) -> str:
    files = [*configs, *project_files(source, arguments)]
    parts = [version, *map(os.fsencode, TIDY + arguments), *(file.read_bytes() for file in files)]
    return hashlib.sha256(b"\0".join(parts).replace(os.fsencode(ROOT), b"")).hexdigest()


def check(source: Path, arguments: list[str], build: Path, version: bytes) -> bool:
    # A unit lies in the build folder, where clang-tidy would not find its sources' own config.
    configs = configs_for(own_sources(source, build)[0])
    key = fingerprint(source, arguments, configs, version)
    if (PASSES / key).exists():
        return True
    command = [*TIDY, f"--config-file={configs[0]}", "-p", str(build), str(source)]
    result = subprocess.run(command, capture_output=True, errors="replace", check=False)
    if result.returncode != 0:
        print(f"{source.relative_to(ROOT)}: FAILED\n{result.stdout}{result.stderr}", flush=True)
        return False
    print(f"{source.relative_to(ROOT)}: clean", flush=True)
    # A file that was edited meanwhile has not been checked in either form.
    if fingerprint(source, arguments, configs, version) == key:
        (PASSES / key).touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="sources, or folders of them (default: all)")
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "release", help="a folder that is built")
    parser.add_argument("--jobs", type=int, default=2, help="units checked at once")
    options = parser.parse_args()
    build = options.build.resolve()
    if not (build / "compile_commands.json").exists():
        parser.error(f"{build} is not configured; run installer/quickstart.sh build")

    commands = compile_commands(build)
    held = {unit: own_sources(unit, build) for unit in commands}
    wanted = [file.resolve() for file in options.files] or [ROOT]
    for path in wanted:
        if not any(source.is_relative_to(path) for sources in held.values() for source in sources):
            parser.error(f"the build compiles nothing at {path}; headers are checked with their sources")
    units = [unit for unit in commands if any(source.is_relative_to(path) for source in held[unit] for path in wanted)]

    PASSES.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY[0], "--version"]).splitlines()[0]
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(lambda unit: check(unit, commands[unit], build, version), units))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} units are clean")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
