"""Settings that every process on one gallery must agree on."""

import time

from sidelight.access.part import Part
from sidelight.gallery.time_zone import TIME_ZONE_SETTING, site_time_zone, zone_named
from sidelight.store.access import settings
from sidelight.store.erasure import note_erasure
from sidelight.store.names import check_note


class SharedSettings(Part):
    def get(self, name: str) -> str | None:
        with self._database.reading() as connection:
            return settings.get(connection, name)

    def set(self, name: str, value: str | None, *, log: bool = True, secret: bool = False) -> None:
        """The log of changes gets the name alone. The old value of a `secret` is erased from the files."""
        if value is not None:
            check_note(value, name.replace("_", " "))
        with self._database.writing() as connection:
            if settings.get(connection, name) == value:
                return
            settings.put(connection, name, value)
            if log:
                self._log(connection, "changed_setting", name)
            if secret:
                note_erasure(connection)
        if secret:
            self._gallery.finish_erasures()

    def time_zone(self) -> str:
        """That of the log, and of new doors. Until one is set, it is this machine's."""
        with self._database.reading() as connection:
            return site_time_zone(connection)

    def set_time_zone(self, name: str | None) -> None:
        self.set(TIME_ZONE_SETTING, None if name is None else zone_named(name).key)

    def mark_started(self) -> bool:
        """True for the first service that ever starts on this gallery."""
        with self._database.writing() as connection:
            return settings.put_if_missing(connection, "first_started_at", str(time.time()))
