"""What an evaluation is asked, and what it finds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sidelight.evaluation.breakdowns import ErrorMap, LabelErrors
from sidelight.evaluation.datasets import DataSet, LabelledPhoto
from sidelight.evaluation.extraction import Refusal
from sidelight.evaluation.identification import OpenSet
from sidelight.evaluation.intervals import Rate
from sidelight.evaluation.mistakes import Attempt, Mistake
from sidelight.evaluation.verification import BestThreshold, Setting, Verification
from sidelight.methods import DEFAULT_METHOD
from sidelight.types import FaceChoice


@dataclass(frozen=True, slots=True)
class Options:
    methods: Sequence[str] = (DEFAULT_METHOD,)
    engine: str | Sequence[str] | None = None
    """One engine, or several to compare. None takes the engine that a new gallery would."""
    protocols: Sequence[str] = ()
    """None given means the data set's own."""
    enroll: int | None = None
    """How many photos each person enrolls with; it selects the `custom` protocol."""
    face: FaceChoice | None = None
    fmr: float = 1e-3
    """The headline rate, and the setting at which errors are mapped and shown."""
    fpir: float = 1e-3
    pictures: bool = True

    @property
    def engines(self) -> list[str]:
        return [self.engine] if isinstance(self.engine, str) else list(dict.fromkeys(self.engine or ()))

    def label(self, engine: str, method: str) -> str:
        """What tells one result from the others in a report."""
        if len(self.engines) < 2:
            return method
        return f"{engine} {method}" if len(self.methods) > 1 else engine


@dataclass(frozen=True, slots=True)
class MethodResult:
    method: str
    engine: str
    label: str
    failure_to_enroll: Rate | None
    failure_to_acquire: Rate | None
    verification: Verification
    pair_accuracy: Rate | None
    rank_1: Rate | None
    open_set: OpenSet | None
    maps: list[ErrorMap]
    by_label: dict[str, list[LabelErrors]]
    false_rejections: list[Mistake]
    false_matches: list[Mistake]
    attempts: list[Attempt]

    def at_fmr(self, fmr: float) -> BestThreshold:
        return next(point for point in self.verification.at_fmr if point.fmr == fmr)

    def at_setting(self, fmr: float) -> Setting:
        return next(setting for setting in self.verification.settings if setting.setting == fmr)


@dataclass(frozen=True, slots=True)
class ProtocolResult:
    protocol: str
    description: str
    people: int
    references: int
    probes: int
    failure_to_enroll: Rate | None
    failure_to_acquire: Rate | None
    """Both are the first engine's; each method's result has its own engine's."""
    methods: list[MethodResult]
    notes: list[str]


@dataclass(frozen=True, slots=True)
class Evaluation:
    dataset: DataSet
    options: Options
    """With the engine and the choice of face filled in."""
    protocols: list[ProtocolResult]
    refusals: Mapping[LabelledPhoto, Refusal]
    thumbnails: Mapping[LabelledPhoto, bytes]
    """JPEGs of the photos that the report shows."""
