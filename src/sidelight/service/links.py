"""Links that carry a secret to a browser, and the command that prints one for signing in."""

import os
import shlex
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import segno
from pydantic import BaseModel, Field
from starlette.requests import Request

from sidelight.service.browser import is_loopback, page_url
from sidelight.vision.labels import is_url


class Link(BaseModel):
    url: str = Field(description="It is shown only this once.")
    qr: str = Field(description="The same as a QR code: a data URL of an SVG picture.")
    expires_at: datetime
    warning: str | None = Field(description="Why another device could not use it.")

    @classmethod
    def of(cls, request: Request, purpose: str, secret: str, expires_at: datetime, **more: object) -> Self:
        """The secret follows a #, which browsers keep to themselves, so no proxy's log gets it."""
        page = page_url(request)
        url = f"{page}/#{purpose}={secret}"
        qr = segno.make_qr(url).svg_data_uri(scale=6, light="white")
        return cls(url=url, qr=qr, expires_at=expires_at, warning=_warning(page), **more)


def secret_in(pasted: str) -> str:
    """The secret of a whole link, or else the text itself."""
    return pasted.strip().strip("<>\"'").rpartition("=")[2]


def link_command(url: str, gallery: str | None) -> str:
    """What prints a sign-in link, in the folder where the service was started.

    With no `gallery`, it shows none of this machine's paths.
    """
    project = Path(sys.prefix).parent
    if "UV_RUN_RECURSION_DEPTH" in os.environ and Path.cwd().is_relative_to(project):
        words = ["uv", "run", "sidelight"]
    else:
        words = [sys.executable, "-m", "sidelight"] if gallery else ["sidelight"]
    words += ["keys", "link", "--url", url]
    if gallery and not _is_the_default(gallery):
        words += ["--gallery", gallery]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _is_the_default(gallery: str) -> bool:
    """A database's URL is best left to the variable, which may also hold its password."""
    if is_url(gallery):
        return "SIDELIGHT_GALLERY" in os.environ
    return Path(gallery).resolve() == Path("sidelight.db").resolve()


def _warning(page: str) -> str | None:
    remedy = "Start `sidelight serve` with --host 0.0.0.0, --tls-cert and --public-url, then make a new link."
    if is_loopback(urlsplit(page).hostname or ""):
        return f"This link works only on this computer. For a phone or a tablet: {remedy}"
    if page.startswith("http:"):
        return f"Browsers allow the camera only over HTTPS. {remedy}"
    return None
