#!/usr/bin/env python3
"""Times tileferry.copy against PyTorch's copy_: on the host, and on suites of copies."""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import device
import tileferry
import torch
from report import OURS, Row, format_table
from suite import Case, read_suite

# Too few to fill the driver's queue, which would make the host wait.
CALLS = 200
ROUNDS = 51


def host_us(*calls: Callable[[], object]) -> list[float]:
    """The median time to queue each call, in alternating rounds."""
    rounds: list[list[float]] = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, times in zip(calls, rounds, strict=True):
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(CALLS):
                call()
            times.append((time.perf_counter() - start) / CALLS * 1e6)
    return [statistics.median(times) for times in rounds]


def print_host_times() -> None:
    """For small tensors, whose kernels end sooner than the next call."""
    block = torch.rand(8, 8, 8, 8, device="cuda")
    for name, src, dtype in [
        ("contiguous", block, torch.float32),
        ("to bf16", block, torch.bfloat16),
        ("transposed", block.view(64, 64).T, torch.float32),
        ("4 axes permuted", block.permute(3, 1, 0, 2), torch.float32),
    ]:
        dst = torch.empty(src.shape, dtype=dtype, device="cuda")
        ours, theirs = host_us(
            partial(tileferry.copy, dst, src), partial(dst.copy_, src)
        )
        print(f"{name}: {ours:.2f} us a call, against {theirs:.2f} us for copy_")


def measure(case: Case) -> Row:
    """Raises if TileFerry is wrong."""
    tensors = device.Tensors(case)
    ours = partial(tileferry.copy, tensors.destination, tensors.view)
    start = time.perf_counter()
    if not tensors.is_written_by(ours):
        raise RuntimeError(f"{case.name}: the result differs from PyTorch's")
    first_call_ms = 1000 * (time.perf_counter() - start)
    runs = {OURS: ours, "PyTorch": partial(tensors.destination.copy_, tensors.view)}
    times = {who: device.time_us(run, case.moved_bytes) for who, run in runs.items()}
    return Row(case.name, device.memcpy_us(case.moved_bytes), first_call_ms, times)


def main() -> None:
    """Prints the host times, and a table for each suite."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", type=Path, help="files of JSON Lines")
    suites = parser.parse_args().suites
    print_host_times()
    for suite in suites:
        print(format_table([measure(case) for case in read_suite(suite)]))


if __name__ == "__main__":
    main()
