"""Reads a launch of a compiled Triton kernel, without importing Triton."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tileferry import _core


def is_compiled_kernel(value: object) -> bool:
    """Whether it is what a launch, `warmup` or `triton.compile` returns."""
    return hasattr(value, "metadata_group")


def ptx_path(kernel: Any) -> str:
    """The kernel's PTX in Triton's cache, which has its launch shape beside it."""
    for name, path in kernel.metadata_group.items():
        if name.endswith(".ptx"):
            return str(path)
    raise _core.Error(f"Triton compiled {kernel.name} to no PTX")


def bind(
    kernel: Any, arguments: Sequence[object] | Mapping[str, object]
) -> dict[str, object]:
    """All arguments by name. Those that were compiled in need not be given."""
    names = kernel.src.fn.arg_names
    compiled_in = {
        names[i]: value
        for (i, *inner), value in kernel.src.constants.items()
        if not inner
    }
    if isinstance(arguments, Mapping):
        given = dict(arguments)
    elif len(arguments) > len(names):
        raise _core.Error(
            f"{kernel.name} takes {len(names)} arguments, not {len(arguments)}"
        )
    else:
        given = dict(zip(names, arguments))
    if unknown := [name for name in given if name not in names]:
        raise _core.Error(
            f"{kernel.name} has no parameter {unknown[0]}; it has {', '.join(names)}"
        )
    bound = compiled_in | given
    if missing := [name for name in names if name not in bound]:
        raise _core.Error(f"args lacks {', '.join(missing)} of {kernel.name}")
    return {name: bound[name] for name in names}


def _descriptor_arguments(kernel: Any, descriptor: Any) -> list[object]:
    """Triton passes a TensorDescriptor as a tensor map or, without TMA, in parts."""
    layout = [*descriptor.shape, *descriptor.strides]
    if getattr(kernel.metadata, "tensordesc_meta", None):
        return ["?", *layout]
    return [descriptor.base, *layout, descriptor.padding == "nan", *layout]


def run_time_arguments(kernel: Any, bound: Mapping[str, object]) -> list[object]:
    """Those that the PTX takes: tuples are spread out, and constants dropped."""
    constants = kernel.src.constants

    def spread(name: str, path: tuple[int, ...], value: object) -> Iterator[object]:
        if path in constants:
            if constants[path] != value:
                raise _core.Error(
                    f"{kernel.name} was compiled for {name}={constants[path]!r}, not {value!r}"
                )
        elif isinstance(value, tuple):
            for index, entry in enumerate(value):
                yield from spread(f"{name}[{index}]", (*path, index), entry)
        elif hasattr(value, "block_shape"):
            yield from _descriptor_arguments(kernel, value)
        else:
            yield value

    return [
        entry
        for index, (name, value) in enumerate(bound.items())
        for entry in spread(name, (index,), value)
    ]
