"""Keeps the threads of a batch from all holding a large picture at once."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

LARGE_PIXELS = 3_300_000
"""Just above a phone's 12 megapixels at half size, or its 50 at a quarter."""

_task = threading.local()


@contextmanager
def taking_turns(turns: threading.Semaphore) -> Iterator[None]:
    """Inside, this thread's first large decode waits for one of the turns, and keeps it to the end.

    As a decorator, it does so for each call.
    """
    with ExitStack() as held:
        _task.take_turn = lambda: held.enter_context(turns)
        try:
            yield
        finally:
            _task.take_turn = None


def wait_to_decode(pixels: int) -> None:
    if pixels > LARGE_PIXELS and (take_turn := getattr(_task, "take_turn", None)):
        _task.take_turn = None
        take_turn()
