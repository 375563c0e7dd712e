#!/usr/bin/env python3
"""Times ten kernels on warploom and on PoCL in one run, then measures start-up, memory and scaling.

    cargo build --release
    micromamba create -p target/pocl -c conda-forge pocl-cpu=7.1 pyopencl numpy
    benchmarks/compare_pocl.py --pocl target/pocl

Each time is the best of the repeats. The sides take turns, so that a slow spell of the machine falls on all.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
# Size and launches: in full, and for --quick.
CASES = {
    "saxpy": ((1 << 24, 32), (1 << 18, 2)),
    "sgemm": ((1024, 1), (128, 1)),
    "mandelbrot": ((2048, 1), (256, 1)),
    "reduce": ((1 << 24, 8), (1 << 18, 2)),
    "stencil": ((2048, 64), (256, 2)),
    "nbody": ((16384, 1), (1024, 1)),
    "histogram": ((1 << 22, 8), (1 << 16, 2)),
    "sort": ((1 << 20, 4), (1 << 14, 2)),
    "spmv": ((1 << 17, 64), (1 << 12, 2)),
    "scan": ((1 << 22, 16), (1 << 16, 2)),
}
# Neither language says how a reciprocal root is rounded. All other checksums must be equal.
TOLERANCES = {"nbody": 1e-6}
STARTS = 21
UNTOUCHED_GB = 40

Result = dict[str, Any]


def output_of(command: Sequence[object], environment: dict[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words, check=False, env=os.environ | (environment or {}), stdout=subprocess.PIPE, text=True
        )
    except OSError as error:
        sys.exit(f"cannot run {words[0]}: {error.strerror}")
    if done.returncode != 0:
        sys.exit(f"{shlex.join(words)} failed with status {done.returncode}")
    return done.stdout


class Warploom:
    def __init__(self, executable: Path, builds: Path) -> None:
        self.executable, self.builds = executable, builds

    def build(self, name: str) -> None:
        source, program = HERE / f"programs/{name}.cu", self.builds / name
        output_of([self.executable, "nvcc", "--install-nvcc", "-O3", "-arch=sm_90", source, "-o", program])

    def run(self, name: str, arguments: Sequence[int], threads: int | None = None) -> Result:
        options = [] if threads is None else ["--threads", threads]
        return dict(json.loads(output_of([self.executable, "run", *options, "--", self.builds / name, *arguments])))


def run_pocl(prefix: Path, name: str, arguments: Sequence[int], threads: int) -> Result:
    limits = dict.fromkeys(["POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"], str(threads))
    command = [prefix / "bin/python", HERE / "time_opencl.py", "Portable", name, *arguments]
    result = dict(json.loads(output_of(command, limits | {"OPENBLAS_NUM_THREADS": "1"})))
    if result["threads"] != threads:
        sys.exit(f"PoCL ran on {result['threads']} threads, not on {threads}")
    return result


def compare_speed(warploom: Warploom, pocl: Path, names: Sequence[str], repeats: int, quick: bool) -> None:
    cores = len(os.sched_getaffinity(0))
    print(f"{'':12}{'1 thread':^27}{f'{cores} threads':^27}")
    print(f"{'ns per unit':12}" + 2 * f"{'PoCL':>9}{'warploom':>10}{'ratio':>8}")
    ratios = []
    for name in names:
        size = CASES[name][quick]
        warploom.build(name)
        rounds = [
            [side for n in (1, cores) for side in (run_pocl(pocl, name, size, n), warploom.run(name, size, n))]
            for _ in range(repeats)
        ]
        checksums = [result["checksum"] for results in rounds for result in results]
        if max(checksums) - min(checksums) > TOLERANCES.get(name, 0) * max(checksums):
            sys.exit(f"{name}: the checksums of PoCL and warploom, by turns, differ: {checksums}")
        best = [1e9 * min(result["seconds"] for result in side) / rounds[0][1]["work"] for side in zip(*rounds)]
        pairs = [best[:2], best[2:]]
        ratios.append([ours / peer for peer, ours in pairs])
        print(f"{name:12}" + "".join(f"{peer:9.3f}{ours:10.3f}{ours / peer:8.2f}" for peer, ours in pairs), flush=True)
    print(f"{'geom. mean':12}" + "".join(f"{statistics.geometric_mean(column):27.2f}" for column in zip(*ratios)))
    print(f"all checksums agree; the peer is {rounds[0][0]['version']}")


def megabytes(results: Sequence[Result]) -> str:
    return f"{max(result['peak_kib'] for result in results) * 1024 / 1e6:.1f} MB"


def measure_footprint(warploom: Warploom, repeats: int, quick: bool) -> None:
    warploom.build("footprint")
    tiny, milliseconds = [], []
    for _ in range(STARTS):
        start = time.perf_counter()
        tiny.append(warploom.run("footprint", [1]))
        milliseconds.append(1e3 * (time.perf_counter() - start))
    median = statistics.median(milliseconds)
    print(f"one tiny kernel, start to end: {median:.1f} ms (median of {STARTS}), peak {megabytes(tiny)}")
    print(
        f"with {UNTOUCHED_GB} GB allocated and untouched: peak {megabytes([warploom.run('footprint', [1, UNTOUCHED_GB])])}"
    )

    blocks = 10_000 if quick else 200_000
    rounds = [[warploom.run("footprint", [count], 1) for count in (blocks, 10 * blocks)] for _ in range(repeats)]
    small, large = ([results[side] for results in rounds] for side in range(2))
    factor = min(result["seconds"] for result in large) / min(result["seconds"] for result in small)
    print(
        f"ten times a grid of {blocks} blocks: {factor:.1f} times the time, peak {megabytes(small)} to {megabytes(large)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pocl", type=Path, required=True, metavar="FOLDER", help="the environment that has PoCL")
    parser.add_argument("--warploom", type=Path, default=HERE.parent / "target/release/warploom", metavar="FILE")
    parser.add_argument("--only", nargs="+", choices=CASES, metavar="KERNEL", help="time these, and nothing else")
    parser.add_argument("--repeats", type=int, default=3, metavar="N")
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that the benchmark runs")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")

    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{processor[1] if processor else os.uname().machine}, {len(os.sched_getaffinity(0))} cores\n")
    with tempfile.TemporaryDirectory() as builds:
        warploom = Warploom(options.warploom.absolute(), Path(builds))
        compare_speed(warploom, options.pocl, options.only or list(CASES), options.repeats, options.quick)
        if not options.only:
            print()
            measure_footprint(warploom, options.repeats, options.quick)


if __name__ == "__main__":
    main()
