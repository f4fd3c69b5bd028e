"""tileferry.explain on live Triton kernels, against Nsight Compute.

As a script, this launches them and prints each one's totals.
"""

import csv
import json
import subprocess
import sys
from pathlib import Path

import tileferry
import torch
import triton
import triton.language as tl

PROFILER = Path(__file__).resolve().parents[3] / "tools/compare-counters"


@triton.jit
def live_scale(x, y, n, step, factor, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, factor * tl.load(x + at * step, at < n), at < n)


@triton.jit
def live_transpose(x, y, rows, columns, BLOCK: tl.constexpr):
    i = (tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))[:, None]
    j = (tl.program_id(1) * BLOCK + tl.arange(0, BLOCK))[None, :]
    inside = (i < rows) & (j < columns)
    tl.store(y + j * rows + i, tl.load(x + i * columns + j, inside), inside)


@triton.jit
def live_gather(x, y, picks, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, tl.load(x + tl.load(picks + at)))


def main():
    x, y = torch.rand(2, 1 << 17, device="cuda")
    picks = torch.randperm(1024, device="cuda")
    for function, grid, arguments in [
        (live_scale, (10,), (x, y, 5120, 1, 0.5, 512)),
        (
            live_scale,
            lambda meta: (triton.cdiv(meta["n"], meta["BLOCK"]),),
            (x[3:], y, 5001, 2, 0.5, 512),
        ),
        (live_transpose, (4, 4), (x, y, 256, 256, 64)),
        (live_transpose, (7, 4), (x.half(), y.half(), 200, 112, 32)),
        (live_gather, (4,), (x, y, picks, 256)),
    ]:
        kernel = function[grid](*arguments)
        known = [
            tileferry.contents(picks) if each is picks else each for each in arguments
        ]
        print(
            json.dumps(
                json.loads(tileferry.explain(kernel, grid=grid, args=known).json())[
                    "totals"
                ]
            )
        )


def test_equals_the_counters(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(PROFILER)
    from profiler import METRICS

    log = tmp_path / "counters.csv"
    flags = [
        "--csv",
        "--page=raw",
        "--print-units=base",
        "--clock-control=none",
        f"--log-file={log}",
    ]
    flags += ["--kernel-name=regex:^live_", "--metrics=" + ",".join(METRICS.values())]
    printed = subprocess.check_output(
        ["ncu", *flags, sys.executable, __file__], text=True
    )
    table = csv.DictReader(
        line for line in log.read_text().splitlines() if line.startswith('"')
    )
    measured = [
        {key: int(row[metric].replace(",", "")) for key, metric in METRICS.items()}
        for row in table
        if row["ID"]
    ]
    reports = list(map(json.loads, printed.splitlines()))
    print(*measured, *reports, sep="\n")
    assert [
        {(side, name): totals.get(side, {}).get(name, 0) for side, name in METRICS}
        for totals in reports
    ] == measured
    assert {totals["kind"] for totals in reports} == {"exact"}


if __name__ == "__main__":
    main()
