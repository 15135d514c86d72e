"""The commands that look after a gallery: `people`, `rename`, `merge`, `remove` and `rebuild`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from sidelight.cli.common import (
    DEFAULT_GALLERY,
    EngineOption,
    GalleryOption,
    JsonOption,
    MethodOption,
    open_gallery,
)
from sidelight.cli.output import counted, note, print_json, print_table, progress_bar, say
from sidelight.cli.study_methods import note_what_to_expect
from sidelight.errors import InvalidArgumentError

if TYPE_CHECKING:
    from sidelight.gallery import Person


def people(
    search: Annotated[
        str, typer.Option(metavar="TEXT", help="Only names that hold TEXT, whatever its case and accents.")
    ] = "",
    needing_photo: Annotated[
        bool, typer.Option("--needing-photo", help="Only people who have no photo that counts.")
    ] = False,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """List who is enrolled, and the views they lack."""
    with open_gallery(location) as gallery:
        found = gallery.details(search=search, needing_photo=needing_photo)
    if as_json:
        print_json([_person_json(each) for each in found])
    elif found:
        print_table(("Name", "Photos", "Still lacking"), map(_person_row, found))
        note_poor_photos(found)
    elif needing_photo:
        say("Nobody needs a new photo.")
    else:
        say(f"No name holds {search!r:.60}." if search else "Nobody is enrolled.")


def rename(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The name as it is.")],
    new_name: Annotated[str, typer.Argument(metavar="NEW_NAME", help="The name as it should be.")],
    force: Annotated[
        bool, typer.Option("--force", help="Allow a name that differs from another only by case.")
    ] = False,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Give a person another name."""
    with open_gallery(location) as gallery:
        gallery.rename(name, new_name, force=force)
    _report_change(new_name, f"Renamed {name} to {new_name}.", as_json=as_json)


def merge(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The name that goes.")],
    into: Annotated[str, typer.Argument(metavar="INTO", help="The name that stays.")],
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Join two names that are one person.

    INTO gets the photos and the history of NAME.
    """
    with open_gallery(location) as gallery:
        into = gallery.person(into).name  # so that a mistyped name is no rename
        if gallery.find_name(name) == into:
            raise InvalidArgumentError("give two different names")
        gallery.rename(name, into, merge=True)
    _report_change(into, f"Merged {name} into {into}.", as_json=as_json)


def remove(
    names: Annotated[list[str], typer.Argument(metavar="NAME", help="Whom to erase.")],
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Erase people: name, face crops and templates."""
    with open_gallery(location) as gallery:
        # Looked up first, so that one mistyped name erases nobody.
        stored = list(dict.fromkeys(gallery.person(name).name for name in names))
        for name in stored:
            gallery.remove(name)
            if not as_json:
                say(f"Removed {name}.")
    if as_json:
        print_json({"removed": stored})


def rebuild(
    engine: EngineOption = None,
    method: MethodOption = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Switch a gallery to another engine or method.

    Templates are derived again from the stored face crops, so nobody enrolls again. If it fails, nothing
    changes.
    """
    with open_gallery(location) as gallery:
        with progress_bar("Rebuilding") as update:
            photos = gallery.rebuild(engine=engine, method=method, progress=update)
        engine, method = gallery.engine_name, gallery.method_name
        if as_json:
            print_json({"photos": photos, "engine": engine, "method": method})
        else:
            say(f"Rebuilt {counted(photos, 'photo')} for the {engine} engine and the {method} method.")
        note_what_to_expect(gallery)
        note_poor_photos(gallery.details(needing_photo=True))


def note_poor_photos(people: list[Person]) -> None:
    for person in people:
        for flaw in dict.fromkeys(photo.flaw for photo in person.photos if photo.flaw):
            need = " needs a new photo, and is not recognised until then" if person.needs_photo else ""
            note(f"{person.name}{need}: a photo does not count, because {flaw}.")


def _person_row(person: Person) -> tuple[str, str, str]:
    poor = sum(bool(photo.flaw) for photo in person.photos)
    lacking = "needs a new photo" if person.needs_photo else ", ".join(person.coverage.missing)
    return person.name, f"{len(person.photos)}{f' ({poor} poor)' if poor else ''}", lacking


def _person_json(person: Person) -> dict[str, Any]:
    return {
        "name": person.name,
        "photos": len(person.photos),
        "coverage": person.coverage,
        "poor_photos": [{"id": photo.id, "flaw": photo.flaw} for photo in person.photos if photo.flaw],
        "needs_photo": person.needs_photo,
    }


def _report_change(person: str, line: str, *, as_json: bool) -> None:
    if as_json:
        print_json({"person": person})
    else:
        say(line)
