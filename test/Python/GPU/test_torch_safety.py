"""tileferry.copy beside autograd, other streams and other libraries, on a GPU."""

import pytest
import tileferry
import torch

pytest.register_assert_rewrite("pytorch_cases")
from pytorch_cases import *

# About 100 ms.
SLEEP_CYCLES = 200_000_000


@pytest.fixture
def place():
    return torch.Tensor.cuda


def warmed_pair(value):
    """Its kernel is compiled, which would otherwise outlast what the copy must await."""
    dst, src = torch.zeros(2, 1 << 20, device="cuda")
    tileferry.copy(dst, src)
    src.fill_(value)
    torch.cuda.synchronize()
    return dst, src


def test_a_given_stream_waits_for_the_current_one():
    dst, src = warmed_pair(1)
    stream = torch.cuda.Stream()
    torch.cuda._sleep(SLEEP_CYCLES)
    src.fill_(7)
    tileferry.copy(dst, src, stream=stream)
    torch.cuda.synchronize()
    assert (dst == 7).all()


def test_a_temporary_outlives_its_copy_on_another_stream():
    dst, src = warmed_pair(7)
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        torch.cuda._sleep(SLEEP_CYCLES)
    tileferry.copy(dst, src.clone(), stream=stream)
    successor = torch.zeros_like(src)
    torch.cuda.synchronize()
    assert (dst == 7).all() and not successor.any()


def test_a_graph_forks_to_a_given_stream():
    dst, src = warmed_pair(1)
    graph, side = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with torch.cuda.graph(graph):
        src.add_(1)
        tileferry.copy(dst, src, stream=side)
        torch.cuda.current_stream().wait_stream(side)
    graph.replay()
    graph.replay()
    assert (dst == 3).all()


def test_a_graph_holds_conversions_of_several_kernels():
    real = torch.zeros(999, dtype=torch.float64, device="cuda")
    number = torch.full((999,), 1j, dtype=torch.complex128, device="cuda")
    mask = torch.zeros(999, dtype=torch.bool, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        tileferry.copy(mask, tileferry.copy(number, real))
    real[::3] = 2
    graph.replay()
    assert torch.equal(number, real.to(number.dtype)) and torch.equal(mask, real != 0)


def test_another_librarys_array_is_a_constant():
    cupy = pytest.importorskip("cupy")
    old = torch.ones(4, device="cuda", requires_grad=True)
    dst = tileferry.copy(old * 2, cupy.arange(4, dtype="f4")[::-1])
    dst.sum().backward()
    assert dst.tolist() == [3, 2, 1, 0] and not old.grad.any()
    with pytest.raises(tileferry.Error, match="src requires a gradient"):
        tileferry.copy(cupy.zeros(4, "f4"), old)


@pytest.fixture
def jax(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return pytest.importorskip("jax")


def test_never_writes_a_jax_array(jax):
    array = jax.numpy.zeros(4)
    with pytest.raises(tileferry.Error, match="immutable"):
        tileferry.copy(array, torch.ones(4, device="cuda"))
    assert not array.any()


@pytest.mark.parametrize("is_default", [True, False])
def test_waits_for_jax(jax, is_default):
    @jax.jit
    def slow(value, identity):
        for _ in range(100):
            value = value @ identity
        return value

    identity, dst = jax.numpy.eye(4096), torch.zeros(4096, 4096, device="cuda")
    stream = None if is_default else torch.cuda.Stream()
    for value in (1.0, 2.0, 3.0):
        src = slow(jax.numpy.full(dst.shape, value), identity)
        tileferry.copy(dst, src, stream=stream)
        torch.cuda.synchronize()
        assert (dst == value).all()


def test_a_temporary_of_jax_outlives_its_copy(jax):
    dst, _ = warmed_pair(0)
    with torch.cuda.stream(torch.cuda.Stream()):
        for value in (1.0, 2.0, 3.0):
            torch.cuda._sleep(SLEEP_CYCLES)
            tileferry.copy(dst, jax.numpy.full(dst.shape, value))
            jax.block_until_ready([jax.numpy.full(dst.shape, -1.0) for _ in range(4)])
            assert (dst == value).all()
