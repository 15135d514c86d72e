"""What surrounds every request: the origin check, errors, safe headers and metrics."""

import logging
import time

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sidelight.service import compreface
from sidelight.service.browser import SessionSecret, refuse_other_origins
from sidelight.service.failures import problem_of
from sidelight.service.problems import problem_response
from sidelight.service.state import Service
from sidelight.service.wording import without_force

_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; object-src 'none'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "permissions-policy": "camera=(self), screen-wake-lock=(self)",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
}
_RAW_HEADERS = MutableHeaders(_HEADERS).raw

access_log = logging.getLogger("sidelight.access")


async def error_response(request: Request, error: Exception) -> Response:
    """The error, in the form of whichever API was called."""
    respond = compreface.error_response if compreface.owns(request.scope) else problem_response
    problem = problem_of(error)
    if SessionSecret.of(request):
        problem.detail = without_force(problem.detail)
    return respond(problem)


class Envelope:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status, headers = time.perf_counter(), 0, _RAW_HEADERS
        if compreface.owns(scope):
            compreface.drop_trailing_slash(scope)
            headers = [*headers, compreface.LIVENESS_HEADER]

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                own = {name for name, _ in message["headers"]}
                message["headers"] = [*message["headers"], *(each for each in headers if each[0] not in own)]
            await send(message)

        request = Request(scope)
        try:
            refuse_other_origins(request, self._service.settings)
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            if status:
                raise
            await (await error_response(request, error))(scope, receive, send_with_headers)
        finally:
            self._record(scope, status, time.perf_counter() - start)
        return None

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """By the route's name and never by the address, which can hold a key or a person's name."""
        operation = getattr(scope.get("route"), "name", None) or "other"
        if compreface.owns(scope):
            operation = f"compreface_{operation}"
        self._service.metrics.requests.labels(operation, status).inc()
        self._service.metrics.seconds.labels(operation).observe(seconds)
        address = (scope.get("client") or ["-"])[0]
        access_log.info("%s %s %d %.0f ms", address, operation, status, seconds * 1000)
