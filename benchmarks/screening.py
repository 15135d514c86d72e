"""How often the checks at enrollment are wrong, in both directions, through `Gallery.enroll`.

python -m benchmarks.screening [--engine NAME] [--tuning]    (needs SIDELIGHT_FACES)

The people are those on whom nothing was fitted or tuned; `--tuning` takes the others.
"""

import argparse
import itertools
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.tables import faces_folder, print_table
from scripts.fitting.people import held_out, sealed
from sidelight import Gallery
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.errors import DuplicateFaceError, MixedPeopleError, NoFaceError
from sidelight.methods.consistency import Verdict, judge
from sidelight.quality.reference import flaw_of
from sidelight.store.writer import batches


def entries(name, chosen, tuning):
    found = {
        each.stem: each
        for each in (faces_folder() / name).iterdir()
        if each.is_dir() or each.suffix == ".jpg"
    }
    unseen = chosen(list(found))
    return [found[each] for each in sorted(found) if (each in unseen) != tuning]


def samples(engine, groups):
    """For each group of files, those faces that are good enough to enroll."""

    def usable(path):
        try:
            sample = engine.find_main(path, "central")
        except NoFaceError:
            return None
        return None if flaw_of(engine, sample) else sample

    return list(in_parallel(lambda paths: [each for each in map(usable, paths) if each], groups))


@contextmanager
def new_gallery(engine):
    with (
        tempfile.TemporaryDirectory() as folder,
        Gallery(Path(folder, "g.db"), engine=engine.name) as gallery,
    ):
        yield gallery


def enrolled(gallery, people, prefix=""):
    return [
        result for _, result in gallery.enroll_many((f"{prefix}{at}", each) for at, each in enumerate(people))
    ]


def in_galleries_of(size, engine, people):
    """The results for everyone who joins a gallery that has someone in it."""
    results = []
    for some in batches(people, size):
        with new_gallery(engine) as gallery:
            results += enrolled(gallery, some)[1:]
    return results


def share(title, flags):
    flags = list(flags)
    return title, f"{sum(flags):,} of {len(flags):,}", f"{sum(flags) / len(flags):.2%}"


def count(title, results, error):
    return share(title, (isinstance(each, error) for each in results))


def report(engine, tuning):
    singles = [
        each for each in samples(engine, ([each] for each in entries("lfw-singles", sealed, tuning))) if each
    ]
    folders = entries("lfw", held_out, tuning)
    pairs = [
        each for each in samples(engine, (sorted(each.iterdir())[:2] for each in folders)) if len(each) == 2
    ]
    studio = entries("london", held_out, tuning)
    fronts, profiles, five_views = (
        samples(engine, (sorted(each.glob(pattern)) for each in studio))
        for pattern in ("neutral_front.jpg", "smiling_*_profile.jpg", "neutral_*.jpg")
    )
    for size in (10, len(singles)):
        title = f"A new person is taken for another, in galleries that grow to {size:,} (LFW)"
        yield count(title, in_galleries_of(size, engine, singles), DuplicateFaceError)
    results = in_galleries_of(len(studio), engine, five_views)
    yield count("The same with five views each, from one studio (London)", results, DuplicateFaceError)
    yield count("Those five views are taken for several people", results, MixedPeopleError)

    with new_gallery(engine) as gallery:
        enrolled(gallery, (each[:1] for each in pairs))
        results = enrolled(gallery, (each[1:] for each in pairs), "again ")
    yield count(
        f"Another photo of one of {len(pairs)} people is refused a new name (LFW)",
        results,
        DuplicateFaceError,
    )
    yield share(
        "A person's second photo is skipped (LFW)",
        (judge(engine, each[:1], each[1:]) != [Verdict.SAME] for each in pairs),
    )
    joins = {
        (one == other, one, other, at): judge(engine, fronts[one], [profile]) == [Verdict.SAME]
        for one, other in itertools.product(range(len(studio)), repeat=2)
        for at, profile in enumerate(profiles[other])
        if fronts[one]
    }
    yield share(
        "A stranger's profile joins a frontal photo (London)",
        (each for key, each in joins.items() if not key[0]),
    )
    yield share("The person's own profile is skipped", (not each for key, each in joins.items() if key[0]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", default="sface")
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    print_table(("Case", "Count", "Share"), report(load_engine(options.engine), options.tuning))


if __name__ == "__main__":
    main()
