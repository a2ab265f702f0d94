"""One of tinygrad's operators on its OpenCL back end, which it calls GPU, against NumPy."""

import sys

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from tinygrad import Tensor

generator = np.random.default_rng(7)
a, b = generator.normal(size=(2, 192, 192)).astype(np.float32)
pictures = generator.normal(size=(4, 8, 30, 30)).astype(np.float32)
filters = generator.normal(size=(16, 8, 3, 3)).astype(np.float32)
x, y, batch, weights = (Tensor(values, device="GPU") for values in (a, b, pictures, filters))

match sys.argv[1]:
    case "matmul":
        result, expected = x @ y, a @ b
    case "convolution":
        windows = sliding_window_view(pictures, (3, 3), (2, 3))
        result, expected = batch.conv2d(weights), np.einsum("nchwij,ocij->nohw", windows, filters)
    case "pooling":
        result, expected = batch.max_pool2d(), pictures.reshape(4, 8, 15, 2, 15, 2).max((3, 5))
    case "softmax":
        result, expected = x.softmax(), np.exp(a) / np.exp(a).sum(1, keepdims=True)
    case "normalisation":
        result, expected = x.layernorm(), (a - a.mean(1, keepdims=True)) / a.std(1, keepdims=True)
    case "cumulative":
        result, expected = x.cumsum(0), a.cumsum(0)
    case "gradient":
        result, expected = (x @ y).sin().sum().gradient(x)[0], np.cos(a @ b) @ b.T
    case unknown:
        sys.exit(f"there is no check named {unknown}")

np.testing.assert_allclose(result.numpy(), expected, atol=1e-4 * np.abs(expected).max())
