"""Which texts can be stored, and when two names are the same."""

import re
import unicodedata

from anyascii import anyascii

from sidelight.errors import InvalidArgumentError

MAX_NAME_LENGTH = 200
MAX_NOTE_LENGTH = 2000

_UNFIT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# Unicode's default ignorable code points, and the blank Braille pattern.
_INVISIBLE = re.compile(
    r"[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800"
    r"\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e0000-\U000e0fff]"
)


def check_name(name: str) -> str:
    _check(name, "a name", MAX_NAME_LENGTH, allowed_controls="")
    if not name.strip():
        raise InvalidArgumentError("a name cannot be blank")
    return name


def is_name(text: str) -> bool:
    try:
        return bool(check_name(text))
    except InvalidArgumentError:
        return False


def check_note(text: str, what: str) -> str:
    return _check(text, what, MAX_NOTE_LENGTH, allowed_controls="\t\r\n")


def canonical(name: str) -> str:
    """Equal for one person's name: macOS spells a folder's é in two characters, a keyboard in one."""
    return unicodedata.normalize("NFC", name.strip())


def folded(name: str) -> str:
    """Equal for names that differ only in case, spacing or invisible characters."""
    return canonical(canonical(" ".join(_INVISIBLE.sub("", name).split())).casefold())


def transliterated(name: str) -> str:
    """The name as it would be typed with no accents, by which people are sorted and searched."""
    return anyascii(folded(name)).lower()[:MAX_NAME_LENGTH]


def _check(text: str, what: str, limit: int, allowed_controls: str) -> str:
    if not isinstance(text, str):
        raise InvalidArgumentError(f"{what} must be text, not {type(text).__name__}")
    if len(text) > limit:
        raise InvalidArgumentError(f"{what} can have at most {limit} characters, not {len(text):,}")
    if unfit := set(_UNFIT.findall(text)).difference(allowed_controls):
        raise InvalidArgumentError(
            f"{what} cannot hold control characters or undecodable bytes, such as {min(unfit)!r}"
        )
    return text
