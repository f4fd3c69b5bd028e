"""tileferry.copy against PyTorch, on a GPU."""

import gc
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tileferry
import torch
from views import View, draw_shape

FLOATS = [torch.float64, torch.float32, torch.float16, torch.bfloat16]
INTEGERS = [torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
OTHERS = [torch.bool, torch.complex64, torch.complex128, torch.float8_e4m3fn]
# About 50 ms.
SLEEP_CYCLES = 100_000_000


def draw(shape, dtype=torch.float32):
    """Values that every type can hold."""
    values = 100 * torch.rand(shape, device="cuda")
    return values > 50 if dtype == torch.bool else values.to(dtype)


@pytest.fixture
def one_kernel():
    capacity = tileferry.cache_info().capacity
    tileferry.set_cache_capacity(1)
    yield
    tileferry.set_cache_capacity(capacity)


@pytest.mark.parametrize("seed", range(500))
def test_equals_pytorch_and_writes_nothing_else(seed):
    rng = random.Random(seed)
    torch.manual_seed(seed)
    shape = draw_shape(rng, most_elements=1 << 21)
    from_type = to_type = rng.choice(FLOATS + INTEGERS + OTHERS)
    if rng.random() < 0.3 and not from_type.is_complex:
        # From a 64-bit float to a 16-bit one, PyTorch rounds twice.
        to_type = rng.choice(
            INTEGERS + FLOATS[: 2 if from_type == torch.float64 else 4]
        )
    broadcast = [1 if rng.random() < 0.05 else extent for extent in shape]
    read, written = (
        View(rng, broadcast, may_flip=False),
        View(rng, shape, may_flip=False),
    )
    src, whole = (
        read.of(draw(read.whole_shape, from_type)),
        draw(written.whole_shape, to_type),
    )
    expected = whole.clone()
    written.of(expected).copy_(src)
    tileferry.copy(written.of(whole), src)
    assert torch.equal(whole.view(torch.uint8), expected.view(torch.uint8))


def test_offsets_pass_32_bits():
    src = torch.empty(70_001, 65_536, dtype=torch.uint8, device="cuda").random_()
    dst = torch.empty(65_535, 70_001, dtype=torch.uint8, device="cuda")
    assert torch.equal(tileferry.copy(dst, src[:, 1:].T), src[:, 1:].T)


@pytest.mark.parametrize("is_named", [False, True])
def test_waits_for_its_stream(is_named):
    src, dst = draw((300, 200)), draw((200, 300))
    tileferry.copy(dst, src.T)
    torch.cuda.synchronize()
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(SLEEP_CYCLES)
        src.fill_(7)
        if not is_named:
            tileferry.copy(dst, src.T)
    if is_named:
        tileferry.copy(dst, src.T, stream=stream)
    stream.synchronize()
    assert (dst == 7).all()


def test_a_graph_compiles_and_keeps_its_kernel(one_kernel):
    src, dst = draw((77, 301)), draw((301, 77))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        tileferry.copy(dst, src.T)
    tileferry.set_cache_capacity(0)
    assert tileferry.cache_info().kernels == 1
    src.uniform_()
    graph.replay()
    assert torch.equal(dst, src.T)

    del graph
    gc.collect()
    for _ in range(100):
        torch.cuda._sleep(SLEEP_CYCLES // 50)
        torch.cuda.synchronize()
        tileferry.set_cache_capacity(0)
    assert tileferry.cache_info().kernels == 0


def test_unloading_spares_a_queued_launch():
    src, dst = draw((55, 301)), draw((301, 55))
    capacity = tileferry.cache_info().capacity
    tileferry.set_cache_capacity(0)
    tileferry.copy(dst, src.T)
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        torch.cuda.synchronize()
        torch.cuda._sleep(4 * SLEEP_CYCLES)
        src.uniform_()
        tileferry.copy(dst, src.T)
        tileferry.set_cache_capacity(0)
    assert stream.query()
    tileferry.set_cache_capacity(capacity)
    assert torch.equal(dst, src.T)


def test_threads_share_a_small_cache(one_kernel):
    def work(seed):
        with torch.cuda.stream(torch.cuda.Stream()):
            src, dst = draw((64 + seed % 5, 999)), draw((999, 64 + seed % 5))
            return torch.equal(tileferry.copy(dst, src.T), src.T)

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(80)))


def test_another_thread_does_not_break_a_capture(one_kernel):
    pairs = [(draw((n, 91)), draw((91, n)).T) for n in (31, 32, 33)]
    graph, other = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with torch.cuda.graph(graph), ThreadPoolExecutor(1) as pool:
        tileferry.copy(*pairs[0])
        list(pool.map(lambda pair: tileferry.copy(*pair, stream=other), pairs[1:]))
    graph.replay()
    torch.cuda.synchronize()
    assert all(torch.equal(*pair) for pair in pairs)


def test_takes_cupy_arrays_too():
    cupy = pytest.importorskip("cupy")
    src = draw((40, 50))
    with cupy.cuda.Stream(non_blocking=True) as stream:
        middle = cupy.empty((50, 40), cupy.float32)
        tileferry.copy(middle[::-1], src.T)
        stream.synchronize()
    dst = torch.nn.Parameter(draw((50, 40)))
    with torch.no_grad():
        assert torch.equal(tileferry.copy(dst, middle), src.T.flip(0))


@pytest.mark.parametrize("seed", range(20))
def test_follows_cupy_views_backwards(seed):
    cupy = pytest.importorskip("cupy")
    rng = random.Random(seed)
    shape = draw_shape(rng, most_elements=1 << 16)
    dtype = rng.choice(["u1", "f2", "f4", "i8", "c16"])
    read, written = (View(rng, shape, may_flip=True) for _ in range(2))
    values = (
        np.random.default_rng(seed).integers(1, 100, read.whole_shape).astype(dtype)
    )
    expected = np.zeros(written.whole_shape, dtype)
    src, dst = cupy.asarray(values), cupy.asarray(expected)
    written.of(expected)[...] = read.of(values)
    tileferry.copy(written.of(dst), read.of(src))
    np.testing.assert_array_equal(dst.get(), expected)


def test_refuses_what_dlpack_cannot_say():
    values = draw(8, torch.complex64)
    for src in (values.conj(), values.conj().imag):
        with pytest.raises(tileferry.Error, match="conjugated or negated"):
            tileferry.copy(draw(8, src.dtype), src)
    with pytest.raises(tileferry.Error, match="src is not on a CUDA device"):
        tileferry.copy(values, values.cpu())
