"""pyFAI integrates a diffraction picture by one of its methods, against the same method on the host."""

import sys

import numpy as np
import pyFAI

from . import measure

splitting, algorithm = sys.argv[1].split("-")
geometry = {"detector": "Pilatus300k", "dist": 0.1, "poni1": 0.05, "poni2": 0.04, "wavelength": 1e-10}
integrator = pyFAI.load(geometry)
picture = np.random.default_rng(7).poisson(100 + 90 * np.sin(integrator.center_array(unit="2th_deg"))).astype(np.int32)

expected = integrator.integrate1d(picture, 500, error_model="poisson", method=(splitting, algorithm, "cython"))
method = (splitting, algorithm, "opencl", (0, 0))
result = measure.repeatedly(lambda: integrator.integrate1d(picture, 500, error_model="poisson", method=method))
# The device finds a pixel's bin in single precision, so an unsplit pixel on a border may go to the other side.
tolerance = 1e-2 if splitting == "no" else 1e-4
np.testing.assert_allclose([result.intensity, result.sigma], [expected.intensity, expected.sigma], rtol=tolerance)
