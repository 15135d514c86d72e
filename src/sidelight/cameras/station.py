"""Runs the cameras and the senders of events beside a service, sharing them out among replicas."""

import threading
import time
import uuid
from collections.abc import Mapping
from typing import NamedTuple

from sidelight.access import Access, Attempt
from sidelight.access.referee import OnAttempt
from sidelight.cameras.plans import Plan, plans_of
from sidelight.cameras.recent import RecentFaces
from sidelight.cameras.registry import camera_job
from sidelight.cameras.watcher import Watcher
from sidelight.events.broker import Broker, broker_address
from sidelight.events.job import Job
from sidelight.events.troubles import Failures
from sidelight.gallery import Gallery
from sidelight.store.watching import leases
from sidelight.store.watching.leases import Report
from sidelight.store.watching.news import changes_mark

LEASE_SECONDS = 10
"""A replica that dies loses its jobs to another after this long."""
_LEASE_MARGIN_SECONDS = 1.5
_ROUND_SECONDS = 2.0
_SHORTEST_ROUND_SECONDS = 0.1
_SWEEP_SECONDS = 60
_STOP_SECONDS = 3.0


class _Running(NamedTuple):
    job: Job
    identity: object


class Station:
    def __init__(
        self, gallery: Gallery, *, mqtt: str | None = None, on_attempt: OnAttempt | None = None
    ) -> None:
        self.mqtt = broker_address(mqtt) if mqtt else None
        self.is_ending = False
        """Whether the streams of events should end, as the service is about to."""
        self._on_attempt = on_attempt
        self._access = Access(gallery, on_attempt=self._tell_of)
        self._replica = uuid.uuid4().hex
        self._running: dict[str, _Running] = {}
        self._published: dict[str, Report] = {}
        self._plans: dict[str, Plan] = {}
        self._planned_at: object = None
        self._is_stopped = False
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._run, name="station", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def refresh(self) -> None:
        """Take up a change now, and not at the next round."""
        self._woken.set()

    def end_streams(self) -> None:
        self.is_ending = True

    def stop(self) -> None:
        self._is_stopped = self.is_ending = True
        self.refresh()
        if self._thread.is_alive():
            self._thread.join(2 * _STOP_SECONDS)

    def picture(self, camera_id: int) -> bytes | None:
        """The camera's latest frame as a JPEG, if this replica has one."""
        running = self._running.get(camera_job(camera_id))
        return running.job.picture() if running and isinstance(running.job, Watcher) else None

    def _tell_of(self, attempt: Attempt) -> None:
        for job, _ in list(self._running.values()):
            job.wake()
        if self._on_attempt:
            self._on_attempt(attempt)

    def _run(self) -> None:
        rounds, sweeps, sweep_at = Failures("cameras and events"), Failures("the cameras' kept faces"), 0.0
        while not self._is_stopped:
            rounds.survive(self._round)
            if time.monotonic() >= sweep_at:
                sweep_at = time.monotonic() + _SWEEP_SECONDS
                sweeps.survive(RecentFaces(self._access.gallery).sweep)
                self._planned_at = None
            if self._woken.wait(_ROUND_SECONDS) and not self._is_stopped:
                time.sleep(_SHORTEST_ROUND_SECONDS)
                self._woken.clear()
                self._planned_at = None
        jobs, deadline = [job for job, _ in self._running.values()], time.monotonic() + _STOP_SECONDS
        for job in jobs:
            job.stop()
        for job in jobs:
            job.join(max(deadline - time.monotonic(), 0))
        rounds.survive(lambda: self._carry_out({}))  # so that another replica need not wait for the leases

    def _round(self) -> None:
        """Reading the plans costs a tenth of an idle camera, so it waits until they may have changed."""
        mark = changes_mark(self._access.gallery.database)
        if mark != self._planned_at or self._plans.keys() != self._running.keys():
            self._plans, self._planned_at = plans_of(self._access, Broker(self._access, self.mqtt)), mark
        self._carry_out(self._plans)

    def _carry_out(self, plans: Mapping[str, Plan]) -> None:
        if not (plans or self._running):
            return
        held_until = time.monotonic() + LEASE_SECONDS - _LEASE_MARGIN_SECONDS
        reports = {name: job.report for name, (job, _) in self._running.items()}
        with self._access.gallery.database.writing(durable=False) as connection:
            held = leases.hold(connection, self._replica, plans.keys(), LEASE_SECONDS)
            for name in held & reports.keys():
                if reports[name] != self._published.get(name):
                    leases.publish(connection, self._replica, name, reports[name])
                    self.refresh()  # the broker is told of the cameras' states
        self._published = reports
        for name, (job, identity) in list(self._running.items()):
            if not (name in held and job.is_running and identity == plans[name].identity):
                job.stop()
                del self._running[name], self._published[name]
                held.discard(name)  # it begins again in the next round, from a fresh plan
                self.refresh()
        # In the plans' order, so that the senders read the log before a camera can add to it.
        for name in filter(held.__contains__, plans):
            self._keep_running(name, plans[name], held_until)

    def _keep_running(self, name: str, plan: Plan, held_until: float) -> None:
        is_new = name not in self._running
        job = plan.begin() if is_new else self._running[name].job
        job.held_until = held_until
        plan.update(job)
        if is_new:
            self._running[name] = _Running(job, plan.identity)
            job.start(on_report=self.refresh)
            self.refresh()
