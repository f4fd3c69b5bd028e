#!/usr/bin/env python3
"""Times tf-explain, with its repairs, on random tiles that nearly fill shared memory."""

import argparse
import random
import resource
import shlex
import statistics
import subprocess

SHARED_BYTES = 227 << 10
TYPES = [("i8", 1), ("i8", 1), ("f16", 2), ("f32", 4), ("f64", 8)]
LIMIT_MS = 30
RUNS = 5


def random_copy(seed: int) -> list[str]:
    """Between global and shared memory, at any extents and pitches; half are transposed."""
    dice = random.Random(seed)
    dtype, size = dice.choice(TYPES)
    elements = int(SHARED_BYTES * dice.uniform(0.6, 1)) // size
    rows = int(elements ** dice.uniform(0.3, 0.7))
    columns = elements // (rows + 3) - 3
    sides = []
    for space, widest_pad in (("global", dice.choice([3, 3, 4000])), ("shared", 3)):
        pad = dice.randint(0, widest_pad)
        strides = dice.choice([f"({columns + pad},1)", f"(1,{rows + pad})"])
        sides.append(f"{space} ({rows},{columns}):{strides}")
    dice.shuffle(sides)
    return ["tf-explain", f"--dtype={dtype}", f"--src={sides[0]}", f"--dst={sides[1]}"]


def cpu_ms(command: list[str]) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = spent()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return 1000 * (spent() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    copies = [random_copy(arguments.first + n) for n in range(max(arguments.count, 1))]
    # A copy's runs lie far apart, so that one busy moment spoils only one of them.
    rounds = [list(map(cpu_ms, copies)) for _ in range(RUNS)]
    times = list(map(min, *rounds))
    for taken, command in sorted(zip(times, copies, strict=True), reverse=True)[:5]:
        print(f"{taken:5.1f} ms  {shlex.join(command)}")
    over = sum(taken > LIMIT_MS for taken in times)
    print(f"median {statistics.median(times):.1f} ms; {over} of {len(times)} over {LIMIT_MS} ms")


if __name__ == "__main__":
    main()
