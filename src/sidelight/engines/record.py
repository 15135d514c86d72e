"""What makes one engine differ from another. Each has a folder, with this record in its `engine.json`."""

import functools
import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from sidelight.engines.fitted import PARAMETERS
from sidelight.engines.weights import file_hash

RECORD_FILE = "engine.json"
NETWORK_FOLDER = "network"


@dataclass(frozen=True)
class InputFormat:
    """How a user's network wants a face: each value is (pixel - mean) / scale."""

    shape: tuple[int, ...]
    channels_first: bool
    channels: str
    """`rgb` or `bgr`."""
    mean: tuple[float, ...]
    scale: tuple[float, ...]
    """Like `mean`, one number, or one for each channel in the network's order."""


@dataclass(frozen=True)
class Record:
    name: str
    folder: Path
    version: int
    """Raised whenever a release changes this engine's parameters, so that galleries only rebuild forwards."""
    detector: str
    embedder: str
    """The name of a built-in network, or the path of an ONNX or TFLite file within the folder."""
    size: int
    """The side of the square that the embedder reads."""
    width: int
    """How many numbers an embedding has."""
    alignment: str
    """Which of `vision.warps.FRAMES` the embedder was trained on."""
    input: InputFormat | None
    """None for a built-in network, which scales its own input."""
    usual_length: float | None
    """Of a clear face's embedding. None if the length says nothing about the picture."""
    always_mirror: bool
    """Whether easy faces are embedded in mirror image too, which pays for a quick but weak embedder."""
    centring: float
    """The share of the mean embedding that compensation keeps."""
    margin: float
    """Where impostors are taken to lie in a new gallery, in standard deviations above the fitted mean."""

    @classmethod
    def read(cls, folder: Path) -> "Record":
        """Raises OSError or ValueError unless the folder is as it was written."""
        stated = json.loads((folder / RECORD_FILE).read_text(encoding="utf-8"))
        checksum = stated.pop("checksum", None)
        if form := stated["input"]:
            stated["input"] = InputFormat(
                **form | {key: tuple(form[key]) for key in ("shape", "mean", "scale")}
            )
        record = cls(folder.name, folder, **stated)
        # A calibration holds only for the very network and settings that it was fitted to.
        if checksum != record.checksum and not record.built_in:
            raise ValueError("a file is missing, or is not the one that was fitted")
        return record

    def write(self) -> None:
        """Call it once every other file is in the folder."""
        stated = self._stated() | {"checksum": self._checksum()}
        (self.folder / RECORD_FILE).write_text(json.dumps(stated, indent=2) + "\n", encoding="utf-8")

    @property
    def built_in(self) -> bool:
        return self.folder.parent == PARAMETERS

    @property
    def calibration(self) -> Path:
        return self.folder / "calibration.npz"

    @property
    def relighter(self) -> Path:
        return self.folder / "relighter.npz"

    @functools.cached_property
    def checksum(self) -> str:
        """Of the folder as it was when the record was read."""
        return self._checksum()

    @functools.cached_property
    def fingerprint(self) -> str:
        """Changes with any file that this engine's templates depend on, and with no other engine's."""
        return _digest([self.checksum, file_hash(PARAMETERS / "geometry.npz")])

    @property
    def identity(self) -> str:
        """Changes only when a user changes the engine; empty for one that is built in."""
        return "" if self.built_in else self.checksum

    def _stated(self) -> dict[str, object]:
        return {key: value for key, value in asdict(self).items() if key not in ("name", "folder")}

    def _checksum(self) -> str:
        # The record enters by its values, because copying a text file may change its line endings.
        return _digest([self._stated(), *map(file_hash, parameter_files(self.folder))])


def parameter_files(folder: Path) -> list[Path]:
    """An engine's files but for its record, and without any notes or hidden files put beside them."""
    files = [*folder.glob("*.npz"), *folder.glob(f"{NETWORK_FOLDER}/*")]
    return sorted((file for file in files if file.name[0] != "."), key=Path.as_posix)


def _digest(values: list[object]) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]
