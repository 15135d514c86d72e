"""The time zone of the site that a gallery serves."""

from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from sidelight.errors import InvalidArgumentError
from sidelight.store.access import settings

TIME_ZONE_SETTING = "time_zone"


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, OSError, TypeError, ValueError):
        raise InvalidArgumentError(
            f"there is no time zone {name!r:.60}; give one such as Europe/Berlin or UTC"
        ) from None


def site_time_zone(connection: Connection) -> str:
    from tzlocal import get_localzone_name

    try:
        return settings.get(connection, TIME_ZONE_SETTING) or get_localzone_name() or "UTC"
    except LookupError:
        raise InvalidArgumentError(
            "this machine's time zone cannot be told; set one, as in `sidelight time-zone Europe/Berlin`"
        ) from None
