"""The parts that all requests share. Whatever replicas must agree on is in the database."""

from collections.abc import Iterator
from contextlib import contextmanager

from starlette.requests import Request

from sidelight.gallery import Gallery
from sidelight.service.metrics import Metrics
from sidelight.service.problems import Code, Problem
from sidelight.service.rates import RateLimits
from sidelight.service.settings import Settings
from sidelight.service.workers import Workers
from sidelight.store.access_attempts import Attempts
from sidelight.store.access_challenges import Challenges
from sidelight.store.access_keys import Keys
from sidelight.store.access_settings import SharedSettings


class Service:
    def __init__(self, gallery: Gallery, settings: Settings) -> None:
        self.gallery = gallery
        self.settings = settings
        self.keys = Keys(gallery.database)
        self.attempts = Attempts(gallery.database)
        self.challenges = Challenges(gallery.database)
        self.shared = SharedSettings(gallery.database)
        self.rates = RateLimits()
        self.workers = Workers()
        self.metrics = Metrics()
        self._queued = 0
        self.metrics.queue.set_function(lambda: self._queued)

    @contextmanager
    def place_in_queue(self) -> Iterator[None]:
        if self._queued >= self.settings.max_queue:
            full = f"The queue is full, with {self._queued} requests; try again shortly."
            raise Problem(Code.OVERLOADED, full, retry_after=1)
        self._queued += 1
        try:
            yield
        finally:
            self._queued -= 1


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
