"""Compares the layout algebra with pycute, from NVIDIA's nvidia-cutlass package.

Usage: compare.py build/test/bin/tf-layout-driver [CASES_PER_OPERATION]

Results are compared as functions, mode by mode. pycute does not check its
preconditions, so where the two differ, its result is held to the operation's
law; only one that keeps the law counts as a disagreement.
"""

import ast
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pycute
from pycute import Layout


@dataclass
class Case:
    request: str
    """A line for the driver, in pycute's own print form."""
    compute: Callable[[], Any]
    keeps_law: Callable[[Any], bool] = lambda _: True


def table(layout: Any) -> list[int]:
    return [layout(i) for i in range(layout.size())]


def by_mode(layout: Layout) -> list[list[int]]:
    return [table(layout[i]) for i in range(len(layout))]


def nest(rng: random.Random, leaves: list[Layout]) -> Layout:
    if len(leaves) == 1:
        return leaves[0]
    cut = rng.randrange(1, len(leaves))
    return pycute.make_layout(nest(rng, leaves[:cut]), nest(rng, leaves[cut:]))


def arbitrary(rng: random.Random, least_stride: int = -8) -> Layout:
    leaves = [
        Layout(rng.choice([2, 2, 3, 4, 4, 6, 8]), rng.randint(least_stride, 64))
        for _ in range(rng.randint(2, 4))
    ]
    return nest(rng, leaves)


def strided(rng: random.Random, most_leaves: int = 4) -> Layout:
    """A one-to-one layout whose strides divide each other."""
    leaves, span = [], 1
    for _ in range(rng.randint(1, most_leaves)):
        extent, stride = rng.choice([1, 2, 2, 2, 3, 4]), span * rng.choice([1, 1, 2])
        leaves.append(Layout(extent, stride))
        span = extent * stride
    rng.shuffle(leaves)
    return nest(rng, leaves)


def composes(result: Layout, outer: Layout, inner: Layout) -> bool:
    return table(result) == [outer(i) for i in table(inner)]


def divides(result: Layout, layout: Layout, tile: Layout) -> bool:
    rest = pycute.complement(tile, layout.size())
    return composes(result, layout, pycute.make_layout(tile, rest))


def multiplies(result: Layout, block: Layout, order: Layout) -> bool:
    # Room to spare, so that the complement keeps its last mode.
    places = pycute.complement(block, 1 << 20)
    return composes(result[1], places, order)


def unzipped(result: Layout, mode: int) -> Layout:
    return pycute.make_layout(result[0][mode], result[1][mode])


def make_cases(rng: random.Random) -> list[Case]:
    a, b, c = arbitrary(rng), strided(rng), strided(rng, 2)
    bits, size = rng.randint(0, 3), rng.randint(1, 500)
    swizzled = pycute.ComposedLayout(
        pycute.Swizzle(bits, rng.randint(0, 4), rng.randint(max(bits, 1), 4)),
        rng.randint(0, 99),
        arbitrary(rng, least_stride=0),
    )
    index = rng.randrange(a[1].size())
    pair = pycute.make_layout(b, strided(rng, 2))
    tiles = (c, strided(rng, 1))
    tiler = pycute.make_layout(*tiles)
    return [
        Case(f"evaluate {a}", lambda: table(a)),
        Case(f"evaluate {swizzled!r}", lambda: table(swizzled)),
        Case(f"slice {a} (None, {index})", lambda: (a(None, index), a(0, index))),
        Case(f"coalesce {pair}", lambda: pycute.coalesce(pair)),
        Case(f"complement {b} {size}:1", lambda: pycute.complement(b, size)),
        Case(f"right_inverse {b}", lambda: pycute.right_inverse(b)),
        Case(f"left_inverse {b}", lambda: pycute.left_inverse(b)),
        Case(
            f"composition {a} {c}",
            lambda: pycute.composition(a, c),
            lambda r: composes(r, a, c),
        ),
        Case(
            f"logical_divide {a} {c}",
            lambda: pycute.logical_divide(a, c),
            lambda r: divides(r, a, c),
        ),
        Case(
            f"logical_product {b} {c}",
            lambda: pycute.logical_product(b, c),
            lambda r: multiplies(r, b, c),
        ),
        Case(
            f"zipped_divide {a} {tiler}",
            lambda: pycute.zipped_divide(a, tiles),
            lambda r: all(divides(unzipped(r, i), a[i], tiles[i]) for i in (0, 1)),
        ),
        Case(
            f"zipped_product {pair} {tiler}",
            lambda: pycute.zipped_product(pair, tiles),
            lambda r: all(
                multiplies(unzipped(r, i), pair[i], tiles[i]) for i in (0, 1)
            ),
        ),
    ]


def parse(text: str) -> Layout:
    return Layout(*(ast.literal_eval(part) for part in text.split(":")))


def agree(request: str, ours: str, theirs: Any) -> bool:
    operation, operand = request.split(" ", 1)
    if operation == "evaluate":
        return [int(offset) for offset in ours[1:-1].split(",")] == theirs
    if operation == "slice":
        offset, _, layout = ours.rpartition(" o ")
        return (table(parse(layout)), int(offset or 0)) == (table(theirs[0]), theirs[1])
    if operation == "left_inverse":
        # It is defined on the layout's offsets alone.
        return all(parse(ours)(i) == theirs(i) for i in table(parse(operand)))
    if operation == "coalesce":
        return parse(ours) == theirs
    return by_mode(parse(ours)) == by_mode(theirs)


def judge(case: Case, ours: str) -> str:
    refused = ours.startswith("error")
    try:
        theirs = case.compute()
    except AssertionError:
        if refused:
            return "both refuse"
        return "only ours, lawful" if case.keeps_law(parse(ours)) else "DIFFERENT"
    if not refused and agree(case.request, ours, theirs):
        return "equal"
    if case.keeps_law(theirs) or not (refused or case.keeps_law(parse(ours))):
        return "DIFFERENT"
    return "pycute's breaks the law"


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    rng = random.Random(1)
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 2000
    cases = [case for _ in range(count) for case in make_cases(rng)]
    answers = subprocess.run(
        [sys.argv[1]],
        input="\n".join(case.request for case in cases),
        capture_output=True,
        text=True,
        check=True,
    ).stdout.splitlines()
    verdicts: Counter[tuple[str, str]] = Counter()
    for case, ours in zip(cases, answers, strict=True):
        verdict = judge(case, ours)
        verdicts[case.request.split()[0], verdict] += 1
        if verdict == "DIFFERENT":
            print(f"{case.request}: ours is {ours}")
    for (operation, verdict), total in sorted(verdicts.items()):
        print(f"{operation:16} {verdict:24} {total:6}")
    return int(any(verdict == "DIFFERENT" for _, verdict in verdicts))


if __name__ == "__main__":
    sys.exit(main())
