#!/usr/bin/env python3
"""Measures the time and memory of `warploom check` beside those of the interpreter on one thread.

    cargo build --release
    benchmarks/check_cost.py

Each of four kernels runs at a size and at ten times its work. The sides take turns, and each time is the best.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from compare_pocl import HERE, Result, Warploom

# The arguments, those for ten times the work, and the device memory that a size touches.
CASES: dict[str, tuple[tuple[int, int], tuple[int, int], Callable[[int], int]]] = {
    "saxpy": ((1 << 24, 4), (10 << 24, 1), lambda size: 8 * size),
    "sgemm": ((512, 2), (1104, 1), lambda size: 12 * size * size),
    "mandelbrot": ((2048, 1), (6480, 1), lambda size: 4 * size * size),
    "reduce": ((1 << 24, 2), (10 << 24, 1), lambda size: 4 * size + size // 64),
}


def measure(command: Sequence[object]) -> Result:
    """What the program prints, with its peak resident bytes."""
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        assert process.stdout is not None
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed:\n{output}")
    return dict(json.loads(output.splitlines()[0]), peak=usage.ru_maxrss * 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--warploom", type=Path, default=HERE.parent / "target/release/warploom", metavar="FILE")
    parser.add_argument("--repeats", type=int, default=2, choices=range(1, 10), metavar="N")
    options = parser.parse_args()
    os.environ["WARPLOOM_TIER"] = "interpreter"
    verbs = [["run", "--threads", "1"], ["check", "--allow", "leak"]]
    print(
        f"{'ns per unit':12}{'size':>10}{'run':>8}{'check':>8}{'ratio':>7}{'device MB':>11}{'added MB':>10}{'ratio':>7}"
    )
    with tempfile.TemporaryDirectory() as builds:
        warploom = Warploom(options.warploom.absolute(), Path(builds))
        for name, (small, large, device_bytes) in CASES.items():
            warploom.build(name)
            for arguments in small, large:
                commands = [[warploom.executable, *verb, "--", warploom.builds / name, *arguments] for verb in verbs]
                results = [measure(command) for command in commands * options.repeats]
                if len({result["checksum"] for result in results}) != 1:
                    sys.exit(f"{name}: the checksums differ")
                run, check = (min(result["ns_per_unit"] for result in results[side::2]) for side in range(2))
                device, added = device_bytes(arguments[0]) / 1e6, (results[1]["peak"] - results[0]["peak"]) / 1e6
                times = f"{run:8.2f}{check:8.2f}{check / run:7.1f}"
                print(f"{name:12}{arguments[0]:10}{times}{device:11.0f}{added:10.0f}{added / device:7.1f}", flush=True)


if __name__ == "__main__":
    main()
