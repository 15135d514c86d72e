"""Chooses which photos an engine is fitted on, and which people are kept back to measure it."""

import random
from dataclasses import replace

from sidelight.errors import NotEnoughDataError
from sidelight.evaluation.datasets import DataSet, by_person
from sidelight.methods.adaptive.fitting import LEAST_PEOPLE

LEAST_HELD_OUT = 60
"""Two photos of each make 3,540 pairs of strangers, where a rate of 1 in 1,000 takes 3,000 to measure."""
_PHOTOS_A_PERSON = 10
_MOST_PHOTOS = 3000
_FEWEST_PHOTOS = 700
_PRODUCTS_IN_ALL = 3.5e12
"""Photos times the multiplications in one run. It takes two cores about three minutes."""


def affordable_photos(products: int) -> int:
    """How many photos to use for a network of this cost."""
    return int(min(max(_PRODUCTS_IN_ALL / max(products, 1), _FEWEST_PHOTOS), _MOST_PHOTOS))


def split(dataset: DataSet, photos: int) -> tuple[DataSet, DataSet]:
    """About that many photos in all: those to fit on, and those of every third person by name."""
    people = by_person(dataset.photos)
    repeated = {name for name, own in people.items() if len(own) > 1}
    if len(people) < LEAST_PEOPLE + LEAST_HELD_OUT or len(repeated) < 3 * LEAST_HELD_OUT:
        raise NotEnoughDataError(
            f"There are too few faces in {dataset.source} to support a false match rate. It takes at least "
            f"{LEAST_PEOPLE + LEAST_HELD_OUT} people, {3 * LEAST_HELD_OUT} of them with two photos or more; "
            f"there are {len(people):,}, and {len(repeated):,} of them have two."
        )
    held_out = set(sorted(repeated)[2::3][: len(people) - LEAST_PEOPLE])

    # Different people teach more than more photos of the same, so everybody's first two photos come first.
    order = random.Random(0).sample(sorted(people), len(people))
    order.sort(key=lambda name: name not in repeated)
    least = [name for name in order if name not in held_out][: LEAST_PEOPLE * 11 // 10]
    least += [name for name in order if name in held_out][:LEAST_HELD_OUT]
    queue = [photo for name in (*least, *order) for photo in people[name][:2]]
    photos = max(photos, sum(len(people[name][:2]) for name in least))
    queue += [
        photo for n in range(2, _PHOTOS_A_PERSON) for name in order for photo in people[name][n : n + 1]
    ]
    taken = set(list(dict.fromkeys(queue))[:photos])
    chosen = replace(dataset, photos=tuple(photo for photo in dataset.photos if photo in taken), pairs=())
    return chosen.only(people.keys() - held_out), chosen.only(held_out)
