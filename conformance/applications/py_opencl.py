"""One of PyOpenCL's generated algorithms, against NumPy."""

import sys

import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, clmath, clrandom

from . import measure

context = measure.once(lambda: cl.Context(cl.get_platforms()[0].get_devices()[:1]))
queue = cl.CommandQueue(context)
reals = np.random.default_rng(7).uniform(0.5, 2, 200_003).astype(np.float32)
whole = (reals * 1000).astype(np.int32)
numbers = (reals - 1j * reals[::-1]).astype(np.complex64)
device_reals, device_whole, device_numbers = (array.to_device(queue, values) for values in (reals, whole, numbers))

match sys.argv[1]:
    case "maths":
        result = measure.repeatedly(lambda: (clmath.log(device_reals + 1) * clmath.tanh(device_reals) ** 1.5).get())
        np.testing.assert_allclose(result, np.log(reals + 1) * np.tanh(reals) ** 1.5, rtol=1e-5)
    case "complex":
        result = measure.repeatedly(lambda: clmath.exp(device_numbers).get())
        np.testing.assert_allclose(result, np.exp(numbers), rtol=1e-5)
    case "random":
        generator = clrandom.PhiloxGenerator(context, seed=7)
        result = measure.repeatedly(lambda: generator.normal(queue, reals.size, np.float32).get())
        np.testing.assert_allclose([result.mean(), result.std()], [0, 1], atol=0.01)
    case "reduce":
        result = measure.repeatedly(lambda: (array.sum(device_whole).get(), array.max(device_reals).get()))
        assert result == (whole.sum(), reals.max())
    case "scan":
        np.testing.assert_array_equal(measure.repeatedly(lambda: array.cumsum(device_whole).get()), whole.cumsum())
    case "filter":
        kept, count = measure.repeatedly(
            lambda: [part.get() for part in algorithm.copy_if(device_whole, "ary[i] % 3 == 0")[:2]]
        )
        np.testing.assert_array_equal(kept[:count], whole[whole % 3 == 0])
    case "sort":
        sort = measure.once(lambda: algorithm.RadixSort(context, "int *keys", "keys[i]", ["keys"]))
        result = measure.repeatedly(lambda: sort(device_whole, key_bits=12)[0][0].get())
        np.testing.assert_array_equal(result, np.sort(whole))
    case unknown:
        sys.exit(f"there is no check named {unknown}")
