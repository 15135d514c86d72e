"""Lists, renames and erases people and their photos."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from sidelight.errors import InvalidArgumentError, NameTakenError, SimilarNameError, UnknownPhotoError
from sidelight.gallery.core import Core
from sidelight.gallery.results import Erased, Person
from sidelight.gallery.roster import unknown_person
from sidelight.quality.coverage import Coverage, coverage
from sidelight.store.names import check_name, folded
from sidelight.store.reader import Reader
from sidelight.store.records import Actor, Crop, PersonRow, Photo
from sidelight.store.store import Store
from sidelight.store.writer import Writer


@dataclass(frozen=True, slots=True)
class Directory:
    """Makes the changes, in one actor's name."""

    core: Core
    actor: Actor

    def add_person(self, name: str, force: bool) -> None:
        def change(writer: Writer) -> None:
            if namesake := writer.person(name):
                raise NameTakenError(f"{name!r} is already enrolled", namesake.name)
            check_new_name(writer, name, force=force)
            writer.log("added", writer.add_person(name).id)

        check_name(name)
        self.core.change(self.actor, change)

    def rename(self, name: str, new_name: str, merge: bool, force: bool) -> None:
        def change(writer: Writer) -> None:
            person, namesake = require_person(writer, name), writer.person(new_name)
            if namesake is None or namesake.id == person.id:
                check_new_name(writer, new_name, force=force or namesake is not None, owner=person)
                writer.rename(person.id, new_name)
            elif merge:
                writer.merge(person.id, namesake.id)
            else:
                taken = f"{new_name!r} is already enrolled; merge the two, or choose another name"
                raise NameTakenError(taken, namesake.name)

        check_name(new_name)
        self.core.change(self.actor, change, to_templates=merge)

    def remove(self, name: str) -> None:
        self.core.change(self.actor, lambda writer: writer.erase_people([require_person(writer, name).id]))

    def remove_everyone(self) -> int:
        return self.core.change(self.actor, Writer.erase_everyone)

    def remove_photos(self, photo_ids: str | Iterable[str]) -> list[Photo]:
        def change(writer: Writer) -> list[Photo]:
            found = [crop.photo for each in wanted if (crop := writer.crop(each))]
            writer.erase_photos([photo.id for photo in found])
            return found

        wanted = dict.fromkeys(
            filter(None, map(_as_uuid, [photo_ids] if isinstance(photo_ids, str) else photo_ids))
        )
        return self.core.change(self.actor, change, to_templates=True)

    def remove_older_than(self, moment: datetime) -> Erased:
        moment = _in_range(moment)
        with self.core.store.reading() as reader:
            oldest = reader.oldest_enrollment()
        if oldest is None or oldest >= moment:
            return Erased(0, 0)  # without a write, which would make every process fit its matcher again
        return Erased(
            *self.core.change(self.actor, lambda writer: writer.erase_before(moment), to_templates=True)
        )

    def inactive_since(self, moment: datetime) -> list[str]:
        self.core.upkeep.record_matches()
        with self.core.store.reading() as reader:
            return [each.name for each in reader.inactive_since(_in_range(moment))]

    def remove_inactive_since(self, moment: datetime) -> Erased:
        def change(writer: Writer) -> Erased:
            idle = [each.id for each in writer.inactive_since(_in_range(moment))]
            return Erased(sum(map(writer.count_photos, idle)), writer.erase_people(idle))

        return self.core.change(self.actor, change) if self.inactive_since(moment) else Erased(0, 0)


def check_new_name(reader: Reader, name: str, *, force: bool, owner: PersonRow | None = None) -> None:
    """For a name that nobody has. `owner` is the person who is being renamed."""
    if not folded(name):
        raise InvalidArgumentError("a name needs at least one visible character")
    similar = [each.name for each in reader.namesakes(name) if each != owner]
    if similar and not force:
        raise SimilarNameError(
            f"{name!r} differs from the enrolled {similar[0]!r} only by case, spacing or invisible "
            "characters. Use that name if it is the same person; for another person, use force",
            similar[0],
        )


def require_person(reader: Reader, name: str) -> PersonRow:
    if person := reader.person(name):
        return person
    raise unknown_person(reader, name)


def details_of(reader: Reader, person: PersonRow) -> Person:
    photos = tuple(reader.photos_of(person.id).values())
    return Person(person.name, photos, coverage_of(photos), reader.active_at(person.id))


def coverage_of(photos: Iterable[Photo]) -> Coverage:
    return coverage(photo.face for photo in photos if not photo.flaw)


def stored_crop(store: Store, photo_id: str) -> Crop:
    with store.reading() as reader:
        if (wanted := _as_uuid(photo_id)) and (crop := reader.crop(wanted)):
            return crop
    raise unknown_photo(photo_id)


def unknown_photo(photo_id: str) -> UnknownPhotoError:
    return UnknownPhotoError(f"there is no photo {_as_uuid(photo_id) or 'with that id'}")


def _as_uuid(photo_id: str) -> str | None:
    try:
        return str(uuid.UUID(str(photo_id)))
    except ValueError:
        return None


def _in_range(moment: datetime) -> datetime:
    """A time with no zone is local. The ends of the calendar cannot be converted, and need not be."""
    year = min(max(moment.year, 1972), 2996)
    return (moment if year == moment.year else moment.replace(year=year)).astimezone(UTC)
