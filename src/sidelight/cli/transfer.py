"""`sidelight export` and `sidelight import`."""

from pathlib import Path
from typing import Annotated

import typer

from sidelight.cli.common import (
    DEFAULT_GALLERY,
    EngineOption,
    GalleryOption,
    JsonOption,
    MethodOption,
    open_gallery,
)
from sidelight.cli.output import counted, print_json, progress_bar, say


def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The ZIP file to write.")],
    names: Annotated[
        list[str] | None,
        typer.Option("--person", metavar="NAME", help="Only this person. It can be given several times."),
    ] = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Write everyone, or one person, to an archive: for a backup, a move or their own copy."""
    with open_gallery(location) as gallery, progress_bar("Exporting") as progress:
        moved = gallery.export(file, names or None, progress=progress)
    _report(*moved, "Exported", f"to {file}", as_json=as_json)


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An archive from `sidelight export`.")],
    force: Annotated[
        bool, typer.Option("--force", help="Add photos even to a namesake who looks like someone else.")
    ] = False,
    max_gigabytes: Annotated[
        float, typer.Option("--max-gb", min=0, max=1e6, metavar="GB", help="Refuse a larger archive.")
    ] = 2,
    location: GalleryOption = DEFAULT_GALLERY,
    engine: EngineOption = None,
    method: MethodOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add an archive's people to the gallery. A new gallery takes the archive's method."""
    from sidelight.gallery import Gallery
    from sidelight.gallery.transfer import open_archive
    from sidelight.store.records import NoGalleryError

    max_bytes = round(max_gigabytes * 1e9)
    with open_archive(file, max_bytes) as archive:  # first, so that a wrong file leaves no new gallery
        manifest = archive.manifest
    try:
        gallery = Gallery(location, engine=engine, method=method, create=False)
    except NoGalleryError:
        gallery = Gallery(location, engine=engine, method=method or manifest.method)
    with gallery, progress_bar("Importing") as progress:
        moved = gallery.import_(file, force=force, max_bytes=max_bytes, progress=progress)
    present = manifest.photos - moved.photos
    rest = f"; the gallery already had {counted(present, 'photo')}" if present else ""
    _report(*moved, "Added", f"from {file}{rest}", as_json=as_json)


def _report(people: int, photos: int, verb: str, rest: str, *, as_json: bool) -> None:
    if as_json:
        print_json({"people": people, "photos": photos})
    else:
        say(f"{verb} {counted(people, 'person', 'people')} and {counted(photos, 'photo')} {rest}.")
