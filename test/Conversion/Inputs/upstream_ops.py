"""Runs a small kernel for each expanded op, against a reference in Python.

Usage: upstream_ops.py FOLDER

In each kernel, thread `%t` has its element of the input as `%x`, and stores `%y`.
"""

import math
import random
import struct
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

FOLDER = Path(sys.argv[1])
CODES = {
    "i8": "B",
    "i16": "h",
    "i32": "i",
    "i64": "q",
    "f16": "e",
    "f32": "f",
    "f64": "d",
}
KERNEL = """
gpu.module @kernels [#nvvm.target<chip = "{chip}">] {{
  gpu.func @k(%in: memref<{n}x{a}>, %out: memref<{n}x{b}>) kernel attributes {{
      known_block_size = array<i32: {n}, 1, 1>,
      known_grid_size = array<i32: 1, 1, 1>}} {{
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %x = memref.load %in[%t] : memref<{n}x{a}>
    {body}
    memref.store %y, %out[%t] : memref<{n}x{b}>
    gpu.return
  }}
}}"""
failures = []
rng = random.Random(1)


def check(body, values, expected, a="i32", b=None, chip="sm_90"):
    b, n = b or a, len(values)
    kernel, inputs, outputs = (FOLDER / name for name in ("k.mlir", "in", "out"))
    kernel.write_text(KERNEL.format(body=body, a=a, b=b, n=n, chip=chip))
    inputs.write_bytes(struct.pack(f"{n}{CODES[a]}", *values))
    flags = ["--device=cpu", f"--fill=arg0={inputs}", f"--dump=arg1={outputs}"]
    done = subprocess.run(
        ["tf-run", kernel, *flags], capture_output=True, text=True, check=False
    )
    if done.returncode:
        failures.append(f"{body}\n{done.stderr}{done.stdout}")
        return
    got = struct.unpack(f"{n}{CODES[b]}", outputs.read_bytes())
    for thread, (one, other) in enumerate(zip(got, expected, strict=True)):
        if one != other and not (math.isnan(one) and math.isnan(other)):
            failures.append(f"{body}\nthread {thread} of {n}: {one}, not {other}")
            return


def numbers(count, low=0, high=7):
    return [rng.randint(low, high) for _ in range(count)]


def by_group(values, reduce, key):
    """For each thread, the reduction over the threads that share its key."""
    return [
        reduce(x for other, x in enumerate(values) if key(other) == key(thread))
        for thread in range(len(values))
    ]


