"""sidelight's own API."""

from sidelight.service.native import (
    cameras,
    doors,
    events,
    invitations,
    keys,
    kiosk,
    log,
    operation,
    people,
    recognition,
    session,
)

ROUTERS = (
    recognition.router,
    people.router,
    doors.router,
    keys.router,
    cameras.router,
    events.router,
    log.router,
    *(invitations.admin, invitations.guest),
    *(kiosk.admin, kiosk.keyless, kiosk.router),
    *(operation.router, operation.monitoring),
    *(session.keyless, session.router),
)
