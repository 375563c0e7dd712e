#!/usr/bin/env python3
"""Times ten compute shaders on warploom and on Mesa's lavapipe in one run, with and without robust buffer access.

    cargo build --release
    apt install g++ glslang-tools libvulkan-dev python3-numpy
    micromamba create -p target/mesa -c conda-forge mesa-lavapipe
    benchmarks/compare_lavapipe.py --lavapipe target/mesa/share/vulkan/icd.d/lvp_icd.x86_64.json

Each time is the best of the repeats of one dispatch, from its submission until the queue is idle.
"""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from compare_pocl import HERE, output_of


class Case(NamedTuple):
    name: str
    groups: str
    size: int
    # The last holds the results.
    buffers: Sequence[Any]


def cases() -> Iterator[Case]:
    random = np.random.default_rng(1)

    def floats(count: int) -> Any:
        return random.random(count, np.float32)

    def words(count: int, limit: int = 1 << 32) -> Any:
        return random.integers(0, limit, count, np.uint32)

    n = 1 << 23
    yield Case("saxpy", f"{n // 256},1,1", n, [floats(n), floats(n)])
    yield Case("reduce", f"{n // 256},1,1", n, [floats(n), floats(n // 256)])
    yield Case("sgemm", "32,32,1", 512, [floats(512 * 512) for _ in range(3)])
    yield Case("mandelbrot", "64,64,1", 1024, [words(1 << 20)])
    yield Case("stencil", "128,128,1", 2048, [floats(2050 * 2050), floats(2048 * 2048)])
    yield Case("nbody", "64,1,1", 8192, [floats(4 * 8192), floats(8192)])
    n = 1 << 20
    yield Case("histogram", "256,1,1", 4 * n, [words(4 * n), words(256, 1)])
    yield Case("sort", f"{n // 512},1,1", n, [words(n), words(n)])
    yield Case("scan", f"{4 * n // 256},1,1", 4 * n, [words(4 * n, 100), words(4 * n)])
    rows = 1 << 17
    starts = np.cumsum(words(rows + 1, 32), dtype=np.uint32)
    entries = int(starts[-1])
    yield Case(
        "spmv", f"{rows // 256},1,1", rows, [starts, words(entries, rows), floats(entries), floats(rows), floats(rows)]
    )


def dispatch(
    command: Sequence[object], environment: dict[str, str], case: Case, folder: Path
) -> tuple[float, str, Any]:
    """The milliseconds, the device's name and the results."""
    files = [folder / f"{index}.bin" for index in range(len(case.buffers))]
    for file, buffer in zip(files, case.buffers):
        buffer.tofile(file)
    said = output_of([*command, "--groups", case.groups, "--push", case.size, *files], environment)
    milliseconds, device = said.strip().split(" ms on ")
    return float(milliseconds), device, np.fromfile(files[-1], case.buffers[-1].dtype)


def options_and_peer(description: str) -> tuple[argparse.Namespace, dict[str, str]]:
    """The arguments, and the environment in which a program finds lavapipe."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--warploom", type=Path, default=HERE.parent / "target/release/warploom", metavar="FILE")
    parser.add_argument("--lavapipe", required=True, metavar="FILE", help="its driver's manifest")
    parser.add_argument("--repeats", type=int, default=5, metavar="N")
    options = parser.parse_args()
    return options, dict.fromkeys(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"], options.lavapipe)


def main() -> None:
    options, peer = options_and_peer(__doc__)
    print(f"{'':12}{'unchecked':^28}{'robust':^28}\n{'ms':12}" + 2 * f"{'lavapipe':>10}{'warploom':>10}{'ratio':>8}")
    ratios = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        host, shader = folder / "run_shader", folder / "shader.spv"
        output_of(["g++", "-std=c++17", HERE.parent / "examples/vulkan/run_shader.cpp", "-lvulkan", "-o", host])
        for case in cases():
            output_of(["glslangValidator", "-V", HERE / f"programs/{case.name}.comp", "-o", shader])
            pairs = []
            for flags in [], ["--robust"]:
                command = [host, shader, "--time", options.repeats, *flags]
                theirs, device, expected = dispatch(command, peer, case, folder)
                ours, _, found = dispatch([options.warploom, "run", "--", *command], {}, case, folder)
                # Vulkan leaves rounding open, and at the Mandelbrot set's edge that changes the count of trips.
                agrees = np.isclose(found, expected, 1e-4, 1e-5) if found.dtype == np.float32 else found == expected
                if agrees.mean() < (0.99 if case.name == "mandelbrot" else 1):
                    sys.exit(f"{case.name}: {np.sum(~agrees)} of the results differ")
                pairs.append((theirs, ours))
            ratios.append([ours / theirs for theirs, ours in pairs])
            print(f"{case.name:12}" + "".join(f"{a:10.1f}{b:10.1f}{b / a:8.2f}" for a, b in pairs), flush=True)
    print(f"{'geom. mean':12}" + "".join(f"{statistics.geometric_mean(column):28.2f}" for column in zip(*ratios)))
    print(f"all results agree; the peer is {device}")


if __name__ == "__main__":
    main()
