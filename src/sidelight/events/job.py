"""Work that one replica does on a thread of its own, for as long as it holds the job's lease."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from sidelight.errors import SidelightError
from sidelight.store.watching.leases import Report

_PAUSE_AFTER_FAILURE_SECONDS = 1.0

_log = logging.getLogger("sidelight")


class Job(ABC):
    def __init__(self, title: str) -> None:
        self.title = title
        self.report: Report = {}
        """How it is faring, for every replica to show."""
        self.held_until = 0.0
        """By the monotonic clock. After this another replica may have the job, so this one ends."""
        self._is_stopped = False
        self._woken = threading.Event()
        self._on_report: Callable[[], None] = lambda: None
        self._failures = Failures(title)
        self._thread = threading.Thread(target=self._run, name=title, daemon=True)

    @property
    def is_running(self) -> bool:
        self._is_stopped |= time.monotonic() >= self.held_until
        return not self._is_stopped

    def start(self, on_report: Callable[[], None]) -> None:
        self._on_report = on_report
        self._thread.start()

    def wake(self) -> None:
        """Say that the log has a new row."""
        self._woken.set()

    def stop(self) -> None:
        self._is_stopped = True
        self.wake()

    def join(self, seconds: float) -> None:
        self._thread.join(seconds)

    @abstractmethod
    def step(self) -> None:
        """Do a little of the work, or wait a little for some."""

    @abstractmethod
    def close(self) -> None: ...

    def _pause(self, seconds: float) -> None:
        """Until woken, at the longest."""
        self._woken.wait(seconds)
        self._woken.clear()

    def _tell(self, **report: Any) -> None:
        if report != self.report:
            self.report = report
            self._on_report()

    def _run(self) -> None:
        while self.is_running:
            if not self._failures.survive(self.step):
                self._pause(_PAUSE_AFTER_FAILURE_SECONDS)
        self._failures.survive(self.close)


class Failures:
    """Keeps a loop alive through errors, and logs one that repeats only once."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._last: str | None = None

    def survive(self, work: Callable[[], object]) -> bool:
        try:
            work()
        except Exception as error:  # noqa: BLE001 - the database or a network may be back in a moment
            if repr(error) != self._last:
                _log.error("%s: %s", self._title, error, exc_info=not isinstance(error, SidelightError))
            self._last = repr(error)
            return False
        self._last = None
        return True


def sentence(problem: str | None) -> str | None:
    return problem and f"{problem[0].upper()}{problem[1:]}{'' if problem.endswith('?') else '.'}"
