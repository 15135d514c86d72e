"""`sidelight enroll`."""

from __future__ import annotations

import mimetypes
import shlex
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sidelight.cli.common import (
    DEFAULT_GALLERY,
    EngineOption,
    FaceOption,
    GalleryOption,
    JsonOption,
    MethodOption,
    Status,
    open_gallery,
)
from sidelight.cli.output import counted, note, print_json, progress_bar, say
from sidelight.cli.study_methods import note_what_to_expect
from sidelight.errors import DuplicateFaceError, InvalidArgumentError, SidelightError
from sidelight.vision.formats import PICTURE_SUFFIXES, is_picture, is_video, pictures_in, visible_entries

if TYPE_CHECKING:
    from sidelight.gallery import EnrollReport

    Results = Iterable[tuple[str, EnrollReport | SidelightError]]


def enroll(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Who the photos show.")] = None,
    images: Annotated[
        list[Path] | None,
        typer.Argument(metavar="IMAGE", help="Photos, folders of them, or a short video of a head turn."),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Enroll everyone in DIR: a subfolder or a file for each person."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Keep photos that seem to show someone else, or a twin.")
    ] = False,
    consent: Annotated[
        str | None, typer.Option(metavar="TEXT", help="How consent was given; stored with each photo.")
    ] = None,
    face: FaceOption = None,
    engine: EngineOption = None,
    method: MethodOption = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Add photos to a person, or a folder of people.

    Photos that cannot be used are reported and skipped. It is an error if a person has none that can.
    """
    if folder and name is None:
        people = _people_in(folder)
    elif name is not None and images and not folder:
        _refuse_a_slip_in_the_name(name, images)
        people = {name: [file for image in images for file in _files_at(image)]}
    else:
        raise InvalidArgumentError("give a NAME and at least one IMAGE, or else --folder DIR")

    total, done = sum(map(len, people.values())), count(1)
    with (
        open_gallery(location, create=True, engine=engine, method=method) as gallery,
        progress_bar("Enrolling") as update,
    ):
        results = gallery.enroll_many(
            people.items(),
            face=face,
            force=force,
            consent=consent,
            source="command line",
            on_image=lambda: update(next(done), total),
        )
        status = _show_many(results, as_json) if folder else _show_one(results, as_json)
        note_what_to_expect(gallery)
    raise typer.Exit(status)


def _refuse_a_slip_in_the_name(name: str, images: list[Path]) -> None:
    """`enroll *.jpg` and `enroll Grace Hopper front.jpg` would both succeed, under the wrong name."""
    photo, word = Path(name), images[0]
    if photo.suffix.lower() in PICTURE_SUFFIXES and photo.is_file() and photo not in images:
        raise InvalidArgumentError(f"{name} is a photo, not a name; give the person's NAME first")
    if len(images) > 1 and str(word) == word.stem and not word.exists():
        raise InvalidArgumentError(
            f'there is no file {word}; a name with spaces needs quotes: "{name} {word}"'
        )


def _people_in(folder: Path) -> dict[str, list[Path]]:
    people: dict[str, list[Path]] = {}
    for entry in visible_entries(folder):
        if entry.is_dir():
            people.setdefault(entry.name, []).extend(_files_at(entry))
        elif is_picture(entry) or is_video(entry):
            # "Dr. Hopper" has no suffix to drop.
            has_suffix = entry.suffix.lower() in PICTURE_SUFFIXES or mimetypes.guess_type(entry)[0]
            people.setdefault(entry.stem if has_suffix else entry.name, []).append(entry)
    if not people:
        raise InvalidArgumentError(f"{folder} holds no pictures and no subfolders")
    return people


def _files_at(path: Path) -> list[Path]:
    return pictures_in(path, videos=True) if path.is_dir() else [path]


def _show_one(results: Results, as_json: bool) -> Status:
    ((_, report),) = results
    if isinstance(report, DuplicateFaceError):
        merge = f"`sidelight enroll {shlex.quote(report.other)} IMAGE`"
        raise DuplicateFaceError(
            f"{report}. The commands are {merge}, or this one with --force.", report.other
        )
    if isinstance(report, SidelightError):
        raise report
    _note_skipped(report)
    if as_json:
        print_json(_report_json(report))
    else:
        say(_summary(report))
        if report.coverage.missing:
            say(f"Still lacking: {', '.join(report.coverage.missing)}.")
    return Status.DONE


def _show_many(results: Results, as_json: bool) -> Status:
    entries = []
    for name, result in results:
        if isinstance(result, SidelightError):
            note(f"Not enrolled: {name}: {result}")
            entries.append({"person": name, "error": str(result)})
            continue
        _note_skipped(result)
        entries.append(_report_json(result))
        if not as_json:
            say(_summary(result))
    failed = sum("error" in entry for entry in entries)
    if as_json:
        print_json(entries)
    else:
        say(
            f"Enrolled {counted(len(entries) - failed, 'person', 'people')}"
            + (f"; {failed:,} could not be enrolled." if failed else ".")
            + " `sidelight people` shows the views that each still lacks."
        )
    return Status.ERROR if failed else Status.DONE


def _note_skipped(report: EnrollReport) -> None:
    for skipped in report.skipped:
        note(f"Skipped: {skipped.reason}")


def _summary(report: EnrollReport) -> str:
    parts = [f"{counted(len(report.added), 'photo')} added"]
    if report.duplicates:
        parts.append(f"{len(report.duplicates)} already enrolled")
    if report.skipped:
        parts.append(f"{len(report.skipped)} skipped")
    return f"{report.person}: {', '.join(parts)}."


def _report_json(report: EnrollReport) -> dict[str, Any]:
    return {
        "person": report.person,
        "added": len(report.added),
        "duplicates": len(report.duplicates),
        "skipped": [{"image": each.image, "reason": each.reason} for each in report.skipped],
        "coverage": report.coverage,
    }
