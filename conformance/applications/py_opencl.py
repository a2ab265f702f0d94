"""One of PyOpenCL's generated algorithms, against NumPy."""

import sys

import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, clmath, clrandom

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
reals = np.random.default_rng(7).uniform(0.5, 2, 200_003).astype(np.float32)
whole = (reals * 1000).astype(np.int32)
device_reals, device_whole = array.to_device(queue, reals), array.to_device(queue, whole)

match sys.argv[1]:
    case "maths":
        result = clmath.log(device_reals + 1) * clmath.tanh(device_reals) ** 1.5
        np.testing.assert_allclose(result.get(), np.log(reals + 1) * np.tanh(reals) ** 1.5, rtol=1e-5)
    case "complex":
        numbers = (reals - 1j * reals[::-1]).astype(np.complex64)
        np.testing.assert_allclose(clmath.exp(array.to_device(queue, numbers)).get(), np.exp(numbers), rtol=1e-5)
    case "random":
        normal = clrandom.PhiloxGenerator(context, seed=7).normal(queue, reals.size, np.float32).get()
        np.testing.assert_allclose([normal.mean(), normal.std()], [0, 1], atol=0.01)
    case "reduce":
        assert (array.sum(device_whole).get(), array.max(device_reals).get()) == (whole.sum(), reals.max())
    case "scan":
        np.testing.assert_array_equal(array.cumsum(device_whole).get(), whole.cumsum())
    case "filter":
        kept, count, _ = algorithm.copy_if(device_whole, "ary[i] % 3 == 0")
        np.testing.assert_array_equal(kept.get()[: count.get()], whole[whole % 3 == 0])
    case "sort":
        (ordered,), _ = algorithm.RadixSort(context, "int *keys", "keys[i]", ["keys"])(device_whole, key_bits=12)
        np.testing.assert_array_equal(ordered.get(), np.sort(whole))
    case unknown:
        sys.exit(f"there is no check named {unknown}")
