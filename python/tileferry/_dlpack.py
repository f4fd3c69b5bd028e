"""Takes tensors and streams from libraries that lack DLPack's exchange API in C."""

import sys
from typing import Any, NamedTuple, Protocol

from tileferry import _core

CUDA_DEVICE_TYPES = (2, 13)
# DLPack's number for the stream that the driver also calls 0.
LEGACY_DEFAULT_STREAM = 1
# Arrays that must never change, though their capsules do not say so.
IMMUTABLE_TYPES = (("jax", "Array"), ("tensorflow", "Tensor"))


class Tensor(Protocol):
    """Any array that supports DLPack."""

    def __dlpack__(self) -> Any: ...
    def __dlpack_device__(self) -> tuple[Any, int]: ...


class Exported(NamedTuple):
    """Two capsules, and the stream that their libraries have ordered after their work."""

    dst: object
    src: object
    stream: int
    # One of the libraries frees its memory in the order of some other stream.
    is_foreign_stream: bool


def stream_handle(stream: Any) -> int:
    """The CUstream of a number, or of PyTorch's, CuPy's or cuda.core's stream."""
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or handle < 0:
        raise TypeError(f"stream must be a CUDA stream or its handle, not {stream!r}")
    return handle


def _is_from(library: str, type_name: str, tensor: object) -> bool:
    return isinstance(tensor, getattr(sys.modules.get(library), type_name, ()))


def _current_stream(tensor: Any, device: int) -> int | None:
    """None for a library that does not tell, such as JAX."""
    if _is_from("torch", "Tensor", tensor):
        return stream_handle(sys.modules["torch"].cuda.current_stream(device))
    if _is_from("cupy", "ndarray", tensor):
        with tensor.device:
            return stream_handle(sys.modules["cupy"].cuda.get_current_stream())
    return None


def _device(tensor: Any, name: str) -> int:
    if not hasattr(tensor, "__dlpack_device__"):
        raise TypeError(
            f"{name} must be a tensor that supports DLPack, not {type(tensor).__name__}"
        )
    device_type, device = tensor.__dlpack_device__()
    if device_type not in CUDA_DEVICE_TYPES:
        raise _core.Error(f"{name} is not on a CUDA device")
    return int(device)


def _capsule(tensor: Any, stream: int) -> object:
    if _is_from("torch", "Tensor", tensor):
        # PyTorch exports only from the current device, and without gradients.
        with sys.modules["torch"].cuda.device(tensor.device):
            return tensor.detach().__dlpack__(stream=stream)
    try:
        return tensor.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        # DLPack's way to ask a library from before its version 1.
        return tensor.__dlpack__(stream=stream)


def export(dst: object, src: object, stream: object) -> Exported:
    """Takes both tensors for a copy on `stream`, or else on dst's current one."""
    for library, type_name in IMMUTABLE_TYPES:
        if _is_from(library, type_name, dst):
            raise _core.Error(f"dst is read-only: a {library}.{type_name} is immutable")
    own = [
        _current_stream(dst, _device(dst, "dst")),
        _current_stream(src, _device(src, "src")),
    ]
    handle = (own[0] or 0) if stream is None else stream_handle(stream)
    ordered = handle or LEGACY_DEFAULT_STREAM
    return Exported(
        _capsule(dst, ordered), _capsule(src, ordered), handle, own != [handle, handle]
    )
