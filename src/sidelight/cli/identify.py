"""`sidelight identify`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sidelight.cli.common import (
    DEFAULT_FMR,
    DEFAULT_FPIR,
    DEFAULT_GALLERY,
    EngineOption,
    FaceOption,
    FmrOption,
    FpirOption,
    GalleryOption,
    JsonOption,
    MethodOption,
    Status,
    open_gallery,
)
from sidelight.cli.decisions import colour_of, decision_json, identity_text
from sidelight.cli.labelled import LabelledPictures
from sidelight.cli.output import json_list, note, say, with_progress
from sidelight.cli.study_methods import note_why_members_are_refused
from sidelight.cli.watch import watch
from sidelight.errors import InvalidArgumentError, SidelightError
from sidelight.types import Decision, FaceChoice
from sidelight.vision.formats import is_video, pictures_in

if TYPE_CHECKING:
    from sidelight.gallery import Gallery

    Results = Iterator[tuple[Path, list[Decision] | SidelightError]]


def identify(
    images: Annotated[
        list[Path] | None, typer.Argument(metavar="IMAGE|DIR", help="Pictures, or folders of them.")
    ] = None,
    draw: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a labelled copy of each picture to DIR.")
    ] = None,
    video: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|CAMERA",
            help="Follow the faces in a video file, in camera 0, 1, ..., or in an RTSP or MJPEG stream.",
        ),
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="N", min=0, help="With --video, stop after N seconds.")
    ] = None,
    face: FaceOption = None,
    fpir: FpirOption = DEFAULT_FPIR,
    fmr: FmrOption = DEFAULT_FMR,
    engine: EngineOption = None,
    method: MethodOption = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Name the faces in pictures, a video or a camera.

    Exit status: 0 if anyone was named, 1 if nobody was, 2 if any input could not be read.
    """
    if bool(images) == bool(video):
        raise InvalidArgumentError("give at least one IMAGE or DIR, or else --video FILE|CAMERA")
    if (draw or face) if video else seconds is not None:
        raise InvalidArgumentError("--draw and --face are for pictures, and --seconds is for --video")

    with open_gallery(location, engine=engine, method=method, fmr=fmr, fpir=fpir) as gallery:
        if video:
            status = watch(gallery, video, seconds, as_json)
        else:
            status = _identify_pictures(gallery, images or [], face, draw, as_json)
        if status is not Status.ERROR:
            note_why_members_are_refused(gallery)
    raise typer.Exit(status)


def _identify_pictures(
    gallery: Gallery, inputs: list[Path], face: FaceChoice | None, draw: Path | None, as_json: bool
) -> Status:
    copies = LabelledPictures(draw) if draw else None
    files = _files_in(inputs, copies)
    answers = (answer for _, answer in gallery.identify_many(files, face=face))
    with closing(with_progress(zip(files, answers, strict=True), "Identifying", len(files))) as results:
        return _show(results, copies, as_json)


def _files_in(inputs: list[Path], copies: LabelledPictures | None) -> list[Path]:
    files = []
    for given in inputs:
        if given.is_dir():
            files += [file for file in pictures_in(given) if not (copies and copies.holds(file))]
        else:
            files.append(given)
    if not files:
        raise InvalidArgumentError(f"there are no pictures in {', '.join(map(str, inputs))}")
    return files


def _show(results: Results, copies: LabelledPictures | None, as_json: bool) -> Status:
    named = failed = False
    with json_list() as add_json:
        for file, answer in results:
            if isinstance(answer, SidelightError):
                failed = True
                note(f"Error: {answer}" + ("; give it to --video" if is_video(file) else ""))
                if as_json:
                    add_json({"image": file, "error": str(answer)})
                continue
            named |= any(answer)
            if as_json:
                add_json({"image": file, "faces": [decision_json(decision) for decision in answer]})
            else:
                _say_faces(file, answer)
            if copies:
                copies.write(file, answer)
    if failed:
        return Status.ERROR
    return Status.DONE if named else Status.NOT_ACCEPTED


def _say_faces(file: Path, decisions: list[Decision]) -> None:
    if not decisions:
        say(f"{file}: no face")
    for decision in decisions:
        place = ""
        if len(decisions) > 1 and decision.face:
            place = " at x={:.0f} y={:.0f}".format(*decision.face.box.centre)
        say(f"{file}: {identity_text(decision)}{place}", colour=colour_of(decision))
