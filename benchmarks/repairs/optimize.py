#!/usr/bin/env python3
"""Holds --tf-optimize-transfers to its promises, on random bad kernels.

write   saves kernels that the pass changes, before and after
time    times the saved kernels on a GPU
check   runs small ones on the CPU: equal results, true predictions, a fixed point
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bad_kernels import bad_kernel

MIB = 1 << 20
PASS = "--tf-optimize-transfers"
ALLOWED_SLOWDOWN = 1.02


def run(*command: str | Path, text: str | None = None) -> str:
    done = subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True)
    return done.stdout


def repaired(count: int, first: int, *, small: bool) -> Iterator[tuple[int, str, str]]:
    """The first seeds whose kernel the pass changes. One in four overflows L2."""

    def all_of_them() -> Iterator[tuple[int, str, str]]:
        for seed in range(first, first + 2 * count):
            size = None if small else 64 * MIB if seed % 4 == 0 else 8 * MIB
            before = bad_kernel(seed, size)
            after = run("tf-opt", PASS, text=before)
            if after != run("tf-opt", text=before):
                yield seed, before, after

    return itertools.islice(all_of_them(), count)


def write(folder: Path, count: int, first: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for seed, before, after in repaired(count, first, small=False):
        (folder / f"{seed:04}-before.mlir").write_text(before)
        (folder / f"{seed:04}-repaired.mlir").write_text(after)


def time(folder: Path) -> str | None:
    lines = run("tf-run", "--device=gpu", "--format=json", *sorted(folder.glob("*.mlir")))
    runs = [json.loads(line) for line in lines.splitlines()]
    gains = []
    for before, after in zip(runs[::2], runs[1::2], strict=True):
        slow, fast = before["time_us"]["median"], after["time_us"]["median"]
        gains.append(slow / fast)
        print(f"{before['kernel']:16} {slow:9.2f} us {fast:9.2f} us {gains[-1]:6.2f}x")
    print(
        f"{runs[0]['device']}: {len(gains)} kernels, geometric mean "
        f"{statistics.geometric_mean(gains):.2f}x, least {min(gains):.3f}x, most {max(gains):.2f}x"
    )
    return "error: a kernel became slower" if min(gains) * ALLOWED_SLOWDOWN < 1 else None


def execute(kernel: str, dump: Path) -> tuple[bytes, dict[str, Any]]:
    """The executor fails on a race, so a missing barrier shows."""
    line = run("tf-run", "--device=cpu", "--format=json", f"--dump=out={dump}", text=kernel)
    return dump.read_bytes(), json.loads(line)


def check(count: int, first: int) -> str | None:
    checked = 0
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder) / "out"
        for seed, before, after in repaired(count, first, small=True):
            result, outcome = execute(after, dump)
            if result != execute(before, dump)[0]:
                return f"error: seed {seed}: the results differ"
            if run("tf-opt", PASS, text=after) != after:
                return f"error: seed {seed}: a second run changes the kernel"
            for traffic in ("global_load", "global_store", "shared_load", "shared_store"):
                for unit, counted in outcome["counts"][traffic].items():
                    if outcome["report"]["launch_totals"][traffic][unit] != counted:
                        return f"error: seed {seed}: {traffic} has {counted} {unit}"
            checked += 1
    return None if checked == count else f"error: the pass changed only {checked} kernels"


def main() -> str | None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("job", choices=["write", "time", "check"])
    parser.add_argument("folder", type=Path, nargs="?", default=Path("repaired"))
    parser.add_argument("--count", type=int, default=70)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    if arguments.job == "write":
        write(arguments.folder, arguments.count, arguments.first)
        return None
    if arguments.job == "time":
        return time(arguments.folder)
    return check(arguments.count, arguments.first)


if __name__ == "__main__":
    sys.exit(main())
