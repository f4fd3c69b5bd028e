#!/usr/bin/env python3
"""Runs clang-tidy on the C++ files that have changed since they last passed.

A file that includes MLIR takes about ten seconds, nearly all of it in MLIR's
headers. So a pass is remembered in the user's cache folder, under a hash of
clang-tidy's version and settings, the compile command, and every file that the
compiler read. Run it in the project's root, after a build.
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"
ROOT = Path.cwd()
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PASSES = CACHE / "tileferry" / "clang-tidy"


def output_of(*command: str | Path) -> str:
    """What a command prints."""
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@functools.cache
def digest_of(path: Path) -> str:
    """The hash of a file's contents."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def inputs_by_object() -> dict[str, list[Path]]:
    """The files that the compiler read to make each object file."""
    inputs = {}
    for entry in output_of("ninja", "-C", BUILD, "-t", "deps").split("\n\n"):
        heading, *lines = entry.strip().splitlines() or [""]
        paths = [BUILD / line.strip() for line in lines]
        if heading.endswith("(VALID)") and paths:
            inputs[heading.partition(": #deps")[0]] = paths
    return inputs


def keys_by_source() -> dict[Path, str]:
    """A file that was not built has no key, and so is always checked."""
    settings = [output_of(TIDY, "--version"), digest_of(ROOT / ".clang-tidy")]
    inputs = inputs_by_object()
    keys = {}
    for unit in json.loads((BUILD / "compile_commands.json").read_bytes()):
        words = shlex.split(unit["command"])
        if paths := inputs.get(words[words.index("-o") + 1]):
            # Without the root, a pass holds for any checkout of the same files.
            command = unit["command"].replace(str(ROOT), "")
            read = [digest_of(p) for p in paths if "cmake_pch" not in p.name]
            text = "\n".join([*settings, command, *read])
            keys[Path(unit["file"])] = hashlib.sha256(text.encode()).hexdigest()
    return keys


def passes(source: str, key: str | None) -> bool:
    """Whether a file passes. What clang-tidy finds is printed."""
    if key and (PASSES / key).exists():
        return True
    done = subprocess.run([TIDY, "-p", BUILD, "--quiet", source], check=False)
    if key and not done.returncode:
        (PASSES / key).touch()
    return not done.returncode


def main() -> int:
    """Checks the files that the command line names."""
    PASSES.mkdir(parents=True, exist_ok=True)
    keys, sources = keys_by_source(), sys.argv[1:]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda s: passes(s, keys.get(ROOT / s)), sources))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
