"""Finds the networks' weights, and downloads those of `sface`. A file is whole or it is never loaded."""

import functools
import hashlib
import importlib.util
import logging
import os
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from sidelight.errors import ModelError

HUB = "https://huggingface.co"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Weights:
    repository: str
    name: str
    sha256: str
    size: int

    @property
    def url(self) -> str:
        hub = os.environ.get("HF_ENDPOINT") or HUB
        return f"{hub.rstrip('/')}/{self.repository}/resolve/main/{self.name}"

    def is_whole(self, path: Path) -> bool:
        try:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        except OSError:
            return False


YUNET = Weights(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    122_489,
)
SFACE = Weights(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    10_667_852,
)


class DamagedWeightsError(ModelError):
    """A file in the user's own models folder that is not the published one."""


def cache_folder() -> Path:
    """Where downloaded and compiled models are kept. It may not exist yet."""
    return Path(os.environ.get("SIDELIGHT_CACHE") or platformdirs.user_cache_path("sidelight")).expanduser()


@functools.cache
def fingerprint(folder: Path, pattern: str = "*.npz") -> int:
    """Changes whenever one of these files does."""
    return zlib.crc32(b"".join(file.read_bytes() for file in sorted(folder.glob(pattern))))


def sface_files() -> tuple[Path, Path]:
    """The checked detector and recogniser files, downloaded first if need be."""
    return _checked(YUNET), _checked(SFACE)


def sface_available() -> bool:
    """Whether the files are present or can be downloaded. A damaged file of the user's own is an error."""
    try:
        sface_files()
    except DamagedWeightsError:
        raise
    except ModelError as error:
        _log.debug("%s", error)
        return False
    return True


def dlib_file(name: str) -> Path:
    # Importing the package needs pkg_resources, which setuptools no longer has.
    package = importlib.util.find_spec("face_recognition_models")
    if package and package.origin and (path := Path(package.origin).parent / "models" / name).is_file():
        return path
    raise ModelError(f"cannot find {name}; install face-recognition-models again")


def _checked(weights: Weights) -> Path:
    own_folder = os.environ.get("SIDELIGHT_MODELS")
    path = (Path(own_folder).expanduser() if own_folder else cache_folder() / "models") / weights.name
    if weights.is_whole(path):
        return path
    try:
        _download(weights, path)
    except ModelError as error:
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on an unreadable folder
            raise
        kind = DamagedWeightsError if own_folder else ModelError
        raise kind(f"{path} is cut off or damaged (wrong SHA-256), and {error}") from error
    return path


def _download(weights: Weights, target: Path) -> None:
    from sidelight.engines.download import fetch  # urllib takes long to import, and is seldom needed

    try:
        content = fetch(weights.url, weights.size)
        if hashlib.sha256(content).hexdigest() != weights.sha256:
            raise OSError("what arrived is cut off or has the wrong SHA-256")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".download-") as scratch:
            whole = Path(scratch, weights.name)
            whole.write_bytes(content)
            whole.replace(target)
    except OSError as error:
        raise ModelError(
            f"cannot download {weights.url} to {target.parent}: {error}. "
            "Fetch it by other means and name its folder in SIDELIGHT_MODELS."
        ) from error
