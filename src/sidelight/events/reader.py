"""Reads events from the log, which is their only queue: a receiver that is down costs no memory."""

import time
from collections import deque

from sidelight.access import Access
from sidelight.events.event import Event
from sidelight.store.watching.news import attempts_mark

POLL_SECONDS = 0.25
_QUIET_SECONDS = 3.0
_LONGEST_BACKLOG = 5000
"""In rows of the log."""


class EventReader:
    """It holds only ids, and reads each row when it is asked for, so an erased name is never sent."""

    def __init__(self, access: Access, *, after: int | None = None, oldest_seconds: float) -> None:
        """Starts after that id, or now. An event older than `oldest_seconds` is passed over."""
        self._log, self._database = access.log, access.gallery.database
        self._oldest_seconds = oldest_seconds
        start = None if after is None else max(after, self._log.newest_id() - _LONGEST_BACKLOG)
        self._follower = self._log.follow(start)
        self._waiting: deque[int] = deque()
        self._mark: object = None
        self._quiet_until = 0.0

    def first(self) -> Event | None:
        """The oldest event that has not been taken."""
        if not self._waiting:
            self._poll()
        while self._waiting:
            attempt = self._log.get(self._waiting[0])
            if (
                attempt
                and not attempt.erased
                and time.time() - attempt.at.timestamp() <= self._oldest_seconds
            ):
                return Event.of(attempt)
            self._waiting.popleft()
        return None

    def take(self) -> None:
        self._waiting.popleft()

    def take_all(self) -> list[Event]:
        events = []
        while event := self.first():
            events.append(event)
            self.take()
        return events

    def _poll(self) -> None:
        mark = attempts_mark(self._database)
        if mark != self._mark or time.monotonic() >= self._quiet_until:
            self._waiting.extend(attempt.id for attempt in self._follower.poll())
            self._mark = None if self._waiting else mark
            self._quiet_until = time.monotonic() + _QUIET_SECONDS
