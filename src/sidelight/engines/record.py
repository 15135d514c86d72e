"""What makes one engine differ from another. Each has a folder, with this record in its `engine.json`."""

import functools
import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from sidelight.engines.fitted import PARAMETERS
from sidelight.engines.weights import file_hash

RECORD_FILE = "engine.json"
_PARTS = (".json", ".npz", ".onnx", ".tflite")


@dataclass(frozen=True)
class PixelFormat:
    """How a user's network wants its input: each value is (pixel - mean) / scale."""

    channels: str
    """`rgb` or `bgr`."""
    channels_first: bool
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
    """The name of a built-in network, or of an ONNX or TFLite file in the folder."""
    size: int
    """The side of the square that the embedder reads."""
    width: int
    """How many numbers an embedding has."""
    alignment: str
    """Which of `vision.warps.FRAMES` the embedder was trained on."""
    pixels: PixelFormat | None
    """None for a built-in network, which scales its own input."""
    usual_length: float | None
    """Of a clear face's embedding. None if the length says nothing about the picture."""
    always_mirror: bool
    """Whether easy faces are embedded in mirror image too, which pays for a quick but weak embedder."""
    same_person_score: float
    """What the frames of one head turn must score against each other."""
    centring: float
    """The share of the mean embedding that compensation keeps."""
    margin: float
    """How far beyond the measured impostors the calibration starts, in standard deviations."""

    @classmethod
    def read(cls, folder: Path) -> "Record":
        stated = json.loads((folder / RECORD_FILE).read_text(encoding="utf-8"))
        if pixels := stated["pixels"]:
            stated["pixels"] = PixelFormat(**pixels | {key: tuple(pixels[key]) for key in ("mean", "scale")})
        return cls(folder.name, folder, **stated)

    def write(self) -> None:
        stated = {key: value for key, value in asdict(self).items() if key not in ("name", "folder")}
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
    def fingerprint(self) -> str:
        """Changes with any file that this engine's templates depend on, and with no other engine's."""
        return self._hash(PARAMETERS / "geometry.npz")

    @functools.cached_property
    def identity(self) -> str:
        """Changes only when a user changes the engine; empty for one that is built in."""
        return "" if self.built_in else self._hash()

    def _hash(self, *shared: Path) -> str:
        # The record enters by its values, because copying a text file may change its line endings.
        stated = json.loads((self.folder / RECORD_FILE).read_text(encoding="utf-8"))
        files = [file for file in parts_in(self.folder) if file.name != RECORD_FILE]
        summary = json.dumps([stated, *map(file_hash, [*files, *shared])], sort_keys=True)
        return hashlib.sha256(summary.encode()).hexdigest()[:16]


def parts_in(folder: Path) -> list[Path]:
    """An engine's files, without any notes or hidden files that were put beside them."""
    return sorted(file for file in folder.iterdir() if file.suffix in _PARTS and file.name[0] != ".")
