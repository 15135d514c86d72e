"""The command line."""

import atexit
import ctypes
import gc
import io
import logging
import os
import re
import sys
import traceback
from collections.abc import Sequence

import typer

from sidelight.cli.app import app
from sidelight.cli.common import Status
from sidelight.cli.output import note, print_json
from sidelight.errors import SidelightError
from sidelight.vision.labels import label_of


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. A door may hang on it, so no failure gives 0 or 1."""
    if arguments is None:  # the process is ours
        arguments = sys.argv[1:]
        atexit.register(gc.freeze)  # a last search for garbage would take a fifth of a short run
        _keep_little_freed_memory()
    _quieten_libraries()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    log, notes = logging.getLogger("sidelight"), _Notes()
    log.addHandler(notes)
    try:
        status = typer.main.get_command(app).main(arguments, "sidelight", standalone_mode=False)
    except SystemExit as stop:  # Typer and uvicorn exit with 1 on a closed pipe or a port in use
        return Status.ERROR if stop.code else Status.DONE
    except Exception as error:  # noqa: BLE001
        _report(error, as_json="--json" in arguments)
        return Status.ERROR
    finally:
        log.removeHandler(notes)
    return int(status or Status.DONE)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        for line in self.format(record).splitlines():
            note(line)


def _keep_little_freed_memory() -> None:
    """Left alone, glibc gives each thread its own heap, and keeps up to 64 MB of old pictures in each."""
    if sys.platform == "linux":
        mallopt, trim_threshold, mmap_threshold, most_heaps = ctypes.CDLL(None).mallopt, -1, -3, -8
        mallopt(most_heaps, 1)
        mallopt(mmap_threshold, 8 << 20)  # above a frame of 1080p video
        mallopt(trim_threshold, 16 << 20)


def _quieten_libraries() -> None:
    """OpenCV and FFmpeg write their own lines about failures that we report in plain words."""
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


def _without_input(message: str) -> str:
    """Other libraries repeat an argument whole, though it may be a photo or a URL with a password."""
    return re.sub(r"\w+:/\S+|\S{300,}", lambda found: label_of(found[0]), message)


def _report(error: Exception, *, as_json: bool) -> None:
    if isinstance(error, SidelightError):
        message = str(error)
    elif isinstance(error, OSError):
        message = _without_input(str(error))
    elif isinstance(error, typer.Abort):
        message = "stopped"
    elif hasattr(error, "format_message"):  # a usage error; Typer does not export their base class
        command = getattr(getattr(error, "ctx", None), "command_path", "sidelight")
        message = f"{_without_input(error.format_message()).rstrip('.')}. See `{command} --help`.".replace(
            "?.", "?"
        )
    else:
        traceback.print_exception(error)
        message = f"unexpected {error!r}; this is a fault in sidelight"
    note(f"Error: {message}")
    if as_json:
        print_json({"error": message, "type": type(error).__name__})
