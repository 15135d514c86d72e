"""Finds published weights, and downloads them if need be. A file is whole or it is never loaded."""

import functools
import hashlib
import importlib.util
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from sidelight.engines.download import fetch, hub_address
from sidelight.errors import ModelError

RETRY_SECONDS = 300
"""After a failed download, calls fail at once for this long, so that no decision waits for the network."""

_failures: dict[tuple[str, Path], tuple[float, str]] = {}


@dataclass(frozen=True)
class Weights:
    address: str
    """A URL, or a path on the model hub that starts with a slash."""
    sha256: str
    size: int

    @property
    def name(self) -> str:
        return self.address.rsplit("/", 1)[1]

    @property
    def url(self) -> str:
        return hub_address() + self.address if self.address.startswith("/") else self.address

    def is_whole(self, path: Path) -> bool:
        try:
            return file_hash(path) == self.sha256
        except OSError:
            return False


YUNET = Weights(
    "/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    122_489,
)
SFACE = Weights(
    "/opencv/face_recognition_sface/resolve/main/face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    10_667_852,
)


class WeightsUnavailableError(ModelError):
    """Weights that are not on this machine and cannot be downloaded."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


def cache_folder() -> Path:
    """Where downloaded and compiled models are kept. It may not exist yet."""
    return Path(os.environ.get("SIDELIGHT_CACHE") or platformdirs.user_cache_path("sidelight")).expanduser()


def own_models_folder() -> Path | None:
    folder = os.environ.get("SIDELIGHT_MODELS")
    return Path(folder).expanduser().absolute() if folder else None


def file_state(path: Path) -> tuple[object, ...]:
    """Differs once a file has been replaced or written to."""
    status = path.stat()
    return path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def file_hash(path: Path) -> str:
    return _file_hash(path, file_state(path))


@functools.lru_cache(64)
def _file_hash(path: Path, _state: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sface_files() -> tuple[Path, Path]:
    """The checked detector and recogniser files, downloaded first if need be."""
    return checked(YUNET), checked(SFACE)


def dlib_file(name: str) -> Path:
    # Importing the package needs pkg_resources, which setuptools no longer has.
    package = importlib.util.find_spec("face_recognition_models")
    if package and package.origin and (path := Path(package.origin).parent / "models" / name).is_file():
        return path
    raise ModelError(f"cannot find {name}; install face-recognition-models again")


def checked(weights: Weights) -> Path:
    """The file, with the published hash. One that is missing or damaged is downloaded."""
    path = (own_models_folder() or cache_folder() / "models") / weights.name
    if weights.is_whole(path) or not (cause := _download_failure(weights, path)):
        return path
    failure = (
        f"cannot download {weights.url} to {path.parent}: {cause}. "
        "Fetch it by other means and name its folder in SIDELIGHT_MODELS."
    )
    if os.path.exists(path):  # noqa: PTH110 - Path.exists raises on an unreadable folder
        raise ModelError(f"{path} is cut off or damaged (wrong SHA-256), and {failure}")
    raise WeightsUnavailableError(failure, cause)


def _download_failure(weights: Weights, target: Path) -> str | None:
    """Download the file, or say why that failed."""
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        return "HF_HUB_OFFLINE is set"
    until, cause = _failures.get((weights.url, target), (0, ""))
    if time.monotonic() < until:
        return cause
    try:
        content = fetch(weights.url, weights.size)
        if hashlib.sha256(content).hexdigest() != weights.sha256:
            raise OSError("what arrived is cut off or has the wrong SHA-256")
        write_whole(target, content)
    except OSError as error:
        _failures[weights.url, target] = time.monotonic() + RETRY_SECONDS, str(error)
        return str(error)
    return None


def write_whole(target: Path, content: bytes) -> None:
    """Other processes see either the old file or all of the new one."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
        whole = Path(scratch, target.name)
        whole.write_bytes(content)
        whole.replace(target)
