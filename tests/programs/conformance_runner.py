"""The conformance runner, on a stand-in for a CTS program whose sub-tests do what their names say."""

import contextlib
import io
import tempfile
import unittest
from pathlib import Path

from runner.cts import CtsSuite
from runner.results import NOT_RUN, Result, is_regression, table
from runner.session import Session, choose
from runner.suite import Unavailable

PROGRAM = r"""#!/bin/sh
case $1 in
  --list) printf '\t%s\n' pass fail skip crash hang silent; exit ;;
  crash) kill -ABRT $$ ;;
  hang) exec sleep 100 ;;
  silent) exit 0 ;;
esac
echo "{\"results\": {\"$1\": \"$1\"}}" >"$CL_CONFORMANCE_RESULTS_FILENAME"
"""


class Runner(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a folder ")))
        self.enterContext(contextlib.redirect_stderr(io.StringIO()))
        program = self.folder / "test_conformance/program"
        program.parent.mkdir()
        program.write_text(PROGRAM)
        program.chmod(0o755)
        self.suites = [
            CtsSuite("suite", self.folder, "program", wimpy=True, smoke=4),
            CtsSuite("absent", self.folder, "x"),
        ]

    def chosen(self, selections, level):
        return [test.test for test in choose(self.suites, selections, level)]

    def test_outcomes_are_told_apart_and_survive_in_the_journal(self):
        session = Session(self.folder, "cpu", "quick", 600)
        session.run([test for test in choose(self.suites, [], "quick") if test.test != "hang"], jobs=2)
        Session(self.folder, "cpu", "quick", 0.1).run(choose(self.suites, ["suite/hang"], "quick"), jobs=1)
        statuses = {name.removeprefix("suite/"): result.status for name, result in session.journal.latest().items()}
        expected = {
            "pass": "pass",
            "fail": "fail",
            "skip": "skip",
            "crash": "crash",
            "hang": "timeout",
            "silent": "fail",
        }
        self.assertEqual(statuses, expected)

    def test_levels_and_patterns_choose_sub_tests(self):
        self.assertEqual(self.chosen([], "smoke"), ["pass", "hang"])
        self.assertEqual(self.chosen(["suite/s*", "suite/skip"], "smoke"), ["skip", "silent"])

    def test_a_selection_that_finds_nothing_is_an_error(self):
        for selection in ("absent", "misspelt", "suite/misspelt"):
            with self.assertRaises(Unavailable):
                self.chosen([selection], "quick")

    def test_resuming_repeats_failures_and_wimpy_passes_of_a_full_run(self):
        quick, full = (Session(self.folder, "cpu", level, 1) for level in ("quick", "full"))
        self.assertTrue(quick.is_settled(Result("pass", wimpy=True)))
        self.assertFalse(full.is_settled(Result("pass", wimpy=True)))
        self.assertFalse(quick.is_settled(Result("crash")))
        self.assertFalse(quick.is_settled(None))

    def test_only_new_failures_and_new_skips_are_regressions(self):
        for outcome, before in (("fail", "pass"), ("crash", NOT_RUN), ("skip", "pass")):
            self.assertTrue(is_regression(Result(outcome), Result(before)))
        for outcome, before in (("crash", "fail"), ("pass", "fail"), ("skip", NOT_RUN), (NOT_RUN, "pass")):
            self.assertFalse(is_regression(Result(outcome), Result(before)))

    def test_the_table_keeps_the_four_outcomes_apart(self):
        statuses = ["pass", "fail", "timeout", *["skip"] * 3, *[NOT_RUN] * 4]
        text = table({f"suite/{index}": Result(status) for index, status in enumerate(statuses)})
        self.assertRegex(text, r"\| suite +\| +1 \| +2 \| +3 \| +4 \|")


unittest.main()
