#!/usr/bin/env python3
"""Runs kernels on this machine's GPU, and holds TileFerry's figures to its counters.

Each kernel goes through `tf-run --verify`, compute-sanitizer and Nsight Compute. Exact
figures must equal the counters, and bounds must contain them. Options that are not
listed here, such as --arg=arg0=1 or --misalign, go to tf-run.

With --offline, counters that --record saved stand in for the GPU, and tf-opt gives
the figures.
"""

import argparse
import csv
import hashlib
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tools/compare-counters"))
from profiler import METRICS, Counter, Counters, ToolError, profile, run

Report = dict[str, Any]
# Each kind of check has a result for each thing that it was made on.
Checks = dict[str, list[bool]]

COLUMNS = {".".join(counter): counter for counter in METRICS}


@dataclass
class Measurement:
    """Holds what TileFerry says about one kernel, and what the GPU counted."""

    file: Path
    kernel: str
    report: Report
    counters: Counters


def text_hash(file: Path) -> str:
    """Identifies the IR in a file, whatever its comments and spacing."""
    words = re.sub(rb"(?m)^\s*//.*", b"", file.read_bytes()).split()
    return hashlib.sha256(b" ".join(words)).hexdigest()[:12]


def run_checker(command: list[str]) -> subprocess.CompletedProcess[str]:
    """Runs a tool whose failure is a finding. Its standard error is ours."""
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)


def sanitize(tf_run: list[str], tool: str) -> bool:
    """Returns whether one of compute-sanitizer's tools finds nothing."""
    result = run_checker(["compute-sanitizer", f"--tool={tool}", "--error-exitcode=9", *tf_run])
    findings = [line for line in result.stdout.splitlines() if line.startswith("=====")]
    if result.returncode:
        print("\n".join(findings[:40]))
    return result.returncode == 0


def measure(tf_run: list[str], sanitizers: list[str], checks: Checks) -> list[Measurement]:
    """Checks the kernels on the GPU, and profiles them if all are right."""
    lines = run_checker([*tf_run, "--verify"]).stdout.splitlines()
    outcomes = [json.loads(line) for line in lines if line.startswith("{")]
    if not outcomes:
        raise ToolError("tf-run ran no kernel")
    checks["kernels verified"] = [outcome["ok"] for outcome in outcomes]
    for tool in sanitizers:
        checks[f"{tool} runs clean"] = [sanitize(tf_run, tool)]
    if not all(checks["kernels verified"]):
        return []
    return [
        Measurement(Path(outcome["file"]), outcome["kernel"], outcome["report"], counters)
        for outcome, counters in zip(outcomes, profile(tf_run, len(outcomes)))
    ]


def record(measurements: list[Measurement], path: Path) -> None:
    """Saves the counters as CSV. One that the profiler miscounts is left empty."""
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["kernel", "target", "text_hash", *COLUMNS])
        for each in measurements:
            key = [each.kernel, each.report["target"], text_hash(each.file)]
            table.writerow([*key, *map(each.counters.get, METRICS)])


def analyze(tf_opt: str, files: list[Path], target: str) -> Iterator[Report]:
    """Yields the report that tf-run would give for each file, from one run of tf-opt."""
    passes = [f"--tf-{name}=target={target}" for name in ("plan-copies", "assign-threads")]
    passes.append(f"--analyze-transfer-efficiency=target={target} report=json report-file=-")
    joined = b"\n// -----\n".join(file.read_bytes() for file in files)
    text = run([tf_opt, "--split-input-file", *passes, "-o", "/dev/null"], joined)
    while text := text.lstrip():
        report, end = json.JSONDecoder().raw_decode(text)
        text = text[end:]
        yield report


def replay(tf_opt: str, files: list[Path], path: Path) -> list[Measurement]:
    """Pairs each row of saved counters with today's report on the same kernel."""
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    if not rows:
        raise ToolError(f"{path} has no counters")
    by_hash = {text_hash(file): file for file in files}
    if changed := [row["kernel"] for row in rows if row["text_hash"] not in by_hash]:
        raise ToolError(f"no file has the text that was measured for {', '.join(changed)}")
    files = [by_hash[row["text_hash"]] for row in rows]
    measurements = []
    for row, file, report in zip(
        rows, files, analyze(tf_opt, files, rows[0]["target"]), strict=True
    ):
        counters = {counter: int(row[name]) for name, counter in COLUMNS.items() if row[name]}
        own = [each for each in report["transfers"] if each["kernel"] == row["kernel"]]
        measurements.append(Measurement(file, row["kernel"], report | {"transfers": own}, counters))
    return measurements


def predict(report: Report, counter: Counter) -> tuple[int, int, bool] | None:
    """Returns the least and the most that a counter may show, and whether it is exact."""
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


def judge(measurement: Measurement, checks: Checks) -> None:
    """Holds each figure that has traffic to its counter, and prints those that miss."""
    for name, counter in COLUMNS.items():
        prediction = predict(measurement.report, counter)
        measured = measurement.counters.get(counter)
        if prediction is None or not (measured or prediction[1]):
            continue
        place = f"{measurement.file}: {measurement.kernel}: {name}"
        if measured is None:
            print(f"{place} is not compared, since the profiler miscounts it")
            continue
        least, most, exact = prediction
        holds = least <= measured <= most
        if not holds:
            print(f"{place} is {measured}, not {least if exact else f'{least} to {most}'}")
        checks.setdefault("exact figures hold" if exact else "bounds hold", []).append(holds)


def main() -> int:
    """Reads the command line, and prints a line for each kind of check."""
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("paths", nargs="+", type=Path, help=".mlir files, or folders of them")
    for tool in ("tf-run", "tf-opt"):
        add(
            f"--{tool}",
            default=str(ROOT / "build/bin" / tool),
            help="by default, the one in build/",
        )
    add("--no-sanitizer", action="store_true", help="it is slow on a large grid")
    saved = parser.add_mutually_exclusive_group()
    saved.add_argument("--record", type=Path, metavar="CSV", help="save the counters")
    saved.add_argument("--offline", type=Path, metavar="CSV", help="use saved counters")
    options, passed_on = parser.parse_known_args()
    files = [
        file
        for path in options.paths
        for file in (sorted(path.glob("*.mlir")) if path.is_dir() else [path])
    ]
    if not files:
        parser.error("there is no .mlir file")
    if options.offline and passed_on:
        parser.error(f"--offline runs no kernel, so it takes no {passed_on[0]}")
    tf_run = [options.tf_run, "--device=gpu", "--once", "--format=json", *passed_on]
    sanitizers = [] if options.no_sanitizer else ["memcheck", "racecheck"]
    checks: Checks = {}
    try:
        if options.offline:
            measurements = replay(options.tf_opt, files, options.offline)
        else:
            measurements = measure([*tf_run, *map(str, files)], sanitizers, checks)
        if options.record and measurements:
            record(measurements, options.record)
    except KeyError as error:
        print(f"error: the counters lack {error}", file=sys.stderr)
        return 1
    except (ToolError, OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    for measurement in measurements:
        judge(measurement, checks)
    for name, results in checks.items():
        print(f"{sum(results)} of {len(results)} {name}")
    return 0 if all(all(results) for results in checks.values()) else 2


if __name__ == "__main__":
    sys.exit(main())
