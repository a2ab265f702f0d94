"""Chooses sub-tests and runs them."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import quote

from .results import FAILURES, Journal, Result, Results
from .suite import Attempt, Suite, Unavailable


@dataclass(frozen=True)
class Test:
    suite: Suite
    test: str

    @property
    def name(self) -> str:
        return f"{self.suite.name}/{self.test}"


def choose(suites: list[Suite], selections: list[str], level: str) -> list[Test]:
    """A selection is SUITE or SUITE/TEST, with wildcards. With none, every suite that is there is chosen."""
    chosen: dict[str, Test] = {}
    for selection in selections or ["*"]:
        suite_pattern, _, test_pattern = selection.partition("/")
        found = []
        for suite in (suite for suite in suites if fnmatchcase(suite.name, suite_pattern)):
            try:
                tests = suite.tests("full" if test_pattern else level)
            except Unavailable as reason:
                if suite.name == suite_pattern:
                    raise
                print(f"left out {suite.name}: {reason}", file=sys.stderr)
                continue
            found += [Test(suite, test) for test in tests if fnmatchcase(test, test_pattern or "*")]
        if not found:
            raise Unavailable(f"no sub-test matches '{selection}'; the suites are {', '.join(s.name for s in suites)}")
        chosen |= {test.name: test for test in found}
    return list(chosen.values())


class Session:
    """Runs sub-tests on one device, with the journal, the logs and the driver's cache in one folder."""

    def __init__(self, folder: Path, device: str, level: str, seconds: float) -> None:
        self.folder = folder.resolve()
        self.device = device
        self.level = level
        self.seconds = seconds
        self.journal = Journal(self.folder / f"{device}.jsonl")
        self.environment = os.environ | {"TUFF_DEVICES": device, "XDG_CACHE_HOME": str(self.folder / "cache")}

    def describe_platform(self) -> str:
        listing = subprocess.check_output(["clinfo", "--list"], env=self.environment, text=True)
        if "Device #" not in listing:
            raise Unavailable(f"there is no {self.device} device")
        return listing

    def log(self, test: Test) -> Path:
        return self.folder / self.device / test.suite.name / f"{quote(test.test, safe='@')}.log"

    def is_settled(self, result: Result | None) -> bool:
        """Whether running a sub-test again would tell nothing new."""
        return result is not None and result.status not in FAILURES and not (result.wimpy and self.level == "full")

    def run_one(self, test: Test) -> Result:
        started = time.monotonic()
        try:
            status = test.suite.run(test.test, Attempt(self.level, self.environment, self.seconds, self.log(test)))
        except subprocess.TimeoutExpired:
            status = "timeout"
        return Result(status, test.suite.wimpy and self.level != "full", round(time.monotonic() - started, 2))

    def run(self, tests: list[Test], jobs: int) -> Results:
        for test in tests:
            test.suite.prepare()
        results: Results = {}
        pool = ThreadPoolExecutor(jobs)
        try:
            running = {pool.submit(self.run_one, test): test for test in tests}
            for done in as_completed(running):
                test, result = running[done], done.result()
                results[test.name] = result
                self.journal.add(test.name, result)
                self.show_progress(f"[{len(results)}/{len(tests)}]", test, result)
        finally:
            pool.shutdown(cancel_futures=True)
        return results

    def show_progress(self, count: str, test: Test, result: Result) -> None:
        log = f"  see {self.log(test)}" if result.status in FAILURES else ""
        print(f"{count} {result.status:7} {result.seconds:6.1f} s  {test.name}{log}", file=sys.stderr)
