#!/usr/bin/env python3
"""Tunes the copy planner on this GPU, and rewrites lib/Planner/Tuning.cpp.

It times some orders of blocks, and keeps the best for each kind of copy. Then,
until the time is up, it plans each case under weights drawn around the best so
far, times the tilings that are new, and fits the weights to all times again.
"""

import argparse
import itertools
import json
import math
import os
import re
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

import numpy as np
from compiler import DEFAULT_PROGRAM, Compiled, Compiler
from fit import Array, Timings, fit_weights
from suite import STREAMING_SIDE_BYTES, Case, draw_suite, read_suite

TUNING = Path(__file__).resolve().parents[2] / "lib/Planner/Tuning.cpp"
WEIGHT = re.compile(r"^( *)([\d.e+-]+),(?= *//)", re.MULTILINE)
ORDER = re.compile(r"\{(\d+), (\d+), (\d+)\}")
# As in CopyKind.
CACHED = 0
CACHED_SIDE_BYTES = 8 << 20

# In KiB: the run of the destination, and of the source.
RUNS = [
    (32, 1),
    (128, 1),
    (32, 4),
    (8, 1),
    (8, 4),
    (4, 32),
    (2, 2),
    (1, 1024),
    (0, 1024),
]
PREFETCHES = [128, 0, 64, 256]
DRAWS = 6
# How far drawn weights stray, in their logarithms: first and last.
SPREADS = (1.2, 0.4)
REPLAYS = 3

T = TypeVar("T")
Key = tuple[float, ...]
Job = Callable[[Compiler], dict[Key, Compiled]]


@dataclass
class Subject:
    """A case, and its time for each order and for each tiling's terms."""

    case: Case
    kind: int
    reference: Compiled
    by_order: dict[Key, float] = field(default_factory=dict)
    by_terms: dict[Key, float] = field(default_factory=dict)
    tried: set[Key] = field(default_factory=set)


class Tuning:
    """The numbers in the planner's source file."""

    def __init__(self, path: Path) -> None:
        self.path, self.text = path, path.read_text("utf-8")
        weights = [float(number) for _, number in WEIGHT.findall(self.text)]
        # By whether the copy is cached.
        self.weights: list[Array] = list(np.array(weights).reshape(2, -1))
        self.orders = [tuple(map(int, each)) for each in ORDER.findall(self.text)]

    def save(self) -> None:
        """clang-format must realign the comments."""
        weights, orders = iter(np.concatenate(self.weights)), iter(self.orders)
        text = WEIGHT.sub(lambda old: f"{old[1]}{next(weights):g},", self.text)
        text = ORDER.sub(lambda _: "{{{}, {}, {}}}".format(*next(orders)), text)
        self.path.write_text(text, "utf-8")


def time_kernels(subject: Subject, kernels: dict[Key, Compiled]) -> dict[Key, float]:
    """Over the reference's time on the same buffers. Raises if one is wrong."""
    import device

    case, times = subject.case, {}
    tensors = device.Tensors(case)
    for key, compiled in [((), subject.reference), *kernels.items()]:
        kernel = device.Kernel(compiled.cubin, *compiled.launch)
        launch = partial(kernel.launch, tensors.source, tensors.destination)
        if not tensors.is_written_by(launch):
            raise RuntimeError(f"{case.name}: wrong result under {key}")
        # A busy host can only lengthen a replay.
        times[key] = device.time_us(launch, case.moved_bytes, REPLAYS, min)
        kernel.unload()
    return {key: times[key] / times[()] for key in kernels}


class Pool:
    """Compiles on the spare cores while this thread times."""

    def __init__(self, program: Path, target: str) -> None:
        self.size = max(1, len(os.sched_getaffinity(0)) - 1)
        self.threads = ThreadPoolExecutor(self.size)
        self.idle: SimpleQueue[Compiler] = SimpleQueue()
        for _ in range(self.size):
            self.idle.put(Compiler(program, target))

    def submit(self, job: Callable[[Compiler], T]) -> Future[T]:
        """Runs `job` with a compiler of its own."""

        def run() -> T:
            compiler = self.idle.get()
            try:
                return job(compiler)
            finally:
                self.idle.put(compiler)

        return self.threads.submit(run)

    def time_all(
        self, jobs: Iterable[tuple[Subject, Job]]
    ) -> Iterator[tuple[Subject, dict[Key, float]]]:
        """Draws from `jobs` only a little ahead."""
        started = ((subject, self.submit(job)) for subject, job in jobs)
        queue = deque(itertools.islice(started, 2 * self.size))
        while queue:
            subject, future = queue.popleft()
            queue.extend(itertools.islice(started, 1))
            if kernels := future.result():
                yield subject, time_kernels(subject, kernels)


def subject_of(case: Case, compiler: Compiler) -> Subject:
    """With no time yet."""
    kind = compiler.ask(case, plan_only=True)["kind"]
    return Subject(case, kind, compiler.compile(case))


