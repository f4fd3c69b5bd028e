"""Tensors, launches and timing on the GPU."""

import ctypes
import math
import statistics
from collections.abc import Callable, Iterable
from functools import cache

import torch
from suite import TYPES, Case

REPLAYS = 9
# A graph moves about this much, in 3 to 50 launches.
GRAPH_BYTES = 1 << 31
GUARD_BYTES = 4096
POISON = 0xA5


@cache
def driver() -> ctypes.CDLL:
    """The CUDA driver; PyTorch has made the context."""
    return ctypes.CDLL("libcuda.so.1")


def call(name: str, *arguments: object) -> None:
    """Raises if the driver refuses."""
    if status := getattr(driver(), name)(*arguments):
        raise RuntimeError(f"{name} failed with CUDA error {status}")


def target() -> str:
    """The GPU's, as TileFerry names it."""
    return "sm_{}{}".format(*torch.cuda.get_device_capability())


def torch_type(dtype: str) -> torch.dtype:
    """PyTorch's type for one of the suite's."""
    return getattr(torch, TYPES[dtype][1])


class Kernel:
    """A cubin whose kernel `copy` takes a source and a destination."""

    def __init__(self, cubin: bytes, blocks: int, threads: int, shared: int) -> None:
        self.shape = (blocks, 1, 1, threads, 1, 1, shared)
        self.module, self.function = ctypes.c_void_p(), ctypes.c_void_p()
        call("cuModuleLoadData", ctypes.byref(self.module), cubin)
        call("cuModuleGetFunction", ctypes.byref(self.function), self.module, b"copy")

    def unload(self) -> None:
        """Once no launch of it is left to run."""
        call("cuModuleUnload", self.module)

    def launch(self, *tensors: torch.Tensor) -> None:
        """On PyTorch's current stream."""
        values = [ctypes.c_void_p(tensor.data_ptr()) for tensor in tensors]
        pointers = (ctypes.c_void_p * 2)(*map(ctypes.addressof, values))
        stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
        call("cuLaunchKernel", self.function, *self.shape, stream, pointers, None)


class Tensors:
    """A case's random source, its destination between guards, and the answer."""

    def __init__(self, case: Case) -> None:
        dtype, to = torch_type(case.dtype), torch_type(case.to)
        if dtype.is_floating_point:
            values = torch.empty(case.shape, device="cuda").uniform_(-100, 100)
            self.source = values.to(dtype)
        else:
            self.source = torch.empty(case.shape, dtype=dtype, device="cuda").random_()
        self.view = self.source[case.slices].permute(case.perm)
        size = math.prod(case.result_shape) * to.itemsize
        self.guarded = torch.empty(
            size + 2 * GUARD_BYTES, dtype=torch.uint8, device="cuda"
        )
        inner = self.guarded[GUARD_BYTES:-GUARD_BYTES]
        self.destination = inner.view(to).view(case.result_shape)
        self.guarded.fill_(POISON)
        self.destination.copy_(self.view)
        self.expected = self.guarded.clone()

    def is_written_by(self, run: Callable[[], object]) -> bool:
        """Whether `run` writes PyTorch's bytes, and leaves the guards alone."""
        self.guarded.fill_(POISON)
        run()
        return bool(torch.equal(self.guarded, self.expected))


def time_us(
    run: Callable[[], object],
    moved_bytes: int,
    replays: int = REPLAYS,
    pick: Callable[[Iterable[float]], float] = statistics.median,
) -> float:
    """One launch, from the replays of a graph of several."""
    launches = min(max(GRAPH_BYTES // moved_bytes, 3), 50)
    graph = torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin(capture_error_mode="thread_local")
        for _ in range(launches):
            run()
        graph.capture_end()
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(replays + 1)]
    # Each replay is queued before the last ends, so the host adds no gap.
    for mark in marks:
        graph.replay()
        mark.record()
    torch.cuda.synchronize()
    spans = map(torch.cuda.Event.elapsed_time, marks, marks[1:])
    return pick(spans) * 1000 / launches


def memcpy_us(moved_bytes: int) -> float:
    """A memcpy that moves as many bytes.

    Most sizes are slower than a power of two, so it is scaled from the nearest
    of those if that is faster.
    """

    def timed(size: int) -> float:
        source = torch.empty(size, dtype=torch.uint8, device="cuda").random_()
        destination = torch.empty_like(source)
        return time_us(lambda: destination.copy_(source), 2 * size)

    size = -(-moved_bytes // 2)
    whole = 1 << round(math.log2(size))
    return min(timed(size), timed(whole) * size / whole)
