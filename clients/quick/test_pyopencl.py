import numpy as np
import pyopencl as cl
import pyopencl.array as arrays
import pytest
from pyopencl import clmath
from pyopencl.algorithm import RadixSort, copy_if
from pyopencl.bitonic_sort import BitonicSort
from pyopencl.scan import InclusiveScanKernel

NUMBERS = np.random.default_rng(0).integers(0, 1 << 16, 1 << 15, np.int32)


@pytest.fixture(scope="module")
def queue():
    context = cl.create_some_context(interactive=False)
    assert "warploom" in context.devices[0].name
    return cl.CommandQueue(context)


def test_arrays(queue):
    values = NUMBERS / 1000
    on_device = arrays.to_device(queue, values)
    np.testing.assert_allclose((2 * clmath.sin(on_device) + on_device).get(), 2 * np.sin(values) + values, atol=1e-12)
    assert arrays.dot(on_device, on_device).get() == pytest.approx(values @ values)
    assert arrays.max(on_device[100:]).get() == values[100:].max()


def test_scans(queue):
    sums = InclusiveScanKernel(queue.context, np.int32, "a + b", neutral="0")(arrays.to_device(queue, NUMBERS))
    np.testing.assert_array_equal(sums.get(), NUMBERS.cumsum())
    kept, count, _ = copy_if(arrays.to_device(queue, NUMBERS), "ary[i] % 3 == 0")
    np.testing.assert_array_equal(kept.get()[: count.get()], NUMBERS[NUMBERS % 3 == 0])


def test_sorts(queue):
    radix = RadixSort(queue.context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    (ordered,), _ = radix(arrays.to_device(queue, NUMBERS), key_bits=16)
    np.testing.assert_array_equal(ordered.get(), np.sort(NUMBERS))
    ordered, _ = BitonicSort(queue.context)(arrays.to_device(queue, NUMBERS[:2048]))
    np.testing.assert_array_equal(ordered.get(), np.sort(NUMBERS[:2048]))
