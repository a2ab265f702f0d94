"""Times the part of a check that uses OpenCL, for bench/compare-applications."""

import os
import subprocess
import time
from collections.abc import Callable
from typing import TypeVar

Outcome = TypeVar("Outcome")

ROUNDS = int(os.getenv("APPLICATION_ROUNDS", "1"))  # How often a check repeats its work, to make a job of it.


def once(work: Callable[[], Outcome]) -> Outcome:
    started = time.monotonic()
    outcome = work()
    print(f"seconds with OpenCL: {time.monotonic() - started:.4f}")
    return outcome


def repeatedly(work: Callable[[], Outcome]) -> Outcome:
    """Returns the outcome of the last round."""
    for _ in range(ROUNDS - 1):
        once(work)
    return once(work)


def program(*command: str) -> str:
    """Runs a program that must succeed, and returns all that it printed."""
    result = once(
        lambda: subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    )
    print(result.stdout)
    result.check_returncode()
    return result.stdout
