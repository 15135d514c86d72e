"""What a reproduction finds, as plain values that the page, the JSON and the terminal all show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Value: TypeAlias = str | int | float | None


@dataclass(frozen=True)
class Figures:
    """A table. Its first column names the rows; None is a figure that the paper does not give."""

    key: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Value]]
    note: str = ""
    number_format: str = ".1f"

    def text_rows(self) -> list[list[str]]:
        return [[self._text(value) for value in row] for row in self.rows]

    def _text(self, value: Value) -> str:
        if isinstance(value, float):
            return format(value, self.number_format)
        return "-" if value is None else str(value)


@dataclass(frozen=True)
class Curves:
    """A plot."""

    key: str
    title: str
    x_label: str
    y_label: str
    x: Sequence[float]
    lines: Mapping[str, Sequence[float]]
    note: str = ""


@dataclass(frozen=True)
class Pictures:
    """Captioned pictures: grey or RGB, with levels from 0 to 255."""

    key: str
    title: str
    pictures: Mapping[str, NDArray[np.number]]


@dataclass(frozen=True)
class Claim:
    """Something that a paper says, and whether this data bears it out."""

    statement: str
    holds: bool
    evidence: str


Exhibit: TypeAlias = Figures | Curves | Pictures | Claim


@dataclass(frozen=True)
class Study:
    """One paper on one data set."""

    key: str
    title: str
    description: str
    exhibits: Sequence[Exhibit]

    @property
    def tables(self) -> list[Figures]:
        """The claims first, as a table of their own."""
        claims = [exhibit for exhibit in self.exhibits if isinstance(exhibit, Claim)]
        rows = [[claim.statement, "yes" if claim.holds else "no", claim.evidence] for claim in claims]
        verdicts = [Figures("claims", "The paper's claims", ["Claim", "Holds", "Here"], rows)] if rows else []
        return verdicts + [exhibit for exhibit in self.exhibits if isinstance(exhibit, Figures)]
