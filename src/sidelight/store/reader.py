"""Every question that is asked of the gallery's tables."""

import unicodedata
from collections.abc import Collection
from datetime import UTC, datetime
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, bindparam, exists, false, func, select, true

from sidelight.store.names import canonical, folded, is_name, transliterated
from sidelight.store.records import (
    Crop,
    PersonRow,
    Photo,
    Recipe,
    Reference,
    State,
    face_from_json,
    unpack_templates,
)
from sidelight.store.schema import activity, crops, gallery, people, photos, search_keys, templates

CROPS_AT_ONCE = 64
_MOST_ROWS = 2**62

_COUNTS = templates.c.flaw.is_(None)
_HAS_PHOTOS = exists().where(photos.c.person_id == people.c.id)
_NEEDS_PHOTO = ~_HAS_PHOTOS.where(templates.c.photo_id == photos.c.id, _COUNTS)

# Statements on the hot path are built once.
_STATE = select(gallery)
_NAMESAKES = select(people.c.id, people.c.name).where(people.c.folded_name == bindparam("folded"))
_REFERENCES = (
    select(photos.c.person_id, people.c.name, templates.c.vector)
    .select_from(photos.join(people).join(templates))
    .where(_COUNTS)
    .order_by(photos.c.person_id, photos.c.id)
)
_SOME_REFERENCES = _REFERENCES.where(photos.c.person_id.in_(bindparam("ids", expanding=True)))
_PHOTOS = (
    select(
        *photos.c["id", "uuid", "digest", "enrolled_at", "source", "consent", "face"],
        people.c.name,
        templates.c.flaw,
    )
    .join_from(photos, people)
    .join_from(photos, templates)
)
_CROPS = _PHOTOS.add_columns(photos.c.crop_landmarks, crops.c.png).join_from(photos, crops)
_CHANGED = select(search_keys.c.person_id).where(search_keys.c.revision > bindparam("revision"))
_PHOTO_ROW = select(photos.c.id).where(photos.c.uuid == bindparam("uuid"))
_PHOTOS_OF = _PHOTOS.where(photos.c.person_id == bindparam("person")).order_by(photos.c.id)


