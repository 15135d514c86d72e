"""Every change that is made to the gallery's tables."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, bindparam, exists, select

from sidelight.store import areas, vector_index
from sidelight.store.names import folded, transliterated
from sidelight.store.reader import Reader
from sidelight.store.records import Crop, PersonRow, Recipe, face_to_json, pack_template
from sidelight.store.schema import crops, gallery, people, photos, search_keys, templates
from sidelight.types import Floats

T = TypeVar("T")
KeyOf = Callable[[Floats], Floats]

ROWS_AT_ONCE = 1000

_NEXT_REVISION = gallery.update().values(revision=gallery.c.revision + 1).returning(gallery)
_ADD_PERSON = people.insert().returning(people.c.id)
_ADD_PHOTO = photos.insert().returning(photos.c.id)
_ADD_CROP = crops.insert()
_ADD_TEMPLATES = templates.insert()
_ADD_KEYS = search_keys.insert()
_DROP_KEYS = (
    search_keys.delete()
    .where(search_keys.c.person_id.in_(bindparam("ids", expanding=True)))
    .returning(search_keys.c.key.is_not(None))
)
_COUNT_KEYS = gallery.update().values(searchable_people=gallery.c.searchable_people + bindparam("gained"))


class Writer(Reader):
    """One transaction. Its first statement locks the gallery's row, so changes happen one after another."""

    def __init__(self, connection: Connection, crop_padding: bytes) -> None:
        super().__init__(connection)
        row = connection.execute(_NEXT_REVISION).one()
        self.format: int = row.format
        self.generation: int = row.generation
        self.erased = False
        self.unscrubbed_revision: int | None = row.unscrubbed_revision
        self._key_width = row.key_width
        self._padding = crop_padding
        self._revision: int = row.revision
        self._touched: set[int] = set()

    def add_person(self, name: str) -> PersonRow:
        values = {"name": name, "folded_name": folded(name), "search_name": transliterated(name)}
        return PersonRow(self.connection.execute(_ADD_PERSON, values).scalar_one(), name)

    def add_photo(self, person_id: int, crop: Crop, template: Floats) -> None:
        values = {
            "uuid": crop.photo.id,
            "person_id": person_id,
            "digest": crop.digest,
            "enrolled_at": crop.photo.enrolled_at,
            "source": crop.photo.source,
            "consent": crop.photo.consent,
            "face": face_to_json(crop.photo.face),
            "crop_landmarks": crop.landmarks.tolist(),
        }
        photo_id = self.connection.execute(_ADD_PHOTO, values).scalar_one()
        self.connection.execute(
            _ADD_CROP, {"photo_id": photo_id, "padding": self._padding, "png": crop.encoded}
        )
        self.connection.execute(_ADD_TEMPLATES, {"photo_id": photo_id, "vector": pack_template(template)})
        self._touched.add(person_id)

    def rename(self, person_id: int, name: str) -> None:
        query = people.update().where(people.c.id == person_id)
        self.connection.execute(
            query.values(name=name, folded_name=folded(name), search_name=transliterated(name))
        )
        self.erased = True

    def merge(self, person_id: int, into: int) -> None:
        """Hand over the person's photos and history. A photo that both have is kept once."""
        own = photos.alias()
        is_new = ~exists().where(own.c.person_id == into, own.c.digest == photos.c.digest)
        self.connection.execute(
            photos.update().where(photos.c.person_id == person_id, is_new).values(person_id=into)
        )
        areas.merge_people(self.connection, person_id, into)
        self._touched.add(into)
        self._note_erased(
            self.connection.scalars(people.delete().where(people.c.id == person_id).returning(people.c.id))
        )

    def erase_person(self, person_id: int) -> None:
        self._erase_people(people.c.id == person_id)

    def erase_everyone(self) -> int:
        return len(self._erase_people(people.c.id.is_not(None)))

    def erase_photos(self, uuids: Sequence[str]) -> None:
        for some in batches(uuids):
            self._erase_photos(photos.c.uuid.in_(some))

    def erase_before(self, moment: datetime) -> tuple[int, int]:
        """Erase older photos, and the people who had no others. Returns how many of each."""
        owners = self._erase_photos(photos.c.enrolled_at < moment)
        has_none = ~exists().where(photos.c.person_id == people.c.id)
        gone = [self._erase_people(people.c.id.in_(some) & has_none) for some in batches(set(owners))]
        return len(owners), sum(map(len, gone))

    def replace_templates(self, recipe: Recipe, by_row: Mapping[int, Floats]) -> int:
        """Start a new generation. `by_row` covers every photo, and may hold some that are now erased."""
        rows = self.connection.execute(select(photos.c.id, photos.c.person_id)).all()
        self.connection.execute(templates.delete())
        self.connection.execute(search_keys.delete())
        for some in batches(rows):
            values = [{"photo_id": row.id, "vector": pack_template(by_row[row.id])} for row in some]
            self.connection.execute(_ADD_TEMPLATES, values)
        self.generation += 1
        self.connection.execute(
            gallery.update().values(**recipe._asdict(), generation=self.generation, searchable_people=0)
        )
        self._touched.update(row.person_id for row in rows)
        return len(rows)

    def finish(self, key_of: KeyOf | None) -> None:
        """Note an erasure until it is scrubbed, and bring the search keys up to date."""
        if self.erased:
            self.unscrubbed_revision = self._revision
            self.connection.execute(gallery.update().values(unscrubbed_revision=self._revision))
        for some in batches(sorted(self._touched)):
            keys = {each.id: key_of(each.templates) for each in self.references(some)} if key_of else {}
            if keys and self._key_width != (width := len(next(iter(keys.values())))):
                self._key_width = width
                self.connection.execute(gallery.update().values(key_width=width))
                if self.connection.dialect.name == "postgresql":
                    vector_index.drop_indexes(self.connection)
                    vector_index.create_indexes(self.connection, width)
            lost = sum(self.connection.scalars(_DROP_KEYS, {"ids": some}))
            rows = [{"person_id": each, "revision": self._revision, "key": keys.get(each)} for each in some]
            self.connection.execute(_ADD_KEYS, rows)
            self.connection.execute(_COUNT_KEYS, {"gained": len(keys) - lost})

    def _erase_people(self, which: ColumnElement[bool]) -> list[int]:
        areas.erase_people(self.connection, list(self.connection.scalars(select(people.c.id).where(which))))
        return self._note_erased(self.connection.scalars(people.delete().where(which).returning(people.c.id)))

    def _erase_photos(self, which: ColumnElement[bool]) -> list[int]:
        query = photos.delete().where(which).returning(photos.c.person_id)
        return self._note_erased(self.connection.scalars(query))

    def _note_erased(self, person_ids: Iterable[int]) -> list[int]:
        erased = list(person_ids)
        self._touched.update(erased)
        self.erased |= bool(erased)
        return erased


def batches(items: Iterable[T], size: int = ROWS_AT_ONCE) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
