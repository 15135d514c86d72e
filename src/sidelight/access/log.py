"""Questions to the log of attempts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from sidelight.access import spreadsheet
from sidelight.access.attempts import Attempt
from sidelight.access.clock import as_seconds, end_of, local
from sidelight.access.doors import no_such_door
from sidelight.access.follower import Follower
from sidelight.access.outcomes import Refusal
from sidelight.access.part import Part, check_choice, check_page, is_label
from sidelight.gallery.time_zone import site_time_zone, zone_named
from sidelight.store.access import Row, doors, groups, log
from sidelight.store.access.log import Selection
from sidelight.store.names import check_note
from sidelight.types import Outcome

_ROWS_AT_ONCE = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    since: date | str | None = None
    until: date | str | None = None
    """A day with no time counts to its end."""
    person: str | None = None
    """An enrolled name means that person alone; any other text is a part of a name."""
    search: str | None = None
    """Always a part of a name."""
    door: str | None = None
    camera: str | None = None
    key_id: int | None = None
    accepted: bool | None = None
    outcome: str | None = None
    time_zone: str | None = None
    """For times that state no offset, for days and for CSV. By default it is the door's, or the setting."""


@dataclass(frozen=True, slots=True)
class Day:
    """When a person was first and last let in on one day, in local time."""

    day: date
    person: str
    first: datetime
    last: datetime


EVERYTHING = Filter()


class Log(Part):
    def page(
        self, wanted: Filter = EVERYTHING, *, before: int | None = None, limit: int = 50
    ) -> list[Attempt]:
        """Newest first. For the next page, pass the last id as `before`."""
        check_page(before, limit)
        with self._database.reading() as connection:
            selection, _ = _resolve(connection, wanted)
            return [
                Attempt.of(row._mapping) for row in log.newest_first(connection, selection, before, limit)
            ]

    def get(self, attempt_id: int) -> Attempt | None:
        with self._database.reading() as connection:
            return next((Attempt.of(row._mapping) for row in log.by_ids(connection, [attempt_id])), None)

    def csv(self, wanted: Filter = EVERYTHING) -> Iterator[str]:
        """Oldest first, in local time, as pieces of text to write out."""
        selection, zone = self._resolve(wanted)
        return spreadsheet.of_attempts(self._batches(selection), zone)

    def days(self, wanted: Filter = EVERYTHING) -> list[Day]:
        """For a time clock, oldest first. Only accepted attempts count."""
        return list(self._days(*self._resolve(wanted)))

    def days_csv(self, wanted: Filter = EVERYTHING) -> Iterator[str]:
        days = self._days(*self._resolve(wanted))
        return spreadsheet.of_days((each.day, each.person, each.first, each.last) for each in days)

    def time_zone(self, wanted: Filter = EVERYTHING) -> str:
        return self._resolve(wanted)[1].key

    def newest_id(self) -> int:
        with self._database.reading() as connection:
            return log.newest_id(connection)

    def follow(self, after: int | None = None) -> Follower:
        """The rows at doors and cameras that come after this id, or from now on."""
        newest = self.newest_id()
        return Follower(self._database, newest if after is None else max(min(after, newest), 0))

    def _resolve(self, wanted: Filter) -> tuple[Selection, ZoneInfo]:
        with self._database.reading() as connection:
            return _resolve(connection, wanted)

    def _batches(self, selection: Selection) -> Iterator[list[Row]]:
        """Each in a transaction of its own, so that a slow download holds up no erasure."""
        rows: list[Row] = []
        while True:
            with self._database.reading() as connection:
                rows = list(
                    log.oldest_first(connection, selection, rows[-1] if rows else None, _ROWS_AT_ONCE)
                )
            yield rows
            if len(rows) < _ROWS_AT_ONCE:
                return

    def _days(self, selection: Selection, zone: ZoneInfo) -> Iterator[Day]:
        if selection.accepted is False:
            return
        rest = replace(selection, accepted=True)
        while True:
            with self._database.reading() as connection:
                if (first := log.first_time(connection, rest)) is None:
                    return
                day = local(first, zone).date()
                midnight = end_of(day, zone)
                one_day = replace(rest, since=first, until=min(midnight, rest.until or midnight))
                rows = log.first_and_last_times(connection, one_day)
            yield from (Day(day, row.name, local(row.first, zone), local(row.last, zone)) for row in rows)
            rest = replace(rest, since=midnight)


def _resolve(connection: Connection, wanted: Filter) -> tuple[Selection, ZoneInfo]:
    for text in filter(None, (wanted.person, wanted.search, wanted.camera)):
        check_note(text, "a filter")
    named = doors.ever_named(connection, wanted.door) if wanted.door and is_label(wanted.door) else []
    if wanted.door is not None and not named:
        raise no_such_door(wanted.door)
    if wanted.outcome is not None:
        check_choice(wanted.outcome, (*Outcome, *Refusal), "an outcome")
    zone = zone_named(wanted.time_zone or (named[0].time_zone if named else site_time_zone(connection)))
    person = groups.person(connection, wanted.person) if wanted.person else None
    selection = Selection(
        since=None if wanted.since is None else as_seconds(wanted.since, zone),
        until=None if wanted.until is None else as_seconds(wanted.until, zone, end_of_day=True),
        person_id=person.id if person else None,
        name_parts=[part for part in (wanted.search, None if person else wanted.person) if part],
        door_ids=[door.id for door in named],
        camera=wanted.camera,
        key_id=wanted.key_id,
        accepted=wanted.accepted,
        outcome=wanted.outcome,
    )
    return selection, zone
