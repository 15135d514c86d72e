"""Moves people between a gallery and an archive."""

from __future__ import annotations

import os
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeAlias

import numpy as np

from sidelight.engines.batch import in_parallel
from sidelight.errors import DifferentPersonError, StoreError
from sidelight.gallery.core import OpenGallery
from sidelight.gallery.directory import require_person
from sidelight.gallery.enrollment import KNOWN_PHOTOS_COMPARED
from sidelight.gallery.rebuild import Progress
from sidelight.gallery.recogniser import Recogniser
from sidelight.gallery.results import Moved
from sidelight.methods.consistency import outsiders
from sidelight.store.records import ArchiveError, Crop
from sidelight.store.writer import Writer, batches
from sidelight.types import Floats
from sidelight.vision.decode import label_of

if TYPE_CHECKING:  # these bring in Pydantic, which a verification should not wait for
    from sidelight.store.archive import ArchiveReader
    from sidelight.store.archive_entries import PersonEntry, PhotoEntry

File: TypeAlias = str | os.PathLike[str] | IO[bytes]

MAX_ARCHIVE_BYTES = 2_000_000_000
PHOTOS_A_TRANSACTION = 1000


class Transfer(OpenGallery):
    def export(
        self, file: File, names: str | Iterable[str] | None = None, *, progress: Progress | None = None
    ) -> Moved:
        """Write everyone, or some people, to an archive, as they all were at one moment."""
        from sidelight.store.archive import write_archive

        with self._store.reading() as reader:
            if names is None:
                people, total = sorted(reader.people()), reader.count_photos()
            else:
                people = sorted(
                    {require_person(reader, name) for name in ([names] if isinstance(names, str) else names)}
                )
                total = sum(reader.count_photos(person.id) for person in people)
            done = 0

            def crops_of(person_id: int) -> Iterator[Crop]:
                nonlocal done
                after = 0
                while page := reader.crops(person_id, after=after):
                    yield from (crop for _, crop in page)
                    after, done = page[-1][0], done + len(page)
                    if progress:
                        progress(done, total)

            with _writing(file) as stream:
                written = write_archive(
                    stream, reader.state.recipe, ((each.name, crops_of(each.id)) for each in people)
                )
        return Moved(written.people, written.photos)

    def import_(
        self,
        file: File,
        *,
        force: bool = False,
        max_bytes: int = MAX_ARCHIVE_BYTES,
        progress: Progress | None = None,
    ) -> Moved:
        """Add an archive's people and photos. Returns how many of each were new.

        Nothing is stored until all of it is checked. A name that the gallery has for someone else is an
        error, unless `force` is set. Each thousand photos are one transaction, so that other writers
        get their turn; if that is cut short, importing again adds the rest.
        """
        added: list[Moved] = []

        def attempt() -> None:
            number, recogniser = self._current_generation()
            if not force:
                for person in archive.people():
                    self._check_same_person(recogniser, archive, person)
            templates = _describe_all(recogniser, archive, progress)
            for batch in _read_in_batches(archive):
                with self._store.writing(number, recogniser.key_of) as writer:
                    stored = [_add(writer, name, crops, templates) for name, crops in batch.items()]
                added.extend(stored)

        with open_archive(file, max_bytes) as archive:
            try:
                self._despite_rebuild(attempt)
            except StoreError as error:
                if not added:
                    raise
                raise StoreError(
                    f"{error}. Part of the archive is in; import it again for the rest"
                ) from error
        return Moved(sum(each.people for each in added), sum(each.photos for each in added))

    def _check_same_person(self, recogniser: Recogniser, archive: ArchiveReader, person: PersonEntry) -> None:
        with self._store.reading() as reader:
            namesake = reader.person(person.name)
            if namesake is None:
                return
            stored = reader.photos_of(namesake.id)
            known = reader.spread_of_crops(namesake.id, KNOWN_PHOTOS_COMPARED)
        new = [archive.crop(person, entry) for entry in person.photos[:KNOWN_PHOTOS_COMPARED]]
        new = [crop for crop in new if crop.digest not in stored]
        samples = ([crop.sample() for crop in crops] for crops in (known, new))
        if known and new and all(outsiders(recogniser.engine, *samples)):
            raise DifferentPersonError(
                f"nothing was imported, because the archive's {person.name!r} seems to be someone else "
                "than the gallery's; rename the gallery's, or use force to make one person of the two"
            )


@contextmanager
def open_archive(file: File, max_bytes: int = MAX_ARCHIVE_BYTES) -> Iterator[ArchiveReader]:
    from sidelight.store.archive import ArchiveReader

    with ExitStack() as stack:
        try:
            stream = (
                stack.enter_context(Path(file).open("rb")) if isinstance(file, str | os.PathLike) else file
            )
        except OSError as error:
            raise ArchiveError(f"cannot import {label_of(file)}: {error.strerror}") from error
        yield ArchiveReader(stream, label_of(file), max_bytes)


def _describe_all(
    recogniser: Recogniser, archive: ArchiveReader, progress: Progress | None
) -> dict[str, Floats]:
    """The slow part, done before the gallery is locked. The crops are read again rather than held."""

    def describe(task: tuple[PersonEntry, PhotoEntry]) -> tuple[str, Floats]:
        crop, template = recogniser.describe_stored(archive.crop(*task))
        if not np.isfinite(template).all():
            raise archive.error(f"photo {crop.photo.id} shows no usable face")
        return crop.photo.id, template

    templates = {}
    photos = ((person, entry) for person in archive.people() for entry in person.photos)
    for photo_id, template in in_parallel(describe, photos):
        templates[photo_id] = template
        if progress:
            progress(len(templates), archive.manifest.photos)
    return templates


def _read_in_batches(archive: ArchiveReader) -> Iterator[dict[str, list[Crop]]]:
    """Crops by name. They are read between transactions, which is when other writers get in."""
    entries = ((person, entry) for person in archive.people() for entry in person.photos or (None,))
    for some in batches(entries, PHOTOS_A_TRANSACTION):
        batch: dict[str, list[Crop]] = {person.name: [] for person, _ in some}
        for person, entry in some:
            if entry:
                batch[person.name].append(archive.crop(person, entry))
        yield batch


def _add(writer: Writer, name: str, crops: list[Crop], templates: dict[str, Floats]) -> Moved:
    absent = [crop for crop in crops if not writer.has_photo(crop.photo.id)]
    if crops and not absent:
        return Moved(0, 0)  # they are here already, though perhaps under a new name
    namesake = writer.person(name)
    owner = namesake or writer.add_person(name)
    digests = set(writer.photos_of(owner.id))
    before = len(digests)
    for crop in absent:
        if crop.digest not in digests:
            digests.add(crop.digest)
            writer.add_photo(owner.id, crop, templates[crop.photo.id])
    return Moved(int(namesake is None), len(digests) - before)


@contextmanager
def _writing(file: File) -> Iterator[IO[bytes]]:
    """A path gets the whole archive, readable by its owner alone, or keeps what it had."""
    try:
        if not isinstance(file, str | os.PathLike):
            yield file
            return
        path = Path(file).resolve()
        if path.exists() and not (path.is_file() and (not path.stat().st_size or zipfile.is_zipfile(path))):
            raise ArchiveError(f"cannot write {label_of(file)}: it exists and is not an archive")
        with tempfile.TemporaryDirectory(prefix=".sidelight-", dir=path.parent) as folder:
            partial = Path(folder, path.name)
            partial.touch(0o600)
            with partial.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
    except OSError as error:
        raise ArchiveError(f"cannot write {label_of(file)}: {error.strerror or error}") from error
