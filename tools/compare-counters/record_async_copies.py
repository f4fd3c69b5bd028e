#!/usr/bin/env python3
"""Records the shared wavefronts of seeded random cp.async requests.

It needs a GPU, nvcc and Nsight Compute. Each line of the output is one request
of one warp: each lane's byte offsets from two bases aligned to 1024 B, with -1
for an inactive lane, and the wavefronts that the profiler counted.

One kernel holds many cp.async instructions, each with its own request, so the
profiler's counts for each instruction give hundreds of requests a launch.
"""

import argparse
import csv
import json
import random
import struct
import sys
import tempfile
from pathlib import Path
from typing import Any

from profiler import (
    ASYNC_WAVEFRONTS,
    METRICS,
    MISCOUNTED_ASYNC_COPY,
    collect,
    count_of,
    run,
)

Request = dict[str, Any]

LANES = 32
SHARED_BYTES = 32768
REQUESTS_PER_LAUNCH = 250
FORMS = [("ca", 4), ("ca", 8), ("ca", 16), ("cg", 16)]
# The operand with which a lane may read less than the width, as PTX names it.
FILL_OPERANDS = {"none": "", "ignore-src": ", ignore", "src-size": ", %2"}
PER_INSTRUCTION = "memory_l1_wavefronts_shared"
PER_LAUNCH = METRICS[ASYNC_WAVEFRONTS]

PROGRAM = r"""
#include <cstdio>
#include <vector>
__global__ void copies(const char *source, const int4 *lanes) {
  __shared__ __align__(1024) char tile[SHARED_BYTES];
  unsigned base = __cvta_generic_to_shared(tile);
#pragma unroll
  for (int i = 0; i < REQUESTS_PER_LAUNCH; ++i) {
    int4 lane = lanes[i * 32 + threadIdx.x];
    // The profiler miscounts a cp.async.cg that uses the predicate register P0.
    // ptxas gives P0 to this vote instead, which is never true. It cannot turn
    // the loop into a guard, so each request has only its active lanes.
    bool occupiesP0 = __any_sync(~0u, lane.w > 1);
#pragma unroll 1
    for (int trip = 0; trip < lane.w; ++trip)
      asm volatile("{.reg .pred ignore; setp.eq.s32 ignore, %2, 0;" INSTRUCTION ";}"
                   ::"r"(base + lane.y), "l"(source + lane.x), "r"(lane.z) : "memory");
    __syncwarp();
    asm volatile("cp.async.wait_all;" ::: "memory");
    if (occupiesP0)
      __nanosleep(i);
  }
}
int main() {
  std::vector<int4> lanes(REQUESTS_PER_LAUNCH * 32);
  char *source;
  int4 *table;
  cudaMalloc(&source, 1 << 24);
  cudaMalloc(&table, lanes.size() * sizeof(int4));
  while (fread(lanes.data(), sizeof(int4), lanes.size(), stdin) == lanes.size()) {
    cudaMemcpy(table, lanes.data(), lanes.size() * sizeof(int4), cudaMemcpyDefault);
    copies<<<1, 32>>>(source, table);
  }
  return cudaDeviceSynchronize();
}
"""


def scattered(rng: random.Random, width: int, distinct: bool) -> list[int]:
    """Offsets with no order, from a range that decides how often they collide."""
    slots = rng.choice([8, 16, 32, 64, 128, 256, 2048])
    if distinct:
        return [width * slot for slot in rng.sample(range(max(slots, LANES)), LANES)]
    return [width * rng.randrange(slots) for _ in range(LANES)]


