#!/usr/bin/env python3
"""Compares tf-explain's totals for PTX kernels with Nsight Compute's.

LAUNCHES has one JSON object a line: file (relative to it), kernel, grid, block,
args and, if the kernel needs it, dynamic_shared. An argument is a number, a
typed number such as "i64:5" or "f32:1.5", "ptr", "ptr+BYTES" or "ptr:i32[1,2]".
With --offline, each line's recorded totals stand in for the GPU.

Exits with 1 if a figure that differs is marked exact.
"""

import argparse
import ctypes
import json
import re
import struct
import sys
from pathlib import Path
from typing import Any

from profiler import METRICS, ToolError, profile, run

Launch = dict[str, Any]
Totals = dict[str, dict[str, int]]

FORMATS = {"i8": "b", "u8": "B", "i16": "h", "u16": "H", "i32": "i", "u32": "I"}
FORMATS |= {"i64": "q", "u64": "Q", "f32": "f", "f64": "d"}
POINTER = re.compile(r"ptr(?:\+(\d+))?(?::(\w+)(\[.*\]))?")

# These values come from cuda.h.
MAX_DYNAMIC_SHARED_SIZE_BYTES = 8
COMPUTE_CAPABILITY = (75, 76)


class Driver:
    """The first GPU, through the CUDA driver."""

    def __init__(self, buffer_bytes: int) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        self.buffer_bytes = buffer_bytes
        self.buffers: list[ctypes.c_uint64] = []
        self.call("cuInit", 0)

    def call(self, function: str, *arguments: object) -> None:
        """Calls the driver, and raises if it fails."""
        if status := getattr(self.library, function)(*arguments):
            name = ctypes.c_char_p()
            self.library.cuGetErrorName(status, ctypes.byref(name))
            raise ToolError(f"{function}: {(name.value or b'?').decode()}")

    def make(self, function: str, *arguments: object) -> ctypes.c_uint64:
        """Calls a function whose first parameter receives its result."""
        made = ctypes.c_uint64()
        self.call(function, ctypes.byref(made), *arguments)
        return made

    def target(self) -> str:
        """Returns the GPU's name as a target, such as sm_90."""
        parts = (self.make("cuDeviceGetAttribute", a, 0) for a in COMPUTE_CAPABILITY)
        return "sm_" + "".join(str(part.value) for part in parts)

    def encode(self, argument: str | float) -> bytes:
        """Returns one argument's bytes. A pointer gets a buffer of zeros."""
        if isinstance(argument, int):
            return struct.pack("<q", argument)
        if isinstance(argument, float):
            return struct.pack("<f", argument)
        if not (pointer := POINTER.fullmatch(argument)):
            kind, _, number = argument.partition(":")
            return struct.pack(f"<{FORMATS[kind]}", json.loads(number))
        size = ctypes.c_size_t(self.buffer_bytes)
        buffer = self.make("cuMemAlloc_v2", size)
        self.buffers.append(buffer)
        self.call("cuMemsetD8_v2", buffer, 0, size)
        if pointer[2]:
            values = json.loads(pointer[3])
            data = struct.pack(f"<{len(values)}{FORMATS[pointer[2]]}", *values)
            self.call("cuMemcpyHtoD_v2", buffer, data, ctypes.c_size_t(len(data)))
        return struct.pack("<Q", buffer.value + int(pointer[1] or 0))

    def launch(self, launch: Launch, folder: Path) -> None:
        """Compiles the PTX and runs it once."""
        self.call("cuCtxSetCurrent", self.make("cuDevicePrimaryCtxRetain", 0))
        module = self.make("cuModuleLoadData", (folder / launch["file"]).read_bytes())
        kernel = self.make("cuModuleGetFunction", module, launch["kernel"].encode())
        shared = launch.get("dynamic_shared", 0)
        self.call("cuFuncSetAttribute", kernel, MAX_DYNAMIC_SHARED_SIZE_BYTES, shared)
        values = [self.encode(argument) for argument in launch["args"]]
        pointers = (ctypes.c_char_p * len(values))(*values)
        grid, block = ([*launch[key], 1, 1][:3] for key in ("grid", "block"))
        self.call("cuLaunchKernel", kernel, *grid, *block, shared, None, pointers, None)
        self.call("cuCtxSynchronize")
        # The profiler saves and restores all buffers around each launch.
        while self.buffers:
            self.call("cuMemFree_v2", self.buffers.pop())

    def launch_all(self, launches: list[Launch], folder: Path) -> None:
        """Runs each launch in turn, and names the one that fails."""
        for launch in launches:
            try:
                self.launch(launch, folder)
            except ToolError as error:
                raise ToolError(f"{launch['kernel']}: {error}") from error


