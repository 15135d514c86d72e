"""What a request must pass before its body is read: key, role, rate, queue and size."""

import asyncio
import uuid
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect
from starlette.types import Message

from sidelight.service.browser import SessionSecret, refuse_other_hosts
from sidelight.service.problems import Code, Problem
from sidelight.service.state import Service, service_of
from sidelight.store.access_keys import Key, Role

Handler = Callable[[Request], Coroutine[Any, Any, Response]]

_KEYLESS_BODY_BYTES = 4096


@dataclass(frozen=True, slots=True)
class Call:
    """One admitted request: who made it, and the service that answers it."""

    service: Service
    key: Key
    from_page: bool

    def source(self, api: str) -> str:
        """Through what an enrollment was made."""
        return f"{'web page' if self.from_page else api}, key {self.key.label}"


async def _admitted(request: Request) -> Call:
    call: Call = request.state.call
    return call


Admitted = Annotated[Call, Depends(_admitted)]


class ClientRoute(APIRoute):
    """Open to any key. FastAPI reads a body before it runs dependencies, so the checks wrap its handler."""

    roles: ClassVar[tuple[Role, ...]] = (Role.ADMIN, Role.CLIENT)

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def admit(request: Request) -> Response:
            service = service_of(request)
            call = await _call_of(request, service)
            key = call.key
            if wait := service.rates.take(key.id, key.rate_limit):
                limit = f"This key may make {key.rate_limit:g} requests a second."
                raise Problem(Code.RATE_LIMITED, limit, retry_after=wait)
            if key.role not in self.roles:
                raise Problem(Code.FORBIDDEN, "A client key can only verify, identify and detect.")
            request.state.call = call
            if request.method in ("GET", "DELETE"):  # no body is read, so an admin gets through an overload
                return await handle(request)
            with service.place_in_queue():
                return await handle(await _with_body(request, service, service.settings.max_body_bytes))

        return admit


class AdminRoute(ClientRoute):
    roles = (Role.ADMIN,)


class SignInRoute(APIRoute):
    """Carries its secret in a small body."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def admit(request: Request) -> Response:
            service = service_of(request)
            refuse_other_hosts(request, service.settings)
            return await handle(await _with_body(request, service, _KEYLESS_BODY_BYTES))

        return admit


async def _call_of(request: Request, service: Service) -> Call:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    secret = (
        request.path_params.get("api_key")  # CompreFace's address for pictures holds one
        or request.headers.get("x-api-key")
        or (bearer.strip() if scheme.lower() == "bearer" else "")
    )
    if secret:
        try:
            secret = str(uuid.UUID(secret))
        except ValueError:
            raise Problem(Code.KEY_MALFORMED, "A key is a UUID; `sidelight keys create` makes one.") from None
        key = await service.workers.look_up(lambda: service.keys.find(secret))
    elif session := SessionSecret.of(request):
        refuse_other_hosts(request, service.settings)
        key = await service.workers.look_up(lambda: service.keys.find_session(session.whole))
    else:
        raise Problem(Code.KEY_MISSING, "Send a key in the x-api-key header, or as a bearer token.")
    if key is None:
        raise Problem(Code.KEY_UNKNOWN, "The key or session is unknown, revoked or expired.")
    return Call(service, key, from_page=not secret)


async def _with_body(request: Request, service: Service, limit: int) -> Request:
    """The same request, with all its body in memory."""
    too_large = f"The body is past the limit of {limit:,} bytes."
    if int(request.headers.get("content-length", 0)) > limit:
        raise Problem(Code.TOO_LARGE, too_large)
    chunks, size = [], 0
    try:
        async with asyncio.timeout(service.settings.body_seconds):
            async for chunk in request.stream():
                if (size := size + len(chunk)) > limit:
                    raise Problem(Code.TOO_LARGE, too_large)
                chunks.append(chunk)
    except (TimeoutError, ClientDisconnect):
        raise Problem(Code.TOO_SLOW, "The body did not arrive in time.") from None
    chunks.reverse()

    async def replay() -> Message:
        if not chunks:
            return await request.receive()
        return {"type": "http.request", "body": chunks.pop(), "more_body": bool(chunks)}

    return Request(request.scope, replay)
