"""Every change that is made to the gallery's tables."""

import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, bindparam, exists, select

from sidelight.store import areas, vector_index
from sidelight.store.names import folded, transliterated
from sidelight.store.reader import Reader, state_of
from sidelight.store.records import (
    Actor,
    Change,
    Crop,
    Judgement,
    PersonRow,
    Recipe,
    face_to_json,
    pack_template,
)
from sidelight.store.schema import (
    activity,
    crop_padding,
    crops,
    gallery,
    people,
    photos,
    search_keys,
    templates,
)
from sidelight.types import Floats

T = TypeVar("T")
KeyOf = Callable[[Floats], Floats]

ROWS_AT_ONCE = 1000

_NEXT_REVISION = gallery.update().values(revision=gallery.c.revision + 1).returning(gallery)
_ADD_PERSON = people.insert().returning(people.c.id)
_ADD_PHOTO = photos.insert().returning(photos.c.id)
_DROP_KEYS = (
    search_keys.delete()
    .where(search_keys.c.person_id.in_(bindparam("ids", expanding=True)))
    .returning(search_keys.c.key.is_not(None))
)
_COUNT_KEYS = gallery.update().values(searchable_people=gallery.c.searchable_people + bindparam("gained"))
_MARK_ACTIVE = activity.update().where(activity.c.person_id.in_(bindparam("ids", expanding=True)))


class Writer(Reader):
    """One transaction. Its first statement locks the gallery's row, so changes happen one after another."""

    def __init__(self, connection: Connection, actor: Actor, key_of: KeyOf | None) -> None:
        super().__init__(connection)
        self.state = state_of(connection.execute(_NEXT_REVISION, {"stamp": secrets.randbits(62)}).one())
        self.erased = False
        self._actor = actor
        self._key_of = key_of
        self._touched: set[int] = set()
        self._enrolled: set[int] = set()

    def log(self, action: str, person_id: int | None = None, photos: int | None = None) -> None:
        detail = "" if photos is None else f"{photos:,} photo{'' if photos == 1 else 's'}"
        areas.log_change(self.connection, Change(action, self._actor, person_id, detail))

    def add_person(self, name: str) -> PersonRow:
        person_id = self.connection.execute(_ADD_PERSON, _spellings(name)).scalar_one()
        self.connection.execute(activity.insert(), {"person_id": person_id, "at": time.time()})
        return PersonRow(person_id, name)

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
        row = self.connection.execute(_ADD_PHOTO, values).scalar_one()
        padding = crop_padding(self.connection.dialect)
        self.connection.execute(crops.insert(), {"photo_id": row, "padding": padding, "png": crop.encoded})
        self.connection.execute(templates.insert(), _template_row(row, template, crop.photo.flaw))
        self._touched.add(person_id)
        self._enrolled.add(person_id)

    def rename(self, person_id: int, name: str) -> None:
        self.connection.execute(people.update().where(people.c.id == person_id), _spellings(name))
        self.log("renamed", person_id)
        self.erased = True

    def merge(self, person_id: int, into: int) -> None:
        """Hand over the person's photos and history. A photo that both have is kept once."""
        own = photos.alias()
        is_new = ~exists().where(own.c.person_id == into, own.c.digest == photos.c.digest)
        handed = photos.update().where(photos.c.person_id == person_id, is_new).values(person_id=into)
        self.log("merged", into, self.connection.execute(handed).rowcount)
        latest = max(map(self.active_at, (person_id, into)))
        self.connection.execute(_MARK_ACTIVE, {"ids": [into], "at": latest.timestamp()})
        areas.merge_people(self.connection, person_id, into)
        self._touched.add(into)
        self._delete_people([person_id])

    def erase_people(self, person_ids: Iterable[int]) -> int:
        count = 0
        for some in batches(person_ids):
            for each in some:
                self.log("erased", each)
            areas.erase_people(self.connection, some)
            self._delete_people(some)
            count += len(some)
        return count

    def erase_everyone(self) -> int:
        areas.erase_everyone(self.connection)
        self.erased = True
        return self.erase_people(each.id for each in self.people())

    def erase_photos(self, uuids: Sequence[str]) -> None:
        for some in batches(uuids):
            self._erase_photos(photos.c.uuid.in_(some))

    def erase_before(self, moment: datetime) -> tuple[int, int]:
        """Erase older photos, and the people who had no others. Returns how many of each."""
        owners = self._erase_photos(photos.c.enrolled_at < moment)
        emptied = [each for each in owners if not self.count_photos(each)]
        return owners.total(), self.erase_people(emptied)

    def replace_templates(self, recipe: Recipe, by_row: Mapping[int, Judgement]) -> int:
        """Start a new generation. `by_row` covers every photo, and may hold some that are now erased."""
        rows = self.connection.execute(select(photos.c.id, photos.c.person_id)).all()
        self.connection.execute(templates.delete())
        self.connection.execute(search_keys.delete())
        for some in batches(rows):
            values = [_template_row(row.id, *by_row[row.id]) for row in some]
            self.connection.execute(templates.insert(), values)
        self.set(**recipe._asdict(), generation=self.state.generation + 1, searchable_people=0)
        self._touched.update(row.person_id for row in rows)
        self.log("rebuilt", photos=len(rows))
        return len(rows)

    def set(self, **settings: object) -> None:
        self.state = state_of(self.connection.execute(gallery.update().returning(gallery), settings).one())

    def finish(self) -> None:
        """Note an erasure until it is scrubbed, and bring the search keys up to date."""
        if self.erased:
            self.set(unscrubbed_revision=self.state.revision)
        for some in batches(self._enrolled):
            self.connection.execute(_MARK_ACTIVE, {"ids": some, "at": time.time()})
        for some in batches(sorted(self._touched)):
            key_of, revision = self._key_of, self.state.revision
            keys = {each.id: key_of(each.templates) for each in self.references(some)} if key_of else {}
            if keys:
                self._index_keys_of(len(next(iter(keys.values()))))
            lost = sum(self.connection.scalars(_DROP_KEYS, {"ids": some}))
            rows = [{"person_id": each, "revision": revision, "key": keys.get(each)} for each in some]
            self.connection.execute(search_keys.insert(), rows)
            self.connection.execute(_COUNT_KEYS, {"gained": len(keys) - lost})

    def _index_keys_of(self, width: int) -> None:
        if width != self.state.key_width:
            self.set(key_width=width)
            if self.connection.dialect.name == "postgresql":
                # No key is left, but a new index would also take in the dead rows of the old width.
                self.connection.exec_driver_sql("TRUNCATE search_keys")
            vector_index.replace_indexes(self.connection, width)

    def _delete_people(self, person_ids: list[int]) -> None:
        self.connection.execute(people.delete().where(people.c.id.in_(person_ids)))
        self._touched.update(person_ids)
        self.erased = True

    def _erase_photos(self, which: ColumnElement[bool]) -> Counter[int]:
        """Returns how many each person lost."""
        owners = Counter(self.connection.scalars(photos.delete().where(which).returning(photos.c.person_id)))
        for person_id, count in owners.items():
            self.log("erased_photos", person_id, count)
        self._touched.update(owners)
        self.erased |= bool(owners)
        return owners


def batches(items: Iterable[T], size: int = ROWS_AT_ONCE) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def _spellings(name: str) -> dict[str, str]:
    return {"name": name, "folded_name": folded(name), "search_name": transliterated(name)}


def _template_row(photo_id: int, template: Floats, flaw: str | None) -> dict[str, object]:
    return {"photo_id": photo_id, "vector": pack_template(template), "flaw": flaw}
