#!/usr/bin/env python3
"""Tunes the operator suite, exports each kernel, and times it beside oneDNN, OpenBLAS and the FMA peak.

The work folder keeps each shape's studies and last result. Shapes that were tuned for as long before are only timed
again, and the tables hold all results in the folder, so the suite can be run in pieces.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

import harness
from harness import Timing


def dense(m: int, n: int, k: int) -> str:
    return f"dense:m={m},n={n},k={k}"


def matmul(m: int, n: int, k: int) -> str:
    return f"matmul:m={m},n={n},k={k}"


def conv(size: int, ci: int, co: int, kernel: int, stride: int = 1) -> str:
    return f"conv2d:h={size},w={size},ci={ci},co={co},k={kernel},stride={stride},pad={kernel // 2}"


def depthwise(size: int, channels: int, stride: int = 1) -> str:
    return f"{conv(size, channels, channels, 3, stride)},groups={channels}"


@dataclass
class Group:
    title: str
    counts: dict[str, int]
    by_total_time: bool = False


DENSE = [(1, 1000, 2048), (8, 1024, 1024), (49, 512, 2048), (128, 768, 768), (128, 3072, 768), (128, 768, 3072)]
MATMUL = [(32, 32, 32), (64, 64, 64), (256, 256, 256), (1024, 1024, 1024), (127, 255, 509)]
RESNET18 = {
    conv(224, 3, 64, 7, 2): 1,
    conv(56, 64, 64, 3): 4,
    conv(56, 64, 128, 3, 2): 1,
    conv(56, 64, 128, 1, 2): 1,
    conv(28, 128, 128, 3): 3,
    conv(28, 128, 256, 3, 2): 1,
    conv(28, 128, 256, 1, 2): 1,
    conv(14, 256, 256, 3): 3,
    conv(14, 256, 512, 3, 2): 1,
    conv(14, 256, 512, 1, 2): 1,
    conv(7, 512, 512, 3): 3,
}
MOBILENET_V2 = {
    depthwise(112, 32): 1,
    depthwise(112, 96, 2): 1,
    depthwise(56, 144): 1,
    depthwise(56, 144, 2): 1,
    depthwise(28, 192): 2,
    depthwise(28, 192, 2): 1,
    depthwise(14, 384): 4,
    depthwise(14, 576): 2,
    depthwise(14, 576, 2): 1,
    depthwise(7, 960): 3,
}
GROUPS = {
    "dense": Group("dense, geometric mean", {dense(*shape): 1 for shape in [*DENSE, (197, 384, 384)]}),
    "matmul": Group(
        "matmul, geometric mean", {matmul(*shape): 1 for shape in MATMUL} | {matmul(128, 128, 64) + ",batch=12": 1}
    ),
    "conv2d": Group("ResNet-18's convolutions, total time", RESNET18, by_total_time=True),
    "depthwise": Group("MobileNetV2's depthwise, total time", MOBILENET_V2, by_total_time=True),
}
SUITE = {spec: count for group in GROUPS.values() for spec, count in group.counts.items()}


@dataclass
class Result:
    spec: str
    threads: int
    tuning_seconds: float
    revision: str
    config: dict[str, object]
    versions: str = ""
    timings: tuple[Timing, ...] = ()

    def best_of(self, *makers: str) -> Timing | None:
        return min((t for t in self.timings if t.maker in makers), key=lambda t: t.seconds, default=None)

    def peer_seconds(self) -> float:
        return min(t.seconds for t in self.timings if t.maker in ("oneDNN", "OpenBLAS"))

    def ratio(self, label: str = "tuned") -> float:
        return self.peer_seconds() / harness.ours(self.timings)[label].seconds

    def share_of_peak(self) -> float:
        peak = next(t for t in self.timings if t.maker == "FMA peak")
        return harness.ours(self.timings)["tuned"].gflops / peak.gflops

    def save(self, folder: Path) -> None:
        (folder / "result.json").write_text(json.dumps(asdict(self), indent=1))


def load(file: Path) -> Result:
    fields = json.loads(file.read_text())
    return Result(**fields | {"timings": tuple(Timing(**timing) for timing in fields["timings"])})


def tune(spec: str, threads: int, seconds: float, folder: Path) -> Result:
    harness.emptied(folder)
    harness.cli("tune", spec, "--threads", threads, "--study", folder / "untuned.tw", "--trials", 1)
    study = folder / "tuned.tw"
    [best] = harness.cli("tune", spec, "--threads", threads, "--study", study, "--time", f"{seconds:g}s")
    revision = harness.run("git", "-C", harness.ROOT, "describe", "--always", "--dirty").strip()
    result = Result(spec, threads, seconds, revision, best["config"])
    result.save(folder)
    return result


def measure(spec: str, threads: int, options: argparse.Namespace) -> None:
    folder = options.work / f"threads{threads}" / harness.folder_name(spec)
    result = load(folder / "result.json") if (folder / "result.json").exists() and not options.fresh else None
    if result is None or result.tuning_seconds != options.time:
        result = tune(spec, threads, options.time, folder)
    libraries = {label: harness.export(folder / f"{label}.tw") for label in ("tuned", "untuned")}
    result.versions, timings = harness.contest(spec, libraries, "--threads", threads, "--seconds", options.compare)
    result.timings = tuple(timings)
    result.save(folder)
    harness.progress(f"{spec}, threads {threads}: {result.ratio():.2f}x, untuned {result.ratio('untuned'):.2f}x")


def shape_row(result: Result) -> list[object]:
    ours = harness.ours(result.timings)
    peers = [result.best_of(maker) for maker in ("oneDNN", "OpenBLAS")]
    return [
        f"`{result.spec}`" + harness.indirect_mark(result.config),
        SUITE.get(result.spec, ""),
        *(f"{peer.gflops:.1f}" if peer else "" for peer in peers),
        f"{ours['untuned'].gflops:.1f}",
        f"{ours['tuned'].gflops:.1f}",
        f"{result.ratio():.2f}x",
        f"{result.share_of_peak():.0%}",
    ]


def over(specs: list[str], figure: Callable[[list[Result]], str], results: dict[str, Result]) -> str:
    """A figure over some shapes, marked if any of them has no result yet."""
    present = [results[spec] for spec in specs if spec in results]
    if not present:
        return ""
    return figure(present) + ("" if len(present) == len(specs) else f" ({len(present)} of {len(specs)} shapes)")


def mean_ratio(results: list[Result], label: str = "tuned") -> str:
    return f"{geometric_mean(result.ratio(label) for result in results):.2f}x"


def total_time_ratio(results: list[Result]) -> str:
    peers = sum(SUITE[result.spec] * result.peer_seconds() for result in results)
    return f"{peers / sum(SUITE[r.spec] * harness.ours(r.timings)['tuned'].seconds for r in results):.2f}x"


def print_tables(work: Path) -> None:
    results = [result for file in sorted(work.glob("threads*/*/result.json")) if (result := load(file)).timings]
    by_threads: dict[int, dict[str, Result]] = {}
    for result in results:
        by_threads.setdefault(result.threads, {})[result.spec] = result
    for threads, shapes in by_threads.items():
        print(f"GFLOPS with {threads} thread(s). {harness.INDIRECT_NOTE}\n")
        order = [spec for spec in SUITE if spec in shapes] + [spec for spec in shapes if spec not in SUITE]
        header = ["Shape", "Count", "oneDNN", "OpenBLAS", "Untuned", "Tuned", "To the faster peer", "Of the FMA peak"]
        harness.print_table(header, (shape_row(shapes[spec]) for spec in order))

    figures: list[tuple[str, list[str], Callable[[list[Result]], str]]] = [
        *((g.title, list(g.counts), total_time_ratio if g.by_total_time else mean_ratio) for g in GROUPS.values()),
        ("the worst single shape", list(SUITE), lambda some: f"{min(result.ratio() for result in some):.2f}x"),
        ("1024³, of the FMA peak", [matmul(1024, 1024, 1024)], lambda some: f"{some[0].share_of_peak():.0%}"),
        ("untuned baselines, geometric mean", list(SUITE), lambda some: mean_ratio(some, "untuned")),
    ]
    harness.print_table(
        ["Against the faster peer", *(f"{threads} thread(s)" for threads in by_threads)],
        ([title, *(over(specs, how, shapes) for shapes in by_threads.values())] for title, specs, how in figures),
    )
    print(f"CPU: {harness.cpu_name()}. Peers: {', '.join(sorted({result.versions for result in results}))}.")
    tunings = sorted({f"{result.tuning_seconds:g} s a shape at {result.revision}" for result in results})
    print(f"Tuned for {'; '.join(tunings)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help=f"groups ({', '.join(GROUPS)}) or operators (default: all groups)")
    parser.add_argument("--time", type=float, default=60, help="seconds of tuning for each shape (default: 60)")
    parser.add_argument("--compare", type=float, default=1, help="seconds of timing for each shape (default: 1)")
    parser.add_argument("--threads", type=int, action="append", help="may be repeated (default: 1 and 2)")
    parser.add_argument("--work", type=Path, default=harness.WORK / "peers")
    parser.add_argument("--fresh", action="store_true", help="tune again what the work folder already holds")
    parser.add_argument("--print", action="store_true", help="only print the work folder's tables")
    parser.add_argument("--build-only", action="store_true", help="only fetch the peers and build")
    harness.add_peers_option(parser)
    options = parser.parse_args()

    if not options.print:
        harness.build_with_peers(options.peers)
        if options.build_only:
            return
        for threads in options.threads or [1, 2]:
            for shape in options.shapes or GROUPS:
                for spec in GROUPS[shape].counts if shape in GROUPS else [shape]:
                    measure(spec, threads, options)
    print_tables(options.work)


if __name__ == "__main__":
    main()
