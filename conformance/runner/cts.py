"""The Khronos CTS, which the user has built."""

import json
import subprocess
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from .suite import FOLDER, Attempt, Suite, Unavailable


@dataclass
class CtsSuite(Suite):
    """An entry of suites.toml, which explains the fields."""

    name: str
    build: Path | None
    program: str
    arguments: Sequence[str] = ()
    shorter: Sequence[str] = ()
    wimpy: bool = False
    quick: Sequence[str] = ("*",)
    smoke: int = 0
    offline: str = ""
    skip_text: str = ""

    @cached_property
    def path(self) -> Path:
        if self.build is None:
            raise Unavailable("name the folder of a built CTS with --cts or TUFF_CTS")
        path = self.build.resolve() / "test_conformance" / self.program
        if not path.exists():
            raise Unavailable(f"{path} has not been built")
        return path

    def tests(self, level: str) -> list[str]:
        listing = subprocess.check_output([self.path, "--list"], cwd=self.path.parent, text=True)
        tests = [line.strip() for line in listing.splitlines() if line.startswith("\t")]
        if level != "full":
            tests = [test for test in tests if any(fnmatchcase(test, pattern) for pattern in self.quick)]
        if level == "smoke":
            return tests[:: self.smoke] if self.smoke else []
        return tests

    def run(self, test: str, attempt: Attempt) -> str:
        command: list[str | Path] = [self.path, test, *self.arguments]
        # A file of its own, since another run may have the same sub-test and the same folder of results.
        with tempfile.NamedTemporaryFile("r", suffix=".json") as file, tempfile.TemporaryDirectory() as compiled:
            if self.offline:
                command += ["--compilation-mode", self.offline, "--compilation-cache-path", compiled]
                command += ["--compilation-program", FOLDER / "offline-compiler"]
            variables = {"CL_CONFORMANCE_RESULTS_FILENAME": file.name}
            if attempt.level != "full":
                command += self.shorter
                variables["CL_WIMPY_MODE"] = "1"
            status = attempt.execute(command, self.path.parent, **variables)
            report = file.read()
        if status < 0:
            return "crash"
        if status == 0 and self.skip_text:
            return "skip" if self.skip_text in attempt.log.read_text(errors="replace") else "pass"
        if status != 0 or not report:
            return "fail"
        verdicts = set(json.loads(report)["results"].values())
        return "fail" if "fail" in verdicts else "pass" if "pass" in verdicts else "skip"


def cts_suites(build: Path | None) -> list[Suite]:
    entries = tomllib.loads((FOLDER / "suites.toml").read_text())
    return [CtsSuite(name, build, **fields) for name, fields in entries.items()]
