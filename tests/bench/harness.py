"""What the benchmarks share: building, driving the command line, timing exports and printing tables."""

import argparse
import itertools
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "release"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tunewright"
WORK = ROOT / "build" / "bench"
INDIRECT_NOTE = "(W) marks Winograd, whose GFLOPS are counted as the direct algorithm's."
POOL_SOURCE = '#include "tw_thread_pool.h"\ntw_threads* create_pool(int n) { return tw_thread_pool_create(n); }\n'
PROGRAMS = ["app/cli/all", "app/builder/all", "app/runner/all"]


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*command: object) -> str:
    """The command's output. A failure ends the benchmark."""
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, errors="replace", check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(words)} failed:\n{result.stdout[-4000:]}{result.stderr[-4000:]}")
    return result.stdout


def folder_name(spec: str) -> str:
    return re.sub(r"\W+", "_", spec)


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder.resolve()


def cache_value(name: str) -> str:
    cache = BUILD / "CMakeCache.txt"
    match = re.search(rf"^{name}:\w+=(.*)$", cache.read_text(), re.MULTILINE) if cache.exists() else None
    return match[1] if match else ""


def build(*targets: str) -> None:
    if not (BUILD / "build.ninja").exists():
        subprocess.run([ROOT / "installer" / "quickstart.sh", "build"], stdout=sys.stderr, check=True)
    run("cmake", "--build", BUILD, "--parallel", os.cpu_count() or 1, "--target", *targets)


def add_peers_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--peers",
        type=Path,
        default=Path(cache_value("TUNEWRIGHT_PEERS") or CACHE / "peers"),
        help="the prefix with oneDNN 3 and OpenBLAS; fetched from conda-forge if missing (default: %(default)s)",
    )


def build_with_peers(peers: Path) -> None:
    """Builds the programs and bench_peers."""
    peers = peers.resolve()
    fetch = not (peers / "include" / "dnnl.hpp").exists()
    if fetch:
        if not shutil.which("micromamba"):
            sys.exit(f"{peers} has no oneDNN. Install micromamba to have it fetched, or name a prefix with --peers.")
        progress(f"Fetching oneDNN and OpenBLAS into {peers}")
        packages = ["onednn>=3=omp*", "openblas>=0.3.34=pthreads*"]
        run("micromamba", "create", "--yes", "--prefix", peers, "--override-channels", "-c", "conda-forge", *packages)
    if not (BUILD / "build.ninja").exists():
        build(*PROGRAMS)
    if fetch or cache_value("TUNEWRIGHT_PEERS") != str(peers):
        run("cmake", BUILD, f"-DTUNEWRIGHT_PEERS={peers}")
    build(*PROGRAMS, "bench_peers")


def build_commit(commit: str) -> Path:
    """Builds an earlier commit's programs in the cache, and returns its build folder."""
    source = CACHE / "commits" / run("git", "-C", ROOT, "rev-parse", "--verify", f"{commit}^{{commit}}").strip()
    if not source.exists():
        run("git", "clone", "--no-checkout", ROOT, source)
    run("git", "-C", source, "checkout", "--force", source.name)
    progress(f"Building {commit} in {source}")
    folder = source / BUILD.relative_to(ROOT)
    run("cmake", "-S", source, "--preset", "release")
    run("cmake", "--build", folder, "--parallel", os.cpu_count() or 1, "--target", *PROGRAMS)
    return folder


def cli(*arguments: object, built: Path = BUILD) -> Any:
    return json.loads(run(built / "bin" / "tunewright-cli", *arguments, "--json"))


def export(study: Path, name: str = "kernel") -> str:
    """Exports a study into a folder beside it. Returns the library as PATH:SYMBOL; several tasks add _ID to that."""
    folder = study.with_name(f"{study.stem}-export")
    cli("export", "--study", study, "--format", "library", "--name", name, "--out", folder)
    return f"{folder / 'lib' / f'lib{name}.so'}:{name}"


def build_pool(folder: Path) -> None:
    """Builds an exported model's thread pool as pool.so, for model_side.py."""
    source = folder.with_name("pool.c")
    source.write_text(POOL_SOURCE)
    run("cc", "-O2", "-shared", "-fPIC", "-pthread", "-I", folder / "include", source, "-o", folder / "pool.so")


def core_peak(floats: bool) -> float:
    """Billions of operations a second on one x86 core, at this moment."""
    program = WORK / "peak"
    WORK.mkdir(parents=True, exist_ok=True)
    source = Path(__file__).with_name("peak.c")
    run("cc", "-O2", "-march=native", *(["-DFLOATS"] if floats else []), source, "-o", program)
    return float(run(program))


@dataclass
class Timing:
    maker: str
    variant: str
    seconds: float
    gflops: float
    median_seconds: float = 0


def contest(spec: str, libraries: Mapping[str, str], *options: object) -> tuple[str, list[Timing]]:
    """Checks and times labelled libraries beside the peers. Returns the peers' versions and every side's best round."""
    labelled = [f"{label}={library}" for label, library in libraries.items()]
    versions, _, _, _, *rows = run(BUILD / "bin" / "bench_peers", spec, *labelled, *options).splitlines()
    cells = [[cell.strip() for cell in row.split("|")] for row in rows]
    return versions, [Timing(c[1], c[2], float(c[3]) / 1e6, float(c[4]), float(c[6]) / 1e6) for c in cells]


def ours(timings: Iterable[Timing]) -> dict[str, Timing]:
    return {timing.variant: timing for timing in timings if timing.maker == "Tunewright"}


def indirect_mark(config: Mapping[str, object]) -> str:
    return " (W)" if str(config.get("algorithm")).startswith("winograd") else ""


def cpu_name() -> str:
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if "model name" not in facts:
        return platform.machine()
    return f"{facts['model name']} (family {facts.get('cpu family')}, model {facts.get('model')})"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
