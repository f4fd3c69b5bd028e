"""The order of tileferry.copy among streams, and how long its tensors live."""

import threading
import weakref
from ctypes import c_void_p

import numpy as np
import pytest
import tileferry
from mock_cuda import CURRENT_STREAM, FastTensor, Tensor

SIDE_STREAM = 9


def pair(driver, kind):
    return (
        kind(driver.upload(np.zeros(8, "i4"))),
        kind(driver.upload(np.ones(8, "i4"))),
    )


def wait_for_releases():
    """The thread that drops tensors ends once it holds none."""
    for thread in threading.enumerate():
        if thread.name == "tileferry":
            thread.join()


def test_a_given_stream_waits_for_the_current_one(driver):
    dst, src = pair(driver, FastTensor)
    driver.mockStall(CURRENT_STREAM)
    tileferry.copy(dst, src, stream=SIDE_STREAM)
    driver.mockResume(SIDE_STREAM)
    has_run_early = dst.array.any()
    src.array[...] = 5
    driver.mockResume(CURRENT_STREAM)
    driver.mockResume(SIDE_STREAM)
    assert not has_run_early
    assert (dst.array == 5).all()


def test_a_capture_does_not_wait_for_work_outside_it(driver):
    dst, src = pair(driver, FastTensor)
    driver.mockBeginCapture(SIDE_STREAM)
    tileferry.copy(dst, src, stream=SIDE_STREAM)
    graph = c_void_p(driver.mockEndCapture(SIDE_STREAM))
    assert driver.mockReplay(graph) == 0
    driver.mockDestroyGraph(graph)
    assert dst.array.all()


@pytest.mark.parametrize(
    ("kind", "stream"),
    [(Tensor, None), (Tensor, SIDE_STREAM), (FastTensor, SIDE_STREAM)],
)
def test_temporaries_live_until_a_foreign_stream_has_copied_them(driver, kind, stream):
    dst, src = pair(driver, kind)
    alive = [weakref.ref(dst), weakref.ref(src)]
    driver.mockStall(stream or 0)
    tileferry.copy(dst, src, stream=stream)
    del dst, src
    # Once a later copy's tensor has been dropped, these have been looked at too.
    dropped = threading.Event()
    later = pair(driver, kind)
    weakref.finalize(later[0], dropped.set)
    tileferry.copy(*later, stream=SIDE_STREAM + 1)
    del later
    dropped.wait()
    were_kept = all(tensor() is not None for tensor in alive)
    driver.mockResume(stream or 0)
    wait_for_releases()
    assert were_kept
    assert all(tensor() is None for tensor in alive)


def test_nothing_is_kept_on_the_tensors_own_stream(driver):
    dst, src = pair(driver, FastTensor)
    alive = weakref.ref(src)
    driver.mockStall(CURRENT_STREAM)
    tileferry.copy(dst, src)
    del src
    was_kept = alive() is not None
    driver.mockResume(CURRENT_STREAM)
    assert not was_kept
