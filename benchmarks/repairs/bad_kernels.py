"""Random kernels whose layouts are near good ones, or nowhere near."""

import random
from dataclasses import dataclass, field

TYPES = {"i8": 1, "i16": 2, "i32": 4, "i64": 8}
FAMILIES = ["elementwise", "fixed", "split", "staged", "pipeline", "exchange", "own"]


@dataclass
class Kernel:
    """One tile a block, from the matrix `in` to the matrix `out`."""

    dice: random.Random
    element: str
    threads: int
    rows: int
    columns: int
    lines: list[str] = field(default_factory=list)

    @property
    def values(self) -> int:
        return self.rows * self.columns // self.threads

    def tile(self, space: str, layout: str) -> str:
        return f"!tf.tile<{self.rows}x{self.columns}x{self.element}, {space}, {layout}>"

    def shard(self) -> str:
        """A row-major split at 16 B, with some or all of its digits swapped."""
        size = self.rows * self.columns
        digits = [1 << bit for bit in range(size.bit_length() - 1)]
        digits.sort(key=lambda digit: digit < self.rows)
        vector = min(16 // TYPES[self.element], self.values).bit_length() - 1
        lanes = self.threads.bit_length() - 1
        for _ in range(self.dice.choice([1, 2, 3, 30])):
            low, any_ = self.dice.randrange(vector + 3), self.dice.randrange(len(digits))
            digits[low], digits[any_] = digits[any_], digits[low]
        modes = [digits[vector : vector + lanes], digits[:vector] + digits[vector + lanes :]]
        shape = ",".join("(" + ",".join("2" for _ in mode) + ")" for mode in modes)
        strides = ",".join("(" + ",".join(map(str, mode)) + ")" for mode in modes)
        return f"#tf.shard<({shape}):({strides})>"

    def registers(self) -> str:
        return self.tile("register", self.shard())

    def stage(self) -> str:
        """Allocates %stage: row-major, column-major or core matrices."""
        rows, columns, chunk = self.rows, self.columns, 16 // TYPES[self.element]
        layout = self.dice.choice(
            [
                f"({rows},{columns}):({columns},1)",
                f"({rows},{columns}):(1,{rows})",
                f"({rows},({chunk},{columns // chunk})):({chunk},(1,{chunk * rows}))",
            ]
        )
        stage = self.tile("shared", f"#tf.layout<{layout}>, align = 1024")
        self.lines.append(f"%stage = tf.alloc_shared : {stage}")
        return stage

    def compute(self, source: str, result: str, tile: str, *, fixed: bool) -> None:
        """Squares a tile. Reversing each thread's values fixes its layout."""
        vector = f"vector<{self.values}x{self.element}>"
        order = ", ".join(map(str, reversed(range(self.values))))
        other = f"{result}_reversed" if fixed else f"{result}_x"
        self.lines.append(f"{result}_x = tf.to_vector {source} : {tile} -> {vector}")
        if fixed:
            self.lines.append(
                f"{other} = vector.shuffle {result}_x, {result}_x [{order}] : {vector}, {vector}"
            )
        self.lines += [
            f"{result}_y = arith.muli {result}_x, {other} : {vector}",
            f"{result} = tf.from_vector {result}_y : {vector} -> {tile}",
        ]

    def through_registers(self, source: str, tile: str, *, fixed: bool) -> None:
        registers = self.registers()
        self.lines.append(f"%loaded = tf.load {source} : {tile} -> {registers}")
        self.compute("%loaded", "%result", registers, fixed=fixed)
        self.lines.append(f"tf.store %result to %to : {registers}, !to")

    def elementwise(self) -> None:
        self.through_registers("%from", "!from", fixed=False)

    def fixed(self) -> None:
        self.through_registers("%from", "!from", fixed=True)

    def split(self) -> None:
        self.lines.append(f"tf.copy %from to %to split({self.shard()}) : !from, !to")

    def staged(self) -> None:
        stage = self.stage()
        self.lines += [
            f"tf.copy %from to %stage split({self.shard()}) : !from, {stage}",
            "gpu.barrier",
        ]
        self.through_registers("%stage", stage, fixed=self.dice.random() < 0.5)

    def pipeline(self) -> None:
        stage = self.stage()
        self.lines += [
            f"tf.async_copy %from to %stage : !from, {stage}",
            "tf.async_commit",
            "tf.async_wait pending 0",
            "gpu.barrier",
            f"tf.copy %stage to %to split({self.shard()}) : {stage}, !to",
        ]

    def exchange(self) -> None:
        """A loop that passes the tile between two fixed register layouts."""
        stage, first, second = self.stage(), self.registers(), self.registers()
        self.lines += [
            f"tf.copy %from to %stage : !from, {stage}",
            *(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 4)),
            "scf.for %trip = %c0 to %c4 step %c1 {",
        ]
        for name, registers in (("%first", first), ("%second", second)):
            self.lines += ["gpu.barrier", f"{name} = tf.load %stage : {stage} -> {registers}"]
            self.compute(name, f"{name}_new", registers, fixed=True)
            self.lines.append(f"tf.store {name}_new to %stage : {registers}, {stage}")
        self.lines += ["}", "gpu.barrier", f"tf.copy %stage to %to : {stage}, !to"]

    def own(self) -> None:
        """Each thread reads back what it wrote, so the kernel has no barrier."""
        stage, shard = self.stage(), self.shard()
        registers = self.tile("register", shard)
        self.lines += [
            f"tf.copy %from to %stage split({shard}) : !from, {stage}",
            f"%loaded = tf.load %stage : {stage} -> {registers}",
        ]
        self.compute("%loaded", "%result", registers, fixed=self.dice.random() < 0.5)
        self.lines.append(f"tf.store %result to %to : {registers}, !to")