def check_reductions():
    # The last two blocks end in a partial warp.
    for kind, threads in [("i32", 64), ("f16", 192), ("i64", 45), ("f64", 161)]:
        xs, sign = numbers(threads), f"({kind}) -> {kind}"
        warps = by_group(xs, sum, lambda t: t // 32)
        check(f"%y = gpu.subgroup_reduce add %x : {sign}", xs, warps, kind)
        total = [sum(xs)] * threads
        check(f"%y = gpu.all_reduce add %x uniform {{}} : {sign}", xs, total, kind)
    for threads in (64, 43):
        xs = numbers(threads, -99, 99)
        check(
            "%y = gpu.subgroup_reduce maxsi %x cluster(size = 4, stride = 2)"
            " : (i32) -> i32",
            xs,
            by_group(xs, max, lambda t: (t // 8, t % 2)),
        )
    xs = numbers(64)
    sums = by_group([x if x < 3 else 0 for x in xs], sum, lambda t: t // 32)
    check(
        """%three = arith.constant 3 : i32
        %taken = arith.cmpi slt, %x, %three : i32
        %y = scf.if %taken -> i32 {
          %sum = gpu.subgroup_reduce add %x : (i32) -> i32
          scf.yield %sum : i32
        } else { scf.yield %x : i32 }""",
        xs,
        [total if x < 3 else x for x, total in zip(xs, sums, strict=True)],
    )
    # All threads take this branch, so the reduction need not say `uniform`.
    check(
        """%first = memref.load %in[%c0] : memref<64xi32>
        %least = arith.constant -2147483647 : i32
        %taken = arith.cmpi sge, %first, %least : i32
        %y = scf.if %taken -> i32 {
          %sum = gpu.all_reduce add %x {} : (i32) -> i32
          scf.yield %sum : i32
        } else { scf.yield %x : i32 }""",
        xs,
        [sum(xs)] * 64,
    )
    # The second trip must not overwrite a total that is still being read.
    xs = numbers(96)
    check(
        """%y = scf.for %i = %c0 to %c2 step %c1 iter_args(%v = %x) -> i32 {
          %sum = gpu.all_reduce %v uniform {
          ^bb0(%p: i32, %q: i32):
            %r = arith.addi %p, %q : i32
            gpu.yield %r : i32
          } : (i32) -> i32
          scf.yield %sum : i32
        }""",
        xs,
        [96 * sum(xs)] * 96,
    )


def check_shuffles():
    xs, threads = numbers(64, -999, 999), range(64)
    constants = "%k = arith.constant 5 : i32  %w = arith.constant 32 : i32\n"
    swapped = [xs[t ^ 5] for t in threads]
    check(constants + "%y, %ok = gpu.shuffle xor %x, %k, %w : f16", xs, swapped, "f16")
    rotated = [xs[t & ~31 | (t + 3) % 32] for t in threads]
    check("%y, %ok = gpu.rotate %x, 3, 32 : i64", xs, rotated, "i64")
    check(
        constants + "%y = gpu.subgroup_broadcast %x, specific_lane %k : f64",
        xs,
        [xs[t & ~31 | 5] for t in threads],
        "f64",
    )
    check(
        """%id = gpu.subgroup_id : index
        %count = gpu.num_subgroups : index
        %size = gpu.subgroup_size : index
        %all = arith.muli %count, %size : index
        %sum = arith.addi %all, %id : index
        %y = arith.index_cast %sum : index to i32""",
        numbers(70),
        [96 + t // 32 for t in range(70)],
    )


def decode(code, fraction_bits):
    """An 8-bit float's value, as if its format had no NaN and no infinity."""
    exponent, fraction = divmod(code & 127, 1 << fraction_bits)
    bias = (1 << (6 - fraction_bits)) - 1
    whole = fraction + (1 << fraction_bits if exponent else 0)
    return math.ldexp(whole, max(exponent, 1) - bias - fraction_bits)


def check_tiny_floats():
    for name, bits, beyond, overflow in [
        ("f8E4M3FN", 3, 0x7F, math.nan),
        ("f8E5M2", 2, 0x7C, math.inf),
    ]:
        table = [decode(code, bits) for code in range(beyond + 1)]

        def rounded(x, table=table, beyond=beyond, overflow=overflow):
            if math.isnan(x):
                return x
            size = min(abs(x), table[-1])
            code = min(range(beyond + 1), key=lambda c: (abs(table[c] - size), c % 2))
            return math.copysign(overflow if code == beyond else table[code], x)

        ties = [(p + q) / 2 for p, q in pairwise(table)]
        xs = [*table, *ties, *(-x * (1 + 2**-10) for x in ties), math.inf, math.nan]
        for chip, kind in [("sm_90", "f32"), ("sm_80", "f64")]:
            body = f"""%q = arith.truncf %x : {kind} to {name}
                       %y = arith.extf %q : {name} to {kind}"""
            check(body, xs, [rounded(x) for x in xs], kind, chip=chip)
        check(
            f"""%v = vector.broadcast %x : f32 to vector<2xf32>
            %q = arith.truncf %v : vector<2xf32> to vector<2x{name}>
            %square = arith.mulf %q, %q : vector<2x{name}>
            %wide = arith.extf %square : vector<2x{name}> to vector<2xf32>
            %y = vector.extract %wide[1] : f32 from vector<2xf32>""",
            table[:-1],
            [rounded(x * x) for x in table[:-1]],
            "f32",
        )

    xs = [-30.0, -2.0, 0.0, 2.9, 5.0, 12.0, 24.0]
    check(
        """%four = arith.constant 4.0 : f32
        %sizes = vector.broadcast %four : f32 to vector<2xf32>
        %scales = arith.truncf %sizes : vector<2xf32> to vector<2xf8E8M0FNU>
        %v = vector.broadcast %x : f32 to vector<2xf32>
        %q = arith.scaling_truncf %v, %scales
            : vector<2xf32>, vector<2xf8E8M0FNU> to vector<2xf4E2M1FN>
        %wide = arith.scaling_extf %q, %scales
            : vector<2xf4E2M1FN>, vector<2xf8E8M0FNU> to vector<2xf32>
        %y = vector.extract %wide[1] : f32 from vector<2xf32>""",
        xs,
        [-24, -2, 0, 2, 4, 12, 24],
        "f32",
    )


def check_math():
    xs = [-3.5, -1.0, 0.0, 1e-40, 0.25, 2.0, 2.75, math.inf]
    check(
        """%low = arith.constant -1.0 : f64  %high = arith.constant 2.5 : f64
        %y = math.clampf %x to [%low, %high] : f64""",
        xs,
        [min(max(x, -1), 2.5) for x in xs],
        "f64",
    )
    check("%y = math.trunc %x : f32", xs[:-1], map(math.trunc, xs[:-1]), "f32")
    check(
        "%p = math.isnormal %x : f32  %y = arith.extui %p : i1 to i32",
        xs,
        [1, 1, 0, 0, 1, 1, 1, 0],
        "f32",
        "i32",
    )
    xs = list(range(-4, 9))
    check("%y = math.ctpop %x : i32", xs, [(x % 2**32).bit_count() for x in xs])
    check("%y = math.ipowi %x, %x : i32", xs, [int(x**x) for x in xs])
    check(
        "%two = arith.constant 2.0 : f32  %y = math.fpowi %two, %x : f32, i64",
        xs,
        [2.0**x for x in xs],
        "i64",
        "f32",
    )


def check_vectors_and_memory():
    xs = numbers(32, 1, 3)
    rows = """%grid = memref.expand_shape %in [[0, 1]] output_shape [4, 8]
        : memref<32xf32> into memref<4x8xf32>
      %v = vector.load %grid[%c1, %c2] : memref<4x8xf32>, vector<2x4xf32>
      %zero = arith.constant dense<0.0> : vector<2xf32>
      %row = arith.andi %t, %c1 : index\n"""
    picked = [xs[10:14] if t % 2 == 0 else xs[18:22] for t in range(32)]
    check(
        rows
        + """%sums = vector.multi_reduction <add>, %v, %zero [1]
            : vector<2x4xf32> to vector<2xf32>
        %y = vector.extract %sums[%row] : f32 from vector<2xf32>""",
        xs,
        map(sum, picked),
        "f32",
    )
    check(
        rows
        + """%w = vector.insert %x, %v[%row, 1] : f32 into vector<2x4xf32>
        %sums, %last = vector.scan <add>, %w, %zero
            {inclusive = true, reduction_dim = 1} : vector<2x4xf32>, vector<2xf32>
        %y = vector.extract %sums[%row, 2] : f32 from vector<2x4xf32>""",
        xs,
        [row[0] + x + row[2] for row, x in zip(picked, xs, strict=True)],
        "f32",
    )
    check(
        """%v = vector.broadcast %x : i8 to vector<4xi8>
        %zero = arith.constant 0 : i32
        %y = vector.contract {iterator_types = ["reduction"], indexing_maps = [
            affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]}
            %v, %v, %zero : vector<4xi8>, vector<4xi8> into i32""",
        [100, 255],
        [40000, 4],
        "i8",
        "i32",
    )
    for kind, operation in [("f64", "mulf"), ("i64", "muli")]:
        check(
            f"""%one = arith.constant 1{".0" if kind == "f64" else ""} : {kind}
            %tile = memref.alloc() : memref<32x{kind}, 3>
            memref.store %one, %tile[%t] : memref<32x{kind}, 3>
            gpu.barrier
            %old = memref.atomic_rmw {operation} %x, %tile[%c2]
                : ({kind}, memref<32x{kind}, 3>) -> {kind}
            gpu.barrier
            %y = memref.load %tile[%c2] : memref<32x{kind}, 3>
            memref.dealloc %tile : memref<32x{kind}, 3>""",
            xs,
            [math.prod(xs)] * 32,
            kind,
        )
    check(
        """%odd = memref.subview %in[1][4][2]
            : memref<32xi32> to memref<4xi32, strided<[2], offset: 1>>
        %own = memref.alloca() : memref<4xi32>
        memref.copy %odd, %own : memref<4xi32, strided<[2], offset: 1>> to memref<4xi32>
        %y = memref.load %own[%c2] : memref<4xi32>""",
        list(range(32)),
        [5] * 32,
    )


FOLDER.mkdir(parents=True)
check_reductions()
check_shuffles()
check_tiny_floats()
check_math()
check_vectors_and_memory()
sys.exit("\n\n".join(failures) or 0)
