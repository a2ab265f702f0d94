"""One of tinygrad's operators on its OpenCL back end, against NumPy."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from tinygrad import Tensor

from . import measure

generator = np.random.default_rng(7)
a, b = generator.normal(size=(2, 192, 192)).astype(np.float32)
pictures = generator.normal(size=(4, 8, 30, 30)).astype(np.float32)
filters = generator.normal(size=(16, 8, 3, 3)).astype(np.float32)
windows = sliding_window_view(pictures, (3, 3), (2, 3))
x, y, batch, weights = measure.once(lambda: [Tensor(data, device="CL").realize() for data in (a, b, pictures, filters)])

OPERATORS: dict[str, tuple[Callable[[], Any], Any]] = {
    "matmul": (lambda: x @ y, a @ b),
    "convolution": (lambda: batch.conv2d(weights), np.einsum("nchwij,ocij->nohw", windows, filters)),
    "pooling": (batch.max_pool2d, pictures.reshape(4, 8, 15, 2, 15, 2).max((3, 5))),
    "softmax": (x.softmax, np.exp(a) / np.exp(a).sum(1, keepdims=True)),
    "normalisation": (x.layernorm, (a - a.mean(1, keepdims=True)) / a.std(1, keepdims=True)),
    "cumulative": (lambda: x.cumsum(0), a.cumsum(0)),
    "gradient": (lambda: (x @ y).sin().sum().gradient(x)[0], np.cos(a @ b) @ b.T),
}

operator, expected = OPERATORS[sys.argv[1]]
result = measure.repeatedly(lambda: operator().numpy())
np.testing.assert_allclose(result, expected, atol=1e-4 * np.abs(expected).max())
