"""What Prometheus can read. No label holds a name, a key or anything else that a caller chose."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from sidelight.access import Attempt

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "sidelight_requests", "Requests answered.", ["operation", "status"], registry=registry
        )
        self.seconds = Histogram(
            "sidelight_request_seconds", "Time to answer.", ["operation"], buckets=_SECONDS, registry=registry
        )
        self.attempts = Counter(
            "sidelight_attempts", "Faces decided on.", ["action", "outcome"], registry=registry
        )
        self.queue = Gauge("sidelight_queue", "Requests arriving, waiting or running.", registry=registry)

    def count_attempt(self, attempt: Attempt) -> None:
        self.attempts.labels(attempt.action, attempt.outcome).inc(attempt.tries)
