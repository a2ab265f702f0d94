"""One of Boost.Compute's algorithms, against the standard library's."""

import sys

from . import measure

measure.program("boost_compute", sys.argv[1], str(measure.ROUNDS))
