"""Follows the log as any replica adds to it."""

import time

from sidelight.access.attempts import Attempt
from sidelight.store.access import log
from sidelight.store.database import WAIT_SECONDS, Database

_ROWS_AT_ONCE = 1000
_MOST_MISSING = 500


class Follower:
    """For one thread at a time."""

    def __init__(self, database: Database, after: int) -> None:
        self._database = database
        self._newest = after
        # PostgreSQL gives ids out before the commit, so a row can appear after one with a higher id.
        self._missing: dict[int, float] = {}

    def poll(self) -> list[Attempt]:
        """The new rows at doors and cameras, each once."""
        with self._database.reading() as connection:
            late = log.by_ids(connection, list(self._missing)) if self._missing else ()
            new = log.after(connection, self._newest, _ROWS_AT_ONCE)
        now, rows = time.monotonic(), (*late, *new)
        if new:
            newest = new[-1].id
            self._missing |= dict.fromkeys(range(max(self._newest + 1, newest - _MOST_MISSING), newest), now)
            self._newest = newest
        found = {row.id for row in rows}
        awaited = [
            each for each in self._missing.items() if each[0] not in found and now - each[1] < WAIT_SECONDS
        ]
        self._missing = dict(awaited[-_MOST_MISSING:])
        return [Attempt.of(row._mapping) for row in rows if row.door or row.camera]
