#!/usr/bin/env python3
"""Times TileFerry, memcpy, PyTorch, Inductor and XLA on suites of copies.

Every result is checked against PyTorch's. docs/results.md has the method.
"""

import argparse
import json
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import asdict
from pathlib import Path
from typing import Any

from compiler import DEFAULT_PROGRAM, Compiled, Compiler
from report import OURS, Row, format_table, save_plot
from suite import STREAMING_SIDE_BYTES, Case, draw_suite, read_suite

PEERS = ("pytorch", "inductor", "xla")


def start_thread(work: Callable[[Case], Any], case: Case) -> Future[Any]:
    """Unlike a pool's, this thread does not hold up the exit."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work(case))
        except Exception as error:  # noqa: BLE001 - whoever waits reports it
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def measure(
    case: Case, compiled: Compiled, peer_names: list[str], xla: Future[Any] | None
) -> Row:
    """Raises if TileFerry is wrong. A peer that fails is left out, with a note."""
    import device
    import peers

    tensors = device.Tensors(case)
    kernel = device.Kernel(compiled.cubin, *compiled.launch)

    def launch() -> None:
        kernel.launch(tensors.source, tensors.destination)

    if not tensors.is_written_by(launch):
        raise RuntimeError(f"{case.name}: TileFerry's result differs from PyTorch's")
    row = Row(case.name, device.memcpy_us(case.moved_bytes), compiled.milliseconds)
    row.times_us[OURS] = device.time_us(launch, case.moved_bytes)
    timers: dict[str, Callable[[], float]] = {
        "PyTorch": lambda: device.time_us(
            lambda: tensors.destination.copy_(tensors.view), case.moved_bytes
        ),
        "Inductor": lambda: peers.inductor_us(case, tensors),
        "XLA": lambda: peers.xla_us(xla and xla.result(0), tensors),
    }
    for name, timer in timers.items():
        try:
            if name.lower() in peer_names:
                row.times_us[name] = timer()
        except Exception as error:  # noqa: BLE001 - each peer has its own kinds
            print(f"note: {case.name}: no {name}: {error!r}", file=sys.stderr)
    return row


def run_suites(suites: dict[str, list[Case]], options: argparse.Namespace) -> None:
    """Prints each table, and writes the plot and the raw times."""
    import device
    import peers
    import torch

    compiler = Compiler(options.compiler, device.target())
    gpu = torch.cuda.get_device_name()
    kernels = {name: list(map(compiler.compile, each)) for name, each in suites.items()}
    executables = {
        id(case): start_thread(peers.compile_xla, case)
        for cases in suites.values()
        for case in cases
        if "xla" in options.peers
    }
    # XLA tunes on the GPU, so nothing is timed until it is done or too late.
    wait(executables.values(), options.xla_timeout)

    results: dict[str, list[Row]] = {}
    options.out.mkdir(parents=True, exist_ok=True)
    for name, cases in suites.items():
        results[name] = [
            measure(case, kernel, options.peers, executables.get(id(case)))
            for case, kernel in zip(cases, kernels[name], strict=True)
        ]
        print(f"## {name}, on {gpu}\n\n{format_table(results[name])}", flush=True)
        raw = json.dumps(results, default=asdict, indent=1)
        (options.out / "times.json").write_text(raw + "\n", "utf-8")
    save_plot(results, gpu, options.out / "speed.png")


def parse_options() -> argparse.Namespace:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", type=Path, help="JSON Lines, one case a line")
    add("--random", type=int, default=0, metavar="N", help="add N random cases")
    add("--seed", type=int, default=0, help="of the random cases")
    add("--peers", nargs="*", choices=PEERS, default=PEERS, help="by default all")
    add("--xla-timeout", type=float, default=300, help="seconds to wait for XLA")
    add("--out", type=Path, default=Path("copy-results"), help="for the plot and times")
    add("--compiler", type=Path, default=DEFAULT_PROGRAM)
    return parser.parse_args()


def main() -> str | None:
    """Returns the error, if any."""
    options = parse_options()
    try:
        suites = {path.stem: read_suite(path) for path in options.suites}
        suites["random"] = draw_suite(
            options.random, options.seed, STREAMING_SIDE_BYTES
        )
        if not any(suites.values()):
            return "error: no cases; give a suite file or --random"
        run_suites({name: cases for name, cases in suites.items() if cases}, options)
    except (
        ImportError,
        OSError,
        RuntimeError,
        ValueError,
        subprocess.CalledProcessError,
    ) as error:
        return f"error: {error}"
    return None


if __name__ == "__main__":
    sys.exit(main())
