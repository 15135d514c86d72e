"""Makes the small gallery and archive that every later release must open.

python -m scripts.make_format_fixture

Run it once for each new format and keep the earlier files as they are. The face is Grace Hopper's, from
the United States Navy's public-domain portrait that ships with Matplotlib.
"""

from pathlib import Path

from sidelight import Gallery
from sidelight.gallery.archive_entries import VERSION
from sidelight.store.formats import current_format
from tests.support import dependency_file

FOLDER = Path(__file__).parents[1] / "tests" / "gallery" / "formats"


def main():
    file, archive = FOLDER / f"gallery-{current_format()}.db", FOLDER / f"archive-{VERSION}.zip"
    if file.exists():
        raise SystemExit(f"{file} exists, and must stay as its release wrote it")
    with Gallery(file, engine="dlib") as gallery:
        gallery.enroll(
            "Grace Hopper", dependency_file("matplotlib", "grace_hopper.jpg"), consent="public domain"
        )
        gallery.add_person("Zoë")
        if not archive.exists():
            gallery.export(archive)


if __name__ == "__main__":
    main()
