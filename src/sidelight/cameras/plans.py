"""The jobs that a gallery's cameras, webhooks and broker call for."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sidelight.access import Access
from sidelight.cameras.reception import Terms
from sidelight.cameras.registry import camera_job, state_of
from sidelight.cameras.watcher import Watcher
from sidelight.events.broker import MQTT_JOB, Broker
from sidelight.events.delivery import Delivery
from sidelight.events.job import Job
from sidelight.events.mqtt import Publisher
from sidelight.events.topics import Place
from sidelight.events.webhooks import webhook_job
from sidelight.store.access import Row
from sidelight.store.watching import cameras, leases, webhooks
from sidelight.urls import SecretUrl


class Plan(NamedTuple):
    identity: object
    """When this changes, the job begins afresh."""
    begin: Callable[[], Job]
    update: Callable[[Any], None] = lambda _: None
    """Gives the running job what else may have changed."""


def plans_of(access: Access, broker: Broker) -> dict[str, Plan]:
    """By the job's name; the senders first."""
    url = broker.url()
    with access.gallery.database.reading() as connection:
        camera_rows, webhook_rows = cameras.every(connection), webhooks.every(connection)
        reports = leases.reports(connection) if url else {}
    plans = {webhook_job(row.id): _delivering(access, row) for row in webhook_rows}
    if url:
        places = [Place("camera", row.id, row.name, state_of(row.id, reports)) for row in camera_rows]
        places += [Place("door", door.id, door.name) for door in access.doors.all()]
        plans[MQTT_JOB] = _publishing(access, url, places)
    return plans | {camera_job(row.id): _watching(access, row) for row in camera_rows}


def _delivering(access: Access, webhook: Row) -> Plan:
    return Plan(webhook.secret, lambda: Delivery(access, webhook))


def _publishing(access: Access, url: SecretUrl, places: list[Place]) -> Plan:
    def update(publisher: Publisher) -> None:
        publisher.places = places

    return Plan(url, lambda: Publisher(access, url), update)


def _watching(access: Access, camera: Row) -> Plan:
    door = access.doors.by_id(camera.door_id) if camera.door_id else None
    terms = Terms(camera.id, camera.name, door, camera.keep_faces)

    def update(watcher: Watcher) -> None:
        watcher.terms = terms

    return Plan(camera.url, lambda: Watcher(access, camera.url, terms), update)
