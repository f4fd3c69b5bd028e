"""How tileferry.copy converts, with its kernels run on the CPU by the mock driver."""

import itertools
from ctypes import c_uint8

import numpy as np
import pytest
import tileferry
from mock_cuda import TYPE_OFFSET, Tensor

E4M3, E5M2 = 10, 12
HOPPER, AMPERE = 0, 1
INF, NAN = float("inf"), float("nan")


class Float8(Tensor):
    """Bytes that DLPack shows as 8-bit floats, which NumPy lacks."""

    def __init__(self, array, code, device):
        super().__init__(array, device)
        self.code = code

    def __dlpack__(self, **options):
        capsule = super().__dlpack__(**options)
        c_uint8.from_address(self.address + TYPE_OFFSET).value = self.code
        return capsule


def converted(driver, values, to):
    dst = driver.upload(np.full(values.shape, 7).astype(to))
    tileferry.copy(Tensor(dst), Tensor(driver.upload(values)))
    return dst


# The codes are PyTorch 2.11's. Only Hopper converts in hardware.
@pytest.mark.parametrize("device", [HOPPER, AMPERE])
@pytest.mark.parametrize("source_type", ["f2", "f4", "f8"])
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (E5M2, {1: 0x3C, 57344: 0x7B, 61408: 0x7B, 61440: 0x7C, INF: 0x7C}),
        (E4M3, {1: 0x38, 448: 0x7E, 464: 0x7E, 464.25: 0x7F, 6e4: 0x7F, INF: 0x7F}),
    ],
)
def test_overflow_shows_in_8_bit_floats(driver, device, source_type, code, expected):
    values = [*expected, *(-value for value in expected), NAN]
    codes = [*expected.values(), *(0x80 | byte for byte in expected.values())]
    src = driver.upload(np.array(values, source_type))
    dst = driver.upload(np.zeros(len(values), "u1"))
    tileferry.copy(Float8(dst, code, device), Tensor(src, device))
    assert dst[:-1].tolist() == codes
    assert dst[-1] & 0x7F == 0x7F


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        *((t, [0.5, -1, 2, 0, -0.0, NAN, INF, 6e-8]) for t in ("f2", "f4", "f8")),
        ("f4", [1e-45, 0]),
        ("f8", [5e-324, 0]),
        ("u1", [0, 1, 2, 128, 255]),
        ("i1", [0, 2, -128]),
        ("i2", [0, 256, -(2**15)]),
        ("i8", [0, 1, 2**32, -(2**63)]),
        *((t, [0, 1, 1j, complex(-0.0, -0.0), complex(0, NAN)]) for t in ("c8", "c16")),
    ],
)
def test_a_bool_is_1_for_all_but_zero(driver, dtype, values):
    values = np.array(values, dtype)
    assert converted(driver, values, "?").view("u1").tolist() == list(values != 0)


@pytest.mark.parametrize(
    ("of", "to"),
    [
        *itertools.product(["?", "i4", "f2", "f4", "f8"], ["c8", "c16"]),
        ("c8", "c16"),
        ("c16", "c8"),
    ],
)
def test_converts_to_complex(driver, of, to):
    values = np.arange(-30, 40).reshape(7, 10) / 3
    values = (values + 2j * values if of[0] == "c" else values).astype(of)
    np.testing.assert_array_equal(converted(driver, values, to), values.astype(to))


@pytest.mark.parametrize(("of", "to"), [("f4", "c8"), ("f8", "c16"), ("c8", "?")])
def test_complex_conversions_follow_views(driver, of, to):
    src = driver.upload((np.arange(24) % 5).astype(of)).reshape(4, 1, 6)[::-1]
    # A complex number need only be aligned as its parts are.
    words = driver.upload(np.ones(4 * 6 * 3 * 4 * 2 + 1, "f8" if to == "c16" else "f4"))
    whole = words[1:].view(to)[: 6 * 3 * 4 * 2].reshape(6, 3, 4, 2)
    expected = whole.copy()
    expected[..., 1].T[...] = src.astype(to)
    tileferry.copy(Tensor(whole[..., 1].T), Tensor(src))
    assert whole.tobytes() == expected.tobytes()


def test_warns_that_it_drops_an_imaginary_part(driver):
    with pytest.warns(UserWarning, match="discards the imaginary part"):
        assert converted(driver, np.array([1 + 2j, -3j], "c8"), "f8").tolist() == [1, 0]
