"""`sidelight export`, `import` and `backup`."""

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
from sidelight.cli.manage import note_poor_photos
from sidelight.cli.output import counted, print_json, progress_bar, say
from sidelight.errors import InvalidArgumentError
from sidelight.vision.labels import label_of


def export(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="The ZIP file to write. For one person, it is named after them."),
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option("--person", metavar="NAME", help="Only this person. It can be given several times."),
    ] = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Write everyone, or one person, to an archive: for a move, or as their own copy."""
    from sidelight.gallery import archive_name

    if names and len(names) == 1 and (file is None or file.is_dir()):
        file = (file or Path()) / archive_name(names[0])
    if file is None:
        raise InvalidArgumentError("give the FILE to write, or one --person")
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
    from sidelight.gallery.transfer import open_archive
    from sidelight.store.records import NoGalleryError

    max_bytes = round(max_gigabytes * 1e9)
    with open_archive(file, max_bytes) as archive:  # first, so that a wrong file leaves no new gallery
        manifest = archive.manifest
    try:
        gallery = open_gallery(location, engine=engine, method=method)
    except NoGalleryError:
        gallery = open_gallery(location, create=True, engine=engine, method=method or manifest.method)
    with gallery, progress_bar("Importing") as progress:
        moved = gallery.import_(file, force=force, max_bytes=max_bytes, progress=progress)
        note_poor_photos(gallery.details(needing_photo=True))
    present = manifest.photos - moved.photos
    rest = f"; the gallery already had {counted(present, 'photo')}" if present else ""
    _report(*moved, "Added", f"from {file}{rest}", as_json=as_json)


def backup(
    target: Annotated[
        str, typer.Argument(metavar="FILE|URL", help="The file to write, or an empty PostgreSQL database.")
    ],
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Copy everything: people, keys, doors, logs and settings.

    It can run while the gallery is in use. The copy is a gallery, and only its owner can read it.
    """
    with open_gallery(location) as gallery:
        copied = gallery.backup(target)
    _report(*copied, "Backed up", f"to {label_of(target)}, with all keys, logs and settings", as_json=as_json)


def _report(people: int, photos: int, verb: str, rest: str, *, as_json: bool) -> None:
    if as_json:
        print_json({"people": people, "photos": photos})
    else:
        say(f"{verb} {counted(people, 'person', 'people')} and {counted(photos, 'photo')} {rest}.")
