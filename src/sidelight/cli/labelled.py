"""The labelled copies that `identify --draw` writes."""

from collections import Counter
from pathlib import Path

from sidelight.cli.decisions import outcome_text
from sidelight.types import Decision

_ENDING = ".labelled.jpg"
"""No original is called this, so none is overwritten even when the copies go beside them."""


class LabelledPictures:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._stems: Counter[str] = Counter()

    def holds(self, file: Path) -> bool:
        """Whether the file is a copy that an earlier run left."""
        return file.name.endswith(_ENDING) and file.parent.samefile(self._folder)

    def write(self, file: Path, decisions: list[Decision]) -> None:
        from sidelight.vision.decode import open_picture
        from sidelight.vision.draw import Label, labelled

        labels = [
            Label(each.face.box, each.person or outcome_text(each), each.accepted)
            for each in decisions
            if each.face
        ]
        labelled(open_picture(file).pixels(), labels).save(self._folder / self._name_for(file), quality=90)

    def _name_for(self, file: Path) -> str:
        stem = file.stem
        while earlier := self._stems[stem.casefold()]:  # some file systems ignore case
            self._stems[stem.casefold()] += 1
            stem = f"{stem}-{earlier + 1}"
        self._stems[stem.casefold()] = 1
        return stem + _ENDING
