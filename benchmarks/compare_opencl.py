#!/usr/bin/env python3
"""Runs ten kernels on warploom as CUDA and as OpenCL C, and compares their checksums, their time and their cycles.

    cargo build --release
    pip install pyopencl numpy
    benchmarks/compare_opencl.py

Each time is the best of the repeats, in which the sides take turns. Cycles are those of one launch of a smaller size.
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from compare_pocl import CASES, HERE, TOLERANCES, Warploom, output_of
from time_profile import CYCLES, profile


def commands(warploom: Warploom, name: str, arguments: Sequence[int]) -> list[list[object]]:
    opencl = [sys.executable, HERE / "time_opencl.py", "warploom", name]
    return [[warploom.builds / name, *arguments], [*opencl, *arguments]]


def best_seconds(warploom: Warploom, name: str, quick: bool, repeats: int, threads: int) -> list[float]:
    run = [warploom.executable, "run", "--threads", threads, "--"]
    sides = commands(warploom, name, CASES[name][quick])
    rounds = [[json.loads(output_of([*run, *side])) for side in sides] for _ in range(repeats)]
    checksums = [result["checksum"] for results in rounds for result in results]
    if max(checksums) - min(checksums) > TOLERANCES.get(name, 0) * max(checksums):
        sys.exit(f"{name}: the checksums of CUDA and OpenCL, by turns, differ: {checksums}")
    return [min(result["seconds"] for result in side) for side in zip(*rounds)]


def cycles(warploom: Warploom, name: str, gpu: str) -> list[float]:
    sides = commands(warploom, name, [CASES[name][True][0], 1])
    options = ["--gpu", gpu, "--launch-count", "1"]
    return [float(profile(warploom.executable, options, side)[1][0][CYCLES]) for side in sides]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--warploom", type=Path, default=HERE.parent / "target/release/warploom", metavar="FILE")
    parser.add_argument("--only", nargs="+", choices=CASES, metavar="KERNEL", help="run these, and nothing else")
    parser.add_argument("--repeats", type=int, default=3, metavar="N")
    parser.add_argument("--threads", type=int, default=1, metavar="N")
    parser.add_argument("--gpu", default="h100", metavar="NAME", help="the chip whose cycles are counted")
    parser.add_argument("--quick", action="store_true", help="time the smaller sizes")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")

    print(f"{'':12}{'milliseconds':^28}{'cycles':^28}\n{'':12}" + 2 * f"{'CUDA':>10}{'OpenCL':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as builds:
        warploom = Warploom(options.warploom.absolute(), Path(builds))
        for name in options.only or CASES:
            warploom.build(name)
            times = [1e3 * it for it in best_seconds(warploom, name, options.quick, options.repeats, options.threads)]
            pairs = [times, cycles(warploom, name, options.gpu)]
            print(f"{name:12}" + "".join(f"{a:10.0f}{b:10.0f}{b / a:8.2f}" for a, b in pairs), flush=True)
    print("all checksums agree")


if __name__ == "__main__":
    main()
