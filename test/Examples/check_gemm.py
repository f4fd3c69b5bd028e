"""Runs examples/gemm.mlir at a small size, and checks it against a plain product.

Takes the kernel's file, a folder to work in, and options for tf-run.
"""

import operator
import random
import struct
import subprocess
import sys
from pathlib import Path

ROWS, DEPTH = 256, 160
# The example keeps its pitch, and runs on a corner of its matrices.
PITCH = 4096

Matrix = list[list[int]]


def to_bytes(matrix: Matrix) -> bytes:
    """Rows of f16, each padded to the pitch."""
    return b"".join(
        struct.pack(f"<{len(row)}e", *row).ljust(2 * PITCH, b"\0") for row in matrix
    )


def shrink(kernel: str) -> str:
    """The same kernel with fewer rows and a shorter main loop."""
    for large, small in {
        f"{PITCH * PITCH}xf16": f"{ROWS * PITCH}xf16",
        f"{PITCH}x{PITCH}xf16": f"{ROWS}x{PITCH}xf16",
        f"({PITCH},{PITCH}):": f"({ROWS},{PITCH}):",
        "%slabs = arith.constant 128": f"%slabs = arith.constant {DEPTH // 32}",
    }.items():
        if large not in kernel:
            sys.exit(f"error: the example no longer has '{large}'")
        kernel = kernel.replace(large, small)
    return kernel


def main() -> None:
    example, folder = Path(sys.argv[1]), Path(sys.argv[2])
    folder.mkdir(exist_ok=True)
    kernel = folder / "gemm.mlir"
    kernel.write_text(shrink(example.read_text("utf-8")), "utf-8")
    # Small integers keep every sum exact, whatever its order.
    dice = random.Random(0)
    a, b = ([dice.choices(range(-3, 4), k=DEPTH) for _ in range(ROWS)] for _ in "AB")
    command = ["tf-run", str(kernel), "--once", f"--grid={ROWS // 128},{ROWS // 128}"]
    for name, matrix in (("A", a), ("B", b)):
        (folder / name).write_bytes(to_bytes(matrix))
        command.append(f"--fill={name}={folder / name}")
    subprocess.run([*command, f"--dump=C={folder / 'C'}", *sys.argv[3:]], check=True)

    c = (folder / "C").read_bytes()
    for index, row in enumerate(a):
        found = list(struct.unpack_from(f"<{ROWS}e", c, 2 * PITCH * index))
        if found != [sum(map(operator.mul, row, column)) for column in b]:
            sys.exit(f"error: row {index} of the product is wrong")
    print(f"all {ROWS * ROWS} elements are right")


if __name__ == "__main__":
    main()
