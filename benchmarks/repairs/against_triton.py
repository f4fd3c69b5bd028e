#!/usr/bin/env python3
"""Counts the shared wavefronts of layout conversions, ours and Triton's. It needs no GPU."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import triton  # type: ignore[import-not-found]
from triton.backends.compiler import GPUTarget  # type: ignore[import-not-found]

LANE_BITS = 5


@dataclass
class Pair:
    """A layout is the index of each bit of a thread's number, then of a value's."""

    bits: int
    size: int
    thread_bits: int
    layouts: list[list[int]]


def random_pair(dice: random.Random) -> Pair:
    """Unrelated layouts, or near ones. In some, two threads hold each element."""
    thread_bits = LANE_BITS + dice.randrange(4)
    first = [1 << bit for bit in range(thread_bits + dice.randrange(1, 6))]
    size = 1 << len(first)
    dice.shuffle(first)
    second = first.copy()
    for _ in range(dice.choice([1, 2, 3, 40, 40, 40])):
        one, other = dice.sample(range(len(second)), 2)
        second[one], second[other] = second[other], second[one]
    for layout in (first, second):
        if dice.random() < 0.15:
            bit = dice.randrange(thread_bits)
            layout.append(layout[bit])
            layout[bit] = 0
    return Pair(dice.choice([8, 16, 32, 64]), size, thread_bits, [first, second])


def explain(*arguments: str) -> Any:
    command = ["tf-explain", "--format=json", *arguments]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def wavefronts(report: dict[str, Any]) -> int:
    return sum(report["totals"][side]["wavefronts"] for side in ("shared_load", "shared_store"))


def ours(pair: Pair) -> int:
    def side(layout: list[int]) -> str:
        modes = [layout[: pair.thread_bits], layout[pair.thread_bits :]]
        shape = ",".join("(" + ",".join("2" * len(mode)) + ")" for mode in modes)
        strides = ",".join("(" + ",".join(map(str, mode)) + ")" for mode in modes)
        return f"register ({shape}):({strides}) tiler ({pair.size})"

    source, destination = map(side, pair.layouts)
    return wavefronts(explain(f"--dtype=i{pair.bits}", f"--src={source}", f"--dst={destination}"))


def tritons(pair: Pair, folder: Path) -> int:
    def encoding(layout: list[int]) -> str:
        bases = [[basis] for basis in layout]
        return (
            f"#ttg.linear<{{register = {bases[pair.thread_bits :]}, lane = {bases[:LANE_BITS]}, "
            f"warp = {bases[LANE_BITS : pair.thread_bits]}, block = []}}>"
        )

    pointer, size = f"!tt.ptr<i{pair.bits}>", pair.size
    lines = [f"#{name} = {encoding(each)}" for name, each in zip("ab", pair.layouts, strict=True)]
    lines += [
        f'module attributes {{"ttg.num-warps" = {1 << pair.thread_bits - LANE_BITS} : i32,',
        '"ttg.num-ctas" = 1 : i32, "ttg.threads-per-warp" = 32 : i32, ttg.target = "cuda:90"} {',
        f"tt.func public @convert(%a: {pointer}, %b: {pointer}) {{",
    ]
    for name in "ab":
        indices, pointers = (f"tensor<{size}x{each}, #{name}>" for each in ("i32", pointer))
        lines += [
            f"%{name}i = tt.make_range {{start = 0 : i32, end = {size} : i32}} : {indices}",
            f"%{name}s = tt.splat %{name} : {pointer} -> {pointers}",
            f"%{name}p = tt.addptr %{name}s, %{name}i : {pointers}, {indices}",
        ]
    values = f"tensor<{size}xi{pair.bits}"
    lines += [
        f"%x = tt.load %ap : tensor<{size}x{pointer}, #a>",
        f"%y = ttg.convert_layout %x : {values}, #a> -> {values}, #b>",
        f"tt.store %bp, %y : tensor<{size}x{pointer}, #b>",
        "tt.return }}",
    ]
    source, ptx = folder / "convert.ttgir", folder / "convert.ptx"
    source.write_text("\n".join(lines))
    ptx.write_text(triton.compile(str(source), target=GPUTarget("cuda", 90, 32)).asm["ptx"])
    return wavefronts(explain(str(ptx), "--grid=1", "--args=ptr,ptr,ptr,ptr"))


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    counts = []
    with tempfile.TemporaryDirectory() as folder:
        triton.knobs.cache.dir = folder
        for seed in range(parser.parse_args().count):
            pair = random_pair(random.Random(seed))
            counts.append((ours(pair), tritons(pair, Path(folder))))
            if counts[-1][0] > counts[-1][1]:
                print(f"seed {seed}: {counts[-1][0]} against {counts[-1][1]}: {pair}", flush=True)
    more = sum(own > other for own, other in counts)
    fewer = sum(own < other for own, other in counts)
    totals = [sum(column) for column in zip(*counts, strict=True)]
    print(f"Triton {triton.__version__}, {len(counts)} pairs: fewer in {fewer}, more in {more}")
    print(f"{totals[0]} wavefronts in all, against {totals[1]}")
    return "error: some conversions take more wavefronts than Triton's" if more else None


if __name__ == "__main__":
    sys.exit(main())
