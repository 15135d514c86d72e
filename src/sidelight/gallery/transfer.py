"""Moves people between a gallery and an archive, and backs a gallery up."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import count, groupby
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeAlias

import numpy as np

from sidelight.engines.batch import in_parallel
from sidelight.errors import ArchiveError, DifferentPersonError, StoreError
from sidelight.gallery.core import Core, despite_rebuild
from sidelight.gallery.directory import require_person
from sidelight.gallery.files import published
from sidelight.gallery.rebuild import Progress
from sidelight.gallery.recogniser import Recogniser
from sidelight.gallery.results import Moved
from sidelight.gallery.screening import KNOWN_PHOTOS_COMPARED
from sidelight.methods.consistency import Verdict, judge
from sidelight.store import areas
from sidelight.store.access import groups
from sidelight.store.backup import copy_to_file, copy_to_server, is_untouched_backup
from sidelight.store.formats import Location, connect, file_at
from sidelight.store.records import Actor, Crop, Judgement, PersonRow
from sidelight.store.writer import Writer, batches
from sidelight.vision.labels import label_of

if TYPE_CHECKING:  # these bring in Pydantic, which a verification should not wait for
    from sidelight.gallery.archive import ArchiveReader
    from sidelight.gallery.archive_entries import PersonEntry, PhotoEntry

File: TypeAlias = str | os.PathLike[str] | IO[bytes]

MAX_ARCHIVE_BYTES = 2_000_000_000
PHOTOS_A_TRANSACTION = 1000


def export(
    core: Core, actor: Actor, file: File, names: str | Iterable[str] | None, progress: Progress | None
) -> Moved:
    from sidelight.gallery.archive import is_archive, write_archive
    from sidelight.gallery.archive_entries import PersonEntry

    def entry(person: PersonRow) -> tuple[PersonEntry, Iterator[Crop], areas.Records]:
        records = areas.export_person(reader.connection, person.id) if person.id in chosen else {}
        return (
            PersonEntry(name=person.name, photos=[], **limits.get(person.id, {})),
            crops_of(person),
            records,
        )

    def crops_of(person: PersonRow) -> Iterator[Crop]:
        after = 0
        while page := reader.crops(person.id, after=after):
            after = page[-1][0]
            for _, crop in page:
                yield crop
                if progress:
                    progress(next(done), total)

    def log(writer: Writer) -> None:
        if names is None:
            writer.log("exported", photos=total)
        for person_id in writer.existing(chosen):
            writer.log("exported", person_id, chosen[person_id])

    with ExitStack() as stack:
        if isinstance(file, str | os.PathLike):
            file = stack.enter_context(published(file, "a sidelight archive", is_archive))
        with core.store.reading() as reader:
            named = {
                require_person(reader, name)
                for name in ([names] if isinstance(names, str) else [] if names is None else names)
            }
            chosen = {person.id: reader.count_photos(person.id) for person in named}
            people = reader.people() if names is None else named
            limits = groups.all_restrictions(reader.connection)
            done, total = count(1), reader.count_photos() if names is None else sum(chosen.values())
            written = write_archive(file, reader.state.recipe, map(entry, sorted(people)))
        core.change(actor, log)  # before the file appears, so that no archive goes unlogged
    return Moved(written.people, written.photos)


def backup(core: Core, actor: Actor, target: Location) -> Moved:
    file = file_at(target)
    with ExitStack() as stack:
        with core.store.reading() as reader:
            copied = Moved(reader.count_people(), reader.count_photos())
            if file:
                stream = stack.enter_context(published(file, "an unchanged backup", is_untouched_backup))
                copy_to_file(reader.connection, stream, file.resolve().parent)
            else:
                copy_to_server(reader.connection, stack.enter_context(closing(connect(target, create=False))))
        core.change(actor, lambda writer: writer.log("backed_up", photos=copied.photos))
    return copied


def import_(
    core: Core, actor: Actor, file: File, force: bool, max_bytes: int, progress: Progress | None
) -> Moved:
    """Each thousand photos are one transaction, so that other writers get their turn."""
    added: list[Moved] = []

    def attempt() -> None:
        number, recogniser = core.generation()
        if not force:
            for person in archive.people():
                _check_same_person(core, recogniser, archive, person)
        judged = _describe_all(recogniser, archive, progress)
        for batch in _read_in_batches(archive):
            with core.store.writing(actor, number, recogniser.key_of) as writer:
                stored = [_add(writer, person, crops, judged) for person, crops in batch]
            added.extend(stored)

    with open_archive(file, max_bytes) as archive:
        try:
            despite_rebuild(attempt)
        except StoreError as error:
            if not added:
                raise
            raise StoreError(f"{error}. Part of the archive is in; import it again for the rest") from error
    return Moved(sum(each.people for each in added), sum(each.photos for each in added))


@contextmanager
def open_archive(file: File, max_bytes: int = MAX_ARCHIVE_BYTES) -> Iterator[ArchiveReader]:
    from sidelight.gallery.archive import ArchiveReader

    with ExitStack() as stack:
        try:
            stream = (
                stack.enter_context(Path(file).open("rb")) if isinstance(file, str | os.PathLike) else file
            )
        except OSError as error:
            raise ArchiveError(f"cannot import {label_of(file)}: {error.strerror}") from None
        yield ArchiveReader(stream, label_of(file), max_bytes)


def _check_same_person(
    core: Core, recogniser: Recogniser, archive: ArchiveReader, person: PersonEntry
) -> None:
    with core.store.reading() as reader:
        namesake = reader.person(person.name)
        if namesake is None:
            return
        stored = reader.photos_of(namesake.id)
        known = reader.spread_of_crops(namesake.id, KNOWN_PHOTOS_COMPARED)
    new = [archive.crop(person, entry) for entry in person.photos[:KNOWN_PHOTOS_COMPARED]]
    if not known or any(crop.digest in stored for crop in new):  # a photo in common settles it
        return
    verdicts = judge(recogniser.engine, *([crop.sample() for crop in crops] for crops in (known, new)))
    if verdicts and Verdict.SAME not in verdicts:
        raise DifferentPersonError(
            f"nothing was imported, because the archive's {person.name!r} seems to be someone else "
            "than the gallery's; rename the gallery's, or use force to make one person of the two"
        )


def _describe_all(
    recogniser: Recogniser, archive: ArchiveReader, progress: Progress | None
) -> dict[str, Judgement]:
    """The slow part, done before the gallery is locked. The crops are read again rather than held."""

    def describe(task: tuple[PersonEntry, PhotoEntry]) -> tuple[str, Judgement]:
        crop, template = recogniser.describe_stored(archive.crop(*task))
        if not np.isfinite(template).all():
            raise archive.error(f"photo {crop.photo.id} shows no usable face")
        return crop.photo.id, (template, crop.photo.flaw)

    judged: dict[str, Judgement] = {}
    photos = ((person, entry) for person in archive.people() for entry in person.photos)
    for photo_id, judgement in in_parallel(describe, photos):
        judged[photo_id] = judgement
        if progress:
            progress(len(judged), archive.manifest.photos)
    return judged


def _read_in_batches(archive: ArchiveReader) -> Iterator[list[tuple[PersonEntry, list[Crop]]]]:
    """People and their crops. These are read between transactions, which is when other writers get in."""
    entries = ((person, entry) for person in archive.people() for entry in person.photos or (None,))
    for some in batches(entries, PHOTOS_A_TRANSACTION):
        yield [
            (person, [archive.crop(person, entry) for _, entry in own if entry])
            for person, own in groupby(some, key=lambda pair: pair[0])
        ]


def _add(writer: Writer, person: PersonEntry, crops: list[Crop], judged: dict[str, Judgement]) -> Moved:
    absent = [crop for crop in crops if not writer.has_photo(crop.photo.id)]
    if crops and not absent:
        return Moved(0, 0)  # they are here already, though perhaps under a new name
    namesake = writer.person(person.name)
    owner = namesake or writer.add_person(person.name)
    # Someone who was kept out stays out. For a person who is here already, the gallery knows better.
    if namesake is None and (person.suspended or person.last_day):
        groups.restrict(writer.connection, owner.id, suspended=person.suspended, last_day=person.last_day)
    digests = set(writer.photos_of(owner.id))
    before = len(digests)
    for crop in absent:
        if crop.digest not in digests:
            digests.add(crop.digest)
            template, flaw = judged[crop.photo.id]
            writer.add_photo(owner.id, replace(crop, photo=replace(crop.photo, flaw=flaw)), template)
    added = Moved(int(namesake is None), len(digests) - before)
    if any(added):
        writer.log("imported", owner.id, added.photos)
    return added
