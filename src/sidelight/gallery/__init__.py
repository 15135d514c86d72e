"""Enroll, verify and identify: joins an engine, a method and a store."""

from sidelight.gallery.directory import Directory
from sidelight.gallery.enrollment import Enrollment
from sidelight.gallery.recognition import Recognition
from sidelight.gallery.results import (
    Candidate,
    Embedding,
    EnrollReport,
    Erased,
    Moved,
    NameTakenError,
    Person,
    Ranking,
    Skipped,
    UnknownPhotoError,
)
from sidelight.gallery.transfer import Transfer
from sidelight.store.records import ArchiveError, Photo

__all__ = [
    "ArchiveError",
    "Candidate",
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
]


class Gallery(Enrollment, Recognition, Directory, Transfer):
    """Enrolled people, in an SQLite file or at a postgresql:// URL; it is made if missing.

    A gallery remembers its `engine` and `method`. `fmr` is how often a stranger may pass as a given
    person, and `fpir` how often a stranger may be named as anyone. Threads can share a gallery, and a
    change by any process holds for the next call.
    """
