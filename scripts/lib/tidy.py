#!/usr/bin/env python3
"""Runs clang-tidy on sources in parallel, and skips those that it has found clean before."""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIDY = "clang-tidy-22"


@cache
def library_option(compiler: str) -> str:
    """Makes Clang read the headers of this GCC's standard library."""
    library = subprocess.check_output([compiler, "-print-libgcc-file-name"], text=True)
    return f"--gcc-install-dir={Path(library).parent}"


def compiler_and_flags(command: str) -> tuple[str, list[str]]:
    """Leaves out the files."""
    compiler, *flags = shlex.split(command)
    return compiler, flags[: flags.index("-o")]


def check(source: Path, entry: dict[str, str], stamps: Path, version: bytes) -> str:
    """Returns clang-tidy's complaints. The cache's key covers all that it reads, and no checkout's own path."""
    compiler, flags = compiler_and_flags(entry["command"])
    preprocess: list[str | Path] = [compiler, *flags, "-E", "-C", "-dD", source]
    text = subprocess.run(preprocess, cwd=entry["directory"], capture_output=True, check=False).stdout
    settings = [folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(ROOT)]
    inputs = [version, " ".join(flags).encode(), text, *(path.read_bytes() for path in settings if path.exists())]
    stamp = stamps / hashlib.sha256(b"\0".join(inputs).replace(bytes(ROOT), b"")).hexdigest()
    if stamp.exists():
        return ""
    tidy: list[str | Path] = [TIDY, "--quiet", source, "--", *flags, library_option(compiler)]
    result = subprocess.run(tidy, cwd=entry["directory"], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        return result.stdout + result.stderr or f"{TIDY} failed on {source}\n"
    stamp.touch()
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of compile_commands.json")
    parser.add_argument("cache", type=Path, help="the folder that remembers clean results")
    parser.add_argument("sources", type=Path, nargs="+")
    options = parser.parse_args()

    database = options.build / "compile_commands.json"
    if not database.exists():
        sys.exit(f"{database} is missing: build first")
    entries = {Path(entry["file"]).resolve(): entry for entry in json.loads(database.read_text())}
    version = subprocess.check_output([TIDY, "--version"])
    options.cache.mkdir(parents=True, exist_ok=True)

    def complaints(source: Path) -> str:
        if source not in entries:
            print(f"left out {source}, which is not part of this build", file=sys.stderr)
            return ""
        return check(source, entries[source], options.cache, version)

    failed = False
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for text in pool.map(complaints, (source.resolve() for source in options.sources)):
            print(text, end="", flush=True)
            failed |= bool(text)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
