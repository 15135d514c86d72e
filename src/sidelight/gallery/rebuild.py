"""Derives every template again from the stored crops."""

from collections.abc import Callable, Iterator

from sidelight.engines.batch import in_parallel
from sidelight.errors import SidelightError, StoreError
from sidelight.gallery.recogniser import Recogniser
from sidelight.store.records import Actor, Crop, Judgement
from sidelight.store.store import Store

Progress = Callable[[int, int], None]
"""Called with how many photos are done, and of how many."""


def rebuild(
    store: Store,
    recogniser: Recogniser,
    actor: Actor,
    progress: Progress | None = None,
    *,
    generation: int | None = None,
    chosen: bool = False,
) -> int:
    """The old templates serve until one transaction replaces them all. Returns the number of photos.

    With a `generation`, it replaces no other. `chosen` says that the engine is no fallback.
    """

    def describe(numbered: tuple[int, Crop]) -> tuple[int, Judgement]:
        row, crop = numbered
        try:
            return row, recogniser.describe_stored(crop).judgement
        except SidelightError as error:
            which = f"photo {crop.photo.id} of {crop.photo.person!r}"
            raise StoreError(f"nothing was rebuilt, because {which} failed: {error}") from error

    recogniser.engine.warm_up()  # missing weights fail here, even in an empty gallery
    with store.reading() as reader:
        total = reader.count_photos()
    templates: dict[int, Judgement] = {}
    for row, template in in_parallel(describe, _all_crops(store)):
        templates[row] = template
        if progress:
            progress(len(templates), max(total, len(templates)))
    with store.writing(actor, generation, recogniser.key_of) as writer:
        if chosen:
            writer.set(fell_back=False)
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
