"""Protocols: which photos are enrolled, and which are tried against them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from sidelight.errors import DataSetError, InvalidArgumentError
from sidelight.evaluation.datasets import DataSet, LabelledPhoto, Layout, Pair, Role, by_person
from sidelight.types import FaceChoice


@dataclass(frozen=True, slots=True)
class Trial:
    """One gallery, and the probes that are tried against it."""

    references: Mapping[str, tuple[LabelledPhoto, ...]]
    """Each person's photos, in order of enrollment."""
    probes: tuple[LabelledPhoto, ...]
    pairs: tuple[Pair, ...] = ()
    """If given, one for each probe, which then meets that pair's reference alone rather than everyone."""

    @property
    def people(self) -> tuple[str, ...]:
        return tuple(self.references)


@dataclass(frozen=True, slots=True)
class Protocol:
    name: str
    description: str
    trials: tuple[Trial, ...]
    """Their scores are pooled."""
    face: FaceChoice | None = None
    """Which face to take from a photo that shows several; None refuses such a photo."""

    @property
    def enrollments(self) -> tuple[tuple[LabelledPhoto, ...], ...]:
        """Each set of one person's references, once."""
        return tuple(dict.fromkeys(own for trial in self.trials for own in trial.references.values()))

    @property
    def probes(self) -> tuple[LabelledPhoto, ...]:
        return tuple(dict.fromkeys(probe for trial in self.trials for probe in trial.probes))

    @property
    def photos(self) -> tuple[LabelledPhoto, ...]:
        """Every photo that is used, once."""
        return tuple(dict.fromkeys([*(photo for own in self.enrollments for photo in own), *self.probes]))


def _trial(references: Iterable[LabelledPhoto], probes: Iterable[LabelledPhoto]) -> Trial:
    return Trial({person: tuple(photos) for person, photos in by_person(references).items()}, tuple(probes))


def _against_the_rest(dataset: DataSet, references: Iterable[LabelledPhoto]) -> tuple[Trial]:
    enrolled = dict.fromkeys(references)
    return (_trial(enrolled, (photo for photo in dataset.photos if photo not in enrolled)),)


def light(dataset: DataSet) -> Protocol:
    frontal = (photo for photo in dataset.photos if photo.azimuth == photo.elevation == 0)
    description = "The photo lit from the front is enrolled; every other flash is a probe."
    return Protocol("light", description, _against_the_rest(dataset, frontal))


def _across_series(dataset: DataSet, widest_pan: float) -> tuple[Trial, ...]:
    level = [p for p in dataset.photos if p.tilt == 0 and p.pan is not None and abs(p.pan) <= widest_pan]
    return tuple(
        _trial((p for p in level if p.series == enrolled), (p for p in dataset.photos if p.series == tried))
        for enrolled, tried in ((1, 2), (2, 1))
    )


def angle_1(dataset: DataSet) -> Protocol:
    description = "One series' frontal photo is enrolled; the whole other series is tried. Both ways."
    return Protocol("angle-1", description, _across_series(dataset, 0))


def angle_7(dataset: DataSet) -> Protocol:
    description = (
        "One series' level pans from -45 to 45 are enrolled; the whole other series is tried. Both ways."
    )
    return Protocol("angle-7", description, _across_series(dataset, 45))


def studio(dataset: DataSet) -> Protocol:
    neutral_front = (photo for photo in dataset.photos if photo.series == 1 and photo.angle == "front")
    trial = _trial(neutral_front, (photo for photo in dataset.photos if photo.series == 2))
    return Protocol(
        "studio", "The neutral front view is enrolled; the five smiling views are probes.", (trial,)
    )


def lfw(dataset: DataSet) -> Protocol:
    return replace(first_photos(dataset), name="lfw")


def first_photos(dataset: DataSet, count: int = 1) -> Protocol:
    """Roles hold where given. A person with no reference enrolls with their first photos without one."""

    def references(photos: list[LabelledPhoto]) -> list[LabelledPhoto]:
        named = [photo for photo in photos if photo.role is Role.REFERENCE]
        return named or [photo for photo in photos if photo.role is None][:count]

    enrolled = [photo for photos in by_person(dataset.photos).values() for photo in references(photos)]
    if any(photo.role for photo in dataset.photos):
        description = "The manifest's references are enrolled; its other photos are probes."
    else:
        first = "first photo is" if count == 1 else f"first {count} photos are"
        description = f"Each person's {first} enrolled; the others are probes."
    face: FaceChoice | None = "central" if dataset.layout is Layout.LFW else None
    return Protocol("custom", description, _against_the_rest(dataset, enrolled), face)


_SMALLEST_PAIRS_GALLERY = 50


