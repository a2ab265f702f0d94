"""Runs tuff-bench on each platform, and keeps the figures."""

import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
BENCHMARK = BUILD / "bin/tuff-bench"

# PoCL runs at two settings, and the better one counts for each row.
POCL_SETTINGS = {"pocl": {}, "pocl-512": {"POCL_VECTORIZER_PREFER_VECTOR_WIDTH": "512"}}
NAMES = ["tuff", *POCL_SETTINGS, "intel"]


@dataclass(frozen=True)
class Result:
    status: str  # "measured", "skipped", "FAILED" or "-", for not run.
    value: float = 0
    unit: str = ""


def build() -> None:
    subprocess.run([ROOT / "scripts/run", "tuff-bench", "--list"], stdout=subprocess.DEVNULL, check=True)


def describe_machine() -> str:
    lines = subprocess.check_output(["lscpu"], env=os.environ | {"LC_ALL": "C"}, text=True).splitlines()
    facts = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    vectors = " with AVX-512" if "avx512f" in facts.get("Flags", "") else ""
    family = f" (family {facts['CPU family']})" if "CPU family" in facts else ""
    return f"{len(os.sched_getaffinity(0))} cores of {facts['Model name']}{family}{vectors}"


def list_rows(patterns: list[str]) -> list[str]:
    listing = subprocess.check_output([BENCHMARK, "--list", "--", *patterns], text=True)
    return [line.split()[0] for line in listing.splitlines()]


def dependency(name: str) -> str:
    return subprocess.check_output([ROOT / "scripts/dependencies", name], text=True).rstrip("\n")


def environment(name: str) -> dict[str, str]:
    """Makes one platform the only one, with a disk cache of its own: PoCL's does not tell its settings apart."""
    variables = {key: value for key, value in os.environ.items() if key != "OCL_ICD_FILENAMES"}
    if name == "tuff":
        variables.setdefault("TUFF_DEVICES", "cpu")
        vendors = BUILD / "vendors"
    else:
        vendors = Path(dependency("pocl" if name in POCL_SETTINGS else name)) / "etc/OpenCL/vendors"
    cache = BUILD / "bench/cache" / name
    cache.mkdir(parents=True, exist_ok=True)
    return variables | POCL_SETTINGS.get(name, {}) | {"OCL_ICD_VENDORS": str(vendors), "XDG_CACHE_HOME": str(cache)}


def parse(words: list[str]) -> Result:
    return Result(words[0]) if words[0] in ("skipped", "FAILED") else Result("measured", float(words[0]), words[1])


def measure(name: str, rows: list[str], options: list[str]) -> dict[str, Result]:
    """A row that crashes the platform fails, and the rest run in a new process."""
    variables = environment(name)
    if any(row.startswith("libraries/") for row in rows):
        variables["PATH"] = dependency("applications") + os.pathsep + variables["PATH"]
        variables["HOME"] = variables["XDG_CACHE_HOME"]  # hashcat keeps its files there.
    results: dict[str, Result] = {}
    while remaining := [row for row in rows if row not in results]:
        command: list[str | Path] = [BENCHMARK, *options, *remaining]
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True, errors="replace") as process:
            for line in process.stdout or ():
                row, *words = line.split() or [""]
                if row in remaining:
                    results[row] = parse(words)
                if sys.stderr.isatty() or row not in remaining or words[0] == "FAILED":
                    print(f"{name:9}{line}", end="", file=sys.stderr)
        if process.returncode == 2:
            raise subprocess.CalledProcessError(process.returncode, command)
        if crashed := next((row for row in remaining if row not in results), None):
            print(f"{name:9}{crashed} ended the process with status {process.returncode}", file=sys.stderr)
            results[crashed] = Result("FAILED")
    return results


def measure_rounds(names: list[str], rows: list[str], options: list[str], rounds: int) -> dict[str, dict[str, Result]]:
    """Keeps the lowest figure of each row. A failure, whose figure is zero, is never replaced."""
    kept: dict[str, dict[str, Result]] = {name: {} for name in NAMES}
    for name in [name for name in NAMES if name in names] * rounds:
        for row, result in measure(name, rows, options).items():
            kept[name][row] = min(kept[name].get(row, result), result, key=lambda each: each.value)
    return kept


def merge_saved(path: Path, fresh: dict[str, Result]) -> dict[str, Result]:
    """Adds `fresh` to the figures in a file, and returns them all."""
    saved = json.loads(path.read_text()) if path.exists() else {}
    results = {row: Result(**fields) for row, fields in saved.items()} | fresh
    if fresh:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({row: asdict(result) for row, result in results.items()}, indent=1))
    return results
