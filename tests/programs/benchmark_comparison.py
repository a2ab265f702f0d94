"""The arithmetic of bench/compare."""

import unittest
from xml.etree import ElementTree

from comparison import report
from comparison.platforms import Result


def times(*values):
    results = (Result("measured", value, "us") if value else Result("FAILED") for value in values)
    return dict(zip(ROWS, results, strict=True))


ROWS = ["group/a<b", "group/second", "group/third"]
RESULTS = {"tuff": times(1, 10, None), "pocl": times(30, 7, 1), "pocl-512": times(8, 9, 1), "intel": times(None, 5, 1)}


class Comparison(unittest.TestCase):
    groups = report.compare(ROWS, RESULTS, worst_first=False)

    def test_each_row_is_compared_with_the_best_peer_that_got_it_right(self):
        self.assertEqual([row.ratio for row in self.groups["group"]], [8, 0.5, None])

    def test_the_mean_says_how_many_rows_it_leaves_out(self):
        self.assertIn("Geometric mean of 2 of 3 rows: 2.00x. Lowest: 0.50x.", report.overview(self.groups))

    def test_the_chart_is_well_formed_whatever_the_names(self):
        self.assertIn("group/a<b", [element.text for element in ElementTree.fromstring(report.chart(self.groups))])


unittest.main()
