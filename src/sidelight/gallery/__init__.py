"""Who is enrolled, and whose face this is: joins an engine, a method and a store."""

from sidelight.errors import ArchiveError, NameTakenError, UnknownPhotoError
from sidelight.gallery.files import archive_name
from sidelight.gallery.gallery import Gallery
from sidelight.gallery.pair import compare
from sidelight.gallery.results import (
    Candidate,
    Decisions,
    Embedding,
    EnrollReport,
    Erased,
    Moved,
    Person,
    Ranking,
    Skipped,
)
from sidelight.store.records import Actor, Photo

__all__ = [
    "Actor",
    "ArchiveError",
    "Candidate",
    "Decisions",
    "Embedding",
    "EnrollReport",
    "Erased",
    "Gallery",
    "Moved",
    "NameTakenError",
    "Person",
    "Photo",
    "Ranking",
    "Skipped",
    "UnknownPhotoError",
    "archive_name",
    "compare",
]
