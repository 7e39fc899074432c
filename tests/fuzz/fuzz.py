#!/usr/bin/env python3
"""Runs each parser's libFuzzer target under AddressSanitizer and UBSan, and prints a table of what they did.

A target's time is counted on its processor, so other work on the machine makes a run longer and no weaker.
Corpora are kept in build/fuzzers/corpus, and inputs that fail in build/fuzzers/findings.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build" / "fuzzers"
FUZZER = BUILD / "bin" / "fuzzer"
TARGETS = sorted({"onnx", "protocol", *(folder.name for folder in (HERE / "seeds").iterdir())})
ONNX_TEST_MODELS = Path("/usr/share/libonnx-testdata/data")
LONGEST_INPUT = 16384


@dataclass
class Result:
    target: str
    passed: bool
    seconds: float
    inputs: int
    edges: int


def build() -> None:
    packages = "source installer/linux/debian.sh && install_for test && install_missing libclang-rt-19-dev"
    for command in (["bash", "-c", packages], ["cmake", "--preset=fuzzers"], ["cmake", "--build", "--preset=fuzzers"]):
        subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)


def seeds_of(target: str) -> list[bytes]:
    if target == "protocol":
        return [subprocess.run([FUZZER, "--print-sample-frames"], capture_output=True, check=True).stdout]
    files = [*HERE.glob(f"seeds/{target}/*")]
    if target == "onnx":
        files += ONNX_TEST_MODELS.glob("**/*.onnx")
        if data := os.environ.get("TUNEWRIGHT_TEST_DATA"):
            files += Path(data).glob("onnx/*.onnx")
    return [file.read_bytes() for file in sorted(files) if file.stat().st_size <= LONGEST_INPUT]


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def last_number(pattern: str, log: str) -> int:
    return int([0, *re.findall(pattern, log)][-1])


def fuzz(target: str, seconds: float) -> Result:
    corpus, findings = BUILD / "corpus" / target, BUILD / "findings" / target
    corpus.mkdir(parents=True, exist_ok=True)
    findings.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds_of(target)):
        (corpus / f"seed{number}").write_bytes(seed)
    log_file = findings.with_suffix(".log")
    flags = [f"-max_len={LONGEST_INPUT}", "-len_control=20", "-timeout=60", "-print_final_stats=1"]
    command = [str(FUZZER), f"--target={target}", *flags, f"-artifact_prefix={findings}/", str(corpus)]
    # Files in memory, since each input is written to one.
    environment = {"TMPDIR": "/dev/shm", "UBSAN_OPTIONS": "print_stacktrace=1", **os.environ}
    spent = 0.0
    with log_file.open("wb") as output, subprocess.Popen(command, stderr=output, env=environment) as process:
        while process.poll() is None and (spent := processor_seconds(process.pid)) < seconds:
            time.sleep(0.5)
        process.send_signal(signal.SIGUSR1)  # libFuzzer ends after the input in hand.
    log = log_file.read_text(errors="replace")
    passed = process.returncode == 0 and spent >= seconds
    print(f"{target}: {'passed' if passed else f'FAILED, see {log_file}'}", file=sys.stderr, flush=True)
    return Result(target, passed, spent, last_number(r"executed_units: (\d+)", log), last_number(r"cov: (\d+)", log))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(TARGETS)} (default: all)")
    parser.add_argument("--minutes", type=float, default=10, help="for each target (default: %(default)s)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at a time (default: %(default)s)")
    options = parser.parse_args()
    if unknown := sorted(set(options.targets) - set(TARGETS)):
        parser.error(f"there is no target {unknown[0]}")
    build()
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda target: fuzz(target, 60 * options.minutes), options.targets or TARGETS))
    print("| Target | Seconds | Inputs | Edges covered | Result |\n| --- | --- | --- | --- | --- |")
    for result in results:
        verdict = "no finding" if result.passed else "FAILED"
        print(f"| `{result.target}` | {result.seconds:.0f} | {result.inputs:,} | {result.edges:,} | {verdict} |")
    return 0 if all(result.passed for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
