"""Erases what has outlived its time: enrollments and attempts, sessions and challenges."""

import asyncio
import logging
import time
from datetime import UTC, datetime

from sidelight.errors import SidelightError
from sidelight.service.state import Service

_DAY_SECONDS = 24 * 60 * 60

_log = logging.getLogger(__name__)


def sweep(service: Service) -> None:
    days = service.shared.retention()
    oldest = None if days is None else time.time() - days * _DAY_SECONDS
    service.attempts.trim(before=oldest)
    service.keys.drop_expired()
    service.challenges.drop_expired()
    if oldest is not None:
        erased = service.gallery.remove_older_than(datetime.fromtimestamp(oldest, UTC))
        if erased.photos:
            _log.warning("The retention period ended for %d photos and %d people.", *erased)


async def keep_sweeping(service: Service) -> None:
    while True:
        await asyncio.sleep(service.settings.sweep_seconds)
        try:
            await asyncio.to_thread(sweep, service)
        except Exception as error:  # noqa: BLE001 - one failure must not end erasure for good
            _log.error("Nothing was swept: %s", error, exc_info=not isinstance(error, SidelightError))
