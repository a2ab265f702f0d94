"""Results: the journal that runs append to, the recorded ones in the repository, and tables of either."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from .suite import FOLDER

FAILURES = ("fail", "crash", "timeout")
NOT_RUN = "not-run"
TITLES = {"cpu": "CPU", "vulkan": "Vulkan, on lavapipe 25", "vulkan-h100": "Vulkan, on an NVIDIA H100"}


@dataclass(frozen=True)
class Result:
    status: str
    wimpy: bool = False
    seconds: float = 0


Results = dict[str, Result]  # By SUITE/TEST.


class Journal:
    """A line for each finished sub-test, so an interrupted run loses nothing and several may write at once."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def add(self, name: str, result: Result) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.write(json.dumps([name, asdict(result)]) + "\n")

    def latest(self) -> Results:
        lines = self.path.read_text().splitlines() if self.path.exists() else []
        return {name: Result(**fields) for name, fields in map(json.loads, lines)}


def recorded_path(device: str) -> Path:
    return FOLDER / "recorded" / f"{device}.txt"


def read_recorded(device: str) -> Results:
    """Each line is STATUS[,wimpy] SUITE/TEST."""
    path = recorded_path(device)
    results = {}
    for line in path.read_text().splitlines() if path.exists() else []:
        verdict, name = line.split(maxsplit=1)
        results[name] = Result(verdict.removesuffix(",wimpy"), verdict.endswith(",wimpy"))
    return results


def write_recorded(device: str, results: Results) -> None:
    lines = (f"{result.status}{',wimpy' * result.wimpy} {name}\n" for name, result in sorted(results.items()))
    recorded_path(device).write_text("".join(lines))


def is_regression(result: Result, recorded: Result) -> bool:
    """A failure that is not on record, or a skip of what used to pass."""
    if result.status in FAILURES:
        return recorded.status not in FAILURES
    return (recorded.status, result.status) == ("pass", "skip")


def table(results: Results) -> str:
    """A Markdown table with a row for each suite. Crashes and timeouts count as failures."""
    suites: dict[str, list[Result]] = {}
    for name, result in sorted(results.items()):
        suites.setdefault(name.split("/")[0], []).append(result)
    suites["all"] = list(results.values())
    columns = ("pass", "fail", "skip", NOT_RUN)
    rows = [["Suite", "Pass", "Fail", "Skip", "Not run", "Seconds"], ["---", *["--:"] * 5]]
    for suite, members in suites.items():
        counts = Counter("fail" if result.status in FAILURES else result.status for result in members)
        label = suite + " (wimpy)" * (suite != "all" and any(result.wimpy for result in members))
        seconds = sum(result.seconds for result in members)
        rows.append([label, *(str(counts[column]) for column in columns), f"{seconds:.1f}"])
    end = None if any(result.seconds for result in results.values()) else -1
    return "\n".join(f"| {label:26} |" + "".join(f" {cell:>7} |" for cell in cells[:end]) for label, *cells in rows)


def publish() -> None:
    """Rewrites the tables that end the documentation's page."""
    page = FOLDER.parent / "docs/conformance.md"
    text, marker, _ = page.read_text().partition("--record. -->\n")
    tables = (f"\n### {title}\n\n{table(read_recorded(device))}\n" for device, title in TITLES.items())
    page.write_text(text + marker + "".join(tables))
