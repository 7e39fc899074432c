#!/usr/bin/env python3
"""Gives each reader of users' files a large input and one ten times that, and prints what the second costs more.

The figures are the command line's processor time and peak memory, less those for the smallest input of the kind.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import BUILD, PROGRAMS, ROOT, WORK, build, emptied, print_table

SEEDS = ROOT / "tests" / "fuzz" / "seeds"
Writer = Callable[[Path, int], list[object]]


def lines_like(seed: str, old: str, new: str) -> Writer:
    def write(folder: Path, count: int) -> list[object]:
        line = (SEEDS / seed).read_text(encoding="utf-8").splitlines(keepends=True)[0]
        if old not in line:
            sys.exit(f"{seed} no longer has {old}")
        (folder / "log").write_text("".join(line.replace(old, new % number) for number in range(count)))
        return ["import", folder / "log", "--study", folder / "study.tw"]

    return write


def document_like(seed: str, key: str, old: str, new: str) -> Writer:
    def write(folder: Path, count: int) -> list[object]:
        document = json.loads((SEEDS / seed).read_text(encoding="utf-8"))
        keyed = isinstance(document[key], dict)
        first = json.dumps(next(iter(document[key].values() if keyed else document[key])))
        entries: list[Any] = [json.loads(first.replace(old, new % number)) for number in range(count)]
        document[key] = dict(enumerate(entries)) if keyed else entries
        (folder / "log").write_text(json.dumps(document))
        return ["import", folder / "log", "--study", folder / "study.tw"]

    return write


def kernel_file(folder: Path, count: int) -> list[object]:
    (folder / "k.c").write_text("".join(f"int f{number}(int x) {{ return A * x; }}\n" for number in range(count)))
    arguments = "[{ name = 'out', type = 'f32', size = 1, role = 'output' }]"
    (folder / "k.toml").write_text(f"source = 'k.c'\nentry = 'f0'\nargs = {arguments}\nknobs.A = {[*range(count)]}\n")
    return ["tasks", folder / "k.toml"]


def field(number: int, value: int | str | bytes) -> bytes:
    """One field in protobuf's wire format, so that the benchmark needs no package."""

    def varint(rest: int) -> bytes:
        return bytes([rest]) if rest < 128 else bytes([rest % 128 + 128]) + varint(rest // 128)

    if isinstance(value, int):
        return varint(8 * number) + varint(value)
    content = value.encode() if isinstance(value, str) else value
    return varint(8 * number + 2) + varint(len(content)) + content


def model(folder: Path, count: int) -> list[object]:
    """A chain of residual blocks, of three nodes each."""

    def square(name: str) -> bytes:
        return field(1, name) + field(2, field(1, field(1, 1) + field(2, 2 * field(1, field(1, 8)))))

    def node(op: str, output: str, *inputs: str) -> bytes:
        return field(1, b"".join(field(1, name) for name in inputs) + field(2, output) + field(4, op))

    blocks = max(1, count // 3)
    graph = [field(11, square("x0")), field(12, square(f"x{blocks}"))]
    for at in range(blocks):
        graph += [
            field(5, 2 * field(1, 8) + field(2, 1) + field(8, f"w{at}") + field(9, bytes(256))),
            node("MatMul", f"m{at}", f"x{at}", f"w{at}"),
            node("Relu", f"r{at}", f"m{at}"),
            node("Add", f"x{at + 1}", f"r{at}", f"x{at}"),
        ]
    (folder / "m.onnx").write_bytes(field(1, 8) + field(7, b"".join(graph)) + field(8, field(2, 18)))
    return ["tasks", folder / "m.onnx"]


READERS: list[tuple[str, int, Writer]] = [
    ("ONNX, nodes", 10_000, model),
    ("Kernel file, values and lines of C", 10_000, kernel_file),
    ("AutoTVM, records", 20_000, lines_like("autotvm/dense.log", "[-1, 4]", "[-1, %d]")),
    ("auto_scheduler, records", 20_000, lines_like("auto_scheduler/steps.json", "[2, 1], 1]", "[%d, 1], 1]")),
    ("MetaSchedule, records", 20_000, lines_like("meta_schedule/matmul.json", "[4,2]", "[%d,2]")),
    ("Kernel Tuner, records", 20_000, document_like("kernel_tuner/cache.json", "cache", '"x": 1', '"x": %d')),
    ("T4, records", 20_000, document_like("t4/results.json", "results", '"x": 1', '"x": %d')),
    ("KTT, records", 20_000, document_like("ktt/results.json", "Results", '"Value": 4', '"Value": %d')),
]


def cost_of(write: Writer, count: int) -> tuple[float, float]:
    """Seconds and megabytes. GNU time measures them, as a child of this script would inherit its peak memory."""
    folder = emptied(WORK / "parser_scaling")
    command = [str(word) for word in (BUILD / "bin" / "tunewright-cli", *write(folder, count))]
    timed = ["time", "--format=%U %S %M", f"--output={folder / 'cost'}", *command]
    subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    user, system, kilobytes = map(float, (folder / "cost").read_text().split())
    return user + system, kilobytes / 1024


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    subprocess.run(["bash", "-c", "source installer/packages.sh && install_missing time"], cwd=ROOT, check=True)
    build(*PROGRAMS)
    rows = []
    for name, count, write in READERS:
        least, once, tenfold = (cost_of(write, size) for size in (1, count, 10 * count))
        seconds, megabytes = ([cost[part] - least[part] for cost in (once, tenfold)] for part in (0, 1))
        rows.append([name, f"{count:,}", "{:.2f}, {:.2f}".format(*seconds), "{:.0f}, {:.0f}".format(*megabytes)])
    print_table(["Input", "Size", "Seconds at 1x, 10x", "MB at 1x, 10x"], rows)


if __name__ == "__main__":
    main()
