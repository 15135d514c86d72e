"""The archive format: a ZIP file with a manifest, a JSON file for each person and a PNG for each photo."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from sidelight.errors import ArchiveError, SidelightError
from sidelight.gallery.archive_entries import KIND, VERSION, Header, Manifest, PersonEntry, PhotoEntry
from sidelight.store.areas import Records
from sidelight.store.names import canonical
from sidelight.store.records import Crop, Recipe, crop_digest
from sidelight.vision.align import CROP_SIZE
from sidelight.vision.decode import open_picture

Entry = TypeVar("Entry", bound=BaseModel)

MANIFEST = "manifest.json"
MAX_CROP_BYTES = 256 << 10
MAX_JSON_BYTES = 16 << 20
MAX_INFLATION = 20
"""Crops do not compress, so a true archive that was zipped again unpacks to about its own size."""
DIRECTORY_SHARE = 64
"""The ZIP directory is held in memory. It may take this small a part of the size limit."""

_ANY_SIZE = 1 << 40
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def write_archive(
    stream: IO[bytes], recipe: Recipe, people: Iterable[tuple[PersonEntry, Iterable[Crop], Records]]
) -> Manifest:
    """Each person's entry comes without photos, and gains those of the crops."""
    count = photos = 0
    with zipfile.ZipFile(stream, "w") as archive:
        for count, (person, crops, records) in enumerate(people, start=1):
            for crop in crops:
                archive.writestr(_crop_file(crop.photo.id), crop.encoded)
                person.photos.append(PhotoEntry.of(crop))
            archive.writestr(_person_file(count), person.model_dump_json())
            photos += len(person.photos)
            for kind, rows in records.items():
                archive.writestr(f"people/{count}/{kind}.json", to_json([dict(row) for row in rows]))
        manifest = Manifest(
            kind=KIND,
            version=VERSION,
            engine=recipe.engine,
            method=recipe.method,
            people=count,
            photos=photos,
        )
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    return manifest


def is_archive(path: Path) -> bool:
    """Whether it is one of ours. Many other files are ZIP files too, office documents among them."""
    with suppress(ArchiveError), path.open("rb") as stream:
        return bool(ArchiveReader(stream, "", _ANY_SIZE))
    return False


class ArchiveReader:
    """Trusts nothing in the file, and never writes any part of it to disk."""

    def __init__(self, stream: IO[bytes], label: str, max_bytes: int) -> None:
        self._label = label
        with self._reading("the file"):
            if not hasattr(stream, "seek"):
                raise self.error("give a path, or a stream that can be read in any order")
            size = stream.seek(0, io.SEEK_END)
            if size > max_bytes:
                raise self.error(
                    f"its {size:,} bytes are past the limit of {max_bytes:,}, which you can raise"
                )
            largest_read = max(max_bytes // DIRECTORY_SHARE, MAX_JSON_BYTES + 1)
            self._zip = zipfile.ZipFile(_SmallReads(stream, largest_read))
        if sum(each.file_size for each in self._zip.infolist()) > min(max_bytes, size * MAX_INFLATION):
            raise self.error("it unpacks to far more than an archive of its size can hold")
        # Unpacking an archive and zipping the folder again puts that folder's name before every file's.
        manifests = [name for name in self._zip.namelist() if name.rpartition("/")[2] == MANIFEST]
        if len(manifests) != 1:
            raise self.error(f"it is not a sidelight archive, which holds one {MANIFEST}")
        self._folder = manifests[0].removesuffix(MANIFEST)
        if (version := self._parse(MANIFEST, Header).version) > VERSION:
            raise self.error(f"a newer version of sidelight wrote it (version {version}); upgrade sidelight")
        self.manifest = self._parse(MANIFEST, Manifest)

    def people(self) -> Iterator[PersonEntry]:
        names: set[str] = set()
        photo_ids: set[str] = set()
        for number in range(1, self.manifest.people + 1):
            person = self._parse(_person_file(number), PersonEntry)
            expected = len(photo_ids) + len(person.photos)
            names.add(canonical(person.name))
            photo_ids.update(photo.id for photo in person.photos)
            if (len(names), len(photo_ids)) != (number, expected):
                raise self.error(f"{_person_file(number)} repeats a name or a photo id")
            yield person
        if len(photo_ids) != self.manifest.photos:
            raise self.error(
                f"it lists {len(photo_ids)} photos, and its manifest says {self.manifest.photos}"
            )

    def crop(self, person: PersonEntry, entry: PhotoEntry) -> Crop:
        file = _crop_file(entry.id)
        encoded = self._read(file, MAX_CROP_BYTES)
        if not encoded.startswith(_PNG_SIGNATURE):
            raise self.error(f"{file} is not a PNG file")
        with self._reading(file):
            picture = open_picture(encoded, "it")
            if (picture.width, picture.height) != (CROP_SIZE, CROP_SIZE):
                raise self.error(f"{file} is not {CROP_SIZE}x{CROP_SIZE} pixels")
            return entry.to_crop(person.name, encoded, crop_digest(picture.pixels()))

    def error(self, cause: str) -> ArchiveError:
        return ArchiveError(f"cannot import {self._label}: {cause}")

    def _parse(self, file: str, kind: type[Entry]) -> Entry:
        try:
            return kind.model_validate_json(self._read(file, MAX_JSON_BYTES))
        except ValidationError as error:
            first = error.errors()[0]
            raise self.error(f"{file}: {'.'.join(map(str, first['loc'])) or 'all'}: {first['msg']}") from None

    def _read(self, file: str, limit: int) -> bytes:
        with self._reading(file):
            try:
                member = self._zip.getinfo(self._folder + file)
            except KeyError:
                raise self.error(f"{file} is missing") from None
            if member.file_size > limit:
                raise self.error(f"{file} is past the limit of {limit:,} bytes")
            # zipfile bounds the output of these two alone.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
                raise self.error(f"{file} is encrypted, or compressed with another method than deflate")
            with self._zip.open(member) as content:
                return content.read(limit + 1)

    @contextmanager
    def _reading(self, what: str) -> Iterator[None]:
        try:
            yield
        except ArchiveError:
            raise
        except (
            SidelightError,
            zipfile.BadZipFile,
            zlib.error,
            OSError,
            EOFError,
            ValueError,
            OverflowError,
            NotImplementedError,
        ) as error:
            raise self.error(f"{what} is damaged, cut off or not part of an archive ({error})") from error


class _SmallReads:
    """A stream that refuses to hand over a great deal at once, as zipfile asks it to for the directory."""

    def __init__(self, stream: IO[bytes], limit: int) -> None:
        self._stream = stream
        self._limit = limit
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int = -1, /) -> bytes:
        if size > self._limit:
            raise ValueError("it lists more files than the size limit allows")
        return self._stream.read(size)


def _person_file(number: int) -> str:
    return f"people/{number}.json"


def _crop_file(photo_id: str) -> str:
    return f"crops/{photo_id}.png"
