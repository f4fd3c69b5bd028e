"""Writes this folder's PTX and launches, with no totals. It needs a GPU and Triton.

Each kernel multiplies matrices that its tiles do not divide, so Triton's pipelined
cp.async instructions fill with zeros at the edges.
"""

import json
import os
from pathlib import Path

import torch
import triton
import triton.language as tl

# Each case has an element type, M, N and K, a tile, and whether B is stored transposed.
CASES = {
    "f16_wgmma": (torch.float16, (200, 176, 208), (64, 64, 64), False),
    "bf16_transposed": (torch.bfloat16, (75, 96, 112), (32, 64, 32), True),
    "f32_odd": (torch.float32, (45, 51, 70), (32, 32, 16), False),
    "i8_transposed": (torch.int8, (100, 80, 304), (64, 32, 128), True),
}


@triton.jit
def matmul(
    a, b, c, m, n, k,
    TILE_M: tl.constexpr, TILE_N: tl.constexpr, TILE_K: tl.constexpr, TRANSPOSED: tl.constexpr,
):  # fmt: skip
    i = (tl.program_id(0) * TILE_M + tl.arange(0, TILE_M))[:, None]
    j = (tl.program_id(1) * TILE_N + tl.arange(0, TILE_N))[None, :]
    total = tl.zeros((TILE_M, TILE_N), c.dtype.element_ty)
    for start in range(0, k, TILE_K):
        across = start + tl.arange(0, TILE_K)[None, :]
        down = start + tl.arange(0, TILE_K)[:, None]
        left = tl.load(a + i * k + across, (i < m) & (across < k), 0)
        at = j * k + down if TRANSPOSED else down * n + j
        right = tl.load(b + at, (down < k) & (j < n), 0)
        total = tl.dot(left, right, total, out_dtype=c.dtype.element_ty)
    tl.store(c + i * n + j, total, (i < m) & (j < n))


def main():
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"
    folder = Path(__file__).parent
    with (folder / "launches.jsonl").open("w") as launches:
        for name, (dtype, sizes, tile, transposed) in CASES.items():
            result = torch.float32 if dtype.is_floating_point else torch.int32
            grid = [triton.cdiv(size, step) for size, step in zip(sizes[:2], tile)]
            kernel = matmul.warmup(dtype, dtype, result, *sizes, *tile, transposed, grid=grid)
            (folder / f"{name}.ptx").write_text(kernel.asm["ptx"].replace("matmul", name))
            launch = {"file": f"{name}.ptx", "kernel": name, "grid": grid}
            launch["block"] = [32 * kernel.metadata.num_warps]
            launch["dynamic_shared"] = kernel.metadata.shared
            # Triton adds two scratch pointers.
            launch["args"] = ["ptr", "ptr", "ptr", *sizes, "ptr", "ptr"]
            print(json.dumps(launch), file=launches)


if __name__ == "__main__":
    main()
