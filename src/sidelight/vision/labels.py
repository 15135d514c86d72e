"""Names an input in a message without repeating it: it may be a whole photo, or hold a password."""

import os
import re

_LONGEST_PATH = 300
# pathlib folds the two slashes after a scheme into one. A single letter is a Windows drive.
_SCHEME = re.compile(r"\s*([a-z][a-z0-9+.-]{1,20}):[/\\]{1,2}", re.IGNORECASE)
_DATA_URL = re.compile(r"\s*data:[^,]{0,100},", re.IGNORECASE)
_USER_AND_PASSWORD = re.compile(r"[^/\\:@\s]+:[^\\\s]+@")


def label_of(given: object) -> str:
    """What messages call an input: its path if it has one."""
    if isinstance(given, str | os.PathLike):
        return _label_of_text(os.fsdecode(given))
    if isinstance(given, bytes | bytearray | memoryview):
        return f"the {len(given):,} bytes given"
    if hasattr(given, "dtype") and hasattr(given, "shape"):
        return f"the {given.dtype} array of shape {given.shape}"
    names = (getattr(given, attribute, None) for attribute in ("label", "filename", "name"))
    name = next((name for name in names if name and isinstance(name, str)), None)
    return _label_of_text(name) if name else f"the {type(given).__name__} given"


def is_url(text: str) -> bool:
    return bool(_SCHEME.match(text) or _DATA_URL.match(text))


def without_secrets(url: str) -> str:
    """A URL without its user, password, query and fragment, even where they are not escaped."""
    scheme = _SCHEME.match(url)
    before, _, address = url[scheme.end() if scheme else 0 :].rpartition("@")
    if "?" in before:  # the "@" may be in a password or in a query, so neither side is safe to show
        address = "…"
    address = re.split(r"[?#;&]|[^/?#;&]*=", address)[0]
    return (f"{scheme[1]}://" if scheme else "") + address[:_LONGEST_PATH]


def _label_of_text(text: str) -> str:
    if os.path.lexists(text):
        return text
    if _DATA_URL.match(text):
        return "the data URL given"
    if _SCHEME.match(text) or _USER_AND_PASSWORD.match(text):
        return without_secrets(text)
    return text if len(text) <= _LONGEST_PATH else f"the text of {len(text):,} characters given"
