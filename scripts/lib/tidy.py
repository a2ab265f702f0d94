#!/usr/bin/env python3
"""Runs clang-tidy on sources in parallel, and skips those that it has found clean before."""

import argparse
import hashlib
import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIDY = "clang-tidy-22"
CLANG = "clang++-22"


@cache
def library_option(compiler: str) -> str:
    """Makes Clang read the headers of this GCC's standard library."""
    library = subprocess.check_output([compiler, "-print-libgcc-file-name"], text=True)
    return f"--gcc-install-dir={Path(library).parent}"


@cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest() if path.exists() else b""


@cache
def modified(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else math.inf


def source_of(header: Path) -> Path:
    """The source by which CMake precompiles this header."""
    return Path(f"{header}.cxx").resolve()


class Build:
    """How a finished build compiled each source, in Clang's terms."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder = folder
        self.scratch = scratch
        self.lock = threading.Lock()
        entries = json.loads((folder / "compile_commands.json").read_text())
        self.entries: dict[Path, dict[str, str]] = {Path(entry["file"]).resolve(): entry for entry in entries}

    def options(self, source: Path) -> tuple[list[str], Path | None]:
        """The flags without the files, and the header that GCC had precompiled."""
        compiler, *words = shlex.split(self.entries[source]["command"])
        flags = [word for word in words[: words.index("-o")] if word != "-fpch-preprocess"]
        header = None
        if "-include" in flags:
            header = Path(flags.pop(flags.index("-include") + 1))
            flags.remove("-include")
        return [*flags, library_option(compiler)], header

    @cache  # noqa: B019
    def files_read(self, source: Path) -> list[Path] | None:
        """None if the source has not been compiled since any of them changed."""
        product = self.folder / self.entries[source]["output"]
        command = ["ninja", "-t", "deps", os.path.relpath(product, self.folder)]
        listing = subprocess.check_output(command, cwd=self.folder, text=True)
        read = [self.folder / line.strip() for line in listing.splitlines() if line.startswith(" ")]
        return read if read and all(modified(path) <= modified(product) for path in read) else None

    def precompiled(self, header: Path) -> Path:
        """Clang cannot read GCC's precompiled headers, so it makes its own."""
        result = self.scratch / f"{header.parent.name}.pch"
        with self.lock:
            if not result.exists():
                flags, _ = self.options(source_of(header))
                command: list[str | Path] = [CLANG, *flags, "-w", "-fpch-instantiate-templates", header, "-o", result]
                subprocess.run(command, cwd=self.folder, check=True)
        return result


def stamp_name(source: Path, build: Build, version: bytes) -> str | None:
    """A digest of all that clang-tidy reads, without the checkout's own path. None if that is not known."""
    flags, header = build.options(source)
    files = [folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(ROOT)]
    for compiled in [source, source_of(header)] if header else [source]:
        read = build.files_read(compiled)
        if read is None:
            return None
        files += (path for path in read if path.suffix != ".gch")
    inputs = [version, " ".join(flags).encode().replace(bytes(ROOT), b""), *map(digest_of, files)]
    return hashlib.sha256(b"\0".join(inputs)).hexdigest()


def check(source: Path, build: Build, stamps: Path, version: bytes) -> str:
    """Returns clang-tidy's complaints."""
    stamp = stamp_name(source, build, version)
    if stamp and (stamps / stamp).exists():
        return ""
    flags, header = build.options(source)
    tidy: list[str | Path] = [TIDY, "--quiet", source, "--", *flags]
    if header:
        tidy += ["-include-pch", build.precompiled(header)]
    result = subprocess.run(tidy, cwd=build.folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        return result.stdout + result.stderr or f"{TIDY} failed on {source}\n"
    if stamp:
        (stamps / stamp).touch()
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of compile_commands.json")
    parser.add_argument("cache", type=Path, help="the folder that remembers clean results")
    parser.add_argument("sources", type=Path, nargs="+")
    options = parser.parse_args()

    if not (options.build / "compile_commands.json").exists():
        sys.exit(f"{options.build} has no compile_commands.json: build first")
    version = subprocess.check_output([TIDY, "--version"])
    options.cache.mkdir(parents=True, exist_ok=True)

    failed = False
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        build = Build(options.build.resolve(), Path(scratch))

        def complaints(source: Path) -> str:
            if source not in build.entries:
                print(f"left out {source}, which is not part of this build", file=sys.stderr)
                return ""
            return check(source, build, options.cache, version)

        for text in pool.map(complaints, (source.resolve() for source in options.sources)):
            print(text, end="", flush=True)
            failed |= bool(text)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
