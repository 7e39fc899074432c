#!/usr/bin/env python3
"""Tunes large int8 layers for one x86 core without VNNI, and gives each one's share of the peak of exact arithmetic.

The peak is measured before and after each layer, and the higher counts.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import harness

LAYERS = [
    *(
        f"conv2d:h={side},w={side},ci={channels},co={channels},k=3,pad=1,bias=1,type=i8,y=u8"
        for side, channels in ((56, 64), (28, 128), (14, 256), (7, 512))
    ),
    "dense:m=128,n=1536,k=384,bias=1,type=i8",
    "dense:m=128,n=384,k=1536,bias=1,type=i8",
    "dense:m=197,n=3072,k=768,bias=1,type=i8",
]


def rows(seconds: float) -> Iterator[list[object]]:
    folder = harness.emptied(harness.WORK / "integer_peak")
    target = "avx512" if "avx512bw" in Path("/proc/cpuinfo").read_text() else "avx2"
    for index, spec in enumerate(LAYERS):
        study = folder / f"{index}.tw"
        before = harness.core_peak(floats=False)
        harness.cli("tune", spec, "--study", study, "--threads", 1, "--target", target, "--time", f"{seconds:g}s")
        most = max(before, harness.core_peak(floats=False))
        [best] = harness.cli("best", "--study", study)
        yield [spec, f"{best['gflops']:.1f}", f"{most:.1f}", f"{best['gflops'] / most:.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", type=float, default=10, help="seconds of tuning for each layer (default: 10)")
    options = parser.parse_args()
    harness.build(*harness.PROGRAMS)
    harness.print_table(["Layer", "Billions of operations a second", "Peak", "Share"], rows(options.time))
    print(f"CPU: {harness.cpu_name()}.")


if __name__ == "__main__":
    main()