def tiled(rng: random.Random, width: int) -> list[int]:
    """The offsets of a tile as kernels lay it out: padded, swizzled or transposed."""
    columns = rng.choice([1, 2, 3, 4, 6, 8, 16, 32])
    step = width * rng.choice([1, 1, 1, 1, 2, 4])
    pitch = columns * step + width * rng.choice([0, 0, 1, 2, 4])
    if rng.random() < 0.4:
        pitch = max(pitch, rng.choice([64, 128, 144, 160, 256, 512]))
    rows = -(-LANES // columns)
    down_columns = rng.random() < 0.25
    start = width * rng.choice([0, 0, 0, rng.randrange(32)])
    swizzle = rng.choice([0, 0, 1, 3, 7])
    offsets = []
    for lane in range(LANES):
        row, column = divmod(lane, rows)[::-1] if down_columns else divmod(lane, columns)
        offset = start + row * pitch + column * step
        offsets.append(offset ^ (offset >> 7 & swizzle) << 4)
    return offsets


def draw_offsets(rng: random.Random, width: int, distinct: bool) -> list[int]:
    """One side of a request."""
    if rng.random() < 0.4:
        return scattered(rng, width, distinct)
    offsets = tiled(rng, width)
    for _ in range(rng.choice([0, 0, 0, 1, 3])):
        a, b = rng.sample(range(LANES), 2)
        offsets[a], offsets[b] = offsets[b], offsets[a]
    return offsets


def draw_active(rng: random.Random) -> list[int]:
    """The lanes that take part. Few lanes tell rules apart, and all are usual."""
    window = rng.choice([8, 16, 32])
    first = rng.randrange(0, LANES, window)
    return rng.choice(
        [
            list(range(LANES)),
            list(range(LANES)),
            list(range(first, first + window)),
            rng.sample(range(first, first + window), rng.randint(2, 6)),
            rng.sample(range(LANES), rng.randint(1, LANES)),
        ]
    )


def draw_request(rng: random.Random, cache: str, width: int, fill: str) -> Request:
    """One request, with one of FILL_OPERANDS."""
    active = draw_active(rng)
    offsets = draw_offsets(rng, width, rng.random() < 0.7)
    request: Request = {
        "kind": f"cp.async.{cache}",
        "width": width,
        "offsets": [o if lane in active else -1 for lane, o in enumerate(offsets)],
        "shared_offsets": draw_offsets(rng, width, rng.random() < 0.9),
    }
    if fill != "none":
        sizes = rng.choice([[0], [width], [0, width], [0, *[width] * 5]])
        if fill == "src-size" and rng.random() < 0.5:
            sizes = [*sizes, width // 2]
        request["fill"] = fill
        request["source_bytes"] = [rng.choice(sizes) for _ in range(LANES)]
    return request


def measure(requests: list[Request], folder: Path) -> None:
    """Adds the wavefronts to whole launches of requests of one form."""
    first = requests[0]
    instruction = f"{first['kind']}.shared.global [%0], [%1], {first['width']}"
    instruction += FILL_OPERANDS[first.get("fill", "none")]
    source, program = str(folder / "a.cu"), str(folder / "a")
    Path(source).write_text(
        f'#define INSTRUCTION "{instruction}"\n#define SHARED_BYTES {SHARED_BYTES}\n'
        f"constexpr int kRequests = {REQUESTS_PER_LAUNCH};\n"
        + PROGRAM.replace("REQUESTS_PER_LAUNCH", "kRequests"),
        "utf-8",
    )
    run(["nvcc", "-arch=native", source, "-o", program])
    table = b"".join(
        struct.pack("<4i", *lane, lane[0] >= 0)
        for r in requests
        for lane in zip(
            r["offsets"], r["shared_offsets"], r.get("source_bytes", [0] * LANES)
        )
    )
    launches, sass = collect([program], [PER_INSTRUCTION, PER_LAUNCH], table)
    if MISCOUNTED_ASYNC_COPY.search(sass):
        sys.exit(f"error: ptxas gave P0 to {instruction}, so it would be miscounted")
    # An instruction's count is in the last column of its row.
    rows = csv.reader(line for line in sass.splitlines() if "LDGSTS" in line)
    counts = [count_of(row[-1]) for row in rows]
    total = sum(count_of(launch[PER_LAUNCH]) for launch in launches)
    if sum(counts) != total:
        print(f"{instruction}: {sum(counts)} against {total}", file=sys.stderr)
    for request, count in zip(requests, counts, strict=True):
        request["async_wavefronts"] = count


def main() -> None:
    """Reads the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--launches", type=int, default=1, help="of each form")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    count = options.launches * REQUESTS_PER_LAUNCH
    for cache, width in FORMS:
        for fill in FILL_OPERANDS:
            requests = [draw_request(rng, cache, width, fill) for _ in range(count)]
            with tempfile.TemporaryDirectory() as folder:
                measure(requests, Path(folder))
            for request in requests:
                print(json.dumps(request, separators=(",", ":")))


if __name__ == "__main__":
    main()
