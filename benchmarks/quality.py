"""The gate on references: ordinary photos that it takes, and false matches among spoiled ones that it takes.

python -m benchmarks.quality [--engine NAME] [--people N] [--last]

The news photos are of people whom the network never saw.
--last takes the sealed people and every kind of spoiling.
"""

import argparse
from contextlib import suppress

import numpy as np

from benchmarks import spoiling
from benchmarks.tables import faces_folder, print_table
from scripts.fitting.people import SETS, face_set, held_out
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.errors import UnusableFaceError
from sidelight.methods import load_method
from sidelight.quality.reference import flaw_of
from sidelight.vision.align import resized
from sidelight.vision.decode import open_picture

FMR = 1e-3


def strangers(count, last):
    data, sealed = face_set(faces_folder(), "lfw-singles")
    unseen = sealed if last else held_out(list(set(data.people) - sealed))
    return [photo.path for photo in data.only(unseen).photos[:: len(unseen) // count][:count]]


def faces_in(engine, images):
    def find(image):
        with suppress(UnusableFaceError):
            return engine.find_main(image, "central")

    return [sample for sample in in_parallel(find, images) if sample]


def false_matches(engine, samples):
    """References taken, pairs of one with a stranger, and false matches. Each is alone in a gallery."""
    method = load_method("adaptive", engine)
    taken = [index for index, sample in enumerate(samples) if not flaw_of(engine, sample)]
    if not taken:
        return 0, 0, 0
    templates = np.concatenate(
        list(in_parallel(lambda sample: method.extract([sample], references=True), samples))
    )
    scores = method.fit([]).for_people([templates[[index]] for index in taken]).scores(templates)
    scores[taken, range(len(taken))] = 0
    return len(taken), len(taken) * (len(samples) - 1), int((scores >= -np.log10(FMR)).sum())


def ordinary(engine, last):
    sets = {"lfw-singles": strangers(600, last)}
    for name in SETS:
        data, unseen = face_set(faces_folder(), name)
        sets[name] = [photo.path for photo in data.only(unseen).photos]
    for name, paths in sets.items():
        samples = faces_in(engine, paths)
        yield name, len(samples), f"{np.mean([not flaw_of(engine, sample) for sample in samples]):.1%}"


def with_box(path, scale=1):
    pixels = resized(open_picture(path).pixels(), scale)
    return [(pixels, each.face.box) for each in faces_in(load_engine("sface"), [pixels])]


def news_photos(count, last):
    return [photo for path in strangers(count, last) for photo in with_box(path)]


def portraits():
    """All of London's people, since too few are unseen. Their faces are then about 110 pixels wide."""
    paths = sorted((faces_folder() / "london").glob("*/neutral_front.jpg"))
    return [photo for path in paths for photo in with_box(path, 0.5)]


def spoiled(engine, kind, photos):
    """The shares taken at each strength, and the false matches as a multiple of the setting."""
    levels = [
        false_matches(engine, faces_in(engine, (kind(*photo, level) for photo in photos)))
        for level in (1, 2, 3)
    ]
    _, pairs, matches = np.sum(levels, axis=0)
    taken = ", ".join(f"{each[0] / len(photos):.0%}" for each in levels)
    return taken, f"{matches / pairs / FMR:.1f}x ({matches})" if pairs else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--engine", default="sface")
    parser.add_argument("--people", type=int, default=120)
    parser.add_argument("--last", action="store_true")
    arguments = parser.parse_args()
    engine = load_engine(arguments.engine)
    print_table(["Ordinary photos", "Faces", "Taken"], ordinary(engine, arguments.last))
    kinds = (*spoiling.TRAINED_ON, *spoiling.LEFT_OUT, *(spoiling.KEPT_FOR_LAST if arguments.last else ()))
    sets = news_photos(arguments.people, arguments.last), portraits()
    rows = (
        (kind.__name__, *(cell for each in sets for cell in spoiled(engine, kind, each))) for kind in kinds
    )
    matches = f"False matches at {FMR:g}"
    print_table(
        ["Spoiling", "News photos taken: slight, medium, heavy", matches, "Portraits taken", matches], rows
    )


if __name__ == "__main__":
    main()
