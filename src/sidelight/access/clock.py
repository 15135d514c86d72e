"""Time zones, and the days and moments that users write."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

from sidelight.errors import InvalidArgumentError

DAY_SECONDS = 24 * 60 * 60
_YEARS = range(1970, 9999)


def utc(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def local(seconds: float, zone: ZoneInfo) -> datetime:
    """With a fixed offset, because Python subtracts two times in one zone by the wall clock."""
    moment = datetime.fromtimestamp(seconds, zone)
    return moment.astimezone(timezone(moment.utcoffset() or timedelta()))


def start_of(day: date, zone: ZoneInfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


def end_of(day: date, zone: ZoneInfo) -> float:
    return start_of(day + timedelta(days=1), zone)


def as_day(given: date | str) -> date:
    day = _parsed(given)
    if isinstance(day, datetime):
        raise InvalidArgumentError(f"give a day with no time, such as 2027-03-31, not {given!s:.60}")
    return day


def as_seconds(given: date | str, zone: ZoneInfo, *, end_of_day: bool = False) -> float:
    """A moment, or the start or end of a day. One that states no offset is in the zone."""
    if given in ("today", "yesterday"):
        given = datetime.now(zone).date() - timedelta(days=given == "yesterday")
    moment = _parsed(given)
    if isinstance(moment, datetime):
        return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
    return end_of(moment, zone) if end_of_day else start_of(moment, zone)


def _parsed(given: date | str) -> date:
    try:
        if isinstance(given, str):
            has_time = len(given.strip()) > len("2027-03-31")
            given = (datetime if has_time else date).fromisoformat(given.strip())
        if isinstance(given, date) and given.year in _YEARS:
            return given
    except ValueError:
        pass
    raise InvalidArgumentError(f"{given!s:.60} is not a date; write it like 2027-03-31 or 2027-03-31T08:30")
