"""NumPy arrays that pass for CUDA tensors, over the mock driver."""

import ctypes
from ctypes import (
    CFUNCTYPE,
    POINTER,
    c_char_p,
    c_int,
    c_int32,
    c_size_t,
    c_void_p,
    py_object,
)

import numpy as np

CUDA = 2
CURRENT_STREAM = 77
TENSOR_BYTES, DEVICE_OFFSET, VERSION_HEADER_BYTES = 48, 8, 32
TYPE_OFFSET, STRIDES_OFFSET = 20, 32

capsule_data = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
make_capsule = ctypes.PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class Driver(ctypes.CDLL):
    """The mock, with its entry points for tests."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.mockEndCapture.restype = c_void_p
        self.mockLastPtx.restype = c_char_p
        self.allocations: list[np.ndarray] = []

    def upload(self, values: np.ndarray) -> np.ndarray:
        """A copy in memory that kernels may use, aligned as an allocator would."""
        raw = np.empty(values.nbytes + 512, np.uint8)
        self.allocations.append(raw)
        start = -raw.ctypes.data % 512
        array = (
            raw[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
        )
        array[...] = values
        self.mockAnnounce(c_void_p(raw.ctypes.data + start), c_size_t(values.nbytes))
        return array


class Tensor:
    """Has DLPack 1 in Python, as CuPy's arrays have."""

    def __init__(self, array: np.ndarray, device: int = 0) -> None:
        self.array, self.device = array, device
        self.ordered_stream = None

    def __dlpack_device__(self) -> tuple[int, int]:
        return CUDA, self.device

    def __dlpack__(self, *, stream=None, max_version=None):
        self.ordered_stream = stream
        self.capsule = self.array.__dlpack__(max_version=max_version)
        if max_version:
            self.address = (
                capsule_data(self.capsule, b"dltensor_versioned") + VERSION_HEADER_BYTES
            )
        else:
            self.address = capsule_data(self.capsule, b"dltensor")
        (c_int32 * 2).from_address(self.address + DEVICE_OFFSET)[:] = CUDA, self.device
        return self.capsule


class OldTensor(Tensor):
    """From before DLPack 1."""

    def __dlpack__(self, *, stream=None):
        return super().__dlpack__(stream=stream)


@CFUNCTYPE(c_int, py_object, c_void_p)
def view(tensor, result):
    Tensor.__dlpack__(tensor)
    ctypes.memmove(result, tensor.address, TENSOR_BYTES)
    return 0


@CFUNCTYPE(c_int, c_int32, c_int32, POINTER(c_void_p))
def current_stream(device_type, device, result):
    result[0] = CURRENT_STREAM + device
    return 0


def exchange_api(view_function):
    """DLPack's table of functions, with the two that a copy calls."""
    functions = (ctypes.cast(f, c_void_p) for f in (view_function, current_stream))
    return (c_void_p * 7)(1, 0, 0, 0, 0, *functions)


EXCHANGE_API = exchange_api(view)
EXCHANGE_API_NAME = b"dlpack_exchange_api"


class FastTensor(Tensor):
    """Has the exchange API in C, as PyTorch's tensors have."""

    __dlpack_c_exchange_api__ = make_capsule(EXCHANGE_API, EXCHANGE_API_NAME, None)
    __dlpack__ = None
