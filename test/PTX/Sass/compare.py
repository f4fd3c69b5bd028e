#!/usr/bin/env python3
"""Holds tf-explain's model of ptxas to the machine code of random CUDA kernels.

The kernels have no branches and run as one warp, so each load or store in the SASS
is one request. It needs nvcc and cuobjdump, and no GPU.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

# The report's totals, with their instructions in PTX and in SASS.
TRAFFIC = {
    "global_load": ("ld.global", "LDG"),
    "global_store": ("st.global", "STG"),
    "shared_load": ("ld.shared", "LDS"),
    "shared_store": ("st.shared", "STS"),
}
INDICES = [
    *["t"] * 5,
    *(
        "t + 1",
        "t + n",
        "t * n",
        "31 - t",
        "t / 3",
        "t % 5",
        "t ^ t >> 3",
        "min(t, n + 20)",
    ),
    *("t & 1 ? n : t", "t + blockIdx.x", "threadIdx.y * 32 + t", "t & 7 | t >> 3 << 4"),
]
WRAPPERS = [
    *["{}"] * 6,
    *(
        "{} ^ (t >> 2 & 3) * 4",
        "{} + blockDim.x * 4",
        "{} >> 1",
        "{} % 64",
        "{} | n * 128",
        "{} + n",
    ),
]
NEIGHBOURS = [
    [0],
    [0, 1],
    [0, 1, 2],
    [0, 1, 2, 3],
    [3, 1, 0, 2],
    [0, 2],
    [0, 1, 3],
    range(6),
]
SEPARATORS = [
    "__syncthreads();",
    "__syncwarp();",
    "__threadfence_block();",
    "sum += __shfl_xor_sync(~0u, sum, 1);",
]


def draw_index(rng: random.Random) -> str:
    """An element's index, in C."""
    scaled = f"({rng.choice(INDICES)}) * {rng.choice([1, 2, 3, 4, 4, 4, 8, 12])}"
    return f"({rng.choice(WRAPPERS).format(scaled)})"


def draw_accesses(rng: random.Random, element: str, indices: list[str]) -> str:
    """One vector access or a few neighbouring scalar ones. It may add an index."""
    array = rng.choice(["first", "first", "second", "in", "out"])
    start = f"{rng.choice(indices)} + {rng.choice([0, 0, 0, 1, 2, 4])}"
    stores = array != "in" and rng.random() < 0.4
    if array == "second" or rng.random() < 0.7:
        form = (
            "{0}[{1} + {2}] = sum + {2};"
            if stores
            else "sum = sum * 3 + {0}[{1} + {2}];"
        )
        return "\n".join(
            form.format(array, start, step) for step in rng.choice(NEIGHBOURS)
        )
    length = 2 if element == "double" else rng.choice([2, 4])
    indices.append(f"({start}) * {length}")
    vector = f"(({element}{length} *){array})[{start}]"
    if stores:
        return f"{vector} = make_{element}{length}({', '.join(['sum'] * length)});"
    used = rng.sample("xyzw"[:length], rng.randint(1, length))
    return f"{{ auto v = {vector}; sum = sum * 3 + v.{' + v.'.join(used)}; }}"


def draw_kernel(seed: int) -> str:
    """The kernel k<seed>, which uses all that it loads and stores."""
    rng = random.Random(seed)
    element = rng.choice(["float", "float", "float", "int", "short", "double"])
    pointer = f"{element} *{rng.choice(['', '__restrict__'])}"
    dynamic = f"extern __shared__ {element} all_{element}[]; auto *second = all_{element} + {rng.choice('012n')};"
    indices, body = [draw_index(rng), draw_index(rng)], []
    for _ in range(rng.randint(2, 5)):
        body.append(draw_accesses(rng, element, indices))
        if rng.random() < 0.3:
            body.append(rng.choice(SEPARATORS))
    lines = [
        f'extern "C" __global__ void k{seed}(const {pointer} in, {pointer} out, int n) {{',
        f"__shared__ __align__(16) {element} first[{rng.randint(3100, 3102)}];",
        rng.choice([f"__shared__ {element} second[1600];", dynamic]),
        f"int t = threadIdx.x; {element} sum = n;",
        "first[t * 33] = n; second[t * 17] = n; __syncthreads();",
        *body,
        "__syncthreads(); out[4096 + t] = sum + first[t * 5] + second[t * 7]; }\n",
    ]
    return "\n".join(lines)


def judge(report: dict, sass: str) -> str:
    """How the report's four request totals compare with the machine code."""
    counts = Counter(re.findall(r"\*/\s+(\w+)", sass))
    is_exact = {
        key: all(
            each["kind"] == "exact"
            for each in report["transfers"]
            if each["instruction"] == ptx
        )
        for key, (ptx, _) in TRAFFIC.items()
    }
    wrong = [
        key
        for key, (_, name) in TRAFFIC.items()
        if report["totals"][key]["requests"] != counts[name]
    ]
    if any(is_exact[key] for key in wrong):
        return "wrongly exact"
    kind = "exact" if all(is_exact.values()) else "estimate"
    return f"{kind}, {'differs' if wrong else 'agrees'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tf_explain")
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--target", default="sm_90")
    parser.add_argument(
        "--keep", type=Path, help="a folder for the sources and the PTX"
    )
    options = parser.parse_args()
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        source, ptx, cubin = (
            Path(options.keep or temporary, "kernels" + end)
            for end in (".cu", ".ptx", ".cubin")
        )
        source.write_text(
            "".join(
                map(draw_kernel, range(options.first, options.first + options.count))
            )
        )
        subprocess.check_call(
            ["nvcc", "-w", "-arch", options.target, "-ptx", source, "-o", ptx]
        )
        subprocess.check_call(["ptxas", "-arch", options.target, ptx, "-o", cubin])
        listing = subprocess.check_output(["cuobjdump", "-sass", cubin], text=True)
        for sass in listing.split("Function : ")[1:]:
            name = sass.split()[0]
            if re.search(r"@!?U?P\d+ +(LD|ST|BRA)", sass):
                outcomes["left out, since it branches"] += 1
                continue
            launch = [f"--kernel={name}", "--grid=1", "--block=32", "--args=ptr,ptr,4"]
            run = subprocess.run(
                [options.tf_explain, ptx, *launch, "--format=json"],
                stdout=subprocess.PIPE,
                check=False,
            )
            outcome = (
                "refused" if run.returncode else judge(json.loads(run.stdout), sass)
            )
            outcomes[outcome] += 1
            if outcome == "wrongly exact":
                print(f"{name} is {outcome}")
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:6} {outcome}")


if __name__ == "__main__":
    main()
