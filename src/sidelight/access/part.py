"""What the parts of `Access` have in common."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection

from sidelight.errors import InvalidArgumentError
from sidelight.gallery import Gallery
from sidelight.store.access_tables import log_change
from sidelight.store.records import Change

_LONGEST_NAME = 100


class Part:
    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._database = gallery.database

    def _log(
        self,
        connection: Connection,
        action: str,
        subject: str | None = None,
        detail: str = "",
        *,
        person_id: int | None = None,
    ) -> None:
        """Log a change in the transaction that makes it."""
        log_change(connection, Change(action, self._gallery.actor, person_id, detail), subject)


def is_label(text: object) -> bool:
    return isinstance(text, str) and bool(text.strip()) and text.isprintable() and len(text) <= _LONGEST_NAME


def check_label(text: str, what: str) -> str:
    """The name of a door, group or key, as it is stored."""
    if not is_label(text):
        raise InvalidArgumentError(f"{what} must have 1 to {_LONGEST_NAME} printable characters")
    return text.strip()


def check_choice(value: object, choices: Collection[str], what: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InvalidArgumentError(f"{what} must be one of {', '.join(choices)}, not {value!r:.60}")
    return str(value)


def check_fields(given: Mapping[str, Any], known: Collection[str]) -> None:
    if unknown := sorted(given.keys() - known):
        raise InvalidArgumentError(f"{unknown[0]} cannot be changed; these can: {', '.join(known)}")


def describe(fields: Mapping[str, Any]) -> str:
    """New values, for the log of changes."""
    return "; ".join(
        f"{name.replace('_', ' ')}: {'none' if value is None else value}" for name, value in fields.items()
    )


def check_page(before: int | None, limit: int) -> None:
    if not all(isinstance(number, int) and 0 <= number < 2**63 for number in (before or 0, limit)):
        raise InvalidArgumentError("a page's `before` and `limit` must be whole numbers, and not negative")
