#!/usr/bin/env python3
"""Compares `warploom profile --sample` with the full run, on grids of so many waves.

cargo build --release
benchmarks/compare_sample.py [--waves N] [--gpu NAME]
"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from compare_pocl import HERE, Warploom, output_of
from time_profile import CYCLES, profile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--warploom", type=Path, default=HERE.parent / "target/release/warploom", metavar="FILE")
    parser.add_argument("--waves", type=int, default=50, metavar="N")
    parser.add_argument("--gpu", default="h100", metavar="NAME")
    options = parser.parse_args()
    print(f"{'':12}{'cycles':>12}{'error, %':>10}{'seconds':>10}{'sampled':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as builds:
        warploom = Warploom(options.warploom.absolute(), Path(builds))
        warploom.build("waves")
        program = warploom.builds / "waves"
        for name in output_of([warploom.executable, "run", "--", program]).split():
            sides = [["--gpu", options.gpu, *sample] for sample in ([], ["--sample"])]
            seconds, tables = zip(*(profile(warploom.executable, it, [program, name, options.waves]) for it in sides))
            whole, sampled = (sum(float(row[CYCLES]) for row in table) for table in tables)
            times = f"{seconds[0]:10.1f}{seconds[1]:10.2f}{seconds[0] / seconds[1]:8.1f}"
            print(f"{name:12}{whole:12.0f}{100 * (sampled / whole - 1):+10.1f}{times}", flush=True)


if __name__ == "__main__":
    main()
