"""Derives every template again from the stored crops."""

from collections.abc import Callable, Iterator

from sidelight.engines.batch import in_parallel
from sidelight.errors import SidelightError, StoreError
from sidelight.gallery.recogniser import Recogniser
from sidelight.store.records import Crop
from sidelight.store.store import Store
from sidelight.types import Floats

Progress = Callable[[int, int], None]
"""Called with how many photos are done, and of how many."""


def rebuild(store: Store, recogniser: Recogniser, progress: Progress | None = None) -> int:
    """The old templates serve until one transaction replaces them all. Returns the number of photos."""

    def describe(numbered: tuple[int, Crop]) -> tuple[int, Floats]:
        row, crop = numbered
        try:
            return row, recogniser.describe_stored(crop).template
        except SidelightError as error:
            which = f"photo {crop.photo.id} of {crop.photo.person!r}"
            raise StoreError(f"nothing was rebuilt, because {which} failed: {error}") from error

    recogniser.engine.warm_up()  # missing weights fail here, even in an empty gallery
    with store.reading() as reader:
        total = reader.count_photos()
    templates: dict[int, Floats] = {}
    for row, template in in_parallel(describe, _all_crops(store)):
        templates[row] = template
        if progress:
            progress(len(templates), max(total, len(templates)))
    with store.writing(key_of=recogniser.key_of) as writer:
        while enrolled_meanwhile := writer.crops(after=max(templates, default=0)):
            templates.update(map(describe, enrolled_meanwhile))
        return writer.replace_templates(recogniser.recipe, templates)


def _all_crops(store: Store) -> Iterator[tuple[int, Crop]]:
    """A short transaction for each page, since a long one would hold up erasures."""
    after = 0
    while True:
        with store.reading() as reader:
            page = reader.crops(after=after)
        if not page:
            return
        yield from page
        after = page[-1][0]
