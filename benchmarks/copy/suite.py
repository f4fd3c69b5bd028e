"""Cases of a copy suite: read from JSON Lines, or drawn at random."""

import json
import math
import random
from dataclasses import dataclass
from pathlib import Path

# Each type's size in bytes, and its name in PyTorch and JAX.
TYPES: dict[str, tuple[int, str]] = {
    "f64": (8, "float64"),
    "f32": (4, "float32"),
    "f16": (2, "float16"),
    "bf16": (2, "bfloat16"),
    "f8e4m3": (1, "float8_e4m3fn"),
    "f8e5m2": (1, "float8_e5m2"),
    "u8": (1, "uint8"),
    **{f"i{8 * size}": (size, f"int{8 * size}") for size in (1, 2, 4, 8)},
}

# Of each tensor of a random case that streams through DRAM.
STREAMING_SIDE_BYTES = 256 << 20


def dense_strides(shape: list[int]) -> list[int]:
    """Row-major."""
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


@dataclass
class Case:
    """Cut `window` from a dense tensor, permute, convert, and write densely."""

    name: str
    dtype: str
    shape: list[int]
    perm: list[int]
    window: list[list[int]]
    to: str

    def __post_init__(self) -> None:
        for dtype in (self.dtype, self.to):
            if dtype not in TYPES:
                raise ValueError(f"type {dtype!r} is not one of {', '.join(TYPES)}")
        if sorted(self.perm) != list(range(len(self.shape))):
            raise ValueError(f"{self.perm} does not permute the axes of {self.shape}")
        if len(self.window) != len(self.shape) or not all(
            0 <= start < end <= extent
            for (start, end), extent in zip(self.window, self.shape, strict=True)
        ):
            raise ValueError(f"window {self.window} is empty or leaves {self.shape}")

    @property
    def slices(self) -> tuple[slice, ...]:
        """The window, as an index."""
        return tuple(slice(start, end) for start, end in self.window)

    @property
    def result_shape(self) -> list[int]:
        """The extents of the destination."""
        return [self.window[axis][1] - self.window[axis][0] for axis in self.perm]

    @property
    def moved_bytes(self) -> int:
        """Read plus written."""
        sizes = TYPES[self.dtype][0] + TYPES[self.to][0]
        return math.prod(self.result_shape) * sizes

    def layouts(self) -> dict[str, str]:
        """The copy, as the flags of tf-explain."""

        def layout(strides: list[int]) -> str:
            lists = (",".join(map(str, each)) for each in (self.result_shape, strides))
            return "({}):({})".format(*lists)

        strides = dense_strides(self.shape)
        offset = sum(w[0] * s for w, s in zip(self.window, strides, strict=True))
        return {
            "dtype": self.dtype,
            "to": self.to,
            "src": f"global {offset} o {layout([strides[a] for a in self.perm])}",
            "dst": f"global {layout(dense_strides(self.result_shape))}",
        }


def read_suite(path: Path) -> list[Case]:
    """Raises ValueError, with the place, on a bad line."""
    cases = []
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            whole = [[0, extent] for extent in fields["shape"]]
            cases.append(Case(**{"window": whole, "to": fields["dtype"], **fields}))
        except (ValueError, TypeError, KeyError) as error:
            raise ValueError(f"{path}:{number}: bad case: {error}") from error
    return cases


def draw_shape(draw: random.Random, elements: int) -> list[int]:
    """Two to six axes; each is any number or, as often, a multiple of 8."""
    shares = [draw.uniform(0.3, 1) for _ in range(draw.randint(2, 6))]
    shape: list[int] = []
    for axis, share in enumerate(shares):
        extent = (elements / math.prod(shape)) ** (share / sum(shares[axis:]))
        grain = draw.choice([1, 8]) if extent >= 8 else 1
        shape.append(max(2, round(extent / grain) * grain))
    draw.shuffle(shape)
    return shape


def draw_suite(count: int, seed: int, side_bytes: int) -> list[Case]:
    """Permutations; a fifth of them convert, and a fifth cut a window."""
    draw = random.Random(seed)
    narrower = {"f32": "bf16", "bf16": "f8e4m3", "f16": "f32", "u8": "f16"}
    cases = []
    for number in range(count):
        dtype = draw.choice(list(narrower))
        to = narrower[dtype] if draw.random() < 0.2 else dtype
        shape = draw_shape(draw, 2 * side_bytes // (TYPES[dtype][0] + TYPES[to][0]))
        perm = list(range(len(shape)))
        while perm == sorted(perm):
            draw.shuffle(perm)
        cuts = draw.random() < 0.2
        window = [
            [draw.randint(0, cuts * n // 16), n - draw.randint(0, cuts * n // 16)]
            for n in shape
        ]
        name = f"{dtype}-{'x'.join(map(str, shape))}-{''.join(map(str, perm))}"
        cases.append(Case(f"{number}-{name}", dtype, shape, perm, window, to))
    return cases
