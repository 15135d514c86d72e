"""What the method has fitted for one engine, as kept in that engine's calibration file."""

from dataclasses import asdict, dataclass, fields
from typing import Self

import numpy as np

from sidelight.calibration.impostors import ImpostorDistribution
from sidelight.engines.record import Record
from sidelight.errors import ModelError
from sidelight.methods.adaptive.observe import Observation
from sidelight.methods.adaptive.templates import (
    CROWDING,
    DAMAGE,
    LOG_WIDTH,
    MEASURES,
    RETOUCH,
    TYPICALITY,
    UNKNOWN,
    Measures,
    blank_templates,
    embeddings,
    unit,
    views,
)
from sidelight.types import Floats

_FORMAT = 1
"""Of the calibration file. Users' engines outlive releases, so raise it with any change to its meaning."""
_COVERED = Measures._fields.index("covered")


def with_covered(seen: Observation, cover: Floats) -> Floats:
    """The measures, with the one that a logistic regression reads from the embedding and the others."""
    logits = np.hstack([seen.views[:, 0], seen.measures]) @ cover[:-1] + cover[-1]
    measures = seen.measures.copy()
    measures[:, _COVERED] = (1 + np.tanh(logits / 2)) / 2
    return measures


@dataclass(frozen=True, slots=True, eq=False)
class Compensation:
    """Turns observations into templates, taking out of each embedding what is not the person."""

    cover: Floats
    shifts: Floats
    """What each quality measure adds to an embedding, whoever it is."""
    view_shifts: Floats
    """The same for each view."""
    damping: Floats
    """Shrinks the directions in which one person's embeddings vary."""
    offset: Floats

    def __call__(self, seen: Observation) -> Floats:
        measures = with_covered(seen, self.cover)
        shifted = seen.views - (measures @ self.shifts)[:, None] - self.view_shifts
        templates = blank_templates(len(measures), len(self.offset))
        views(templates)[:] = unit(shifted @ self.damping + self.offset) * seen.views.any(
            axis=2, keepdims=True
        )
        templates[:, MEASURES] = measures
        templates[:, LOG_WIDTH] = seen.log_width
        templates[:, [DAMAGE, RETOUCH]] = seen.damage
        return templates


def bare_templates(compensated: Floats) -> Floats:
    """For embeddings that come without a picture."""
    templates = blank_templates(*compensated.shape)
    embeddings(templates)[:] = compensated
    templates[:, UNKNOWN] = 1
    return templates


@dataclass(frozen=True, slots=True, eq=False)
class Population:
    """Where the compensated embeddings of people at large lie."""

    centre: Floats
    typicality_deviation: Floats
    clusters: Floats
    """The mean directions, from the centre, of groups of look-alikes: (clusterings, groups, width)."""

    def placed(self, templates: Floats) -> Floats:
        """Fills in the templates' typicality and crowding."""
        centred = embeddings(templates) - self.centre
        templates[:, TYPICALITY] = np.clip(centred @ self.centre / self.typicality_deviation, -2, 3) / 3
        # A small group counts as much as a large one, so its people are guarded against each other too.
        nearest = np.sort(self.clusters @ unit(centred).T, axis=1)[:, -2:]
        templates[:, CROWDING] = 2 * nearest.mean(axis=(0, 1))
        return templates


@dataclass(frozen=True, slots=True, eq=False)
class Parameters:
    compensation: Compensation
    population: Population
    impostors: ImpostorDistribution
    prior: float
    """Where impostors' standard scores are taken to lie until a gallery's people show otherwise."""

    @property
    def width(self) -> int:
        return len(self.population.centre)

    def templates(self, seen: Observation) -> Floats:
        return self.population.placed(self.compensation(seen))

    def arrays(self) -> dict[str, Floats]:
        """For a calibration file."""
        parts = asdict(self.compensation) | asdict(self.population) | asdict(self.impostors)
        named = parts | {"prior": self.prior, "format": _FORMAT}
        return {name: np.asarray(value, np.float32) for name, value in named.items()}

    @classmethod
    def read(cls, record: Record) -> Self:
        with np.load(record.calibration) as stored:
            if stored.get("format") != _FORMAT:
                raise ModelError(
                    f"The engine {record.name} was fitted by another release of sidelight. "
                    "Add it again with `sidelight engines add --replace`."
                )
            compensation, population, impostors = (
                [stored[field.name] for field in fields(part)]
                for part in (Compensation, Population, ImpostorDistribution)
            )
            prior = float(stored["prior"])
        return cls(
            Compensation(*compensation), Population(*population), ImpostorDistribution(*impostors), prior
        )
