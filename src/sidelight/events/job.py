"""Work that one replica does on a thread of its own, for as long as it holds the job's lease."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from sidelight.events.troubles import Failures, Outages
from sidelight.store.watching.leases import Report

_PAUSE_AFTER_FAILURE_SECONDS = 1.0


class Job(ABC):
    def __init__(self, title: str) -> None:
        self.report: Report = {}
        """How it is faring, for every replica to show."""
        self.held_until = 0.0
        """By the monotonic clock. After this another replica may have the job, so this one ends."""
        self._is_stopped = False
        self._woken = threading.Event()
        self._on_report: Callable[[], None] = lambda: None
        self._failures, self._outages = Failures(title), Outages(title)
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
