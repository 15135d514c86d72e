"""How one running service is set up, and its stated limits."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from sidelight.errors import InvalidArgumentError
from sidelight.vision.labels import without_secrets

MAX_IMAGES = 32
"""In one request."""


@dataclass(frozen=True, slots=True)
class Settings:
    max_body_bytes: int = 25_000_000
    max_queue: int = 64
    """Requests with a body that may be arriving, waiting or running at once."""
    body_seconds: float = 60
    """The time that a body may take to arrive."""
    public_url: str | None = None
    """Where browsers reach the page, if that is by a name other than localhost or through a proxy."""
    allowed_origins: tuple[str, ...] = ()
    """Other websites whose scripts may call the API, each with a key of its own."""
    sweep_seconds: float = 60
    """How often to erase what has expired."""
    mqtt: str | None = field(default=None, repr=False)
    """A broker's URL, which may hold a password. It overrides the one that is set on the page."""

    def __post_init__(self) -> None:
        if self.public_url is not None:
            object.__setattr__(self, "public_url", _origin(self.public_url))
        object.__setattr__(self, "allowed_origins", tuple(map(_origin, self.allowed_origins)))


def _origin(url: str) -> str:
    """An address as a browser writes it in the Origin header."""
    refusal = InvalidArgumentError(
        f"{without_secrets(url)!r} must be a scheme and host alone, like https://door.example.org"
    )
    try:
        parts = urlsplit(url.lower())
    except ValueError as error:
        raise refusal from error
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme)
    if not (default_port and parts.hostname) or parts.path not in ("", "/") or set("*@") & set(url):
        raise refusal
    return f"{parts.scheme}://{parts.netloc.removesuffix(default_port)}"
