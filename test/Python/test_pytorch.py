"""PyTorch's CPU tensors pass for CUDA ones, over the mock driver."""

import ctypes
from ctypes import c_int, c_int32, c_void_p, py_object

import mock_cuda
import pytest

torch = pytest.importorskip("torch", minversion="2.11")
pytest.register_assert_rewrite("pytorch_cases")
from pytorch_cases import *

OWN_API = (c_void_p * 7).from_address(
    mock_cuda.capsule_data(
        torch.Tensor.__dlpack_c_exchange_api__, mock_cuda.EXCHANGE_API_NAME
    )
)
own_view = ctypes.PYFUNCTYPE(c_int, py_object, c_void_p)(OWN_API[5])


@ctypes.CFUNCTYPE(c_int, py_object, c_void_p)
def view(tensor, result):
    own_view(tensor, result)
    (c_int32 * 2).from_address(result + mock_cuda.DEVICE_OFFSET)[:] = mock_cuda.CUDA, 0
    return 0


API = mock_cuda.exchange_api(view)


@pytest.fixture
def place(driver, monkeypatch):
    capsule = mock_cuda.make_capsule(API, mock_cuda.EXCHANGE_API_NAME, None)
    monkeypatch.setattr(torch.Tensor, "__dlpack_c_exchange_api__", capsule)

    def upload(tensor):
        memory = driver.upload(tensor.view(torch.uint8).numpy())
        return torch.frombuffer(memory, dtype=tensor.dtype).view(tensor.shape).detach()

    return upload
