"""Joins the parts."""

import time

from sidelight.access.attempts import Source
from sidelight.access.camera import CameraVisit
from sidelight.access.changes import Changes
from sidelight.access.checkpoint import Checkpoint
from sidelight.access.doors import Doors
from sidelight.access.errors import ForbiddenError
from sidelight.access.groups import Groups
from sidelight.access.keys import Key, Keys, Role
from sidelight.access.lockouts import Lockouts
from sidelight.access.log import Log
from sidelight.access.matching import Matching
from sidelight.access.referee import OnAttempt, Referee
from sidelight.access.retention import RetentionPeriods
from sidelight.access.rights import PeopleRights
from sidelight.access.sessions import Kiosks, Sessions
from sidelight.access.settings import SharedSettings
from sidelight.access.unfinished import end_unfinished
from sidelight.errors import InvalidArgumentError
from sidelight.gallery import Actor, Gallery


class Access:
    """The doors, keys and log of a gallery. All is in the database, so threads and replicas share it."""

    def __init__(self, gallery: Gallery, *, on_attempt: OnAttempt | None = None) -> None:
        if not isinstance(gallery, Gallery):
            raise InvalidArgumentError("Access takes an open Gallery")
        self.gallery = gallery
        self.groups = Groups(gallery)
        self.rights = PeopleRights(gallery)
        self.doors = Doors(gallery)
        self.keys = Keys(gallery)
        self.sessions = Sessions(gallery)
        self.kiosks = Kiosks(gallery)
        self.log = Log(gallery)
        self.changes = Changes(gallery)
        self.lockouts = Lockouts(gallery)
        self.settings = SharedSettings(gallery)
        self.retention = RetentionPeriods(gallery)
        self._on_attempt = on_attempt

    def by(self, who: Key | Actor | str) -> "Access":
        """The same, with its changes and those of its `gallery` logged as made by someone else."""
        if isinstance(who, Key):
            who = Actor("api", who.label, who.id)
        elif isinstance(who, str):
            who = Actor(self.gallery.actor.via, who)
        return Access(self.gallery.using(actor=who), on_attempt=self._on_attempt)

    def checkpoint(
        self,
        key: Key | None = None,
        *,
        door: str | None = None,
        arrived: float | None = None,
        wait: bool = True,
    ) -> Checkpoint:
        """Decides for a key, or for a door with no key.

        An unlock's three seconds run from `arrived`, a `time.monotonic()`, or else from the decision.
        With `wait` off, an answer comes before the relay's.
        """
        if key and door is not None:
            raise InvalidArgumentError("give a key or a door: a key has its own door")
        door_id = None if door is None else self.doors.get(door).id

        def referee() -> Referee:
            current = key and self.keys.as_it_is_now(key)
            return self._referee(current, current.door_id if current else door_id, arrived=arrived, wait=wait)

        return Checkpoint(referee)

    def matching(self, key: Key, action: str) -> Matching:
        """Matches pictures, with no liveness. `action` is what the log calls it."""
        return Matching(self._referee(key, key.door_id), key, action)

    def camera_visit(self, camera: str, door_id: int | None = None) -> CameraVisit:
        """With no door, the camera only announces."""
        return CameraVisit(lambda: self._referee(None, door_id, camera, arrived=time.monotonic(), wait=False))

    def sweep(self) -> None:
        """Log the challenges and visits that were left unfinished, and erase what has outlived its time."""
        end_unfinished(self.gallery)
        self.by(Actor("sidelight", "retention")).retention.apply()
        self.gallery.finish_erasures()

    def _referee(
        self,
        key: Key | None,
        door_id: int | None,
        camera: str | None = None,
        *,
        arrived: float | None = None,
        wait: bool = True,
    ) -> Referee:
        if key and (key.role is Role.METRICS or key.revoked_at):
            raise ForbiddenError("This key cannot recognise faces.")
        source = Source(key, None if door_id is None else self.doors.by_id(door_id), camera)
        return Referee(self.gallery, source, self._on_attempt, arrived=arrived, wait=wait)
