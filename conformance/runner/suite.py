"""What all suites have in common: sub-tests, each a process with a time limit."""

import shlex
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1]
LEVELS = ("smoke", "quick", "full")


class Unavailable(Exception):
    """A suite is not installed or built."""


@dataclass(frozen=True)
class Attempt:
    """The conditions of one run of one sub-test."""

    level: str
    environment: dict[str, str]
    seconds: float
    log: Path

    def execute(self, command: Sequence[str | Path], folder: Path, **variables: str) -> int:
        """Returns the exit status, or raises subprocess.TimeoutExpired."""
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("w") as log:
            print(f"$ cd {shlex.quote(str(folder))} && {shlex.join(map(str, command))}", file=log, flush=True)
            return subprocess.run(
                command,
                cwd=folder,
                env=self.environment | variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=self.seconds,
                check=False,
            ).returncode


class Suite(ABC):
    name: str
    wimpy = False  # It tests less below the full level.

    @abstractmethod
    def tests(self, level: str) -> list[str]:
        """The sub-tests of a level; those of the full level are all."""

    def prepare(self) -> None:  # noqa: B027
        """Installs what only running needs. It is called before any sub-test starts."""

    @abstractmethod
    def run(self, test: str, attempt: Attempt) -> str:
        """Returns "pass", "skip", "fail" or "crash"."""


def dependency(name: str) -> str:
    """Installs a set of scripts/dependencies, and returns where it is."""
    try:
        return subprocess.check_output([FOLDER.parent / "scripts/dependencies", name], text=True).rstrip("\n")
    except subprocess.CalledProcessError as error:
        raise Unavailable(f"scripts/dependencies {name} failed") from error
