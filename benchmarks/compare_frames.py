#!/usr/bin/env python3
"""Times 1280x720 frames, most of 100,000 textured triangles, on warploom and on Mesa's lavapipe in one run.

    cargo build --release
    apt install g++ glslang-tools libvulkan-dev python3-numpy
    micromamba create -p target/mesa -c conda-forge mesa-lavapipe
    benchmarks/compare_frames.py --lavapipe target/mesa/share/vulkan/icd.d/lvp_icd.x86_64.json

Each time is the best of the repeats of one frame, from the start of its recording until the queue is idle.
"""

from __future__ import annotations

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from compare_lavapipe import options_and_peer
from compare_pocl import HERE, output_of

SCENES = ["terrain", "scattered", "large", "blended", "half-floats", "multisampled", "tessellated", "many-draws"]
SCENES += ["layers", "plain-layers"]
# The pictures agree if no more than this share of the pixels have a channel that differs by over so much of 255.
MOST_DIFFERING, STEP = 0.01, 8


def main() -> None:
    options, peer = options_and_peer(__doc__)
    print(f"{'ms':14}{'lavapipe':>10}{'warploom':>10}{'ratio':>8}{'differing':>11}")
    ratios = []
    with tempfile.TemporaryDirectory() as name:
        host, pixels = Path(name) / "frames", Path(name) / "pixels.bin"
        output_of(["g++", "-std=c++20", "-O1", HERE / "programs/frames.cpp", "-lvulkan", "-o", host])
        for scene in SCENES:
            times, pictures = [], []
            for start, environment in ([], peer), ([options.warploom, "run", "--"], {}):
                times.append(float(output_of([*start, host, scene, options.repeats, pixels], environment)))
                pictures.append(np.fromfile(pixels, np.uint8).reshape(-1, 4).astype(int))
            differing = np.mean(np.abs(pictures[0] - pictures[1]).max(axis=1) > STEP)
            ratios.append(times[1] / times[0])
            print(f"{scene:14}{times[0]:10.1f}{times[1]:10.1f}{ratios[-1]:8.2f}{differing:11.3%}", flush=True)
            if differing > MOST_DIFFERING:
                sys.exit(f"{scene}: the pictures differ")
    print(f"{'geom. mean':14}{statistics.geometric_mean(ratios):28.2f}")


if __name__ == "__main__":
    main()
