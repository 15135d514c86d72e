"""Unlocks a door for an attempt that is in the log, and adds to its row how that went."""

import logging
import threading
from concurrent.futures import Future
from dataclasses import replace

from sidelight.access import relay
from sidelight.access.attempts import Answer, Unlock
from sidelight.access.doors import Door
from sidelight.errors import StoreError
from sidelight.store.access import doors, log
from sidelight.store.database import Database

_log = logging.getLogger("sidelight")


def unlock(database: Database, door: Door, answer: Answer, deadline: float, *, wait: bool) -> Answer:
    """On a thread of its own, so that a relay that hangs holds up nobody else."""
    assert answer.attempt
    attempt = answer.attempt
    unlocking: Future[bool] = Future()
    unlocking.set_running_or_notify_cancel()  # whoever waits for it can no longer cancel it

    def report(error: str | None) -> None:
        nonlocal attempt
        result = Unlock.FAILED if error else Unlock.SENT
        attempt = replace(attempt, unlock=result, unlock_error=error)
        if error:
            _log.error("The door %s was not unlocked. %s", door.name, error)
        try:
            with database.writing() as connection:
                log.note_unlock(connection, attempt.id, result, error)
        except StoreError as failure:
            _log.error("The result of an unlock was not logged: %s", failure)
        unlocking.set_result(error is None)

    def call() -> None:
        try:
            with database.reading() as connection:
                row = doors.by_id(connection, door.id)[0]
            if row.unlock_url:
                relay.send(row.unlock_method, row.unlock_url, deadline, report)
        except StoreError as failure:
            _log.error("%s", failure)
        finally:
            if not unlocking.done():
                report("The relay's address could not be read or used.")

    threading.Thread(target=call, name="sidelight-unlock", daemon=True).start()
    if wait:
        unlocking.result()
    return replace(answer, attempt=attempt, unlocking=unlocking)
