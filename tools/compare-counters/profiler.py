"""Reads the hardware counters behind TileFerry's figures with Nsight Compute."""

import csv
import re
import subprocess
import tempfile
from pathlib import Path

# A counter is named by the keys of its figure in a JSON report.
Counter = tuple[str, str]
Counters = dict[Counter, int]

ASYNC_WAVEFRONTS = ("async_shared_store", "wavefronts")
GLOBAL = "l1tex__t_{}_pipe_lsu_mem_global_op_{}.sum"
SHARED = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{}.sum"
METRICS: dict[Counter, str] = {
    ("global_load", "requests"): GLOBAL.format("requests", "ld"),
    ("global_load", "sectors"): GLOBAL.format("sectors", "ld"),
    ("global_store", "requests"): GLOBAL.format("requests", "st"),
    ("global_store", "sectors"): GLOBAL.format("sectors", "st"),
    ("shared_load", "wavefronts"): SHARED.format("ld"),
    ("shared_store", "wavefronts"): SHARED.format("st"),
    ASYNC_WAVEFRONTS: "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ldgsts.sum",
}
# This matches the SASS of a cp.async.cg that uses the predicate register P0.
MISCOUNTED_ASYNC_COPY = re.compile(
    r"\bP0\b.*LDGSTS\S*\.BYPASS|LDGSTS\S*\.BYPASS.*\bP0\b"
)


class ToolError(Exception):
    """A tool is missing, or could not do its job."""


def run(command: list[str], given: bytes = b"") -> str:
    """Returns the output of a command that must succeed, with `given` as its input."""
    done = subprocess.run(command, input=given, capture_output=True, check=False)
    if done.returncode:
        said = (done.stdout[-2000:] + done.stderr).decode(errors="replace").strip()
        raise ToolError(f"{command[0]} failed: {said}")
    return done.stdout.decode()


def collect(
    command: list[str], metrics: list[str], given: bytes = b"", ncu: str = "ncu"
) -> tuple[list[dict[str, str]], str]:
    """Profiles a command. Returns a row for each launch, and the SASS of all as CSV."""
    with tempfile.TemporaryDirectory() as folder:
        report = str(Path(folder, "counters.ncu-rep"))
        flags = ["--clock-control=none", "--cache-control=none", f"--export={report}"]
        run([ncu, *flags, "--metrics=" + ",".join(metrics), *command], given)
        read = [ncu, f"--import={report}", "--csv", "--print-units=base"]
        table = csv.DictReader(run([*read, "--page=raw"]).splitlines())
        # The row that has no ID holds the units.
        return [row for row in table if row["ID"]], run([*read, "--page=source"])


def count_of(cell: str) -> int:
    """Reads a number as the profiler prints it."""
    return round(float(cell.replace(",", "")))


def profile(command: list[str], launches: int, ncu: str = "ncu") -> list[Counters]:
    """Returns the counters of each launch of a command, which must make that many.

    Nsight Compute 2025.3 miscounts the wavefronts of a cp.async.cg that has its
    guard or its source predicate in P0, so a kernel with one lacks that counter.
    """
    rows, sass = collect(command, list(METRICS.values()), ncu=ncu)
    if len(rows) != launches:
        raise ToolError(f"{ncu} profiled {len(rows)} of {launches} launches")
    return [
        {
            counter: count_of(row[metric])
            for counter, metric in METRICS.items()
            if counter != ASYNC_WAVEFRONTS or not MISCOUNTED_ASYNC_COPY.search(code)
        }
        for row, code in zip(rows, sass.split('"Kernel Name"')[1:], strict=True)
    ]