def pick_orders(pool: Pool, subjects: list[Subject], tuning: Tuning) -> None:
    """The runs and the prefetch are each tried with the other's first choice."""
    runs = [(to << 10, source << 10, PREFETCHES[0]) for to, source in RUNS]
    prefetches = [(*runs[0][:2], size) for size in PREFETCHES]

    def compile_orders(case: Case, compiler: Compiler) -> dict[Key, Compiled]:
        orders = dict.fromkeys(runs + prefetches)
        return {order: compiler.compile(case, order=order) for order in orders}

    jobs = [(each, partial(compile_orders, each.case)) for each in subjects]
    for subject, times in pool.time_all(jobs):
        subject.by_order = times
    for kind in {each.kind for each in subjects}:
        timed = [each.by_order for each in subjects if each.kind == kind]
        total = {key: sum(math.log(each[key]) for each in timed) for key in timed[0]}
        tuning.orders[kind] = (
            *min(runs, key=total.__getitem__)[:2],
            min(prefetches, key=total.__getitem__)[2],
        )
    print(f"orders: {tuning.orders}", flush=True)


def compile_new_tilings(
    subject: Subject, order: Key, draws: Array, compiler: Compiler
) -> dict[Key, Compiled]:
    """Those that any of the drawn weights lead to."""
    kernels = {}
    for weights in draws.tolist():
        plan = compiler.ask(subject.case, weights=weights, plan_only=True)
        if (terms := tuple(plan["terms"])) not in subject.tried:
            subject.tried.add(terms)
            kernels[terms] = compiler.compile(
                subject.case, weights=weights, order=order
            )
    return kernels


def tune_weights(
    pool: Pool, subjects: list[Subject], tuning: Tuning, seconds: float
) -> Iterator[None]:
    """Yields after each fit."""
    start, original = time.monotonic(), list(tuning.weights)
    random = np.random.default_rng(0)

    def jobs() -> Iterator[tuple[Subject, Job]]:
        for subject in itertools.cycle(subjects):
            if (spent := (time.monotonic() - start) / seconds) >= 1:
                return
            weights = tuning.weights[subject.kind == CACHED]
            spread = float(np.interp(spent, (0, 1), SPREADS))
            draws = weights * random.lognormal(0, spread, (DRAWS, len(weights)))
            draws[0] = weights
            order = tuning.orders[subject.kind]
            yield subject, partial(compile_new_tilings, subject, order, draws)

    def refit() -> None:
        for cached in {each.kind == CACHED for each in subjects if each.by_terms}:
            group = [s.by_terms for s in subjects if (s.kind == CACHED) == cached]
            timings = Timings.of([times for times in group if times])
            weights = tuning.weights[cached] = fit_weights(timings, original[cached])
            print(
                f"{'cached' if cached else 'streaming'}: {len(timings.loss)} tilings; "
                f"the chosen lose {timings.mean_loss(weights):.2%} to the fastest, "
                f"and lost {timings.mean_loss(original[cached]):.2%}",
                flush=True,
            )

    for visits, (subject, times) in enumerate(pool.time_all(jobs()), 1):
        subject.by_terms |= times
        if visits % len(subjects) == 0:
            refit()
            yield
    refit()
    yield


def parse_options() -> argparse.Namespace:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", type=Path, help="JSON Lines, one case a line")
    add("--random", type=int, default=100, metavar="N", help="N large and N/3 small")
    add("--seed", type=int, default=1, help="of the random cases")
    add("--seconds", type=float, default=300, help="to spend on the weights")
    add("--tuning", type=Path, default=TUNING, help="the file to rewrite")
    add("--times", type=Path, help="a JSON file for every time that was taken")
    add("--compiler", type=Path, default=DEFAULT_PROGRAM)
    return parser.parse_args()


def tune(options: argparse.Namespace) -> None:
    """Saves after each fit, so that a run may be cut short."""
    import device

    cases = [case for path in options.suites for case in read_suite(path)]
    cases += draw_suite(options.random, options.seed, STREAMING_SIDE_BYTES)
    cases += draw_suite(options.random // 3, options.seed + 1, CACHED_SIDE_BYTES)
    tuning, pool = Tuning(options.tuning), Pool(options.compiler, device.target())
    planned = [pool.submit(partial(subject_of, case)) for case in cases]
    subjects = [future.result() for future in planned]
    pick_orders(pool, subjects[::2], tuning)
    for _ in tune_weights(pool, subjects, tuning, options.seconds):
        tuning.save()
        if options.times:
            rows = [
                [s.case.name, s.kind, [*s.by_order.items()], [*s.by_terms.items()]]
                for s in subjects
            ]
            options.times.write_text(json.dumps(rows), "utf-8")


if __name__ == "__main__":
    try:
        tune(parse_options())
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        sys.exit(f"error: {error}")
