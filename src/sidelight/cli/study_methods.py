"""What someone who chose one of the papers' methods must know, said when it matters."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sidelight.cli.output import note

if TYPE_CHECKING:
    from sidelight.gallery import Gallery

_WORKABLE_FMR = 0.01
_WAY_OUT = "For real use, run `sidelight rebuild --method adaptive`."


def note_what_to_expect(gallery: Gallery) -> None:
    """After enrolling or rebuilding, which succeed even when nobody could yet be recognised."""
    if method := _study_method(gallery):
        from sidelight.papers.held_out import FEWEST_PEOPLE

        if (people := gallery.count_people()) < FEWEST_PEOPLE:
            note(
                f"The {method} method recognises nobody until {FEWEST_PEOPLE} people are enrolled; "
                f"so far {people}. {_WAY_OUT}"
            )
        else:
            note_why_members_are_refused(gallery)


def note_why_members_are_refused(gallery: Gallery) -> None:
    if gallery.fmr < _WORKABLE_FMR and (method := _study_method(gallery)):
        note(
            f"The {method} method is for study: at fmr={gallery.fmr:g} it refuses most new photos of "
            f"enrolled people. Add `--fmr {_WORKABLE_FMR}` (and `--fpir 0.1` to identify). {_WAY_OUT}"
        )


def _study_method(gallery: Gallery) -> str | None:
    from sidelight.methods import DEFAULT_METHOD

    method = gallery.method_name
    return None if method == DEFAULT_METHOD else method
