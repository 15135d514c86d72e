"""Reads the addresses that an operator gives, and keeps their passwords out of every message."""

import functools
import re
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, unquote, urlsplit

from sidelight.errors import InvalidArgumentError
from sidelight.vision.labels import without_secrets

_LONGEST = 1000
_PORTS = {"http": 80, "https": 443, "mqtt": 1883, "mqtts": 8883, "rtsp": 554, "rtsps": 322}
_HOST_THEN_PATH = re.compile(r"[^:/?#]*(:\d*)?[/?#]")
_PUNCTUATION = "!$%&'()*+,/:;=?@[]~"


@dataclass(frozen=True, slots=True, repr=False)
class SecretUrl:
    """Printing one shows neither its user and password nor its query."""

    scheme: str
    host: str
    port: int
    user: str
    password: str
    bare: str
    """The whole URL but for the user and password."""

    @classmethod
    def parse(cls, text: str, what: str, schemes: Sequence[str]) -> Self:
        """No error quotes the text, since any part of a URL that cannot be read may be the password."""
        scheme, _, rest = text.strip().partition("://")
        scheme = scheme.lower()
        if scheme not in schemes:
            raise InvalidArgumentError(f"{what} must start with {' or '.join(f'{s}://' for s in schemes)}")
        # People paste passwords as they are, so everything before the last @ is taken for one.
        login, _, place = rest.rpartition("@")
        unreadable = InvalidArgumentError(
            f"{what} cannot be read: write {scheme}://user:password@host:port/path, "
            "with %2F, %3F and %23 for /, ? and # in the password, and %40 for @ in the path"
        )
        if len(text) > _LONGEST or not rest.isprintable() or _HOST_THEN_PATH.match(login):
            raise unreadable
        try:
            parts = urlsplit(f"{scheme}://{place}")
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port or _PORTS[scheme]
        except ValueError:
            raise unreadable from None
        if not re.fullmatch(r"[\w.:%-]+", host):
            raise unreadable
        user, _, password = login.partition(":")
        target = quote(parts.path + (f"?{parts.query}" if parts.query else ""), _PUNCTUATION)
        return cls(scheme, host, port, unquote(user), unquote(password), f"{scheme}://{parts.netloc}{target}")

    @property
    def whole(self) -> str:
        login = f"{quote(self.user, '')}:{quote(self.password, '')}@" if self.user or self.password else ""
        return self.bare.replace("://", f"://{login}", 1)

    @property
    def origin(self) -> str:
        """For an address whose path is a secret too."""
        return "/".join(self.bare.partition("?")[0].split("/")[:3])

    @property
    def uses_tls(self) -> bool:
        return self.scheme.endswith("s")

    def __repr__(self) -> str:
        return without_secrets(self.bare.replace("@", "%40"))


@functools.cache
def tls_context() -> ssl.SSLContext:
    """Trusts what the system trusts, or the certificates in the file that SSL_CERT_FILE names."""
    return ssl.create_default_context()


def why_unreachable(error: BaseException) -> str:
    """The cause of a failed connection, in words that hold no part of the address."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return "its certificate is not trusted; name the right one in SSL_CERT_FILE"
        if isinstance(cause, ssl.SSLError):
            return "it does not speak TLS on that port"
        if isinstance(cause, TimeoutError):
            return "it did not answer in time"
        if isinstance(cause, OSError) and cause.strerror:
            return f"it cannot be reached ({cause.strerror.lower()})"
        cause = cause.__cause__ or cause.__context__
    return "it broke off the connection"
