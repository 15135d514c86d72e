"""Which texts can be stored, and when two names are the same."""

import re
import unicodedata

from sidelight.errors import InvalidArgumentError

MAX_NAME_LENGTH = 200
MAX_NOTE_LENGTH = 2000

_UNFIT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def check_name(name: str) -> str:
    if not isinstance(name, str) or not name.strip():
        raise InvalidArgumentError(f"a name must be text that is not blank, not {name!r:.60}")
    return _check(name, "a name", MAX_NAME_LENGTH, allowed_controls="")


def is_name(text: str) -> bool:
    try:
        return bool(check_name(text))
    except InvalidArgumentError:
        return False


def check_note(text: str, what: str) -> str:
    if not isinstance(text, str):
        raise InvalidArgumentError(f"{what} must be text, not {text!r:.60}")
    return _check(text, what, MAX_NOTE_LENGTH, allowed_controls="\t\r\n")


def canonical(name: str) -> str:
    """Equal for names that look the same: macOS spells a folder's é in two characters, a keyboard in one."""
    return unicodedata.normalize("NFC", name.strip())


def folded(name: str) -> str:
    """Equal for names that differ only in case."""
    return canonical(canonical(name).casefold())


def _check(text: str, what: str, limit: int, allowed_controls: str) -> str:
    if len(text) > limit:
        raise InvalidArgumentError(f"{what} can have at most {limit} characters: {text[:30]!r}…")
    if set(_UNFIT.findall(text)).difference(allowed_controls):
        raise InvalidArgumentError(f"{what} cannot hold control characters or undecodable bytes: {text!r}")
    return text
