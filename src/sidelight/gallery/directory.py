"""Lists, renames and erases people and their photos."""

import uuid
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import TypeVar

from sidelight.errors import InvalidArgumentError
from sidelight.gallery.core import OpenGallery
from sidelight.gallery.results import Erased, NameTakenError, Person, UnknownPhotoError
from sidelight.gallery.roster import unknown_person
from sidelight.quality.coverage import coverage
from sidelight.store.names import check_name
from sidelight.store.reader import Reader
from sidelight.store.records import Crop, PersonRow, Photo
from sidelight.store.store import Store
from sidelight.store.writer import Writer

T = TypeVar("T")

_MOST_ROWS = 2**62


class Directory(OpenGallery):
    def people(self, *, search: str = "", offset: int = 0, limit: int | None = None) -> list[str]:
        """The names in alphabetical order; with `search`, those that hold it in any case."""
        with self._store.reading() as reader:
            return [row.name for row in reader.people(search, *_page(offset, limit))]

    def count_people(self, *, search: str = "") -> int:
        with self._store.reading() as reader:
            return reader.count_people(search)

    def details(self, *, search: str = "", offset: int = 0, limit: int | None = None) -> list[Person]:
        """`people`, each with their photos and coverage."""
        with self._store.reading() as reader:
            return [_details(reader, row) for row in reader.people(search, *_page(offset, limit))]

    def person(self, name: str) -> Person:
        with self._store.reading() as reader:
            return _details(reader, require_person(reader, name))

    def find_name(self, name: str, *, ignore_case: bool = False) -> str | None:
        """The name as it is stored, or None. An exact match wins over one in another case."""
        with self._store.reading() as reader:
            person = reader.person(name, ignore_case=ignore_case)
        return person.name if person else None

    def add_person(self, name: str) -> None:
        """Add someone with no photos yet. Nobody is recognised as them until they have one."""
        with self._store.writing() as writer:
            if writer.person(check_name(name)):
                raise NameTakenError(f"{name!r} is already enrolled")
            writer.add_person(name)

    def rename(self, name: str, new_name: str, *, merge: bool = False) -> None:
        """If `new_name` is someone else's, `merge` makes one person of the two."""

        def change(writer: Writer) -> None:
            person, namesake = require_person(writer, name), writer.person(new_name)
            if namesake is None or namesake.id == person.id:
                writer.rename(person.id, new_name)
            elif merge:
                writer.merge(person.id, namesake.id)
            else:
                raise NameTakenError(
                    f"{new_name!r} is already enrolled; merge the two, or choose another name"
                )

        check_name(new_name)
        self._change_templates(change)

    def remove(self, name: str) -> None:
        """Erase a person: their name, crops and templates, and their name in the attempt log."""
        with self._store.writing() as writer:
            writer.erase_person(require_person(writer, name).id)

    def remove_everyone(self) -> int:
        with self._store.writing() as writer:
            return writer.erase_everyone()

    def photos(self, name: str | None = None, *, offset: int = 0, limit: int | None = None) -> list[Photo]:
        """One person's photos or everyone's, in order of enrollment."""
        with self._store.reading() as reader:
            return reader.photos(_id_or_all(reader, name), *_page(offset, limit))

    def count_photos(self, name: str | None = None) -> int:
        with self._store.reading() as reader:
            return reader.count_photos(_id_or_all(reader, name))

    def photo(self, photo_id: str) -> Photo:
        return stored_crop(self._store, photo_id).photo

    def crop(self, photo_id: str) -> bytes:
        """The stored face as a PNG file. The rest of the photo was never kept."""
        return stored_crop(self._store, photo_id).encoded

    def remove_photo(self, photo_id: str) -> Photo:
        """Erase one photo. The person stays, even with none left."""
        if removed := self.remove_photos([photo_id]):
            return removed[0]
        raise _unknown_photo(photo_id)

    def remove_photos(self, photo_ids: str | Iterable[str]) -> list[Photo]:
        """Erase those of the photos that exist, and return them."""

        def change(writer: Writer) -> list[Photo]:
            found = [crop.photo for each in wanted if (crop := writer.crop(each))]
            writer.erase_photos([photo.id for photo in found])
            return found

        wanted = dict.fromkeys(
            filter(None, map(_as_uuid, [photo_ids] if isinstance(photo_ids, str) else photo_ids))
        )
        return self._change_templates(change)

    def remove_older_than(self, moment: datetime) -> Erased:
        """Erase the photos enrolled before a moment, and the people who had no others."""
        with self._store.reading() as reader:
            oldest = reader.oldest_enrollment()
        if oldest is None or oldest >= moment.astimezone():
            return Erased(0, 0)  # without a write, which would make every process fit its matcher again
        return Erased(*self._change_templates(lambda writer: writer.erase_before(moment)))

    def _change_templates(self, change: Callable[[Writer], T]) -> T:
        def attempt() -> T:
            number, recogniser = self._current_generation()
            with self._store.writing(number, recogniser.key_of) as writer:
                return change(writer)

        return self._despite_rebuild(attempt)


def require_person(reader: Reader, name: str) -> PersonRow:
    if person := reader.person(name):
        return person
    raise unknown_person(reader, name)


def stored_crop(store: Store, photo_id: str) -> Crop:
    with store.reading() as reader:
        if (wanted := _as_uuid(photo_id)) and (crop := reader.crop(wanted)):
            return crop
    raise _unknown_photo(photo_id)


def _details(reader: Reader, person: PersonRow) -> Person:
    photos = tuple(reader.photos_of(person.id).values())
    return Person(person.name, photos, coverage(photo.face for photo in photos))


def _id_or_all(reader: Reader, name: str | None) -> int | None:
    return None if name is None else require_person(reader, name).id


def _page(offset: int, limit: int | None) -> tuple[int, int | None]:
    if offset < 0 or (limit or 0) < 0:
        raise InvalidArgumentError(f"a page's offset and limit cannot be negative: {offset}, {limit}")
    return min(offset, _MOST_ROWS), limit and min(limit, _MOST_ROWS)


def _as_uuid(photo_id: str) -> str | None:
    try:
        return str(uuid.UUID(str(photo_id)))
    except ValueError:
        return None


def _unknown_photo(photo_id: str) -> UnknownPhotoError:
    return UnknownPhotoError(f"there is no photo {photo_id!r:.60}")
