"""Times one OpenCL twin and prints a line of JSON. Needs pyopencl and numpy.

Usage: time_opencl.py PLATFORM KERNEL SIZE LAUNCHES, where PLATFORM is a part of its name. Inputs, warm-up and checksum
are those of the CUDA program.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl


def ramp(length: int, period: int) -> Any:
    return (np.arange(length) % period).astype(np.float32)


def noise(length: int, limit: int, dtype: type) -> Any:
    hashed = np.arange(length, dtype=np.uint32) * np.uint32(2654435761)
    hashed = (hashed ^ hashed >> 15) * np.uint32(2246822519)
    return ((hashed ^ hashed >> 13) % np.uint32(limit)).astype(dtype)


def sparse_matrix(n: int) -> list[Any]:
    lengths = 1 + noise(n, 31, np.int32)
    start = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    column = (np.repeat(np.arange(n, dtype=np.int32), lengths) + noise(start[-1], 8192, np.int32)) % n
    return [start, column, ramp(start[-1], 7)]


def problem(kernel: str, n: int) -> tuple[tuple[int, ...], tuple[int, ...], list[Any]]:
    """The global size, the local size and the arguments, of which the last is the output."""
    blocks, side, size = (n + 255) // 256, (n + 15) // 16 * 16, np.int32(n)
    if kernel == "saxpy":
        return (blocks * 256,), (256,), [size, np.float32(2), ramp(n, 251), ramp(n, 127)]
    if kernel == "sgemm":
        return (n, n), (16, 16), [size, ramp(n * n, 7), ramp(n * n, 5), np.zeros(n * n, np.float32)]
    if kernel == "mandelbrot":
        step = np.float32(3) / np.float32(n)
        return (side, side), (16, 16), [size, step, np.int32(256), np.zeros(n * n, np.int32)]
    if kernel == "reduce":
        return (blocks * 256,), (256,), [size, ramp(n, 251), np.zeros(blocks, np.float32)]
    if kernel == "stencil":
        return (n, n), (32, 8), [size, noise((n + 2) ** 2, 1000, np.float32), np.zeros(n * n, np.float32)]
    if kernel == "nbody":
        return (n,), (128,), [size, noise(4 * n, 1000, np.float32), np.zeros(n, np.float32)]
    if kernel == "histogram":
        return (528 * 256,), (256,), [size, noise(n, 2**32 - 1, np.uint32), np.zeros(256, np.uint32)]
    if kernel == "sort":
        return (n // 2,), (256,), [noise(n, 1 << 24, np.uint32), np.zeros(n, np.uint32)]
    if kernel == "spmv":
        return (n,), (128,), [*sparse_matrix(n), ramp(n, 251), np.zeros(n, np.float32)]
    if kernel == "scan":
        return (n,), (256,), [noise(n, 1000, np.uint32), np.zeros(n, np.uint32)]
    sys.exit(f"there is no kernel {kernel}")


def main(wanted: str, name: str, size: int, launches: int) -> None:
    platform = next((found for found in cl.get_platforms() if wanted in found.name), None)
    if platform is None:
        sys.exit(f"no OpenCL platform has {wanted} in its name")
    device = platform.get_devices()[0]
    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    source = (Path(__file__).parent / "programs/kernels.cl").read_text()
    kernel = cl.Kernel(cl.Program(context, source).build(), name)

    grid, block, host = problem(name, size)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    arguments = [cl.Buffer(context, flags, hostbuf=it) if isinstance(it, np.ndarray) else it for it in host]
    kernel.set_args(*arguments)
    cl.enqueue_nd_range_kernel(queue, kernel, grid, block).wait()  # The first launch compiles.
    start = time.perf_counter()
    for _ in range(launches):
        cl.enqueue_nd_range_kernel(queue, kernel, grid, block)
    queue.finish()
    seconds = time.perf_counter() - start

    cl.enqueue_copy(queue, host[-1], arguments[-1])
    output = host[-1].astype(np.int64)
    result = {
        "version": platform.version.split("  ")[0],
        "threads": device.max_compute_units,
        "seconds": seconds,
        "checksum": int((output * (np.arange(output.size) % 1009 + 1)).sum()),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
