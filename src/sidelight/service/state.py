"""The parts that all requests share. Whatever replicas must agree on is in the database."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from starlette.requests import Request

from sidelight import liveness
from sidelight.access import Access
from sidelight.cameras.station import Station
from sidelight.gallery import Gallery
from sidelight.service.metrics import Metrics
from sidelight.service.problems import Code, Problem
from sidelight.service.rates import RateLimits
from sidelight.service.settings import Settings
from sidelight.service.workers import Workers

_GUEST_PLACES = 3


class Service:
    def __init__(self, gallery: Gallery, settings: Settings) -> None:
        self.gallery = gallery
        self.settings = settings
        self.metrics = Metrics()
        self.access = Access(gallery, on_attempt=self.metrics.count_attempt)
        self.station = Station(gallery, mqtt=settings.mqtt, on_attempt=self.metrics.count_attempt)
        self.rates = RateLimits()
        self.workers = Workers()
        self._queued: Counter[Hashable] = Counter()
        self.metrics.queue.set_function(self._queued.total)

    def load_networks(self) -> None:
        self.gallery.warm_up()
        liveness.warm_up()

    def take_tries(self, caller: Hashable, per_second: float, tries: int = 1) -> None:
        if wait := self.rates.take(caller, per_second, tries):
            limit = f"The limit is {per_second:g} tries a second. Wait a moment, and try again."
            raise Problem(Code.RATE_LIMITED, limit, retry_after=wait)

    @contextmanager
    def place_in_queue(self, guest: Hashable = None) -> Iterator[None]:
        """A guest holds no key, and gets too few places to keep a door waiting."""
        if self._queued.total() >= self.settings.max_queue or (
            guest and self._queued[guest] >= _GUEST_PLACES
        ):
            raise Problem(Code.OVERLOADED, "The service is busy. Try again in a moment.", retry_after=1)
        self._queued += Counter([guest])
        try:
            yield
        finally:
            self._queued -= Counter([guest])


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