def measure(launches: list[Launch], options: argparse.Namespace) -> None:
    """Sets each launch's totals, by running this script again under the profiler."""
    ourselves = [sys.executable, __file__, str(options.launches)]
    ourselves += ["--only-launch", f"--buffer-mib={options.buffer_mib}"]
    for launch, counters in zip(
        launches, profile(ourselves, len(launches), options.ncu)
    ):
        launch["totals"] = {}
        for (traffic, unit), count in counters.items():
            launch["totals"].setdefault(traffic, {})[unit] = count


def predict(launch: Launch, options: argparse.Namespace) -> dict[str, Any]:
    """Returns the totals of tf-explain's report."""
    command = [options.tf_explain, str(options.launches.parent / launch["file"])]
    command += ["--format=json", "--whole-grid", f"--kernel={launch['kernel']}"]
    for key in ("grid", "block", "args"):
        command.append(f"--{key}=" + ",".join(map(str, launch[key])))
    if "dynamic_shared" in launch:
        command.append(f"--dynamic-shared={launch['dynamic_shared']}")
    if options.target:
        command.append(f"--target={options.target}")
    totals: dict[str, Any] = json.loads(run(command))["totals"]
    return totals


def differences(predicted: dict[str, Any], measured: Totals) -> list[str]:
    """Returns a clause for each measured total that differs."""
    return [
        f"{traffic} {unit} {ours}, measured {measured[traffic][unit]}"
        for traffic, unit in METRICS
        if traffic in measured
        and (ours := predicted.get(traffic, {}).get(unit, 0)) != measured[traffic][unit]
    ]


def compare(launches: list[Launch], options: argparse.Namespace) -> int:
    """Prints a line a kernel and a summary, and gives the exit code."""
    agreeing = wrongly_exact = failed = 0
    for launch in launches:
        try:
            predicted = predict(launch, options)
        except ToolError as error:
            print(f"{launch['kernel']}: error: {error}", file=sys.stderr)
            failed += 1
            continue
        misses = differences(predicted, launch["totals"])
        agreeing += not misses
        wrongly_exact += bool(misses) and predicted["kind"] == "exact"
        verdict = "; ".join(misses) or "agrees"
        for traffic, unit in METRICS:
            if traffic in predicted and traffic not in launch["totals"]:
                verdict += f"; {traffic} {unit} not measured"
        print(f"{launch['kernel']} ({predicted['kind']}): {verdict}", flush=True)
    if options.record:
        lines = (json.dumps(launch, separators=(",", ":")) for launch in launches)
        options.record.write_text("".join(line + "\n" for line in lines), "utf-8")
    print(f"{agreeing} of {len(launches)} agree; {wrongly_exact} wrongly exact")
    return 2 if failed else int(wrongly_exact > 0)


def main() -> int:
    """Reads the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("launches", type=Path, metavar="LAUNCHES")
    add("--tf-explain", default="tf-explain", help="the program to check")
    add("--ncu", default="ncu", help="Nsight Compute's command")
    add("--target", help="by default, the GPU's; offline, the PTX's")
    add("--offline", action="store_true", help="use the recorded totals")
    add("--record", type=Path, help="write the launches with their totals here")
    add("--buffer-mib", type=int, default=64, help="the size of each ptr's buffer")
    add("--only-launch", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    try:
        lines = options.launches.read_text("utf-8-sig").splitlines()
        launches = [json.loads(line) for line in lines if line.strip()]
        if not options.offline:
            driver = Driver(options.buffer_mib << 20)
            if options.only_launch:
                driver.launch_all(launches, options.launches.parent)
                return 0
            options.target = options.target or driver.target()
            measure(launches, options)
        return compare(launches, options)
    except KeyError as error:
        print(f"error: a launch lacks or misuses {error}", file=sys.stderr)
    except (ToolError, OSError, ValueError, struct.error) as error:
        print(f"error: {error}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
