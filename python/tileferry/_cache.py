"""The cache of the kernels that `copy` has compiled."""

from typing import NamedTuple

from tileferry import _core


class CacheInfo(NamedTuple):
    """Counts for the whole process, over all devices."""

    hits: int
    misses: int
    kernels: int
    capacity: int


def cache_info() -> CacheInfo:
    """How often `copy` found its kernel, and how many it keeps."""
    return CacheInfo(*_core.cache_statistics())


def set_cache_capacity(kernels: int) -> None:
    """Keeps at most this many kernels, apart from those that CUDA graphs hold."""
    if kernels < 0:
        raise ValueError(f"the capacity must not be negative, but is {kernels}")
    _core.set_cache_capacity(kernels)
