"""What a request must pass before its body is read: key, role, rate, queue and size."""

import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, ClassVar, TypeVar

from fastapi import Depends, Request, Response
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Query
from fastapi.routing import APIRoute

from sidelight.access import Access, Checkpoint, Key, Role
from sidelight.gallery import Gallery
from sidelight.service import compreface
from sidelight.service.bodies import reads_body, refuse_ignored_values, with_body
from sidelight.service.browser import refuse_other_hosts
from sidelight.service.callers import Caller, LookUp, by_key_or_session, by_kiosk_cookie
from sidelight.service.problems import Code, Problem
from sidelight.service.rates import burst
from sidelight.service.state import Service, service_of

Result = TypeVar("Result")
Handler = Callable[[Request], Coroutine[Any, Any, Response]]

FRESH_SECONDS = 5 * 60
_KEYLESS_BODY_BYTES = 4096
_ALL_THAT_A_ROLE_CAN_DO = {
    Role.CLIENT: "A client key can only verify, identify and detect. Use an admin key for this.",
    Role.METRICS: "This key can only read /metrics. Use another key for this.",
}


@dataclass(slots=True)
class Call:
    """One admitted request: who made it, and the service that answers it."""

    service: Service
    caller: Caller
    look_up: LookUp
    arrived: float = field(default_factory=time.monotonic)
    """When the whole body was in, by the monotonic clock."""

    @property
    def key(self) -> Key:
        return self.caller.key

    @property
    def is_admin(self) -> bool:
        return self.key.role is Role.ADMIN

    @property
    def access(self) -> Access:
        """Its changes are logged as this caller's."""
        return self.service.access.by(self.key)

    @property
    def gallery(self) -> Gallery:
        """Likewise."""
        return self.access.gallery

    def checkpoint(self) -> Checkpoint:
        return self.service.access.checkpoint(self.key, arrived=self.arrived, wait=False)

    async def decide(self, work: Callable[[Checkpoint], Result]) -> Result:
        at_door = self.key.door_id is not None
        return await self.service.workers.recognise(lambda: work(self.checkpoint()), at_door=at_door)

    def source(self, api: str) -> str:
        """Through what an enrollment was made."""
        return f"{'web page' if self.caller.signed_in_at else api}, key {self.key.label}"

    def require_fresh_sign_in(self) -> None:
        """For whatever would let a stolen session outlive itself, or make the service call an address."""
        since = self.caller.signed_in_at
        if since and time.time() - since.timestamp() > FRESH_SECONDS:
            raise Problem(Code.FRESH_SIGN_IN_NEEDED, "Sign in again to confirm this change.")

    def still_valid(self) -> bool:
        try:
            self.look_up(self.service.access)
        except Problem:
            return False
        return True

    def reserve_tries(self, count: int) -> None:
        """Charge a batch to the rate limit, or refuse it whole. The request itself has paid for one try."""
        if count > (most := int(burst(self.key.rate_limit))):
            raise Problem(Code.RATE_LIMITED, f"This key may send {most} at once. Send fewer.", retry_after=1)
        self.service.take_tries(self.key.id, self.key.rate_limit, count - 1)

    def charge_tries(self, count: int) -> None:
        """For a picture's faces or an attempt's frames, which cannot be sent apart and so are not refused."""
        self.service.rates.take(self.key.id, self.key.rate_limit, max(count - 1, 0), on_credit=True)


async def _admitted(request: Request) -> Call:
    call: Call = request.state.call
    return call


Admitted = Annotated[Call, Depends(_admitted)]


class GatedRoute(APIRoute):
    """FastAPI reads a body before it runs dependencies, so the checks wrap its handler."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def gated(request: Request) -> Response:
            return await self.admit(request, service_of(request), handle)

        return gated

    async def admit(self, request: Request, service: Service, handle: Handler) -> Response:
        raise NotImplementedError

    async def read(self, request: Request, service: Service, limit: int | None = None) -> Request:
        if not compreface.owns(request.scope):  # whose clients send parameters that it ignores
            refuse_ignored_values(request, self._query_names)
        if not reads_body(request):
            return request
        return await with_body(
            request, limit or service.settings.max_body_bytes, service.settings.body_seconds
        )

    @cached_property
    def _query_names(self) -> set[str]:
        return {each.alias for each in get_flat_params(self.dependant) if isinstance(each.field_info, Query)}


class ClientRoute(GatedRoute):
    roles: ClassVar[tuple[Role, ...]] = (Role.ADMIN, Role.CLIENT)
    find_caller = staticmethod(by_key_or_session)

    async def admit(self, request: Request, service: Service, handle: Handler) -> Response:
        look_up = self.find_caller(request)
        call = Call(service, await service.workers.look_up(lambda: look_up(service.access)), look_up)
        service.take_tries(call.key.id, call.key.rate_limit)
        if call.key.role not in self.roles:
            raise Problem(Code.FORBIDDEN, _ALL_THAT_A_ROLE_CAN_DO[call.key.role])
        request.state.call = call
        if not reads_body(request):  # it takes no place in the queue, so an admin gets through an overload
            return await handle(await self.read(request, service))
        with service.place_in_queue():
            request = await self.read(request, service)
            call.arrived = time.monotonic()
            return await handle(request)


class AdminRoute(ClientRoute):
    roles = (Role.ADMIN,)


class MetricsRoute(ClientRoute):
    roles = (Role.ADMIN, Role.METRICS)


class KioskRoute(ClientRoute):
    roles = (Role.KIOSK,)
    find_caller = staticmethod(by_kiosk_cookie)


class SignInRoute(GatedRoute):
    """Needs no key: any secret is in its small body."""

    async def admit(self, request: Request, service: Service, handle: Handler) -> Response:
        refuse_other_hosts(request, service.settings)
        return await handle(await self.read(request, service, _KEYLESS_BODY_BYTES))