def listed_pairs(dataset: DataSet) -> Protocol:
    """A gallery holds a person once, so their n-th distinct reference goes into the n-th gallery."""
    places: dict[str, dict[LabelledPhoto, int]] = {}
    rounds: dict[int, list[Pair]] = {}
    for pair in dataset.pairs:
        own = places.setdefault(pair.reference.person, {})
        rounds.setdefault(own.setdefault(pair.reference, len(own)), []).append(pair)
    # Few people have many references, and methods learn from the others in the gallery.
    company = {person: (next(iter(own)),) for person, own in islice(places.items(), _SMALLEST_PAIRS_GALLERY)}
    trials = tuple(
        Trial(
            company | {pair.reference.person: (pair.reference,) for pair in pairs},
            tuple(pair.probe for pair in pairs),
            tuple(pairs),
        )
        for pairs in rounds.values()
    )
    description = "The first photo of each listed pair is enrolled; the second is tried against it alone."
    if dataset.layout is Layout.LFW:
        return Protocol("lfw-pairs", description, trials, face="central")
    return Protocol("pairs", description, trials)


_BUILT_IN: dict[str, tuple[Layout, Callable[[DataSet], Protocol]]] = {
    "light": (Layout.YALEB, light),
    "angle-1": (Layout.POINTING04, angle_1),
    "angle-7": (Layout.POINTING04, angle_7),
    "studio": (Layout.LONDON, studio),
    "lfw": (Layout.LFW, lfw),
    "lfw-pairs": (Layout.LFW, listed_pairs),
}
PROTOCOL_NAMES = (*_BUILT_IN, "pairs", "custom")


def default_protocol_names(dataset: DataSet) -> list[str]:
    """A set's own protocols; `custom` for a part of it that lacks the photos that they enroll."""
    if dataset.pairs and dataset.layout is not Layout.LFW:
        return ["pairs"]
    native = {name: build for name, (layout, build) in _BUILT_IN.items() if layout is dataset.layout}
    return [name for name, build in native.items() if _has_genuine_attempts(build(dataset))] or ["custom"]


def _has_genuine_attempts(protocol: Protocol) -> bool:
    return any(probe.person in trial.references for trial in protocol.trials for probe in trial.probes)


def build_protocol(name: str, dataset: DataSet, enroll: int = 1) -> Protocol:
    """The named protocol on a data set. `enroll` is how many photos a person enrolls with under `custom`."""
    if name not in PROTOCOL_NAMES:
        raise InvalidArgumentError(f"There is no protocol {name!r}; choose from {', '.join(PROTOCOL_NAMES)}.")
    if enroll < 1:
        raise InvalidArgumentError(f"A person must enroll with at least one photo, not {enroll}.")
    if name.endswith("pairs") and not dataset.pairs:
        raise DataSetError(f"Protocol {name} needs a pairs file that lists photos in {dataset.source}.")
    if name == "custom":
        protocol = first_photos(dataset, enroll)
    elif name == "pairs":
        protocol = listed_pairs(dataset)
    else:
        layout, build = _BUILT_IN[name]
        if dataset.layout is not layout:
            raise DataSetError(
                f"Protocol {name} needs the {layout} layout; {dataset.source} is {dataset.layout}."
            )
        protocol = build(dataset)
    if not _has_genuine_attempts(protocol):
        raise DataSetError(
            f"Nobody in {dataset.source} has a photo to enroll and another to try. {protocol.description}"
        )
    return protocol


def choose_protocols(dataset: DataSet, names: Sequence[str], enroll: int | None) -> list[Protocol]:
    """The named protocols; without names, `custom` if `enroll` is given and otherwise the set's own."""
    if len(dataset.people) == 1:
        raise DataSetError(
            f"{dataset.source} has one person, {dataset.people[0]!r}; false matches take at least two. "
            "If it is a folder, each of its own subfolders is a person."
        )
    names = names or (default_protocol_names(dataset) if enroll is None else ["custom"])
    if enroll is not None and "custom" not in names:
        raise InvalidArgumentError(
            f"Protocol {names[0]} fixes which photos enroll; only custom takes a number."
        )
    return [build_protocol(name, dataset, 1 if enroll is None else enroll) for name in dict.fromkeys(names)]


OPEN_SET_FOLDS = 4


def open_set_trials(trial: Trial) -> Iterator[Trial]:
    """Galleries that each lack a quarter of the people, whose probes then come from real strangers.

    Over all of them, a probe is tried once as a stranger and once with its owner enrolled.
    """
    folds = min(OPEN_SET_FOLDS, len(trial.references))
    if folds < 2:
        yield trial
        return
    fold_of = {person: place % folds for place, person in enumerate(trial.references)}
    for absent in range(folds):
        tried = (absent, (absent + 1) % folds)
        yield Trial(
            {person: photos for person, photos in trial.references.items() if fold_of[person] != absent},
            tuple(
                p for p in trial.probes if (fold_of[p.person] in tried if p.person in fold_of else not absent)
            ),
        )
