"""Prints kernels that each store once through a random address, for compare.py.

Usage: random_kernels.py SEED COUNT

Addresses and guards mix the thread's ids with two run-time arguments, and each
kernel is launched with several values of those.
"""

import random
import sys

BLOCKS = [(32, 1), (64, 1), (48, 1), (16, 4), (8, 8), (32, 2), (5, 9)]
WITH_CONSTANT = ["muli", "muli", "addi", "divui", "remui", "andi", "xori", "ori"]
WITH_SHIFT = ["shli", "shrui"]
WITH_VALUE = ["addi", "addi", "addi", "xori", "andi", "ori", "muli", "minsi", "maxui"]
# These may take a negative number.
SIGNED = ["remsi", "divsi", "floordivsi", "ceildivsi", "shrsi"]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
LAUNCHES = 3


class Kernel:
    """The ops of one kernel, as they are drawn."""

    def __init__(self, draw: random.Random) -> None:
        self.draw = draw
        self.lines: list[str] = []

    def op(self, text: str) -> str:
        name = f"%{len(self.lines)}"
        self.lines.append(f"{name} = arith.{text} : index")
        return name

    def constant(self, value: int) -> str:
        return self.op(f"constant {value}")

    def small(self) -> str:
        return self.constant(self.draw.choice([1, 2, 3, 4, 7, 8, 8, 16, 24, 32, 33]))

    def value(self, depth: int) -> str:
        """An integer that is never negative."""
        choose = self.draw.choice
        if depth == 0:
            return choose(["%x", "%x", "%x", "%y", "%m", "%n"])
        left = self.value(depth - 1)
        kind = self.draw.randrange(10)
        if kind < 4:
            return self.op(f"{choose(WITH_CONSTANT)} {left}, {self.small()}")
        if kind < 5:
            bits = self.constant(self.draw.randrange(5))
            return self.op(f"{choose(WITH_SHIFT)} {left}, {bits}")
        if kind < 6:
            moved = self.op(f"subi {left}, {self.constant(20)}")
            by = self.constant(self.draw.randrange(1, 6))
            signed = self.op(f"{choose(SIGNED)} {moved}, {by}")
            return self.op(f"addi {signed}, {self.constant(20)}")
        right = self.value(self.draw.randrange(depth))
        return self.op(f"{choose(WITH_VALUE)} {left}, {right}")

    def guard(self) -> str:
        left = self.op(f"subi {self.value(1)}, {self.small()}")
        return self.op(f"cmpi {self.draw.choice(PREDICATES)}, {left}, {self.value(1)}")


def make_kernel(draw: random.Random, name: str) -> str:
    kernel = Kernel(draw)
    width, height = draw.choice(BLOCKS)
    element = draw.choice(["i8", "i16", "i32", "i32", "i64"])
    index = kernel.value(draw.randrange(1, 5))
    aligned = draw.random() < 0.7
    buffer, memref = "%global", f"memref<?x{element}>"
    # Nothing reads shared memory here, so LLVM must not own it.
    shared = draw.random() < 0.4
    if shared:
        index = kernel.op(f"remui {index}, {kernel.constant(1024)}")
        buffer, memref = "%shared", f"memref<1024x{element}, 3>"
        kernel.lines.append(f"%shared = memref.get_global @{element} : {memref}")
    store = f"memref.store %value, {buffer}[{index}] : {memref}"
    if draw.random() < 0.4:
        store = f"scf.if {kernel.guard()} {{ {store} }}"

    launches = [
        f"// LAUNCH {name} any --grid=1 --block={width},{height} --executions=1 "
        f"--args=ptr,ptr+{0 if aligned else 8 * draw.randrange(4)},0,0,1,1,"
        f"{draw.randrange(70)},{draw.randrange(9)}"
        for _ in range(LAUNCHES)
    ]
    promise = "{tf.align = 256}" if aligned else ""
    header = [
        f"gpu.func @{name}(%global: memref<?x{element}> {promise},",
        f"%value: {element}, %m: index, %n: index) kernel attributes {{",
        f"known_block_size = array<i32: {width}, {height}, 1>,",
        "known_grid_size = array<i32: 1, 1, 1>} {",
        "%x = gpu.thread_id x",
        "%y = gpu.thread_id y",
    ]
    return "\n".join([*launches, *header, *kernel.lines, store, "gpu.return", "}"])


def main(seed: int, count: int) -> None:
    draw = random.Random(seed)
    print("module attributes {gpu.container_module} { gpu.module @kernels {")
    for element in ("i8", "i16", "i32", "i64"):
        print(f"memref.global @{element} : memref<1024x{element}, 3> = uninitialized")
    for number in range(count):
        print(make_kernel(draw, f"k{number}"))
    print("} }")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
