"""Work that no caller should wait for: recording matches, and scrubbing after erasures.

Each is tried at once. If a writer or a reader stands in the way, a thread goes on trying.
"""

import logging
import threading
import time
from contextlib import suppress

from sidelight.errors import StoreError
from sidelight.store.erasure import scrub
from sidelight.store.store import Store

PATIENCE_SECONDS = 1.0
RETRY_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 5

_log = logging.getLogger("sidelight")


class Upkeep:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._asked_again = False
        self._unrecorded: dict[str, float] = {}
        self._second = 0
        self._matched_this_second: set[str] = set()

    def note_match(self, name: str) -> None:
        """A camera matches one person many times a second, and one write is enough for those."""
        now = time.time()
        with self._lock:
            if int(now) != self._second:
                self._second, self._matched_this_second = int(now), set()
            if name in self._matched_this_second:
                return
            self._matched_this_second.add(name)
            self._unrecorded[name] = now
        if not self.record_matches(patience=0):
            self.work_in_background()

    def record_matches(self, patience: float = PATIENCE_SECONDS) -> bool:
        """False if some are still to be recorded."""
        try:
            for name, moment in self._unrecorded.copy().items():
                self._store.record_match(name, moment, patience)
                with self._lock:
                    if self._unrecorded.get(name) == moment:
                        del self._unrecorded[name]
        except StoreError:
            return False
        return True

    def after_erasure(self) -> None:
        if not self.finish_erasures(PATIENCE_SECONDS):
            _log.warning(
                "The change is made. A reader or a full disk keeps the erased bytes in the files of %s "
                "for now; sidelight removes them as soon as it can, or when it next opens the gallery.",
                self._store.database.label,
            )

    def finish_erasures(self, patience: float = 0) -> bool:
        """False if a scrub is still due."""
        if not (done := self._scrub(patience)):
            self.work_in_background()
        return done

    def work_in_background(self) -> None:
        with self._lock:
            self._asked_again = True
            if not (self._thread and self._thread.is_alive()):
                # Not a daemon, so that a program that ends makes one last try.
                self._thread = threading.Thread(
                    target=self._keep_trying, name="sidelight-upkeep", daemon=False
                )
                with suppress(RuntimeError):  # the interpreter is shutting down
                    self._thread.start()

    def _keep_trying(self) -> None:
        pause = RETRY_SECONDS
        while self._store.database.is_open:
            time.sleep(pause)
            self._asked_again, began = False, time.monotonic()
            done = all([self.record_matches(), self._scrub(0)])
            # A long rewrite that keeps failing, as on a full disk, must leave other writers their turn.
            pause = min(RETRY_SECONDS + 2 * (time.monotonic() - began), LONGEST_PAUSE_SECONDS)
            with self._lock:
                if (done and not self._asked_again) or not threading.main_thread().is_alive():
                    self._thread = None
                    return

    def _scrub(self, patience: float) -> bool:
        try:
            return scrub(self._store.database, patience)
        except StoreError:
            return False
