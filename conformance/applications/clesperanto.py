"""One of clEsperanto's operations on a volume, against SciPy's."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pyclesperanto as cle
from scipy import ndimage

from . import measure

volume = ndimage.zoom(np.random.default_rng(7).random((8, 16, 16), np.float32), 4, order=1)
specks = (volume > 0.75).astype(np.uint8)
BOX = {"radius_x": 1, "radius_y": 1, "radius_z": 1}
OPERATIONS: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
    "blur": (
        lambda: cle.gaussian_blur(volume, sigma_x=2, sigma_y=2, sigma_z=2),
        lambda: ndimage.gaussian_filter(volume, 2, mode="nearest"),
    ),
    "label": (  # The two number the specks in different orders, so their sizes are compared.
        lambda: np.sort(np.bincount(np.asarray(cle.connected_component_labeling(specks, connectivity="box")).ravel())),
        lambda: np.sort(np.bincount(ndimage.label(specks, np.ones((3, 3, 3)))[0].ravel())),
    ),
    "maximum": (lambda: cle.maximum_filter(volume, **BOX), lambda: ndimage.maximum_filter(volume, 3, mode="nearest")),
    "median": (lambda: cle.median(volume, **BOX), lambda: ndimage.median_filter(volume, 3, mode="nearest")),
    "projection": (lambda: cle.mean_z_projection(volume), lambda: volume.mean(0)),
}

on_device, on_host = OPERATIONS[sys.argv[1]]
np.testing.assert_allclose(measure.repeatedly(lambda: np.asarray(on_device())), on_host(), atol=1e-4)
