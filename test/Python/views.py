"""Random strided views, of NumPy's arrays and of PyTorch's tensors alike."""

import math
import random

EXTENTS = [1, 2, 3, 5, 8, 16, 17, 33, 64, 100, 128, 255, 512, 1000, 4097]


def draw_shape(rng: random.Random, most_elements: int) -> list[int]:
    """One to five axes."""
    shape: list[int] = []
    for _ in range(rng.randint(1, 5)):
        shape.append(
            rng.choice([n for n in EXTENTS if n * math.prod(shape) <= most_elements])
        )
    rng.shuffle(shape)
    return shape


class View:
    """Cuts, steps, permutes and perhaps flips an array of `whole_shape` into `shape`."""

    def __init__(self, rng: random.Random, shape: list[int], may_flip: bool) -> None:
        order = rng.sample(range(len(shape)), len(shape))
        self.axes = [order.index(axis) for axis in range(len(shape))]
        self.whole_shape, self.cuts = [], []
        for axis in order:
            start, step = rng.choice([0, 0, 0, 1, 4]), rng.choice([1, 1, 1, 1, 2])
            end = start + shape[axis] * step
            self.whole_shape.append(end + rng.choice([0, 0, 0, 3]))
            self.cuts.append(slice(start, end, step))
        self.flips = [
            slice(None, None, -1 if may_flip and rng.random() < 0.25 else 1)
            for _ in shape
        ]

    def of(self, array):
        """The view, which shares the array's memory."""
        cut = array[tuple(self.cuts)]
        permute = getattr(cut, "permute", cut.transpose)
        return permute(self.axes)[tuple(self.flips)]
