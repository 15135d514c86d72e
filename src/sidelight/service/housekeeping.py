"""Erases what has outlived its time, for as long as the service runs."""

import asyncio
import logging

from sidelight.access.invitations import Invitations
from sidelight.errors import SidelightError
from sidelight.service.state import Service

_log = logging.getLogger(__name__)


def sweep(service: Service) -> None:
    Invitations(service.access).drop_expired()
    service.access.sweep()


async def keep_sweeping(service: Service) -> None:
    while True:
        await asyncio.sleep(service.settings.sweep_seconds)
        try:
            await asyncio.to_thread(sweep, service)
        except Exception as error:  # noqa: BLE001 - one failure must not end erasure for good
            _log.error("Nothing was swept: %s", error, exc_info=not isinstance(error, SidelightError))
