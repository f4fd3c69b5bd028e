#!/usr/bin/env python3
"""Runs kernels on this machine's GPU, and holds TileFerry's figures to its counters.

Each kernel goes through `tf-run --verify`, compute-sanitizer and Nsight Compute. Exact
figures must equal the counters, and bounds must contain them. Options that are not
listed here, such as --arg=arg0=1 or --misalign, go to tf-run.
"""

import argparse
import csv
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Record = dict[str, Any]
Counter = tuple[str, str]

GLOBAL = "l1tex__t_{}_pipe_lsu_mem_global_op_{}.sum"
SHARED = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{}.sum"
# The report's keys, and the metrics that measure them.
METRICS: dict[Counter, str] = {
    ("global_load", "requests"): GLOBAL.format("requests", "ld"),
    ("global_load", "sectors"): GLOBAL.format("sectors", "ld"),
    ("global_store", "requests"): GLOBAL.format("requests", "st"),
    ("global_store", "sectors"): GLOBAL.format("sectors", "st"),
    ("shared_load", "wavefronts"): SHARED.format("ld"),
    ("shared_store", "wavefronts"): SHARED.format("st"),
}


class ToolError(Exception):
    """A tool is missing, or could not do its job."""


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    """Runs a tool to its end. Its standard error is ours."""
    if shutil.which(command[0]) is None:
        raise ToolError(f"{command[0]} was not found")
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)


def records_of(output: str) -> list[Record]:
    """tf-run's lines, among those of the tool around it."""
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def sanitize(tf_run: list[str], tool: str) -> bool:
    """Whether one of compute-sanitizer's tools finds nothing."""
    result = run(["compute-sanitizer", f"--tool={tool}", "--error-exitcode=9", *tf_run])
    findings = [line for line in result.stdout.splitlines() if line.startswith("=====")]
    if result.returncode:
        print("\n".join(findings[:40]))
    return result.returncode == 0


def profile(tf_run: list[str]) -> list[tuple[Record, dict[Counter, int]]]:
    """Each kernel that ran, with its counters."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "ncu.csv")
        result = run(
            [
                "ncu",
                "--csv",
                "--page=raw",
                "--print-units=base",
                "--clock-control=none",
                "--cache-control=none",
                f"--log-file={log}",
                "--metrics=" + ",".join(METRICS.values()),
                *tf_run,
            ]
        )
        text = log.read_text("utf-8") if log.exists() else ""
    table = csv.DictReader(line for line in text.splitlines() if line.startswith('"'))
    rows = [row for row in table if row["ID"]]  # One row has only the units.
    records = [record for record in records_of(result.stdout) if record["ok"]]
    if len(rows) != len(records):
        raise ToolError(f"ncu profiled {len(rows)} of {len(records)} kernels:\n{text[:2000]}")
    return [
        (record, {key: round(float(row[name].replace(",", ""))) for key, name in METRICS.items()})
        for record, row in zip(records, rows, strict=True)
    ]


def predict(report: Record, counter: Counter) -> tuple[int, int, bool] | None:
    """The least and the most that a counter may show, and whether it is exact."""
    traffic, unit = counter
    least = most = 0
    exact = True
    for transfer in report["transfers"]:
        worst = transfer.get("worst", transfer)
        if traffic not in transfer and traffic not in worst:
            continue
        times = transfer.get("executions_per_launch")
        if times is None or (transfer["kind"] != "exact" and worst is transfer):
            return None
        exact = exact and transfer["kind"] == "exact"
        ends = [case.get(traffic, {}).get("total", {}).get(unit, 0) for case in (transfer, worst)]
        # The best case is that of a whole tile, and a part may take less.
        if "valid extent" not in transfer.get("run_time_values", ""):
            least += min(ends) * times
        most += max(ends) * times
    # A bound promises sectors and wavefronts, and not the requests that make them.
    return (least, most, exact) if exact or unit != "requests" else None


def judge(record: Record, counters: dict[Counter, int]) -> Iterator[tuple[str, bool]]:
    """The kind of each figure that has traffic, and whether it holds."""
    for counter, measured in counters.items():
        prediction = predict(record["report"], counter)
        if prediction is None or not (measured or prediction[1]):
            continue
        least, most, exact = prediction
        holds = least <= measured <= most
        if not holds:
            said = least if exact else f"{least} to {most}"
            name = ".".join(counter)
            print(f"{record['file']}: {record['kernel']}: {name} is {measured}, not {said}")
        yield "exact figures" if exact else "bounds", holds


def compare(tf_run: list[str], sanitizers: list[str], output: Path | None) -> bool:
    """Prints one line for each check, and returns whether all pass."""
    verified = records_of(run([*tf_run, "--verify"]).stdout)
    if not verified:
        raise ToolError("tf-run ran no kernel")
    checks = {"kernels verified": [record["ok"] for record in verified]}
    for tool in sanitizers:
        checks[f"{tool} runs clean"] = [sanitize(tf_run, tool)]
    profiled = profile(tf_run)
    for record, counters in profiled:
        record["measured"] = {".".join(key): value for key, value in counters.items()}
        for kind, holds in judge(record, counters):
            checks.setdefault(f"{kind} hold", []).append(holds)
    if output:
        output.write_text("".join(json.dumps(record) + "\n" for record, _ in profiled), "utf-8")
    for name, results in checks.items():
        print(f"{sum(results)} of {len(results)} {name}")
    return all(all(results) for results in checks.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("paths", nargs="+", type=Path, help=".mlir files, or folders of them")
    built = Path(__file__).resolve().parent.parent / "build/bin/tf-run"
    parser.add_argument("--tf-run", default=str(built), help="by default, the one in build/")
    parser.add_argument("--output", type=Path, help="save each kernel's report and counters")
    parser.add_argument("--no-sanitizer", action="store_true", help="it is slow on a large grid")
    options, passed_on = parser.parse_known_args()
    files = [
        str(file)
        for path in options.paths
        for file in (sorted(path.glob("*.mlir")) if path.is_dir() else [path])
    ]
    if not files:
        parser.error("there is no .mlir file")
    tf_run = [options.tf_run, "--device=gpu", "--once", "--format=json", *passed_on, *files]
    sanitizers = [] if options.no_sanitizer else ["memcheck", "racecheck"]
    try:
        return 0 if compare(tf_run, sanitizers, options.output) else 2
    except (ToolError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
