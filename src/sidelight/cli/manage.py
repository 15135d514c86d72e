"""The commands that look after a gallery: `people`, `remove` and `rebuild`."""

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
from sidelight.cli.output import counted, print_json, print_table, progress_bar, say
from sidelight.cli.study_methods import note_what_to_expect


def people(
    search: Annotated[str, typer.Option(metavar="TEXT", help="Only names that hold TEXT, in any case.")] = "",
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """List who is enrolled, and the views they lack."""
    with open_gallery(location) as gallery:
        found = gallery.details(search=search)
    if as_json:
        print_json(
            [{"name": each.name, "photos": len(each.photos), "coverage": each.coverage} for each in found]
        )
    elif found:
        print_table(
            ("Name", "Photos", "Still lacking"),
            ((each.name, len(each.photos), ", ".join(each.coverage.missing)) for each in found),
        )
    else:
        say(f"No name holds {search!r}." if search else "Nobody is enrolled.")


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
