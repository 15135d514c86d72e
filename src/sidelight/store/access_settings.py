"""Settings that every replica of the service must agree on."""

import time

from sqlalchemy import delete, select

from sidelight.errors import InvalidArgumentError
from sidelight.store.access_tables import settings as service_settings
from sidelight.store.database import Database

LONGEST_RETENTION_DAYS = 10_000

_RETENTION = "retention_days"
_FIRST_START = "first_started_at"


class SharedSettings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def retention(self) -> float | None:
        """In days; None keeps everything."""
        query = select(service_settings.c.value).where(service_settings.c.name == _RETENTION)
        with self._database.reading() as connection:
            days: float | None = connection.scalar(query)
        return days

    def set_retention(self, days: float | None) -> None:
        if days is None:
            change = delete(service_settings).where(service_settings.c.name == _RETENTION)
        elif 0 < days <= LONGEST_RETENTION_DAYS:
            added = self._database.insert(service_settings).values(name=_RETENTION, value=days)
            change = added.on_conflict_do_update(index_elements=["name"], set_={"value": days})
        else:
            raise InvalidArgumentError(
                f"a retention period is above 0 and at most {LONGEST_RETENTION_DAYS:,} days, not {days:g}"
            )
        with self._database.writing() as connection:
            connection.execute(change)

    def mark_started(self) -> bool:
        """True for the first service that ever starts on this gallery."""
        added = self._database.insert(service_settings).values(name=_FIRST_START, value=time.time())
        with self._database.writing() as connection:
            return (
                connection.execute(added.on_conflict_do_nothing().returning(service_settings)).first()
                is not None
            )
