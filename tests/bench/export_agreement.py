#!/usr/bin/env python3
"""Compares the time that Tunewright reports with what an independent program measures through the export.

The report is a median, so it is set beside the independent program's median round as well as its best.
"""

import argparse
from collections.abc import Iterator

import harness

SPECS = [
    "matmul:m=32,n=32,k=32",
    "dense:m=1,n=256,k=256",
    "dense:m=128,n=768,k=768",
    "conv2d:h=28,w=28,ci=128,co=128,k=3,pad=1,bias=1,act=relu",
    "conv2d:h=56,w=56,ci=144,co=144,groups=144,k=3,pad=1",
]


def rows(options: argparse.Namespace) -> Iterator[list[object]]:
    for spec in options.specs:
        study = harness.emptied(harness.WORK / "agreement" / harness.folder_name(spec)) / "tuned.tw"
        threads = ["--threads", options.threads]
        budget = ["--time", f"{options.time:g}s", "--cache", options.cache]
        [best] = harness.cli("tune", spec, "--study", study, *budget, *threads)
        timing = ["--one-peer", "--seconds", options.compare, *["--cold-weights"] * (options.cache == "model")]
        _, timings = harness.contest(spec, {"tuned": harness.export(study)}, *timing, *threads)
        measured = harness.ours(timings)["tuned"]
        yield [
            f"`{spec}`",
            f"{best['seconds'] * 1e6:.2f}",
            *(f"{s * 1e6:.2f} ({s / best['seconds'] - 1:+.1%})" for s in (measured.median_seconds, measured.seconds)),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", default=SPECS)
    parser.add_argument("--time", type=float, default=3, help="seconds of tuning for each operator (default: 3)")
    parser.add_argument("--compare", type=float, default=1, help="seconds of timing for each operator (default: 1)")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--cache", choices=["warm", "model"], default="warm", help="for both sides")
    harness.add_peers_option(parser)
    options = parser.parse_args()

    harness.build_with_peers(options.peers)
    header = ["Operator", "Reported, microseconds", "Measured: median round", "Measured: best round"]
    harness.print_table(header, rows(options))
    print(f"Threads: {options.threads}. Cache: {options.cache}. CPU: {harness.cpu_name()}.")


if __name__ == "__main__":
    main()