class Reader:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    @cached_property
    def state(self) -> State:
        return state_of(self.connection.execute(_STATE).one())

    def person(self, name: str, *, ignore_case: bool = False) -> PersonRow | None:
        rows = self.namesakes(name)
        exact = [row for row in rows if canonical(row.name) == canonical(name)]
        return next(iter(exact or (rows if ignore_case else ())), None)

    def namesakes(self, name: str) -> list[PersonRow]:
        """Those whose names differ from it at most by case, spacing or invisible characters."""
        if not is_name(name):
            return []
        return sorted(
            PersonRow(*row) for row in self.connection.execute(_NAMESAKES, {"folded": folded(name)})
        )

    def existing(self, person_ids: Collection[int]) -> list[int]:
        return list(self.connection.scalars(select(people.c.id).where(people.c.id.in_(person_ids))))

    def people(
        self, search: str = "", offset: int = 0, limit: int | None = None, *, needing_photo: bool = False
    ) -> list[PersonRow]:
        return self._people(_page(_listed(search, needing_photo), offset, limit))

    def count_people(self, search: str = "", *, needing_photo: bool = False) -> int:
        return self._count(_listed(search, needing_photo))

    def inactive_since(self, moment: datetime) -> list[PersonRow]:
        """Those who have photos, and have not been matched or enrolled since then."""
        idle = select(activity.c.person_id).where(activity.c.at < moment.timestamp())
        return self._people(select(people.c.id, people.c.name).where(people.c.id.in_(idle), _HAS_PHOTOS))

    def active_at(self, person_id: int) -> datetime:
        query = select(activity.c.at).where(activity.c.person_id == person_id)
        return datetime.fromtimestamp(self.connection.execute(query).scalar_one(), UTC)

    def photos_of(self, person_id: int) -> dict[bytes, Photo]:
        """By the digest of their pixels, in order of enrollment."""
        return {row.digest: _photo(row) for row in self.connection.execute(_PHOTOS_OF, {"person": person_id})}

    def photos(self, person_id: int | None, offset: int, limit: int | None) -> list[Photo]:
        query = _page(_PHOTOS.where(_belongs_to(person_id)).order_by(photos.c.id), offset, limit)
        return [_photo(row) for row in self.connection.execute(query)]

    def count_photos(self, person_id: int | None = None) -> int:
        return self._count(select(photos.c.id).where(_belongs_to(person_id)))

    def has_photo(self, uuid: str) -> bool:
        return self.connection.scalar(_PHOTO_ROW, {"uuid": uuid}) is not None

    def crop(self, uuid: str) -> Crop | None:
        row = self.connection.execute(_CROPS.where(photos.c.uuid == uuid)).first()
        return _crop(row) if row else None

    def crops(
        self, person_id: int | None = None, *, after: int = 0, limit: int = CROPS_AT_ONCE
    ) -> list[tuple[int, Crop]]:
        """A page of crops with their row numbers, in order of enrollment."""
        query = _CROPS.where(_belongs_to(person_id), photos.c.id > after).order_by(photos.c.id).limit(limit)
        return [(row.id, _crop(row)) for row in self.connection.execute(query)]

    def spread_of_crops(self, person_id: int, count: int) -> list[Crop]:
        """At most `count` of a person's crops that count, from their first to their latest."""
        rows = self.connection.scalars(
            select(photos.c.id).join(templates).where(_belongs_to(person_id), _COUNTS).order_by(photos.c.id)
        ).all()
        chosen = [rows[round(at)] for at in np.linspace(0, len(rows) - 1, min(count, len(rows)))]
        query = _CROPS.where(photos.c.id.in_(chosen)).order_by(photos.c.id)
        return [_crop(row) for row in self.connection.execute(query)]

    def oldest_enrollment(self) -> datetime | None:
        oldest: datetime | None = self.connection.scalar(select(func.min(photos.c.enrolled_at)))
        return oldest

    def references(self, person_ids: Collection[int] | None = None) -> list[Reference]:
        """Those of the people who have photos that count, or all such, in order of enrollment."""
        if person_ids is None:
            rows = self.connection.execute(_REFERENCES)
        else:
            rows = self.connection.execute(_SOME_REFERENCES, {"ids": list(person_ids)})
        return [
            Reference(person_id, name, unpack_templates([row[2] for row in own]))
            for (person_id, name), own in groupby(rows.all(), key=lambda row: (row[0], row[1]))
        ]

    def searchable_sample(self, stride: int) -> list[int]:
        """The ids that are multiples of `stride`, among the people who have a search key."""
        ids = search_keys.c.person_id
        return list(
            self.connection.scalars(select(ids).where(ids % stride == 0, search_keys.c.key.is_not(None)))
        )

    def changed_since(self, revision: int) -> list[int]:
        """The people whose templates were added, changed or erased."""
        return list(self.connection.scalars(_CHANGED, {"revision": revision}))

    def _people(self, query: Select[*tuple[Any, ...]]) -> list[PersonRow]:
        ordered = query.order_by(people.c.search_name, people.c.id)
        return [PersonRow(*row) for row in self.connection.execute(ordered)]

    def _count(self, query: Select[*tuple[Any, ...]]) -> int:
        return self.connection.execute(select(func.count()).select_from(query.subquery())).scalar_one()


def state_of(row: Any) -> State:
    counters = (getattr(row, name) for name in State._fields[1:])
    return State(Recipe(row.engine, row.method, row.tag), *counters)


def _page(query: Select[*tuple[Any, ...]], offset: int, limit: int | None) -> Select[*tuple[Any, ...]]:
    return query.offset(int(min(offset, _MOST_ROWS))).limit(limit and int(min(limit, _MOST_ROWS)))


def _listed(search: str, needing_photo: bool) -> Select[*tuple[Any, ...]]:
    return select(people.c.id, people.c.name).where(
        name_holds(search), _NEEDS_PHOTO if needing_photo else true()
    )


def name_holds(search: str) -> ColumnElement[bool]:
    if not search.strip():
        return true()
    if not is_name(search):
        return false()
    as_written = people.c.folded_name.contains(folded(search), autoescape=True)
    # Other scripts are searched as they are written, or 山 would find Shannon.
    if any(each.isalpha() and "LATIN" not in unicodedata.name(each, "") for each in search):
        return as_written
    plain = transliterated(search)
    return as_written | people.c.search_name.contains(plain, autoescape=True) if plain else as_written


def _belongs_to(person_id: int | None) -> ColumnElement[bool]:
    return true() if person_id is None else photos.c.person_id == person_id


def _photo(row: Any) -> Photo:
    return Photo(
        row.uuid, row.name, row.enrolled_at, row.source, row.consent, face_from_json(row.face), row.flaw
    )


def _crop(row: Any) -> Crop:
    return Crop(_photo(row), row.png, np.array(row.crop_landmarks, np.float32), row.digest)
