"""Looks inside a gallery."""

import subprocess

from sqlalchemy import func, select

from sidelight.store import schema
from sidelight.store.store import Store


def bytes_on_disk(file):
    # In another process, because closing the file here would drop SQLite's locks on it.
    return subprocess.check_output(["cat", *file.parent.glob(f"{file.name}*")])


def secrets_of(gallery, name):
    """Pieces of a person's name, crops and templates."""
    with Store(gallery.database).reading() as reader:
        (person,) = reader.references([reader.person(name).id])
    crops = [gallery.crop(photo.id) for photo in gallery.photos(name)]
    pieces = [crop[at : at + 24] for crop in crops for at in range(100, len(crop) - 100, 2000)]
    return [name.encode(), name.lower().encode(), *pieces, *(each[:8].tobytes() for each in person.templates)]


def contents(gallery):
    """What a gallery holds, after a check that its tables agree with each other."""
    with gallery.database.reading() as connection:
        columns = (schema.photos.c.id, schema.crops.c.photo_id, schema.templates.c.photo_id)
        photos, crops, templates = (set(connection.scalars(select(each))) for each in columns)
        counting = (
            select(schema.photos.c.person_id).join(schema.templates).where(schema.templates.c.flaw.is_(None))
        )
        owners = set(connection.scalars(counting))
        keyed = set(
            connection.scalars(
                select(schema.search_keys.c.person_id).where(schema.search_keys.c.key.is_not(None))
            )
        )
        counted = connection.scalar(select(func.sum(schema.gallery.c.searchable_people)))
    assert photos == crops == templates
    assert keyed == (owners if gallery.method_name == "adaptive" else set())
    assert counted == len(keyed)
    return {person.name: len(person.photos) for person in gallery.details()}
