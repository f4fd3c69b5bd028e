"""The same copies through Inductor and XLA."""

import os
from typing import Any

import torch
from device import Tensors, time_us, torch_type
from suite import TYPES, Case

os.environ.setdefault("XLA_PYTHON_CLIENT_ALLOCATOR", "cuda_async")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
XLA_LAUNCHES = 15


def check(tensors: Tensors, result: torch.Tensor) -> None:
    """Raises unless `result` has PyTorch's bytes."""
    target = tensors.destination.view(-1).view(torch.uint8)
    if not tensors.is_written_by(
        lambda: target.copy_(result.view(-1).view(torch.uint8))
    ):
        raise RuntimeError("its result differs from PyTorch's")


def inductor_us(case: Case, tensors: Tensors) -> float:
    """torch.compile, with its kernel autotuned."""
    slices, perm, to = case.slices, case.perm, torch_type(case.to)

    def copy(source: torch.Tensor) -> torch.Tensor:
        view = source[slices].permute(perm).to(to)
        return view.clone(memory_format=torch.contiguous_format)

    torch.compiler.reset()
    options = {"max_autotune_pointwise": True, "compile_threads": 1}
    compiled = torch.compile(copy, dynamic=False, options=options)
    check(tensors, compiled(tensors.source))
    return time_us(lambda: compiled(tensors.source), case.moved_bytes)


def compile_xla(case: Case) -> Any:
    """An executable for the case. It may be made on any thread."""
    import jax

    def copy(source: jax.Array) -> jax.Array:
        return source[case.slices].transpose(case.perm).astype(TYPES[case.to][1]).copy()

    with jax.enable_x64():
        shape = jax.ShapeDtypeStruct(case.shape, TYPES[case.dtype][1])
        return jax.jit(copy).lower(shape).compile()


def xla_us(executable: Any, tensors: Tensors) -> float:
    """XLA keeps its stream to itself, so the profiler times its kernels."""
    import jax

    torch.cuda.synchronize()
    with jax.enable_x64():
        source = jax.dlpack.from_dlpack(tensors.source)
        check(tensors, torch.from_dlpack(executable(source).block_until_ready()))
        cuda = torch.profiler.ProfilerActivity.CUDA
        with torch.profiler.profile(activities=[cuda]) as profile:
            for _ in range(XLA_LAUNCHES):
                executable(source).block_until_ready()
    on_device = torch.autograd.DeviceType.CUDA
    events = [each for each in profile.events() if each.device_type == on_device]
    if not events:
        raise RuntimeError("the profiler saw no kernel")
    return sum(event.time_range.elapsed_us() for event in events) / XLA_LAUNCHES
