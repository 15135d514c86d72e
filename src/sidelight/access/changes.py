"""The log of changes: who enrolled, renamed, exported, erased or changed something, and when."""

from dataclasses import dataclass
from datetime import datetime

from sidelight.access.clock import utc
from sidelight.access.groups import person_named
from sidelight.access.part import Part, check_page
from sidelight.store.access import Row, log


@dataclass(frozen=True, slots=True)
class Change:
    id: int
    at: datetime
    by: str
    key_id: int | None
    action: str
    subject: str | None
    """A person as they are now called, or a door, group, key or setting."""
    erased: bool
    """Whether the subject is a person who has been erased."""
    detail: str


class Changes(Part):
    def page(self, *, before: int | None = None, limit: int = 50) -> list[Change]:
        """Newest first. For the next page, pass the last id as `before`."""
        check_page(before, limit)
        with self._database.reading() as connection:
            return [_change(row) for row in log.newest_changes(connection, before, limit)]

    def record(
        self, action: str, subject: str | None = None, detail: str = "", *, person: str | None = None
    ) -> None:
        """Name a person in `person` alone, since erasure does not reach the other texts."""
        with self._database.writing() as connection:
            person_id = None if person is None else person_named(connection, person).id
            self._log(connection, action, subject, detail, person_id=person_id)


def _change(row: Row) -> Change:
    by = f"{row.actor} ({row.via}{f', key {row.key_id}' if row.key_id else ''})"
    erased = row.had_person and row.person is None
    return Change(
        row.id, utc(row.at), by, row.key_id, row.action, row.person or row.subject, erased, row.detail
    )