def bad_kernel(seed: int, side_bytes: int | None) -> str:
    """The IR of a kernel that moves `side_bytes`, or with None two tiles."""
    dice = random.Random(seed)
    element = dice.choice(["i8", "i16", "i16", "i32", "i32", "i64"])
    threads = dice.choice([64, 128, 256])
    size = threads * dice.choice([32, 64, 128]) // TYPES[element]
    rows = dice.choice([n for n in (16, 32, 64) if size // n >= 16])
    kernel = Kernel(dice, element, threads, rows, size // rows)
    family = FAMILIES[seed % len(FAMILIES)]
    getattr(kernel, family)()

    width = 2048 if side_bytes else 2 * kernel.columns
    height = side_bytes // TYPES[element] // width if side_bytes else rows
    buffer = f"memref<{height * width}x{element}>"
    types, views = [], []
    for name, argument in (("from", "in"), ("to", "out")):
        by_rows = name == "from" or dice.random() < 0.75
        strides = f"({width},1)" if by_rows else f"(1,{height})"
        align = min(256, (kernel.columns if by_rows else rows) * TYPES[element])
        layout = f"#tf.layout<({rows},{kernel.columns}):{strides}>, align = {align}"
        whole = (
            f"!tf.tile<{height}x{width}x{element}, global, "
            f"#tf.layout<({height},{width}):{strides}>, align = 256>"
        )
        types.append(f"!{name} = {kernel.tile('global', layout)}")
        views += [
            f"%{argument}_tile = tf.global %{argument} : {buffer} -> {whole}",
            f"%{name} = tf.window %{argument}_tile[%y, %x] [{rows}, {kernel.columns}]",
            f"    : {whole} -> !{name}",
        ]
    return "\n".join(
        [
            *types,
            'gpu.module @kernels [#nvvm.target<chip = "sm_90">] {',
            f'gpu.func @{family}_{seed}(%in: {buffer} {{tf.align = 256, tf.name = "in"}},',
            f'    %out: {buffer} {{tf.align = 256, tf.name = "out"}}) kernel attributes {{',
            f"    known_block_size = array<i32: {threads}, 1, 1>,",
            f"    known_grid_size = array<i32: {width // kernel.columns}, {height // rows}, 1>}} {{",
            "%x = gpu.block_id x",
            "%y = gpu.block_id y",
            *views,
            *kernel.lines,
            "gpu.return",
            "}}\n",
        ]
    )
