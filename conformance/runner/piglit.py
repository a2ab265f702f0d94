"""piglit's OpenCL profile, as Debian packages it."""

import ast
import gzip
import re
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

from .suite import Attempt, Suite, dependency

EXECUTION_TESTS = "program@execute@"
SMOKE_STRIDE = 16


class Piglit(Suite):
    name = "piglit"

    @cached_property
    def folder(self) -> Path:
        return Path(dependency("piglit"))

    @cached_property
    def commands(self) -> dict[str, list[str]]:
        commands = {}
        for test in ElementTree.fromstring(gzip.decompress((self.folder / "tests/cl.xml.gz").read_bytes())):
            options = {option.get("name"): option.get("value", "") for option in test}
            if "filename" in options:
                commands[test.attrib["name"]] = ["cl-program-tester", ast.literal_eval(options["filename"])]
            else:
                commands[test.attrib["name"]] = ast.literal_eval(options["command"])
        return commands

    def tests(self, level: str) -> list[str]:
        execution = sorted(test for test in self.commands if test.startswith(EXECUTION_TESTS))
        others = sorted(self.commands.keys() - execution)
        return others + execution[:: SMOKE_STRIDE if level == "smoke" else 1]

    def run(self, test: str, attempt: Attempt) -> str:
        program, *arguments = self.commands[test]
        if attempt.execute([self.folder / "bin" / program, *arguments], self.folder) < 0:
            return "crash"
        verdicts: list[str] = re.findall(r'"result": "(\w+)"', attempt.log.read_text(errors="replace"))
        return verdicts[-1] if verdicts and verdicts[-1] in ("pass", "skip") else "fail"
