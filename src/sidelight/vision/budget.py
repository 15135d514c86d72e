"""Bounds how many decoded pixels the threads of a process hold at once."""

import ctypes
import os
import platform
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager


class PixelBudget:
    """First come, first served, so that a stream of small pictures cannot starve a large one."""

    def __init__(self, pixels: int) -> None:
        self._total = pixels
        self.reset()

    def reset(self) -> None:
        self._free = self._total
        self._waiting: deque[object] = deque()
        self._changed = threading.Condition()

    @contextmanager
    def reserved(self, pixels: int) -> Iterator[None]:
        """A picture larger than the whole budget waits to be alone."""
        pixels, ticket = min(pixels, self._total), object()
        with self._changed:
            self._waiting.append(ticket)
            try:
                self._changed.wait_for(lambda: self._waiting[0] is ticket and self._free >= pixels)
                self._free -= pixels
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._free += pixels
                self._changed.notify_all()


def release_freed_memory() -> None:
    """glibc keeps what a thread has freed for that thread, so each would hold on to its largest picture."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


BUDGET = PixelBudget(50_000_000)
"""Four photos from a phone."""

if hasattr(os, "register_at_fork"):  # a child has none of the threads that would give their shares back
    os.register_at_fork(after_in_child=BUDGET.reset)
