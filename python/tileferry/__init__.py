"""Tells how efficiently a GPU kernel's copies move their bytes, and makes fast ones."""

from tileferry._arguments import contents
from tileferry._cache import CacheInfo, cache_info, set_cache_capacity
from tileferry._core import Error, __version__, copy
from tileferry._explain import explain
from tileferry._report import Record, Report

__all__ = [
    "CacheInfo",
    "Error",
    "Record",
    "Report",
    "__version__",
    "cache_info",
    "contents",
    "copy",
    "explain",
    "set_cache_capacity",
]
