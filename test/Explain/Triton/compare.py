"""Compares tf-explain's reading of Triton's encodings with Triton's own.

Usage: compare.py TF_EXPLAIN [CASES]. Needs `pip install triton==3.9.0`.

Triton prints each random encoding, and converts it to a linear layout. tf-explain
reads the printed text; the layout in the IR that it emits must have the same bases.
"""

import math
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

from triton._C.libtriton import gluon_ir, ir
from triton.experimental.gluon import language as gl

Shape = list[int]


def powers(draw: random.Random, product: int, rank: int) -> Shape:
    """Powers of two with the given product."""
    counts = [1] * rank
    for _ in range(product.bit_length() - 1):
        counts[draw.randrange(rank)] *= 2
    return counts


def blocked(draw: random.Random, rank: int) -> Any:
    sizes = [powers(draw, n, rank) for n in (2 ** draw.randrange(5), 32, warps(draw))]
    return gl.BlockedLayout(*sizes, draw.sample(range(rank), rank))


def warps(draw: random.Random) -> int:
    return draw.choice([1, 2, 4, 8])


def mma(draw: random.Random, rank: int) -> Any:
    if rank == 3 or draw.random() < 0.5:
        shape = [1, 16, 8][-rank:]
        return gl.NVMMADistributedLayout([2, 0], powers(draw, warps(draw), rank), shape)
    counts = draw.choice([[4, 1], [8, 1], [4, 2]])
    return gl.NVMMADistributedLayout([3, 0], counts, [16, 8 << draw.randrange(5), 16])


def dot_operand(draw: random.Random, rank: int) -> Any:
    parent = mma(draw, rank)
    index = draw.randrange(2) if parent.version[0] == 2 else 0
    return gl.DotOperandLayout(index, parent, draw.choice([1, 2, 4, 8]))


def sliced(draw: random.Random, rank: int) -> Any:
    parent = draw.choice([blocked, mma, dot_operand])(draw, rank + 1)
    return gl.SliceLayout(draw.randrange(rank + 1), parent)


def swizzled(draw: random.Random, rank: int) -> Any:
    numbers = [2 ** draw.randrange(4) for _ in range(3)]
    return gl.SwizzledSharedLayout(*numbers, draw.sample(range(rank), rank))


def for_mma(draw: random.Random, rank: int) -> Any:
    transposed = rank == 2 and draw.random() < 0.5
    return gl.NVMMASharedLayout(draw.choice([0, 32, 64, 128]), 16, rank, transposed)


# Each with its ranks, and the extents that suit it.
ANY, WIDE = [1, 2, 8, 16, 32, 64], [64, 128, 512]
KINDS: list[tuple[Callable[[random.Random, int], Any], Shape, Shape]] = [
    (blocked, [1, 2, 3], ANY),
    (mma, [2, 3], ANY),
    (dot_operand, [2, 3], ANY),
    (sliced, [1, 2], ANY),
    (swizzled, [2, 3], ANY[1:]),
    (for_mma, [2, 2, 3], WIDE),
]


def bases_of(printed: str) -> Shape:
    """The value of each bit of the index, in `[SWIZZLE o] shape:stride`."""
    swizzle, _, layout = printed.rpartition(" o ")
    extents, strides, numbers = (
        [int(number) for number in re.findall(r"-?\d+", part)]
        for part in (*layout.split(":"), swizzle)
    )
    bases = [
        stride << bit
        for extent, stride in zip(extents, strides, strict=True)
        for bit in range(extent.bit_length() - 1)
    ]
    if swizzle.startswith("Sw"):
        bits, base, shift = numbers
        return [x ^ (x >> shift & (2**bits - 1) << base) for x in bases]
    return [xor_of(numbers, x) | x >> len(numbers) << len(numbers) for x in bases]


def xor_of(bases: Shape, index: int) -> int:
    result = 0
    for bit, basis in enumerate(bases):
        result ^= basis * (index >> bit & 1)
    return result


def agrees(program: str, builder: Any, layout: Any, shape: Shape) -> bool:
    def flat(rows: list[Shape]) -> Shape:
        return [sum(c * math.prod(shape[:d]) for d, c in enumerate(r)) for r in rows]

    encoding = layout._to_ir(builder)
    shared = isinstance(layout, gl.SwizzledSharedLayout | gl.NVMMASharedLayout)
    if shared:
        kind = builder.get_shared_mem_desc_ty(
            builder.get_half_ty(), shape, encoding, shape
        )
    else:
        kind = builder.get_distributed_ty(builder.get_half_ty(), shape, encoding)
    linear = builder.to_linear_layout(encoding, shape)
    text = str(kind)
    strides = [math.prod(shape[:axis]) for axis in range(len(shape))]
    other = f"global {tuple(shape)}:{tuple(strides)}"
    done = subprocess.run(
        [program, f"--src={other}", f"--dst={text}", "--emit=mlir"],
        capture_output=True,
        text=True,
        check=False,
    )
    pattern = r"shared, #tf.layout<(.*)>, align" if shared else r"shard<(.*) tiler"
    found = re.search(pattern, done.stdout)
    if not found:
        same = False
    elif shared:
        ours = bases_of(found[1])
        offsets = [xor_of(ours, element) for element in flat(linear.offset_bases)]
        same = offsets == [1 << bit for bit in range(len(ours))]
    else:
        # A register that repeats another is never accessed.
        registers = [basis for basis in linear.reg_bases if any(basis)]
        theirs = linear.lane_bases + linear.warp_bases + registers
        same = bases_of(found[1]) == flat(theirs)
    if not same:
        print(text, found[1] if found else done.stderr, linear, sep="\n  ")
    return same


def main(program: str, cases: str = "3000") -> int:
    context = ir.context()
    ir.load_dialects(context)
    builder = gluon_ir.GluonOpBuilder(context)
    draw = random.Random(1)
    outcomes: Counter[bool] = Counter()
    while outcomes.total() < int(cases):
        make, ranks, extents = draw.choice(KINDS)
        shape = draw.choices(extents, k=draw.choice(ranks))
        if extents is WIDE and len(shape) == 3:
            shape[0] = 2
        if math.prod(shape) <= 1 << 16:
            outcomes[agrees(program, builder, make(draw, len(shape)), shape)] += 1
    print(f"{outcomes[True]} of {outcomes.total()} encodings agree")
    return int(outcomes[False] > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
