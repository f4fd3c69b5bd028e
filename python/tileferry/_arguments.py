"""Python objects, as the text that tf-explain's flags take."""

import ctypes
import numbers
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tileferry import _core, _gluon

# tf-explain takes every buffer as aligned to this.
ALIGN_BYTES = 256
# How the CuTe DSL prints what its from_dlpack returns.
CUTE_HOST_TENSOR = re.compile(r"Tensor<0x\w+@\w+ o (.*)>")
# An offset, and the extent and stride of each axis, in elements.
ArrayLayout = tuple[int, list[tuple[int, int]]]


class Strided(NamedTuple):
    """Where the elements of a tensor lie. Strides are in elements."""

    address: int
    element_bytes: int
    shape: Sequence[int]
    strides: Sequence[int] | None


def as_strided(value: Any) -> Strided | None:
    """Reads PyTorch's, CuPy's and NumPy's arrays; None for anything else."""
    if hasattr(value, "data_ptr") and hasattr(value, "element_size"):
        return Strided(
            value.data_ptr(), value.element_size(), value.shape, value.stride()
        )
    for name in ("__cuda_array_interface__", "__array_interface__"):
        if array := getattr(value, name, None):
            size = getattr(value, "itemsize", None) or int(array["typestr"][2:])
            if any(
                part % size
                for part in (array["data"][0], *(array.get("strides") or ()))
            ):
                raise _core.Error(
                    f"the array's elements are not aligned to their {size} B"
                )
            strides = array.get("strides") and [
                stride // size for stride in array["strides"]
            ]
            return Strided(array["data"][0], size, array["shape"], strides)
    return None


def text(value: object) -> str:
    """What `value` prints as; for a sequence, its entries in parentheses."""
    if isinstance(value, (tuple, list)):
        return "(" + ",".join(map(text, value)) + ")"
    return _gluon.encoding(value) or str(value)


def side(value: Any) -> str:
    """A side of a copy: text, a CuTe or Gluon object, a tensor, or several to join with spaces."""
    if isinstance(value, tuple):
        return " ".join(map(side, value))
    if as_strided(value):
        # Its layout goes apart, through array_layout.
        return f"global align={ALIGN_BYTES}"
    printed = CUTE_HOST_TENSOR.fullmatch(str(value))
    if printed is None:
        return _gluon.encoding(value) or str(value)
    # The DSL compiles for this alignment, whatever the address is.
    align = getattr(value, "_assumed_align", None) or -(-value.element_type.width // 8)
    return f"global {printed[1]} align={align}"


def array_layout(value: Any) -> ArrayLayout | None:
    """The layout of a side that is or starts with a tensor, or else None."""
    tensor = as_strided(value[0] if isinstance(value, tuple) and value else value)
    if tensor is None:
        return None
    shape, strides = list(tensor.shape) or [1], list(tensor.strides or [])
    if not strides:
        strides = [1]
        for extent in reversed(shape[1:]):
            strides.insert(0, strides[0] * extent)
    offset = tensor.address % ALIGN_BYTES // tensor.element_bytes
    return offset, list(zip(shape, strides))


def element_type(value: Any) -> object:
    """The type of a side that is a tensor, or else None."""
    return value.dtype if as_strided(value) else getattr(value, "element_type", None)


@dataclass(frozen=True)
class Contents:
    """The bytes of a tensor, and how far past an aligned address they start."""

    offset: int
    data: bytes = field(repr=False)


def contents(tensor: Any) -> Contents:
    """A kernel argument whose values are known, for a dense tensor of indices or a mask."""
    strided = as_strided(tensor)
    if strided is None:
        raise TypeError(f"contents takes a tensor, not {type(tensor).__name__}")
    step = 1
    for extent, stride in zip(reversed(strided.shape), reversed(strided.strides or [])):
        if extent > 1 and stride != step:
            raise ValueError("contents takes a contiguous tensor")
        step *= extent
    if hasattr(tensor, "data_ptr"):
        # PyTorch's tensors have no buffer, and NumPy lacks some of their types.
        host = tensor.cpu().resolve_neg()
        data = ctypes.string_at(host.data_ptr(), host.numel() * host.element_size())
    elif tensor.dtype.kind in "OSU":
        raise TypeError(f"contents takes a tensor of numbers, not of {tensor.dtype}")
    else:
        data = tensor.tobytes()
    return Contents(strided.address % ALIGN_BYTES, data)


def argument(value: Any, buffers: list[bytes]) -> str:
    """One argument of a kernel. Text passes as it is, and a tuple is a struct.

    Known contents are added to `buffers`, and the text refers to them by number.
    """
    if isinstance(value, Contents):
        buffers.append(value.data)
        return f"ptr+{value.offset}${len(buffers) - 1}"
    if isinstance(value, str):
        return value
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if value is None:
        return "null"
    if isinstance(value, tuple):
        return "{" + ",".join(argument(each, buffers) for each in value) + "}"
    if tensor := as_strided(value):
        return f"ptr+{tensor.address % ALIGN_BYTES}"
    if hasattr(value, "data_ptr"):
        return f"ptr+{value.data_ptr() % ALIGN_BYTES}"
    raise TypeError(
        f"an argument must be a tensor, a number or text, not {type(value).__name__}"
    )


def argument_list(
    arguments: str | Sequence[object] | Mapping[str, object], buffers: list[bytes]
) -> str:
    """The value of tf-explain's --args."""
    if isinstance(arguments, str):
        return arguments
    if isinstance(arguments, Mapping):
        return ",".join(
            f"{name}={argument(value, buffers)}" for name, value in arguments.items()
        )
    return ",".join(argument(value, buffers) for value in arguments)
