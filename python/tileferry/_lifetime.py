"""Keeps tensors alive until the GPU has run the copy that uses them.

A library reuses a dead tensor's memory in the order of its own stream, which says
nothing about a copy on another.
"""

import threading
import time
from collections import deque

from tileferry import _core

POLL_SECONDS = 0.001
# The thread outlasts a pause of this many polls, since starting one is slow.
IDLE_POLLS = 50

# Reentrant, because dropping a tensor may run any code.
_lock = threading.RLock()
# For each stream, oldest first.
_pending: dict[tuple[int, int], deque[tuple[_core.Event, object]]] = {}
_polling = threading.Event()


def keep(owners: object, event: _core.Event, device: int, stream: int) -> None:
    """Holds `owners` until the stream has passed `event`."""
    with _lock:
        _pending.setdefault((device, stream), deque()).append((event, owners))
        if not _polling.is_set():
            # Python waits for it at exit, so no tensor is dropped during shutdown.
            threading.Thread(target=_poll, name="tileferry", daemon=False).start()
            _polling.set()


def _release_finished() -> None:
    for stream, copies in list(_pending.items()):
        while copies and copies[0][0].is_done():
            copies.popleft()
        if not copies:
            del _pending[stream]


def _poll() -> None:
    idle = 0
    while True:
        time.sleep(POLL_SECONDS)
        with _lock:
            idle = 0 if _pending else idle + 1
            _release_finished()
            if idle == IDLE_POLLS:
                _polling.clear()
                return
