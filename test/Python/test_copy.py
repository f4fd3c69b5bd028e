"""tileferry.copy, with its kernels run on the CPU by the mock driver."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_int64, c_void_p
from types import SimpleNamespace

import numpy as np
import pytest
import tileferry
from mock_cuda import CURRENT_STREAM, STRIDES_OFFSET, FastTensor, OldTensor, Tensor
from views import View, draw_shape


def numbers(driver, *shape, dtype="i4"):
    return driver.upload(
        (np.arange(np.prod(shape, dtype=int)) % 113).astype(dtype).reshape(shape)
    )


def blank(driver, *shape, dtype="i4"):
    return driver.upload(np.full(shape, 127, dtype))


def copy(dst, src, **options):
    tileferry.copy(Tensor(dst), Tensor(src), **options)


@pytest.mark.parametrize("seed", range(40))
def test_equals_numpy_and_writes_nothing_else(driver, seed):
    rng = random.Random(seed)
    shape = draw_shape(rng, most_elements=20_000)
    types = ["u1", "i2", "f2", "f4", "i8", "f8"]
    from_type = rng.choice([*types, "c8", "c16", "?"])
    to_type = (
        rng.choice(types) if rng.random() < 0.4 and from_type[0] != "c" else from_type
    )
    read, written = (View(rng, shape, may_flip=True) for _ in range(2))
    src = read.of(numbers(driver, *read.whole_shape, dtype=from_type))
    whole = blank(driver, *written.whole_shape, dtype=to_type)
    expected = whole.copy()
    written.of(expected)[...] = src
    copy(written.of(whole), src)
    np.testing.assert_array_equal(whole, expected)


@pytest.mark.parametrize(
    ("to", "of"),
    [
        ((5, 8), (8,)),
        ((5, 8), (5, 1)),
        ((5, 8), ()),
        ((), ()),
        ((8,), (1, 8)),
        ((0, 8), (8,)),
    ],
)
def test_broadcasts(driver, to, of):
    dst, src = blank(driver, *to), numbers(driver, *of)
    copy(dst, src)
    assert (dst == src).all()


@pytest.mark.parametrize("kind", [Tensor, OldTensor, FastTensor])
def test_takes_each_form_of_dlpack(driver, kind):
    dst, src = kind(blank(driver, 8, 4)), kind(numbers(driver, 4, 8).T)
    assert tileferry.copy(dst, src) is dst
    np.testing.assert_array_equal(dst.array, src.array)
    assert driver.mockLastStream() == (CURRENT_STREAM if kind is FastTensor else 0)


@pytest.mark.parametrize("kind", [Tensor, FastTensor])
@pytest.mark.parametrize(
    "stream",
    [
        9,
        SimpleNamespace(cuda_stream=9),
        SimpleNamespace(ptr=9),
        SimpleNamespace(__cuda_stream__=lambda: (0, 9)),
    ],
)
def test_runs_on_the_given_stream(driver, kind, stream):
    src = kind(numbers(driver, 8))
    tileferry.copy(kind(blank(driver, 8)), src, stream=stream)
    assert driver.mockLastStream() == 9
    assert kind is FastTensor or src.ordered_stream == 9


def test_reads_a_negative_stride_as_cupy_exports_it(driver):
    class Unsigned(Tensor):
        def __dlpack__(self, **options):
            capsule = super().__dlpack__(**options)
            strides = c_void_p.from_address(self.address + STRIDES_OFFSET).value
            c_int64.from_address(strides).value = (2**64 + self.array.strides[0]) // 4
            return capsule

    dst, src = blank(driver, 50, 40)[::-1], numbers(driver, 50, 40)
    tileferry.copy(Unsigned(dst), Tensor(src))
    np.testing.assert_array_equal(dst, src)


def test_tells_interleaved_views_from_overlapping_ones(driver):
    rng, outcomes = random.Random(0), set()
    for _ in range(40):
        array = numbers(driver, 6, 8, dtype="i2")
        dst, src = (
            array[
                rng.randrange(3) :: rng.choice([1, 2]),
                rng.randrange(4) :: rng.choice([1, 2]),
            ][:2, :2]
            for _ in range(2)
        )
        src = src.T
        shared, expected = np.shares_memory(dst, src), src.copy()
        outcomes.add(shared)
        if shared:
            with pytest.raises(tileferry.Error, match="dst and src share memory"):
                copy(dst, src)
        else:
            copy(dst, src)
            np.testing.assert_array_equal(dst, expected)
    assert outcomes == {True, False}


def test_a_copy_onto_itself_launches_nothing(driver):
    array, before = numbers(driver, 8), tileferry.cache_info()
    copy(array, array)
    assert tileferry.cache_info() == before


def test_refuses_what_it_cannot_do(driver):
    dst, src = blank(driver, 4, 8), numbers(driver, 4, 8)
    frozen = dst.view()
    frozen.flags.writeable = False
    folded = np.lib.stride_tricks.as_strided(dst, strides=(4, 4))
    conjugated = Tensor(numbers(driver, 4, dtype="c8"))
    conjugated.is_conj = lambda: True
    for arguments, message in [
        (
            (Tensor(dst), Tensor(src.T)),
            r"shape \(8,4\), which does not broadcast to dst's \(4,8\)",
        ),
        ((Tensor(dst), src), "src is not on a CUDA device"),
        (
            (Tensor(dst), Tensor(src, device=1)),
            "dst is on device 0 and src on device 1",
        ),
        ((Tensor(dst, device=5), Tensor(src, device=5)), "cuDeviceGet returned 101"),
        ((Tensor(frozen), Tensor(src)), "dst is read-only"),
        ((Tensor(folded), Tensor(src)), "overlaps itself"),
        ((Tensor(blank(driver, 4, dtype="c8")), conjugated), "src is a conjugated"),
    ]:
        with pytest.raises(tileferry.Error, match=message):
            tileferry.copy(*arguments)
    with pytest.raises(
        TypeError, match="src must be a tensor that supports DLPack, not list"
    ):
        tileferry.copy(Tensor(dst), [1])
    with pytest.raises(TypeError, match="stream must be"):
        copy(dst, src, stream="default")
    assert (dst == 127).all()


def test_refuses_an_immutable_array(driver, monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", SimpleNamespace(Array=OldTensor))
    array, values = blank(driver, 8), numbers(driver, 8)
    with pytest.raises(tileferry.Error, match=r"a jax\.Array is immutable"):
        tileferry.copy(OldTensor(array), Tensor(values))
    assert (array == 127).all()
    tileferry.copy(Tensor(array), OldTensor(values))
    np.testing.assert_array_equal(array, values)


@pytest.mark.parametrize("address", [0, 4096])
def test_refuses_a_view_of_a_null_pointer(driver, address):
    class Freed(Tensor):
        def __dlpack__(self, **options):
            capsule = super().__dlpack__(**options)
            c_int64.from_address(self.address).value = address
            return capsule

    with pytest.raises(tileferry.Error, match="src has no storage"):
        tileferry.copy(Tensor(blank(driver, 8)), Freed(numbers(driver, 8)))


@pytest.fixture
def two_kernels(driver):
    """An empty cache with room for two."""
    capacity = tileferry.cache_info().capacity
    tileferry.set_cache_capacity(0)
    tileferry.set_cache_capacity(2)
    yield
    tileferry.set_cache_capacity(capacity)


def compiles(driver, size) -> bool:
    misses = tileferry.cache_info().misses
    copy(blank(driver, size), numbers(driver, size))
    return tileferry.cache_info().misses > misses


def test_unloads_the_kernel_used_longest_ago(driver, two_kernels):
    compiled = [compiles(driver, size) for size in (2, 3, 2, 4, 2, 3)]
    assert compiled == [True, True, False, True, False, True]
    assert tileferry.cache_info().kernels == driver.mockModules() == 2


@pytest.mark.parametrize(("size", "kernels"), [(64, 1), (1 << 18, 2)])
def test_only_small_slices_share_a_kernel(driver, two_kernels, size, kernels):
    dst, src = blank(driver, size), numbers(driver, size + 9)
    for start in (1, 9):
        copy(dst, src[start : start + size])
        np.testing.assert_array_equal(dst, src[start : start + size])
    assert tileferry.cache_info().kernels == kernels


@pytest.mark.parametrize(
    ("device", "release", "newest_ptx", "target"),
    [
        (2, 12080, 87, b"sm_90"),
        (3, 12080, 87, b"sm_89"),
        (2, 12090, 88, b"sm_100"),
        (3, 13000, 90, b"sm_120"),
    ],
)
def test_asks_for_no_newer_ptx_than_the_driver_takes(
    driver, two_kernels, device, release, newest_ptx, target
):
    dst, src = blank(driver, 1 << 14), numbers(driver, 1 << 14)
    driver.mockSetDriver(release, newest_ptx)
    try:
        tileferry.copy(Tensor(dst, device), Tensor(src, device))
    finally:
        driver.mockSetDriver(13000, 90)
    np.testing.assert_array_equal(dst, src)
    assert b".target " + target + b"\n" in driver.mockLastPtx()


def test_a_graph_keeps_its_kernel(driver, two_kernels):
    dst, src = blank(driver, 50), numbers(driver, 50)
    driver.mockBeginCapture(5)
    copy(dst, src, stream=5)
    assert all(compiles(driver, size) for size in (2, 3, 4))
    graph = c_void_p(driver.mockEndCapture(5))
    tileferry.set_cache_capacity(0)
    assert (dst == 127).all()
    assert driver.mockReplay(graph) == 0
    np.testing.assert_array_equal(dst, src)

    driver.mockDestroyGraph(graph)
    tileferry.set_cache_capacity(0)
    assert driver.mockModules() == 0


def test_threads_share_a_small_cache_over_two_devices(driver, two_kernels):
    def work(seed):
        dst, src = blank(driver, 8, 2 + seed % 3), numbers(driver, 2 + seed % 3, 8).T
        tileferry.copy(Tensor(dst, seed % 2), Tensor(src, seed % 2))
        return np.array_equal(dst, src)

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(48)))
