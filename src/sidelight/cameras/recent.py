"""Keeps each visit's best face for a day, so that an admin can add it to an enrolled person."""

import time
from dataclasses import dataclass
from datetime import datetime

from sidelight.access import Attempt, NotFoundError
from sidelight.access.clock import utc
from sidelight.access.part import Part
from sidelight.cameras.registry import camera_row
from sidelight.gallery import EnrollReport
from sidelight.store.access import groups
from sidelight.store.erasure import note_erasure
from sidelight.store.watching import faces
from sidelight.types import Sample

KEPT_SECONDS = 24 * 60 * 60
MOST_FACES = 200
"""For each camera."""
_BATCH_SECONDS = 30 * 60
"""An erasure rewrites tables, so faces that are this close to their end go with the oldest."""


@dataclass(frozen=True, slots=True)
class RecentFace:
    id: int
    at: datetime
    person: str | None
    outcome: str


class RecentFaces(Part):
    def keep(
        self, camera_id: int, sample: Sample, attempt: Attempt, replacing: int | None = None
    ) -> int | None:
        """Returns the face's id. One that was erased meanwhile is not brought back by `replacing` it."""
        columns = faces.columns_of(sample) | {"outcome": attempt.outcome}
        with self._database.writing(durable=False) as connection:
            person = groups.person(connection, attempt.recognised) if attempt.recognised else None
            if attempt.recognised and person is None:  # they have just been erased
                return replacing
            columns["person_id"] = person.id if person else None
            if replacing is None:
                return faces.add(connection, camera_id, MOST_FACES, at=time.time(), **columns)
            faces.change(connection, replacing, **columns)
        return replacing

    def all(self, camera: int | str) -> list[RecentFace]:
        """Newest first."""
        with self._database.reading() as connection:
            rows = faces.newest_first(
                connection, camera_row(connection, camera).id, time.time() - KEPT_SECONDS
            )
        return [RecentFace(row.id, utc(row.at), row.name, row.outcome) for row in rows]

    def sample(self, camera: int | str, face_id: int) -> Sample:
        with self._database.reading() as connection:
            row = faces.find(
                connection, camera_row(connection, camera).id, face_id, time.time() - KEPT_SECONDS
            )
        if row is None:
            raise NotFoundError("that face is no longer kept")
        return faces.sample_of(row)

    def enroll(
        self, camera: int | str, face_id: int, person: str, *, force: bool = False, consent: str | None = None
    ) -> EnrollReport:
        """Add a face to someone who is enrolled: a passer-by has agreed to nothing."""
        name, sample = self._gallery.person(person).name, self.sample(camera, face_id)
        with self._database.reading() as connection:
            source = f"camera {camera_row(connection, camera).name}"
        report = self._gallery.enroll(name, sample, force=force, consent=consent, source=source)
        self.remove(camera, face_id)
        return report

    def remove(self, camera: int | str, face_id: int) -> None:
        with self._database.writing() as connection:
            camera_id = camera_row(connection, camera).id
            note_erasure(connection)
            faces.remove(connection, camera_id=camera_id, id=face_id)
        self._gallery.finish_erasures()

    def sweep(self) -> None:
        ended = time.time() - KEPT_SECONDS
        with self._database.reading() as connection:
            oldest = faces.oldest_time(connection)
        if oldest is not None and oldest <= ended:
            with self._database.writing() as connection:
                note_erasure(connection)
                faces.remove_before(connection, ended + _BATCH_SECONDS)
            self._gallery.finish_erasures()
