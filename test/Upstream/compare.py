"""Checks the figures of upstream kernels against the PTX that upstream makes.

Usage: compare.py PLUGIN KERNELS.mlir FOLDER [PASS...]

Stock mlir-opt applies the passes, reports on the result with the plugin, and
compiles it with gpu-lower-to-nvvm-pipeline. The CPU executor then runs each
kernel once for each line `// LAUNCH kernel KIND flags of tf-explain`.

An `exact` kernel's totals for the launch must equal the executor's. For a
`bound`, the executor's counts for each instruction's executions must lie between
the best and the worst; where those are not static, `--executions=N` gives the
most that there are. `any` is for either.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

SIDES = (
    "global_load",
    "global_store",
    "shared_load",
    "shared_store",
    "async_shared_store",
)
LOWER = (
    "--gpu-lower-to-nvvm-pipeline=cubin-chip=sm_90 cubin-features=+ptx80 "
    "cubin-format=isa"
)
# The pipeline leaves masks and transfers of several dimensions to its user.
PREPARE = [
    "--convert-vector-to-scf=full-unroll=true",
    "--expand-strided-metadata",
    "--affine-expand-index-ops",
    "--lower-affine",
    "--convert-vector-to-llvm",
]

Json = dict[str, Any]
Sums = Counter[tuple[str, str]]


def run(*command: str, text: str = "") -> str:
    done = subprocess.run(
        command, input=text, capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(f"{' '.join(command)}\n{done.stderr[:4000]}")
    return done.stdout


def analyze(plugin: str, module: str) -> list[Json]:
    report = run(
        "mlir-opt",
        f"--load-dialect-plugin={plugin}",
        f"--load-pass-plugin={plugin}",
        "--pass-pipeline=builtin.module(analyze-transfer-efficiency{report=json})",
        "-o=/dev/null",
        text=module,
    )
    return json.loads(report)["transfers"]


def compile_to_ptx(module: str) -> list[str]:
    """The PTX of each gpu.module."""
    binary = run(
        "mlir-opt", "--allow-unregistered-dialect", *PREPARE, LOWER, text=module
    )
    return [
        re.sub(r"\\([0-9A-F]{2})", lambda code: chr(int(code[1], 16)), escaped)
        for escaped in re.findall(r'assembly = "([^"]*)"', binary)
    ]


def sums(figures: Json, times: int = 1) -> Sums:
    return Counter(
        {
            (side, key): count * times
            for side in SIDES
            for key, count in figures.get(side, {}).get("total", {}).items()
        }
    )


def faults(transfers: list[Json], kind: str, flags: list[str], ptx: Path) -> list[str]:
    """What is wrong with one kernel's transfers, in one launch."""
    most = [int(f.split("=")[1]) for f in flags if f.startswith("--executions=")]
    flags = [flag for flag in flags if not flag.startswith("--executions=")]
    ran = json.loads(run("tf-explain", str(ptx), "--format=json", *flags))
    if ran["totals"]["kind"] != "exact":
        return [f"the executor's totals are {ran['totals']['kind']}"]
    counted = sum(map(sums, ran["transfers"]), Counter())

    kinds = {transfer["kind"] for transfer in transfers}
    weakest = "bound" if "bound" in kinds else "exact"
    if not kinds or "uncosted" in kinds or kind not in (weakest, "any"):
        return [f"expected {kind}, but the kinds are {sorted(kinds)}"]
    best: Sums = Counter()
    worst: Sums = Counter()
    for transfer in transfers:
        times = transfer.get("executions_per_launch")
        if times is None and (kind == "exact" or not most):
            return [f"{transfer['location']} has no static count of executions"]
        best += sums(transfer, times or 0)
        worst += sums(transfer.get("worst", transfer), times or most[0])
    return [
        f"{key}: counted {counted[key]}, reported {best[key]} to {worst[key]}"
        for key in sorted(counted | worst)
        if not best[key] <= counted[key] <= worst[key]
    ]


def main(plugin: str, source: str, folder: str, *passes: str) -> int:
    text = Path(source).read_text("utf-8")
    module = run("mlir-opt", "--allow-unregistered-dialect", *passes, text=text)
    transfers = analyze(plugin, module)
    ptx = Path(folder, "kernels.ptx")
    ptx.parent.mkdir(parents=True, exist_ok=True)
    compiled = compile_to_ptx(module)

    launches = re.findall(r"// LAUNCH (\w+) (\w+) (.*)", text)
    agreeing = 0
    for kernel, kind, flags in launches:
        ptx.write_text(next(p for p in compiled if f" {kernel}(" in p), "utf-8")
        own = [transfer for transfer in transfers if transfer["kernel"] == kernel]
        found = faults(own, kind, [f"--kernel={kernel}", *flags.split()], ptx)
        agreeing += not found
        for fault in found:
            print(f"{kernel} {flags}: {fault}")
    print(f"{agreeing} of {len(launches)} launches agree")
    return int(not launches or agreeing < len(launches))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
