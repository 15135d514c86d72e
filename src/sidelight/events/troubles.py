"""Logs what goes wrong in work that runs all day, without filling the log."""

import logging
import math
import time
from collections.abc import Callable

from sidelight.errors import SidelightError

_REPEAT_SECONDS = 600

_log = logging.getLogger("sidelight")


class Outages:
    """Says when something is down and when it is back, but seldom if it keeps doing both."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._said_at: dict[str, float] = {}
        self._problem: str | None = None
        self._is_said_down = False

    def note(self, problem: str | None) -> None:
        is_new, self._problem = problem != self._problem, problem
        if problem is None:
            if self._is_said_down:
                _log.warning("%s: It is back.", self._title)
            self._is_said_down = False
        elif is_new and time.monotonic() - self._said_at.get(problem, -math.inf) > _REPEAT_SECONDS:
            _log.warning("%s: %s", self._title, sentence(problem))
            self._said_at[problem], self._is_said_down = time.monotonic(), True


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
