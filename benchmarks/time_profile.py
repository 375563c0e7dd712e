#!/usr/bin/env python3
"""Measures how many warp instructions a second `warploom profile` simulates, on one thread and on all.

    cargo build --release
    benchmarks/time_profile.py PROGRAM...

The time is the whole command's. The tables must be the same on both, and their cycles those of `--earlier`, if it is given.
"""

from __future__ import annotations

import argparse
import csv
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from compare_pocl import HERE

CYCLES = "gpc__cycles_elapsed.max"
INSTRUCTIONS = "smsp__inst_executed.sum"

Table = list[dict[str, str]]


def profile(warploom: Path, options: Sequence[object], command: Sequence[object]) -> tuple[float, Table]:
    """The command's seconds, and its table."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "launches.csv"
        words = [str(word) for word in [warploom, "profile", "--csv", table, *options, "--", *command]]
        start = time.perf_counter()
        done = subprocess.run(words, check=False, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if not table.exists():
            sys.exit(f"{shlex.join(words)} failed:\n{done.stderr}")
        with table.open() as rows:
            return seconds, list(csv.DictReader(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, nargs="+", metavar="PROGRAM")
    parser.add_argument("--warploom", type=Path, default=HERE.parent / "target/release/warploom", metavar="FILE")
    parser.add_argument("--earlier", type=Path, metavar="FILE", help="another build, to time on one thread")
    options = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    sides = {"1 thread": (options.warploom, 1), f"{cores} threads": (options.warploom, cores)}
    sides |= {"earlier": (options.earlier, 1)} if options.earlier else {}

    def show(name: str, instructions: float, seconds: Sequence[float]) -> None:
        print(f"{name:24}{instructions / 1e6:12.1f}" + "".join(f"{instructions / 1e6 / it:12.2f}" for it in seconds))

    print(f"{'millions':24}{'in all':>12}" + "".join(f"{side:>12}" for side in sides) + "  a second")
    counts, times = [], []
    for program in options.programs:
        seconds, tables = zip(*(profile(build, ["--threads", n], [program.absolute()]) for build, n in sides.values()))
        if tables[0] != tables[len(sides) > 1] or len({tuple(row[CYCLES] for row in table) for table in tables}) != 1:
            sys.exit(f"{program}: the tables differ")
        counts.append(sum(float(row[INSTRUCTIONS]) for row in tables[0]))
        times.append(seconds)
        show(program.name, counts[-1], seconds)
    show("all", sum(counts), [sum(side) for side in zip(*times)])


if __name__ == "__main__":
    main()
